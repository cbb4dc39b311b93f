package results

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
	"gonum.org/v1/gonum/stat"
)

// MinRounds is the fewest rounds that give a 95% interval without assuming a distribution.
const MinRounds = 6

// Timing is one device's samples for one case, in microseconds.
//
// Neighbouring samples share clocks, temperature and cache state, so they are
// not independent. Intervals therefore come from the medians of rounds, between
// which the compared devices take turns.
type Timing struct {
	Samples      []float64
	RoundMedians []float64
	Resolution   float64 // the timer's step; no interval is narrower
}

// AddRound adds one round's samples.
func (t *Timing) AddRound(samples []float64) {
	t.Samples = append(t.Samples, samples...)
	t.RoundMedians = append(t.RoundMedians, Median(samples))
}

// Estimate is a value with its 95% interval, if there were enough rounds for one.
type Estimate struct {
	Value, Low, High float64
	Bounded          bool
}

// HalfWidth returns half the interval's width as a share of the value. It is infinite without an interval.
func (e Estimate) HalfWidth() float64 {
	switch {
	case !e.Bounded:
		return math.Inf(1)
	case e.High == e.Low:
		return 0
	}
	return (e.High - e.Low) / 2 / e.Value
}

// Median returns the median of at least one value.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// around returns value with the interval of the rounds' median, widened to hold value and to be at least minWidth wide.
func around(value float64, rounds []float64, minWidth float64) Estimate {
	if len(rounds) < MinRounds {
		return Estimate{Value: value}
	}
	summary := benchmath.AssumeNothing.Summary(benchmath.NewSample(slices.Clone(rounds), &benchmath.DefaultThresholds), 0.95)
	low, high := min(summary.Lo, value), max(summary.Hi, value)
	pad := max(0, minWidth-(high-low)) / 2
	return Estimate{value, low - pad, high + pad, true}
}

// Median returns the median sample with its interval.
func (t Timing) Median() Estimate {
	e := around(Median(t.Samples), t.RoundMedians, t.Resolution)
	e.Low = max(e.Low, 0)
	return e
}

// RatioTo returns this time over a baseline's, from the log ratios of rounds taken in turns.
// It is false where there is none: no rounds, or a time too short for the timer.
func (t Timing) RatioTo(baseline Timing) (Estimate, bool) {
	logs := make([]float64, min(len(t.RoundMedians), len(baseline.RoundMedians)))
	for i := range logs {
		if t.RoundMedians[i] <= 0 || baseline.RoundMedians[i] <= 0 {
			return Estimate{}, false
		}
		logs[i] = math.Log(t.RoundMedians[i] / baseline.RoundMedians[i])
	}
	if len(logs) == 0 {
		return Estimate{}, false
	}
	e := around(Median(logs), logs, max(t.Resolution/Median(t.RoundMedians), baseline.Resolution/Median(baseline.RoundMedians)))
	if !e.Bounded {
		return Estimate{Value: math.Exp(e.Value)}, true
	}
	return Estimate{math.Exp(e.Value), math.Exp(e.Low), math.Exp(e.High), true}, true
}

// Over returns one estimate over another that was measured apart from it.
// The intervals' relative widths add in quadrature.
func (e Estimate) Over(other Estimate) Estimate {
	ratio := Estimate{Value: e.Value / other.Value}
	if e.Bounded && other.Bounded && e.Low > 0 && other.Low > 0 {
		ratio.Low = ratio.Value / math.Exp(math.Hypot(math.Log(e.Value/e.Low), math.Log(other.High/other.Value)))
		ratio.High = ratio.Value * math.Exp(math.Hypot(math.Log(e.High/e.Value), math.Log(other.Value/other.Low)))
		ratio.Bounded = true
	}
	return ratio
}

// Verdict is what a ratio of times shows.
type Verdict string

// The verdicts.
const (
	Same    Verdict = "same"   // the interval lies inside 0.98 to 1.02
	Faster  Verdict = "faster" // it lies below 0.98
	Slower  Verdict = "slower" // it lies above 1.02
	Unclear Verdict = "unclear"
)

// Verdict judges a ratio of times.
func (e Estimate) Verdict() Verdict {
	const low, high = 0.98, 1.02
	switch {
	case !e.Bounded:
		return Unclear
	case e.High < low:
		return Faster
	case e.Low > high:
		return Slower
	case e.Low >= low && e.High <= high:
		return Same
	}
	return Unclear
}

// SetTiming fills the row's time columns from at least one round.
func (r *Row) SetTiming(t Timing) {
	median, sorted := t.Median(), slices.Sorted(slices.Values(t.Samples))
	r.SamplesUS, r.RoundMediansUS = t.Samples, t.RoundMedians
	r.Samples, r.MedianUS = Of(float64(len(sorted))), Of(median.Value)
	r.CILowUS, r.CIHighUS = Figure{median.Low, median.Bounded}, Figure{median.High, median.Bounded}
	r.MeanUS, r.MinUS = Of(stat.Mean(sorted, nil)), Of(sorted[0])
	r.P95US, r.ResolutionUS = Of(stat.Quantile(0.95, stat.Empirical, sorted, nil)), Of(t.Resolution)
	if len(sorted) > 1 {
		r.StddevUS = Of(stat.StdDev(sorted, nil))
	}
}

// SetRatio fills the row's ratio and verdict.
func (r *Row) SetRatio(ratio Estimate) {
	r.Ratio, r.Verdict = Of(ratio.Value), ratio.Verdict()
	r.RatioLow, r.RatioHigh = Figure{ratio.Low, ratio.Bounded}, Figure{ratio.High, ratio.Bounded}
}

// MedianEstimate returns the row's median time with its interval.
func (r *Row) MedianEstimate() Estimate {
	return Estimate{r.MedianUS.Value, r.CILowUS.Value, r.CIHighUS.Value, r.CILowUS.Valid && r.CIHighUS.Valid}
}

// RatioEstimate returns the row's ratio to its baseline, with its interval.
func (r *Row) RatioEstimate() Estimate {
	return Estimate{r.Ratio.Value, r.RatioLow.Value, r.RatioHigh.Value, r.RatioLow.Valid && r.RatioHigh.Valid}
}

// ClearTiming empties every column that comes from timing.
func (r *Row) ClearTiming() {
	for _, f := range []*Figure{&r.Ratio, &r.RatioLow, &r.RatioHigh, &r.Samples, &r.MedianUS, &r.CILowUS, &r.CIHighUS,
		&r.MeanUS, &r.StddevUS, &r.MinUS, &r.P95US, &r.FloorUS, &r.ResolutionUS, &r.GBPerS, &r.GFLOPPerS, &r.HostUS} {
		*f = Figure{}
	}
	r.Verdict, r.RoundMediansUS, r.SamplesUS = "", nil, nil
}
