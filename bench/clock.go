package bench

import (
	"math"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

// clock is what is known of a device's timer, in microseconds.
type clock struct {
	resolution float64
	gateTurn   float64 // one turn of the gate kernel
	floors     map[Cache]float64
}

// shortestGate covers the host's time to queue a launch and its events, on a quiet machine.
const shortestGate = 30 * time.Microsecond

// calibrate measures, once for each device, the timer's step and the gate's speed, and the floor for the cache state in use.
func (r *run) calibrate() error {
	s, cache := r.station, r.engine.settings.Cache
	r.doing("calibrating the timer", compileLimit)
	if s.clock == nil {
		// Gates of slowly growing length land on neighbouring ticks of the timer.
		const gates, base = 48, 4000
		for i := range int64(gates) {
			if err := s.Time(s.harness.Gate(base + 2*i)); err != nil {
				return err
			}
		}
		times, err := s.Finish()
		if err != nil {
			return err
		}
		slices.Sort(times)
		s.clock = &clock{resolution: resolution(times), gateTurn: max(microseconds(times[0])/base, 1e-4), floors: map[Cache]float64{}}
	}
	if _, known := s.clock.floors[cache]; known {
		return nil
	}
	count := 100
	if s.info.Kind == backend.CPU {
		count = 15 // flushing a CPU's cache is slow
	}
	times, _, err := s.take(nil, []backend.Command{s.harness.Empty()}, cache, shortestGate, count, 0)
	if err == nil {
		s.clock.floors[cache] = results.Median(times)
	}
	return err
}

// resolution returns the smallest step between sorted times, or 1 µs if they are all alike.
func resolution(times []time.Duration) float64 {
	step := time.Duration(math.MaxInt64)
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; gap > 1 { // 1 ns can come from rounding alone
			step = min(step, gap)
		}
	}
	if step == math.MaxInt64 {
		return 1
	}
	return microseconds(step)
}

// flushBytes returns how much to write to empty a device's cache. NVIDIA's
// OpenCL understates the cache, so both APIs write at least what any card so far needs.
func flushBytes(d backend.Info) int64 {
	const generous = 128 << 20
	return min(max(2*d.CacheBytes, generous), d.MemoryBytes/16, d.MaxAllocBytes)
}

// take queues untimed and then timed samples, and waits for them. A sample is:
// restore, flush, gate, launch. The gate keeps the device busy until the launch
// is queued behind it, so that the host's latency stays out of the device's timer.
// It returns the times of the timed samples, and the host's time to queue each untimed one.
func (s *station) take(restore, commands []backend.Command, cache Cache, gate time.Duration, timed, untimed int) (times, host []float64, err error) {
	setup := slices.Clone(restore)
	if cache == Cold {
		if s.flush == nil {
			if s.flush, err = s.Alloc(flushBytes(s.info)); err != nil {
				return nil, nil, err
			}
		}
		setup = append(setup, s.harness.Fill(s.flush, 0))
	}
	if s.info.Kind != backend.CPU { // whose timer starts when the kernel does
		setup = append(setup, s.harness.Gate(int64(microseconds(gate)/s.clock.gateTurn)))
	}
	for i := range untimed + timed {
		if err := s.Queue(setup...); err != nil {
			return nil, nil, err
		}
		if start := time.Now(); i < untimed {
			err = s.Queue(commands...)
			host = append(host, microseconds(time.Since(start)))
		} else {
			err = s.Time(commands...)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	durations, err := s.Finish()
	for _, d := range durations {
		times = append(times, microseconds(d))
	}
	return times, host, err
}
