package diagnose

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

const geometryAdvice = "give the work-items needed as the global size, or divide them by the local size and round up"

// geometryCause looks for a launch of too many or too few work-items.
func (t Trial) geometryCause(step workload.Step) string {
	if step.Transfer != nil {
		return ""
	}
	launched, needed := step.Geometry.Launched().Product(), t.needed(step)
	if t.launchesFarTooMany(step, needed) {
		return fmt.Sprintf("the grid launches %d times the work-items needed (%d for %d); %s",
			launched/needed, launched, needed, geometryAdvice)
	}
	tail, unwritten := t.mistake(results.UnwrittenOutput)
	if unwritten && step.Needed == nil && tail.First == launched && tail.Count == tail.Length-launched {
		needed = tail.Length
	}
	switch {
	case launched < needed && t.Status == results.Wrong:
		return fmt.Sprintf("the last %d work-items were never launched (%d of %d were); %s",
			needed-launched, launched, needed, geometryAdvice)
	case launched > needed && t.overranBySpareItems(step, needed):
		return fmt.Sprintf("the size was rounded up from %d to %d work-items, and the kernel has no bounds test",
			needed, launched)
	}
	return ""
}

// needed returns the work-items that a step needs. Where it does not
// say, the sign of too many is exactly one group for each element of an output.
func (t Trial) needed(step workload.Step) int64 {
	if step.Needed != nil {
		return step.Needed.Product()
	}
	g := step.Geometry
	needed, group := g.Global.Product(), g.Local.Product()
	for _, arg := range step.Args {
		b := t.Job.Buffer(arg.Buffer)
		if b.Output() && group > 1 && g.Launched().Product() == (backend.Dims{b.Count, group}).Product() {
			needed = b.Count
		}
	}
	return needed
}

func (t Trial) launchesFarTooMany(step workload.Step, needed int64) bool {
	g := step.Geometry
	group := g.Local.Product()
	rounded := backend.CeilDiv(needed, group) * group
	_, overran := t.mistake(results.OutOfBoundsWrite)
	_, overread := t.mistake(results.OutOfBoundsRead)
	strayed := overran || overread || t.Status != results.Wrong
	return strayed && g.Launched().Product() >= 2*rounded && needed != g.Global.Product()
}

// overranBySpareItems reports whether an overrun is just what the work-items past the needed ones would write.
func (t Trial) overranBySpareItems(step workload.Step, needed int64) bool {
	overrun, overran := t.mistake(results.OutOfBoundsWrite)
	if !overran || overrun.First != overrun.Length || overrun.Length%needed != 0 {
		return false
	}
	return overrun.Last+1 == reach(step)*(overrun.Length/needed)
}

// reach returns how many elements a launch would cover if its
// work-items indexed an array of the needed shape without a bounds test.
func reach(step workload.Step) int64 {
	shape := step.Needed
	if shape == nil {
		shape = step.Geometry.Global
	}
	last, stride := int64(0), int64(1)
	for axis, launched := range step.Geometry.Launched() {
		last += (launched - 1) * stride
		stride *= shape.At(axis)
	}
	return last + 1
}
