package bench

import (
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/internal/stage/record"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Outcome is how a trial ended.
type Outcome struct {
	Row      results.Row
	Mistakes []Mistake // the evidence behind the row's findings
	Causes   []string  // those that the evidence supports
	Warning  string    // the compiler's first

	// Against is the earlier case that its outputs differ from, where there is no reference.
	// Under [Settings.Compete] it is also set, with the row still ok, for a rival that computes something else.
	Against *workload.Case

	// ReferenceTime is how much of this measurement went into making references.
	ReferenceTime time.Duration

	// Addresses is where each buffer starts, under [Settings.Checker].
	Addresses map[string]uint64

	// Kernels is the facts about each kernel's first launch, under [Settings.Inspect].
	Kernels []KernelFacts
}

// KernelFacts is how a kernel was built and launched.
type KernelFacts struct {
	Name     string
	Geometry backend.Geometry
	backend.Report
	backend.Resources
}

// Mistake is the evidence for one finding in one buffer.
type Mistake struct {
	Finding results.Finding
	Buffer  string
	Length  int64 // the buffer's elements

	// Count elements are affected, from First to Last. Those outside the buffer are below 0, or Length and above.
	Count, First, Last int64

	Expected, Actual string // at First, where known
	Cause            string // where the evidence supports one
}

// String describes the mistake in a sentence.
func (m Mistake) String() string { return diagnose.Mistake(m).String() }

// Fail marks the outcome as wrong, for the given mistakes. A wrong row has no time.
func (o *Outcome) Fail(mistakes ...Mistake) {
	for _, m := range mistakes {
		record.AddMistake(&o.Row, diagnose.Mistake(m))
	}
	o.Mistakes = append(o.Mistakes, mistakes...)
}

// AddCause adds a cause to the outcome and to its row's message.
func (o *Outcome) AddCause(cause string) {
	if cause != "" && !slices.Contains(o.Causes, cause) {
		o.Causes = append(o.Causes, cause)
		o.Row.Note(cause)
	}
}

// conclude finds the causes of one case's failures, and makes each trial's row.
func conclude(trials []Trial, blank []results.Row, ended []record.Outcome) []Outcome {
	known := make([]diagnose.Trial, len(trials))
	for i, t := range trials {
		known[i] = forDiagnosis(t, &ended[i])
	}
	outcomes := make([]Outcome, len(trials))
	for i, causes := range diagnose.Causes(known) {
		ended[i].Causes = causes
		outcomes[i] = newOutcome(blank[i], &ended[i])
	}
	return outcomes
}

func forDiagnosis(t Trial, o *record.Outcome) diagnose.Trial {
	known := diagnose.Trial{
		API: t.Device.API, Status: o.Status, Mistakes: o.Mistakes, Warning: o.Warning(), Parity: o.Parity,
	}
	if o.Agreement != nil {
		known.Reference = o.Agreement.Reference
	}
	if o.Status.Failed() {
		if job, err := t.Workload.Describe(t.Case, t.Device); err == nil {
			known.Job = job
		}
	}
	return known
}

func newOutcome(blank results.Row, o *record.Outcome) Outcome {
	outcome := Outcome{
		Row: record.Row(blank, o), Causes: o.Causes, Warning: o.Warning(),
		Against: o.Against, ReferenceTime: o.ReferenceTime, Addresses: o.Addresses,
	}
	for _, m := range o.Mistakes {
		outcome.Mistakes = append(outcome.Mistakes, Mistake(m))
	}
	for _, k := range o.Build.Kernels {
		outcome.Kernels = append(outcome.Kernels, KernelFacts(k))
	}
	return outcome
}
