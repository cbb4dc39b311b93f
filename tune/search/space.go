package search

import (
	"errors"
	"math/bits"
	"math/rand/v2"

	"github.com/twinbench/twinbench/internal/base/random"
)

// Point is a configuration: for each axis, the index of its value.
type Point []int

// Space is the values of each axis, crossed, less what is not allowed. It is never listed whole.
type Space struct {
	axes    [][]string
	allowed func(Point) bool
	size    int64
	listed  []Point // all the allowed points, if they were given
}

// NewSpace returns a space. Values that are numbers are taken to act more alike the closer they are.
func NewSpace(axes [][]string, allowed func(Point) bool) (*Space, error) {
	s := &Space{axes: axes, allowed: allowed, size: 1}
	for _, values := range axes {
		high, low := bits.Mul64(uint64(s.size), uint64(len(values)))
		if high != 0 || low > 1<<62 {
			return nil, errors.New("the space has more than 2^62 combinations")
		}
		s.size = int64(low)
	}
	return s, nil
}

// ListedSpace returns the space of just the given points.
func ListedSpace(axes [][]string, points []Point) (*Space, error) {
	s, err := NewSpace(axes, nil)
	if err != nil {
		return nil, err
	}
	known := map[int64]bool{}
	for _, p := range points {
		known[s.index(p)] = true
	}
	s.listed = points
	s.allowed = func(p Point) bool { return known[s.index(p)] }
	return s, nil
}

// Combinations returns how many points there are, allowed or not.
func (s *Space) Combinations() int64 {
	if s.listed != nil {
		return int64(len(s.listed))
	}
	return s.size
}

// Count returns how many points are allowed, if that is quick to find.
func (s *Space) Count() (count int64, known bool) {
	const quick = 100_000
	if s.Combinations() > quick {
		return 0, false
	}
	for i := range s.Combinations() {
		if s.allowed(s.at(i)) {
			count++
		}
	}
	return count, true
}

func (s *Space) index(p Point) (index int64) {
	for axis, value := range p {
		index = index*int64(len(s.axes[axis])) + int64(value)
	}
	return index
}

// at returns the i-th combination.
func (s *Space) at(i int64) Point {
	if s.listed != nil {
		return s.listed[i]
	}
	p := make(Point, len(s.axes))
	for axis := len(p) - 1; axis >= 0; axis-- {
		values := int64(len(s.axes[axis]))
		p[axis] = int(i % values)
		i /= values
	}
	return p
}

// inOrder returns a function that gives every combination once, and then nil.
func (s *Space) inOrder() func() Point {
	var next int64
	return func() Point {
		if next >= s.Combinations() {
			return nil
		}
		p := s.at(next)
		next++
		return p
	}
}

// shuffled is like inOrder, in a random order. It lists nothing: it permutes
// the numbers below a power of four, and skips those that are past the end.
func (s *Space) shuffled(source *rand.Rand) func() Point {
	n := uint64(s.Combinations())
	key := random.Stream(source.Uint64())
	half := (bits.Len64(n) + 1) / 2
	end := uint64(1) << (2 * half)
	var next uint64
	return func() Point {
		for next < end {
			i := permute(next, half, key)
			next++
			if i < n {
				return s.at(int64(i))
			}
		}
		return nil
	}
}

// permute maps the numbers of 2*half bits onto themselves, by a Feistel network.
func permute(i uint64, half int, key random.Stream) uint64 {
	const rounds = 6
	mask := uint64(1)<<half - 1
	left := i >> half
	right := i & mask
	for round := range uint64(rounds) {
		noise := key.Uint64(int64(right<<3|round)) & mask
		left, right = right, left^noise
	}
	return left<<half | right
}
