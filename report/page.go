package report

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/results"
)

// Page is a report, before it is given a format.
type Page struct{ sections []section }

type section struct {
	Title, Note string
	Points      []string
	Terms       []term
	Tables      []table.Table
	Figures     []Figure
}

// These keep a page small, however many rows there are.
const (
	pageGroups   = 16
	pageLines    = 200
	pageSetbacks = 30
	pageFigures  = 24 // in one section
	pageNames    = 8  // in one sentence
)

// NewPage lays out a report. It opens with the answer.
func NewPage(rows []results.Row) *Page {
	all := groups(rows)
	shown := atMost(all, pageGroups)
	p := new(Page)
	for _, g := range shown {
		p.add(section{Title: g.title(), Points: g.answer(), Tables: []table.Table{g.table(g.lines, false)}})
		p.add(g.energySection(len(shown) > 1))
	}
	if hidden := len(all) - len(shown); hidden > 0 {
		point := fmt.Sprintf("%d more cards or settings are left out.", hidden)
		p.add(section{Title: "More cards", Points: []string{point}})
	}
	var points []string
	for _, s := range setbacks(rows) {
		points = append(points, s.String())
	}
	p.add(section{Title: "What did not run", Points: some(apisNotRun(pointers(rows)), pageSetbacks)})
	p.add(section{Title: "What failed or was skipped", Points: some(points, pageSetbacks)})
	p.add(section{Title: "How to read the table", Terms: glossary(shown)})
	p.addPlots(shown, peakWorkloads(rows))
	p.add(section{Title: "Cards side by side", Note: "Each card's best time.", Tables: sideBySide(shown)})
	p.add(section{Title: "Devices and settings", Tables: []table.Table{devicesTable(rows)}})
	return p
}

// addPlots adds a section for each kind of plot.
func (p *Page) addPlots(groups []*group, peakWorkloads []string) {
	add := func(title, note string, figuresOf func(*group) []Figure) {
		s := section{Title: title, Note: note}
		for _, g := range groups {
			for _, f := range figuresOf(g) {
				if len(groups) > 1 {
					f.Caption += " On " + g.title() + "."
				}
				s.Figures = append(s.Figures, f)
			}
		}
		p.add(s)
	}
	const roofs = "The line is drawn from the peaks that %s measured. " +
		"Under its slope bandwidth is the limit, and under its flat part arithmetic."
	roofline := fmt.Sprintf(roofs, enumerate(atMost(peakWorkloads, pageNames)))
	add("Ratios", "", (*group).ratioFigures)
	add("Against size", "Each point is the best local size.", (*group).sizeFigures)
	add("Against local size", "At each workload's largest size.", (*group).localFigures)
	add("Measured roofline", "Bandwidth is the limit where the curve climbs, and arithmetic where it is flat.",
		(*group).measuredRooflineFigures)
	add("Roofline", roofline, (*group).rooflineFigures)
	add("Other costs", "", (*group).costFigures)
}

// add adds a section unless it is empty, cut to what a page can hold.
func (p *Page) add(s section) {
	if len(s.Points)+len(s.Terms)+len(s.Tables)+len(s.Figures) == 0 {
		return
	}
	for i, t := range s.Tables {
		if len(t.Rows) > pageLines {
			s.Note += fmt.Sprintf(" The table has %d of %d lines; a wide CSV has all the cases.",
				pageLines, len(t.Rows))
			s.Tables[i].Rows = t.Rows[:pageLines]
		}
	}
	if len(s.Figures) > pageFigures {
		s.Note += fmt.Sprintf(" These are %d of %d plots.", pageFigures, len(s.Figures))
		s.Figures = s.Figures[:pageFigures]
	}
	s.Title = table.Plain(s.Title)
	s.Note = table.Plain(s.Note)
	p.sections = append(p.sections, s)
}

// Figures returns the page's plots, with names that differ.
func (p *Page) Figures() []Figure {
	var all []Figure
	uses := map[string]int{}
	for _, s := range p.sections {
		for _, f := range s.Figures {
			uses[f.Name]++
			if n := uses[f.Name]; n > 1 {
				f.Name += fmt.Sprint("_", n)
			}
			all = append(all, f)
		}
	}
	return all
}
