package bench

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// addCauses adds to failed outcomes the causes that their evidence supports.
func addCauses(trials []Trial, outcomes []Outcome) {
	for i, t := range trials {
		o := &outcomes[i]
		if !o.Row.Status.Failed() || o.Row.Status == results.BuildError {
			continue
		}
		if job, err := t.Workload.Describe(t.Case, t.Device); err == nil {
			for _, step := range job.Steps {
				o.AddCause(geometryCause(step, job, o))
			}
			o.AddCause(indexCause(job, o))
		}
		if o.Warning != "" {
			o.AddCause("the compiler warned: " + o.Warning)
		}
	}
	onlyValues := func(o Outcome) bool {
		return o.Row.Reference == results.Mismatch && slices.Equal(o.Row.Findings, []results.Finding{results.WrongValue})
	}
	for i, o := range outcomes[1:] {
		if onlyValues(outcomes[0]) && onlyValues(o) && (o.Row.Parity == results.Exact || o.Row.Parity == results.Close) {
			cause := "the devices agree with each other but not with the reference, so the kernels share a mistake or the reference has one"
			if o.Row.Backend != outcomes[0].Row.Backend {
				cause = "the APIs" + cause[len("the devices"):]
			}
			outcomes[0].AddCause(cause)
			outcomes[1+i].AddCause(cause)
		}
	}
}

// AddCause adds a cause to the outcome and to its row's message.
func (o *Outcome) AddCause(cause string) {
	if cause != "" && !slices.Contains(o.Causes, cause) {
		o.Causes = append(o.Causes, cause)
		o.Row.Note(cause)
	}
}

func (o *Outcome) mistake(finding results.Finding) (Mistake, bool) {
	i := slices.IndexFunc(o.Mistakes, func(m Mistake) bool { return m.Finding == finding && m.Buffer != "" })
	if i < 0 {
		return Mistake{}, false
	}
	return o.Mistakes[i], true
}

// geometryCause looks for a launch of too many or too few work-items.
func geometryCause(step workload.Step, job *workload.Job, o *Outcome) string {
	if step.Transfer != nil {
		return ""
	}
	g := step.Geometry
	launched, needed, group := g.Launched().Product(), g.Global.Product(), g.Local.Product()
	if step.Needed != nil {
		needed = step.Needed.Product()
	}
	overrun, overran := o.mistake(results.OutOfBoundsWrite)
	_, overread := o.mistake(results.OutOfBoundsRead)
	for _, arg := range step.Args {
		// Without a count of what is needed, the sign is exactly one group for each element of an output.
		if b := job.Buffer(arg.Buffer); step.Needed == nil && b.Output() && group > 1 && launched == (backend.Dims{b.Count, group}).Product() {
			needed = b.Count
		}
	}
	const advice = "give the work-items needed as the global size, or divide them by the local size and round up"
	if rounded := backend.CeilDiv(needed, group) * group; launched >= 2*rounded && needed != g.Global.Product() && (overran || overread || o.Row.Status != results.Wrong) {
		return fmt.Sprintf("the grid launches %d times the work-items needed (%d for %d); %s", launched/needed, launched, needed, advice)
	}
	if tail, ok := o.mistake(results.UnwrittenOutput); ok && step.Needed == nil && tail.First == launched && tail.Count == tail.Length-launched {
		needed = tail.Length
	}
	switch {
	case launched < needed && o.Row.Status == results.Wrong:
		return fmt.Sprintf("the last %d work-items were never launched (%d of %d were); %s", needed-launched, launched, needed, advice)
	case launched > needed && overran && overrun.First == overrun.Length && overrun.Length%needed == 0 && overrun.Last+1 == reach(step)*(overrun.Length/needed):
		return fmt.Sprintf("the size was rounded up from %d to %d work-items, and the kernel has no bounds test", needed, launched)
	}
	return ""
}

// reach returns how many elements a launch would cover if its work-items indexed an array of the needed shape without a bounds test.
func reach(step workload.Step) int64 {
	shape, last, stride := step.Needed, int64(0), int64(1)
	if shape == nil {
		shape = step.Geometry.Global
	}
	for axis, launched := range step.Geometry.Launched() {
		last, stride = last+(launched-1)*stride, stride*shape.At(axis)
	}
	return last + 1
}

// indexCause looks for errors that start where an index runs out of bits.
func indexCause(job *workload.Job, o *Outcome) string {
	for _, limit := range []struct {
		power int
		where string
	}{{31, "where a 32-bit index overflows"}, {24, "where a float stops holding every whole number; is a size or an index a float?"}} {
		edge := int64(1) << limit.power
		for _, m := range o.Mistakes {
			switch past := m.Length - edge; {
			case m.Finding != results.WrongValue && m.Finding != results.UnwrittenOutput || past <= 0:
			case m.First >= edge && m.First < edge+4:
				return fmt.Sprintf("the errors start at element 2^%d, %s", limit.power, limit.where)
			case past < m.Length/4 && m.Count >= past/4 && m.Count <= past: // a kernel that moves elements moves the errors too
				return fmt.Sprintf("the errors match in number the %d elements past 2^%d, %s", past, limit.power, limit.where)
			}
		}
		if i := slices.IndexFunc(job.Buffers, func(b workload.Buffer) bool { return b.Count > edge }); i >= 0 && limit.power == 31 && o.Row.Status == results.Fault {
			return fmt.Sprintf("%s goes past element 2^31, %s", job.Buffers[i].Name, limit.where)
		}
	}
	return ""
}
