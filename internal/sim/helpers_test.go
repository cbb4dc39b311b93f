package sim_test

import (
	"encoding/binary"
	"os"
	"sync"
	"testing"

	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var compiled sync.Map

func compileFile(t testing.TB, path string, options ...string) *ptx.Module {
	t.Helper()
	return compile(t, path, string(must(os.ReadFile(path))), options...)
}

func compile(t testing.TB, name, text string, options ...string) *ptx.Module {
	t.Helper()
	if code, ok := compiled.Load(text); ok && options == nil {
		return code.(*ptx.Module)
	}
	compiler := testenv.NVRTC12(t)
	all := append([]string{"--gpu-architecture=compute_70", "-lineinfo", "-std=c++17"}, options...)
	for _, folder := range nvrtc.IncludeFolders(compiler) {
		all = append(all, "-I"+folder)
	}
	out, err := compiler.Compile(nvrtc.Input{Name: name, Text: text, Options: all})
	if err != nil {
		t.Fatal(err, out.Log)
	}
	code := must(ptx.Parse(out.PTX))
	if options == nil {
		compiled.Store(text, code)
	}
	return code
}

// bench is a machine with a module and three buffers of ints: a counts up from 0, b has zeros, and u is unwritten.
type bench struct {
	*sim.Machine
	module  *sim.Module
	a, b, u *sim.Allocation
}

const elements = 4096

func newBench(t testing.TB, code *ptx.Module) *bench {
	b := &bench{Machine: sim.NewMachine()}
	b.module = must(b.Load(code, nvrtc.IncludeFolders(testenv.NVRTC12(t))...))
	counting := make([]int32, elements)
	for i := range counting {
		counting[i] = int32(i)
	}
	b.a, b.b = b.filled("a", counting), b.filled("b", make([]int32, elements))
	b.u = must(b.Alloc("u", 4*elements))
	return b
}

func (b *bench) filled(name string, values any) *sim.Allocation {
	data := must(binary.Append(nil, binary.LittleEndian, values))
	a := must(b.Alloc(name, int64(len(data))))
	must(0, a.Write(0, data))
	return a
}

func arg(value any) sim.Arg {
	if a, ok := value.(*sim.Allocation); ok {
		value = a.Address()
	}
	return sim.Arg{Bytes: must(binary.Append(nil, binary.LittleEndian, value))}
}

func args(values ...any) []sim.Arg {
	var all []sim.Arg
	for _, value := range values {
		all = append(all, arg(value))
	}
	return all
}

func (b *bench) launch(blocks, threads int64) sim.Launch {
	return sim.Launch{Grid: sim.Dim3{blocks}, Block: sim.Dim3{threads}, Args: args(b.a, b.b, b.u), Shared: 256}
}

func (b *bench) run(t testing.TB, kernel string, launch sim.Launch) sim.Result {
	t.Helper()
	k, err := b.module.Kernel(kernel)
	if err != nil {
		t.Fatal(err)
	}
	result, err := k.Run(t.Context(), launch)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func contents[T any](a *sim.Allocation) []T {
	var one T
	values := make([]T, a.Size()/int64(binary.Size(one)))
	data := make([]byte, a.Size())
	must(0, a.Read(0, data))
	must(binary.Decode(data, binary.LittleEndian, values))
	return values
}

// kernel returns the source of a kernel k that takes a bench's buffers.
func kernel(body string) string {
	return `extern "C" __global__ void k(int *a, int *b, int *u) { int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;` + "\n" + body + "\n}"
}
