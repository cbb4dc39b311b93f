package inspect

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// Right programs copy back padding, borders and spare room. So elements that nothing wrote are a mistake only if they
// are all that a copy takes, if a launch stops short of them or was plainly meant for them, or if the program goes
// wrong in another way.

// gap is elements that a copy took back, and that nothing wrote.
type gap struct {
	copy   string
	user   *launch // the last before the copy, or nil
	buffer *sim.Allocation
	copied int64 // elements, in all
	Mistake
}

// noteResults looks at what a copy takes to the host.
func (i *inspector) noteResults(call *cudart.Call) {
	c, a := call.Copy, call.Copy.From.In
	copied := spanOf(c, c.From)
	explained := i.takeBack(a.Allocation, copied)
	first, _ := a.FirstUnwritten(copied.From, copied.To-copied.From) // the copy was valid
	if first < 0 || explained {
		return
	}
	g := &gap{copy: i.source.spellCall(call), user: i.historyOf(a.Allocation).user, buffer: a.Allocation}
	if slices.ContainsFunc(i.gaps, func(known *gap) bool { return known.copy == g.copy && known.buffer == g.buffer }) {
		return
	}
	b := i.hostBuffer(a)
	g.Mistake = Mistake{Mistake: unwrittenIn(b, copied), Origin: b.origin}
	g.Cause = g.copy + " takes them to the host"
	g.copied = (copied.To - copied.From) / b.stride
	whole := g.Count == g.copied
	packed := c.Bytes() == c.Reach(c.From) && a.Pitch == 0
	switch {
	case g.Count == 0:
	case whole && (g.user == nil || !g.user.appends()):
		i.explainUntouched(call, g, b)
	case ignoresPitch(c, c.From) && !i.misled:
		i.explainPadding(g, b)
	case packed && !i.misled && !g.blameShortGrid(b, copied) && len(i.gaps) < mostNotes:
		i.gaps = append(i.gaps, g)
	}
}

// appends reports whether the kernel may place its results by a counter, and so may rightly have none.
func (l *launch) appends() bool { return !l.Kernel.Oblivious() && l.hasAtomics() }

// unwrittenIn counts the elements in a span of which no byte has been written.
func unwrittenIn(b buffer, span sim.Span) diagnose.Mistake {
	m := diagnose.Mistake{Finding: results.UnwrittenOutput, Buffer: b.name, Length: b.length()}
	for run := range b.Unwritten(span) {
		first, end := (run.From+b.stride-1)/b.stride, run.To/b.stride
		if first >= end {
			continue
		}
		if m.Count == 0 {
			m.First = first
		}
		m.Count, m.Last = m.Count+end-first, end-1
	}
	return m
}

// explainUntouched fails a copy of which nothing was written, unless the rest of the run may yet excuse it.
func (i *inspector) explainUntouched(call *cudart.Call, g *gap, b buffer) {
	if g.user != nil && g.user.site.Status != "" {
		g.addToUser()
		return
	}
	e, first := i.entryOf(g.copy)
	if !first {
		return
	}
	g.Cause = "the copy takes results that nothing wrote"
	if b.element.IsVoid() { // so its elements are only bytes
		g.Buffer, g.Cause = "", fmt.Sprintf("the copy takes %d bytes of %s that nothing wrote", g.Count, b.name)
	}
	h := i.historyOf(g.buffer)
	switch refused := i.refusedLaunch(); {
	case g.user != nil:
		e.possibly("%s, should have written them: it is the last that was given %s", g.user.site.Subject, b.name)
	case h.fill != nil && h.fill.Error != cudart.Success:
		e.cause("%s should have filled %s, and failed", i.source.spellCall(h.fill), b.name)
	case refused != nil:
		e.possibly("%s, should have written them, and never ran", refused.site.Subject)
	default:
		i.early = append(i.early, &earlyCopy{Copy: call.Copy, entry: e, mistake: g.Mistake, name: b.name})
		return
	}
	e.add(g.Mistake)
}

// ignoresPitch reports whether a plain copy has just the bytes of pitched memory's rows, without their padding.
func ignoresPitch(c *cudart.Copy, side cudart.Side) bool {
	a := side.In
	if a == nil || a.Pitch == 0 || side.Offset != 0 || c.Height > 1 || c.Depth > 1 {
		return false
	}
	return a.Width < a.Pitch && a.Pitch < a.Size() && c.Bytes() == a.Size()/a.Pitch*a.Width
}

func spellPitch(b buffer) string {
	return fmt.Sprintf("ignores the pitch: the rows of %s have %d bytes and lie %d apart, which needs cudaMemcpy2D",
		b.name, b.Width, b.Pitch)
}

func (i *inspector) explainPadding(g *gap, b buffer) {
	e, first := i.entryOf(g.copy)
	if first {
		g.Cause = "the copy takes the padding between rows for results"
		e.add(g.Mistake)
		e.possibly("it %s", spellPitch(b))
	}
}

func (g *gap) addToUser() {
	s := g.user.site
	repeats := func(m Mistake) bool { return m.Finding == g.Finding && m.Cause == g.Cause && m.Buffer == g.Buffer }
	g.user.failLate()
	if len(s.Mistakes) < 2*mostMistakes && !slices.ContainsFunc(s.Mistakes, repeats) {
		s.add(g.Mistake)
	}
}

// blameShortGrid fails a launch that wrote just as many elements as it has threads, where there is a sign that it was
// meant for all that are copied. It reports whether it did.
func (g *gap) blameShortGrid(b buffer, copied sim.Span) bool {
	l, length := g.user, copied.To/b.stride
	if l == nil || l.Partial || copied.From != 0 || g.First != l.threads() || g.First+g.Count != length {
		return false
	}
	text := "the grid is too small: " + diagnose.TooFew.Spell(l.threads(), length)
	c, counted := l.countOf(length)
	switch blocks := (length + l.Block[0] - 1) / l.Block[0]; {
	case l.isLinear() && l.endsAt(blocks, g.buffer, copied.To):
		l.site.cause("%s; with %d blocks the kernel's own bounds test ends it at just the last element", text, blocks)
	case counted && l.goesOn(g.buffer):
		l.site.possibly("%s, and %s", text, c)
	default:
		return false
	}
	g.addToUser()
	return true
}

// goesOn reports whether one more block may write to an allocation.
func (l *launch) goesOn(a *sim.Allocation) bool {
	next, err := l.tryLayer(0, l.Grid[0])
	return err != nil || !l.isLinear() || !next.Extents[a].Written.Empty()
}

// endsAt reports whether the last of so many blocks would write up to an offset, and another would do nothing there.
func (l *launch) endsAt(blocks int64, a *sim.Allocation, end int64) bool {
	last, lastErr := l.tryLayer(0, blocks-1)
	after, afterErr := l.tryLayer(0, blocks)
	idle := after.Extents[a].Written.Empty() && !strays(after, a)
	return lastErr == nil && afterErr == nil && last.Extents[a].Written.To == end && !strays(last, a) && idle
}

// judgeGaps adds unwritten results to their kernel's other mistakes, and mentions the rest.
func (i *inspector) judgeGaps(programFailed bool) {
	for _, g := range i.gaps {
		switch {
		case g.user != nil && (g.user.site.Failed() || programFailed && !i.report.Failed()):
			g.addToUser()
		case g.user != nil && slices.Contains(g.user.rewritten, g.buffer) && g.user.wroteOneBlock(g):
			g.addToUser()
			g.user.site.possibly("an index lacks blockIdx: every block writes the same %d elements", g.First)
		case g.user != nil && g.user.overlaps(g):
			g.addToUser()
			g.user.site.possibly("an index is wrong: there is a thread for each element, but some write the same one")
		case g.user != nil && g.user.skips(g):
			c, _ := g.user.countOf(g.copied)
			g.addToUser()
			g.user.site.possibly("an index or a bound is wrong: %s, and only %d are written", c, g.copied-g.Count)
		default:
			i.report.note("%s", fmt.Sprint(g.Mistake.Mistake, ", which is right only if it does not use them"))
		}
	}
}

func (l *launch) wroteOneBlock(g *gap) bool {
	return product(l.Grid) > 1 && g.First == product(l.Block) && g.First+g.Count == g.Last+1
}

// isMeantFor reports whether the launch is told the number of elements that are copied, writes the same ones whatever
// its data, and writes more than the one for each block that a reduction would. No other line may take over from it.
func (l *launch) isMeantFor(g *gap) bool {
	_, counted := l.countOf(g.copied)
	isLast := l.historyOf(g.buffer).user.site == l.site
	return counted && isLast && !l.Partial && l.Kernel.Oblivious() && g.copied-g.Count > product(l.Grid)
}

// overlaps reports whether threads wrote each other's elements in place of their own.
func (l *launch) overlaps(g *gap) bool {
	return slices.Contains(l.rewritten, g.buffer) && l.threads() >= g.copied && l.isMeantFor(g)
}

// skips reports whether the launch leaves out more than borders, and writes more than a result for each warp.
func (l *launch) skips(g *gap) bool {
	const border, summary = 4, 16 // the most that they take, as one part in so many
	const fewest = 64             // elements, under which those shares say nothing
	written := g.copied - g.Count
	return g.copied >= fewest && g.Count*border > g.copied && written*summary > g.copied && l.isMeantFor(g)
}
