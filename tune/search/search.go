// Package search chooses which configuration to try next. It sees only
// "configuration in, time out", so it serves a device and a recorded space alike.
package search

import (
	"fmt"
	"math/rand/v2"
)

// The strategies.
const (
	Model      = "model"      // a Gaussian process of the times so far picks the most promising configuration
	Exhaustive = "exhaustive" // every configuration, in order
	Random     = "random"
)

// A Strategy proposes each configuration at most once.
type Strategy interface {
	// Next returns up to n configurations. None means that the space is spent.
	Next(n int) []Point

	// Tell gives the time of a configuration that Next returned. A failure's is +Inf.
	Tell(p Point, time float64)
}

// New returns a strategy, which starts with those of the first points that the space allows.
// The same seed and the same times give the same search.
func New(name string, space *Space, seed uint64, first ...Point) (Strategy, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &walk{space: space, first: first, proposed: map[int64]bool{}}
	switch name {
	case Exhaustive:
		w.step = space.inOrder()
	case Random:
		w.step = space.shuffled(random)
	case Model:
		w.step = space.shuffled(random)
		return newModel(w, random), nil
	default:
		return nil, fmt.Errorf("unknown strategy %q: use %s, %s or %s", name, Model, Exhaustive, Random)
	}
	return w, nil
}

// walk proposes points in a fixed order.
type walk struct {
	space    *Space
	first    []Point
	step     func() Point // nil at the end
	proposed map[int64]bool
}

func (w *walk) Next(n int) []Point {
	var points []Point
	for len(points) < n {
		p := w.advance()
		if p == nil {
			break
		}
		if w.open(p) {
			w.proposed[w.space.index(p)] = true
			points = append(points, p)
		}
	}
	return points
}

// advance returns the next point in the order, open or not, or nil at the end.
func (w *walk) advance() Point {
	if len(w.first) == 0 {
		return w.step()
	}
	p := w.first[0]
	w.first = w.first[1:]
	return p
}

// open reports whether a point is allowed and has not been proposed.
func (w *walk) open(p Point) bool { return !w.proposed[w.space.index(p)] && w.space.allowed(p) }

func (*walk) Tell(Point, float64) {}
