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

	// DropAboveUS, if not 0, is a time in microseconds. Sampling ends after one round if every sample of every trial is above its own.
	DropAboveUS float64
}

// Outcome is how a trial ended.
type Outcome struct {
	Row      results.Row
	Mistakes []Mistake // the evidence behind the row's findings
	Causes   []string  // those that the evidence supports
	Warning  string    // the compiler's first

	// Against is the earlier case that its outputs differ from, where there is no reference.
	Against *workload.Case

	// Addresses is where each buffer starts, under [Settings.Checker].
	Addresses map[string]uint64

	// Kernels is the facts about each kernel's first launch, under [Settings.Inspect].
	Kernels []KernelFacts
}

// KernelFacts is how a kernel was built and launched.
type KernelFacts struct {
	Name     string
	Geometry backend.Geometry
	backend.Report
	backend.Resources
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
