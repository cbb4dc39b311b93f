package bench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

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

func newMistake(finding results.Finding, b workload.Buffer, elements match.Set) Mistake {
	m := Mistake{Finding: finding, Buffer: b.Name, Length: b.Count}
	m.Count, m.First, m.Last = elements.Span()
	return m
}

// String describes the mistake in a sentence.
func (m Mistake) String() string {
	if m.Buffer == "" {
		return m.Cause
	}
	what := map[results.Finding]string{
		results.WrongValue:       "wrong",
		results.UnwrittenOutput:  "never written",
		results.OutOfBoundsWrite: "written past its end",
		results.OutOfBoundsRead:  "computed from memory outside a buffer",
		results.InputModified:    "modified, though it is an input",
		results.Unstable:         "different from one run to the next",
		results.Race:             "raced for",
	}[m.Finding]
	switch read := m.Finding == results.OutOfBoundsRead; {
	case read && (m.First < 0 || m.First >= m.Length):
		what = "read outside it"
	case m.First < 0:
		what = "written before its start"
	}
	text := fmt.Sprintf("%s[%d]: %s %s, first at index %d", m.Buffer, m.Length, units.Count(m.Count, "element"), what, m.First)
	switch {
	case m.Expected != "" && m.Actual != "":
		text += fmt.Sprintf(" (expected %s, got %s)", m.Expected, m.Actual)
	case m.Actual != "":
		text += fmt.Sprintf(" (got %s)", m.Actual)
	}
	if m.Cause != "" {
		text += ": " + m.Cause
	}
	return text
}

// Fail marks the outcome as wrong, for the given mistakes. A wrong row has no time.
func (o *Outcome) Fail(mistakes ...Mistake) {
	row := &o.Row
	for _, m := range mistakes {
		if row.Status == "" || row.Status == results.OK {
			row.Status = results.Wrong
		}
		if !slices.Contains(row.Findings, m.Finding) {
			row.Findings = append(row.Findings, m.Finding)
		}
		row.Note(m.String())
		row.ClearTiming()
	}
	o.Mistakes = append(o.Mistakes, mistakes...)
}

// formatElement spells one packed element.
func formatElement(t workload.Type, data []byte) string {
	var parts []string
	for _, lane := range t.Lanes {
		parts, data = append(parts, lane.Kind.Format(data)), data[lane.Kind.Bytes():]
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
