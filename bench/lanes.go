package bench

import (
	"context"
	"slices"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

// MeasureAll measures each case of a plan, and hands its rows to done as soon as
// it ends, one case at a time. Cases on different cards run as [Session.EachGroup] says.
func (s *Session) MeasureAll(ctx context.Context, settings Settings, plan [][]Trial, done func([]results.Row) error) error {
	var groups [][]backend.Info
	var lanes [][][]Trial
	for _, trials := range plan {
		i := slices.IndexFunc(groups, func(devices []backend.Info) bool {
			return slices.ContainsFunc(trials, func(t Trial) bool { return slices.ContainsFunc(devices, t.Device.SameCard) })
		})
		if i < 0 {
			i, groups, lanes = len(groups), append(groups, nil), append(lanes, nil)
		}
		for _, t := range trials {
			if !slices.Contains(groups[i], t.Device) {
				groups[i] = append(groups[i], t.Device)
			}
		}
		lanes[i] = append(lanes[i], trials)
	}
	var mu sync.Mutex
	return s.EachGroup(ctx, groups, func(ctx context.Context, own *Session, i int) error {
		return own.measureInTurn(ctx, settings, lanes[i], func(rows []results.Row) error {
			mu.Lock()
			defer mu.Unlock()
			return done(rows)
		})
	})
}

// EachGroup calls work with the index of each group of devices, and a session to use for it.
//
// With a [Worker], the groups that have their cards to themselves run at once, each in a worker of
// its own. The rest follow one by one, and so does a CPU device, which the others' work on the host would disturb.
func (s *Session) EachGroup(ctx context.Context, groups [][]backend.Info, work func(context.Context, *Session, int) error) error {
	var together, after []int
	var taken []backend.Info
	for i, devices := range groups {
		if s.Worker == nil || len(groups) == 1 || slices.ContainsFunc(devices, func(d backend.Info) bool {
			return d.Kind == backend.CPU || slices.ContainsFunc(taken, d.SameCard)
		}) {
			after = append(after, i)
		} else {
			together, taken = append(together, i), append(taken, devices...)
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var mu sync.Mutex
	var workers sync.WaitGroup
	for _, i := range together {
		workers.Go(func() {
			own := &Session{Worker: s.Worker, Notify: func(text string) {
				mu.Lock()
				defer mu.Unlock()
				s.notify(text)
			}}
			defer own.Close()
			if err := work(ctx, own, i); err != nil {
				cancel(err)
			}
		})
	}
	if workers.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	for _, i := range after {
		if err := work(ctx, s, i); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) measureInTurn(ctx context.Context, settings Settings, plan [][]Trial, done func([]results.Row) error) error {
	for i, trials := range plan {
		s.CompileAhead(ctx, settings, plan, i)
		outcomes, err := s.Measure(ctx, settings, trials...)
		if err != nil {
			return err
		}
		rows := make([]results.Row, len(outcomes))
		for i, outcome := range outcomes {
			rows[i] = outcome.Row
		}
		if err := done(rows); err != nil {
			return err
		}
	}
	return nil
}
