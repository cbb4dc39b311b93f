// Package check hunts for wrong results and bad accesses, without timing.
//
// It runs a sweep's cases and awkward ones, repeats small cases under the
// memory checkers that are installed, and reports the smallest case that shows each mistake.
package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
)

// Options say how to check.
type Options struct {
	Settings   bench.Settings
	NoCheckers bool // use no memory checker

	// Progress, if set, receives each case's rows before any checker has seen it.
	Progress func([]results.Row)
}

// Result is what a check found.
type Result struct {
	Rows     []results.Row
	Failures []Failure
	Notes    []string // what was looked for with which checker, and what could not be
}

// Failure is the smallest case that fails in one way, in one variant, on one device.
type Failure struct {
	bench.Trial
	bench.Outcome
	Cases int // that fail in this way
}

// entry is a trial and how it ended.
type entry struct {
	bench.Trial
	bench.Outcome
}

// rechecks is how many more times each case is launched, to catch a result that changes.
const rechecks = 4

// Run checks the cases of a plan. After an error, the result holds what was found so far.
func Run(ctx context.Context, session *bench.Session, plan [][]bench.Trial, options Options) (*Result, error) {
	entries, err := verifyAll(ctx, session, plan, options)
	bySize := slices.Clone(entries)
	slices.SortStableFunc(bySize, func(a, b *entry) int {
		return cmp.Compare(a.Case.Size.Product(), b.Case.Size.Product())
	})
	result := new(Result)
	if err == nil {
		session.Close()
		result.Notes = runCheckers(ctx, bySize, options)
		err = ctx.Err()
	}
	for _, e := range entries {
		result.Rows = append(result.Rows, e.Row)
	}
	result.Failures = smallest(bySize)
	return result, err
}

func verifyAll(ctx context.Context, session *bench.Session, plan [][]bench.Trial, options Options) ([]*entry, error) {
	settings := options.Settings
	settings.Untimed = true
	settings.Rechecks = rechecks
	var entries []*entry
	for i, trials := range plan {
		session.CompileAhead(ctx, settings, plan, i)
		outcomes, err := verify(ctx, session, settings, trials)
		if err != nil {
			return entries, err
		}
		var rows []results.Row
		for k, outcome := range outcomes {
			entries = append(entries, &entry{Trial: trials[k], Outcome: outcome})
			rows = append(rows, outcome.Row)
		}
		if options.Progress != nil {
			options.Progress(rows)
		}
	}
	return entries, nil
}

// verify verifies a case and, if its values are wrong under relaxed arithmetic, tries it under strict.
func verify(ctx context.Context, session *bench.Session, settings bench.Settings,
	trials []bench.Trial) ([]bench.Outcome, error) {
	outcomes, err := session.Measure(ctx, settings, trials...)
	wrongValue := func(o bench.Outcome) bool { return slices.Contains(o.Row.Findings, results.WrongValue) }
	if err != nil || trials[0].Case.Math == backend.Strict || !slices.ContainsFunc(outcomes, wrongValue) {
		return outcomes, err
	}
	strict := slices.Clone(trials)
	for i := range strict {
		strict[i].Case.Math = backend.Strict
	}
	settings.Save = ""
	again, err := session.Measure(ctx, settings, strict...)
	for i := range again {
		if wrongValue(outcomes[i]) && again[i].Row.Status == results.OK {
			outcomes[i].AddCause(
				"the results agree only under --math strict; if that is acceptable, widen the tolerance")
		}
	}
	return outcomes, err
}
