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
		if s.size = int64(low); high != 0 || low > 1<<62 {
			return nil, errors.New("the space has more than 2^62 combinations")
		}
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
	s.listed, s.allowed = points, func(p Point) bool { return known[s.index(p)] }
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
		p[axis], i = int(i%values), i/values
	}
	return p
}

func (s *Space) inOrder() func() Point {
	var i int64
	return func() Point {
		if i++; i > s.Combinations() {
			return nil
		}
		return s.at(i - 1)
	}
}

// shuffled visits every combination once in a random order, in no memory: a Feistel network permutes the indices.
func (s *Space) shuffled(source *rand.Rand) func() Point {
	n, stream := s.Combinations(), random.Stream(source.Uint64())
	half := (bits.Len64(uint64(n)) + 1) / 2
	var i uint64
	return func() Point {
		for mask := uint64(1)<<half - 1; i < 1<<(2*half); {
			left, right := i>>half, i&mask
			for round := range uint64(6) {
				left, right = right, left^stream.Uint64(int64(right<<3|round))&mask
			}
			if i++; left<<half|right < uint64(n) {
				return s.at(int64(left<<half | right))
			}
		}
		return nil
	}
}
