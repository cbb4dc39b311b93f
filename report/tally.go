package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// screenRemarks is the most lines of one kind, which keeps a tally on one screen.
const screenRemarks = 6

// Tally says what failed or was skipped, and counts all the rows by status. It goes on to say what
// those that are ok were checked against, what caveats they have, and which APIs did not run.
// If show is not nil, it describes only the failures and skips that show picks.
func Tally(rows []results.Row, show func(*results.Row) bool) string {
	if len(rows) == 0 {
		return ""
	}
	var described []string
	for _, s := range setbacks(rows) {
		if show == nil || show(s[0]) {
			described = append(described, s.String())
		}
	}
	all := pointers(rows)
	lines := slices.Concat(
		screenful(described),
		[]string{countByStatus(rows)},
		basesOf(all).describe(all),
		screenful(loops(all)),
		screenful(caveats(all)),
		screenful(apisNotRun(all)),
	)
	var out strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&out, table.Plain(line))
	}
	return out.String()
}

// screenful returns the first few lines, and one that counts the rest.
func screenful(lines []string) []string {
	if len(lines) <= screenRemarks {
		return lines
	}
	rest := fmt.Sprintf("(%d more; the results file has all)", len(lines)-screenRemarks)
	return append(slices.Clip(lines[:screenRemarks]), rest)
}

// setback is the rows of one variant and device that failed, or were skipped, in the same way.
type setback []*results.Row

// setbacks returns the rows' failures, and then their skips.
func setbacks(rows []results.Row) []setback {
	type key struct {
		workload, variant, device string
		status                    results.Status
		findings, opening         string
	}
	keyOf := func(r *results.Row) key {
		opening, _, _ := strings.Cut(r.Message, ":")
		return key{
			workload: r.Workload,
			variant:  r.Variant,
			device:   r.Device,
			status:   r.Status,
			findings: fmt.Sprint(r.Findings),
			opening:  strings.Trim(opening, "[]0123456789"), // an element's index differs from case to case
		}
	}
	notOK := filter(pointers(rows), func(r *results.Row) bool { return r.Status != results.OK })
	var failures, skips []setback
	for _, same := range groupBy(notOK, keyOf) {
		if same[0].Status.Failed() {
			failures = append(failures, same)
		} else {
			skips = append(skips, same)
		}
	}
	return append(failures, skips...)
}

// String describes the first row, and counts the others.
func (s setback) String() string {
	r := s[0]
	return fmt.Sprintf("%s: %s: %s", r.Status, firstOf(r, len(s)), r.Message)
}

// firstOf names a row that stands for so many.
func firstOf(r *results.Row, count int) string {
	text := r.Case() + " on " + r.Device
	if count > 1 {
		text += fmt.Sprintf(" (and %d more)", count-1)
	}
	return text
}

func countByStatus(rows []results.Row) string {
	var parts []string
	for _, same := range groupBy(pointers(rows), func(r *results.Row) results.Status { return r.Status }) {
		parts = append(parts, fmt.Sprintf("%d %s", len(same), same[0].Status))
	}
	return units.Count(len(rows), "row") + ": " + strings.Join(parts, ", ")
}
