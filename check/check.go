// Package check hunts for wrong results and bad accesses, without timing.
//
// It runs a sweep's cases and awkward ones, repeats small cases under the
// memory checkers that are installed, and reports the smallest case that shows each mistake.
package check

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
)

// Options say how to check.
type Options struct {
	Settings   bench.Settings
	NoCheckers bool // use neither compute-sanitizer nor Oclgrind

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
	settings := options.Settings
	settings.Untimed, settings.Rechecks = true, rechecks
	result := new(Result)
	var entries []*entry
	var err error
	for i, trials := range plan {
		session.CompileAhead(ctx, settings, plan, i)
		var outcomes []bench.Outcome
		if outcomes, err = measure(ctx, session, settings, trials); err != nil {
			break
		}
		var rows []results.Row
		for k, outcome := range outcomes {
			entries, rows = append(entries, &entry{trials[k], outcome}), append(rows, outcome.Row)
		}
		if options.Progress != nil {
			options.Progress(rows)
		}
	}
	bySize := slices.Clone(entries)
	slices.SortStableFunc(bySize, func(a, b *entry) int { return cmp.Compare(a.Case.Size.Product(), b.Case.Size.Product()) })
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

// measure verifies a case and, if its values are wrong under relaxed arithmetic, tries it under strict.
func measure(ctx context.Context, session *bench.Session, settings bench.Settings, trials []bench.Trial) ([]bench.Outcome, error) {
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
			outcomes[i].AddCause("the results agree only under --math strict; if that is acceptable, widen the tolerance")
		}
	}
	return outcomes, err
}

// variant identifies a kernel on a device.
func (e *entry) variant() string {
	return fmt.Sprint(e.Row.Workload, " ", e.Row.Variant, " ", e.Row.Device)
}

var digits = regexp.MustCompile(`\d+`)

// signs returns what an outcome shows, whatever the numbers.
func (e *entry) signs() []string {
	signs := []string{e.variant(), string(e.Row.Status)}
	for _, finding := range e.Row.Findings {
		signs = append(signs, string(finding))
	}
	for _, cause := range e.Causes {
		signs = append(signs, digits.ReplaceAllString(cause, ""))
	}
	return signs
}

// smallest returns the entries that fail with a sign that no smaller one showed.
func smallest(bySize []*entry) (failures []Failure) {
	var shown [][]string
	for _, e := range bySize {
		if !e.Row.Status.Failed() {
			continue
		}
		signs := e.signs()
		i := slices.IndexFunc(shown, func(earlier []string) bool {
			return !slices.ContainsFunc(signs, func(sign string) bool { return !slices.Contains(earlier, sign) })
		})
		if i < 0 {
			i, shown, failures = len(failures), append(shown, signs), append(failures, Failure{e.Trial, e.Outcome, 0})
		}
		failures[i].Cases++
	}
	return failures
}
