package check

import (
	"context"
	"slices"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// A wide guard is as long as the case's longest buffer, within these bounds.
const (
	leastWideGuard = 4 << 20
	mostWideGuard  = 64 << 20
)

// widenGuards looks for accesses that jump the usual guards. Wide ones are slow to fill
// and to read, so each kernel gets them once: in a failure that such an access could explain, or its largest case.
func (h *hunt) widenGuards(ctx context.Context) {
	for _, entries := range byKernel(h.bySize) {
		if e := forWideGuards(entries); e != nil && !e.Device.Simulated() {
			h.widen(ctx, e)
		}
	}
}

func forWideGuards(entries []*entry) *entry {
	for _, group := range alike(entries) {
		e := group[0]
		ended := e.Row.Status == results.Wrong || e.Row.Status == results.Fault
		unplaced := func(m diagnose.Mistake) bool { return !m.AtOwnEdge() }
		if ended && (e.Mistakes == nil || slices.ContainsFunc(evidence(e.Mistakes), unplaced)) {
			return e
		}
	}
	for _, e := range slices.Backward(entries) {
		if e.passed() && !triesFloats(e.Trial) {
			return e
		}
	}
	return nil
}

func (h *hunt) widen(ctx context.Context, e *entry) {
	settings := h.experimentSettings()
	settings.Guard = leastWideGuard
	for _, b := range e.job().Buffers {
		settings.Guard = min(max(settings.Guard, b.Bytes()), mostWideGuard)
	}
	outcomes, err := h.session.Measure(ctx, settings, e.Trial)
	if err != nil || outcomes[0].Row.Status == results.Skipped {
		h.note("not looked for in %s: writes far outside a buffer (it could not run with wide guards)", e.Row.Case())
		return
	}
	stray := slices.DeleteFunc(evidence(outcomes[0].Mistakes), func(m diagnose.Mistake) bool {
		farRead := m.Finding == results.OutOfBoundsRead && e.passed() // an unstable result can look like one
		return m.Finding != results.OutOfBoundsWrite && !farRead
	})
	e.overrule(stray)
	known := *e // both guards of one buffer may be new
	for _, m := range stray {
		if !known.shows(m) {
			e.Fail(bench.Mistake(m))
		}
	}
}
