package profile

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ianlancetaylor/demangle"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/kit/chunk"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/workload"
)

// machine is a simulator that holds a job's buffers.
type machine struct {
	*sim.Machine
	job      *workload.Job
	language backend.Language
	buffers  map[string]*sim.Allocation
	modules  map[string]*sim.Module // by their PTX
}

func newMachine(job *workload.Job, language backend.Language) (*machine, error) {
	m := &machine{
		Machine: sim.NewMachine(), job: job, language: language,
		buffers: map[string]*sim.Allocation{}, modules: map[string]*sim.Module{},
	}
	m.Heap = max(job.HeapBytes, maxBytes)
	var bytes float64
	for _, b := range job.Buffers {
		bytes += float64(b.Bytes())
		if b.Image != nil {
			return nil, fmt.Errorf("%s is an image, and only plain buffers are counted", b.Name)
		}
	}
	if bytes > maxBytes {
		return nil, fmt.Errorf("the buffers are over %s; choose a smaller --size", units.Bytes(maxBytes))
	}
	for _, b := range job.Buffers {
		memory, err := m.Alloc(b.Name, b.Bytes())
		if err != nil {
			return nil, err
		}
		if err := fill(memory, b); err != nil {
			return nil, err
		}
		m.buffers[b.Name] = memory
	}
	return m, nil
}

func fill(memory *sim.Allocation, b workload.Buffer) error {
	if b.Fill == nil {
		return nil
	}
	return chunk.Generate(b, b.Fill, func(c workload.Chunk) error {
		return memory.Write(c.First*b.Type.Stride, b.Type.Unpack(c.Data))
	})
}

// load returns the module of some PTX, whose variables hold the buffers that name them.
func (m *machine) load(assembly string) (*sim.Module, error) {
	if module := m.modules[assembly]; module != nil {
		return module, nil
	}
	code, err := ptx.Parse(assembly)
	if err != nil {
		return nil, err
	}
	module, err := m.Load(code)
	if err != nil {
		return nil, err
	}
	for _, v := range code.Variables {
		memory, name := module.Variable(v.Name), demangle.Filter(v.Name)
		for _, b := range m.job.Buffers {
			if memory == nil || b.Symbol != name || !m.language.Symbols {
				continue
			}
			if err := memory.Copy(0, m.buffers[b.Name], 0, b.Bytes()); err != nil {
				return nil, err
			}
		}
	}
	m.modules[assembly] = module
	return module, nil
}

// prepare returns a step's kernel and its launch.
func (m *machine) prepare(step workload.Step, code Code) (*sim.Kernel, sim.Launch, error) {
	module, err := m.load(code.Assembly)
	if err != nil {
		return nil, sim.Launch{}, err
	}
	kernel, err := module.Kernel(code.Symbol)
	if err != nil {
		return nil, sim.Launch{}, err
	}
	launch := sim.Launch{
		Grid: dim3(step.Geometry.Groups()), Block: dim3(step.Geometry.Local), Cooperative: step.Cooperative,
	}
	var passed []workload.Arg
	for _, arg := range slices.Concat(step.Args, step.SpareLocal) {
		if arg.LocalBytes > 0 && !m.language.LocalParameters {
			launch.Shared += arg.LocalBytes
		} else {
			passed = append(passed, arg)
		}
	}
	if m.language.Symbols && len(passed) > len(kernel.Source.Params) {
		passed = slices.DeleteFunc(passed, func(arg workload.Arg) bool { return m.job.Buffer(arg.Buffer).Symbol != "" })
	}
	for _, arg := range passed {
		value := sim.Arg{Bytes: arg.Value, Shared: arg.LocalBytes, Name: arg.Name}
		if arg.Buffer != "" {
			value.Bytes = binary.LittleEndian.AppendUint64(nil, m.buffers[arg.Buffer].Address())
		}
		launch.Args = append(launch.Args, value)
	}
	return kernel, launch, nil
}

func dim3(d backend.Dims) sim.Dim3 { return sim.Dim3{d.At(0), d.At(1), d.At(2)} }
