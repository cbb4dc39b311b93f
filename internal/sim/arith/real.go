package arith

import (
	"math"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// reals is the floating-point type of an instruction, and its treatment of subnormal numbers.
type reals struct {
	format
	t       ptx.Type
	paired  bool
	flushes bool
}

func (f *form) reals(t ptx.Type) reals {
	element, paired := pairs[t]
	if !paired {
		element = formats[t]
	}
	return reals{format: element, t: t, paired: paired, flushes: f.take("ftz")}
}

// flushed returns one number's bits as the instruction reads or writes them.
func (r reals) flushed(a uint64) uint64 {
	a &= ones(r.bits)
	if r.flushes {
		return r.flush(a)
	}
	return a
}

func (r reals) read(a uint64) float64 { return r.value(r.flushed(a)) }

func (r reals) plan(operation scalar, sources int) plan {
	if r.paired {
		operation = halves(operation)
	}
	return uniform(operation, r.t, sources)
}

// clamping takes the modifiers that clamp a result.
func (f *form) clamping(to format) func(uint64) uint64 {
	switch f.choose("sat", "relu") {
	case "sat":
		return to.saturate
	case "relu":
		return to.rectify
	}
	return func(a uint64) uint64 { return a }
}

func rounded(f *form) plan {
	r := f.reals(f.nextType())
	o := operations[f.Opcode]
	mode, _ := f.takeRounding("")
	clamp := f.clamping(r.format)
	compute := r.rounded(o, mode)
	return r.plan(func(a, b, c uint64) uint64 { return clamp(compute(a, b, c)) }, o.sources)
}

func (r reals) rounded(o operation, mode rounding) scalar {
	return func(a, b, c uint64) uint64 {
		result := o.in(r.format, r.read(a), r.read(b), r.read(c), mode)
		if r.format == double && double.isNaN(result) {
			return passNaN(a, b, c)
		}
		if r.flushes && r.magnitude(result) == r.leastNormal() {
			return r.flushTiny(result, o.in(r.roomier(), r.read(a), r.read(b), r.read(c), mode))
		}
		return r.flushed(result)
	}
}

// passNaN returns the NaN of a float64 operation, which unlike a narrower one keeps a source's payload.
func passNaN(sources ...uint64) uint64 {
	for _, source := range sources {
		if double.isNaN(source) {
			return source | double.quiet()
		}
	}
	return double.nan()
}

func roundedOrApproximate(f *form) plan {
	if f.Has("approx") || f.Has("full") {
		return approximate(f)
	}
	return rounded(f)
}

func signOfReal(f *form) plan {
	r := f.reals(f.nextType())
	negates := f.Opcode == "neg"
	return r.plan(func(a, _, _ uint64) uint64 {
		a = r.flushed(a)
		switch {
		case r.isNaN(a) && r.format == double:
			return passNaN(a)
		case r.isNaN(a):
			return r.nan()
		case negates:
			return a ^ r.sign()
		}
		return r.magnitude(a)
	}, 1)
}

func copySign(f *form) plan {
	r := f.reals(f.nextType())
	return r.plan(func(a, b, _ uint64) uint64 { return a&r.sign() | r.magnitude(b) }, 2)
}

func extremeReal(f *form) plan {
	r := f.reals(f.nextType())
	spreadsNaN := f.take("NaN")
	pick := math.Max
	if f.Opcode == "min" {
		pick = math.Min
	}
	return r.plan(func(a, b, _ uint64) uint64 {
		a, b = r.flushed(a), r.flushed(b)
		aNaN, bNaN := r.isNaN(a), r.isNaN(b)
		switch {
		case aNaN && bNaN && r.format == double:
			return passNaN(b)
		case aNaN && bNaN || spreadsNaN && (aNaN || bNaN):
			return r.nan()
		case aNaN:
			return b
		case bNaN:
			return a
		}
		return r.round(pick(r.value(a), r.value(b)), nearest)
	}, 2)
}

func classify(f *form) plan {
	t := f.nextType()
	of, isScalar := formats[t]
	if !isScalar {
		return plan{}
	}
	infinity, leastNormal := of.infinity(), of.leastNormal()
	tests := map[string]func(magnitude uint64) bool{
		"finite":     func(m uint64) bool { return m < infinity },
		"infinite":   func(m uint64) bool { return m == infinity },
		"number":     func(m uint64) bool { return m <= infinity },
		"notanumber": func(m uint64) bool { return m > infinity },
		"normal":     func(m uint64) bool { return m == 0 || m >= leastNormal && m < infinity },
		"subnormal":  func(m uint64) bool { return m != 0 && m < leastNormal },
	}
	for name, test := range tests {
		if f.take(name) {
			return perLane(func(a, _, _ uint64) uint64 { return truth(test(of.magnitude(a))) }, ptx.Pred, t)
		}
	}
	return plan{}
}
