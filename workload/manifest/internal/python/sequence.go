package python

import (
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// itemsOf returns the items of a collection, or the characters of a string, and spends a step on each.
func (f *frame) itemsOf(v Value) []Value {
	items := f.peekItems(v)
	f.spend(int64(len(items)))
	return items
}

// peekItems spends steps only on a string, whose characters must be made.
func (f *frame) peekItems(v Value) []Value {
	items, ok := Items(v)
	text, isText := v.(string)
	if !ok && !isText {
		abort.Fail("%s has no items", kindOf(v))
	}
	f.spend(int64(len(text)))
	for _, c := range text {
		items = append(items, string(c))
	}
	return items
}

// like returns items as a sequence of the same kind as another, or nil if that is no sequence.
func like(other Value, items []Value) Value {
	switch other.(type) {
	case List:
		return List(items)
	case Tuple:
		return Tuple(items)
	case string:
		var text strings.Builder
		for _, item := range items {
			text.WriteString(Text(item))
		}
		return text.String()
	}
	return nil
}

// applyToSequences joins or repeats sequences. It returns nil for anything else.
func (f *frame) applyToSequences(a Value, operator string, b Value) Value {
	switch {
	case operator == "+" && kindOf(a) == kindOf(b):
		return like(a, slices.Concat(f.itemsOf(a), f.itemsOf(b)))
	case operator == "*" && isInt(a):
		return f.applyToSequences(b, operator, a)
	case operator == "*" && isInt(b):
		items := f.peekItems(a)
		times := min(max(needInt(b), 0), math.MaxInt32)
		f.spend(int64(len(items)) * times)
		return like(a, slices.Repeat(items, int(times)))
	}
	return nil
}

// subscript takes the item at one index, or the slice that two or three give.
func (f *frame) subscript(sequence Value, parts []Value) Value {
	if like(sequence, nil) == nil {
		abort.Fail("%s takes no index", kindOf(sequence))
	}
	items := f.peekItems(sequence)
	count := int64(len(items))
	if len(parts) > 1 {
		var picked []Value
		for _, i := range f.sliceIndices(count, append(parts, nil)) {
			picked = append(picked, items[needInt(i)])
		}
		return like(sequence, picked)
	}
	i := needInt(parts[0])
	if i < -count || i >= count {
		abort.Fail("index %d is outside %s of %d", i, kindOf(sequence), count)
	}
	return items[(i+count)%count]
}

// sliceIndices lists the indices that a start, a stop and a step pick of so many. Any of them may be nil.
func (f *frame) sliceIndices(count int64, parts []Value) List {
	step := int64(1)
	if parts[2] != nil {
		step = needInt(parts[2])
	}
	ends := [2]int64{0, count}
	if step < 0 {
		ends = [2]int64{count - 1, -1}
	}
	low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
	for i, part := range parts[:2] {
		if part == nil {
			continue
		}
		at := needInt(part)
		if at < 0 {
			at += count
		}
		ends[i] = min(max(at, low), high)
	}
	return f.numbers(ends[0], ends[1], step)
}

// numbers lists a range.
func (f *frame) numbers(start, stop, step int64) List {
	if step == 0 {
		abort.Fail("a step cannot be 0")
	}
	backwards := applyToInts(start, "-", stop)
	count := max(-needReal(applyToInts(backwards, "//", step)), 0)
	f.spend(int64(min(count, math.MaxInt32)))
	list := make(List, int(count))
	for i := range list {
		list[i] = start + int64(i)*step
	}
	return list
}

func (f *frame) sorted(items []Value) List {
	return slices.SortedStableFunc(slices.Values(items), f.order)
}

func (f *frame) setOf(items []Value) Set { return Set(slices.CompactFunc(f.sorted(items), f.equal)) }
