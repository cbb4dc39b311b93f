package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// answer says which side is faster where, whether the results agree,
// what failed, what the rest were checked against, and which local size to use.
func (g *group) answer() []string {
	var points []string
	for _, text := range g.largestGaps(g.lines) {
		points = append(points, asSentence(text))
	}
	for _, text := range g.unlikeDevices() {
		points = append(points, text+".")
	}
	best := g.bestVariants()
	for i := 1; i < len(g.sides); i++ {
		points = append(points, g.speedPoints(best, i)...)
		points = append(points, g.energyPoints(i)...)
	}
	for _, text := range some(g.rooflineNotes(), pageNames) {
		points = append(points, asSentence(text))
	}
	if len(g.sides) == 1 {
		points = append(points, "Only "+g.label(0)+" ran here, so there is no comparison of APIs.")
	}
	rows := rowsOf(g.lines)
	if point := g.parityPoint(rows); point != "" {
		points = append(points, point)
	}
	points = append(points, statusPoint(rows))
	for _, text := range g.bases.describe(rows) {
		points = append(points, asSentence(text))
	}
	for _, text := range some(caveats(rows), pageNames) {
		points = append(points, asSentence(text))
	}
	if slices.ContainsFunc(rows, hasTime) {
		points = append(points, "The table gives the local size to use, and the time at it.")
	}
	return points
}

// asSentence turns a line of the terminal's, which opens with a word of ours, into a point of the page.
func asSentence(text string) string {
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

// speedPoints compares one side with the baseline: in each line of the table, and then by their best variants.
func (g *group) speedPoints(best []*line, i int) []string {
	// Where the sides' best variants differ, the table has no line that sets those side by side.
	across := filter(gapsOf(best, i), func(d gap) bool { return d.line.best[0].Variant != d.line.best[i].Variant })
	inTable := gapsOf(g.lines, i)
	gaps := largestFirst(slices.Concat(inTable, filter(across, gap.isSure)))
	var points []string
	if wins := withVerdict(gaps, results.Slower); wins != nil {
		points = append(points, g.winsPoint(0, i, wins))
	}
	if wins := withVerdict(gaps, results.Faster); wins != nil {
		points = append(points, g.winsPoint(i, 0, wins))
	}
	count := func(v results.Verdict, format string) {
		if n := len(withVerdict(inTable, v)); n > 0 && len(inTable) > 1 {
			points = append(points, fmt.Sprintf(format, g.label(0), g.label(i), n, len(inTable)))
		}
	}
	count(results.Same, "%s and %s are within 2%% of each other in %d of %d comparisons.")
	count(results.Unclear, "It is unclear whether %s or %s is faster in %d of %d comparisons.")
	if mean, n := geometricMean(g.offRooflines(best), i); n > 0 {
		const format = "Each with its best variant, %s takes %.3f times as long as %s (the geometric mean of %s)."
		points = append(points, fmt.Sprintf(format, g.label(i), mean, g.label(0), units.Count(n, "ratio")))
	}
	return points
}

// winsPoint says where one side is faster than another, which it names if there is a choice.
func (g *group) winsPoint(winner, loser int, wins []gap) string {
	claim := g.label(winner) + " is faster"
	if len(g.sides) > 2 {
		claim += " than " + g.label(loser)
	}
	return claimAt(claim, wins)
}

// claimAt ends a claim with the lines where it holds, and by what factor.
func claimAt(claim string, wins []gap) string {
	var places []string
	for _, d := range wins {
		places = append(places, fmt.Sprintf("%s (%.2f×)", d.line.subject, d.factor()))
	}
	return fmt.Sprintf("%s at %s.", claim, strings.Join(some(places, pageNames), ", "))
}

// parityPoint says whether the sides' results agree, and how far that goes. It is empty if none were compared.
func (g *group) parityPoint(rows []*results.Row) string {
	// A case has a parity for each side but the baseline, and counts once, by the worst.
	counts := map[results.Agreement]int{}
	var failed, unreferenced, blank int
	for _, same := range sameCase(rows) {
		parity := worstParity(same)
		if agrees(parity) && slices.ContainsFunc(same, hasFailed) {
			failed++
			continue
		}
		counts[parity]++
		if agrees(parity) && g.bases.lacksReference(same) {
			unreferenced++
		}
		if agrees(parity) && slices.ContainsFunc(same, isBlank) {
			blank++
		}
	}
	if counts[results.Mismatch] > 0 {
		return fmt.Sprintf("The results disagree in %s.", units.Count(counts[results.Mismatch], "case"))
	}
	var sentences []string
	say := func(cases int, format string) {
		if cases > 0 {
			sentences = append(sentences, fmt.Sprintf(format, units.Count(cases, "case")))
		}
	}
	if counts[results.Exact]+counts[results.Close] > 0 {
		sentences = append(sentences, fmt.Sprintf("The results agree: bit for bit in %s, and within tolerance in %d.",
			units.Count(counts[results.Exact], "case"), counts[results.Close]))
	}
	say(unreferenced, "With no reference in %s, they may share a mistake.")
	say(blank, "In %s an output is all NaN, constant or untouched, so agreeing on it shows little.")
	say(failed, "In %s that failed, the results are alike.")
	return strings.Join(sentences, " ")
}

func hasFailed(r *results.Row) bool { return r.Status.Failed() }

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
	failures := "none failed"
	if failed := len(filter(rows, hasFailed)); failed > 0 {
		failures = fmt.Sprintf("%d failed, as listed below", failed)
	}
	skipped := len(filter(rows, func(r *results.Row) bool { return r.Status == results.Skipped }))
	if skipped > 0 {
		failures += fmt.Sprintf("; %d could not run", skipped)
	}
	return fmt.Sprintf("Of %s, %s.", units.Count(len(rows), "row"), failures)
}
