package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// WriteComparison writes each case's change with its interval,
// and then the cases that appeared, vanished or changed their status.
func WriteComparison(w io.Writer, c results.Comparison, threshold float64) error {
	var out strings.Builder
	if t := changesTable(c.Changes, threshold); len(t.Rows) > 0 {
		fmt.Fprintln(&out, t)
	}
	for _, change := range c.Changes {
		if news := statusNews(change); news != "" {
			fmt.Fprintln(&out, rowNews(news, &change.New))
		}
	}
	for _, r := range pointers(c.Appeared) {
		fmt.Fprintln(&out, rowNews("appeared", r))
	}
	for _, r := range pointers(c.Vanished) {
		fmt.Fprintln(&out, rowNews("vanished", r))
	}
	fmt.Fprintln(&out, comparisonTotals(c, threshold))
	_, err := io.WriteString(w, out.String())
	return err
}

// changesTable lists the cases that were timed both before and after.
func changesTable(changes []results.Change, threshold float64) table.Table {
	percent := func(ratio float64) string { return fmt.Sprintf("%+.1f%%", 100*(ratio-1)) }
	t := table.Table{Header: []string{"case", "device", "old", "new", "change", "95% interval", ""}}
	for _, change := range changes {
		if change.Ratio.Value == 0 {
			continue
		}
		interval := "too few rounds"
		if change.Ratio.Bounded {
			interval = percent(change.Ratio.Low) + " to " + percent(change.Ratio.High)
		}
		t.Rows = append(t.Rows, []string{
			change.New.Case(),
			change.New.Device,
			units.Micros(change.Old.MedianUS.Value),
			units.Micros(change.New.MedianUS.Value),
			percent(change.Ratio.Value),
			interval,
			string(changeVerdict(change, threshold)),
		})
	}
	return t
}

// changeVerdict is empty unless the whole interval lies past the threshold.
func changeVerdict(change results.Change, threshold float64) results.Verdict {
	switch {
	case change.Slower(threshold):
		return results.Slower
	case change.Faster(threshold):
		return results.Faster
	}
	return ""
}

// statusNews says what became of a case's status. It is empty if there is nothing to tell.
func statusNews(change results.Change) string {
	was, is := change.Old.Status, change.New.Status
	switch {
	case change.Broke():
		return "stopped being correct"
	case was == results.OK && is == results.Skipped:
		return "no longer runs"
	case was != results.OK && is == results.OK:
		return "passes now"
	case is.Failed():
		return "still fails"
	}
	return ""
}

func rowNews(news string, r *results.Row) string {
	text := fmt.Sprintf("%s: %s on %s", news, r.Case(), r.Device)
	if r.Status != results.OK {
		text += fmt.Sprintf(": %s: %s", r.Status, r.Message)
	}
	return table.Plain(text)
}

func comparisonTotals(c results.Comparison, threshold float64) string {
	verdicts := map[results.Verdict]int{}
	failures := 0
	for _, change := range c.Changes {
		verdicts[changeVerdict(change, threshold)]++
		if change.Broke() {
			failures++
		}
	}
	for _, r := range c.Appeared {
		if r.Status.Failed() {
			failures++
		}
	}
	return fmt.Sprintf("%s matched: %d slower and %d faster by over %.3g%%, %s; %d appeared, %d vanished",
		units.Count(len(c.Changes), "row"), verdicts[results.Slower], verdicts[results.Faster], 100*threshold,
		units.Count(failures, "new failure"), len(c.Appeared), len(c.Vanished))
}
