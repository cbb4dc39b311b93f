package report

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// peaks is the most that a card was measured to do. Zero was not measured.
type peaks struct {
	bandwidth     float64 // GB/s
	float, double float64 // GFLOP/s
}

// peaks returns a side's card's peaks, over both its APIs: bandwidth from copy
// and triad at their largest size, which no cache holds, and arithmetic from fma.
func (g *group) peaks(i int) peaks {
	var p peaks
	var largest float64
	var streams []*results.Row
	for _, l := range g.lines {
		for k, r := range l.best {
			switch {
			case r == nil || g.sides[k].card != g.sides[i].card:
			case r.Workload == "copy" || r.Workload == "triad":
				streams, largest = append(streams, r), max(largest, bytesOf(r))
			case r.Workload == "fma" && inDouble(r):
				p.double = max(p.double, r.GFLOPPerS.Value)
			case r.Workload == "fma":
				p.float = max(p.float, r.GFLOPPerS.Value)
			}
		}
	}
	for _, r := range streams {
		if bytesOf(r) > largest/4 {
			p.bandwidth = max(p.bandwidth, r.GBPerS.Value)
		}
	}
	return p
}

func bytesOf(r *results.Row) float64 { return r.GBPerS.Value * r.MedianUS.Value * 1e3 }

func inDouble(r *results.Row) bool { return strings.Contains(r.Problem, "real=double") }

// share returns a row's rate as a share of the peak that it comes closer to, and which that is.
func (p peaks) share(r *results.Row) (share float64, ofArithmetic bool) {
	if r.Workload == "transfer" {
		return 0, false // it crosses the bus, which has no measured peak
	}
	if p.bandwidth > 0 {
		share = r.GBPerS.Value / p.bandwidth
	}
	arithmetic := p.float
	if inDouble(r) {
		arithmetic = p.double
	}
	if arithmetic > 0 && r.GFLOPPerS.Value/arithmetic > share {
		return r.GFLOPPerS.Value / arithmetic, true
	}
	return share, false
}

// spell returns the rate that matters more for a row, and its share of the peak.
func (p peaks) spell(r *results.Row) (rate, share string) {
	fraction, arithmetic := p.share(r)
	if fraction > 0 {
		share = fmt.Sprintf("%.0f%%", 100*fraction)
	}
	// Without peaks to go by, most hardware is short of bandwidth below ten operations a byte.
	switch {
	case r.GFLOPPerS.Valid && (arithmetic || p.float == 0 && r.GFLOPPerS.Value > 10*r.GBPerS.Value):
		rate = units.Digits(r.GFLOPPerS.Value, 3) + " GFLOP/s"
	case r.GBPerS.Valid:
		rate = units.Digits(r.GBPerS.Value, 3) + " GB/s"
	}
	return rate, share
}
