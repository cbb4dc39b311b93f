package match

import (
	"math/bits"

	"github.com/twinbench/twinbench/backend"
)

// Set is a set of indices of elements or lanes. Goroutines may add to it at once if each keeps to its own runs of 64.
type Set []uint64

// NewSet returns an empty set for indices below n.
func NewSet(n int64) Set { return make(Set, backend.CeilDiv(n, 64)) }

// Add adds an index.
func (s Set) Add(i int64) { s[i/64] |= 1 << (i % 64) }

// Keep removes the indices that other lacks.
func (s Set) Keep(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Remove removes the indices that other has.
func (s Set) Remove(other Set) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Elements returns, of a set of lanes, the set of the elements that they lie in. There are n, of so many lanes each.
func (s Set) Elements(n, lanes int64) Set {
	elements := NewSet(n)
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			elements.Add(int64(64*i+bits.TrailingZeros64(word)) / lanes)
		}
	}
	return elements
}

// Span returns the number of indices, the lowest and the highest.
func (s Set) Span() (count, first, last int64) {
	for i, word := range s {
		if word == 0 {
			continue
		}
		if count == 0 {
			first = int64(64*i + bits.TrailingZeros64(word))
		}
		count += int64(bits.OnesCount64(word))
		last = int64(64*i + bits.Len64(word) - 1)
	}
	return count, first, last
}
