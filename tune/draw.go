package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/tune/search"
)

// A space is too large to list, so constraints that leave next to nothing show only as a long run of refusals.
const (
	quickRefusals = 200_000   // in a row, before anything has been measured
	mostRefusals  = 1_000_000 // in a row, during a search that was not asked to be exhaustive
)

// patience is how long to look for points that the constraints allow.
type patience struct {
	refusals int       // in a row
	deadline time.Time // zero if there is none
}

// lookout watches over one draw of points.
type lookout struct {
	patience
	interrupted func() bool
	looks       int
	inARow      int // refusals
	cut         Cut
	stopped     bool
}

// look notes that a point was looked at, and whether it was allowed or the constraints refused it.
func (l *lookout) look(allowed, refused bool) {
	const between = 1024 // looks, from one reading of the clock to the next
	l.looks++
	if allowed {
		l.inARow = 0
	} else if refused {
		l.inARow++
	}
	switch {
	case l.inARow >= l.refusals:
		l.cut = CutByConstraints
	case l.looks%between != 0:
		return
	case !l.deadline.IsZero() && time.Now().After(l.deadline):
		l.cut = CutByTime
	}
	l.stopped = l.cut != "" || l.interrupted()
}

// draw returns the points that a strategy's next proposes. If patience runs out first it returns
// those found by then, and says what cut it short. The strategy is then of no further use.
func (s *space) draw(ctx context.Context, p patience, next func() []search.Point) ([]search.Point, Cut, error) {
	l := &lookout{patience: p, interrupted: func() bool { return ctx.Err() != nil }}
	s.lookout = l
	points := next()
	s.lookout = nil
	if l.stopped {
		points = filter(points, s.allowed)
	}
	return points, l.cut, errors.Join(s.err, ctx.Err())
}

// next returns up to n of the search's configurations, or none at its end.
func (tn *tuning) next(ctx context.Context, n int) ([]search.Point, error) {
	s := tn.search
	if s.evalsLeft == 0 || s.cut != "" {
		return nil, nil
	}
	if s.outOfTime() && len(tn.screened) > 0 {
		s.cut = CutByTime
		return nil, nil
	}
	p := patience{refusals: mostRefusals, deadline: s.deadline}
	if s.name == search.Exhaustive {
		p.refusals = math.MaxInt
	}
	points, cut, err := tn.draw(ctx, p, func() []search.Point { return s.strategy.Next(min(n, s.evalsLeft)) })
	s.evalsLeft -= len(points)
	s.cut = cut
	if len(points) == 0 && cut == "" { // the space is spent
		s.evalsLeft = 0
		s.whole = true
	}
	return points, err
}

// checkNotBarren refuses a space that is too large to count, if the constraints seem to leave nothing of it.
func (tn *tuning) checkNotBarren(ctx context.Context) error {
	if tn.search.counted || len(tn.defaults) > 0 {
		return nil
	}
	points, err := tn.sample(ctx, 1)
	if err != nil || len(points) > 0 {
		return err
	}
	return fmt.Errorf("%w; a search gives up after %d of its %d combinations, "+
		"so put values that are allowed first in each list, or shorten the lists",
		tn.refusal(), quickRefusals, tn.points.Combinations())
}

// refusal returns the error for a space in which nothing was found that the constraints allow.
func (s *space) refusal() error {
	w := s.sweep.Workload
	if len(s.refused) == 0 {
		return fmt.Errorf("there is no configuration to try: "+
			"%s cannot launch the local size of any of %s that was looked at", s.device.ID, w.Name)
	}
	first := Config{Variant: s.refused[0].Variant, Local: s.refused[0].Local, Params: s.refused[0].Params}
	return fmt.Errorf("there is no configuration to try: the constraints of %s refuse each that was looked at, "+
		"such as %s%s", w.Name, first, plan.Blame(w, s.refused...))
}
