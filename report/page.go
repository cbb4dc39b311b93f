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

// Page is a report, before it is given a format.
type Page struct{ sections []section }

type section struct {
	Title, Note string
	Points      []string
	Tables      []table.Table
	Figures     []Figure
}

// These keep a page small, however many rows there are.
const (
	pageGroups   = 16
	pageLines    = 200
	pageProblems = 30
	pageFigures  = 24 // in one section
	pageNames    = 8  // in one sentence
)

// NewPage lays out a report. It opens with the answer.
func NewPage(rows []results.Row) *Page {
	all := groups(rows)
	shown := all[:min(len(all), pageGroups)]
	p := new(Page)
	for _, g := range shown {
		p.add(section{Title: g.title(), Points: g.answer(), Tables: []table.Table{g.table(g.lines, false)}})
	}
	if len(all) > len(shown) {
		p.add(section{Title: "More cards", Points: []string{fmt.Sprintf("%d more cards or settings are left out.", len(all)-len(shown))}})
	}
	var failures []string
	for _, same := range problems(rows) {
		failures = append(failures, describeProblem(same))
	}
	p.add(section{Title: "What failed or was skipped", Points: some(failures, pageProblems)})
	figures := func(title, note string, draw func(*group) []Figure) {
		s := section{Title: title, Note: note}
		for _, g := range shown {
			for _, f := range draw(g) {
				if len(shown) > 1 {
					f.Caption += " On " + g.title() + "."
				}
				s.Figures = append(s.Figures, f)
			}
		}
		p.add(s)
	}
	figures("Ratios", "", (*group).ratioFigures)
	figures("Against size", "Each point is the best local size.", (*group).sizeFigures)
	figures("Against local size", "At each workload's largest size.", (*group).localFigures)
	figures("Roofline", "The roofs are the peaks that copy, triad and fma measured.", (*group).rooflineFigures)
	figures("Other costs", "", (*group).costFigures)
	p.add(section{Title: "Cards side by side", Note: "Each card's best time.", Tables: sideBySide(shown)})
	p.add(section{Title: "Devices and settings", Tables: []table.Table{devicesTable(rows)}})
	return p
}

// add adds a section unless it is empty, cut to what a page can hold.
func (p *Page) add(s section) {
	for i, t := range s.Tables {
		if len(t.Rows) > pageLines {
			s.Note += fmt.Sprintf(" The table has %d of %d lines; a wide CSV has all the cases.", pageLines, len(t.Rows))
			s.Tables[i].Rows = t.Rows[:pageLines]
		}
	}
	if len(s.Figures) > pageFigures {
		s.Note += fmt.Sprintf(" These are %d of %d plots.", pageFigures, len(s.Figures))
		s.Figures = s.Figures[:pageFigures]
	}
	if s.Title = table.Plain(s.Title); len(s.Points)+len(s.Tables)+len(s.Figures) > 0 {
		p.sections = append(p.sections, s)
	}
}

// Figures returns the page's plots, with names that differ.
func (p *Page) Figures() (all []Figure) {
	used := map[string]int{}
	for _, s := range p.sections {
		for _, f := range s.Figures {
			if used[f.Name]++; used[f.Name] > 1 {
				f.Name += fmt.Sprint("_", used[f.Name])
			}
			all = append(all, f)
		}
	}
	return all
}

func some(items []string, most int) []string {
	if len(items) > most {
		return append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return items
}

func (s subject) String() string {
	return strings.Join(strings.Fields(s.name()+" "+s.variant+" "+s.size), " ")
}

// answer says which side is faster where, whether the results agree, which local size to use, and what failed.
func (g *group) answer() (points []string) {
	best := g.bestVariants()
	for i := 1; i < len(g.sides); i++ {
		by := map[results.Verdict][]string{}
		for _, l := range best {
			if ratio, ok := l.ratio(i); ok {
				by[ratio.Verdict()] = append(by[ratio.Verdict()], fmt.Sprintf("%s (%.2f×)", l.subject, max(ratio.Value, 1/ratio.Value)))
			}
		}
		for k, verdict := range []results.Verdict{results.Slower, results.Faster} {
			if by[verdict] != nil {
				points = append(points, fmt.Sprintf("%s is faster at %s.", g.label(k*i), strings.Join(some(by[verdict], pageNames), ", ")))
			}
		}
		if mean, count := geometricMean(best, i); count > 0 {
			points = append(points, fmt.Sprintf("Each at its best, %s takes %.3f times as long as %s (the geometric mean of %s). They are within 2%% in %d, and %d cannot be called.",
				g.label(i), mean, g.label(0), units.Count(count, "comparison"), len(by[results.Same]), len(by[results.Unclear])))
		}
	}
	if len(g.sides) == 1 {
		points = append(points, "Only "+g.label(0)+" ran here, so there is no comparison of APIs.")
	}
	var rows []*results.Row
	parity, unreferenced, failed := map[results.Agreement]int{}, 0, 0
	for _, l := range g.lines {
		rows = append(rows, l.rows...)
	}
	for _, r := range rows {
		if parity[r.Parity]++; r.Status.Failed() {
			failed++
		} else if r.Reference == results.NoReference {
			unreferenced++
		}
	}
	if n := parity[results.Mismatch]; n > 0 {
		points = append(points, fmt.Sprintf("The results disagree in %s.", units.Count(n, "case")))
	} else if exact, near := parity[results.Exact], parity[results.Close]; exact+near > 0 {
		points = append(points, fmt.Sprintf("The results agree: bit for bit in %s, and within tolerance in %d.", units.Count(exact, "case"), near))
	}
	status := fmt.Sprintf("Of %s, none failed", units.Count(len(rows), "row"))
	if failed > 0 {
		status = fmt.Sprintf("Of %s, %d failed, as listed below", units.Count(len(rows), "row"), failed)
	}
	if unreferenced > 0 {
		status += fmt.Sprintf("; %d had no reference to be checked against", unreferenced)
	}
	return append(points, status+".", "The table gives the local size to use, and the time at it.")
}

func sideBySide(groups []*group) []table.Table {
	if len(groups) < 2 {
		return nil
	}
	t, index := table.Table{Header: []string{"workload", "size"}}, map[subject]int{}
	for _, g := range groups {
		for i, s := range g.sides {
			name := s.name + ", " + apiName(s.backend)
			if slices.ContainsFunc(groups, func(other *group) bool { return other.mode != g.mode }) {
				name += ", " + g.mode
			}
			t.Header = append(t.Header, name)
			for _, l := range g.bestVariants() {
				key := subject{l.workload, "", l.size, l.problem}
				if _, known := index[key]; !known {
					index[key], t.Rows = len(t.Rows), append(t.Rows, []string{l.name(), l.size})
				}
				cell, row := g.absence(l, i), &t.Rows[index[key]]
				if l.best[i] != nil {
					cell = units.Micros(l.best[i].MedianUS.Value)
				}
				*row = append(append(*row, make([]string, len(t.Header)-1-len(*row))...), cell)
			}
		}
	}
	for i, row := range t.Rows {
		t.Rows[i] = append(row, make([]string, len(t.Header)-len(row))...)
	}
	return []table.Table{t}
}

func devicesTable(rows []results.Row) table.Table {
	t := table.Table{Header: []string{"card", "device", "driver", "compiler", "math", "cache", "sampling", "seed", "host"}}
	cells := func(r *results.Row) [9]string {
		return [9]string{r.DeviceName, cmp.Or(r.Device, r.Backend), r.Driver, r.Compiler, r.Math, r.Cache, r.Settings, r.Seed, r.Host}
	}
	for _, same := range groupBy(pointers(rows), cells) {
		row := cells(same[0])
		t.Rows = append(t.Rows, row[:])
	}
	return t
}
