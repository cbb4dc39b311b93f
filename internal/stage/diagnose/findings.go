package diagnose

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Verdict is what a verification proves.
type Verdict struct {
	Mistakes []Mistake

	// Against is the precedent that the outputs differ from, where there is no reference.
	Against *workload.Case
}

// Verification returns the mistakes that a verification shows.
func Verification(seen observation.Verification) Verdict {
	var v Verdict
	if seen.Objection != "" {
		v.Mistakes = append(v.Mistakes, Mistake{Finding: results.WrongValue, Cause: seen.Objection})
	}
	for _, overrun := range seen.Overruns {
		v.Mistakes = append(v.Mistakes, newMistake(results.OutOfBoundsWrite, overrun))
	}
	for _, input := range seen.ChangedInputs {
		v.Mistakes = append(v.Mistakes, newMistake(results.InputModified, input))
	}
	for _, o := range seen.Outputs {
		if o.Unwritten.Count > 0 {
			v.Mistakes = append(v.Mistakes, newMistake(results.UnwrittenOutput, o.Unwritten))
		}
		if o.Wrong.Count > 0 {
			v.addWrongValues(o, seen.AfterTiming)
		}
	}
	return v
}

// addWrongValues names an output's wrong values by what changes them. What changes with
// nothing changed is unstable. What changes with the guards' contents was read from them.
func (v *Verdict) addWrongValues(o observation.Output, afterTiming bool) {
	m := newMistake(results.WrongValue, o.Wrong)
	switch {
	case o.ChangesAlone:
		m.Finding = results.Unstable
	case o.ChangesWithGuards:
		m.Finding = results.OutOfBoundsRead
	case o.ChangesWithPoison && o.Unwritten.Count == 0 && !o.Partial:
		m.Cause = "the result depends on what an output or scratch buffer held before the launch"
	case afterTiming && !o.ChangesWithPoison:
		m.Finding = results.Unstable
		m.Cause = "the first launch gave another result"
	case o.Precedent != nil:
		m.Cause = differsFrom(spellPrecedent(*o.Precedent))
		v.Against = &o.Precedent.Case
	}
	v.Mistakes = append(v.Mistakes, m)
}

func spellPrecedent(p observation.Precedent) string {
	row := results.Row{Variant: p.Case.Variant, Params: p.Case.Params.String(), Local: p.Case.Local.String()}
	return row.Case() + " on " + p.Device.ID
}

func differsFrom(other string) string {
	return fmt.Sprintf("it differs from %s, and with no reference either may be at fault", other)
}

// Side is one of two trials whose outputs were compared.
type Side struct {
	Device string
	Verdict
}

// convicted reports whether a trial has done worse than to differ from a precedent, which proves nothing.
func (s Side) convicted() bool {
	return len(s.Mistakes) > 1 || (len(s.Mistakes) == 1 && s.Against == nil)
}

// Disagreement returns the new mistakes of a trial and of its baseline, whose outputs differ.
// If both passed all else that there is to go by, neither can be called right.
func Disagreement(parity observation.Parity, trial, baseline Side) (ofTrial, ofBaseline []Mistake) {
	if parity.Agreement != results.Mismatch || trial.convicted() || baseline.convicted() {
		return nil, nil
	}
	if len(trial.Mistakes) == 0 {
		m := newMistake(results.WrongValue, parity.Difference)
		m.Cause = differsFrom(baseline.Device)
		ofTrial = []Mistake{m}
	}
	if len(baseline.Mistakes) == 0 {
		m := newMistake(results.WrongValue, parity.Difference)
		m.Expected, m.Actual = m.Actual, m.Expected
		m.Cause = differsFrom(trial.Device)
		ofBaseline = []Mistake{m}
	}
	return ofTrial, ofBaseline
}
