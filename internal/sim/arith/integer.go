package arith

import (
	"math"
	"math/bits"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// integer is a type of whole numbers.
type integer struct {
	bits   int
	signed bool
}

func integerOf(t ptx.Type) integer { return integer{bits: t.Bits(), signed: t.Signed()} }

// extend returns a value in 64 bits.
func (n integer) extend(a uint64) uint64 {
	spare := uint(64-n.bits) & 63
	if n.signed {
		return uint64(int64(a<<spare) >> spare)
	}
	return a << spare >> spare
}

// value is extend for arithmetic on types of at most 32 bits, or signed ones.
func (n integer) value(a uint64) int64 { return int64(n.extend(a)) }

func (n integer) less(a, b uint64) bool {
	if n.signed {
		return n.value(a) < n.value(b)
	}
	return n.extend(a) < n.extend(b)
}

func (n integer) highest() uint64 { return ones(n.bits - int(truth(n.signed))) }

func (n integer) lowest() int64 {
	if n.signed {
		return -1 << (n.bits - 1)
	}
	return 0
}

// clamp returns the type's nearest value.
func (n integer) clamp(value int64) uint64 {
	if value < 0 {
		return uint64(max(value, n.lowest()))
	}
	return min(uint64(value), n.highest())
}

// highProduct returns the upper half of a product.
func (n integer) highProduct(a, b uint64) uint64 {
	a, b = n.extend(a), n.extend(b)
	if n.bits < 64 {
		return a * b >> n.bits
	}
	high, _ := bits.Mul64(a, b)
	if n.signed {
		high -= a>>63*b + b>>63*a
	}
	return high
}

var (
	int32s = integer{bits: 32, signed: true}
	wider  = map[ptx.Type]ptx.Type{ptx.S16: ptx.S32, ptx.U16: ptx.U32, ptx.S32: ptx.S64, ptx.U32: ptx.U64}
)

// elementwise plans an operation on integers, or on each half of a pair of them.
func (f *form) elementwise(operation func(integer) scalar) plan {
	t := f.nextType()
	if half := integerPairs[f.choose("s16x2", "u16x2")]; half != "" {
		return uniform(halves(operation(integerOf(half))), t, 2)
	}
	return uniform(operation(integerOf(t)), t, 2)
}

func addIntegers(f *form) plan {
	subtracts := f.Opcode == "sub" || f.Opcode == "subc"
	if f.Has("cc") || f.Opcode == "addc" || f.Opcode == "subc" {
		if subtracts {
			return f.withCarry(f.nextType(), 2, func(a, b, _ uint64) (uint64, uint64) { return a, ^b })
		}
		return f.withCarry(f.nextType(), 2, func(a, b, _ uint64) (uint64, uint64) { return a, b })
	}
	sign := 1 - 2*int64(truth(subtracts))
	saturates := f.types[0] == ptx.S32 && f.take("sat")
	return f.elementwise(func(n integer) scalar {
		if saturates {
			return func(a, b, _ uint64) uint64 { return n.clamp(n.value(a) + sign*n.value(b)) }
		}
		return func(a, b, _ uint64) uint64 { return a + uint64(sign)*b }
	})
}

// withCarry plans the sum of two terms, which reads the carry flag, writes it, or both.
// As on the card, a subtraction adds the complement, so the flag is set if it does not borrow.
func (f *form) withCarry(t ptx.Type, sources int, terms func(a, b, c uint64) (uint64, uint64)) plan {
	reads := f.Opcode == "addc" || f.Opcode == "subc" || f.Opcode == "madc"
	writes := f.take("cc")
	initial := truth(f.Opcode == "sub")
	width := t.Bits()
	keep := ones(width)
	run := func(r []*Reg, mask uint32) {
		flag := r[sources+1]
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			x, y := terms(r[1][i], r[2][i], r[sources][i])
			carry := initial
			if reads {
				carry = flag[i] & 1
			}
			sum, carry := bits.Add64(x&keep, y&keep, carry)
			r[0][i] = sum & keep
			if writes {
				flag[i] = carry | sum>>width
			}
		}
	}
	return plan{run: run, results: repeat(t, 1), sources: repeat(t, sources), carry: true}
}

func multiplyIntegers(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	result := t
	product := func(a, b uint64) uint64 { return n.extend(a) * n.extend(b) }
	part := f.choose("lo", "hi", "wide")
	switch {
	case part == "hi":
		product = n.highProduct
	case part == "wide" && wider[t] != "":
		result = wider[t]
	case part != "lo":
		return plan{}
	}
	switch {
	case f.Opcode == "mul":
		return perLane(func(a, b, _ uint64) uint64 { return product(a, b) }, result, t, t)
	case part != "wide" && (f.Opcode == "madc" || f.Has("cc")):
		return f.withCarry(t, 3, func(a, b, c uint64) (uint64, uint64) { return product(a, b), c })
	case f.Opcode == "madc":
		return plan{}
	}
	return perLane(f.accumulate(t, product), result, t, t, result)
}

// accumulate adds a third source to a product.
func (f *form) accumulate(t ptx.Type, product func(a, b uint64) uint64) scalar {
	if t == ptx.S32 && f.Has("hi") && f.take("sat") {
		return func(a, b, c uint64) uint64 { return int32s.clamp(int32s.value(product(a, b)) + int32s.value(c)) }
	}
	return func(a, b, c uint64) uint64 { return product(a, b) + c }
}

func multiply24(f *form) plan {
	t := f.nextType()
	n := integer{bits: 24, signed: t.Signed()}
	dropped, known := map[string]int{"lo": 0, "hi": 16}[f.choose("lo", "hi")]
	product := func(a, b uint64) uint64 { return n.extend(a) * n.extend(b) >> dropped }
	switch {
	case !known || t != ptx.S32 && t != ptx.U32:
		return plan{}
	case f.Opcode == "mul24":
		return uniform(func(a, b, _ uint64) uint64 { return product(a, b) }, t, 2)
	}
	return uniform(f.accumulate(t, product), t, 3)
}

// divideIntegers gives all ones for a division by zero, which PTX leaves to the machine.
func divideIntegers(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	remainder := f.Opcode == "rem"
	return uniform(func(a, b, _ uint64) uint64 {
		a, b = n.extend(a), n.extend(b)
		switch {
		case b == 0:
			return math.MaxUint64
		case n.signed && remainder:
			return uint64(int64(a) % int64(b))
		case n.signed:
			return uint64(int64(a) / int64(b))
		case remainder:
			return a % b
		}
		return a / b
	}, t, 2)
}

func signOfInteger(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	negates := f.Opcode == "neg"
	return uniform(func(a, _, _ uint64) uint64 {
		if negates || n.value(a) < 0 {
			return -a
		}
		return a
	}, t, 1)
}

func extremeInteger(f *form) plan {
	least := f.Opcode == "min"
	rectifies := f.take("relu")
	return f.elementwise(func(n integer) scalar {
		return func(a, b, _ uint64) uint64 {
			if n.less(b, a) == least {
				a = b
			}
			if rectifies && n.less(a, 0) {
				return 0
			}
			return a
		}
	})
}

func sumOfDifference(f *form) plan {
	t := f.nextType()
	n := integerOf(t)
	return uniform(func(a, b, c uint64) uint64 {
		if n.less(a, b) {
			return c + b - a
		}
		return c + a - b
	}, t, 3)
}

func dotProduct(f *form) plan {
	aType, bType := f.nextType(), f.nextType()
	left, right := integer{bits: 8, signed: aType.Signed()}, integer{bits: 8, signed: bType.Signed()}
	skipped := 0
	if f.Opcode == "dp2a" {
		left.bits = 16
		skipped = 16 * int(truth(f.choose("lo", "hi") == "hi"))
	}
	return perLane(func(a, b, c uint64) uint64 {
		for i := range 32 / left.bits {
			c += left.extend(a>>(i*left.bits)) * right.extend(b>>(skipped+i*8))
		}
		return c
	}, ptx.B32, aType, bType, ptx.B32)
}
