package builtin

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func copyWorkload() *workload.Workload {
	items := param("ITEMS", 1, 2, 4, 8)
	items.Suits = func(value string, device backend.Info) bool {
		return !isCPU(device) || value == "2" // with one, a turn of the loop moves less than the naive kernel's can
	}
	return define(workload.Workload{
		Name:    "copy",
		Summary: "memory bandwidth: a = b",
		Axes:    []string{"n"},
		Sizes:   streamSizes,
		Variants: []workload.Variant{
			{Name: naive, Locals: locals(256, 128, 512), Params: params(realParam)},
			{Name: tuned, Locals: locals(1024, 256, 512), Params: params(realParam, items)},
		},
	}, byReal(copyJob[float32], copyJob[float64]))
}

func copyJob[T floating](t task) *workload.Job {
	n := t.Size[0]
	b := uniform[T](t.random("b"))
	return &workload.Job{
		Buffers: []workload.Buffer{workload.Output("a", n, workload.Tolerance{}, b), workload.Input("b", n, b)},
		Steps:   []workload.Step{t.launch("copy", streamGlobal[T](t), n, "a", "b")},
		Bytes:   2 * float64(n) * float64(sizeOf[T]()),
		Traits:  []results.Trait{results.PeakBandwidth},
	}
}
