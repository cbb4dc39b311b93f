package builtin

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

func transfer() *workload.Workload {
	return define(workload.Workload{
		Name: "transfer", Summary: "copies between the host and the device", Axes: []string{"bytes"},
		Sizes: sizes("4K,16M", "4K,64M", "4K,64M"),
		Variants: []workload.Variant{{Name: naive, Locals: []backend.Dims{nil}, Params: []workload.Param{
			{Name: "direction", Values: []string{"up", "down"}, Swept: true, Problem: true},
			{Name: "memory", Values: []string{"pageable", "pinned"}, Swept: true, Problem: true},
		}}},
	}, func(t task) (*workload.Job, error) {
		n, values := t.Size[0], t.random("from")
		value := func(i int64) uint8 { return uint8(values.Uint64(i)) }
		return &workload.Job{
			Buffers: []workload.Buffer{workload.Input("from", n, value), workload.Output("to", n, workload.Tolerance{}, value)},
			Steps: []workload.Step{{Transfer: &workload.Transfer{
				From: "from", To: "to", Download: t.Params.Get("direction") == "down", Pinned: t.Params.Get("memory") == "pinned",
			}}},
			Bytes: float64(n),
		}, nil
	})
}
