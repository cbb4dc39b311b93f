package timing

import (
	"time"

	"github.com/twinbench/twinbench/results"
)

const (
	roundLength = time.Millisecond // what a round aims at on one device
	roundLimit  = 25               // the most samples that the rule puts in a round
	roundsLimit = 200              // past this many rounds, an interval hardly narrows
)

// stopRule decides how many samples to take.
type stopRule struct {
	Options
	perRound int
	warmUp   int // untimed samples before each round
}

// newStopRule sizes rounds for subjects that take cost for one sample each.
func newStopRule(options Options, cost time.Duration, subjects int) stopRule {
	cost = max(cost, 1)
	wanted := int(roundLength * time.Duration(subjects) / cost)
	affordable := int(options.Budget / (2 * results.MinRounds) / cost) // with half the budget for the first interval
	rule := stopRule{Options: options, perRound: min(max(wanted, 3), roundLimit, max(affordable, 1))}
	if subjects > 1 && affordable > 3 {
		rule.warmUp = 1 // the first launch after another context's pays for the switch
	}
	return rule
}

// next returns the samples to take in the next round, or 0 to stop.
func (rule stopRule) next(timings []results.Timing, spent time.Duration) int {
	rounds := len(timings[0].RoundMedians)
	if rule.Samples > 0 {
		planned := min(rule.Samples, max(results.MinRounds, min(rule.Samples/roundLimit, roundsLimit)))
		if rounds >= planned {
			return 0
		}
		return (rule.Samples - len(timings[0].Samples)) / (planned - rounds)
	}
	if rounds > 0 && (spent >= rule.Budget || rounds >= roundsLimit || rule.precise(timings)) {
		return 0
	}
	// Rounds lengthen as they go on, so that a long budget buys precision before the rounds run out.
	return rule.perRound << min(rounds/25, 6)
}

// precise reports whether every median, and every ratio to the
// first, is known as well as was asked or as the timer allows.
func (rule stopRule) precise(timings []results.Timing) bool {
	for _, t := range timings {
		if !rule.preciseMedian(t) {
			return false
		}
		ratio, ok := t.RatioTo(timings[0])
		if ok && ratio.HalfWidth() > max(rule.Precision, tick(t), tick(timings[0])) {
			return false
		}
	}
	return true
}

func (o Options) preciseMedian(t results.Timing) bool {
	median := t.Median()
	return median.Bounded && median.HalfWidth() <= max(o.Precision, tick(t))
}

// tick returns the timer's step as a share of the median.
func tick(t results.Timing) float64 { return t.Resolution / results.Median(t.RoundMedians) }
