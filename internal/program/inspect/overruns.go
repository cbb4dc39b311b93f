package inspect

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/sim/sample"
	"github.com/twinbench/twinbench/internal/sim/wording"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
)

// overrun is a buffer that a launch goes past the end of.
type overrun struct {
	buffer
	by      sim.Site // the first thread that was seen to do it
	reach   int64    // the elements that it would need
	dense   bool     // the overrun starts at its end, and has hardly any holes
	spoiled bool     // an index had overflowed or lost bits
}

func (l *launch) overrunsIn(findings []sim.Finding) []overrun {
	var overruns []overrun
	for _, group := range alike(findings) {
		b, known := l.bufferOf(group[0])
		if !known || group[0].Kind != sim.OutOfBounds || group[0].Lowest < 0 {
			continue
		}
		m := l.diagnose(group...).Mistakes[0]
		o := overrun{buffer: b, by: group[0].At, reach: m.Last + 1, spoiled: group[0].Cause != nil}
		o.dense = m.First <= b.length() && 2*m.Count >= o.reach-b.length()
		i := slices.IndexFunc(overruns, func(other overrun) bool { return other.Allocation == b.Allocation })
		if i < 0 {
			overruns = append(overruns, o)
		} else if o.reach > overruns[i].reach {
			overruns[i] = o
		}
	}
	return overruns
}

// explainOverruns looks for a launch that is too large for its memory, or memory that is too small for its launch.
func (l *launch) explainOverruns(findings []sim.Finding) {
	l.blameShared(findings)
	l.blameStrides(findings)
	findings = l.blameEdges(findings)
	overruns := l.overrunsIn(findings)
	if overruns == nil || l.blameGlobalSize(overruns) || l.blameSpareThreads(overruns) {
		return
	}
	for _, o := range overruns {
		if !o.spoiled {
			l.blameAllocation(o)
		}
	}
}

// blameShared holds the launch's dynamic shared memory against the furthest access.
func (l *launch) blameShared(findings []sim.Finding) {
	var reach, element int64
	for _, f := range findings {
		if f.Kind == sim.OutOfBounds && f.Memory.Dynamic && f.Lowest >= 0 && f.Highest+f.Bytes > reach {
			reach, element = f.Highest+f.Bytes, f.Element
		}
	}
	if reach > 0 {
		l.site.possibly("the launch gives too little dynamic shared memory: its third value is %d bytes, "+
			"and the kernel reaches %d%s", l.Shared, reach, withoutSizeof(l.Shared, reach, element))
	}
}

// blameEdges looks for accesses before a buffer's start, which no larger allocation would mend.
// It returns the findings in other memory.
func (l *launch) blameEdges(findings []sim.Finding) []sim.Finding {
	others := slices.Clone(findings)
	for _, f := range findings {
		if b, known := l.bufferOf(f); known && f.Kind == sim.OutOfBounds && f.Lowest < 0 && f.Cause == nil {
			l.site.possibly("the kernel lacks a test at the edges, or an index is wrong: it goes before %s[0]", b.name)
			others = slices.DeleteFunc(others, func(other sim.Finding) bool { return other.Memory == f.Memory })
		}
	}
	return others
}

// blameStrides warns against widening an index that overflows, where a right one would have fitted.
func (l *launch) blameStrides(findings []sim.Finding) {
	for _, f := range findings {
		b, known := l.bufferOf(f)
		if known && f.Cause != nil && f.Cause.Kind == sim.Overflow && b.length() < math.MaxInt32 {
			const format = "a stride in the index at %s is wrong: %s has %d elements, so no right index would overflow"
			l.site.possibly(format, wording.Place(f.Cause.At.Place), b.name, b.length())
		}
	}
}

// blameGlobalSize looks for a grid that has a block for each work-item that is needed.
func (l *launch) blameGlobalSize(overruns []overrun) bool {
	needed, evidence := l.globalSizeAsGrid(overruns)
	if needed == (sim.Dim3{}) || l.threads() < 2*product(needed) {
		return false
	}
	fits, proven := l.fitsExactly(needed, overruns)
	if !fits {
		return false
	}
	const format = "%s: it is given the global size, where CUDA takes the number of blocks, and %s"
	text := fmt.Sprintf(format, diagnose.TooMany.Spell(l.threads(), product(needed)), evidence)
	l.blame(text, needed, proven)
	l.blameTestToo(needed, overruns)
	return true
}

func dim3(d backend.Dims) sim.Dim3 { return sim.Dim3{d.At(0), d.At(1), d.At(2)} }

// globalSizeAsGrid returns the work-items needed, if there is a sign that the grid is their number, and that sign.
func (l *launch) globalSizeAsGrid(overruns []overrun) (needed sim.Dim3, evidence string) {
	var names []string
	for _, o := range overruns {
		roundedUp := l.isLinear() && (o.length()+l.Block[0]-1)/l.Block[0]*l.Block[0] == l.Grid[0]
		switch {
		case o.length() == product(l.Grid):
			needed, names = l.Grid, append(names, o.name)
		case roundedUp && (names == nil || needed[0] == o.length()):
			needed, names = sim.Dim3{o.length(), 1, 1}, append(names, o.name)
		}
	}
	if names != nil {
		return needed, fmt.Sprintf("%d is the size of %s", product(needed), strings.Join(names, " and "))
	}
	if c, found := l.countOf(product(l.Grid)); found {
		return l.Grid, c.String()
	}
	return sim.Dim3{}, ""
}

func (l *launch) blame(text string, needed sim.Dim3, proven bool) {
	if proven {
		l.site.cause("%s; it stays in bounds with exactly %d work-items", text, product(needed))
	} else {
		l.site.possibly("%s", text)
	}
}

// fitsExactly tries a launch of just so many work-items. They fit if they overrun none of the buffers, and reach the
// end of one. That is proven if all of them could be run.
func (l *launch) fitsExactly(needed sim.Dim3, overruns []overrun) (fits, proven bool) {
	var grid, block sim.Dim3
	for axis, n := range needed {
		for block[axis] = min(l.Block[axis], n); n%block[axis] != 0; {
			block[axis]--
		}
		grid[axis] = n / block[axis]
	}
	result, whole := l.try(grid, block)
	reachesEnd := func(o overrun) bool {
		return result.Extents[o.Allocation.Allocation].Touched().To > o.Size()-o.stride
	}
	return slices.ContainsFunc(overruns, reachesEnd) && !overrunsAny(result, overruns), whole
}

func overrunsAny(result sim.Result, overruns []overrun) bool {
	return slices.ContainsFunc(overruns, func(o overrun) bool { return strays(result, o.Allocation.Allocation) })
}

func strays(result sim.Result, a *sim.Allocation) bool {
	return slices.ContainsFunc(result.Findings, func(f sim.Finding) bool {
		return f.Kind == sim.OutOfBounds && f.Memory.Allocation == a
	})
}

// edgeBlocks is how many blocks an experiment runs of a launch that is too large.
const edgeBlocks = 8

// try runs the launch in another shape, and undoes it. It reports whether it could run all the blocks.
func (l *launch) try(grid, block sim.Dim3) (result sim.Result, whole bool) {
	result, err := l.tryBlocks(grid, block, nil, quickLaunch)
	if _, over := errors.AsType[*sim.BudgetError](err); over {
		result, _ = l.tryBlocks(grid, block, sample.Blocks(geometryOf(grid, block), nil, edgeBlocks), quickLaunch)
	}
	return result, err == nil
}

// tryBlocks runs some blocks of the launch in another shape, or all for nil, and undoes them.
func (l *launch) tryBlocks(grid, block sim.Dim3, blocks []int64, budget int64) (sim.Result, error) {
	trial := l.Launch.Launch
	trial.Grid, trial.Block, trial.Blocks, trial.Budget = grid, block, blocks, budget
	trial.Trial, trial.Measure = true, true
	return l.Kernel.Run(l.ctx, trial)
}

// blameAllocation holds a buffer's size against what the launch needs. Which of the two is wrong cannot be proven.
func (l *launch) blameAllocation(o overrun) {
	if o.Made == nil {
		return
	}
	call := l.source.spellCall(o.Made)
	room := fmt.Sprintf("%s has room for %s of %s, and the launch needs %d",
		o.name, units.Count(o.length(), "element"), units.Count(o.stride, "byte"), o.reach)
	c, counted := l.countOf(o.reach)
	switch {
	case o.stride > 1 && o.Size() == o.reach:
		l.site.possibly("the %s is too small, as if its size lacked a sizeof: %s", call, room)
	case o.reach == l.threads() && o.length() == product(l.Block):
		l.site.possibly("the %s is too small: %s: it has one for each thread of one block, and there are %d blocks",
			call, room, product(l.Grid))
	case o.Pitch > 0 && o.reach > 2*o.length():
		l.site.possibly("the pitch is used as a number of elements, and it is one of bytes: %s", room)
	case o.reach == product(l.Grid):
		l.site.possibly("the %s is too small: %s, one for each block", call, room)
	case counted:
		l.site.possibly("the %s is too small: %s, as %s", call, room, c)
	case o.reach == l.threads():
		l.site.possibly("the %s is too small, or the kernel lacks a bounds test: %s, one for each thread", call, room)
	case o.reach == o.length()+1:
		l.site.possibly("an index or a bound is off by one, or the %s is too small: %s", call, room)
	case o.dense && !l.sampled:
		l.site.possibly("the %s is too small, or an index is wrong: %s", call, room)
	default:
		l.site.possibly("a stride in the index is wrong, or the %s is too small: %s", call, room)
	}
}
