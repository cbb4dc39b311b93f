package inspect

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
)

// blameSpareThreads looks for a grid that is rounded up, and whose spare threads do as the others do.
func (l *launch) blameSpareThreads(overruns []overrun) bool {
	for _, needed := range l.sizesRoundedUp(overruns) {
		if !l.isSpare(overruns[0].by, needed) {
			continue
		}
		// With a test, a larger grid would reach no further.
		result, _ := l.try(l.widen(l.Grid), l.Block)
		further := func(o overrun) bool { return o.Allocation == overruns[0].Allocation && o.reach > overruns[0].reach }
		if !slices.ContainsFunc(l.overrunsIn(result.Findings), further) {
			return false
		}
		if fits, proven := l.fitsExactly(needed, overruns); fits {
			lacks, known := l.lacksTest(l.Grid, overruns)
			l.blame(l.spellSpares(needed, lacks || !known), needed, proven && known)
			return true
		}
	}
	return false
}

// blameTestToo looks for overruns that would remain if a grid that is far too large were only rounded up.
func (l *launch) blameTestToo(needed sim.Dim3, overruns []overrun) {
	enough := backend.Geometry{Global: geometryOf(needed, sim.Dim3{1, 1, 1}).Global, Local: l.Block[:]}
	spare, grid := enough.Launched().Product()-product(needed), dim3(enough.Groups())
	if spare == 0 {
		return
	}
	if result, _ := l.try(grid, l.Block); !overrunsAny(result, overruns) {
		return
	}
	shape := spellGeometry(enough.Groups(), l.site.Geometry.Local)
	switch lacks, known := l.lacksTest(grid, overruns); {
	case lacks:
		l.site.cause("the kernel has no bounds test either: with %s, the last %d still overrun", shape, spare)
	case known:
		l.site.cause("the kernel's bounds test is wrong too: with %s, it still overruns", shape)
	}
}

func (l *launch) spellSpares(needed sim.Dim3, lacksTest bool) string {
	if lacksTest {
		return diagnose.SpareItems.Spell(l.threads(), product(needed))
	}
	const format = "the size was rounded up from %d to %d work-items, " +
		"and the kernel's bounds test lets some of the spare ones through"
	return fmt.Sprintf(format, product(needed), l.threads())
}

// isSpare reports whether a thread is past the needed ones on some axis.
func (l *launch) isSpare(at sim.Site, needed sim.Dim3) bool {
	for axis, n := range needed {
		if at.Block[axis]*l.Block[axis]+at.Thread[axis] >= n {
			return true
		}
	}
	return false
}

// widen adds a block to a grid on each axis that can be rounded up.
func (l *launch) widen(grid sim.Dim3) sim.Dim3 {
	for axis := range grid {
		grid[axis] += min(l.Block[axis]-1, 1)
	}
	return grid
}

// lacksTest reports whether a block past a grid's far corner overruns. A test that is only wrong would stop that one.
func (l *launch) lacksTest(grid sim.Dim3, overruns []overrun) (lacks, known bool) {
	wider := l.widen(grid)
	result, err := l.tryBlocks(wider, l.Block, []int64{product(wider) - 1}, quickLaunch)
	lacks = overrunsAny(result, overruns)
	return lacks, lacks || err == nil
}

// mostSizes bounds the experiments on one launch.
const mostSizes = 4

// sizesRoundedUp returns the work-items that the grid would be the rounding of, and that divide a buffer's length.
func (l *launch) sizesRoundedUp(overruns []overrun) []sim.Dim3 {
	length := overruns[0].length()
	values := []int64{length}
	for _, c := range l.counts() {
		values = append(values, c.value)
	}
	sizes := []sim.Dim3{{1, 1, 1}}
	for axis := range l.Grid {
		launched := l.Grid[axis] * l.Block[axis]
		var next []sim.Dim3
		for _, value := range append(slices.Clone(values), launched) {
			for _, size := range sizes {
				size[axis] = value
				// The usual n/block + 1 has a whole block to spare.
				if value <= launched && value >= launched-l.Block[axis] && value > 0 && !slices.Contains(next, size) {
					next = append(next, size)
				}
			}
		}
		sizes = next
	}
	sizes = slices.DeleteFunc(sizes, func(size sim.Dim3) bool {
		return product(size) == l.threads() || length%product(size) != 0
	})
	return sizes[:min(len(sizes), mostSizes)]
}
