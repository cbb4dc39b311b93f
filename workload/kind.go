package workload

import (
	"encoding/binary"
	"math"
	"strconv"
)

// Kind is a type of number, named as in OpenCL C.
type Kind string

// The kinds of number.
const (
	Char   Kind = "char"
	UChar  Kind = "uchar"
	Short  Kind = "short"
	UShort Kind = "ushort"
	Int    Kind = "int"
	UInt   Kind = "uint"
	Long   Kind = "long"
	ULong  Kind = "ulong"
	Float  Kind = "float"
	Double Kind = "double"

	Half     Kind = "half"     // IEEE 754's binary16
	BFloat16 Kind = "bfloat16" // the upper half of a float
)

// Bytes returns the kind's size, or 0 if there is no such kind.
func (k Kind) Bytes() int64 {
	switch k {
	case Char, UChar:
		return 1
	case Short, UShort, Half, BFloat16:
		return 2
	case Int, UInt, Float:
		return 4
	case Long, ULong, Double:
		return 8
	}
	return 0
}

// Real reports whether the kind is floating-point.
func (k Kind) Real() bool { return k == Float || k == Double || k.Narrow() }

// Narrow reports whether the kind is floating-point in 16 bits.
func (k Kind) Narrow() bool { return k == Half || k == BFloat16 }

// Unsigned reports whether the kind is an unsigned integer.
func (k Kind) Unsigned() bool { return k == UChar || k == UShort || k == UInt || k == ULong }

// Bits returns the number at the start of data as an integer, extended by its sign if it is a signed one.
func (k Kind) Bits(data []byte) uint64 {
	var word [8]byte
	size := k.Bytes()
	copy(word[:], data[:size])
	bits := binary.LittleEndian.Uint64(word[:])
	if k.Real() || k.Unsigned() {
		return bits
	}
	spare := 64 - 8*size
	return uint64(int64(bits<<spare) >> spare)
}

// Value returns the number at the start of data.
func (k Kind) Value(data []byte) float64 {
	bits := k.Bits(data)
	switch {
	case k == Float:
		return float64(math.Float32frombits(uint32(bits)))
	case k == Double:
		return math.Float64frombits(bits)
	case k.Narrow():
		return k.narrowFormat().value(bits)
	case k.Unsigned():
		return float64(bits)
	default:
		return float64(int64(bits))
	}
}

// PutReal stores at the start of data the nearest number of a [Kind.Real] kind, and of two the even one.
func (k Kind) PutReal(data []byte, x float64) {
	switch k {
	case Float:
		binary.LittleEndian.PutUint32(data, math.Float32bits(float32(x)))
	case Double:
		binary.LittleEndian.PutUint64(data, math.Float64bits(x))
	default:
		binary.LittleEndian.PutUint16(data, uint16(k.narrowFormat().bits(x)))
	}
}

// Format spells the number at the start of data, exactly.
func (k Kind) Format(data []byte) string {
	switch {
	case k.Narrow():
		return k.narrowFormat().format(k.Bits(data))
	case k.Real():
		return strconv.FormatFloat(k.Value(data), 'g', -1, int(8*k.Bytes()))
	case k.Unsigned():
		return strconv.FormatUint(k.Bits(data), 10)
	}
	return strconv.FormatInt(int64(k.Bits(data)), 10)
}
