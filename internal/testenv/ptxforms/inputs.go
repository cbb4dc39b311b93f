package ptxforms

import (
	"math"
	"math/rand/v2"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// fractionBits has the floating-point types that hold one number, and elements those that hold two.
var (
	fractionBits = map[ptx.Type]int{ptx.F16: 10, ptx.BF16: 7, ptx.F32: 23, ptx.F64: 52}
	elements     = map[ptx.Type]ptx.Type{ptx.F16x2: ptx.F16, ptx.BF16x2: ptx.BF16}
)

// layout is the fields of a floating-point type.
type layout struct {
	fraction       int
	bias           uint64
	sign, infinity uint64
}

func layoutOf(t ptx.Type) layout {
	l := layout{fraction: fractionBits[t], sign: 1 << (t.Bits() - 1)}
	l.infinity = l.sign - 1<<l.fraction
	l.bias = l.infinity >> l.fraction / 2
	return l
}

// power returns 2 to the n, or infinity.
func (l layout) power(n int) uint64 { return min((l.bias+uint64(n))<<l.fraction, l.infinity) }

// edgeCount is the number of edge values of every type.
const edgeCount = 32

func edges(t ptx.Type) [edgeCount]uint64 {
	if !t.Float() {
		top := uint64(1) << (t.Bits() - 1)
		return [...]uint64{
			0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 127, 128, 255, 256, 0x7FFF, 0x8000, 0xFFFF,
			0x800000, 0x1000001, 0x7F80807F, 0x80007FFF, math.MaxUint32,
			top - 1, top, top + 1, math.MaxUint64 - 2, math.MaxUint64 - 1, math.MaxUint64,
		}
	}
	l := layoutOf(t)
	one, normal, halfway := l.power(0), uint64(1)<<l.fraction, uint64(1)<<(l.fraction-1)
	return [...]uint64{
		0, l.sign, 1, l.sign | 1, normal - 1, l.sign | halfway, normal, l.sign | normal, normal + 1,
		one, l.sign | one, one - 1, one + 1, l.power(-1), l.sign | l.power(-1), one | halfway, l.power(1),
		l.power(1) | halfway>>1, l.power(-l.fraction - 1), l.power(15), l.power(31), l.sign | l.power(31),
		l.power(32) - 1, l.power(63), l.infinity - 1, l.sign | (l.infinity - 1), l.infinity, l.sign | l.infinity,
		l.infinity | halfway, l.infinity | halfway>>1 | 1, l.sign | l.infinity | halfway | 5, l.sign - 1,
	}
}

// draw returns a value that is not chosen for being an edge.
func draw(t ptx.Type, random *rand.Rand) uint64 {
	raw, kind := random.Uint64(), random.Uint64()
	if !t.Float() {
		return [...]uint64{raw, raw, raw % 40, raw >> (kind >> 8 % 64), -(raw >> (kind >> 8 % 64))}[kind%5]
	}
	l := layoutOf(t)
	fraction := raw & (1<<l.fraction - 1)
	if kind>>4&1 == 0 { // few digits, which make ties and exact results
		fraction &= math.MaxUint64 << (kind >> 8 % uint64(l.fraction))
	}
	if kind>>5&3 == 0 { // just under a rounder number
		fraction = (fraction - 1 - kind>>48%2<<(kind>>50%uint64(l.fraction))) & (1<<l.fraction - 1)
	}
	spread := kind >> 16
	exponent := [...]uint64{
		l.power(int(spread%8) - 4),
		l.power(int(spread%8) - 4),
		l.power(int(spread%56) - min(28, int(l.bias))),
		raw & l.infinity,
		spread % 3 << l.fraction,
		l.power(-int(min(l.bias, 127)) + int(spread%3)),
	}[kind>>32%6]
	return raw&l.sign | exponent | fraction
}

// Inputs returns the form's inputs: every pair of edge values, then some that mix them with seeded values.
// A second value lies above each: the other half of a pair, or bits that must not matter.
func (f *Form) Inputs() []Input {
	inputs := make([]Input, Cases)
	types := f.Types()
	for k, t := range types {
		if t == "" {
			continue
		}
		random := rand.New(rand.NewPCG(1, uint64(k)))
		element := t
		if elements[t] != "" {
			element = elements[t]
		}
		special := edges(element)
		keep := uint64(1)<<element.Bits() - 1
		for i := range inputs {
			value := draw(element, random)
			switch {
			case k == 0 && i < edgeCount*edgeCount && (i < edgeCount || types[1] != ""):
				value = special[i%edgeCount]
			case k == 1 && i < edgeCount*edgeCount:
				value = special[i/edgeCount]
			case k > 1 && i < edgeCount*edgeCount || k > 0 && random.Uint64()%8 == 0:
				value = special[random.Uint64()%edgeCount]
			}
			inputs[i][k] = value&keep | draw(element, random)<<element.Bits()
		}
	}
	return inputs
}
