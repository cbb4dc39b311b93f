package report

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// answer says which side is faster where, whether the results agree, which local size to use, and what failed.
func (g *group) answer() []string {
	var points []string
	best := g.bestVariants()
	for i := 1; i < len(g.sides); i++ {
		points = append(points, g.speedPoints(best, i)...)
	}
	if len(g.sides) == 1 {
		points = append(points, "Only "+g.label(0)+" ran here, so there is no comparison of APIs.")
	}
	rows := rowsOf(g.lines)
	if point := parityPoint(rows); point != "" {
		points = append(points, point)
	}
	return append(points, statusPoint(rows), "The table gives the local size to use, and the time at it.")
}

// speedPoints compares one side with the baseline.
func (g *group) speedPoints(lines []*line, i int) []string {
	byVerdict := map[results.Verdict][]string{}
	for _, l := range lines {
		if ratio, ok := l.ratio(i); ok {
			text := fmt.Sprintf("%s (%.2f×)", l.subject, max(ratio.Value, 1/ratio.Value))
			byVerdict[ratio.Verdict()] = append(byVerdict[ratio.Verdict()], text)
		}
	}
	var points []string
	if wins := byVerdict[results.Slower]; wins != nil {
		points = append(points, g.winsPoint(0, i, wins))
	}
	if wins := byVerdict[results.Faster]; wins != nil {
		points = append(points, g.winsPoint(i, 0, wins))
	}
	if mean, count := geometricMean(lines, i); count > 0 {
		overall := fmt.Sprintf("Each at its best, %s takes %.3f times as long as %s (the geometric mean of %s).",
			g.label(i), mean, g.label(0), units.Count(count, "comparison"))
		ties := fmt.Sprintf("They are within 2%% in %d, and %d cannot be called.",
			len(byVerdict[results.Same]), len(byVerdict[results.Unclear]))
		points = append(points, overall+" "+ties)
	}
	return points
}

// winsPoint says where one side is faster than another, which it names if there is a choice.
func (g *group) winsPoint(winner, loser int, wins []string) string {
	claim := g.label(winner) + " is faster"
	if len(g.sides) > 2 {
		claim += " than " + g.label(loser)
	}
	return fmt.Sprintf("%s at %s.", claim, strings.Join(some(wins, pageNames), ", "))
}

// parityPoint says whether the sides' results agree. It is empty if none were compared.
func parityPoint(rows []*results.Row) string {
	// A case has a parity for each side but the baseline, and counts once, by the worst.
	counts := map[results.Agreement]int{}
	for _, same := range sameCase(filter(rows, func(r *results.Row) bool { return r.Parity != "" })) {
		counts[worstParity(same)]++
	}
	switch {
	case counts[results.Mismatch] > 0:
		return fmt.Sprintf("The results disagree in %s.", units.Count(counts[results.Mismatch], "case"))
	case counts[results.Exact]+counts[results.Close] > 0:
		return fmt.Sprintf("The results agree: bit for bit in %s, and within tolerance in %d.",
			units.Count(counts[results.Exact], "case"), counts[results.Close])
	}
	return ""
}

// sameCase sorts rows by their case, whatever the device.
func sameCase(rows []*results.Row) [][]*results.Row {
	return groupBy(rows, func(r *results.Row) results.Identity {
		id := r.Identity()
		id.Backend = ""
		id.Card = ""
		return id
	})
}

func statusPoint(rows []*results.Row) string {
	var failed, unchecked int
	for _, r := range rows {
		switch {
		case r.Status.Failed():
			failed++
		case r.Reference == results.NoReference:
			unchecked++
		}
	}
	failures := "none failed"
	if failed > 0 {
		failures = fmt.Sprintf("%d failed, as listed below", failed)
	}
	point := fmt.Sprintf("Of %s, %s", units.Count(len(rows), "row"), failures)
	if unchecked > 0 {
		point += fmt.Sprintf("; %d had no reference to be checked against", unchecked)
	}
	return point + "."
}
