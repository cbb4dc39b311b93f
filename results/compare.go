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
	c := Comparison{Warnings: differences(before, after)}
	match, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	for _, card := range []func(*Row) string{(*Row).Card, func(r *Row) string { return r.DeviceName }, func(*Row) string { return "" }} {
		key := func(r *Row) Identity {
			id := r.Identity()
			id.Card = card(r)
			return id
		}
		free := map[Identity][]int{}
		for i := range before {
			if !taken[i] {
				free[key(&before[i])] = append(free[key(&before[i])], i)
			}
		}
		for i := range after {
			if k := key(&after[i]); match[i] < 0 && len(free[k]) > 0 {
				match[i], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	for i, now := range after {
		if match[i] < 0 {
			c.Appeared = append(c.Appeared, now)
			continue
		}
		change := Change{Old: before[match[i]], New: now}
		if change.Old.Timed() && now.Timed() && min(change.Old.MedianUS.Value, now.MedianUS.Value) > 0 {
			change.Ratio = widen(now.MedianEstimate().Over(change.Old.MedianEstimate()), change.drift())
		}
		c.Changes = append(c.Changes, change)
	}
	for i, row := range before {
		if !taken[i] {
			c.Vanished = append(c.Vanished, row)
		}
	}
	return c
}

// drift returns the share by which two runs may differ beyond what the rounds within each show.
// The empty kernel's time moves between processes, and takes every median with it.
func (c Change) drift() float64 {
	share := (math.Abs(c.New.FloorUS.Value-c.Old.FloorUS.Value) + c.Old.FloorUS.Value/20) / c.Old.MedianUS.Value
	if c.New.Workload != "transfer" {
		return share
	}
	// A copy's time depends on the host's memory, which each process gets afresh.
	if strings.Contains(c.New.Params, "memory=pinned") {
		return share + 0.1
	}
	return share + 0.25
}

func widen(e Estimate, share float64) Estimate {
	e.Low, e.High = e.Low/(1+share), e.High*(1+share)
	return e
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
	return slices.ContainsFunc(c.Changes, func(c Change) bool { return c.Broke() || c.Slower(threshold) }) ||
		slices.ContainsFunc(c.Appeared, func(r Row) bool { return r.Status.Failed() })
}

func differences(before, after []Row) (warnings []string) {
	differ := func(what string, of func(*Row) string) bool {
		values := func(rows []Row) string {
			var seen []string
			for i := range rows {
				if value := of(&rows[i]); !slices.Contains(seen, value) && len(seen) < 8 {
					seen = append(seen, value)
				}
			}
			return strings.Join(slices.Sorted(slices.Values(seen)), ", ")
		}
		a, b := values(before), values(after)
		if a != b {
			warnings = append(warnings, fmt.Sprintf("the %s: %s before, %s now", what, a, b))
		}
		return a != b
	}
	if !differ("card differs", func(r *Row) string { return r.DeviceName }) {
		differ("card is another of the same model", (*Row).Card)
	}
	differ("driver differs", func(r *Row) string { return r.Driver })
	differ("compiler differs", func(r *Row) string { return r.Compiler })
	differ("settings differ in --math", func(r *Row) string { return r.Math })
	differ("settings differ in --cache", func(r *Row) string { return r.Cache })
	differ("settings differ in --seed", func(r *Row) string { return r.Seed })
	differ("settings differ in sampling", func(r *Row) string { return r.Settings })
	return warnings
}
