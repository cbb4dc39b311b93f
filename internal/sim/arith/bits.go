package arith

import (
	"math"
	"math/bits"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

var logicOperations = map[string]scalar{
	"and": func(a, b, _ uint64) uint64 { return a & b },
	"or":  func(a, b, _ uint64) uint64 { return a | b },
	"xor": func(a, b, _ uint64) uint64 { return a ^ b },
}

func logic(f *form) plan {
	t := f.nextType()
	keep := ones(t.Bits())
	switch f.Opcode {
	case "not":
		return uniform(func(a, _, _ uint64) uint64 { return ^a }, t, 1)
	case "cnot":
		return uniform(func(a, _, _ uint64) uint64 { return truth(a&keep == 0) }, t, 1)
	}
	return uniform(logicOperations[f.Opcode], t, 2)
}

// ofFour plans an operation with four sources.
func ofFour(operation func(a, b, c, d uint64) uint64, result ptx.Type, sources ...ptx.Type) plan {
	keep := ones(result.Bits())
	run := func(r []*Reg, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			r[0][i] = operation(r[1][i], r[2][i], r[3][i], r[4][i]) & keep
		}
	}
	return plan{run: run, results: repeat(result, 1), sources: sources}
}

func lookUpLogic(f *form) plan {
	t := f.nextType()
	return ofFour(func(a, b, c, table uint64) uint64 {
		var result uint64
		for row := range uint64(8) {
			matches := (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
			result |= matches & -(table >> row & 1)
		}
		return result
	}, t, t, t, t, ptx.U32)
}

func shift(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	operation := func(a, b, _ uint64) uint64 { return n.extend(a) >> uint32(b) }
	switch {
	case f.Opcode == "shl":
		operation = func(a, b, _ uint64) uint64 { return a << uint32(b) }
	case n.signed:
		operation = func(a, b, _ uint64) uint64 { return uint64(n.value(a) >> uint32(b)) }
	}
	return perLane(operation, t, t, ptx.U32)
}

// limiter takes the modifier that says how a count of bits past 31 is read. It is nil if there is none.
func (f *form) limiter() func(uint64) int {
	switch f.choose("clamp", "wrap") {
	case "clamp":
		return func(count uint64) int { return int(min(uint32(count), 32)) }
	case "wrap":
		return func(count uint64) int { return int(count & 31) }
	}
	return nil
}

func joined(low, high uint64) uint64 { return low&math.MaxUint32 | high<<32 }

func funnelShift(f *form) plan {
	direction := f.choose("l", "r")
	limit := f.limiter()
	if direction == "" || limit == nil {
		return plan{}
	}
	if direction == "l" {
		return uniform(func(a, b, c uint64) uint64 { return joined(a, b) << limit(c) >> 32 }, f.nextType(), 3)
	}
	return uniform(func(a, b, c uint64) uint64 { return joined(a, b) >> limit(c) }, f.nextType(), 3)
}

func countBits(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	if f.Opcode == "popc" {
		return perLane(func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(n.extend(a))) }, ptx.U32, t)
	}
	return perLane(func(a, _, _ uint64) uint64 { return uint64(n.bits - bits.Len64(n.extend(a))) }, ptx.U32, t)
}

func reverseBits(f *form) plan {
	t := f.nextType()
	spare := 64 - t.Bits()
	return uniform(func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> spare }, t, 1)
}

func findBit(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	fromTop := f.take("shiftamt")
	return perLane(func(a, _, _ uint64) uint64 {
		if n.less(a, 0) {
			a = ^a
		}
		position := bits.Len64(n.extend(a)) - 1
		if fromTop && position >= 0 {
			position = n.bits - 1 - position
		}
		return uint64(position)
	}, ptx.U32, t)
}

func findNthBit(f *form) plan {
	return uniform(func(mask, base, offset uint64) uint64 {
		left, step := int32s.value(offset), uint32(1)
		if left == math.MinInt32 {
			return 0
		}
		if left < 0 {
			left, step = -left, math.MaxUint32
		}
		for position := uint32(base); position < 32; position += step {
			found := mask>>position&1 == 1
			if found && left <= 1 {
				return uint64(position)
			}
			if left == 0 {
				break
			}
			left -= int64(truth(found))
		}
		return math.MaxUint32
	}, f.nextType(), 3)
}

// countMask returns the bits of a field's position and length that the card reads.
func countMask(t ptx.Type) uint64 {
	if t.Bits() == 64 {
		return math.MaxUint32
	}
	return math.MaxUint8
}

func extractField(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	counted := countMask(t)
	return perLane(func(a, position, length uint64) uint64 {
		position, length = position&counted, length&counted
		if length == 0 {
			return 0
		}
		field := integer{bits: int(min(length, 64)), signed: n.signed}
		if n.signed {
			return field.extend(uint64(n.value(a) >> position))
		}
		return field.extend(n.extend(a) >> position)
	}, t, t, ptx.U32, ptx.U32)
}

func insertField(f *form) plan {
	t := f.nextType()
	counted := countMask(t)
	return ofFour(func(a, b, position, length uint64) uint64 {
		field := ones(int(min(length&counted, 64))) << (position & counted)
		return b&^field | a<<(position&counted)&field
	}, t, t, t, ptx.U32, ptx.U32)
}

func fieldMask(f *form) plan {
	limit := f.limiter()
	if limit == nil {
		return plan{}
	}
	return uniform(func(position, length, _ uint64) uint64 {
		return ones(limit(length)) << limit(position)
	}, f.nextType(), 2)
}

func extendField(f *form) plan {
	t := f.nextType()
	limit := f.limiter()
	if limit == nil {
		return plan{}
	}
	return perLane(func(a, length, _ uint64) uint64 {
		if limit(length) == 0 {
			return 0
		}
		return integer{bits: limit(length), signed: t.Signed()}.extend(a)
	}, t, t, ptx.U32)
}

// permutations has the selector that each mode of prmt stands for, by the two low bits of its last source.
var permutations = map[string][4]uint64{
	"f4e":  {0x3210, 0x4321, 0x5432, 0x6543},
	"b4e":  {0x5670, 0x6701, 0x7012, 0x0123},
	"rc8":  {0x0000, 0x1111, 0x2222, 0x3333},
	"ecl":  {0x3210, 0x3211, 0x3222, 0x3333},
	"ecr":  {0x0000, 0x1110, 0x2210, 0x3210},
	"rc16": {0x1010, 0x3232, 0x1010, 0x3232},
}

func permute(f *form) plan {
	selectors, hasMode := permutations[f.choose("f4e", "b4e", "rc8", "ecl", "ecr", "rc16")]
	return uniform(func(a, b, selector uint64) uint64 {
		if hasMode {
			selector = selectors[selector&3]
		}
		var result uint64
		for i := range 4 {
			choice := selector >> (4 * i)
			chosen := uint8(joined(a, b) >> (choice & 7 * 8))
			if choice&8 != 0 {
				chosen = uint8(int8(chosen) >> 7)
			}
			result |= uint64(chosen) << (8 * i)
		}
		return result
	}, f.nextType(), 3)
}
