package arith

import "math"

// The loops of the quick forms. They are small enough that the compiler inlines them, and then their operation.

func each1(r []*Reg, mask uint32, operation func(a uint64) uint64) {
	d, a := r[0], r[1]
	for ; mask != 0; mask &= mask - 1 {
		i := firstLane(mask)
		d[i] = operation(a[i])
	}
}

func each2(r []*Reg, mask uint32, operation func(a, b uint64) uint64) {
	d, a, b := r[0], r[1], r[2]
	for ; mask != 0; mask &= mask - 1 {
		i := firstLane(mask)
		d[i] = operation(a[i], b[i])
	}
}

func each3(r []*Reg, mask uint32, operation func(a, b, c uint64) uint64) {
	for ; mask != 0; mask &= mask - 1 {
		i := firstLane(mask)
		r[0][i] = operation(r[1][i], r[2][i], r[3][i])
	}
}

func low(a uint64) uint64  { return a & math.MaxUint32 }
func f32(a uint64) float32 { return math.Float32frombits(uint32(a)) }
func f64(a uint64) float64 { return math.Float64frombits(a) }

func bits32(x float32) uint64 {
	if x != x {
		return math.MaxInt32
	}
	return uint64(math.Float32bits(x))
}

// bits64 returns the bits of a result that came from a, b and c.
func bits64(x float64, a, b, c uint64) uint64 {
	if x != x {
		return passNaN(a, b, c)
	}
	return math.Float64bits(x)
}

func truncateSingle(a uint64) uint64 {
	switch x := f32(a); {
	case x >= 0x1p31:
		return math.MaxInt32
	case x > -0x1p31:
		return uint64(uint32(int32(x)))
	case x < 0:
		return 1 << 31
	}
	return 0
}

// fuseSingles adds in float64, where the product is exact. Rounding that sum again is wrong only if it fell on a tie,
// which among subnormal numbers has another pattern.
func fuseSingles(r []*Reg, mask uint32) {
	const lost, tie = 1<<29 - 1, 1 << 28
	d, a, b, c := r[0], r[1], r[2], r[3]
	for ; mask != 0; mask &= mask - 1 {
		i := firstLane(mask)
		x, y, z := float64(f32(a[i])), float64(f32(b[i])), float64(f32(c[i]))
		sum := x*y + z
		if math.Float64bits(sum)&lost != tie && math.Abs(sum) >= 0x1p-126 || sum == 0 {
			d[i] = uint64(math.Float32bits(float32(sum)))
		} else {
			d[i] = fusedMultiplyAdd.in(single, x, y, z, nearest)
		}
	}
}
