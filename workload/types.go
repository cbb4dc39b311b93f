package workload

import (
	"encoding/binary"
	"math"
	"reflect"
	"strconv"

	"github.com/twinbench/twinbench/backend"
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
)

// Bytes returns the kind's size, or 0 if there is no such kind.
func (k Kind) Bytes() int64 {
	switch k {
	case Char, UChar:
		return 1
	case Short, UShort:
		return 2
	case Int, UInt, Float:
		return 4
	case Long, ULong, Double:
		return 8
	}
	return 0
}

// Real reports whether the kind is floating-point.
func (k Kind) Real() bool { return k == Float || k == Double }

// Unsigned reports whether the kind is an unsigned integer.
func (k Kind) Unsigned() bool { return k == UChar || k == UShort || k == UInt || k == ULong }

// Bits returns the number at the start of data as an integer, extended by its sign if it is a signed one.
func (k Kind) Bits(data []byte) uint64 {
	var word [8]byte
	size := k.Bytes()
	copy(word[:], data[:size])
	bits := binary.LittleEndian.Uint64(word[:])
	if spare := 64 - 8*size; !k.Real() && !k.Unsigned() {
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// Value returns the number at the start of data.
func (k Kind) Value(data []byte) float64 {
	switch bits := k.Bits(data); {
	case k == Float:
		return float64(math.Float32frombits(uint32(bits)))
	case k == Double:
		return math.Float64frombits(bits)
	case k.Unsigned():
		return float64(bits)
	default:
		return float64(int64(bits))
	}
}

// Format spells the number at the start of data, exactly.
func (k Kind) Format(data []byte) string {
	switch {
	case k.Real():
		return strconv.FormatFloat(k.Value(data), 'g', -1, int(8*k.Bytes()))
	case k.Unsigned():
		return strconv.FormatUint(k.Bits(data), 10)
	}
	return strconv.FormatInt(int64(k.Bits(data)), 10)
}

// Type is the layout of an element on a device: a number, a vector or a struct.
type Type struct {
	Name   string
	Lanes  []Lane
	Stride int64 // bytes from one element to the next
}

// Lane is one number in an element.
type Lane struct {
	Name   string // empty for a plain number
	Kind   Kind
	Offset int64
}

// TypeOf returns the type of a plain number.
func TypeOf[T backend.Number]() Type {
	return Vector(map[reflect.Kind]Kind{
		reflect.Int8: Char, reflect.Uint8: UChar, reflect.Int16: Short, reflect.Uint16: UShort,
		reflect.Int32: Int, reflect.Uint32: UInt, reflect.Int64: Long, reflect.Uint64: ULong,
		reflect.Float32: Float, reflect.Float64: Double,
	}[reflect.TypeFor[T]().Kind()], 1)
}

// Vector returns the type of n numbers with no padding. With n = 1 it is the plain number.
func Vector(kind Kind, n int) Type {
	t := Type{Name: string(kind), Lanes: make([]Lane, n), Stride: int64(n) * kind.Bytes()}
	for i := range t.Lanes {
		t.Lanes[i] = Lane{Kind: kind, Offset: int64(i) * kind.Bytes()}
		switch {
		case n > 4:
			t.Lanes[i].Name = "s" + strconv.FormatInt(int64(i), 16)
		case n > 1:
			t.Lanes[i].Name = "xyzw"[i : i+1]
		}
	}
	if n > 1 {
		t.Name += strconv.Itoa(n)
	}
	return t
}

// PackedBytes returns the size of an element without its padding.
func (t Type) PackedBytes() int64 {
	var bytes int64
	for _, lane := range t.Lanes {
		bytes += lane.Kind.Bytes()
	}
	return bytes
}

// Uniform returns the kind that all lanes have, or "" if they differ.
func (t Type) Uniform() Kind {
	for _, lane := range t.Lanes {
		if lane.Kind != t.Lanes[0].Kind {
			return ""
		}
	}
	if len(t.Lanes) == 0 {
		return ""
	}
	return t.Lanes[0].Kind
}

// Pack returns elements without their padding. If they have none, it returns its argument.
func (t Type) Pack(laidOut []byte) []byte {
	return t.repack(laidOut, t.Stride, t.PackedBytes(), func(from, to []byte, packed int64, lane Lane) {
		copy(to[packed:], from[lane.Offset:][:lane.Kind.Bytes()])
	})
}

// Unpack is the inverse of [Type.Pack]. Padding is zero.
func (t Type) Unpack(packed []byte) []byte {
	return t.repack(packed, t.PackedBytes(), t.Stride, func(from, to []byte, packed int64, lane Lane) {
		copy(to[lane.Offset:], from[packed:][:lane.Kind.Bytes()])
	})
}

func (t Type) repack(data []byte, from, to int64, move func(from, to []byte, packed int64, lane Lane)) []byte {
	if from == to {
		return data
	}
	count := int64(len(data)) / from
	out := make([]byte, count*to)
	for i := range count {
		var packed int64
		for _, lane := range t.Lanes {
			move(data[i*from:], out[i*to:], packed, lane)
			packed += lane.Kind.Bytes()
		}
	}
	return out
}
