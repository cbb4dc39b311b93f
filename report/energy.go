package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// noEnergy starts the sentence of a row's message that says why its energy cells are empty.
const noEnergy = "no energy: "

// thriftiest returns, for each side, the line's row that uses least energy, or nil. It is nil if no side has one.
func (g *group) thriftiest(l *line) []*results.Row {
	measured := filter(l.rows, (*results.Row).HasEnergy)
	if measured == nil {
		return nil
	}
	best := make([]*results.Row, len(g.sides))
	for _, r := range measured {
		if i := g.index(r); best[i] == nil || r.EnergyJ.Value < best[i].EnergyJ.Value {
			best[i] = r
		}
	}
	return best
}

// energyRatio returns a row's energy over a baseline's. It is the paired ratio where
// they are one case that they ran in turns, and else comes from the two intervals and the drift between cases.
func energyRatio(r, base *results.Row) results.Estimate {
	if r.Case() == base.Case() && r.Baseline == base.Device && r.EnergyRatio.Valid {
		return r.EnergyRatioEstimate()
	}
	return energyRatioApart(r, base)
}

// energyDrift is the share by which two measurements of one energy may differ, as the card is warmer or colder.
const energyDrift = 0.03

// energyRatioApart returns one row's energy over that of another, with which it did not take turns.
func energyRatioApart(r, other *results.Row) results.Estimate {
	ratio := r.EnergyEstimate().Over(other.EnergyEstimate())
	ratio.Low /= 1 + energyDrift
	ratio.High *= 1 + energyDrift
	return ratio
}

// energyTable lays out the energy of those lines that have any.
func (g *group) energyTable(lines []*line) table.Table {
	t := table.Table{Header: []string{"workload", "variant", "size"}}
	for i := range g.sides {
		t.Header = append(t.Header, g.label(i), "power", "local")
		if i > 0 {
			t.Header = append(t.Header, "ratio", "verdict")
		}
	}
	for _, l := range lines {
		best := g.thriftiest(l)
		if best == nil {
			continue
		}
		var variants, cells []string
		for i, r := range best {
			cells = append(cells, l.energyCells(r)...)
			if i > 0 {
				cells = append(cells, g.energyRatioCells(best, i)...)
			}
			if r != nil {
				variants = appendNew(variants, r.Variant)
			}
		}
		t.Rows = append(t.Rows, append([]string{l.name(), strings.Join(variants, "/"), l.size}, cells...))
	}
	return t
}

func (l *line) energyCells(r *results.Row) []string {
	if r == nil {
		return []string{"", "", ""}
	}
	joules := units.Joules(r.EnergyJ.Value)
	if e := r.EnergyEstimate(); e.Bounded {
		joules += fmt.Sprintf(" ±%.1f%%", 100*e.HalfWidth())
	}
	return []string{joules, units.Watts(r.PowerW.Value), l.spellConfig(r)}
}

func (g *group) energyRatioCells(best []*results.Row, i int) []string {
	if best[0] == nil || best[i] == nil {
		return []string{"", ""}
	}
	ratio := energyRatio(best[i], best[0])
	return []string{spellRatio(ratio), g.versus(i).EnergyCell(ratio.Verdict())}
}

// energyNotes says what a joule includes, and why any row has none. It is nil unless energy was asked for.
func (g *group) energyNotes() []string {
	rows := rowsOf(g.lines)
	var notes []string
	for _, same := range groupBy(filter(rows, (*results.Row).HasEnergy), (*results.Row).Card) {
		var idle []float64
		for _, r := range same {
			idle = append(idle, r.IdleW.Value)
		}
		notes = append(notes, fmt.Sprintf("idle power: %s on %s, which the joules include for as long as a launch runs",
			units.Watts(results.Median(idle)), same[0].DeviceName))
	}
	if notes != nil {
		notes = slices.Insert(notes, 0, g.energyMeaning())
	}
	lacking := filter(rows, func(r *results.Row) bool { return lackOfEnergy(r) != "" })
	for _, same := range groupBy(lacking, func(r *results.Row) string { return r.Device + lackOfEnergy(r) }) {
		notes = append(notes, fmt.Sprintf("no energy for %s on %s: %s",
			units.Count(len(same), "row"), cmp.Or(same[0].Device, same[0].Backend), lackOfEnergy(same[0])))
	}
	return notes
}

func (g *group) energyMeaning() string {
	text := "energy: of the whole card and not the host, with launches back to back, at the local size that uses least"
	if len(g.sides) > 1 {
		text += "; the ratio is over " + g.label(0) + "'s"
	}
	return text
}

// lackOfEnergy returns why a row has no energy although that was asked for, or "".
func lackOfEnergy(r *results.Row) string {
	for sentence := range strings.SplitSeq(r.Message, "; ") {
		if reason, ok := strings.CutPrefix(sentence, noEnergy); ok {
			return reason
		}
	}
	return ""
}

// writeEnergy adds the energy of some lines to a summary, if that was asked for.
func (g *group) writeEnergy(out *strings.Builder, lines []*line) {
	if t := g.energyTable(lines); len(t.Rows) > 0 {
		endParagraph(out)
		fmt.Fprintf(out, "energy of one launch\n\n%s\n", t)
	}
	for _, note := range g.energyNotes() {
		fmt.Fprintln(out, table.Plain(note))
	}
}

// energyGaps returns a side's gaps in energy, in the order of the lines.
func (g *group) energyGaps(side int) []gap {
	var gaps []gap
	for _, l := range g.lines {
		if best := g.thriftiest(l); best != nil && best[0] != nil && best[side] != nil {
			gaps = append(gaps, gap{line: l, side: side, ratio: energyRatio(best[side], best[0])})
		}
	}
	return gaps
}

// energyPoints says where a side or the baseline uses less energy, for the opening of a page.
func (g *group) energyPoints(i int) []string {
	gaps := g.energyGaps(i)
	var points []string
	wins := func(v results.Verdict, winner, loser int) {
		if won := withVerdict(gaps, v); won != nil {
			points = append(points, claimAt(g.label(winner)+" uses less energy than "+g.label(loser), won))
		}
	}
	count := func(v results.Verdict, format string) {
		if n := len(withVerdict(gaps, v)); n > 0 {
			compared := units.Count(len(gaps), "comparison")
			points = append(points, fmt.Sprintf(format, g.label(0), g.label(i), n, compared))
		}
	}
	wins(results.Slower, 0, i)
	wins(results.Faster, i, 0)
	count(results.Same, "%s and %s are within 2%% of each other's energy in %d of %s.")
	count(results.Unclear, "It is unclear whether %s or %s uses less energy in %d of %s.")
	return points
}

// energySection is empty unless energy was asked for. Its title has no cache state, which is that of the timing alone.
func (g *group) energySection(nameCards bool) section {
	s := section{Title: "Energy of one launch"}
	if nameCards {
		s.Title += " on " + g.cards()
	}
	for _, note := range g.energyNotes() {
		s.Points = append(s.Points, asSentence(note))
	}
	if t := g.energyTable(g.lines); len(t.Rows) > 0 {
		s.Tables = []table.Table{t}
	}
	return s
}
