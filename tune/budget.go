package tune

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/search"
)

// With no bound given, a space of up to WholeLimit configurations is searched whole, and a larger one for DefaultEvals.
const (
	WholeLimit   = 256
	DefaultEvals = 200
)

// Options say how to search.
type Options struct {
	Strategy  string        // one of package search's; if empty, exhaustive where the bounds allow it, else the model
	Evals     int           // if not 0, the most configurations to try in one search, failed ones counted
	TimeLimit time.Duration // if not 0, a search tries no more after this long
}

// bounded is a strategy within its bounds.
type bounded struct {
	search.Strategy
	name     string
	left     int
	deadline time.Time
}

func (o Options) start(space *search.Space, seed uint64, first ...search.Point) (s *bounded, err error) {
	count, known := space.Count()
	whole := known && count <= int64(cmp.Or(o.Evals, WholeLimit))
	s = &bounded{name: o.Strategy, left: o.Evals}
	if s.name == "" {
		s.name = map[bool]string{true: search.Exhaustive, false: search.Model}[whole && (o.TimeLimit == 0 || count <= 16)]
	}
	if s.left == 0 {
		s.left = map[bool]int{true: math.MaxInt, false: DefaultEvals}[whole || s.name == search.Exhaustive || o.TimeLimit > 0]
	}
	if known {
		s.left = int(min(int64(s.left), count))
	}
	if o.TimeLimit > 0 {
		s.deadline = time.Now().Add(o.TimeLimit)
	}
	s.Strategy, err = search.New(s.name, space, seed, first...)
	return s, err
}

func (s *bounded) late() bool { return !s.deadline.IsZero() && time.Now().After(s.deadline) }

// next returns up to n configurations, or nil at the end.
func (s *bounded) next(n int) []search.Point {
	if s.late() {
		return nil
	}
	points := s.Next(min(n, s.left))
	s.left -= len(points)
	return points
}

func pointKey(p search.Point) string { return fmt.Sprint(p) }

// timeOf returns a row's time for a search, to which only a verified row is anything but a failure.
func timeOf(row results.Row) float64 {
	if !row.Timed() {
		return math.Inf(1)
	}
	return row.MedianUS.Value
}
