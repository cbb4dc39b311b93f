// Package tune finds the best variant, local size and parameters for each device and size.
//
// A search screens configurations with few samples. Its leaders are then
// measured afresh, in turns with the default, so that the winner is not a lucky draw.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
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

// A configuration whose every first sample is this much slower than the best so far is sampled no further.
const clearlySlower = 1.15

// hunt is the search of one space.
type hunt struct {
	*space
	*bounded
	defaults []search.Point
	tried    []attempt
	dealt    int // configurations proposed, in all shards
	best     float64
	winner   *Winner
}

type attempt struct {
	point search.Point
	row   results.Row
}

// Run tunes a sweep's workload on a group of devices. After an error it returns the winners that were settled by then.
func (t *Tuner) Run(ctx context.Context, session *bench.Session, devices []backend.Info, sweep bench.Sweep) (answers []Answer, err error) {
	if err := sweep.Validate(); err != nil {
		return nil, err
	}
	for _, problem := range problems(sweep) {
		var hunts [][]*hunt // by size, then device
		for _, size := range sweep.SizesFor(devices) {
			var ofSize []*hunt
			if ofSize, err = t.start(devices, sweep, size, problem); err == nil {
				err = t.screen(ctx, session, ofSize)
			}
			for _, h := range ofSize {
				if err == nil {
					err = t.final(ctx, session, h)
				}
			}
			if hunts = append(hunts, ofSize); err != nil {
				break
			}
		}
		answer := Answer{Workload: sweep.Workload.Name, Problem: problem.String()}
		if err == nil {
			answer.Overall, err = t.cross(ctx, session, hunts)
		}
		for _, h := range slices.Concat(hunts...) {
			if h.winner != nil {
				answer.Winners = append(answer.Winners, *h.winner)
			}
		}
		if answers = append(answers, answer); err != nil {
			break
		}
	}
	return answers, err
}

// start begins a search for each device that has a kernel.
func (t *Tuner) start(devices []backend.Info, sweep bench.Sweep, size backend.Dims, problem workload.Params) (hunts []*hunt, err error) {
	most := 0
	for _, device := range devices {
		h := &hunt{best: math.Inf(1)}
		if h.space, err = newSpace(sweep, device, size, problem); err != nil {
			return nil, err
		} else if h.variants == nil {
			continue
		}
		h.defaults = h.space.defaults()
		var first []search.Point
		for _, row := range t.Record.Rows() {
			local, _ := workload.ParseSizes(cmp.Or(row.Local, "1"))
			if row.Workload != sweep.Workload.Name || row.Size != size.String() || row.Backend != string(device.API) || len(local) != 1 || t.Settings.Shard.Count > 1 {
				continue
			}
			if p := h.pointOf(row.Variant, local[0], workload.ParseParams(row.Params), nil); p != nil {
				if _, resumed := t.Record.Resumed(bench.Rows(t.Settings, h.trial(p))[0]); resumed {
					first = append(first, p) // so that they count among the evaluations, whatever the search does next
				}
			}
		}
		if h.bounded, err = t.Options.start(h.Space, sweep.Seed, append(first, h.defaults...)...); err != nil || h.err != nil {
			return nil, cmp.Or(err, h.err)
		}
		if t.Settings.Shard.Count > 1 && h.name != search.Exhaustive {
			return nil, errors.New("only an exhaustive search can be split into shards; add --strategy exhaustive")
		}
		hunts, most = append(hunts, h), max(most, int(min(int64(h.left), h.Combinations())))
	}
	if t.Expect != nil {
		t.Expect(most / max(t.Settings.Shard.Count, 1))
	}
	return hunts, nil
}

// proposal is a configuration that a search wants tried.
type proposal struct {
	*hunt
	point search.Point
}

// propose asks each search for a batch, and joins the proposals of one case, so that its devices are compared.
func (t *Tuner) propose(hunts []*hunt) (cases [][]proposal, more bool) {
	index, shard := map[string]int{}, t.Settings.Shard
	for _, h := range hunts {
		batch := 64
		if h.name == search.Model { // which chooses worse, the more it must choose blind
			batch = min(max(runtime.GOMAXPROCS(0), 2), 4+len(h.tried)/10, 16)
		} else if t.TimeLimit > 0 {
			batch = runtime.GOMAXPROCS(0)
		}
		for _, p := range h.next(batch) {
			more, h.dealt = true, h.dealt+1
			if shard.Count > 1 && (h.dealt-1)%shard.Count != shard.Index {
				continue
			}
			key := fmt.Sprint(h.trial(p).Case)
			if _, known := index[key]; !known {
				index[key], cases = len(cases), append(cases, nil)
			}
			cases[index[key]] = append(cases[index[key]], proposal{h, p})
		}
	}
	return cases, more
}

// screen runs the searches of one size in step. It compiles each batch on all cores, and then measures it.
func (t *Tuner) screen(ctx context.Context, session *bench.Session, hunts []*hunt) error {
	for cases, more := t.propose(hunts); more; cases, more = t.propose(hunts) {
		var plan [][]bench.Trial
		var pending [][]proposal
		for _, proposals := range cases {
			var trials []bench.Trial
			for _, p := range proposals {
				if trials = append(trials, p.trial(p.point)); p.err != nil {
					return p.err
				}
			}
			missing, err := t.Record.Missing(t.Settings, [][]bench.Trial{trials})
			if err != nil {
				return err
			} else if missing != nil {
				plan, pending = append(plan, trials), append(pending, proposals)
				continue
			}
			for i, row := range bench.Rows(t.Settings, trials...) {
				row, _ = t.Record.Resumed(row)
				proposals[i].note(row)
			}
		}
		for i, trials := range plan {
			if pending[i][0].late() && len(pending[i][0].tried) > 0 {
				return nil
			}
			session.CompileAhead(ctx, t.Settings, plan, i)
			if err := t.try(ctx, session, trials, pending[i]); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (t *Tuner) try(ctx context.Context, session *bench.Session, trials []bench.Trial, proposals []proposal) error {
	for i, p := range proposals {
		if !math.IsInf(p.best, 1) && t.Settings.Samples == 0 {
			trials[i].DropAboveUS = clearlySlower * p.best
		}
	}
	outcomes, err := session.Measure(ctx, t.Settings, trials...)
	if err != nil {
		return err
	}
	var rows []results.Row
	for i, outcome := range outcomes {
		proposals[i].note(outcome.Row)
		rows = append(rows, outcome.Row)
	}
	if t.Progress != nil {
		t.Progress(rows)
	}
	return t.Record.Add(rows...)
}

func (p proposal) note(row results.Row) {
	p.Tell(p.point, timeOf(row))
	p.tried, p.best = append(p.tried, attempt{p.point, row}), min(p.best, timeOf(row))
}
