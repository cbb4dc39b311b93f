package bench

import "github.com/twinbench/twinbench/internal/stage/diagnose"

// remark adds to a trial's outcome how it was launched, and how its loops compare with those of its case's other trials.
func (a *active) remark(trials []*active) {
	o := &a.outcome
	remarks, doubts := diagnose.Loops(a.job.Loops())
	o.Caveats = append(o.Caveats, remarks...)
	o.Caveats = append(o.Caveats, a.job.Remarks(o.Status != "" && o.Status.Failed())...)
	o.Doubts = append(o.Doubts, doubts...)
	for _, other := range trials {
		if other.job != nil {
			o.Doubts = append(o.Doubts, diagnose.UnequalLoops(a.job.Loops(), other.job.Loops(), other.Device.ID)...)
		}
	}
}
