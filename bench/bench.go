// Package bench plans cases, then runs, verifies and times them.
//
// [Plan] turns a [Sweep] into cases. A case on one device is a [Trial], and [Session.Measure]
// takes the trials of a case through the stages in order: load, verify, time, and verify again.
// What went wrong is diagnosed, and each trial ends as an [Outcome] with one row. So a time is never
// reported without its correctness, and the devices take turns in rounds, so that drift hits them alike.
//
// [Run] is the short way in. A [Session] gives control over each measurement,
// and can keep kernels in a worker process, where a fault costs one row.
package bench

import (
	"context"

	// The backends that every session has. Any other registers itself in the same way.
	_ "github.com/twinbench/twinbench/backend/cuda"
	_ "github.com/twinbench/twinbench/backend/opencl"
	"github.com/twinbench/twinbench/results"
)

// Run measures a sweep in this process, on the devices that choice selects,
// and returns its rows. A kernel that faults can end the process; see [Worker].
func Run(ctx context.Context, sweep Sweep, choice Choice, settings Settings) (rows []results.Row, err error) {
	session := new(Session)
	defer session.Close()
	groups, err := session.Select(ctx, choice)
	if err != nil {
		return nil, err
	}
	collect := func(more []results.Row) error {
		rows = append(rows, more...)
		return nil
	}
	for _, devices := range groups {
		cases, err := Plan(devices, sweep)
		if err != nil {
			return rows, err
		}
		if err := session.MeasureAll(ctx, settings, cases, collect); err != nil {
			return rows, err
		}
	}
	return rows, nil
}
