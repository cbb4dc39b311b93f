package diagnose

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Trial is what is known of a trial that has ended.
type Trial struct {
	API       backend.API
	Job       *workload.Job // nil if it cannot be described, or there is nothing to explain
	Status    results.Status
	Mistakes  []Mistake
	Warnings  []Warning
	Reference results.Agreement
	Parity    results.Agreement
}

// Possibly words an explanation that is not proven.
func Possibly(text string) string { return "possibly: " + text }

// Possibilities returns, for each of one case's trials, the explanations that fit its evidence. None is proven.
func Possibilities(trials []Trial) [][]string {
	all := make([][]string, len(trials))
	add := func(i int, text string) {
		if text != "" && !slices.Contains(all[i], text) {
			all[i] = append(all[i], text)
		}
	}
	for i, t := range trials {
		if !t.Status.Failed() || t.Status == results.BuildError || t.Job == nil {
			continue
		}
		for _, s := range t.Suspicions() {
			if s.Plausible {
				add(i, s.Text)
			}
		}
		add(i, t.overflowPossibility())
		add(i, t.FloatPossibility())
		add(i, t.warningPossibility())
	}
	for i := 1; i < len(trials); i++ {
		shared := sharedPossibility(trials[0], trials[i])
		add(0, shared)
		add(i, shared)
	}
	return all
}

// sharedPossibility notices two trials that agree with each other, and not with the reference.
func sharedPossibility(baseline, t Trial) string {
	agree := t.Parity == results.Exact || t.Parity == results.Close
	if !agree || !baseline.onlyWrongValues() || !t.onlyWrongValues() {
		return ""
	}
	who := "the devices"
	if t.API != baseline.API {
		who = "the APIs"
	}
	return "the reference or the tolerance is at fault, or both runs make one mistake: " +
		who + " agree with each other but not with the reference"
}

func (t Trial) onlyWrongValues() bool {
	other := slices.ContainsFunc(t.Mistakes, func(m Mistake) bool { return m.Finding != results.WrongValue })
	return t.Reference == results.Mismatch && len(t.Mistakes) > 0 && !other
}

// has reports whether the trial has a mistake of one of some kinds.
func (t Trial) has(findings ...results.Finding) bool {
	return slices.ContainsFunc(t.Mistakes, func(m Mistake) bool { return slices.Contains(findings, m.Finding) })
}

// mistake returns the trial's first mistake of a kind that lies in a buffer.
func (t Trial) mistake(finding results.Finding) (Mistake, bool) {
	for _, m := range t.Mistakes {
		if m.Finding == finding && m.Buffer != "" {
			return m, true
		}
	}
	return Mistake{}, false
}

// overflowPossibility looks for errors that start where an index runs out of bits.
func (t Trial) overflowPossibility() string {
	const overflows = "a 32-bit index overflows: "
	if sign := t.errorsPast(31); sign != "" {
		return overflows + sign
	}
	for _, b := range t.Job.Buffers {
		if t.Status == results.Fault && b.Count > 1<<31 {
			return overflows + b.Name + " goes past element 2^31"
		}
	}
	return ""
}

// FloatPossibility looks for errors that start where a float stops holding every whole number.
func (t Trial) FloatPossibility() string {
	sign := t.errorsPast(24)
	if sign == "" {
		return ""
	}
	return "a size or an index is a float, which holds every whole number only up to 2^24: " + sign
}

// errorsPast says how the errors point at a power of two, if they do.
func (t Trial) errorsPast(power int) string {
	edge := int64(1) << power
	for _, m := range t.Mistakes {
		past := m.Length - edge
		if past <= 0 || (m.Finding != results.WrongValue && m.Finding != results.UnwrittenOutput) {
			continue
		}
		if m.First >= edge && m.First < edge+4 {
			return fmt.Sprintf("the errors start at element 2^%d", power)
		}
		// A kernel that moves elements moves the errors too.
		if past < m.Length/4 && m.Count >= past/4 && m.Count <= past {
			return fmt.Sprintf("the errors match in number the %d elements past 2^%d", past, power)
		}
	}
	return ""
}
