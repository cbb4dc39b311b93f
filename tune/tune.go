// Package tune finds the best variant, local size and parameters for each device and size.
//
// A configuration is a case without its size. [Tuner.Run] takes three steps.
// It screens the configurations that a search proposes, with few samples.
// It measures the finalists afresh, in turns with the default, so that the winner is not a lucky draw.
// Last, it tries each winner on the other devices and at the other sizes.
//
// A [Recording] lets the same searches run on times that were measured before, with no device.
package tune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/search"
	"github.com/twinbench/twinbench/workload"
)

// Tuner tunes workloads.
type Tuner struct {
	Options
	Settings bench.Settings

	// Record receives a row for each configuration tried. Those that it already holds are not measured again.
	Record *bench.Record

	// Expect, if set, is told how many more cases are about to be tried, and Progress each one's rows.
	Expect   func(cases int)
	Progress func([]results.Row)
}

// tuning is the work on one problem at one size on one device, from the first proposal to the winner.
type tuning struct {
	*space
	search   *limitedSearch
	defaults []search.Point // one for each variant

	proposed int // configurations, in all shards
	screened []measurement
	bestUS   float64 // among the screened
	winner   *Winner // nil until it is settled
}

// measurement is a configuration and the row of its trial.
type measurement struct {
	point search.Point
	row   results.Row
}

// Run tunes a sweep's workload on a group of devices.
// After an error it returns the winners that were settled by then.
func (t *Tuner) Run(
	ctx context.Context, session *bench.Session, devices []backend.Info, sweep bench.Sweep,
) ([]Answer, error) {
	if err := sweep.Validate(); err != nil {
		return nil, err
	}
	var answers []Answer
	for _, problem := range problems(sweep) {
		answer, err := t.tuneProblem(ctx, session, devices, sweep, problem)
		answers = append(answers, answer)
		if err != nil {
			return answers, err
		}
	}
	return answers, nil
}

func (t *Tuner) tuneProblem(
	ctx context.Context, session *bench.Session, devices []backend.Info, sweep bench.Sweep, problem workload.Params,
) (Answer, error) {
	var all []*tuning // by size, then device
	answer := func(overall []Overall) Answer {
		return Answer{Workload: sweep.Workload.Name, Problem: problem.String(), Winners: winners(all), Overall: overall}
	}
	for _, size := range sweep.SizesFor(devices) {
		tunings, err := t.start(devices, sweep, size, problem)
		if err != nil {
			return answer(nil), err
		}
		all = append(all, tunings...)
		if err := t.findWinners(ctx, session, tunings); err != nil {
			return answer(nil), err
		}
	}
	overall, err := t.exchangeWinners(ctx, session, all)
	return answer(overall), err
}

// findWinners takes the tunings of one size to their winners.
func (t *Tuner) findWinners(ctx context.Context, session *bench.Session, tunings []*tuning) error {
	if err := t.screen(ctx, session, tunings); err != nil {
		return err
	}
	for _, tn := range tunings {
		winner, err := t.settle(ctx, session, tn)
		if err != nil {
			return err
		}
		tn.winner = winner
	}
	return nil
}

func winners(tunings []*tuning) []Winner {
	var settled []Winner
	for _, tn := range tunings {
		if tn.winner != nil {
			settled = append(settled, *tn.winner)
		}
	}
	return settled
}

// start begins a tuning for each device that has a kernel.
func (t *Tuner) start(
	devices []backend.Info, sweep bench.Sweep, size backend.Dims, problem workload.Params,
) ([]*tuning, error) {
	var tunings []*tuning
	mostEvals := 0
	for _, device := range devices {
		s, err := newSpace(sweep, device, size, problem)
		if err != nil {
			return nil, err
		}
		if s.variants == nil {
			continue
		}
		tn, err := t.newTuning(s)
		if err != nil {
			return nil, err
		}
		tunings = append(tunings, tn)
		evals := min(int64(tn.search.evalsLeft), s.points.Combinations())
		mostEvals = max(mostEvals, int(evals))
	}
	if t.Expect != nil {
		t.Expect(mostEvals / max(t.Settings.Shard.Count, 1))
	}
	return tunings, nil
}

func (t *Tuner) newTuning(s *space) (*tuning, error) {
	defaults := s.defaults()
	// Resumed points come first, so that they count among the evaluations whatever the search does next.
	first := slices.Concat(t.resumedPoints(s), defaults)
	limited, err := t.newSearch(s.points, s.sweep.Seed, first...)
	if err != nil {
		return nil, err
	}
	if s.err != nil {
		return nil, s.err
	}
	if t.sharded() && limited.name != search.Exhaustive {
		return nil, errors.New("only an exhaustive search can be split into shards; add --strategy exhaustive")
	}
	return &tuning{space: s, search: limited, defaults: defaults, bestUS: math.Inf(1)}, nil
}

func (t *Tuner) sharded() bool { return t.Settings.Shard.Count > 1 }

// resumedPoints returns the points of a space whose rows the record had before this run.
func (t *Tuner) resumedPoints(s *space) []search.Point {
	if t.sharded() {
		return nil // shards share out the points by their order, which must be the same in each
	}
	var points []search.Point
	for _, row := range t.Record.Rows() {
		p := s.pointOfRow(row)
		if p == nil {
			continue
		}
		planned := bench.Rows(t.Settings, s.trial(p))[0]
		if _, resumed := t.Record.Resumed(planned); resumed {
			points = append(points, p)
		}
	}
	return points
}

// pointOfRow returns the point of a row's case, or nil if the space has none.
func (s *space) pointOfRow(row results.Row) search.Point {
	if row.Workload != s.sweep.Workload.Name || row.Size != s.size.String() || row.Backend != string(s.device.API) {
		return nil
	}
	locals, err := workload.ParseSizes(cmp.Or(row.Local, "1"))
	if err != nil || len(locals) != 1 {
		return nil
	}
	return s.pointOf(Config{Variant: row.Variant, Local: locals[0], Params: workload.ParseParams(row.Params)}, nil)
}
