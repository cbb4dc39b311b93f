package diagnose

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Trial is what is known of a trial that has ended.
type Trial struct {
	API       backend.API
	Job       *workload.Job // nil if it passed, or cannot be described
	Status    results.Status
	Mistakes  []Mistake
	Warning   string // the compiler's first
	Reference results.Agreement
	Parity    results.Agreement
}

var warningLine = regexp.MustCompile(`(?m)^.*\bwarning\b.*$`)

// FirstWarning returns the first warning in a compiler's log, or "".
func FirstWarning(log string) string { return warningLine.FindString(log) }

// Causes returns, for each of one case's trials, the causes that its evidence supports.
func Causes(trials []Trial) [][]string {
	causes := make([][]string, len(trials))
	add := func(i int, cause string) {
		if cause != "" && !slices.Contains(causes[i], cause) {
			causes[i] = append(causes[i], cause)
		}
	}
	for i, t := range trials {
		if !t.Status.Failed() || t.Status == results.BuildError {
			continue
		}
		if t.Job != nil {
			for _, step := range t.Job.Steps {
				add(i, t.geometryCause(step))
			}
			add(i, t.indexCause())
		}
		if t.Warning != "" {
			add(i, "the compiler warned: "+t.Warning)
		}
	}
	for i := 1; i < len(trials); i++ {
		shared := sharedCause(trials[0], trials[i])
		add(0, shared)
		add(i, shared)
	}
	return causes
}

// sharedCause notices two trials that agree with each other, and not with the reference.
func sharedCause(baseline, t Trial) string {
	agree := t.Parity == results.Exact || t.Parity == results.Close
	if !agree || !baseline.onlyWrongValues() || !t.onlyWrongValues() {
		return ""
	}
	who := "the devices"
	if t.API != baseline.API {
		who = "the APIs"
	}
	return who + " agree with each other but not with the reference, " +
		"so the kernels share a mistake or the reference has one"
}

func (t Trial) onlyWrongValues() bool {
	other := slices.ContainsFunc(t.Mistakes, func(m Mistake) bool { return m.Finding != results.WrongValue })
	return t.Reference == results.Mismatch && len(t.Mistakes) > 0 && !other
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

// indexCause looks for errors that start where an index runs out of bits.
func (t Trial) indexCause() string {
	const (
		overflows = "where a 32-bit index overflows"
		rounds    = "where a float stops holding every whole number; is a size or an index a float?"
	)
	if sign := t.errorsPast(31); sign != "" {
		return sign + ", " + overflows
	}
	for _, b := range t.Job.Buffers {
		if t.Status == results.Fault && b.Count > 1<<31 {
			return b.Name + " goes past element 2^31, " + overflows
		}
	}
	if sign := t.errorsPast(24); sign != "" {
		return sign + ", " + rounds
	}
	return ""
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
