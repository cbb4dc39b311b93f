package bench

import (
	"context"

	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/observation"
)

// Under [Settings.Compete], the first trial that passes at a size and problem is the rival of all the others.
// Those whose outputs have its keys are held against the same reference anyway. The rest are compared with it here.

// rivalKeys returns the keys of the outputs that a trial competes with.
func (m *measurement) rivalKeys(a *active) []load.Key {
	if !m.settings.Compete || a.byVariant {
		return nil
	}
	var keys []load.Key
	for _, b := range a.job.Description.Buffers {
		if b.Output() && !b.Unordered {
			keys = append(keys, a.job.Key(b.Name))
		}
	}
	return keys
}

// setRivals makes a trial that has passed the rival for those of its outputs that have none.
func (m *measurement) setRivals(a *active) {
	for _, key := range m.rivalKeys(a) {
		if _, found := m.precedents[key.OfRival()]; !found {
			rival := observation.Precedent{Case: a.Case, Device: a.Device}
			m.precedents[key.OfRival()] = precedent{Precedent: rival, Contents: key.Contents}
		}
	}
}

// findRivals notes which of a trial's outputs to compare with a rival's, and runs that unless they are at hand.
func (m *measurement) findRivals(ctx context.Context, a *active) error {
	for _, key := range m.rivalKeys(a) {
		rival, found := m.precedents[key.OfRival()]
		if !found || rival.Contents == key.Contents {
			continue
		}
		a.rivalled = append(a.rivalled, key.Name)
		if m.references.Has(key.OfRival()) {
			continue
		}
		other, err := m.runFor(ctx, a, rival.trialFor(a), comparedRole)
		if other == nil {
			return err
		}
		if err := m.references.TakeRivals(other); err != nil {
			return err
		}
	}
	return nil
}

// meetRivals compares the outputs of a trial's first launch with their rivals'.
func (a *active) meetRivals() error {
	for _, name := range a.rivalled {
		if !a.live() {
			break
		}
		seen, err := a.verifier.Rivalry(name)
		if err != nil {
			return err
		}
		verdict, remark := diagnose.Rivalry(seen)
		counted := a.fail(verdict.Mistakes)
		if remark != "" {
			a.outcome.Caveats = append(a.outcome.Caveats, remark)
		}
		if verdict.Against != nil && len(counted) == len(verdict.Mistakes) {
			a.outcome.Against = verdict.Against
		}
	}
	return nil
}
