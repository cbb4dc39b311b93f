package workload

import (
	"reflect"
	"strconv"

	"github.com/twinbench/twinbench/backend"
)

// Type is the layout of an element on a device: a number, a vector or a struct.
type Type struct {
	Name   string
	Lanes  []Lane
	Stride int64 // bytes from one element to the next
}

// Lane is one number in an element.
type Lane struct {
	Name   string // its path in the element, such as corner[2].x; empty for a plain number
	Kind   Kind
	Offset int64
}

var goKinds = map[reflect.Kind]Kind{
	reflect.Int8: Char, reflect.Uint8: UChar,
	reflect.Int16: Short, reflect.Uint16: UShort,
	reflect.Int32: Int, reflect.Uint32: UInt,
	reflect.Int64: Long, reflect.Uint64: ULong,
	reflect.Float32: Float, reflect.Float64: Double,
}

// TypeOf returns the type of a plain number.
func TypeOf[T backend.Number]() Type { return Vector(goKinds[reflect.TypeFor[T]().Kind()], 1) }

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

// Total returns the type that holds the total of each lane: the same lanes, as doubles.
func (t Type) Total() Type {
	total := Vector(Double, len(t.Lanes))
	for i, lane := range t.Lanes {
		total.Lanes[i].Name = lane.Name
	}
	return total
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
	if len(t.Lanes) == 0 {
		return ""
	}
	kind := t.Lanes[0].Kind
	for _, lane := range t.Lanes {
		if lane.Kind != kind {
			return ""
		}
	}
	return kind
}

// IsPacked reports whether the lanes lie on a device as they do in a [Chunk]: in their order, with no padding.
func (t Type) IsPacked() bool {
	var offset int64
	for _, lane := range t.Lanes {
		if lane.Offset != offset {
			return false
		}
		offset += lane.Kind.Bytes()
	}
	return offset == t.Stride
}

// Pack returns the lanes of elements in their order, without padding. If they lie so, it returns its argument.
func (t Type) Pack(laidOut []byte) []byte {
	if t.IsPacked() {
		return laidOut
	}
	packed := make([]byte, int64(len(laidOut))/t.Stride*t.PackedBytes())
	t.eachLane(packed, laidOut, func(packed, laidOut []byte) { copy(packed, laidOut) })
	return packed
}

// Unpack is the inverse of [Type.Pack]. Padding is zero.
func (t Type) Unpack(packed []byte) []byte {
	if t.IsPacked() {
		return packed
	}
	laidOut := make([]byte, int64(len(packed))/t.PackedBytes()*t.Stride)
	t.eachLane(packed, laidOut, func(packed, laidOut []byte) { copy(laidOut, packed) })
	return laidOut
}

// eachLane visits the bytes of each lane of each element, in both layouts.
func (t Type) eachLane(packed, laidOut []byte, visit func(packed, laidOut []byte)) {
	for ; int64(len(laidOut)) >= t.Stride; laidOut = laidOut[t.Stride:] {
		for _, lane := range t.Lanes {
			size := lane.Kind.Bytes()
			visit(packed[:size], laidOut[lane.Offset:][:size])
			packed = packed[size:]
		}
	}
}
