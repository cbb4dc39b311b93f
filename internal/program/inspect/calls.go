package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/results"
)

// refusal is a call that failed, and that the program may have meant to try.
type refusal struct {
	*cudart.Call
	launch *launch // or nil
	misled bool
}

// largestCard is more memory than any card has.
const largestCard = 1 << 39

// mostRefusals bounds those that are kept of a program that goes on failing.
const mostRefusals = 1000

func (i *inspector) noteFailure(c *cudart.Call) {
	if c.Freed != nil || strings.HasPrefix(c.Name, "cudaMemcpy") || strings.HasPrefix(c.Name, "cudaMemset") {
		i.failCall(c)
		return
	}
	if c.Error == cudart.MemoryAllocation && c.Wanted < largestCard {
		i.report.note("%s was refused: %s", i.source.spellCall(c), c.Reason)
		i.outOfMemory, i.misled = true, true
		return
	}
	r := refusal{Call: c, misled: i.misled}
	if c.Launch != nil {
		r.launch = i.launchOf(c.Launch)
	}
	if len(i.refusals) < mostRefusals {
		i.refusals = append(i.refusals, r)
	}
}

// notePassedOn mentions what a fault keeps from running.
func (i *inspector) notePassedOn(c *cudart.Call) {
	if l := c.Origin.Launch; l != nil && l.Fault != cudart.Success {
		i.faulted = true
		i.report.note("as on a card, the calls after that launch of %s fail with %s, so the rest was not checked",
			kernelName(l.Symbol), l.Fault)
	}
}

func (i *inspector) failCall(c *cudart.Call) {
	e, first := i.entryOf(i.source.spellCall(c))
	if !first {
		return
	}
	m := failedCall(c)
	if c.Freed != nil && c.Freed.In != nil {
		m.Origin = i.hostBuffer(c.Freed.In).origin
	}
	e.add(m)
}

// judgeRefusals fails the calls that a program did not recover from, and mentions the rest.
func (i *inspector) judgeRefusals(programFailed bool) {
	for _, r := range i.refusals {
		switch {
		case r.launch != nil && (!r.Fetched || programFailed || !i.hasRun(r.launch.Symbol)):
			r.failLaunch()
		case r.launch != nil:
			i.report.note("%s, failed, and the program saw that: %s", r.launch.site.Subject, r.Reason)
		case programFailed && r.Call == i.refusals[len(i.refusals)-1].Call:
			e, _ := i.entryOf(i.source.spellCall(r.Call))
			e.Doubtful = r.misled
			e.add(failedCall(r.Call))
		default:
			i.report.note("%s: %s", i.source.spellCall(r.Call), failedCall(r.Call).Cause)
		}
	}
}

func (i *inspector) hasRun(symbol string) bool {
	for _, s := range i.sites {
		if s.symbol == symbol && s.Launches > 0 {
			return true
		}
	}
	return false
}

func (r refusal) failLaunch() {
	l, s := r.launch, r.launch.site
	if slices.ContainsFunc(s.Mistakes, func(m Mistake) bool { return m.Finding == results.FailedCall }) {
		return
	}
	if s.Status == "" {
		s.Doubtful = r.misled
		s.Geometry.Local = nil
	}
	m := failedCall(r.Call)
	m.Cause = fmt.Sprintf("the launch of %s never ran: %s", spellGeometry(axesOf(l.Grid), axesOf(l.Block)), m.Cause)
	s.add(m)
	if !r.Fetched {
		s.Reasons = addOnce(s.Reasons, "the launch failed unnoticed: no cudaGetLastError follows it")
	}
	switch {
	case slices.Contains(l.Grid[:], 0):
		s.possibly("the grid is rounded down to 0: for n work-items, launch (n + block - 1) / block blocks")
	case product(l.Block) > sim.MaxThreads && product(l.Grid) <= sim.MaxThreads && product(l.Grid)%32 == 0:
		s.possibly("the grid and the block are swapped: the number of blocks comes first")
	}
}

// axesOf leaves out the last axes, where they are 1.
func axesOf(d sim.Dim3) []int64 { return geometryOf(sim.Dim3{1, 1, 1}, d).Local }

// noteStatus fails a program that says it has failed, unless something else explains that.
func (i *inspector) noteStatus(status int) {
	text := fmt.Sprintf("it ended with status %d", status)
	switch {
	case i.report.Failed():
	case i.outOfMemory:
		i.report.Uncovered = text + ", after the simulator had no memory for it"
	case i.partial:
		i.report.note("the program's failure may be owed to the values that a sample left wrong: %s", text)
	case i.report.ran() == 0:
		i.report.Uncovered = text + " before any launch; its own arguments go after --"
	default:
		e, _ := i.entryOf("the program")
		e.end(results.Fault, text+", though no bad access was seen")
	}
}

func (i *inspector) noteCrash(outcome cudart.Outcome) {
	if outcome.Signal == "SIGABRT" && i.faulted && i.report.Failed() { // as Thrust answers an error
		i.report.note("the program aborted after that")
		return
	}
	crash := outcome.Crash
	if crash == nil {
		crash = &cudart.Crash{}
	}
	e, _ := i.entryOf("the host's code" + i.source.at(crash.Stack))
	e.end(results.Fault, "the program was ended by "+outcome.Signal)
	a := crash.Pointer.In
	switch {
	case a == nil && i.report.ran() == 0:
		e.possibly("it needs arguments or files that it did not get; its own arguments go after --")
	case a == nil:
	case a.OnHost() && a.Freed():
		e.cause("the host used memory that was freed: %s", i.hostBuffer(a).origin)
	case a.OnHost():
		e.cause("the host went outside its memory, to byte %d: %s", crash.Pointer.Offset, i.hostBuffer(a).origin)
	default:
		b := i.hostBuffer(a)
		e.cause("the host dereferenced a device pointer, whose data only a kernel or cudaMemcpy can reach")
		e.Reasons = addOnce(e.Reasons, b.origin)
	}
}

// refusedLaunch returns the first launch that never ran, or nil.
func (i *inspector) refusedLaunch() *launch {
	for _, r := range i.refusals {
		if r.launch != nil {
			return r.launch
		}
	}
	return nil
}
