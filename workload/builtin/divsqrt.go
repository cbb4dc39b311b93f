package builtin

import (
	"math"

	"github.com/twinbench/twinbench/workload"
)

const divsqrtSteps = 64

func divsqrt() *workload.Workload {
	return define(workload.Workload{
		Name:     "divsqrt",
		Summary:  "chained division and square root: what --math changes",
		Axes:     []string{"n"},
		Sizes:    sizes("2^15", "2^20", "2^22"),
		Variants: []workload.Variant{{Name: naive, Locals: locals(256, 128, 512)}},
	}, divsqrtJob)
}

func divsqrtJob(t task) (*workload.Job, error) {
	n := t.Size[0]
	values := t.random("in")
	in := func(i int64) float32 { return 1 + values.Float32(i) }
	t.macro("STEPS", divsqrtSteps)
	out := func(i int64) float32 { return float32(divsqrtChain(float64(in(i)), divsqrtSteps)) }
	// Each addition rounds once, and the terms together are off by no more than each is.
	tolerance := workload.Tolerance{Rel: (divsqrtSteps + 2*t.divideError()) * roundoff[float32]()}
	return &workload.Job{
		Buffers: []workload.Buffer{
			workload.Input("in", n, in),
			workload.Output("out", n, tolerance, out),
		},
		Steps: []workload.Step{t.launch("divsqrt", t.Size, n, "in", "out")},
		Bytes: 8 * float64(n),
		Flops: 3 * divsqrtSteps * float64(n),
	}, nil
}

func divsqrtChain(y float64, steps int) float64 {
	x := y
	for range steps {
		x += y / math.Sqrt(x)
	}
	return x
}
