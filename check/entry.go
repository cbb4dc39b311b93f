package check

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/internal/stage/record"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// entry is a trial and how it ended.
type entry struct {
	bench.Trial
	bench.Outcome

	peers     []*entry // the trials of its case, itself among them
	confirmed []string // the possibilities that have become causes
}

func rowsOf(entries []*entry) []results.Row {
	var rows []results.Row
	for _, e := range entries {
		rows = append(rows, e.Row)
	}
	return rows
}

// byKernel groups entries by their variant and device, in order.
func byKernel(entries []*entry) [][]*entry {
	var groups [][]*entry
	index := map[string]int{}
	for _, e := range entries {
		i, found := index[e.kernel()]
		if !found {
			i = len(groups)
			index[e.kernel()] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}

// kernel identifies a variant on a device.
func (e *entry) kernel() string { return e.Row.Workload + " " + e.Row.Variant + " " + e.Row.Device }

func (e *entry) failed() bool { return e.Row.Status.Failed() }

func (e *entry) passed() bool { return e.Row.Status == results.OK }

// job describes the trial. One that cannot be described has no buffers and no steps.
func (e *entry) job() *workload.Job {
	job, err := e.Workload.Describe(e.Case, e.Device)
	if err != nil {
		return new(workload.Job)
	}
	return job
}

func (e *entry) forDiagnosis() diagnose.Trial {
	return diagnose.Trial{Job: e.job(), Status: e.Row.Status, Mistakes: evidence(e.Mistakes)}
}

func evidence(mistakes []bench.Mistake) []diagnose.Mistake {
	converted := make([]diagnose.Mistake, len(mistakes))
	for i, m := range mistakes {
		converted[i] = diagnose.Mistake(m)
	}
	return converted
}

// shows reports whether a mistake is known already. One that names no buffer may be any of its kind.
func (e *entry) shows(m diagnose.Mistake) bool {
	return slices.ContainsFunc(e.Mistakes, func(known bench.Mistake) bool {
		return known.Finding == m.Finding && (known.Buffer == m.Buffer || m.Buffer == "")
	})
}

// overrule drops the overruns that surer evidence puts down to another buffer.
func (e *entry) overrule(surer []diagnose.Mistake) {
	for _, m := range diagnose.Overruled(evidence(e.Mistakes), surer) {
		e.Mistakes = slices.DeleteFunc(e.Mistakes, func(known bench.Mistake) bool { return known == bench.Mistake(m) })
		e.unsay(m.String())
	}
}

// dismiss drops the possibilities that are worded as a given one is, whatever their numbers.
func (e *entry) dismiss(possibility string) {
	e.Possibilities = slices.DeleteFunc(e.Possibilities, func(text string) bool {
		same := withoutNumbers(text) == withoutNumbers(possibility)
		if same {
			e.unsay(diagnose.Possibly(text))
		}
		return same
	})
}

// confirm replaces a possibility with the cause that has been proven.
func (e *entry) confirm(possibility, cause string) {
	e.dismiss(possibility)
	e.confirmed = append(e.confirmed, possibility)
	e.AddCause(cause)
}

// unsay takes a sentence out of the row's message.
func (e *entry) unsay(sentence string) {
	const joint = "; "
	var alone results.Row
	alone.Note(sentence)
	rest := strings.Replace(joint+e.Row.Message+joint, joint+alone.Message+joint, joint, 1)
	e.Row.Message = strings.TrimSuffix(strings.TrimPrefix(rest, joint), joint)
}

// convict adds what a checker saw: as a cause where the mistake is known, else as a new mistake.
// It reports whether there is any that the job does not allow.
func (e *entry) convict(seen []diagnose.Mistake) bool {
	job := e.job()
	var mistakes []diagnose.Mistake
	for _, m := range seen {
		if diagnose.IsAllowed(job, m) {
			record.AddDoubt(&e.Row, diagnose.Allowed(m))
		} else {
			mistakes = append(mistakes, m)
		}
	}
	e.overrule(mistakes)
	for _, m := range mistakes {
		if e.shows(m) {
			e.AddCause(m.Cause)
		} else {
			e.Fail(bench.Mistake(m))
		}
	}
	if slices.Contains(e.Row.Findings, results.DivergentBarrier) && !e.shows(diagnose.BarrierRace) {
		e.Fail(bench.Mistake(diagnose.BarrierRace))
	}
	return mistakes != nil
}

func firstSentence(message string) string {
	first, _, _ := strings.Cut(message, "; ")
	return first
}
