package bench

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

const (
	roundLength = time.Millisecond // what a round aims at on one device
	roundLimit  = 25               // the most samples that the rule puts in a round
	shortKernel = 50               // microseconds
	roundsLimit = 200              // past this many rounds, an interval hardly narrows
)

// pace is what a run's first launches showed.
type pace struct {
	sample time.Duration // one sample, with its flush and gate
	host   float64       // microseconds for the host to queue the job
	gate   time.Duration
}

// stopRule decides how many samples to take.
type stopRule struct {
	Settings
	perRound, warmUp int
}

// newStopRule sizes rounds for devices that take cost for one sample each.
func newStopRule(s Settings, cost time.Duration, devices int) stopRule {
	cost = max(cost, 1)
	affordable := int(s.Budget / (2 * results.MinRounds) / cost) // in a round, to spend half the budget on the first interval
	rule := stopRule{Settings: s, perRound: min(max(int(roundLength*time.Duration(devices)/cost), 3), roundLimit, max(affordable, 1))}
	if devices > 1 && affordable > 3 {
		rule.warmUp = 1 // the first launch after another context's pays for the switch
	}
	return rule
}

// next returns the samples to take in the next round, or 0 to stop.
func (rule stopRule) next(timings []results.Timing, spent time.Duration) int {
	rounds := len(timings[0].RoundMedians)
	if rule.Samples > 0 {
		left := min(rule.Samples, max(results.MinRounds, min(rule.Samples/roundLimit, roundsLimit))) - rounds
		if left <= 0 {
			return 0
		}
		return (rule.Samples - len(timings[0].Samples)) / left
	}
	if rounds > 0 && (spent >= rule.Budget || rounds >= roundsLimit || rule.precise(timings)) {
		return 0
	}
	// Rounds lengthen as they go on, so that a long budget buys precision before the rounds run out.
	return rule.perRound << min(rounds/25, 6)
}

// precise reports whether every median, and every ratio to the first, is known as well as was asked or as the timer allows.
func (rule stopRule) precise(timings []results.Timing) bool {
	for _, t := range timings {
		if !rule.preciseMedian(t) {
			return false
		}
		if ratio, ok := t.RatioTo(timings[0]); ok && ratio.HalfWidth() > max(rule.Precision, tick(t), tick(timings[0])) {
			return false
		}
	}
	return true
}

func (s Settings) preciseMedian(t results.Timing) bool {
	median := t.Median()
	return median.Bounded && median.HalfWidth() <= max(s.Precision, tick(t))
}

// tick returns the timer's step as a share of the median.
func tick(t results.Timing) float64 { return t.Resolution / results.Median(t.RoundMedians) }

// sample times the live runs in rounds. One device is drained before the next
// starts, and the order reverses each round, so that drift favours none.
func (e *engine) sample(runs []*run) error {
	if err := each(runs, (*run).findPace); err != nil {
		return err
	}
	var cost time.Duration
	for _, r := range runs {
		cost += r.pace.sample
	}
	rule, start := newStopRule(e.settings, cost, len(runs)), time.Now()
	turns := slices.Clone(runs)
	for {
		var timings []results.Timing
		for _, r := range runs {
			if r.live() {
				timings = append(timings, r.timing)
			}
		}
		if len(timings) == 0 {
			return nil
		}
		count := rule.next(timings, time.Since(start))
		if err := e.ctx.Err(); count == 0 || err != nil {
			return err
		}
		if err := each(turns, func(r *run) error {
			times, _, err := r.take(count, rule.warmUp)
			if err == nil {
				r.timing.AddRound(times)
				r.look()
			}
			return err
		}); err != nil {
			return err
		}
		// A turn of its own starts the floor's samples as the kernel's start: after the other device's.
		if err := each(turns, func(r *run) error { return r.sampleFloor(count, rule.warmUp) }); err != nil {
			return err
		}
		if !slices.ContainsFunc(runs, func(r *run) bool { return r.live() && !r.losing() }) {
			return nil
		}
		slices.Reverse(turns)
	}
}

// sampleFloor times the empty kernel beside a short kernel's first rounds, since on a GPU
// the floor drifts by a share of such a kernel that matters. A search's screening does without.
func (r *run) sampleFloor(timed, untimed int) error {
	s := r.station
	if s.info.Kind == backend.CPU || r.DropAboveUS > 0 || len(r.timing.RoundMedians) > 2*results.MinRounds || r.timing.RoundMedians[0] > shortKernel {
		return nil
	}
	times, _, err := s.take(nil, []backend.Command{s.harness.Empty()}, r.engine.settings.Cache, r.pace.gate, min(timed, roundLimit), untimed)
	r.floors = append(r.floors, times...)
	return err
}

// losing reports whether a run's first round has shown that it is of no interest.
func (r *run) losing() bool {
	return r.DropAboveUS > 0 && len(r.timing.RoundMedians) == 1 && len(r.timing.Samples) > 0 && slices.Min(r.timing.Samples) > r.DropAboveUS
}

func (r *run) take(timed, untimed int) (times, host []float64, err error) {
	r.launching(timed + untimed)
	return r.station.take(r.restore(), r.commands, r.engine.settings.Cache, r.pace.gate, timed, untimed)
}

// findPace warms the kernel up with untimed launches, which also show the host's cost and so how long a gate must be.
func (r *run) findPace() error {
	if err := r.calibrate(); err != nil {
		return err
	}
	r.timing.Resolution, r.pace = r.station.clock.resolution, pace{sample: r.launched, gate: shortestGate}
	if r.launched > r.engine.settings.Budget/20 {
		r.pace.gate *= time.Duration(len(r.commands))
		return nil // too long to repeat for this, and for the host's latency to matter
	}
	count, start := int(min(max(roundLength/max(r.launched, 1), 1), 15)), time.Now()
	_, host, err := r.take(0, count)
	if err != nil {
		return err
	}
	r.pace.sample, r.pace.host = time.Since(start)/time.Duration(count), results.Median(host)
	if r.staging == nil { // queueing a transfer waits for it
		r.pace.gate = max(shortestGate, time.Duration(3*r.pace.host*float64(time.Microsecond)))
	}
	return nil
}

// reportTiming fills the row's columns from the samples, with any caveats.
func (r *run) reportTiming() {
	row, settings := r.row(), r.engine.settings
	row.SetTiming(r.timing)
	median, floor := r.timing.Median(), r.station.clock.floors[settings.Cache]
	if len(r.floors) >= results.MinRounds {
		floor = results.Median(r.floors)
	}
	row.FloorUS = results.Of(floor)
	row.HostUS = results.Figure{Value: r.pace.host / float64(len(r.commands)), Valid: r.pace.host > 0}
	rate := func(amount float64) results.Figure {
		if perNanosecond := amount / median.Value / 1e3; amount > 0 && !math.IsInf(perNanosecond, 0) {
			return results.Of(perNanosecond)
		}
		return results.Figure{}
	}
	row.GBPerS, row.GFLOPPerS = rate(r.job.Bytes), rate(r.job.Flops)
	switch {
	case r.losing():
		row.Note("dropped after one round, being far slower than the best")
	case !median.Bounded:
		row.Note(fmt.Sprintf("no interval: it needs %d rounds, and there were %d", results.MinRounds, len(r.timing.RoundMedians)))
	case settings.Samples == 0 && !settings.preciseMedian(r.timing):
		row.Note(fmt.Sprintf("noisy: ±%.1f%% when the budget ran out", 100*median.HalfWidth()))
	}
	if median.Value < 2*floor {
		row.Note("launch-bound: an empty kernel takes over half of this time")
	}
}
