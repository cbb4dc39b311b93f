package arith

import (
	"math"
	"math/bits"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// format is a binary floating-point format.
type format struct{ bits, fraction int }

var (
	half   = format{bits: 16, fraction: 10}
	brain  = format{bits: 16, fraction: 7}
	single = format{bits: 32, fraction: 23}
	double = format{bits: 64, fraction: 52}

	formats = map[ptx.Type]format{ptx.F16: half, ptx.BF16: brain, ptx.F32: single, ptx.F64: double}
	pairs   = map[ptx.Type]format{ptx.F16x2: half, ptx.BF16x2: brain}
)

func (f format) sign() uint64     { return 1 << (f.bits - 1) }
func (f format) infinity() uint64 { return (f.sign() - 1) &^ ones(f.fraction) }
func (f format) bias() int        { return 1<<(f.bits-f.fraction-2) - 1 }
func (f format) one() uint64      { return uint64(f.bias()) << f.fraction }
func (f format) quiet() uint64    { return 1 << (f.fraction - 1) }

func (f format) leastNormal() uint64       { return 1 << f.fraction }
func (f format) magnitude(a uint64) uint64 { return a & (f.sign() - 1) }
func (f format) isNaN(a uint64) bool       { return f.magnitude(a) > f.infinity() }

// nan returns the NaN that the card makes.
func (f format) nan() uint64 {
	if f == double {
		return f.sign() | f.infinity() | f.quiet()
	}
	return f.sign() - 1
}

// flush makes a subnormal number zero.
func (f format) flush(a uint64) uint64 {
	if a&f.infinity() == 0 {
		return a & f.sign()
	}
	return a
}

// roomier returns the format with one more bit of exponent.
func (f format) roomier() format { return format{bits: f.bits + 1, fraction: f.fraction} }

// flushTiny flushes a result that is the least normal number only because subnormal ones are rounded coarsely.
// It is given the same result in the roomier format.
func (f format) flushTiny(result, finer uint64) uint64 {
	roomier := f.roomier()
	if roomier.magnitude(finer) < uint64(roomier.bias()-f.bias()+1)<<f.fraction {
		return result & f.sign()
	}
	return result
}

// saturate clamps to [0, 1], and makes NaN zero.
func (f format) saturate(a uint64) uint64 {
	if f.isNaN(a) || a&f.sign() != 0 {
		return 0
	}
	return min(f.magnitude(a), f.one())
}

// rectify makes a negative number zero.
func (f format) rectify(a uint64) uint64 {
	if !f.isNaN(a) && a&f.sign() != 0 {
		return 0
	}
	return a
}

// value returns the number that some bits stand for.
func (f format) value(a uint64) float64 {
	switch f.fraction {
	case double.fraction:
		return math.Float64frombits(a)
	case single.fraction:
		return float64(math.Float32frombits(uint32(a)))
	case brain.fraction:
		return float64(math.Float32frombits(uint32(a) << 16))
	}
	moved := a&0x8000<<48 | a&0x7FFF<<42
	if a&0x7C00 == 0x7C00 {
		return math.Float64frombits(moved | 0x7FF<<52)
	}
	if a&0x7C00 == 0 {
		return math.Copysign(float64(a&0x3FF)*0x1p-24, math.Float64frombits(moved))
	}
	return math.Float64frombits(moved + (1023-15)<<52)
}

// rounding is a direction to round in.
type rounding uint8

const (
	nearest rounding = iota
	towardZero
	down
	up
)

// takeRounding takes a modifier such as rn, or rni if the suffix is "i".
func (f *form) takeRounding(suffix string) (mode rounding, given bool) {
	for mode, name := range []string{"rn", "rz", "rm", "rp"} {
		if f.take(name + suffix) {
			return rounding(mode), true
		}
	}
	return nearest, false
}

// away reports whether a directed rounding moves a number away from zero.
func (r rounding) away(negative bool) bool { return r == up && !negative || r == down && negative }

// whole rounds to a whole number.
func (r rounding) whole(x float64) float64 {
	switch r {
	case towardZero:
		return math.Trunc(x)
	case down:
		return math.Floor(x)
	case up:
		return math.Ceil(x)
	}
	return math.RoundToEven(x)
}

// round returns the bits of a number in the format.
func (f format) round(x float64, mode rounding) uint64 {
	raw := math.Float64bits(x)
	negative := math.Signbit(x)
	switch {
	case math.IsNaN(x):
		return f.nan()
	case f == double:
		return raw
	case math.IsInf(x, 0):
		return truth(negative)*f.sign() | f.infinity()
	}
	exponent := int(raw >> 52 & 0x7FF)
	digits := raw&ones(52) | truth(exponent > 0)<<52
	return f.compose(negative, digits, max(exponent, 1)-1075, mode)
}

// compose returns the bits of digits times 2 to the power of scale.
func (f format) compose(negative bool, digits uint64, scale int, mode rounding) uint64 {
	sign := truth(negative) * f.sign()
	if digits == 0 {
		return sign
	}
	exponent := max(bits.Len64(digits)-1+scale, 1-f.bias())
	var kept, lost uint64 // lost is a fraction of the last place
	switch dropped := exponent - f.fraction - scale; {
	case dropped <= 0:
		kept = digits << -dropped
	case dropped <= 64:
		kept, lost = digits>>dropped, digits<<(64-dropped)
	default:
		lost = 1
	}
	const tie = 1 << 63
	if mode == nearest && (lost > tie || lost == tie && kept&1 == 1) || lost != 0 && mode.away(negative) {
		kept++
	}
	magnitude := uint64(exponent+f.bias()-1)<<f.fraction + kept
	largest := f.infinity()
	if mode != nearest && !mode.away(negative) {
		largest--
	}
	return sign | min(magnitude, largest)
}

// inexact is a result as the nearest float64, with the sign of what must be added to make it exact.
type inexact struct{ nearest, rest float64 }

// roundOnce rounds an exact result to the format.
func (f format) roundOnce(x inexact, mode rounding) uint64 {
	if x.rest == 0 || math.IsNaN(x.rest) {
		return f.round(x.nearest, mode)
	}
	other := math.Nextafter(x.nearest, math.Copysign(math.Inf(1), x.rest))
	if f != double {
		// Of the two neighbours, the odd one is never a tie or a number of a narrower format.
		if math.Float64bits(x.nearest)&1 == 0 {
			return f.round(other, mode)
		}
		return f.round(x.nearest, mode)
	}
	if mode != nearest && mode.away(math.Signbit(x.nearest)) == (math.Abs(other) > math.Abs(x.nearest)) {
		return f.round(other, mode)
	}
	return f.round(x.nearest, mode)
}
