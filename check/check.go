// Package check hunts for wrong results and bad accesses, without timing.
//
// It runs a sweep's cases and awkward ones, repeats small cases under the
// memory checkers that are installed, and reports the smallest case that shows each mistake.
// It tries out what it suspects, so that each cause that it gives is proven.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
)

// Options say how to check.
type Options struct {
	Settings   bench.Settings
	NoCheckers bool // use no memory checker

	// Ration keeps a simulated device from making the check slow: it gets
	// a share of instructions for each variant, and only samples a case past that.
	Ration bool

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

// rechecks is how many more times each case is launched, to catch a result that changes.
const rechecks = 4

// hunt is a check under way.
type hunt struct {
	session *bench.Session
	options Options

	entries []*entry // in the plan's order
	bySize  []*entry
	notes   []string

	rations   rations
	indulged  map[variantKey]bool  // it has had a case past its ration
	simulated map[backend.API]bool // its simulator has checked every kernel that ran on hardware
}

// Run checks the cases of a plan. After an error, the result holds what was found so far.
// The session forgets which trials passed first.
func Run(ctx context.Context, session *bench.Session, plan [][]bench.Trial, options Options) (*Result, error) {
	options.Settings.Untimed = true
	options.Settings.Rechecks = rechecks
	h := &hunt{
		session: session, options: options,
		rations: rations{}, indulged: map[variantKey]bool{}, simulated: map[backend.API]bool{},
	}
	err := h.verifyAll(ctx, plan)
	h.bySize = slices.Clone(h.entries)
	slices.SortStableFunc(h.bySize, func(a, b *entry) int {
		return cmp.Compare(a.Case.Size.Product(), b.Case.Size.Product())
	})
	if err == nil {
		h.widenGuards(ctx)
		h.runSimulators(ctx)
		session.Close() // a checker's process has the card to itself
		h.runCheckers(ctx)
		h.findExcesses(ctx)
		h.findCauses(ctx)
		h.noteSimulations()
		session.Forget()
		err = ctx.Err()
	}
	return h.result(), err
}

func (h *hunt) result() *Result {
	result := &Result{Rows: rowsOf(h.entries), Notes: h.notes}
	for _, group := range alike(h.bySize) {
		smallest := group[0]
		result.Failures = append(result.Failures,
			Failure{Trial: smallest.Trial, Outcome: smallest.Outcome, Cases: len(group)})
	}
	return result
}

// note adds a note to the result, once.
func (h *hunt) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(h.notes, text) {
		h.notes = append(h.notes, text)
	}
}

func (h *hunt) verifyAll(ctx context.Context, plan [][]bench.Trial) error {
	for i, trials := range plan {
		h.session.CompileAhead(ctx, h.options.Settings, plan, i)
		verify := h.verify
		if triesFloats(trials[0]) {
			verify = h.verifyPastFloats
		}
		entries, err := verify(ctx, h.options.Settings, trials)
		if err != nil {
			return err
		}
		h.entries = append(h.entries, entries...)
		if h.options.Progress != nil && entries != nil {
			h.options.Progress(rowsOf(entries))
		}
	}
	return nil
}

func (h *hunt) verify(ctx context.Context, settings bench.Settings, trials []bench.Trial) ([]*entry, error) {
	outcomes, err := h.measure(ctx, settings, trials)
	if err != nil {
		return nil, err
	}
	entries := make([]*entry, len(outcomes))
	for i, outcome := range outcomes {
		entries[i] = &entry{Trial: trials[i], Outcome: outcome, peers: entries}
	}
	return entries, nil
}
