package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/kit/verdict"
	"github.com/twinbench/twinbench/results"
)

// gap is how far one side of a line lies from the baseline.
type gap struct {
	line  *line
	side  int
	ratio results.Estimate
}

// factor is the larger time, or energy, over the smaller.
func (d gap) factor() float64 { return max(d.ratio.Value, 1/d.ratio.Value) }

func (d gap) verdict() results.Verdict { return d.ratio.Verdict() }

// isSure reports whether one side is shown to be faster.
func (d gap) isSure() bool { return d.verdict() == results.Faster || d.verdict() == results.Slower }

// gapsOf returns a side's gaps, in the order of the lines.
func gapsOf(lines []*line, side int) []gap {
	var gaps []gap
	for _, l := range lines {
		if ratio, ok := l.ratio(side); ok {
			gaps = append(gaps, gap{line: l, side: side, ratio: ratio})
		}
	}
	return gaps
}

func largestFirst(gaps []gap) []gap {
	return slices.SortedStableFunc(slices.Values(gaps), func(a, b gap) int {
		return cmp.Compare(b.factor(), a.factor())
	})
}

func withVerdict(gaps []gap, v results.Verdict) []gap {
	return filter(gaps, func(d gap) bool { return d.verdict() == v })
}

// versus names a side and the baseline.
func (g *group) versus(side int) verdict.Sides {
	return verdict.Sides{Device: g.label(side), Baseline: g.label(0)}
}

// largestGaps describes the largest gap of some lines, and if that one has no winner, the largest that has.
func (g *group) largestGaps(lines []*line) []string {
	var gaps []gap
	for i := 1; i < len(g.sides); i++ {
		gaps = append(gaps, gapsOf(lines, i)...)
	}
	if gaps == nil {
		return nil
	}
	gaps = largestFirst(gaps)
	texts := []string{"largest gap: " + g.spellGap(gaps[0])}
	if sure := slices.IndexFunc(gaps, gap.isSure); sure > 0 {
		texts = append(texts, "largest sure gap: "+g.spellGap(gaps[sure]))
	}
	return texts
}

func (g *group) spellGap(d gap) string {
	timeOn := func(side int) string { return units.Micros(timeOf(d.line.best[side])) + " with " + g.label(side) }
	return fmt.Sprintf("%s takes %s and %s (%.2f×): %s",
		d.line.subject, timeOn(0), timeOn(d.side), d.factor(), g.versus(d.side).Clause(d.verdict()))
}

// unlikeDevices warns of each side that was held against other hardware.
func (g *group) unlikeDevices() []string {
	const format = "%s and %s are different devices, so a gap between them says nothing about the APIs"
	var texts []string
	base := g.sides[0]
	for i, s := range g.sides {
		if s.card != base.card && s.name != base.name && gapsOf(g.lines, i) != nil {
			texts = append(texts, fmt.Sprintf(format, base.device, s.device))
		}
	}
	return texts
}
