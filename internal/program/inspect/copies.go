package inspect

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// entryOf returns the entry of a call of the host's, and counts the call as a failure. It reports whether that is its
// first.
func (i *inspector) entryOf(subject string) (e *Entry, first bool) {
	e = i.calls[subject]
	if e == nil {
		e = &Entry{Subject: subject, Doubtful: i.misled}
		i.calls[subject] = e
		i.report.Entries = append(i.report.Entries, e)
	}
	e.Failures++
	return e, e.Failures == 1
}

func spanOf(c *cudart.Copy, side cudart.Side) sim.Span {
	return sim.Span{From: side.Offset, To: side.Offset + c.Reach(side)}
}

func (i *inspector) noteCopy(call *cudart.Call) {
	c := call.Copy
	i.source.meet(call.Stack)
	failed := call.Error != cudart.Success
	if to := c.To.In; to != nil {
		h := i.historyOf(to.Allocation)
		if !failed && !c.Fill && c.From.In == nil && h.fill == nil && h.user != nil {
			i.overwrite = call
		}
		h.fill = call
		if !failed {
			h.filled = h.filled.Join(spanOf(c, c.To))
			i.mend(to.Allocation, spanOf(c, c.To))
		}
	}
	if failed || c.Problem != "" || i.overrunsHost(call) {
		i.explainCopy(call)
	}
	toHost := c.To.In == nil || c.To.In.OnHost()
	if !failed && toHost && c.From.In != nil && !c.From.In.OnHost() && c.Bytes() > 0 {
		i.overwrite = nil
		i.noteReplacement(call)
		i.noteResults(call)
		i.noteShortCopy(call)
		i.misled = i.misled || i.partial
	}
}

func (i *inspector) explainCopy(call *cudart.Call) {
	e, first := i.entryOf(i.source.spellCall(call))
	if !first {
		return
	}
	if call.Copy.Problem == cudart.WrongWay {
		i.explainDirection(e, call)
	} else {
		i.explainSide(e, call, 0)
		i.explainSide(e, call, 1)
	}
	if e.Status == "" && call.Error != cudart.Success {
		e.add(failedCall(call))
	}
}

func failedCall(c *cudart.Call) Mistake {
	text := fmt.Sprintf("it fails with %s (%s)", c.Error, c.Error.Text())
	if c.Reason != "" {
		text += ": " + c.Reason
	}
	return Mistake{Mistake: diagnose.Mistake{Finding: results.FailedCall, Cause: text}}
}

// explainSide adds the mistake of a copy's destination (0) or source (1), if it has one.
func (i *inspector) explainSide(e *Entry, call *cudart.Call, arg int) {
	c := call.Copy
	side, finding, verb := c.To, results.OutOfBoundsWrite, "writes %d bytes to"
	if arg == 1 {
		side, finding, verb = c.From, results.OutOfBoundsRead, "reads %d bytes from"
	}
	span := spanOf(c, side)
	room, host := i.hostRoom(call, arg)
	tooLong := "the copy is too long"
	if c.Fill {
		tooLong = "the fill is too long"
	}
	does := fmt.Sprintf(verb, c.Reach(side))
	m := Mistake{Mistake: diagnose.Mistake{Finding: finding}}
	switch {
	case room > 0 && c.Reach(side) > room:
		m.Cause = fmt.Sprintf("%s: it %s %s %d", tooLong, does, host, room)
	case side.In == nil:
		return
	case side.In.Freed():
		b := i.hostBuffer(side.In)
		m.Cause, m.Origin = fmt.Sprintf("it %s %s, which has been freed", does, b.name), b.origin
	case span.From >= side.In.Size() && span.From > 0:
		b := i.hostBuffer(side.In)
		const format = "it starts past the end: it %s byte %d of %s, which has %d"
		m.Cause, m.Origin = fmt.Sprintf(format, does, span.From, b.name, b.Size()), b.origin
	case span.From < 0 || span.To > side.In.Size():
		b := i.hostBuffer(side.In)
		m.Cause = fmt.Sprintf("%s: it %s %s, which has %d", tooLong, does, b.name, b.Size())
		m.Origin = b.origin
		if span.From != 0 {
			m.Cause += fmt.Sprintf(", starting at byte %d", span.From)
		}
		if times := span.To / max(b.Size(), 1); b.Made != nil && times*b.Size() == span.To && isSizeof(times) {
			e.possibly("a sizeof is missing or wrong, here or in %s: this size is %d times that one",
				i.source.spellCall(b.Made), times)
		}
	default:
		return
	}
	if call.Error != cudart.Success {
		m.Cause += fmt.Sprintf("; so it fails with %s, and does nothing", call.Error)
	}
	e.add(m)
}

// noteShortCopy mentions a copy to the host whose bytes are those of a pointer, or the number of elements that the last
// kernel was given.
func (i *inspector) noteShortCopy(call *cudart.Call) {
	c, a := call.Copy, call.Copy.From.In
	h := i.historyOf(a.Allocation)
	if !h.taken && a.Size() > c.Bytes() { // only the first, as this reads the source
		if name := i.source.pointerAsSize(call); name != "" {
			i.report.note("possibly %s is too short: sizeof(%s) is the %d bytes of a pointer, and the buffer has %d",
				i.source.spellCall(call), name, c.Bytes(), a.Size())
		}
	}
	h.taken = true
	user := h.user
	if user == nil || c.From.Offset != 0 || a.Size()%c.Bytes() != 0 || !isSizeof(a.Size()/c.Bytes()) {
		return
	}
	b := i.hostBuffer(a)
	if n, counted := user.countOf(c.Bytes()); counted && b.length() == n.value {
		i.report.note("possibly %s is too short: it takes %d of the %d bytes of %s%s",
			i.source.spellCall(call), c.Bytes(), b.Size(), b.name, withoutSizeof(c.Bytes(), b.Size(), b.stride))
	}
}

// noteOverwrite mentions a program whose last act is to copy over its results.
func (i *inspector) noteOverwrite() {
	if call := i.overwrite; call != nil {
		i.report.note("possibly %s is the wrong way round: it overwrites %s after its last kernel",
			i.source.spellCall(call), i.hostBuffer(call.Copy.To.In).name)
	}
}

func isSizeof(n int64) bool { return n == 2 || n == 4 || n == 8 || n == 16 }
