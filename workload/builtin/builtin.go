// Package builtin holds the workloads that come with twinbench. Each is one
// file here and twin kernels in the kernels folder; docs/workloads.md defines them.
package builtin

import (
	"fmt"
	"math"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/kernels"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// All returns the built-in workloads.
func All() []*workload.Workload {
	return []*workload.Workload{
		moveout(), fftshift(), permute(), voronoi(), zdt(),
		copyWorkload(), triad(), reduce(), transpose(), sgemm(), fma(), divsqrt(), launch(), transfer(),
	}
}

// Find returns the built-in workload of the given name, or nil.
func Find(name string) *workload.Workload {
	all := All()
	if i := slices.IndexFunc(all, func(w *workload.Workload) bool { return w.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// The names of the variants.
const (
	naive = "naive"
	tuned = "tuned"
)

// task is one case on one device, with what describing it takes.
type task struct {
	workload.Case
	device backend.Info
	source *backend.Source
}

// define completes a workload whose kernels are in the files named after it and its variants.
func define(w workload.Workload, describe func(task) (*workload.Job, error)) *workload.Workload {
	name := w.Name // an importer may rename the workload
	file := func(variant string, api backend.API) backend.Source {
		if variant == tuned {
			return kernels.Source(api, name+"_tuned")
		}
		return kernels.Source(api, name)
	}
	for i, v := range w.Variants {
		w.Variants[i].OpenLocals = v.Locals[0] != nil
	}
	w.Fingerprint = func(variant string, api backend.API) string { return file(variant, api).Text }
	w.Describe = func(c workload.Case, device backend.Info) (*workload.Job, error) {
		if !kernels.Has(device.API) {
			return nil, fmt.Errorf("%w: the built-in workloads are not written in the language of %s",
				workload.ErrUnsupported, device.API.Title())
		}
		source := file(c.Variant, device.API)
		source.Defines = c.Macros(source.Text)
		t := task{c, device, &source}
		if device.Kind == backend.CPU { // where unrolled arrays become scattered scalars, slow to compile and to run
			t.macro("UNROLL", `_Pragma("unroll 1")`)
		} else {
			t.macro("UNROLL", `_Pragma("unroll")`)
		}
		return describe(t)
	}
	return &w
}

// macro defines a macro in the task's source.
func (t task) macro(name string, value any) {
	t.source.Defines = append(t.source.Defines, backend.Define{Name: name, Value: fmt.Sprint(value)})
}

// launch returns a step at the case's local size. An argument is a buffer's name, an int64, or a [workload.Arg].
func (t task) launch(kernel string, global backend.Dims, args ...any) workload.Step {
	step := workload.Step{Source: t.source, Kernel: kernel, Geometry: backend.Geometry{Global: global, Local: t.Local}}
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			step.Args = append(step.Args, workload.BufferArg(arg))
		case int64:
			step.Args = append(step.Args, workload.ScalarArg(arg))
		default:
			step.Args = append(step.Args, arg.(workload.Arg))
		}
	}
	return step
}

// groups returns the global size of so many whole groups.
func (t task) groups(n int64) backend.Dims { return backend.Dims{product(n, t.Local.At(0))} }

// share returns the global size at which each work-item takes ITEMS of n things.
func (t task) share(n int64) backend.Dims {
	return backend.Dims{backend.CeilDiv(n, max(t.Params.Int("ITEMS"), 1))}
}

func (t task) random(name string) random.Stream { return random.New(t.Seed, name) }

// refuseLocal is the error of a kernel that does not take the case's local size.
func (t task) refuseLocal(takes string) error {
	return fmt.Errorf("%w: the %s kernel takes %s, not %s", workload.ErrUnsupported, t.Variant, takes, t.Local)
}

// product multiplies without wrapping, so that an absurd size is skipped for its memory.
func product(factors ...int64) int64 { return backend.Dims(factors).Product() }

// locals returns one-dimensional local sizes.
func locals(sizes ...int64) []backend.Dims {
	dims := make([]backend.Dims, len(sizes))
	for i, size := range sizes {
		dims[i] = backend.Dims{size}
	}
	return dims
}

// param returns a tuning parameter whose default is its first value.
func param(name string, values ...int) workload.Param {
	p := workload.Param{Name: name}
	for _, value := range values {
		p.Values = append(p.Values, fmt.Sprint(value))
	}
	return p
}

// sizes returns default sizes for a CPU, for a GPU with under 7 GiB, and for any other. The speed case is last.
func sizes(cpu, small, large string) func(backend.Info) []backend.Dims {
	return func(device backend.Info) []backend.Dims {
		list := large
		if device.Kind == backend.CPU {
			list = cpu
		} else if device.MemoryBytes < 7<<30 {
			list = small
		}
		dims, err := workload.ParseSizes(list)
		if err != nil {
			panic(err) // the lists are constants
		}
		return dims
	}
}

// floating is the types that the parameter real chooses between.
type floating interface{ float32 | float64 }

var realParam = workload.Param{Name: "real", Values: []string{"float", "double"}, Problem: true}

// byReal describes a task in the type that its parameter real names. The macro VECTOR is 16 bytes of that type.
func byReal(float, double func(task) *workload.Job) func(task) (*workload.Job, error) {
	return func(t task) (*workload.Job, error) {
		if t.Params.Get("real") == "double" {
			t.macro("VECTOR", "double2")
			job := double(t)
			job.Traits = append(job.Traits, results.Float64)
			return job, nil
		}
		t.macro("VECTOR", "float4")
		return float(t), nil
	}
}

func sizeOf[T floating]() int64 { return workload.TypeOf[T]().Stride }

// roundoff returns the largest relative error of one rounding.
func roundoff[T floating]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-24
	}
	return 0x1p-53
}

// uniform returns numbers in [0, 1) that use all the digits of T.
func uniform[T floating](s random.Stream) func(int64) T {
	if sizeOf[T]() == 4 {
		return func(i int64) T { return T(s.Float32(i)) }
	}
	return func(i int64) T { return T(s.Float64(i)) }
}

// sumTolerance bounds the error of a float32 sum of positive random terms. Roundings
// add up like a random walk, until the sum is so large that it starts to swallow small terms.
func sumTolerance(terms int64) workload.Tolerance {
	n, u := float64(terms), roundoff[float32]()
	return workload.Tolerance{Rel: 4*math.Sqrt(n)*u + math.Pow(n*u, 1.5)}
}
