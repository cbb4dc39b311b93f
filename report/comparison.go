package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// WriteComparison writes each case's change with its interval, and then the cases that appeared, vanished or changed their status.
func WriteComparison(w io.Writer, c results.Comparison, threshold float64) error {
	var notes strings.Builder
	note := func(what string, r results.Row) {
		text := fmt.Sprintf("%s: %s on %s", what, r.Case(), r.Device)
		if r.Status != results.OK {
			text += fmt.Sprintf(": %s: %s", r.Status, r.Message)
		}
		fmt.Fprintln(&notes, table.Plain(text))
	}
	percent := func(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
	t, counts := table.Table{Header: []string{"case", "device", "old", "new", "change", "95% interval", ""}}, map[string]int{}
	for _, change := range c.Changes {
		switch was, is := change.Old.Status, change.New.Status; {
		case change.Broke():
			counts["failure"]++
			note("stopped being correct", change.New)
		case was == results.OK && is == results.Skipped:
			note("no longer runs", change.New)
		case was != results.OK && is == results.OK:
			note("passes now", change.New)
		case is.Failed():
			note("still fails", change.New)
		}
		if change.Ratio.Value == 0 {
			continue
		}
		interval, verdict := "too few rounds", ""
		if change.Ratio.Bounded {
			interval = percent(change.Ratio.Low) + " to " + percent(change.Ratio.High)
		}
		if change.Slower(threshold) {
			verdict = "slower"
		} else if change.Faster(threshold) {
			verdict = "faster"
		}
		counts[verdict]++
		t.Rows = append(t.Rows, []string{change.New.Case(), change.New.Device, units.Micros(change.Old.MedianUS.Value),
			units.Micros(change.New.MedianUS.Value), percent(change.Ratio.Value), interval, verdict})
	}
	for _, r := range c.Appeared {
		if note("appeared", r); r.Status.Failed() {
			counts["failure"]++
		}
	}
	for _, r := range c.Vanished {
		note("vanished", r)
	}
	text := ""
	if t.Rows != nil {
		text = t.String() + "\n"
	}
	_, err := fmt.Fprintf(w, "%s%s%s matched: %d slower and %d faster by over %.3g%%, %s; %d appeared, %d vanished\n", text, &notes, units.Count(len(c.Changes), "row"),
		counts["slower"], counts["faster"], 100*threshold, units.Count(counts["failure"], "new failure"), len(c.Appeared), len(c.Vanished))
	return err
}
