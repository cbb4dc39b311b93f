package formula

import (
	"math"
	"strconv"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// State is what changes between evaluations. Each goroutine needs its own.
type State struct {
	I int64 // the element's index

	// Value and Bound are those of the last value from [NotingBound].
	Value, Bound float64

	indices   [maxDepth]int64
	loops     [maxDepth]plainLoop
	enclosing float64 // the turns of the sums now running, multiplied; 0 outside any

	// While counting, sums add nothing but the number of their terms.
	counting bool
	counted  float64
}

// Value is a compiled expression: whole if Int is set, and a text if neither function is.
type Value struct {
	Int  func(*State) int64
	Real func(*State) float64
	Text string

	bounded boundFunc // nil if a kernel has the value exactly
}

// Whole returns the value of a function that gives whole numbers.
func Whole(f func(*State) int64) Value {
	return Value{Int: f, Real: func(s *State) float64 { return float64(f(s)) }}
}

// Int returns a constant.
func Int(n int64) Value {
	return Value{Int: func(*State) int64 { return n }, Real: Real(float64(n)).Real}
}

// Real returns a constant.
func Real(x float64) Value { return Value{Real: func(*State) float64 { return x }} }

// Number returns the value as a real number.
func (v Value) Number() func(*State) float64 {
	if v.Real == nil {
		abort.Fail("%q is not a number", v.Text)
	}
	return v.Real
}

// Exactly returns the value as a whole number, and fails where it is not one.
func (v Value) Exactly() func(*State) int64 {
	if v.Int != nil {
		return v.Int
	}
	number := v.Number()
	return func(s *State) int64 {
		x := number(s)
		if x != math.Trunc(x) {
			abort.Fail("%v is not a whole number; ceildiv and div round a quotient", x)
		}
		if x < -0x1p63 || x >= 0x1p63 {
			abort.Fail("%v does not fit in 64 bits", x)
		}
		return int64(x)
	}
}

// String spells a constant value as C would read it.
func (v Value) String() string {
	switch {
	case v.Int != nil:
		return strconv.FormatInt(v.Int(new(State)), 10)
	case v.Real == nil:
		return v.Text
	}
	x := v.Real(new(State))
	if x == math.Trunc(x) && math.Abs(x) < 0x1p63 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
