package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/search"
)

const (
	finalists  = 6    // at most, beside the default
	contention = 1.1  // a finalist was screened within this of the best
	tie        = 1.01 // a finalist ties with the winner unless it is shown to be slower by more than this
)

// race measures configurations afresh, in turns, more precisely than a search does. It drops repeats.
func (t *Tuner) race(ctx context.Context, session *bench.Session, h *hunt, points []search.Point) (field []attempt, err error) {
	var trials []bench.Trial
	for _, p := range points {
		if p != nil && !slices.ContainsFunc(field, func(a attempt) bool { return slices.Equal(a.point, p) }) {
			field, trials = append(field, attempt{point: p}), append(trials, h.trial(p))
		}
	}
	settings := t.Settings
	settings.Precision, settings.Save = cmp.Or(settings.Precision, bench.DefaultPrecision)/2, ""
	settings.Budget = cmp.Or(settings.Budget, bench.DefaultBudget) * time.Duration(len(trials)+1)
	outcomes, err := session.Measure(ctx, settings, trials...)
	for i, outcome := range outcomes {
		field[i].row = outcome.Row
	}
	return field, err
}

// over returns one row's time over another's, from the rounds in which they took turns.
func over(a, b results.Row) results.Estimate {
	timing := func(r results.Row) results.Timing {
		return results.Timing{RoundMedians: r.RoundMediansUS, Resolution: r.ResolutionUS.Value}
	}
	if ratio, ok := timing(a).RatioTo(timing(b)); ok && a.Case() != b.Case() {
		return ratio
	}
	return results.Estimate{Value: 1, Low: 1, High: 1, Bounded: a.Case() == b.Case()}
}

func byTime(a, b attempt) int { return cmp.Compare(timeOf(a.row), timeOf(b.row)) }

// usual returns the default that the winner is held against: the fastest variant's, or nil if none passed.
func (h *hunt) usual(ranked []attempt) search.Point {
	for _, a := range ranked {
		if a.row.Timed() && slices.ContainsFunc(h.defaults, func(p search.Point) bool { return slices.Equal(p, a.point) }) {
			return a.point
		}
	}
	return nil
}

// final settles a search's winner.
func (t *Tuner) final(ctx context.Context, session *bench.Session, h *hunt) error {
	w := &Winner{Device: h.device, Size: h.size, Strategy: h.name, Tried: len(h.tried)}
	ranked := slices.SortedStableFunc(slices.Values(h.tried), byTime)
	usual := h.usual(ranked)
	ranked = slices.DeleteFunc(ranked, func(a attempt) bool { return !a.row.Timed() })
	for len(ranked) > 0 && w.Best == nil { // again only if every finalist fails this time
		points, limit := []search.Point{usual}, contention*timeOf(ranked[0].row)
		for len(ranked) > 0 && len(points) <= finalists && timeOf(ranked[0].row) <= limit {
			points, ranked = append(points, ranked[0].point), ranked[1:]
		}
		field, err := t.race(ctx, session, h, points)
		if err != nil {
			return err
		}
		first := field[0]
		slices.SortStableFunc(field, byTime)
		for _, a := range field {
			switch ratio := over(a.row, field[0].row); {
			case !a.row.Timed():
				w.Failed = append(w.Failed, a.row)
			case w.Best == nil:
				w.Best, w.Time = h.config(a.point), a.row.MedianEstimate()
			case ratio.Bounded && ratio.Low <= tie || ratio.Value <= tie:
				w.Ties = append(w.Ties, *h.config(a.point))
			}
		}
		if usual != nil && first.row.Timed() {
			w.Default, w.Gain = h.config(usual), over(first.row, field[0].row)
		}
	}
	h.winner = w
	return nil
}

func (h *hunt) config(p search.Point) *Config {
	c := h.trial(p).Case
	return &Config{c.Variant, c.Local, c.Params}
}

// pointFor returns the nearest that the space has to a configuration of another size or device, or nil.
func (h *hunt) pointFor(c *Config) search.Point {
	return h.pointOf(c.Variant, c.Local, c.Params, h.winner.Best.Params)
}

// cross races each winner against the other devices' at its size and the other sizes' on its device.
// It returns, for each device, the one configuration that loses least over all the sizes.
func (t *Tuner) cross(ctx context.Context, session *bench.Session, hunts [][]*hunt) (overall []Overall, err error) {
	all := slices.DeleteFunc(slices.Concat(hunts...), func(h *hunt) bool { return h.winner.Best == nil })
	var devices []backend.Info
	candidates, losses := map[backend.Info][]*Config{}, map[string][]float64{} // losses by device and configuration
	for _, h := range all {
		if candidates[h.device] == nil {
			devices = append(devices, h.device)
			candidates[h.device] = allRounders(slices.DeleteFunc(slices.Clone(all), func(other *hunt) bool { return other.device != h.device }))
		}
	}
	for _, h := range all {
		rivals := slices.DeleteFunc(slices.Clone(all), func(other *hunt) bool { return other == h || !slices.Equal(other.size, h.size) })
		configs := append([]*Config{h.winner.Best}, candidates[h.device]...)
		for _, rival := range rivals {
			configs = append(configs, rival.winner.Best)
		}
		var points []search.Point
		for _, c := range configs {
			points = append(points, h.pointFor(c))
		}
		var field []attempt
		if slices.ContainsFunc(points, func(p search.Point) bool { return p != nil && !slices.Equal(p, points[0]) }) {
			if field, err = t.race(ctx, session, h, points); err != nil {
				return nil, err
			}
		}
		loss := func(c *Config) *results.Estimate {
			p := h.pointFor(c)
			if slices.Equal(p, points[0]) {
				return &results.Estimate{Value: 1, Low: 1, High: 1, Bounded: true}
			} else if i := slices.IndexFunc(field, func(a attempt) bool { return slices.Equal(a.point, p) }); i > 0 && field[i].row.Timed() && field[0].row.Timed() {
				return new(over(field[i].row, field[0].row))
			}
			return nil
		}
		for _, rival := range rivals {
			h.winner.Borrowed = append(h.winner.Borrowed, Borrowed{rival.device, *rival.winner.Best, loss(rival.winner.Best)})
		}
		for _, c := range candidates[h.device] {
			key, value := h.device.ID+c.String(), math.Inf(1)
			if e := loss(c); e != nil {
				value = e.Value
			}
			losses[key] = append(losses[key], value)
		}
	}
	for _, d := range devices {
		best := Overall{Device: d, MeanLoss: math.Inf(1)}
		for _, c := range candidates[d] {
			if each := losses[d.ID+c.String()]; stat.GeometricMean(each, nil) < best.MeanLoss {
				best = Overall{d, *c, len(each), stat.GeometricMean(each, nil), slices.Max(each)}
			}
		}
		if best.Sizes > 0 {
			overall = append(overall, best)
		}
	}
	return overall, nil
}

// allRounders returns the configurations that may be best over all of one device's
// sizes: the winners, and the two that did best among those screened at every size.
func allRounders(hunts []*hunt) (configs []*Config) {
	add := func(c *Config) {
		if len(configs) < 2*finalists && !slices.ContainsFunc(configs, func(known *Config) bool { return known.String() == c.String() }) {
			configs = append(configs, c)
		}
	}
	logs := map[string][]float64{}
	for _, h := range hunts {
		for _, a := range h.tried {
			key := h.config(a.point).String()
			logs[key] = append(logs[key], math.Log(timeOf(a.row)))
		}
	}
	total := func(a attempt) float64 {
		if each := logs[hunts[0].config(a.point).String()]; len(each) == len(hunts) {
			return floats.Sum(each)
		}
		return math.Inf(1)
	}
	if ranked := slices.SortedStableFunc(slices.Values(hunts[0].tried), func(a, b attempt) int { return cmp.Compare(total(a), total(b)) }); len(hunts) > 1 {
		for _, a := range ranked[:min(2, len(ranked))] {
			if !math.IsInf(total(a), 1) {
				add(hunts[0].config(a.point))
			}
		}
	}
	for _, h := range slices.Backward(hunts) { // the largest sizes matter most
		add(h.winner.Best)
	}
	return configs
}
