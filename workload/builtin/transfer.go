package builtin

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// A copy's time depends on the host's memory, which each process gets afresh.
const (
	pinnedDrift   = 0.1
	pageableDrift = 0.25
)

func transfer() *workload.Workload {
	trips := []workload.Param{
		{Name: "direction", Values: []string{"up", "down"}, Swept: true, Problem: true},
		{Name: "memory", Values: []string{"pageable", "pinned"}, Swept: true, Problem: true},
	}
	return define(workload.Workload{
		Name:     "transfer",
		Summary:  "copies between the host and the device",
		Axes:     []string{"bytes"},
		Sizes:    sizes("4K,16M", "4K,64M", "4K,64M"),
		Variants: []workload.Variant{{Name: naive, Locals: []backend.Dims{nil}, Params: trips}},
	}, transferJob)
}

func transferJob(t task) (*workload.Job, error) {
	n := t.Size[0]
	values := t.random("from")
	value := func(i int64) uint8 { return uint8(values.Uint64(i)) }
	trip := &workload.Transfer{
		From:     "from",
		To:       "to",
		Download: t.Params.Get("direction") == "down",
		Pinned:   t.Params.Get("memory") == "pinned",
	}
	drift := pageableDrift
	if trip.Pinned {
		drift = pinnedDrift
	}
	return &workload.Job{
		Buffers: []workload.Buffer{
			workload.Input("from", n, value),
			workload.Output("to", n, workload.Tolerance{}, value),
		},
		Steps:  []workload.Step{{Transfer: trip}},
		Bytes:  float64(n),
		Traits: []results.Trait{results.CrossesBus},
		Drift:  drift,
	}, nil
}
