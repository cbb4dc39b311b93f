package timing

import (
	"fmt"
	"io/fs"
	"time"

	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// The cores' idle time is counted in ticks, so it is read over at least shortestWatch. For a shorter
// timing the watch starts earlier, but by no more than longestLead, or else it goes on afterwards.
const (
	shortestWatch = 10 * tickLength
	longestLead   = time.Second
)

// coreWatch follows the use of the host's cores from one subject to the next.
type coreWatch struct {
	root    fs.FS
	history []usage // oldest first
}

// look reads the totals, and remembers them.
func (w *coreWatch) look() usage {
	now := readUsage(w.root)
	for len(w.history) > 0 && now.at.Sub(w.history[0].at) > longestLead {
		w.history = w.history[1:]
	}
	w.history = append(w.history, now)
	return now
}

// span returns two readings that enclose a timing and lie far enough apart.
func (w *coreWatch) span(start, end usage) (from, to usage) {
	from = start
	for i := len(w.history) - 1; i >= 0 && end.at.Sub(from.at) < shortestWatch; i-- {
		if w.history[i].at.Before(from.at) {
			from = w.history[i]
		}
	}
	missing := shortestWatch - end.at.Sub(from.at)
	if missing <= 0 {
		return from, end
	}
	time.Sleep(missing)
	return from, w.look()
}

// coresProbe notices other work on the cores of a device that is the host's CPU.
type coresProbe struct {
	watch *coreWatch
	start usage
}

func (coresProbe) afterRound() {}

func (p coresProbe) read(r *Readings) []diagnose.Doubt {
	if p.start.counted == 0 || p.start.ran == 0 {
		return nil
	}
	end := p.watch.look()
	c := competition{
		others:    othersShare(p.watch.span(p.start, end)),
		waiting:   shareLost(end.waited-p.start.waited, end.ran-p.start.ran),
		throttled: shareLost(end.throttled-p.start.throttled, end.ran-p.start.ran),
	}
	r.Disturbance = results.Of(c.disturbance())
	if r.Disturbance.Value < results.MinDisturbance {
		return nil
	}
	return []diagnose.Doubt{{Caveat: results.Disturbed, Text: "disturbed: " + c.String()}}
}

// competition is what stood between a subject and its cores, in shares of 0 to 1.
type competition struct {
	others    float64 // of the cores' time, taken by other processes or the hypervisor
	waiting   float64 // of the time that this process wanted a core
	throttled float64 // likewise
}

// disturbance returns the share of a time that may be owed to the competition, in hundredths.
func (c competition) disturbance() float64 {
	queued := min(c.waiting, c.others) // the threads of one process also wait for each other
	beside := c.others / 2             // a busy neighbour can halve a core's speed, with no wait at all
	return min(float64(int(100*max(queued, beside, c.throttled))), 99) / 100
}

func (c competition) String() string {
	if c.throttled > c.others {
		return fmt.Sprintf("a CPU quota held the process back %.0f%% of the time", 100*c.throttled)
	}
	return fmt.Sprintf("other work took %.0f%% of the cores", 100*c.others)
}

// othersShare returns the share of the cores' time that was neither idle nor this process's.
func othersShare(from, to usage) float64 {
	if to.counted == from.counted || to.cores != from.cores {
		return 0
	}
	capacity := to.at.Sub(from.at) * time.Duration(to.cores)
	own := max(to.ran-from.ran, 0) + to.reaped - from.reaped
	others := capacity - (to.idle - from.idle) - own - tickLength // which rounding may have cost the idle time
	return min(max(others.Seconds()/capacity.Seconds(), 0), 1)
}

func shareLost(lost, used time.Duration) float64 {
	if lost <= 0 {
		return 0
	}
	return lost.Seconds() / (lost + max(used, 0)).Seconds()
}
