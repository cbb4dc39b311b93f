package report

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// screenSetbacks keeps a tally on one screen.
const screenSetbacks = 6

// Tally says what failed or was skipped, and counts all the rows by status.
// If show is not nil, it describes only the rows that show picks.
func Tally(rows []results.Row, show func(*results.Row) bool) string {
	all := setbacks(rows)
	if show != nil {
		all = filter(all, func(s setback) bool { return show(s[0]) })
	}
	var out strings.Builder
	for _, s := range atMost(all, screenSetbacks) {
		fmt.Fprintln(&out, table.Plain(s.String()))
	}
	if len(all) > screenSetbacks {
		fmt.Fprintf(&out, "(%d more; the results file has all)\n", len(all)-screenSetbacks)
	}
	if len(rows) > 0 {
		fmt.Fprintln(&out, countByStatus(rows))
	}
	return out.String()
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
	text := fmt.Sprintf("%s: %s on %s", r.Status, r.Case(), r.Device)
	if len(s) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(s)-1)
	}
	return text + ": " + r.Message
}

func countByStatus(rows []results.Row) string {
	var parts []string
	for _, same := range groupBy(pointers(rows), func(r *results.Row) results.Status { return r.Status }) {
		parts = append(parts, fmt.Sprintf("%d %s", len(same), same[0].Status))
	}
	return units.Count(len(rows), "row") + ": " + strings.Join(parts, ", ")
}
