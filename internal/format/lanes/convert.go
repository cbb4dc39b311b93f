package lanes

import (
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/workload"
)

// WithKinds returns a packed type with the same lanes, each of the kind that change gives for its own.
func WithKinds(t workload.Type, change func(workload.Kind) workload.Kind) workload.Type {
	changed := workload.Type{Name: t.Name}
	for _, lane := range t.Lanes {
		kind := change(lane.Kind)
		changed.Lanes = append(changed.Lanes, workload.Lane{Name: lane.Name, Kind: kind, Offset: changed.Stride})
		changed.Stride += kind.Bytes()
	}
	return changed
}

// Convert returns packed elements as those of a type with as many lanes. From one real kind to
// another a number is rounded. Any other lane must keep its size, and keeps its bits.
// If no kind changes, it returns its argument.
func Convert(packed []byte, from, to workload.Type) []byte {
	if slices.EqualFunc(from.Lanes, to.Lanes, func(a, b workload.Lane) bool { return a.Kind == b.Kind }) {
		return packed
	}
	converted := make([]byte, int64(len(packed))/from.PackedBytes()*to.PackedBytes())
	for rest := converted; len(rest) > 0; {
		for i, lane := range to.Lanes {
			kind := from.Lanes[i].Kind
			if kind != lane.Kind && kind.Real() && lane.Kind.Real() {
				lane.Kind.PutReal(rest, kind.Value(packed))
			} else {
				copy(rest, packed[:kind.Bytes()])
			}
			packed, rest = packed[kind.Bytes():], rest[lane.Kind.Bytes():]
		}
	}
	return converted
}

// Same reports whether two types have the same packed elements, wherever their lanes lie on a device.
func Same(a, b workload.Type) bool {
	same := func(x, y workload.Lane) bool { return x.Name == y.Name && x.Kind == y.Kind }
	return slices.EqualFunc(a.Lanes, b.Lanes, same)
}

// Overlay returns a copy of packed elements in which each lane that another
// type has too, by its name and kind, is taken from as many elements of that type.
func Overlay(packed []byte, t workload.Type, over []byte, other workload.Type) []byte {
	type run struct{ to, from, bytes int64 }
	var runs []run
	places := packedPlaces(other)
	for lane, to := range packedPlaces(t) {
		if from, shared := places[lane]; shared {
			runs = append(runs, run{to: to, from: from, bytes: lane.Kind.Bytes()})
		}
	}
	overlaid := slices.Clone(packed)
	size, otherSize := t.PackedBytes(), other.PackedBytes()
	for rest := overlaid; len(rest) > 0; rest, over = rest[size:], over[otherSize:] {
		for _, r := range runs {
			copy(rest[r.to:], over[r.from:][:r.bytes])
		}
	}
	return overlaid
}

// Shares reports whether two types have a lane of the same name and kind.
func Shares(a, b workload.Type) bool {
	places := packedPlaces(b)
	for lane := range packedPlaces(a) {
		if _, shared := places[lane]; shared {
			return true
		}
	}
	return false
}

// packedPlaces returns where each lane, without its offset, starts in a packed element.
func packedPlaces(t workload.Type) map[workload.Lane]int64 {
	places := map[workload.Lane]int64{}
	var at int64
	for _, lane := range t.Lanes {
		places[workload.Lane{Name: lane.Name, Kind: lane.Kind}] = at
		at += lane.Kind.Bytes()
	}
	return places
}

// Placing returns a text that is equal for structs whose lanes lie alike on a device, and "" for any other type.
func Placing(t workload.Type) string {
	if !IsStruct(t) {
		return ""
	}
	text := strconv.AppendInt(nil, t.Stride, 10)
	for _, lane := range t.Lanes {
		text = strconv.AppendInt(append(text, ' '), lane.Offset, 10)
	}
	return string(text)
}

// Spelling returns a text that is equal for types that are the [Same].
func Spelling(t workload.Type) string {
	var text []byte
	for _, lane := range t.Lanes {
		text = append(text, string(lane.Kind)+" "+lane.Name+";"...)
	}
	return string(text)
}
