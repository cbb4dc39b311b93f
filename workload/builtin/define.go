package builtin

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/kernels"
	"github.com/twinbench/twinbench/workload"
)

// The names of the variants.
const (
	naive = "naive"
	tuned = "tuned"
)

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
		t := task{Case: c, device: device, source: &source}
		t.macro("UNROLL", unrollPragma(device))
		return describe(t)
	}
	return &w
}

func unrollPragma(device backend.Info) string {
	if device.Kind == backend.CPU { // where unrolled arrays become scattered scalars, slow to compile and to run
		return `_Pragma("unroll 1")`
	}
	return `_Pragma("unroll")`
}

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

// params lists a variant's parameters.
func params(list ...workload.Param) []workload.Param { return list }

// sizes returns default sizes for a CPU, for a GPU with under 7 GiB, and for any other. The speed case is last.
func sizes(cpu, small, large string) func(backend.Info) []backend.Dims {
	return func(device backend.Info) []backend.Dims {
		list := large
		if device.Kind == backend.CPU || device.Simulated() {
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
