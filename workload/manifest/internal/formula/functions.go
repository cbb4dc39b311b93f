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

	// Its result has a bound if one of these is set: the function itself, or a way to compile it from parts that have.
	smooth func(a, b float64) float64
	expand func(r *Rounding, args []Value) Value

	transcendental bool
}

func smooth1(f func(float64) float64) function {
	result := real1(f)
	result.smooth = func(x, _ float64) float64 { return f(x) }
	return result
}

func smooth2(f func(a, b float64) float64) function {
	result := real2(f)
	result.smooth = f
	return result
}

func transcendental(f func(float64) float64) function {
	result := smooth1(f)
	result.transcendental = true
	return result
}

func (f function) expanding(expand func(*Rounding, []Value) Value) function {
	f.expand = expand
	return f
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
	least    = fold(whole2(func(a, b int64) int64 { return min(a, b) }), real2(math.Min)).expanding(selecting(math.Min))
	greatest = fold(whole2(func(a, b int64) int64 { return max(a, b) }), real2(math.Max)).expanding(selecting(math.Max))
)

var functions = map[string]function{
	"sqrt":  smooth1(math.Sqrt),
	"cbrt":  smooth1(math.Cbrt),
	"exp":   transcendental(math.Exp),
	"exp2":  transcendental(math.Exp2),
	"expm1": transcendental(math.Expm1),
	"log":   transcendental(math.Log),
	"log2":  transcendental(math.Log2),
	"log10": transcendental(math.Log10),
	"log1p": transcendental(math.Log1p),
	"sin":   transcendental(math.Sin),
	"cos":   transcendental(math.Cos),
	"tan":   transcendental(math.Tan),
	"asin":  transcendental(math.Asin),
	"acos":  transcendental(math.Acos),
	"atan":  transcendental(math.Atan),
	"sinh":  transcendental(math.Sinh),
	"cosh":  transcendental(math.Cosh),
	"tanh":  transcendental(math.Tanh),
	"erf":   transcendental(math.Erf),
	"erfc":  transcendental(math.Erfc),
	"floor": real1(math.Floor),
	"ceil":  real1(math.Ceil),
	"round": real1(math.Round),
	"trunc": real1(math.Trunc),
	"int":   real1(math.Trunc),
	"fabs":  {arguments: 1, compile: realAbs},
	"rsqrt": smooth1(func(x float64) float64 { return 1 / math.Sqrt(x) }),
	"float": smooth1(func(x float64) float64 { return float64(float32(x)) }),

	"atan2": smooth2(math.Atan2),
	"pow":   smooth2(math.Pow),
	"hypot": smooth2(math.Hypot),
	"fmod":  real2(math.Mod),

	"min":   least,
	"fmin":  least,
	"max":   greatest,
	"fmax":  greatest,
	"abs":   {arguments: 1, compile: abs},
	"clamp": {arguments: 3, compile: clamp, expand: boundedClamp},
	"fma":   {arguments: 3, compile: fma, expand: boundedFMA},

	"ceildiv": whole2(ceilDiv),
	"div":     whole2(func(a, b int64) int64 { return a / divisor(b) }),
	"bitand":  whole2(func(a, b int64) int64 { return a & b }),
	"bitor":   whole2(func(a, b int64) int64 { return a | b }),
	"bitxor":  whole2(func(a, b int64) int64 { return a ^ b }),
	"bitshl":  whole2(func(a, b int64) int64 { return a << uint64(b) }),
	"bitshr":  whole2(func(a, b int64) int64 { return a >> uint64(b) }),
}

func lookupFunction(name string) (function, bool) {
	f, known := functions[name]
	if !known {
		f, known = functions[strings.TrimSuffix(name, "f")] // as in C's sqrtf
	}
	return f, known
}

func findFunction(name string) function {
	f, known := lookupFunction(name)
	if !known {
		abort.Fail("there is no function %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(functions))))
	}
	return f
}

func realAbs(args []Value) Value { return keepingBound(math.Abs, args[0]) }

func abs(args []Value) Value {
	x := args[0].Int
	if x == nil {
		return realAbs(args)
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

func boundedClamp(r *Rounding, args []Value) Value {
	raised := greatest.expand(r, args[:2])
	return least.expand(r, []Value{raised, args[2]})
}

func boundedFMA(r *Rounding, args []Value) Value {
	product := r.operator("*", binary("*", args[0], args[1]), args[0], args[1])
	return r.operator("+", binary("+", product, args[2]), product, args[2])
}

func ceilDiv(a, b int64) int64 {
	inexact := a%divisor(b) != 0
	positive := (a < 0) == (b < 0)
	if inexact && positive {
		return a/b + 1
	}
	return a / b
}
