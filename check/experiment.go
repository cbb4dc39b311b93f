package check

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// answer is what an experiment says.
type answer int

const (
	unknown answer = iota // it could not be made
	passes
	fails
)

// experimentSettings returns those of a launch that leaves nothing behind.
func (h *hunt) experimentSettings() bench.Settings {
	settings := h.options.Settings
	settings.Save = ""
	settings.Keep = ""
	settings.Rechecks = 0
	return settings
}

// try repeats an entry's case with a change, held against all that it was held against before.
// The change is told whether a trial is the entry's own, or one that it is compared with.
func (h *hunt) try(ctx context.Context, e *entry, change func(t *bench.Trial, own bool)) (answer, bench.Outcome) {
	settings := h.experimentSettings()
	settings.Rechecks = h.options.Settings.Rechecks // a result that changes must not pass by luck
	if e.Row.Reference != results.Exact && e.Row.Reference != results.Close {
		h.session.Forget() // or an earlier experiment would be the precedent
	}
	for _, other := range e.comparedWith() {
		change(&other, false)
		outcomes, err := h.session.Measure(ctx, settings, other)
		if err != nil || outcomes[0].Row.Status != results.OK {
			return unknown, bench.Outcome{}
		}
	}
	trial := e.Trial
	change(&trial, true)
	outcomes, err := h.session.Measure(ctx, settings, trial)
	switch {
	case err != nil || outcomes[0].Row.Status == results.Skipped:
		return unknown, bench.Outcome{}
	case outcomes[0].Row.Status == results.OK:
		return passes, outcomes[0]
	}
	return fails, outcomes[0]
}

// comparedWith returns the trial whose outputs stand in for an entry's reference, if one does.
func (e *entry) comparedWith() []bench.Trial {
	if e.Row.Reference != results.NoReference {
		return nil
	}
	if e.passed() {
		return []bench.Trial{e.Trial}
	}
	if e.Against != nil && !e.isCase(*e.Against) {
		precedent := e.Trial
		precedent.Case = *e.Against
		return []bench.Trial{precedent}
	}
	for _, peer := range e.peers {
		onlyDiffers := slices.Equal(peer.Row.Findings, []results.Finding{results.WrongValue})
		if peer != e && (peer.passed() || onlyDiffers) {
			return []bench.Trial{peer.Trial}
		}
	}
	return nil
}

func (e *entry) isCase(c workload.Case) bool { return fmt.Sprint(c) == fmt.Sprint(e.Case) }

// tryLaunches repeats an entry's case with other launches.
func (h *hunt) tryLaunches(ctx context.Context, e *entry, launches map[int]backend.Geometry) (answer, bench.Outcome) {
	return h.try(ctx, e, func(t *bench.Trial, own bool) {
		if own {
			t.Geometry = launches
		}
	})
}

// each returns launches with a change made to each, in a copy.
func each(launches map[int]backend.Geometry, change func(*backend.Geometry)) map[int]backend.Geometry {
	changed := map[int]backend.Geometry{}
	for step, g := range launches {
		g.Global = slices.Clone(g.Global)
		g.Local = slices.Clone(g.Local)
		change(&g)
		changed[step] = g
	}
	return changed
}

// first returns the launch of the earliest step.
func first(launches map[int]backend.Geometry) backend.Geometry {
	return launches[slices.Min(slices.Collect(maps.Keys(launches)))]
}
