package arith

import (
	"math"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

func convert(f *form) plan {
	to, from := f.nextType(), f.nextType()
	_, toPair := pairs[to]
	_, fromPair := pairs[from]
	switch {
	case fromPair || toPair && from != ptx.F32 || to == ptx.Pred || from == ptx.Pred:
		return plan{}
	case toPair:
		one := f.realToReal(f.conversion(pairs[to], formats[from]))
		return perLane(func(a, b, _ uint64) uint64 { return one(a, 0, 0)<<16 | one(b, 0, 0) }, to, from, from)
	case to.Float() && from.Float():
		return perLane(f.realToReal(f.conversion(formats[to], formats[from])), to, from)
	case to.Float():
		return perLane(f.integerToReal(formats[to], integerOf(from)), to, from)
	case from.Float():
		return perLane(f.realToInteger(integerOf(to), f.reals(from)), f.widened(to), from)
	}
	return perLane(f.integerToInteger(integerOf(to), integerOf(from)), f.widened(to), from)
}

// widened returns the type of the result's register if that is wider than t, since the sign extends through it.
func (f *form) widened(t ptx.Type) ptx.Type {
	result := f.Operands[0]
	if result.Kind == ptx.Named && f.registers[result.Register].Type.Bits() > t.Bits() {
		return f.registers[result.Register].Type
	}
	return t
}

// conversion takes ftz, which applies only to the side that is float32, and not on the way to half.
func (f *form) conversion(to, from format) (result, source reals) {
	flushes := f.take("ftz")
	result = reals{format: to, flushes: flushes && to == single}
	source = reals{format: from, flushes: flushes && from == single && to != half}
	return result, source
}

func (f *form) integerToInteger(to, from integer) scalar {
	if !f.take("sat") {
		return func(a, _, _ uint64) uint64 { return to.extend(from.extend(a)) }
	}
	if from.signed {
		return func(a, _, _ uint64) uint64 { return to.clamp(from.value(a)) }
	}
	return func(a, _, _ uint64) uint64 { return min(from.extend(a), to.highest()) }
}

func (f *form) integerToReal(to format, from integer) scalar {
	mode, _ := f.takeRounding("")
	f.take("ftz")
	clamp := f.clamping(to)
	return func(a, _, _ uint64) uint64 {
		negative := from.less(a, 0)
		a = from.extend(a)
		if negative {
			a = -a
		}
		return clamp(to.compose(negative, a, 0, mode))
	}
}

func (f *form) realToInteger(to integer, from reals) scalar {
	mode, given := f.takeRounding("i")
	if !given {
		return nil
	}
	f.take("sat") // it always saturates
	var ofNaN uint64
	if to.bits == 64 || from.format == double {
		ofNaN = to.extend(1 << (to.bits - 1))
	}
	lowest, highest := to.lowest(), to.highest()
	return func(a, _, _ uint64) uint64 {
		x := mode.whole(from.read(a))
		switch {
		case math.IsNaN(x):
			return ofNaN
		case x <= float64(lowest):
			return uint64(lowest)
		case x >= float64(highest):
			return highest
		case x < 0:
			return uint64(int64(x))
		}
		return uint64(x)
	}
}

func (f *form) realToReal(to, from reals) scalar {
	mode, toWhole := f.takeRounding("i")
	if !toWhole {
		mode, _ = f.takeRounding("")
	}
	clamp := f.clamping(to.format)
	onlyMoves := len(f.Modifiers) == 2 && to.bits >= max(from.bits, 32) && to.bias() == from.bias()
	if onlyMoves { // so a NaN stays as it is
		return func(a, _, _ uint64) uint64 { return a << (to.bits - from.bits) }
	}
	return func(a, _, _ uint64) uint64 {
		x := from.read(a)
		if math.IsNaN(x) {
			return clamp(convertNaN(to.format, from.format, choice(from.nan(), a, truth(from.flushes))))
		}
		if toWhole {
			x = mode.whole(x)
		}
		result := to.round(x, mode)
		if to.flushes {
			result = to.flushTiny(result, to.roomier().round(x, mode))
		}
		return clamp(result)
	}
}

// convertNaN keeps the sign and the payload's upper bits on the way to or from float64.
func convertNaN(to, from format, a uint64) uint64 {
	if to != double && from != double {
		return to.nan()
	}
	payload := a << (64 - from.fraction) >> (64 - to.fraction)
	return truth(a&from.sign() != 0)*to.sign() | to.infinity() | to.quiet() | payload
}

func move(f *form) plan {
	t := f.nextType()
	results, sources := len(spread(f.Operands[:1])), len(spread(f.Operands[1:]))
	part := map[int]ptx.Type{8: ptx.B8, 16: ptx.B16, 32: ptx.B32}[t.Bits()/max(results, sources, 1)]
	lanes := map[string]int{"v2": 2, "v4": 4}[f.choose("v2", "v4")]
	switch {
	case lanes > 0:
		return plan{run: copyAll(lanes, t.Bits()), results: repeat(t, lanes), sources: repeat(t, lanes)}
	case results == 1 && sources == 1:
		return uniform(func(a, _, _ uint64) uint64 { return a }, t, 1)
	case part == "" || len(f.Operands) != 2:
		return plan{}
	case results == 1:
		return plan{run: pack(part.Bits()), results: repeat(t, 1), sources: repeat(part, sources)}
	}
	return plan{run: unpack(part.Bits()), results: repeat(part, results), sources: repeat(t, 1)}
}

func copyAll(count, width int) Func {
	return func(r []*Reg, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			var values [4]uint64
			for k := range count {
				values[k] = r[count+k][i] & ones(width)
			}
			for k := range count {
				r[k][i] = values[k]
			}
		}
	}
}

func pack(width int) Func {
	return func(r []*Reg, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			var whole uint64
			for k, part := range r[1:] {
				whole |= part[i] & ones(width) << (k * width)
			}
			r[0][i] = whole
		}
	}
}

func unpack(width int) Func {
	return func(r []*Reg, mask uint32) {
		parts := r[:len(r)-1]
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			whole := r[len(parts)][i]
			for k, part := range parts {
				part[i] = whole >> (k * width) & ones(width)
			}
		}
	}
}
