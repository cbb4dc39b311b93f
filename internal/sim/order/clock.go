// Package order has sparse vector clocks that share their structure.
package order

import "math/bits"

// Clock maps keys to times. It never changes, and nil is the empty one.
//
// It is a Patricia tree. A join skips the branches that two clocks share, so a clock that is handed on through a
// million threads, each of which adds itself, costs each of them about twenty steps.
type Clock struct {
	key         uint64 // of a leaf; for a branch, the bits above bit that its keys have in common
	bit         uint64 // in which the two sides differ; 0 for a leaf
	time        uint64
	left, right *Clock
}

// At returns a key's time, or 0.
func (c *Clock) At(key uint64) uint64 {
	for c != nil && c.bit != 0 {
		if key&c.bit == 0 {
			c = c.left
		} else {
			c = c.right
		}
	}
	if c == nil || c.key != key {
		return 0
	}
	return c.time
}

// With returns a clock in which a key has at least that time.
func (c *Clock) With(key, time uint64) *Clock {
	if c.At(key) >= time {
		return c
	}
	return c.Join(&Clock{key: key, time: time})
}

// Join returns the clock that has the later time of the two for each key.
func (c *Clock) Join(other *Clock) *Clock {
	switch {
	case c == other || other == nil:
		return c
	case c == nil:
		return other
	case c.bit < other.bit:
		return other.Join(c)
	case above(other.key, c.bit) != c.key:
		return link(c, other)
	case c.bit == 0 && other.time > c.time:
		return other
	case c.bit == 0:
		return c
	}
	left, right := c.left, c.right
	switch {
	case c.bit == other.bit:
		left, right = left.Join(other.left), right.Join(other.right)
	case other.key&c.bit == 0:
		left = left.Join(other)
	default:
		right = right.Join(other)
	}
	switch {
	case left == c.left && right == c.right:
		return c
	case left == other.left && right == other.right:
		return other
	}
	return &Clock{key: c.key, bit: c.bit, left: left, right: right}
}

// above returns the bits of a key above one bit, or all of them if that is 0.
func above(key, bit uint64) uint64 {
	if bit == 0 {
		return key
	}
	return key &^ (bit | (bit - 1))
}

// link joins two clocks whose keys part above both their tops.
func link(a, b *Clock) *Clock {
	bit := uint64(1) << (bits.Len64(a.key^b.key) - 1)
	if a.key&bit != 0 {
		a, b = b, a
	}
	return &Clock{key: above(a.key, bit), bit: bit, left: a, right: b}
}
