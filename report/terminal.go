package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// screenLines keeps a summary on one screen.
const screenLines = 30

// WriteSummary writes, for each workload, variant and size, each device's best
// local size and time, their ratio and parity, and then the [Tally].
func WriteSummary(w io.Writer, rows []results.Row) error {
	var out strings.Builder
	for _, g := range groups(rows) {
		fmt.Fprintf(&out, "%s\n\n", table.Plain(g.title()))
		// The largest sizes come last and matter most.
		hidden := max(0, len(g.lines)-screenLines)
		if hidden > 0 {
			fmt.Fprintf(&out, "(%s before these left out; the results file has all)\n", units.Count(hidden, "line"))
		}
		fmt.Fprintln(&out, g.table(g.lines[hidden:], false))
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
				sides := table.Plain(g.label(i) + " over " + g.label(0))
				fmt.Fprintf(&out, "geometric mean of %s, %s: %.3f\n", units.Count(count, "ratio"), sides, mean)
			}
		}
	}
	out.WriteString(Tally(rows, nil))
	_, err := io.WriteString(w, out.String())
	return err
}
