package timing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// Readings is what probes showed of a card while a subject was timed. Zero was not read.
type Readings struct {
	LowestClockMHz int64
	Disturbance    results.Figure
}

// A probe watches a card while one subject is timed.
type probe interface {
	afterRound()

	// read fills in the probe's readings, and returns the caveats that they call for.
	read(*Readings) []diagnose.Doubt
}

func (t *timer) newProbes() []probe {
	var probes []probe
	if t.monitor != nil {
		probes = append(probes, &clockProbe{monitor: t.monitor}, usersProbe{monitor: t.monitor})
	}
	if t.cores != nil {
		probes = append(probes, coresProbe{watch: t.cores, start: t.cores.look()})
	}
	return probes
}

// clockProbe notices a throttled card.
type clockProbe struct {
	monitor   backend.Monitor
	last      time.Time
	lowestMHz int64
	slowdowns []string
}

func (p *clockProbe) afterRound() {
	const pause = 10 * time.Millisecond // so that reading does not slow the rounds
	if time.Since(p.last) < pause {
		return
	}
	mhz, slowdowns := p.monitor.Clock()
	p.last = time.Now()
	if p.lowestMHz == 0 || mhz < p.lowestMHz {
		p.lowestMHz = mhz
	}
	p.slowdowns = append(p.slowdowns, slowdowns...)
}

func (p *clockProbe) read(r *Readings) []diagnose.Doubt {
	r.LowestClockMHz = p.lowestMHz
	if len(p.slowdowns) == 0 {
		return nil
	}
	slices.Sort(p.slowdowns)
	reasons := strings.Join(slices.Compact(p.slowdowns), " and ")
	text := fmt.Sprintf("throttled to %d MHz by %s", p.lowestMHz, reasons)
	return []diagnose.Doubt{{Caveat: results.Throttled, Text: text}}
}

// usersProbe notices a shared card.
type usersProbe struct{ monitor backend.Monitor }

func (usersProbe) afterRound() {}

func (p usersProbe) read(*Readings) []diagnose.Doubt {
	others := p.monitor.OtherUsers()
	if others == 0 {
		return nil
	}
	return []diagnose.Doubt{{Caveat: results.Shared, Text: "shared: the card had " + units.Count(others, "other user")}}
}
