package tune

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/search"
)

// A configuration whose every first sample is this much slower than the best so far is sampled no further.
const clearlySlower = 1.15

// proposal is a configuration that a tuning's search wants tried.
type proposal struct {
	tuning *tuning
	point  search.Point
}

// proposedCase is the proposals of one case, one for each device whose search wants it.
// They are measured together, so that the devices are compared.
type proposedCase struct {
	proposals []proposal
	trials    []bench.Trial // of each proposal
}

// screen runs the searches of one size in step. It compiles each batch on all cores, and then measures it.
func (t *Tuner) screen(ctx context.Context, session *bench.Session, tunings []*tuning) error {
	for {
		cases, more := t.propose(tunings)
		if !more {
			return ctx.Err()
		}
		cases, err := t.skipResumed(cases)
		if err != nil {
			return err
		}
		plan := make([][]bench.Trial, len(cases))
		for i, c := range cases {
			plan[i] = c.trials
		}
		for i, c := range cases {
			tn := c.proposals[0].tuning
			if tn.search.outOfTime() && len(tn.screened) > 0 {
				return nil
			}
			session.CompileAhead(ctx, t.Settings, plan, i)
			if err := t.screenCase(ctx, session, c); err != nil {
				return err
			}
		}
	}
}

// propose asks each search for a batch, and returns this shard's part, by case.
// It also reports whether there was any proposal, for this shard or another.
func (t *Tuner) propose(tunings []*tuning) (cases []*proposedCase, more bool) {
	shard := t.Settings.Shard
	byCase := map[string]*proposedCase{}
	for _, tn := range tunings {
		for _, p := range tn.search.next(t.batchSize(tn)) {
			more = true
			turn := tn.proposed
			tn.proposed++
			if t.sharded() && turn%shard.Count != shard.Index {
				continue
			}
			trial := tn.trial(p)
			key := fmt.Sprint(trial.Case)
			c := byCase[key]
			if c == nil {
				c = &proposedCase{}
				byCase[key] = c
				cases = append(cases, c)
			}
			c.proposals = append(c.proposals, proposal{tuning: tn, point: p})
			c.trials = append(c.trials, trial)
		}
	}
	return cases, more
}

// batchSize returns how many configurations to ask a search for at once.
func (t *Tuner) batchSize(tn *tuning) int {
	cores := runtime.GOMAXPROCS(0)
	switch {
	case tn.search.name == search.Model: // which chooses worse, the more it must choose blind
		return min(max(cores, 2), 4+len(tn.screened)/10, 16)
	case t.TimeLimit > 0: // so that little is compiled in vain
		return cores
	}
	return 64
}

// skipResumed tells the searches the times that the record already has, and returns the other cases.
func (t *Tuner) skipResumed(cases []*proposedCase) ([]*proposedCase, error) {
	var left []*proposedCase
	for _, c := range cases {
		for _, p := range c.proposals {
			if p.tuning.err != nil {
				return nil, p.tuning.err
			}
		}
		missing, err := t.Record.Missing(t.Settings, [][]bench.Trial{c.trials})
		if err != nil {
			return nil, err
		}
		if missing != nil {
			left = append(left, c)
			continue
		}
		for i, planned := range bench.Rows(t.Settings, c.trials...) {
			row, _ := t.Record.Resumed(planned)
			c.proposals[i].tell(row)
		}
	}
	return left, nil
}

// screenCase measures a case, tells the searches, and records the rows.
func (t *Tuner) screenCase(ctx context.Context, session *bench.Session, c *proposedCase) error {
	for i, p := range c.proposals {
		if best := p.tuning.bestUS; !math.IsInf(best, 1) && t.Settings.Samples == 0 {
			c.trials[i].DropAboveUS = clearlySlower * best
		}
	}
	outcomes, err := session.Measure(ctx, t.Settings, c.trials...)
	if err != nil {
		return err
	}
	var rows []results.Row
	for i, outcome := range outcomes {
		c.proposals[i].tell(outcome.Row)
		rows = append(rows, outcome.Row)
	}
	if t.Progress != nil {
		t.Progress(rows)
	}
	return t.Record.Add(rows...)
}

// tell gives a proposal's row to the tuning that made it.
func (p proposal) tell(row results.Row) {
	tn := p.tuning
	tn.search.strategy.Tell(p.point, timeOf(row))
	tn.screened = append(tn.screened, measurement{point: p.point, row: row})
	tn.bestUS = min(tn.bestUS, timeOf(row))
}
