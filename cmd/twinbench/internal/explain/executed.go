package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/stage/profile"
)

// Count runs the side's PTX on the simulator, if it has any. The text says so if that fails.
func (s *Side) Count(ctx context.Context) {
	if s.Job == nil || !s.hasPTX() {
		return
	}
	code := map[string]profile.Code{}
	for _, k := range s.kernels {
		code[k.Name] = profile.Code{Assembly: k.Assembly, Symbol: k.Symbol}
	}
	var profiles map[string]profile.Profile
	profiles, s.uncounted = profile.Run(ctx, s.Job, s.Device.API.Language(), code)
	for i, k := range s.kernels {
		s.kernels[i].profile = profiles[k.Name]
	}
}

func (k kernel) counted() bool { return k.profile.Sampled > 0 }

func (s Side) counted() bool {
	return len(s.kernels) > 0 && !slices.ContainsFunc(s.kernels, func(k kernel) bool { return !k.counted() })
}

// countRemarks says what the side's counts lack.
func (s Side) countRemarks() []string {
	var remarks []string
	if s.uncounted != nil {
		remarks = append(remarks, fmt.Sprintf("what %s executes was not counted: %v", s.Device.ID, s.uncounted))
	}
	if slices.ContainsFunc(s.kernels, func(k kernel) bool { return k.profile.Partial }) {
		remarks = append(remarks, "a kernel that follows a sampled one is counted on incomplete data")
	}
	return remarks
}

// A quantity is something that an instruction adds to.
type quantity func(sim.Count) int64

// only returns the quantity for the instructions of a class.
func (q quantity) only(c class) quantity {
	return func(count sim.Count) int64 {
		if !c.pattern.MatchString(count.Instruction) {
			return 0
		}
		return q(count)
	}
}

var (
	warps             quantity = func(c sim.Count) int64 { return c.Warps }
	lanes             quantity = func(c sim.Count) int64 { return c.Lanes }
	globalRequests    quantity = func(c sim.Count) int64 { return c.GlobalRequests }
	sectors           quantity = func(c sim.Count) int64 { return c.Sectors }
	sharedRequests    quantity = func(c sim.Count) int64 { return c.SharedRequests }
	bankConflicts     quantity = func(c sim.Count) int64 { return c.BankConflicts }
	constantRequests  quantity = func(c sim.Count) int64 { return c.ConstantRequests }
	constantConflicts quantity = func(c sim.Count) int64 { return c.ConstantAddresses - c.ConstantRequests }
	privateRequests   quantity = func(c sim.Count) int64 { return c.LocalRequests }
	collisions        quantity = func(c sim.Count) int64 { return c.Collisions }

	// work leaves out what the assembler mostly folds into other instructions.
	work quantity = func(c sim.Count) int64 { return c.Warps - warps.only(folded)(c) }
)

// total returns the quantity over one whole launch of each kernel.
func (q quantity) total(kernels ...kernel) float64 {
	var sum float64
	for _, k := range kernels {
		for _, count := range k.profile.Counts {
			sum += float64(q(count)) * k.profile.Scale()
		}
	}
	return sum
}

// per returns the ratio of two quantities, or 0.
func (q quantity) per(other quantity, kernels ...kernel) float64 {
	return q.total(kernels...) / max(other.total(kernels...), 1)
}

// idleShare returns the share of a warp's lanes that take no part in its instructions.
// A branch's guard is its condition, so branches are left out.
func idleShare(kernels ...kernel) float64 {
	active := lanes.total(kernels...) - lanes.only(branches).total(kernels...)
	return 1 - active/max(32*(warps.total(kernels...)-warps.only(branches).total(kernels...)), 1)
}

// busiestLines spells the source lines that add most to the quantity, with their shares.
func (q quantity) busiestLines(most int, kernels ...kernel) string {
	byLine := map[sim.Place]float64{}
	for _, k := range kernels {
		for _, count := range k.profile.Counts {
			if count.Place.File != "" && count.Place.Line > 0 && q(count) > 0 {
				byLine[count.Place] += float64(q(count)) * k.profile.Scale()
			}
		}
	}
	places := slices.SortedFunc(maps.Keys(byLine), func(a, b sim.Place) int {
		return cmp.Or(cmp.Compare(byLine[b], byLine[a]), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	var spellings []string
	for _, place := range places[:min(len(places), most)] {
		share := percent(byLine[place] / q.total(kernels...))
		spellings = append(spellings, fmt.Sprintf("%s at %s:%d", share, filepath.Base(place.File), place.Line))
	}
	return strings.Join(spellings, ", ")
}

// busiestLine is the first of those as an aside, or "" without line information.
func (q quantity) busiestLine(kernels []kernel) string {
	line := q.busiestLines(1, kernels...)
	return when(line != "", " ("+line+")")
}

// amount spells a count to three digits.
func amount(n float64) string {
	switch {
	case n >= 1e9:
		return units.Digits(n/1e9, 3) + "G"
	case n >= 1e6:
		return units.Digits(n/1e6, 3) + "M"
	case n >= 1e4:
		return units.Digits(n/1e3, 3) + "k"
	}
	return fmt.Sprintf("%.0f", n)
}
