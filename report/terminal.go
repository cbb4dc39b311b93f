package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// These keep a summary on one screen.
const (
	screenLines    = 30
	screenProblems = 6
)

// WriteSummary writes, for each workload, variant and size, each device's best
// local size and time, their ratio and parity, and then what failed or was skipped.
func WriteSummary(w io.Writer, rows []results.Row) error {
	var out strings.Builder
	for _, g := range groups(rows) {
		fmt.Fprintf(&out, "%s\n\n", table.Plain(g.title()))
		// The largest sizes come last and matter most.
		hidden := max(0, len(g.lines)-screenLines)
		if hidden > 0 {
			fmt.Fprintf(&out, "(%s before these left out; the results file has all)\n", units.Count(hidden, "line"))
		}
		out.WriteString(g.table(g.lines[hidden:], false).String() + "\n")
	}
	out.WriteString(Tally(rows, nil))
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteSuite is [WriteSummary] for the whole suite: each workload's best variant,
// its share of the measured peak, and the geometric mean of the ratios.
func WriteSuite(w io.Writer, rows []results.Row) error {
	var out strings.Builder
	for _, g := range groups(rows) {
		lines := g.bestVariants()
		fmt.Fprintf(&out, "%s\n\n%s\n", table.Plain(g.title()), g.table(lines, true))
		for i := 1; i < len(g.sides); i++ {
			if mean, count := geometricMean(lines, i); count > 0 {
				fmt.Fprintf(&out, "geometric mean of %s, %s over %s: %.3f\n", units.Count(count, "ratio"), g.label(i), g.label(0), mean)
			}
		}
	}
	out.WriteString(Tally(rows, nil))
	_, err := io.WriteString(w, out.String())
	return err
}

// table lays lines out with the group's devices side by side.
func (g *group) table(lines []*line, withShare bool) table.Table {
	t := table.Table{Header: []string{"workload", "variant", "size"}}
	var limits []peaks
	for i := range g.sides {
		t.Header, limits = append(t.Header, g.label(i), "local"), append(limits, g.peaks(i))
		if i > 0 {
			t.Header = append(t.Header, "ratio", "verdict")
		}
	}
	if t.Header = append(t.Header, "best rate"); withShare {
		t.Header = append(t.Header, "of peak")
	}
	if len(g.sides) > 1 {
		t.Header = append(t.Header, "parity")
	}
	for _, l := range lines {
		cells, fastest := []string{l.name(), l.variant, l.size}, -1
		for i, r := range l.best {
			if r == nil {
				cells = append(cells, g.absence(l, i), "")
			} else {
				cells = append(cells, units.Micros(r.MedianUS.Value), l.spellConfig(r))
				if fastest < 0 || r.MedianUS.Value < l.best[fastest].MedianUS.Value {
					fastest = i
				}
			}
			if ratio, ok := l.ratio(i); i > 0 && ok {
				cells = append(cells, spellRatio(ratio), string(ratio.Verdict()))
			} else if i > 0 {
				cells = append(cells, "", "")
			}
		}
		var rate, share string
		if fastest >= 0 {
			rate, share = limits[fastest].spell(l.best[fastest])
		}
		if cells = append(cells, rate); withShare {
			cells = append(cells, share)
		}
		if len(g.sides) > 1 {
			cells = append(cells, string(l.parity()))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// problems groups the rows that failed or were skipped by their cause, failures first.
func problems(rows []results.Row) [][]*results.Row {
	bad := slices.DeleteFunc(pointers(rows), func(r *results.Row) bool { return r.Status == results.OK })
	all := groupBy(bad, func(r *results.Row) [5]string {
		cause, _, _ := strings.Cut(r.Message, ":")
		return [5]string{r.Workload, r.Variant, r.Device, fmt.Sprint(r.Status, r.Findings), strings.Trim(cause, "[]0123456789")}
	})
	slices.SortStableFunc(all, func(a, b []*results.Row) int {
		return cmp.Compare(fmt.Sprint(!a[0].Status.Failed()), fmt.Sprint(!b[0].Status.Failed()))
	})
	return all
}

// describeProblem spells the first of some rows with one cause.
func describeProblem(rows []*results.Row) string {
	r := rows[0]
	text := fmt.Sprintf("%s: %s on %s", r.Status, r.Case(), r.Device)
	if len(rows) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(rows)-1)
	}
	return text + ": " + r.Message
}

// count spells how many rows have each status.
func count(rows []results.Row) string {
	var parts []string
	for _, same := range groupBy(pointers(rows), func(r *results.Row) results.Status { return r.Status }) {
		parts = append(parts, fmt.Sprintf("%d %s", len(same), same[0].Status))
	}
	return units.Count(len(rows), "row") + ": " + strings.Join(parts, ", ")
}

// Tally says what failed or was skipped, of the rows that show picks if it is not nil, and counts all the rows by status.
func Tally(rows []results.Row, show func(*results.Row) bool) string {
	var out strings.Builder
	all := slices.DeleteFunc(problems(rows), func(same []*results.Row) bool { return show != nil && !show(same[0]) })
	for _, rows := range all[:min(len(all), screenProblems)] {
		fmt.Fprintln(&out, table.Plain(describeProblem(rows)))
	}
	if len(all) > screenProblems {
		fmt.Fprintf(&out, "(%d more; the results file has all)\n", len(all)-screenProblems)
	}
	if len(rows) > 0 {
		fmt.Fprintln(&out, count(rows))
	}
	return out.String()
}
