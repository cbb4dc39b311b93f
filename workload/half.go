package workload

import (
	"math"
	"strconv"
)

// A narrowFormat is a real number of 16 bits: a sign, an exponent, and a fraction of so many bits.
type narrowFormat uint

const (
	halfFormat     narrowFormat = 10
	bfloat16Format narrowFormat = 7

	narrowSign     = 1 << 15
	doubleFraction = 52
)

func (k Kind) narrowFormat() narrowFormat {
	if k == Half {
		return halfFormat
	}
	return bfloat16Format
}

func (f narrowFormat) fractionMask() uint64 { return 1<<f - 1 }
func (f narrowFormat) infinity() uint64     { return narrowSign - 1<<f }
func (f narrowFormat) bias() int            { return 1<<(14-f) - 1 }

// value returns the number with the given bits. A NaN keeps its sign and its fraction.
func (f narrowFormat) value(bits uint64) float64 {
	sign, size := bits&narrowSign<<48, bits&^narrowSign
	switch {
	case size >= f.infinity():
		return math.Float64frombits(sign | 0x7ff<<doubleFraction | size<<(doubleFraction-f))
	case size <= f.fractionMask():
		subnormal := math.Ldexp(float64(size), 1-f.bias()-int(f))
		return math.Float64frombits(sign | math.Float64bits(subnormal))
	}
	rebias := uint64(1023-f.bias()) << doubleFraction
	return math.Float64frombits(sign | (size<<(doubleFraction-f) + rebias))
}

// bits returns the nearest number, and of two the even one. It rounds once, which a way through float32 would not.
func (f narrowFormat) bits(x float64) uint64 {
	wide := math.Float64bits(x)
	sign := wide >> 48 & narrowSign
	if math.IsNaN(x) {
		quiet := uint64(1) << (f - 1)
		return sign | f.infinity() | quiet | wide>>(doubleFraction-f)&f.fractionMask()
	}
	exponent := max(int(wide>>doubleFraction&0x7ff)-1023, 1-f.bias())
	if exponent > f.bias() {
		return sign | f.infinity()
	}
	// The steps include the leading bit, so they carry into the exponent, and at the top to infinity.
	steps := math.RoundToEven(math.Ldexp(math.Abs(x), int(f)-exponent))
	return sign | (uint64(exponent+f.bias()-1)<<f + uint64(steps))
}

// format spells a number with the fewest digits that tell it from its neighbours, and a modest whole one in full.
func (f narrowFormat) format(bits uint64) string {
	x := f.value(bits)
	if x == math.Trunc(x) && math.Abs(x) < 1e5 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	for digits := 1; ; digits++ {
		text := strconv.FormatFloat(x, 'g', digits, 64)
		read, _ := strconv.ParseFloat(text, 64) // it has just been written
		if f.bits(read) == bits || math.IsNaN(x) {
			return text
		}
	}
}

// The default tolerances of the narrow kinds, as shares of a value. They are two steps of a half and one of a bfloat16.
const (
	halfShare     = 2e-3
	bfloat16Share = 8e-3
)

// For returns the tolerance of one kind of number. A tolerance that has [Tolerance.Typical] is a default
// for the wider numbers of its buffer, and grants a [Kind.Narrow] one at least what its own precision needs.
func (t Tolerance) For(kind Kind) Tolerance {
	if t.Typical == 0 || !kind.Narrow() {
		return t
	}
	share := bfloat16Share
	if kind == Half {
		share = halfShare
	}
	t.Abs = max(t.Abs, kind.narrowFormat().value(1)) // the step between subnormals
	t.Rel = max(t.Rel, share)
	t.Typical = max(t.Typical, share)
	return t
}
