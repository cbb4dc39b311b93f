package results

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Comparison is what changed between two sets of rows.
type Comparison struct {
	Changes            []Change // the cases that both have, in the new rows' order
	Appeared, Vanished []Row
	Warnings           []string // differences that make a comparison unfair
}

// Change is one case, before and after.
type Change struct {
	Old, New Row
	Ratio    Estimate // the new time over the old; zero unless both were timed
}

// Compare matches rows by their identity without the card. Where a file has
// several cards, the same card is matched first, and then one of the same name.
func Compare(before, after []Row) Comparison {
	m := matching{before: before, after: after, partner: map[int]int{}, taken: map[int]bool{}}
	m.pair((*Row).Card)
	m.pair(deviceName)
	m.pair(func(*Row) string { return "" })

	c := Comparison{Warnings: differences(before, after)}
	for i, row := range after {
		if old, ok := m.partner[i]; ok {
			c.Changes = append(c.Changes, newChange(before[old], row))
		} else {
			c.Appeared = append(c.Appeared, row)
		}
	}
	for i, row := range before {
		if !m.taken[i] {
			c.Vanished = append(c.Vanished, row)
		}
	}
	return c
}

func deviceName(r *Row) string { return r.DeviceName }

// matching pairs the rows of two sets, each at most once.
type matching struct {
	before, after []Row
	partner       map[int]int  // an index in before, by one in after
	taken         map[int]bool // by index in before
}

// pair matches the rows that are still free and agree in their identity, with card standing for their card.
func (m *matching) pair(card func(*Row) string) {
	keyOf := func(r *Row) Identity {
		id := r.Identity()
		id.Card = card(r)
		return id
	}
	free := map[Identity][]int{}
	for i := range m.before {
		if !m.taken[i] {
			key := keyOf(&m.before[i])
			free[key] = append(free[key], i)
		}
	}
	for i := range m.after {
		key := keyOf(&m.after[i])
		if _, paired := m.partner[i]; paired || len(free[key]) == 0 {
			continue
		}
		old := free[key][0]
		free[key] = free[key][1:]
		m.partner[i] = old
		m.taken[old] = true
	}
}

func newChange(before, after Row) Change {
	c := Change{Old: before, New: after}
	timed := before.Timed() && after.Timed()
	if !timed || min(before.MedianUS.Value, after.MedianUS.Value) <= 0 {
		return c
	}
	c.Ratio = after.MedianEstimate().Over(before.MedianEstimate())
	c.Ratio.Low /= 1 + c.drift()
	c.Ratio.High *= 1 + c.drift()
	return c
}

// drift returns the share by which two runs may differ beyond what the rounds within each show:
// what the rows declare, and the empty kernel's time, which moves between processes and takes every median with it.
func (c Change) drift() float64 {
	floor := math.Abs(c.New.FloorUS.Value-c.Old.FloorUS.Value) + c.Old.FloorUS.Value/20
	declared := max(c.Old.Drift.Value, c.New.Drift.Value)
	return floor/c.Old.MedianUS.Value + declared
}

// Slower reports whether the whole interval lies past a threshold, such as 0.05.
func (c Change) Slower(threshold float64) bool { return c.Ratio.Bounded && c.Ratio.Low > 1+threshold }

// Faster is the mirror of [Change.Slower].
func (c Change) Faster(threshold float64) bool {
	return c.Ratio.Bounded && c.Ratio.High < 1/(1+threshold)
}

// Broke reports whether the case fails now and did not before.
func (c Change) Broke() bool { return c.New.Status.Failed() && !c.Old.Status.Failed() }

// Regressed reports whether there is a new failure, or a significant slowdown past the threshold.
func (c Comparison) Regressed(threshold float64) bool {
	worse := func(c Change) bool { return c.Broke() || c.Slower(threshold) }
	failed := func(r Row) bool { return r.Status.Failed() }
	return slices.ContainsFunc(c.Changes, worse) || slices.ContainsFunc(c.Appeared, failed)
}

// differences says in what, apart from their cases, two sets of rows differ.
func differences(before, after []Row) []string {
	var warnings []string
	warn := func(what string, value func(*Row) string) {
		was := listValues(before, value)
		is := listValues(after, value)
		if was != is {
			warnings = append(warnings, fmt.Sprintf("the %s: %s before, %s now", what, was, is))
		}
	}
	warn("card differs", deviceName)
	if warnings == nil {
		warn("card is another of the same model", (*Row).Card)
	}
	warn("driver differs", func(r *Row) string { return r.Driver })
	warn("compiler differs", func(r *Row) string { return r.Compiler })
	warn("settings differ in --math", func(r *Row) string { return r.Math })
	warn("settings differ in --cache", func(r *Row) string { return r.Cache })
	warn("settings differ in --seed", func(r *Row) string { return r.Seed })
	warn("settings differ in sampling", func(r *Row) string { return r.Settings })
	return warnings
}

// listValues spells the first few distinct values that rows have.
func listValues(rows []Row, value func(*Row) string) string {
	const most = 8
	var seen []string
	for i := range rows {
		v := value(&rows[i])
		if len(seen) < most && !slices.Contains(seen, v) {
			seen = append(seen, v)
		}
	}
	slices.Sort(seen)
	return strings.Join(seen, ", ")
}
