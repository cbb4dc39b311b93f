package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

// group is devices that were compared, the baseline first, with their lines.
type group struct {
	sides []side
	mode  string // the math and cache settings
	lines []*line
	bases bases // of all groups' rows
}

// side is one API's view of one card.
type side struct {
	api    backend.API
	card   string
	device string // its id, such as cuda:0
	name   string
}

// groups sorts rows by the card that they were compared with, and by their settings.
func groups(rows []results.Row) []*group {
	type key struct{ card, math, cache string }
	all := pointers(rows)
	baselines := baselineCards(all)
	keyOf := func(r *results.Row) key {
		card := r.Card()
		return key{card: cmp.Or(baselines[card], card), math: r.Math, cache: r.Cache}
	}
	checked := basesOf(all)
	var groups []*group
	for _, members := range groupBy(all, keyOf) {
		groups = append(groups, newGroup(members, checked))
	}
	return groups
}

// baselineCards maps each card that was compared with another card to that one.
func baselineCards(rows []*results.Row) map[string]string {
	// An id can stand for several cards, since ids change between runs. Rows that took turns have one time.
	type place struct{ host, device string }
	type moment struct {
		place
		time int64
	}
	cardsAt, cardsThen := map[place][]string{}, map[moment][]string{}
	for _, r := range rows {
		at := place{host: r.Host, device: r.Device}
		cardsAt[at] = appendNew(cardsAt[at], r.Card())
		then := moment{place: at, time: r.Time.Unix()}
		cardsThen[then] = appendNew(cardsThen[then], r.Card())
	}
	baselines := map[string]string{}
	for _, r := range rows {
		at := place{host: r.Host, device: r.Baseline}
		cards := cardsThen[moment{place: at, time: r.Time.Unix()}]
		if cards == nil {
			cards = cardsAt[at]
		}
		if r.Baseline == "" || len(cards) == 0 {
			continue
		}
		if isTwin := slices.Contains(cards, r.Card()); !isTwin {
			baselines[r.Card()] = cards[len(cards)-1]
		}
	}
	return baselines
}

func newGroup(rows []*results.Row, checked bases) *group {
	g := &group{
		sides: sidesOf(rows),
		mode:  fmt.Sprintf("%s math, %s cache", rows[0].Math, rows[0].Cache),
		bases: checked,
	}
	for _, same := range groupBy(rows, subjectOf) {
		g.lines = append(g.lines, g.newLine(subjectOf(same[0]), same))
	}
	return g
}

// sidesOf returns the rows' sides: first those that never had a baseline, and then in the order of their APIs.
func sidesOf(rows []*results.Row) []side {
	var baselines, others []side
	for _, same := range groupBy(rows, func(r *results.Row) side { return side{api: apiOf(r), card: r.Card()} }) {
		r := same[0]
		s := side{api: apiOf(r), card: r.Card(), device: r.Device, name: r.DeviceName}
		if slices.ContainsFunc(same, func(r *results.Row) bool { return r.Baseline != "" }) {
			others = append(others, s)
		} else {
			baselines = append(baselines, s)
		}
	}
	byAPI := func(a, b side) int { return compareAPIs(a.api, b.api) }
	slices.SortStableFunc(baselines, byAPI)
	slices.SortStableFunc(others, byAPI)
	return append(baselines, others...)
}

func apiOf(r *results.Row) backend.API { return backend.API(r.Backend) }

// compareAPIs orders APIs as [backend.APIs] does. Those that this program does not know come last, by name.
func compareAPIs(a, b backend.API) int {
	known := backend.APIs()
	rank := func(api backend.API) int {
		if i := slices.Index(known, api); i >= 0 {
			return i
		}
		return len(known)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// index returns the side that a row belongs to.
func (g *group) index(r *results.Row) int {
	card := r.Card()
	return slices.IndexFunc(g.sides, func(s side) bool { return s.api == apiOf(r) && s.card == card })
}

// label names a side briefly: by its API if each side has its own, and else by its device's id.
func (g *group) label(i int) string {
	if len(groupBy(g.sides, func(s side) backend.API { return s.api })) == len(g.sides) {
		return g.sides[i].api.Title()
	}
	return g.sides[i].device
}

// title names the group's hardware and settings.
func (g *group) title() string { return g.cards() + "; " + g.mode }

func (g *group) cards() string {
	var cards []string
	for _, sides := range groupBy(g.sides, func(s side) string { return s.card }) {
		var ids []string
		for _, s := range sides {
			ids = append(ids, s.device)
		}
		cards = append(cards, fmt.Sprintf("%s (%s)", sides[0].name, strings.Join(ids, ", ")))
	}
	return strings.Join(cards, " and ")
}

// bestVariants returns one line for each workload, size and problem, with all its variants competing.
func (g *group) bestVariants() []*line {
	var merged []*line
	for _, lines := range groupBy(g.lines, (*line).anyVariant) {
		l := g.newLine(lines[0].subject, rowsOf(lines))
		var winners []string
		for _, best := range l.best {
			if best != nil {
				winners = appendNew(winners, best.Variant)
			}
		}
		l.variant = strings.Join(winners, "/")
		merged = append(merged, l)
	}
	return merged
}

// absence says why a side of a line has no time.
func (g *group) absence(l *line, i int) string {
	var status results.Status
	for _, r := range l.rows {
		if g.index(r) != i {
			continue
		}
		if status == "" || r.Status.Failed() {
			status = r.Status
		}
	}
	return string(status)
}
