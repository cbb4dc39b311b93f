package formula

import (
	"math"
	"math/bits"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

func truth(test func(*State) bool) Value {
	return Whole(func(s *State) int64 {
		if test(s) {
			return 1
		}
		return 0
	})
}

func choose(test func(*State) float64, a, b Value) Value {
	if a.Int != nil && b.Int != nil {
		return Whole(pick(test, a.Int, b.Int))
	}
	v := Value{Real: pick(test, a.Number(), b.Number())}
	if a.bounded != nil || b.bounded != nil {
		x, y := a.withBound(), b.withBound()
		v.bounded = func(s *State) (float64, float64) {
			if test(s) != 0 {
				return x(s)
			}
			return y(s)
		}
	}
	return v
}

func pick[T any](test func(*State) float64, a, b func(*State) T) func(*State) T {
	return func(s *State) T {
		if test(s) != 0 {
			return a(s)
		}
		return b(s)
	}
}

func unary(operator string, v Value) Value {
	x := v.Number()
	switch {
	case operator == "+":
		return v
	case operator != "-":
		return truth(func(s *State) bool { return x(s) == 0 })
	case v.Int != nil:
		return binary("-", Int(0), v)
	default:
		return keepingBound(func(x float64) float64 { return -x }, v)
	}
}

func binary(operator string, a, b Value) Value {
	if a.Real == nil && b.Real == nil { // two texts
		switch operator {
		case "==":
			return truth(func(*State) bool { return a.Text == b.Text })
		case "!=":
			return truth(func(*State) bool { return a.Text != b.Text })
		}
	}
	if x, y := a.Int, b.Int; x != nil && y != nil {
		if test := comparison(operator, x, y); test != nil {
			return truth(test)
		}
		if f := wholeOperators[operator]; f != nil {
			return Whole(func(s *State) int64 { return f(x(s), y(s)) })
		}
	}
	return realBinary(operator, a.Number(), b.Number())
}

func realBinary(operator string, x, y func(*State) float64) Value {
	switch operator {
	case "+":
		return Value{Real: func(s *State) float64 { return x(s) + y(s) }}
	case "-":
		return Value{Real: func(s *State) float64 { return x(s) - y(s) }}
	case "*":
		return Value{Real: func(s *State) float64 { return x(s) * y(s) }}
	case "/":
		return Value{Real: func(s *State) float64 { return x(s) / y(s) }}
	case "%":
		return Value{Real: func(s *State) float64 { return math.Mod(x(s), y(s)) }}
	case "^", "**":
		return Value{Real: func(s *State) float64 { return math.Pow(x(s), y(s)) }}
	case "&&", "and":
		return truth(func(s *State) bool { return x(s) != 0 && y(s) != 0 })
	case "||", "or":
		return truth(func(s *State) bool { return x(s) != 0 || y(s) != 0 })
	}
	test := comparison(operator, x, y)
	if test == nil {
		abort.Fail("there is no operator %s", operator)
	}
	return truth(test)
}

func comparison[T int64 | float64](operator string, x, y func(*State) T) func(*State) bool {
	switch operator {
	case "==":
		return func(s *State) bool { return x(s) == y(s) }
	case "!=":
		return func(s *State) bool { return x(s) != y(s) }
	case "<":
		return func(s *State) bool { return x(s) < y(s) }
	case "<=":
		return func(s *State) bool { return x(s) <= y(s) }
	case ">":
		return func(s *State) bool { return x(s) > y(s) }
	case ">=":
		return func(s *State) bool { return x(s) >= y(s) }
	}
	return nil
}

// wholeOperators are exact, and fail rather than wrap.
var wholeOperators = map[string]func(a, b int64) int64{
	"+": func(a, b int64) int64 {
		if (a+b < a) != (b < 0) {
			abort.Fail("%d + %d does not fit in 64 bits", a, b)
		}
		return a + b
	},
	"-": func(a, b int64) int64 {
		if (a-b > a) != (b < 0) {
			abort.Fail("%d - %d does not fit in 64 bits", a, b)
		}
		return a - b
	},
	"*": func(a, b int64) int64 {
		high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
		if high != 0 || low > math.MaxInt64 {
			abort.Fail("%d * %d does not fit in 64 bits", a, b)
		}
		return a * b
	},
	"%": func(a, b int64) int64 { return a % divisor(b) },
}

func divisor(b int64) int64 {
	if b == 0 {
		abort.Fail("it divides by zero")
	}
	return b
}
