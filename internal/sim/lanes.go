package sim

import (
	"iter"
	"math/bits"
)

// firstOf returns the lowest lane of a mask that is not empty.
func firstOf(mask uint32) int { return bits.TrailingZeros32(mask) & (lanes - 1) }

// each returns the lanes of a mask in order.
func each(mask uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := mask; rest != 0; rest &= rest - 1 {
			if !yield(firstOf(rest)) {
				return
			}
		}
	}
}

func spread(r *reg, value uint64) {
	for lane := range r {
		r[lane] = value
	}
}

func everywhere(value uint64) *reg {
	r := new(reg)
	spread(r, value)
	return r
}

// set gives the lanes of a mask one value.
func set(r *reg, mask uint32, value uint64) {
	if mask == allLanes {
		spread(r, value)
		return
	}
	for lane := range each(mask) {
		r[lane] = value
	}
}

// whereTrue returns the lanes in which a predicate holds.
func whereTrue(r *reg) uint32 {
	var mask uint64
	for lane := lanes - 4; lane >= 0; lane -= 4 {
		mask = mask<<4 | r[lane]&1 | r[lane+1]&1<<1 | r[lane+2]&1<<2 | r[lane+3]&1<<3
	}
	return uint32(mask)
}

// whereEqual returns the lanes of a mask that hold a value.
func whereEqual(r *reg, mask uint32, value uint64) uint32 {
	var equal uint32
	for lane := range each(mask) {
		if r[lane] == value {
			equal |= 1 << lane
		}
	}
	return equal
}

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// ones returns a number whose n lowest bits are set.
func ones(n uint64) uint64 { return 1<<n - 1 }
