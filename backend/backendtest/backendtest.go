// Package backendtest is the suite that any implementation of [backend.Backend] must pass.
package backendtest

import (
	"bytes"
	_ "embed"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
)

var (
	//go:embed kernels.cu
	cudaText string
	//go:embed kernels.cl
	openclText string

	texts = map[string]string{backend.CUDACpp.Name: cudaText, backend.OpenCLC.Name: openclText}
)

// Source returns the suite's kernels in an API's language. It has no text if the suite lacks that language.
func Source(api backend.API) backend.Source {
	language := api.Language()
	return backend.Source{
		Name:       "kernels" + language.Extension,
		Text:       texts[language.Name],
		Defines:    []backend.Define{{Name: "T", Value: "7"}},
		Kernels:    []string{"place", "scalars", "reverse", "divide", "spin"},
		Signatures: true,
	}
}

// suite is one test on an open device.
type suite struct {
	*testing.T
	device  backend.Device
	program backend.Program
}

// Run tests one device of a backend, which must be registered with [backend.CUDACpp] or [backend.OpenCLC].
// It makes no kernel fault, so the process stays usable.
func Run(t *testing.T, b backend.Backend, index int) {
	source := Source(b.API())
	if source.Text == "" {
		t.Fatalf("the suite has kernels in backend.CUDACpp and backend.OpenCLC, and %s is registered with neither",
			b.API())
	}
	whole := suite{T: t}
	device, err := b.Open(index)
	whole.ok(err)
	t.Cleanup(func() { whole.ok(device.Close()) })
	program, err := device.Compile(source)
	whole.ok(err)
	t.Cleanup(program.Free)

	run := func(name string, test func(suite)) {
		t.Run(name, func(t *testing.T) { test(suite{T: t, device: device, program: program}) })
	}
	run("info", suite.info)
	run("copies", suite.copies)
	run("geometry", suite.geometry)
	run("scalars", suite.scalars)
	run("local memory", suite.localMemory)
	run("strict math", suite.strictMath)
	run("timer", suite.timer)
	run("host clock", suite.hostClock)
	run("signature", suite.signature)
	run("registers", suite.registers)
	run("build error", suite.buildError)
	run("refusals", suite.refusals)
	run("cooperative", suite.cooperative)
	run("images", suite.images)
}

func (s suite) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// upload returns a new buffer that holds data.
func (s suite) upload(data []byte) backend.Buffer {
	s.Helper()
	b, err := s.device.Alloc(int64(len(data)))
	s.ok(err)
	s.Cleanup(b.Free)
	s.ok(s.device.Queue(backend.Upload{To: b, From: data}))
	return b
}

func (s suite) download(b backend.Buffer) []byte {
	s.Helper()
	data := make([]byte, b.Bytes())
	s.ok(s.device.Queue(backend.Download{To: data, From: b}))
	return data
}

func (s suite) launch(name string, global, local backend.Dims, args ...backend.Arg) backend.Launch {
	s.Helper()
	kernel, err := s.program.Kernel(name)
	s.ok(err)
	return backend.Launch{Kernel: kernel, Geometry: backend.Geometry{Global: global, Local: local}, Args: args}
}

func (s suite) info() {
	d := s.device.Info()
	named := d.Name != "" && d.Driver != "" && d.Compiler != "" && strings.HasPrefix(d.ID, string(d.API)+":")
	least := min(d.ComputeUnits, d.MemoryBytes, d.MaxAllocBytes, d.LocalMemBytes, d.MaxLocalSize, d.MaxLocalDims[2])
	if !named || least < 1 {
		s.Errorf("facts are missing from %+v", d)
	}
}

func (s suite) copies() {
	whole := s.upload(make([]byte, 2*backend.SliceAlignment))
	view, err := whole.Slice(backend.SliceAlignment, 5)
	s.ok(err)
	defer view.Free()
	pinned, free, err := s.device.AllocPinned(2)
	s.ok(err)
	defer free()
	copy(pinned, "de")
	s.ok(s.device.Queue(
		backend.Copy{To: view, From: s.upload([]byte("abc"))},
		backend.Upload{To: view, Offset: 3, From: pinned},
	))
	if got := s.download(whole)[backend.SliceAlignment-1:][:7]; string(got) != "\x00abcde\x00" {
		s.Errorf("the parent of a view holds %q", got)
	}
	if s.device.Queue(backend.Upload{To: view, Offset: 4, From: pinned}) == nil {
		s.Error("an upload past the end of a view was accepted")
	}
}

// geometry checks that exactly the rounded-up work-items run, once each.
func (s suite) geometry() {
	for _, g := range []backend.Geometry{
		{Global: backend.Dims{1}, Local: backend.Dims{1}}, {Global: backend.Dims{4000}, Local: backend.Dims{64}},
		{Global: backend.Dims{37, 11}, Local: backend.Dims{8, 3}}, {Global: backend.Dims{5, 7}, Local: backend.Dims{4}},
		{Global: backend.Dims{9, 3, 10}, Local: backend.Dims{4, 2, 4}},
	} {
		n := g.Launched().Product()
		out := s.upload(make([]byte, 4*(n+1)))
		s.ok(s.device.Queue(s.launch("place", g.Global, g.Local, backend.Arg{Buffer: out})))
		want := append(slices.Repeat([]int32{int32(g.Local.Product())}, int(n)), 0)
		if !slices.Equal(backend.Values[int32](s.download(out)), want) {
			s.Errorf("%+v did not run %d work-items once each", g, n)
		}
	}
}

// cooperative checks that a cooperative launch either runs or is refused.
func (s suite) cooperative() {
	out := s.upload(make([]byte, 4*8))
	launch := s.launch("place", backend.Dims{8}, backend.Dims{4}, backend.Arg{Buffer: out})
	launch.Cooperative = true
	err := s.device.Queue(launch)
	if errors.Is(err, backend.ErrCannotLaunch) {
		s.Skip(err)
	}
	s.ok(err)
	if got := backend.Values[int32](s.download(out)); !slices.Equal(got, slices.Repeat([]int32{4}, 8)) {
		s.Errorf("two groups of 4 wrote %v", got)
	}
}

func (s suite) scalars() {
	out := s.upload(make([]byte, 6*8))
	s.ok(s.device.Queue(s.launch("scalars", backend.Dims{1}, backend.Dims{1},
		backend.Scalar(int8(-3)),
		backend.Scalar(int64(1<<40)),
		backend.Scalar(uint16(65535)),
		backend.Scalar(float32(2.5)),
		backend.Arg{Value: backend.Bytes([]int32{4, 5})},
		backend.Arg{Buffer: out},
	)))
	want := []int64{-3, 1 << 40, 65535, 5, 45, 7}
	if got := backend.Values[int64](s.download(out)); !slices.Equal(got, want) {
		s.Errorf("the kernel saw %v, want %v", got, want)
	}
}

func (s suite) localMemory() {
	for _, bytes := range []int64{16, s.device.Info().LocalMemBytes - 1024} {
		data := s.upload(backend.Bytes([]int32{1, 2, 3, 4, 5, 6, 7, 8}))
		s.ok(s.device.Queue(s.launch("reverse", backend.Dims{8}, backend.Dims{4},
			backend.Arg{Buffer: data}, backend.Scalar(int32(bytes/4-4)), backend.Arg{LocalBytes: bytes})))
		if got := backend.Values[int32](s.download(data)); !slices.Equal(got, []int32{4, 3, 2, 1, 8, 7, 6, 5}) {
			s.Errorf("with %d bytes of local memory, groups reversed their numbers into %v", bytes, got)
		}
	}
}

func (s suite) strictMath() {
	if !s.device.Info().StrictMath {
		s.Skip("the device does not claim to round division correctly")
	}
	in, want := make([]float32, 4096), make([]float32, 4096)
	for i := range in {
		in[i] = 1 + float32(i)/7
		want[i] = 3 / in[i]
	}
	data := s.upload(backend.Bytes(in))
	s.ok(s.device.Queue(s.launch("divide", backend.Dims{4096}, backend.Dims{64}, backend.Arg{Buffer: data})))
	if !bytes.Equal(s.download(data), backend.Bytes(want)) {
		s.Error("division is not correctly rounded")
	}
}

func (s suite) signature() {
	params := s.launch("scalars", nil, nil).Kernel.Params()
	if len(params) != 6 {
		s.Fatalf("the signature is %+v", params)
	}
	scalar, vector, buffer := params[3], params[4], params[5]
	if scalar.Type != "float" || scalar.Pointer || vector.Type != "int2" || !buffer.Pointer {
		s.Errorf("the signature is %+v", params)
	}
	used := s.launch("reverse", nil, nil).Kernel.Resources(64, 256)
	if used.LocalBytes < 256 || used.Registers == 0 || used.Occupancy > 1 {
		s.Errorf("the resources are %+v", used)
	}
}

// registers checks that a verbose build tells as much when a driver has seen the program before.
func (s suite) registers() {
	source := Source(s.device.Info().API)
	source.Verbose = true
	var told [2]int64
	for i := range told {
		program, err := s.device.Compile(source)
		s.ok(err)
		s.Cleanup(program.Free)
		kernel, err := program.Kernel("reverse")
		s.ok(err)
		told[i] = kernel.Resources(64, 0).Registers
		if program.Report().Assembly != "" && told[i] < 1 {
			s.Errorf("build %d shows its assembly, but reports %d registers", i+1, told[i])
		}
	}
	if told[0] != told[1] {
		s.Errorf("two builds of one kernel report %v registers", told)
	}
}

func (s suite) buildError() {
	source := Source(s.device.Info().API)
	source.Name = "broken.src"
	source.Text = "\n\n#error nonsense\n"
	_, err := s.device.Compile(source)
	build, ok := errors.AsType[*backend.BuildError](err)
	place := regexp.MustCompile(`broken\.src(:3|\(3\))`)
	if !ok || !strings.Contains(build.Log, "nonsense") || !place.MatchString(build.Log) {
		s.Errorf("want a BuildError at line 3 of broken.src, got %#v", err)
	}
	source = Source(s.device.Info().API)
	source.Kernels = []string{"absent"}
	_, err = s.device.Compile(source)
	if _, ok := errors.AsType[*backend.BuildError](err); !ok {
		s.Errorf("want a BuildError for a missing kernel, got %v", err)
	}
}

// refusals checks that what is beyond the device's limits is named, and does no harm.
func (s suite) refusals() {
	d := s.device.Info()
	out := backend.Arg{Buffer: s.upload(make([]byte, 64))}
	one, huge := backend.Dims{1}, backend.Dims{d.MaxLocalSize + 1}
	tooMuch := backend.Arg{LocalBytes: d.LocalMemBytes + 4}
	for name, launch := range map[string]backend.Launch{
		"local size":   s.launch("place", huge, huge, out),
		"local memory": s.launch("reverse", one, one, out, backend.Scalar(int32(0)), tooMuch),
	} {
		if err := s.device.Queue(launch); !errors.Is(err, backend.ErrCannotLaunch) {
			s.Errorf("too much %s gave %v", name, err)
		}
	}
	if s.device.Queue(s.launch("place", one, one)) == nil {
		s.Error("a launch with too few arguments was accepted")
	}
	if _, err := s.device.Alloc(2 * d.MemoryBytes); !errors.Is(err, backend.ErrOutOfMemory) {
		s.Errorf("allocating twice the memory gave %v", err)
	}
	s.scalars()
}
