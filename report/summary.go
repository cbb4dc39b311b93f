// Package report turns rows into what people read: terminal tables, a page, plots and exports.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// side is one API's view of one card.
type side struct{ backend, card, device, name string }

func sideOf(r *results.Row) side { return side{r.Backend, r.Card(), r.Device, r.DeviceName} }

// subject is what a line of a summary is about. Its rows compete, and differ in local size and tuning parameters.
type subject struct{ workload, variant, size, problem string }

// line is the answer for one subject on a group of devices.
type line struct {
	subject
	rows []*results.Row
	best []*results.Row // for each of the group's devices; nil where none was timed
}

// group is devices that were compared, the baseline first, with their lines.
type group struct {
	sides []side
	mode  string // the math and cache settings
	lines []*line
}

// groupBy sorts items by key, keeping the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func pointers(rows []results.Row) []*results.Row {
	all := make([]*results.Row, len(rows))
	for i := range rows {
		all[i] = &rows[i]
	}
	return all
}

// groups sorts rows by the card that they were compared with, and by their settings.
func groups(rows []results.Row) []*group {
	type place struct{ host, device string }
	cards, leader := map[place]string{}, map[string]string{}
	for i := range rows {
		cards[place{rows[i].Host, rows[i].Device}] = rows[i].Card()
	}
	for i := range rows {
		r := &rows[i]
		// Twins share a card whatever their ids were in another run.
		if base, ok := cards[place{r.Host, r.Baseline}]; ok && (r.DeviceUUID == "" || strings.HasPrefix(r.Baseline, r.Backend) || r.Backend == "cuda") {
			leader[r.Card()] = base
		}
	}
	var all []*group
	for _, members := range groupBy(pointers(rows), func(r *results.Row) [3]string {
		return [3]string{cmp.Or(leader[r.Card()], r.Card()), r.Math, r.Cache}
	}) {
		all = append(all, newGroup(members))
	}
	return all
}

func newGroup(rows []*results.Row) *group {
	g := &group{mode: fmt.Sprintf("%s math, %s cache", rows[0].Math, rows[0].Cache)}
	bySide := groupBy(rows, func(r *results.Row) [2]string { return [2]string{r.Backend, r.Card()} })
	rank := func(rows []*results.Row) string {
		return fmt.Sprint(slices.ContainsFunc(rows, func(r *results.Row) bool { return r.Baseline != "" }), rows[0].Backend)
	}
	slices.SortStableFunc(bySide, func(a, b []*results.Row) int { return cmp.Compare(rank(a), rank(b)) })
	for _, rows := range bySide {
		g.sides = append(g.sides, sideOf(rows[0]))
	}
	for _, rows := range groupBy(rows, func(r *results.Row) subject { return subject{r.Workload, r.Variant, r.Size, r.Problem} }) {
		g.lines = append(g.lines, g.newLine(subject{rows[0].Workload, rows[0].Variant, rows[0].Size, rows[0].Problem}, rows))
	}
	return g
}

func (g *group) newLine(s subject, rows []*results.Row) *line {
	l := &line{subject: s, rows: rows, best: make([]*results.Row, len(g.sides))}
	for _, r := range rows {
		if i := g.index(r); r.Timed() && (l.best[i] == nil || r.MedianUS.Value < l.best[i].MedianUS.Value) {
			l.best[i] = r
		}
	}
	return l
}

// index returns the side that a row belongs to.
func (g *group) index(r *results.Row) int {
	card := r.Card()
	return slices.IndexFunc(g.sides, func(s side) bool { return s.backend == r.Backend && s.card == card })
}

// label names a side briefly: by its API where that is enough.
func (g *group) label(i int) string {
	if len(g.sides) == 2 && g.sides[0].backend != g.sides[1].backend || len(g.sides) == 1 {
		return apiName(g.sides[i].backend)
	}
	return g.sides[i].device
}

func apiName(backend string) string {
	return cmp.Or(map[string]string{"cuda": "CUDA", "opencl": "OpenCL"}[backend], backend)
}

// title names the group's hardware and settings.
func (g *group) title() string {
	var cards []string
	for _, sides := range groupBy(g.sides, func(s side) string { return s.card }) {
		var ids []string
		for _, s := range sides {
			ids = append(ids, s.device)
		}
		cards = append(cards, fmt.Sprintf("%s (%s)", sides[0].name, strings.Join(ids, ", ")))
	}
	return strings.Join(cards, " and ") + "; " + g.mode
}

// bestVariants returns one line for each workload, size and problem, with all its variants competing.
func (g *group) bestVariants() []*line {
	var merged []*line
	for _, lines := range groupBy(g.lines, func(l *line) subject { return subject{l.workload, "", l.size, l.problem} }) {
		var rows []*results.Row
		for _, l := range lines {
			rows = append(rows, l.rows...)
		}
		l := g.newLine(lines[0].subject, rows)
		var variants []string
		for _, best := range l.best {
			if best != nil && !slices.Contains(variants, best.Variant) {
				variants = append(variants, best.Variant)
			}
		}
		l.variant = strings.Join(variants, "/")
		merged = append(merged, l)
	}
	return merged
}

// name returns the line's workload, with the values of the parameters that change what it computes.
func (s subject) name() string {
	name := s.workload
	for field := range strings.FieldsSeq(s.problem) {
		_, value, _ := strings.Cut(field, "=")
		name += " " + cmp.Or(value, field)
	}
	return name
}

// ratio returns a side's best time over the baseline's. It is the paired ratio where both are best in the same case.
func (l *line) ratio(i int) (results.Estimate, bool) {
	base, r := l.best[0], l.best[i]
	switch {
	case base == nil || r == nil || base.MedianUS.Value <= 0 || r.MedianUS.Value <= 0:
		return results.Estimate{}, false
	case !r.Ratio.Valid: // they never took turns, so drift may have favoured one
		return results.Estimate{Value: r.MedianUS.Value / base.MedianUS.Value}, true
	case r.Case() == base.Case():
		return r.RatioEstimate(), true
	}
	return r.MedianEstimate().Over(base.MedianEstimate()), true
}

// parity returns the worst parity among the line's rows.
func (l *line) parity() results.Agreement {
	order, worst := []results.Agreement{"", results.Exact, results.Close, results.Mismatch}, 0
	for _, r := range l.rows {
		worst = max(worst, slices.Index(order, r.Parity))
	}
	return order[worst]
}

// absence says why a side of a line has no time.
func (g *group) absence(l *line, i int) string {
	status := results.Status("")
	for _, r := range l.rows {
		if g.index(r) == i && (status == "" || r.Status.Failed()) {
			status = r.Status
		}
	}
	return string(status)
}

// geometricMean returns the geometric mean of a side's ratios, and how many there are.
func geometricMean(lines []*line, i int) (mean float64, count int) {
	for _, l := range lines {
		if ratio, ok := l.ratio(i); ok {
			mean, count = mean+math.Log(ratio.Value), count+1
		}
	}
	return math.Exp(mean / float64(max(count, 1))), count
}

func spellRatio(e results.Estimate) string {
	if !e.Bounded {
		return units.Digits(e.Value, 3)
	}
	return fmt.Sprintf("%.3f ±%.3f", e.Value, (e.High-e.Low)/2)
}

// spellConfig gives a row's local size, and its tuning parameters if the line's rows differ in them.
func (l *line) spellConfig(r *results.Row) string {
	if !slices.ContainsFunc(l.rows, func(other *results.Row) bool {
		return other.Variant == r.Variant && other.Backend == r.Backend && other.Params != r.Params
	}) {
		return r.Local
	}
	fields := slices.DeleteFunc(strings.Fields(r.Params), func(field string) bool { return slices.Contains(strings.Fields(r.Problem), field) })
	return strings.TrimSpace(r.Local + " " + strings.Join(fields, " "))
}
