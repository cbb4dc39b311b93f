package bench

import "github.com/twinbench/twinbench/internal/stage/diagnose"

// remark adds to a trial's outcome how it was launched, and how its loops compare with the other trials'.
func (m *measurement) remark(a *active, trials []*active) {
	o := &a.outcome
	remarks, doubts := diagnose.Loops(a.job.Loops())
	o.Caveats = append(o.Caveats, remarks...)
	for _, remark := range a.job.Remarks(!a.live() && o.Status.Failed()) {
		o.Caveats = append(o.Caveats, remark)
		if a.live() { // a failed row's message is shown
			m.listener.Notify(a.Workload.Name + ": " + remark)
		}
	}
	o.Doubts = append(o.Doubts, doubts...)
	for _, other := range trials {
		if other.job != nil {
			o.Doubts = append(o.Doubts, diagnose.UnequalLoops(a.job.Loops(), other.job.Loops(), other.Device.ID)...)
		}
	}
}
