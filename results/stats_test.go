package results

import (
	"math"
	"math/rand/v2"
	"testing"
)

func timing(resolution float64, rounds ...float64) Timing {
	t := Timing{Resolution: resolution}
	for _, median := range rounds {
		t.AddRound([]float64{median})
	}
	return t
}

func TestIntervalsNeedSixRoundsAndRespectTheTimer(t *testing.T) {
	if e := timing(0, 1, 2, 3, 4, 5).Median(); e != (Estimate{Value: 3}) {
		t.Errorf("five rounds gave %+v", e)
	}
	if e := timing(0, 1, 2, 3, 4, 5, 6).Median(); e != (Estimate{Value: 3.5, Low: 1, High: 6, Bounded: true}) {
		t.Errorf("six rounds gave %+v", e)
	}
	same := timing(1, 10, 10, 10, 10, 10, 10)
	if e := same.Median(); e != (Estimate{Value: 10, Low: 9.5, High: 10.5, Bounded: true}) {
		t.Errorf("equal rounds on a 1 µs timer gave %+v", e)
	}
	if ratio, _ := same.RatioTo(same); ratio.Verdict() != Unclear {
		t.Errorf("a timer with steps of 10%% gave %+v", ratio)
	}
}

func TestPairedRoundsCancelDrift(t *testing.T) {
	ratio, ok := timing(0, 11, 22, 33, 44, 55, 66).RatioTo(timing(0, 10, 20, 30, 40, 50, 60))
	if !ok || math.Abs(ratio.Low-1.1) > 1e-9 || math.Abs(ratio.High-1.1) > 1e-9 {
		t.Errorf("got %+v", ratio)
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range 1000 {
		var a, b Timing
		for range 12 {
			a.AddRound([]float64{100 + random.ExpFloat64()})
			b.AddRound([]float64{1.05 * (100 + random.ExpFloat64())})
		}
		if ratio, _ := b.RatioTo(a); ratio.Low <= 1.05 && 1.05 <= ratio.High {
			covered++
		}
	}
	if covered < 940 {
		t.Errorf("%d of 1000 intervals hold the true ratio", covered)
	}
}

func TestVerdicts(t *testing.T) {
	for e, want := range map[Estimate]Verdict{
		{Value: 1, Low: 0.98, High: 1.02, Bounded: true}:    Same,
		{Value: 0.9, Low: 0.8, High: 0.979, Bounded: true}:  Faster,
		{Value: 1.1, Low: 1.021, High: 1.2, Bounded: true}:  Slower,
		{Value: 1.03, Low: 1.01, High: 1.05, Bounded: true}: Unclear,
		{Value: 3}: Unclear,
	} {
		if got := e.Verdict(); got != want {
			t.Errorf("%+v is %s, want %s", e, got, want)
		}
	}
}

func TestLopsidedIntervals(t *testing.T) {
	for e, want := range map[Estimate]bool{
		{Value: 100, Low: 98, High: 103, Bounded: true}:     false,
		{Value: 100, Low: 99, High: 140, Bounded: true}:     true,
		{Value: 100, Low: 60, High: 100, Bounded: true}:     true,
		{Value: 100, Low: 100, High: 100.05, Bounded: true}: false,
		{Value: 100}: false,
	} {
		if e.Lopsided() != want {
			t.Errorf("%+v is lopsided: %t", e, !want)
		}
	}
}
