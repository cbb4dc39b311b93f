package bench

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/internal/stage/record"
	"github.com/twinbench/twinbench/internal/stage/verify"
	"github.com/twinbench/twinbench/results"
)

// An output with no Expect function is held against another trial's: the workload's
// reference variant if it has one, else its precedent, the first trial that passed with the same inputs.

// precedents holds the precedent of each output. The session keeps them, so that
// a fresh worker can run one again instead of trusting whatever case comes first.
type precedents map[load.Key]precedent

type precedent struct {
	observation.Precedent
	Contents load.Contents // of its output, which a rival's key leaves out
}

func (p precedent) trialFor(a *active) plan.Trial {
	return plan.Trial{Workload: a.Workload, Case: p.Case, Device: p.Device}
}

const (
	keptPrecedents = 256
	comparedRole   = "the case that it is compared with"
)

// findReferences runs the trials that the live ones' outputs are held against, unless their results are at hand.
func (m *measurement) findReferences(ctx context.Context, trials []*active) error {
	live := liveOf(trials)
	if len(live) == 0 || m.settings.Checker {
		return nil
	}
	m.references.Keep(jobsOf(live))
	var devices []backend.Info
	for _, a := range hardwareFirst(trials) {
		devices = append(devices, a.Device)
	}
	return m.each(ctx, live, func(ctx context.Context, a *active) error {
		start := time.Now()
		defer func() { a.outcome.ReferenceTime += time.Since(start) }()
		if err := m.findReferencesOf(ctx, a, devices); err != nil || !a.live() {
			return err
		}
		return m.findRivals(ctx, a)
	})
}

func (m *measurement) findReferencesOf(ctx context.Context, a *active, devices []backend.Info) error {
	if m.settings.Against != "" || !slices.ContainsFunc(a.job.Description.Buffers, verify.NeedsAnother) {
		return nil
	}
	if a.Workload.Reference == "" {
		return m.runPrecedents(ctx, a)
	}
	variant, err := a.ReferenceCase(devices)
	if err != nil {
		return err
	}
	a.byVariant = !slices.ContainsFunc(variant, a.SameCase)
	if !a.byVariant {
		return m.runPrecedents(ctx, a)
	}
	return m.runVariant(ctx, a, variant[0])
}

// lacking returns the keys of a trial's outputs that need another trial's, and do not have it at hand.
func (m *measurement) lacking(a *active) []load.Key {
	var keys []load.Key
	for _, b := range a.job.Description.Buffers {
		if key := a.job.Key(b.Name); verify.NeedsAnother(b) && !m.references.Has(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (m *measurement) runVariant(ctx context.Context, a *active, variant plan.Trial) error {
	if m.lacking(a) == nil {
		return nil
	}
	other, err := m.runFor(ctx, a, variant, "the reference, variant "+variant.Case.Variant)
	if other == nil {
		return err
	}
	return m.references.TakeVariant(a.job, other)
}

func (m *measurement) runPrecedents(ctx context.Context, a *active) error {
	for _, key := range m.lacking(a) {
		precedent, found := m.precedents[key]
		if !found || m.references.Has(key) { // as it is once a precedent of several outputs has run
			continue
		}
		other, err := m.runFor(ctx, a, precedent.trialFor(a), comparedRole)
		if other == nil {
			return err
		}
		if err := m.references.TakePrecedent(a.job, other); err != nil {
			return err
		}
	}
	return nil
}

// runFor verifies another trial on behalf of a. If that fails, a fails with it, and there is no verifier.
func (m *measurement) runFor(ctx context.Context, a *active, t plan.Trial, role string) (*verify.Verifier, error) {
	other := m.begin(t, a.index, role)
	makeRoom := func(context.Context, *active) error {
		m.devices.KeepBuffers(other.job)
		return nil
	}
	for _, next := range []stage{m.compile, makeRoom, m.upload, m.verifyBefore} {
		err := m.each(ctx, []*active{other}, next)
		if !other.live() {
			a.end(other.outcome.Status, failedAs(role, record.Row(results.Row{}, &other.outcome).Message))
		}
		if err != nil || !a.live() {
			return nil, err
		}
	}
	other.job.Release()
	return other.verifier, nil
}

func failedAs(role, reason string) string { return role + ", failed: " + reason }

// setPrecedents makes the trials that passed with nothing to go by the precedents of later cases.
func (m *measurement) setPrecedents(trials []*active) {
	origin, size := trials[0].Origin(), trials[0].Case.Size.String()
	maps.DeleteFunc(m.precedents, func(key load.Key, _ precedent) bool {
		return key.Origin != origin || key.Size != size
	})
	for _, a := range hardwareFirst(liveOf(trials)) {
		if a.Geometry != nil {
			continue // it is only an experiment
		}
		m.setRivals(a)
		for key, p := range m.references.SetPrecedent(a.verifier, keptPrecedents-len(m.precedents)) {
			m.precedents[key] = precedent{Precedent: p, Contents: key.Contents}
		}
	}
}
