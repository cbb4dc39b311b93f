package tune

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/search"
)

const (
	maxFinalists   = 6    // beside the default
	finalistMargin = 1.1  // a finalist was screened within this of the best
	tieMargin      = 1.01 // a finalist ties with the winner unless it is shown to be slower by more than this
)

// settle measures a tuning's finalists afresh, and returns its winner.
func (t *Tuner) settle(ctx context.Context, session *bench.Session, tn *tuning) (*Winner, error) {
	w := &Winner{Device: tn.device, Size: tn.size, Strategy: tn.search.name, Tried: len(tn.screened)}
	ranked := slices.SortedStableFunc(slices.Values(tn.screened), byTime)
	ranked = slices.DeleteFunc(ranked, func(m measurement) bool { return !m.row.Timed() })
	defaultPoint := tn.fastestDefault(ranked)
	for len(ranked) > 0 && w.Best == nil { // again only if every finalist fails this time
		points := finalists(ranked)
		ranked = ranked[len(points):]
		measured, err := t.measureInTurns(ctx, session, tn, slices.Insert(points, 0, defaultPoint))
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(measured, byTime)
		tn.judge(w, measured)
		if row, ok := timedRow(measured, defaultPoint); ok {
			w.Default = tn.config(defaultPoint)
			w.Gain = timeRatio(row, measured[0].row)
		}
	}
	return w, nil
}

func byTime(a, b measurement) int { return cmp.Compare(timeOf(a.row), timeOf(b.row)) }

// fastestDefault returns the default that the winner is held against: the fastest variant's, or nil if none passed.
func (tn *tuning) fastestDefault(ranked []measurement) search.Point {
	for _, m := range ranked {
		if containsPoint(tn.defaults, m.point) {
			return m.point
		}
	}
	return nil
}

// finalists returns the first of the ranked configurations, and those that came close to it.
func finalists(ranked []measurement) []search.Point {
	limit := finalistMargin * timeOf(ranked[0].row)
	var points []search.Point
	for _, m := range ranked {
		if len(points) == maxFinalists || timeOf(m.row) > limit {
			break
		}
		points = append(points, m.point)
	}
	return points
}

// judge enters the finalists, the fastest first, as the best, as ties or as failures.
func (tn *tuning) judge(w *Winner, ranked []measurement) {
	for _, m := range ranked {
		switch {
		case !m.row.Timed():
			w.Failed = append(w.Failed, m.row)
		case w.Best == nil:
			w.Best = tn.config(m.point)
			w.Time = m.row.MedianEstimate()
		case isTie(timeRatio(m.row, ranked[0].row)):
			w.Ties = append(w.Ties, *tn.config(m.point))
		}
	}
}

func isTie(ratio results.Estimate) bool {
	if ratio.Value <= tieMargin {
		return true
	}
	return ratio.Bounded && ratio.Low <= tieMargin
}

// measureInTurns measures configurations afresh, more precisely than screening does. It drops nil points and repeats.
func (t *Tuner) measureInTurns(
	ctx context.Context, session *bench.Session, tn *tuning, points []search.Point,
) ([]measurement, error) {
	var distinct []search.Point
	var trials []bench.Trial
	for _, p := range points {
		if p != nil && !containsPoint(distinct, p) {
			distinct = append(distinct, p)
			trials = append(trials, tn.trial(p))
		}
	}
	settings := t.Settings
	settings.Precision = cmp.Or(settings.Precision, bench.DefaultPrecision) / 2
	settings.Budget = cmp.Or(settings.Budget, bench.DefaultBudget) * time.Duration(len(trials)+1)
	settings.Save = ""
	outcomes, err := session.Measure(ctx, settings, trials...)
	if err != nil {
		return nil, err
	}
	measured := make([]measurement, len(outcomes))
	for i, outcome := range outcomes {
		measured[i] = measurement{point: distinct[i], row: outcome.Row}
	}
	return measured, nil
}

func containsPoint(points []search.Point, p search.Point) bool {
	return slices.ContainsFunc(points, func(q search.Point) bool { return slices.Equal(p, q) })
}

// timedRow returns a point's row, if it was measured and has a time.
func timedRow(measured []measurement, p search.Point) (results.Row, bool) {
	for _, m := range measured {
		if slices.Equal(m.point, p) {
			return m.row, m.row.Timed()
		}
	}
	return results.Row{}, false
}

// sameTime is the ratio of a configuration's time to itself.
var sameTime = results.Estimate{Value: 1, Low: 1, High: 1, Bounded: true}

// timeRatio returns one row's time over another's, from the rounds in which they took turns.
func timeRatio(a, b results.Row) results.Estimate {
	if a.Case() == b.Case() {
		return sameTime
	}
	if ratio, ok := timingOf(a).RatioTo(timingOf(b)); ok {
		return ratio
	}
	return results.Estimate{Value: 1, Low: 1, High: 1}
}

func timingOf(row results.Row) results.Timing {
	return results.Timing{RoundMedians: row.RoundMediansUS, Resolution: row.ResolutionUS.Value}
}
