package tune

import (
	"fmt"
	"io"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// Another device's winner is called good where it takes no more than this times the best time.
const goodLoss = 1.02

// WriteText writes answers for people.
func WriteText(w io.Writer, answers []Answer) error {
	var out textWriter
	for _, answer := range answers {
		for _, winner := range answer.Winners {
			out.winner(answer, winner)
		}
		for _, overall := range answer.Overall {
			if overall.Sizes > 1 {
				out.overall(overall)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type textWriter struct{ strings.Builder }

func (out *textWriter) line(format string, args ...any) {
	fmt.Fprintln(out, table.Plain(fmt.Sprintf(format, args...)))
}

func (out *textWriter) winner(a Answer, w Winner) {
	words := strings.Fields(fmt.Sprintf("%s %s %s", a.Workload, a.Problem, w.Size))
	subject := strings.Join(words, " ")
	tried := units.Count(w.Tried, "configuration")
	out.line("%s on %s (%s): %s tried, %s search", subject, w.Device.ID, w.Device.Name, tried, w.Strategy)
	for _, row := range w.Failed {
		out.line("  %s when measured again: %s: %s", row.Status, row.Case(), row.Message)
	}
	if w.Best == nil {
		out.line("  no configuration passed")
		return
	}
	out.line("  best: %s, %s", w.Best, units.Micros(w.Time.Value))
	if w.Default != nil {
		out.gain(w)
	}
	for _, tie := range w.Ties {
		out.line("  tie:  %s", tie)
	}
	for _, borrowed := range w.Borrowed {
		out.borrowed(borrowed)
	}
}

func (out *textWriter) gain(w Winner) {
	if w.Default.String() == w.Best.String() {
		out.line("  gain: none, since that is the default")
		return
	}
	out.line("  gain: %s times as fast as the default, %s", formatRatio(w.Gain), w.Default)
}

func (out *textWriter) borrowed(b Borrowed) {
	switch {
	case b.Loss == nil:
		out.line("  %s's best does not run here", b.From.ID)
	case b.Loss.Value <= goodLoss:
		out.line("  %s's best is good here too: %.3f times the best time", b.From.ID, b.Loss.Value)
	default:
		out.line("  %s's best is slower here: %s times the best time", b.From.ID, formatRatio(*b.Loss))
	}
}

func (out *textWriter) overall(o Overall) {
	out.line("best over all %d sizes on %s: %s, at %.3f times each size's best on average and %.3f at worst",
		o.Sizes, o.Device.ID, o.Config, o.MeanLoss, o.WorstLoss)
}

func formatRatio(e results.Estimate) string {
	if !e.Bounded {
		return fmt.Sprintf("%.3f (too few rounds for an interval)", e.Value)
	}
	return fmt.Sprintf("%.3f (%.3f to %.3f)", e.Value, e.Low, e.High)
}
