package builtin

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// streamSizes are the defaults of the workloads that only stream through memory.
var streamSizes = sizes("2^22", "2^24", "2^20,2^27")

func triad() *workload.Workload {
	return define(workload.Workload{
		Name:    "triad",
		Summary: "memory bandwidth: a = b + 0.4*c",
		Axes:    []string{"n"},
		Sizes:   streamSizes,
		Variants: []workload.Variant{
			{Name: naive, Locals: locals(256, 128, 512), Params: params(realParam)},
			{Name: tuned, Locals: locals(1024, 256, 512), Params: params(realParam, param("ITEMS", 1, 2, 4, 8))},
		},
	}, byReal(triadJob[float32], triadJob[float64]))
}

func triadJob[T floating](t task) *workload.Job {
	n := t.Size[0]
	scale := T(0.4)
	b := uniform[T](t.random("b"))
	c := uniform[T](t.random("c"))
	return &workload.Job{
		Buffers: []workload.Buffer{
			// The product and the sum round once each, and so may the reference's.
			workload.Output("a", n, workload.Tolerance{Rel: 4 * roundoff[T]()}, func(i int64) T {
				return T(float64(b(i)) + float64(scale)*float64(c(i)))
			}),
			workload.Input("b", n, b),
			workload.Input("c", n, c),
		},
		Steps:  []workload.Step{t.launch("triad", streamGlobal[T](t), n, workload.ScalarArg(scale), "a", "b", "c")},
		Bytes:  3 * float64(n) * float64(sizeOf[T]()),
		Flops:  2 * float64(n),
		Traits: []results.Trait{results.PeakBandwidth},
	}
}

// streamGlobal returns a work-item for each element or, in a tuned kernel, for each ITEMS vectors of 16 bytes.
func streamGlobal[T floating](t task) backend.Dims {
	if t.Variant == naive {
		return t.Size
	}
	return t.share(backend.CeilDiv(t.Size[0], 16/sizeOf[T]()))
}
