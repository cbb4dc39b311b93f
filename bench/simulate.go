package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/internal/stage/record"
	"github.com/twinbench/twinbench/results"
)

// InstructionsFor returns how many a simulator may execute in place of a [Settings.Timeout].
// A count ends a launch at the same place on every machine, as a clock would not.
func InstructionsFor(timeout time.Duration) int64 {
	const perSecond = 5_000_000
	return int64(math.Ceil(cmp.Or(timeout, DefaultTimeout).Seconds() * perSecond))
}

// Simulation is what a simulated device saw of a trial.
type Simulation struct {
	Mistakes     []Mistake // those that the workload allows too
	Causes       []string  // what would explain a failure
	Notes        []string  // what is no mistake
	Instructions int64     // executed, in all launches; see [backend.Limit]
	Sampled      bool      // the case is past the limit, so only some of its groups were run
}

func (s Settings) limit() backend.Limit {
	limit := backend.Limit{Instructions: cmp.Or(s.Instructions, InstructionsFor(s.Timeout))}
	for _, e := range s.Suspects {
		if e.Length > 0 {
			limit.Suspects = append(limit.Suspects, e)
		}
	}
	return limit
}

func (a *active) simulated() bool { return a.Device.Simulated() }

// hardwareFirst returns trials with the simulated ones last. A result that others rest on should be within reach.
func hardwareFirst(trials []*active) []*active {
	return slices.Concat(onHardware(trials), slices.DeleteFunc(slices.Clone(trials), func(a *active) bool {
		return !a.simulated()
	}))
}

func onHardware(trials []*active) []*active {
	return slices.DeleteFunc(slices.Clone(trials), (*active).simulated)
}

// sight adds to a trial's outcome what its simulator has seen, if it has one.
func (a *active) sight() {
	simulator := a.job.Device.Simulator()
	if simulator == nil {
		return
	}
	addresses := map[string]uint64{}
	for _, b := range a.job.Buffers {
		addresses[b.Name] = simulator.Address(b.Memory)
	}
	job := a.job.Description
	seen := diagnose.Sightings(simulator.Seen(), job, addresses)
	if earlier := a.outcome.Simulation; earlier != nil {
		earlier.Instructions += seen.Instructions
		return
	}
	a.outcome.Simulation = &seen
	a.outcome.Caveats = append(a.outcome.Caveats, seen.Notes...)
	var counted []diagnose.Mistake
	for _, m := range seen.Mistakes {
		if diagnose.IsAllowed(job, m) {
			a.mention(m)
		} else {
			counted = append(counted, m)
		}
	}
	a.fail(diagnose.WithBarrierRace(counted))
}

// settleSimulated is [measurement.settle] for the ways in which a simulator stops. It reports whether err is one.
func (m *measurement) settleSimulated(a *active, err error) bool {
	var status results.Status
	switch {
	case errors.Is(err, backend.ErrAborted):
		status = results.Fault
	case errors.Is(err, backend.ErrDeadlock):
		status = results.Timeout
	case errors.Is(err, backend.ErrUnfinished) && m.settings.Instructions == 0:
		status = results.Timeout
		err = fmt.Errorf("%w, which stands for the timeout of %s", err, m.settings.Timeout)
	case errors.Is(err, backend.ErrUnfinished), errors.Is(err, backend.ErrSampled):
		status = results.Skipped
		a.outcome.Simulation.Sampled = true
	case errors.Is(err, backend.ErrCannotLaunch) && a.simulated():
		status = results.Skipped
	default:
		return false
	}
	if status == results.Skipped && !a.live() { // what it saw before it stopped still counts
		a.outcome.Caveats = append(a.outcome.Caveats, err.Error())
	} else {
		a.end(status, err.Error())
	}
	return true
}

// addSimulation gives an outcome what a simulator saw, and a failure the causes among that.
func (o *Outcome) addSimulation(ended *record.Outcome) {
	seen := ended.Simulation
	if seen == nil {
		return
	}
	o.Simulation = &Simulation{
		Causes: seen.Causes, Notes: seen.Notes, Instructions: seen.Instructions, Sampled: seen.Sampled,
	}
	for _, m := range seen.Mistakes {
		o.Simulation.Mistakes = append(o.Simulation.Mistakes, Mistake(m))
	}
	if o.Row.Status.Failed() {
		for _, cause := range seen.Causes {
			o.AddCause(cause)
		}
	}
}
