package arith

import "math"

var approximated = map[string]func(float64) float64{
	"rcp":   func(x float64) float64 { return 1 / x },
	"rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
	"sqrt":  math.Sqrt,
	"sin":   math.Sin,
	"cos":   math.Cos,
	"lg2":   math.Log2,
	"ex2":   math.Exp2,
	"tanh":  math.Tanh,
}

// approximate gives the nearest result, where the card looks one up in its tables.
func approximate(f *form) plan {
	t := f.nextType()
	manner := f.choose("approx", "full")
	if !t.Float() || manner == "" {
		return plan{}
	}
	r := f.reals(t)
	function := approximated[f.Opcode]
	switch {
	case f.Opcode == "div":
		return r.plan(r.approximateQuotient(manner == "full"), 2)
	case r.format == double && r.flushes:
		return r.plan(upperWordOnly(function), 1)
	case f.Opcode == "sin" || f.Opcode == "cos":
		r.flushes = true
	}
	return r.plan(func(a, _, _ uint64) uint64 {
		result := function(r.read(a))
		if r.format == double && math.IsNaN(result) {
			return passNaN(a)
		}
		return r.flushed(r.round(result, nearest))
	}, 1)
}

// approximateQuotient multiplies by a reciprocal. Unless it has the full range, that of a huge divisor is zero.
func (r reals) approximateQuotient(fullRange bool) scalar {
	return func(a, b, _ uint64) uint64 {
		x, y := r.read(a), r.read(b)
		if !fullRange && math.Abs(y) > 0x1p126 {
			y = math.Copysign(math.Inf(1), y)
		}
		return r.flushed(r.round(x/y, nearest))
	}
}

// upperWordOnly makes the first guess at a float64 result, which reads and writes only the upper 32 bits.
func upperWordOnly(function func(float64) float64) scalar {
	const lower = math.MaxUint32
	return func(a, _, _ uint64) uint64 {
		result := function(double.value(double.flush(a &^ lower)))
		if math.IsNaN(result) {
			return math.MaxInt64 &^ lower
		}
		return double.flush(math.Float64bits(result)) &^ lower
	}
}
