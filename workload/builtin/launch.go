package builtin

import "github.com/twinbench/twinbench/workload"

func launch() *workload.Workload {
	return define(workload.Workload{
		Name:     "launch",
		Summary:  "an empty kernel: device time, and the host's cost in host_us",
		Variants: []workload.Variant{{Name: naive, Locals: locals(32)}},
	}, func(t task) (*workload.Job, error) {
		return &workload.Job{Steps: []workload.Step{t.launch("nothing", t.groups(1))}}, nil
	})
}
