package bench

import (
	"context"
	"slices"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

// MeasureAll measures each case of a plan, and hands its rows to done as soon as it ends, one case at a time.
//
// With a [Worker], cases on different cards run at once, each card in a worker
// of its own. Cases on a CPU device wait for those, whose work on the host would disturb them.
func (s *Session) MeasureAll(ctx context.Context, settings Settings, plan [][]Trial, done func([]results.Row) error) error {
	cards, rest := lanes(plan)
	if len(cards) < 2 || s.Worker == nil {
		return s.measureInTurn(ctx, settings, plan, done)
	}
	s.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var mu sync.Mutex
	var workers sync.WaitGroup
	for _, lane := range cards {
		workers.Go(func() {
			own := &Session{Worker: s.Worker, Notify: func(text string) {
				mu.Lock()
				defer mu.Unlock()
				s.notify(text)
			}}
			defer own.Close()
			if err := own.measureInTurn(ctx, settings, lane, func(rows []results.Row) error {
				mu.Lock()
				defer mu.Unlock()
				return done(rows)
			}); err != nil {
				cancel(err)
			}
		})
	}
	if workers.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.measureInTurn(ctx, settings, rest, done)
}

// lanes sorts cases by the one card that they use. The rest use a CPU, or several cards.
func lanes(plan [][]Trial) (cards [][][]Trial, rest [][]Trial) {
	for _, trials := range plan {
		first := trials[0].Device
		i := slices.IndexFunc(cards, func(lane [][]Trial) bool { return lane[0][0].Device.SameCard(first) })
		switch {
		case slices.ContainsFunc(trials, func(t Trial) bool { return t.Device.Kind == backend.CPU || !t.Device.SameCard(first) }):
			rest = append(rest, trials)
		case i < 0:
			cards = append(cards, [][]Trial{trials})
		default:
			cards[i] = append(cards[i], trials)
		}
	}
	return cards, rest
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
