package formula

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

var constants = map[string]float64{"pi": math.Pi, "inf": math.Inf(1), "nan": math.NaN()}

const twoOrMore = 0

// function is one that expressions can call.
type function struct {
	arguments int // or twoOrMore
	compile   func(args []Value) Value
}

func real1(f func(float64) float64) function {
	return function{arguments: 1, compile: func(args []Value) Value {
		x := args[0].Number()
		return Value{Real: func(s *State) float64 { return f(x(s)) }}
	}}
}

func real2(f func(a, b float64) float64) function {
	return function{arguments: 2, compile: func(args []Value) Value {
		x, y := args[0].Number(), args[1].Number()
		return Value{Real: func(s *State) float64 { return f(x(s), y(s)) }}
	}}
}

func whole2(f func(a, b int64) int64) function {
	return function{arguments: 2, compile: func(args []Value) Value {
		x, y := args[0].Exactly(), args[1].Exactly()
		return Whole(func(s *State) int64 { return f(x(s), y(s)) })
	}}
}

// fold applies one of two functions to any number of arguments in turn: the first while they are whole.
func fold(wholes, reals function) function {
	return function{arguments: twoOrMore, compile: func(args []Value) Value {
		result := args[0]
		for _, next := range args[1:] {
			f := reals
			if result.Int != nil && next.Int != nil {
				f = wholes
			}
			result = f.compile([]Value{result, next})
		}
		return result
	}}
}

var (
	least    = fold(whole2(func(a, b int64) int64 { return min(a, b) }), real2(math.Min))
	greatest = fold(whole2(func(a, b int64) int64 { return max(a, b) }), real2(math.Max))
)

var functions = map[string]function{
	"sqrt":  real1(math.Sqrt),
	"cbrt":  real1(math.Cbrt),
	"exp":   real1(math.Exp),
	"exp2":  real1(math.Exp2),
	"expm1": real1(math.Expm1),
	"log":   real1(math.Log),
	"log2":  real1(math.Log2),
	"log10": real1(math.Log10),
	"log1p": real1(math.Log1p),
	"sin":   real1(math.Sin),
	"cos":   real1(math.Cos),
	"tan":   real1(math.Tan),
	"asin":  real1(math.Asin),
	"acos":  real1(math.Acos),
	"atan":  real1(math.Atan),
	"sinh":  real1(math.Sinh),
	"cosh":  real1(math.Cosh),
	"tanh":  real1(math.Tanh),
	"erf":   real1(math.Erf),
	"erfc":  real1(math.Erfc),
	"floor": real1(math.Floor),
	"ceil":  real1(math.Ceil),
	"round": real1(math.Round),
	"trunc": real1(math.Trunc),
	"int":   real1(math.Trunc),
	"fabs":  real1(math.Abs),
	"rsqrt": real1(func(x float64) float64 { return 1 / math.Sqrt(x) }),
	"float": real1(func(x float64) float64 { return float64(float32(x)) }),

	"atan2": real2(math.Atan2),
	"pow":   real2(math.Pow),
	"hypot": real2(math.Hypot),
	"fmod":  real2(math.Mod),

	"min":   least,
	"fmin":  least,
	"max":   greatest,
	"fmax":  greatest,
	"abs":   {arguments: 1, compile: abs},
	"clamp": {arguments: 3, compile: clamp},
	"fma":   {arguments: 3, compile: fma},

	"ceildiv": whole2(ceilDiv),
	"div":     whole2(func(a, b int64) int64 { return a / divisor(b) }),
	"bitand":  whole2(func(a, b int64) int64 { return a & b }),
	"bitor":   whole2(func(a, b int64) int64 { return a | b }),
	"bitxor":  whole2(func(a, b int64) int64 { return a ^ b }),
	"bitshl":  whole2(func(a, b int64) int64 { return a << uint64(b) }),
	"bitshr":  whole2(func(a, b int64) int64 { return a >> uint64(b) }),
}

func findFunction(name string) function {
	f, known := functions[name]
	if !known {
		f, known = functions[strings.TrimSuffix(name, "f")] // as in C's sqrtf
	}
	if !known {
		abort.Fail("there is no function %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(functions))))
	}
	return f
}

func abs(args []Value) Value {
	x := args[0].Int
	if x == nil {
		return real1(math.Abs).compile(args)
	}
	return Whole(func(s *State) int64 {
		n := x(s)
		return max(n, -n)
	})
}

func clamp(args []Value) Value {
	x, low, high := args[0], args[1], args[2]
	raised := greatest.compile([]Value{x, low})
	return least.compile([]Value{raised, high})
}

func fma(args []Value) Value { return binary("+", binary("*", args[0], args[1]), args[2]) }

func ceilDiv(a, b int64) int64 {
	inexact := a%divisor(b) != 0
	positive := (a < 0) == (b < 0)
	if inexact && positive {
		return a/b + 1
	}
	return a / b
}
