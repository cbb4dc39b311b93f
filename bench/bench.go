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
	defer session.Close()
	groups, err := session.Select(ctx, choice)
	if err != nil {
		return nil, err
	}
	for _, devices := range groups {
		plan, err := Plan(devices, sweep)
		if err != nil {
			return rows, err
		}
		if err := session.MeasureAll(ctx, settings, plan, func(more []results.Row) error {
			rows = append(rows, more...)
			return nil
		}); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

// MeasureAll measures each case of a plan, and hands its rows to done as soon as it ends.
func (s *Session) MeasureAll(ctx context.Context, settings Settings, plan [][]Trial, done func([]results.Row) error) error {
	for _, trials := range plan {
		outcomes, err := s.Measure(ctx, settings, trials...)
		if err != nil {
			return err
		}
		rows := make([]results.Row, len(outcomes))
		for i, outcome := range outcomes {
			rows[i] = outcome.Row
		}
		if err := done(rows); err != nil {
			return err
		}
	}
	return nil
}
