package python

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// Value is a bool, an int64, a *big.Int that no int64 holds, a float64, a string, a [List], a [Tuple] or a [Set].
type Value = any

// The collections. A range is a List, and a Set is sorted.
type (
	List  []Value
	Tuple []Value
	Set   []Value
)

// Items returns a collection's items, and whether the value is one.
func Items(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case List:
		return v, true
	case Tuple:
		return v, true
	case Set:
		return v, true
	}
	return nil, false
}

// Truth is Python's bool().
func Truth(v Value) bool {
	switch v := v.(type) {
	case bool:
		return v
	case string:
		return v != ""
	}
	if items, ok := Items(v); ok {
		return len(items) > 0
	}
	x, _ := Real(v)
	return x != 0
}

// Real returns a number as a float, and whether the value is a number.
func Real(v Value) (float64, bool) {
	switch v := counted(v).(type) {
	case float64:
		return v, true
	case int64:
		return float64(v), true
	case *big.Int:
		x, _ := v.Float64()
		return x, true
	}
	return 0, false
}

// Whole returns a number that has no fraction and fits in 64 bits, and whether the value is one.
func Whole(v Value) (int64, bool) {
	switch v := counted(v).(type) {
	case int64:
		return v, true
	case float64:
		return int64(v), v == math.Trunc(v) && math.Abs(v) < 0x1p63
	}
	return 0, false
}

// counted turns a truth value into the number that it is in arithmetic.
func counted(v Value) Value {
	truth, ok := v.(bool)
	switch {
	case !ok:
		return v
	case truth:
		return int64(1)
	}
	return int64(0)
}

// Text is Python's str() of a number or a string. Of a collection it only says what that is.
func Text(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int64:
		return strconv.FormatInt(v, 10)
	case *big.Int:
		return v.String()
	case float64:
		return realText(v)
	}
	return kindOf(v)
}

func realText(x float64) string {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
	case size >= 1e16 || (size != 0 && size < 1e-4):
		return strconv.FormatFloat(x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func kindOf(v Value) string {
	switch v.(type) {
	case nil:
		return "nothing"
	case string:
		return "a string"
	case float64:
		return "a float"
	case List:
		return "a list"
	case Tuple:
		return "a tuple"
	case Set:
		return "a set"
	}
	return "an int"
}

// holds works out one comparison.
func (f *frame) holds(a Value, operator string, b Value) bool {
	switch operator {
	case "==":
		return f.equal(a, b)
	case "!=":
		return !f.equal(a, b)
	case "in":
		return f.contains(b, a)
	case "not in":
		return !f.contains(b, a)
	}
	order := f.order(a, b)
	switch {
	case isNaN(a) || isNaN(b):
		return false
	case order == 0:
		return strings.HasSuffix(operator, "=")
	}
	return (order < 0) == (operator[0] == '<')
}

func isNaN(v Value) bool {
	x, ok := v.(float64)
	return ok && math.IsNaN(x)
}

func (f *frame) equal(a, b Value) bool {
	if order, ok := compareNumbers(a, b); ok {
		return order == 0 && !isNaN(a)
	}
	if kindOf(a) != kindOf(b) {
		return false
	}
	if text, ok := a.(string); ok {
		return text == b
	}
	return slices.EqualFunc(f.itemsOf(a), f.itemsOf(b), f.equal)
}

func (f *frame) order(a, b Value) int {
	if order, ok := compareNumbers(a, b); ok {
		return order
	}
	if _, isSet := a.(Set); isSet || kindOf(a) != kindOf(b) {
		abort.Fail("%s and %s cannot be put in order", kindOf(a), kindOf(b))
	}
	if text, ok := a.(string); ok {
		return strings.Compare(text, Text(b))
	}
	return slices.CompareFunc(f.itemsOf(a), f.itemsOf(b), f.order)
}

// compareNumbers compares two values exactly, if both are numbers.
func compareNumbers(a, b Value) (int, bool) {
	x, aIsNumber := Real(a)
	y, bIsNumber := Real(b)
	if !aIsNumber || !bIsNumber || x != y || math.Abs(x) < 0x1p53 || math.IsInf(x, 0) {
		return cmp.Compare(x, y), aIsNumber && bIsNumber
	}
	return wide(truncated(a)).Cmp(wide(truncated(b))), true
}

func (f *frame) contains(collection, item Value) bool {
	text, inText := collection.(string)
	if part, ok := item.(string); ok && inText {
		return strings.Contains(text, part)
	}
	if inText {
		abort.Fail("%s cannot be in a string", kindOf(item))
	}
	return slices.ContainsFunc(f.itemsOf(collection), func(other Value) bool { return f.equal(item, other) })
}
