// Package bench plans cases, then runs, verifies and times them.
//
// Every case is verified, timed, and verified again; a time is never reported
// without its correctness. The devices that a case compares take turns in
// rounds, so that drift hits them alike.
//
// [Run] is the short way in. A [Session] gives control over each measurement,
// and can keep kernels in a worker process, where a fault costs one row.
package bench

import (
	"context"
	"errors"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Trial is one case on one device.
type Trial struct {
	Workload *workload.Workload
	Case     workload.Case
	Device   backend.Info
}

// Outcome is how a trial ended.
type Outcome struct {
	Row      results.Row
	Mistakes []Mistake // the evidence behind the row's findings
}

// Run measures a sweep in this process, on the devices that choice selects,
// and returns its rows. A kernel that faults can end the process; see [Worker].
func Run(ctx context.Context, sweep Sweep, choice Choice, settings Settings) (rows []results.Row, err error) {
	session := new(Session)
	defer func() { err = errors.Join(err, session.Close()) }()
	groups, err := session.Select(ctx, choice)
	if err != nil {
		return nil, err
	}
	for _, devices := range groups {
		plan, err := Plan(devices, sweep)
		if err != nil {
			return rows, err
		}
		for _, trials := range plan {
			outcomes, err := session.Measure(ctx, settings, trials...)
			if err != nil {
				return rows, err
			}
			for _, outcome := range outcomes {
				rows = append(rows, outcome.Row)
			}
		}
	}
	return rows, nil
}
