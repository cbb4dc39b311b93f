package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Comparison is what changed between two sets of rows.
type Comparison struct {
	Changes            []Change // the cases that both have, in the new rows' order
	Appeared, Vanished []Row
	Warnings           []string // differences that make a comparison unfair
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

// Regressed reports whether there is a new failure, or a significant slowdown past the threshold.
func (c Comparison) Regressed(threshold float64) bool {
	worse := func(c Change) bool { return c.Broke() || c.Slower(threshold) }
	failed := func(r Row) bool { return r.Status.Failed() }
	return slices.ContainsFunc(c.Changes, worse) || slices.ContainsFunc(c.Appeared, failed)
}

// Incomplete reports whether a case vanished, is skipped now and was not before, or cannot be judged.
func (c Comparison) Incomplete(threshold float64) bool {
	open := func(c Change) bool { return c.Dropped() || c.Unjudged(threshold) != "" }
	return len(c.Vanished) > 0 || slices.ContainsFunc(c.Changes, open)
}

// Mismatch returns an error if the two sets have no case in common. It names what keeps their nearest rows apart.
func (c Comparison) Mismatch() error {
	const common = "the files have no case in common"
	switch {
	case len(c.Changes) > 0:
		return nil
	case len(c.Vanished) == 0:
		return errors.New(common + ": the old one has no rows")
	case len(c.Appeared) == 0:
		return errors.New(common + ": the new one has no rows")
	}
	// Each part narrows the rows to those that agree in it, so that one workload's sizes do not hide another's.
	before := slices.Clone(c.Vanished)
	after := slices.Clone(c.Appeared)
	var reasons []string
	for _, part := range identityParts {
		value, ok := sharedValue(before, after, part.of)
		if !ok {
			was := listValues(before, part.of)
			is := listValues(after, part.of)
			reasons = append(reasons, fmt.Sprintf("%s differs (%s before, %s now)",
				part.name, cmp.Or(was, "none"), cmp.Or(is, "none")))
			continue
		}
		differs := func(r Row) bool { return part.of(&r) != value }
		before = slices.DeleteFunc(before, differs)
		after = slices.DeleteFunc(after, differs)
	}
	return errors.New(common + ": " + strings.Join(reasons, "; "))
}

// identityParts are the parts of an [Identity] in which matched rows agree.
var identityParts = []struct {
	name string
	of   func(*Row) string
}{
	{name: "the workload", of: func(r *Row) string { return r.Workload }},
	{name: "the variant", of: func(r *Row) string { return r.Variant }},
	{name: "the backend", of: func(r *Row) string { return r.Backend }},
	{name: "the size", of: func(r *Row) string { return r.Size }},
	{name: "--param", of: func(r *Row) string { return r.Params }},
	{name: "the local size", of: func(r *Row) string { return r.Local }},
	{name: "--math", of: func(r *Row) string { return r.Math }},
	{name: "--cache", of: func(r *Row) string { return r.Cache }},
	{name: "--seed", of: func(r *Row) string { return r.Seed }},
}

// sharedValue returns the first value that both sets have.
func sharedValue(before, after []Row, of func(*Row) string) (string, bool) {
	had := map[string]bool{}
	for i := range before {
		had[of(&before[i])] = true
	}
	for i := range after {
		if value := of(&after[i]); had[value] {
			return value, true
		}
	}
	return "", false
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
