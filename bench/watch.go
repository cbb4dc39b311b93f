package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// sightings is what NVML showed of a card while a run was timed.
type sightings struct {
	last      time.Time
	lowestMHz int64
	slowdowns []string
}

// look reads the card's state after a round, but not so often that it would slow the rounds.
func (r *run) look() {
	seen := &r.seen
	if r.station.card == nil || time.Since(seen.last) < 10*time.Millisecond {
		return
	}
	mhz, slowdowns := r.station.card.Clock()
	if seen.last = time.Now(); seen.lowestMHz == 0 || mhz < seen.lowestMHz {
		seen.lowestMHz = mhz
	}
	seen.slowdowns = slices.Compact(slices.Sorted(slices.Values(append(seen.slowdowns, slowdowns...))))
}

// reportSightings flags a row whose card was throttled or shared.
func (r *run) reportSightings() {
	row, seen := r.row(), r.seen
	if r.station.card == nil {
		return
	}
	if row.ClockMHz = (results.Figure{Value: float64(seen.lowestMHz), Valid: seen.lowestMHz > 0}); seen.slowdowns != nil {
		row.Note(fmt.Sprintf("throttled to %d MHz by %s", seen.lowestMHz, strings.Join(seen.slowdowns, " and ")))
	}
	if others := r.station.card.OtherUsers(); others > 0 {
		row.Note(fmt.Sprintf("shared: the card had %s", units.Count(others, "other user")))
	}
}

// watchdogLimit is the shortest time after which a display's watchdog ends a kernel: Windows'.
const watchdogLimit = 2 * time.Second

// work returns a measure of a job's length, which compares only with others of its variant.
func (r *run) work() (work float64) {
	for _, s := range r.job.Steps {
		work += float64(s.Geometry.Global.Product())
	}
	return max(work, r.job.Bytes, r.job.Flops)
}

// warnOfWatchdog predicts a launch's time from the variant's last case, or else from more than the card can do.
func (r *run) warnOfWatchdog() {
	d := r.Device
	if !d.Watchdog {
		return
	}
	const mostFlopsPerClock = 256
	seconds := max(r.job.Flops/float64(max(d.ComputeUnits*d.ClockMHz, 1))/1e6/mostFlopsPerClock, r.station.paces[r.Origin+" "+r.Case.Variant]*r.work())
	if seconds /= float64(len(r.job.Steps)); seconds > watchdogLimit.Seconds()*0.8 {
		r.engine.notify(fmt.Sprintf("warning: %s drives a display, whose watchdog may end a kernel after %s; %s %s at size %s is likely to take %.1f s or more",
			d.ID, watchdogLimit, r.workload.Name, r.Case.Variant, r.Case.Size, seconds))
	}
}

// notePace remembers the seconds that a unit of the run's work took.
func (r *run) notePace() {
	if r.launched > time.Millisecond { // a shorter launch is mostly overhead, which does not grow
		r.station.paces[r.Origin+" "+r.Case.Variant] = r.launched.Seconds() / r.work()
	}
}
