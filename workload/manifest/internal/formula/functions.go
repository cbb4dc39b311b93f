package formula

import (
	"maps"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

var constants = map[string]float64{"pi": math.Pi, "inf": math.Inf(1), "nan": math.NaN()}

// function takes so many arguments, or any more than one if that is 0.
type function struct {
	arguments int
	compile   func(args []Value) Value
}

func real1(f func(float64) float64) function {
	return function{1, func(args []Value) Value {
		x := args[0].Number()
		return Value{Real: func(s *State) float64 { return f(x(s)) }}
	}}
}

func real2(f func(a, b float64) float64) function {
	return function{2, func(args []Value) Value {
		x, y := args[0].Number(), args[1].Number()
		return Value{Real: func(s *State) float64 { return f(x(s), y(s)) }}
	}}
}

func whole2(f func(a, b int64) int64) function {
	return function{2, func(args []Value) Value {
		x, y := args[0].Exactly(), args[1].Exactly()
		return Whole(func(s *State) int64 { return f(x(s), y(s)) })
	}}
}

// fold applies one of two functions to any number of arguments in turn: the first while they are whole.
func fold(wholes, reals function) function {
	return function{0, func(args []Value) Value {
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
	"sqrt": real1(math.Sqrt), "rsqrt": real1(func(x float64) float64 { return 1 / math.Sqrt(x) }), "cbrt": real1(math.Cbrt),
	"exp": real1(math.Exp), "exp2": real1(math.Exp2), "expm1": real1(math.Expm1),
	"log": real1(math.Log), "log2": real1(math.Log2), "log10": real1(math.Log10), "log1p": real1(math.Log1p),
	"sin": real1(math.Sin), "cos": real1(math.Cos), "tan": real1(math.Tan),
	"asin": real1(math.Asin), "acos": real1(math.Acos), "atan": real1(math.Atan), "atan2": real2(math.Atan2),
	"sinh": real1(math.Sinh), "cosh": real1(math.Cosh), "tanh": real1(math.Tanh), "erf": real1(math.Erf), "erfc": real1(math.Erfc),
	"floor": real1(math.Floor), "ceil": real1(math.Ceil), "round": real1(math.Round), "trunc": real1(math.Trunc), "int": real1(math.Trunc),
	"float": real1(func(x float64) float64 { return float64(float32(x)) }),
	"pow":   real2(math.Pow), "hypot": real2(math.Hypot), "fmod": real2(math.Mod), "fabs": real1(math.Abs),
	"min": least, "max": greatest, "fmin": least, "fmax": greatest,
	"abs": {1, func(args []Value) Value {
		if x := args[0].Int; x != nil {
			return Whole(func(s *State) int64 { n := x(s); return max(n, -n) })
		}
		return real1(math.Abs).compile(args)
	}},
	"clamp": {3, func(args []Value) Value { return least.compile([]Value{greatest.compile(args[:2]), args[2]}) }},
	"fma":   {3, func(args []Value) Value { return binary("+", binary("*", args[0], args[1]), args[2]) }},
	"div":   whole2(func(a, b int64) int64 { return a / divisor(b) }),
	"ceildiv": whole2(func(a, b int64) int64 {
		if a%divisor(b) != 0 && (a < 0) == (b < 0) {
			return a/b + 1
		}
		return a / b
	}),
	"bitand": whole2(func(a, b int64) int64 { return a & b }), "bitor": whole2(func(a, b int64) int64 { return a | b }),
	"bitxor": whole2(func(a, b int64) int64 { return a ^ b }), "bitshr": whole2(func(a, b int64) int64 { return a >> uint64(b) }),
	"bitshl": whole2(func(a, b int64) int64 { return a << uint64(b) }),
}

func (c *compiler) call(name string, nodes []ast.Node) Value {
	switch {
	case name == "sum" && c.Terms > 0:
		return c.sum(nodes)
	case name == "rand" && c.Random != nil && len(nodes) == 0:
		c.draws++
		return c.Random(c.draws)
	case name == "sum" || name == "rand":
		abort.Fail("only fill and expect have rand() and sum(k, from, to, term)")
	}
	f, known := functions[name]
	if _, inC := functions[name[:len(name)-1]]; !known && inC && name[len(name)-1] == 'f' {
		f, known = functions[name[:len(name)-1]], true // as in sqrtf
	}
	switch {
	case !known:
		abort.Fail("there is no function %q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(functions))))
	case f.arguments == 0 && len(nodes) < 2:
		abort.Fail("%s takes two arguments or more", name)
	case f.arguments != 0 && f.arguments != len(nodes):
		abort.Fail("%s takes %d arguments, not %d", name, f.arguments, len(nodes))
	}
	args := make([]Value, len(nodes))
	for i, node := range nodes {
		args[i] = c.compile(node)
	}
	return f.compile(args)
}

// sum compiles sum(k, from, to, term), which adds term for from <= k < to.
func (c *compiler) sum(nodes []ast.Node) Value {
	var index *ast.IdentifierNode
	if len(nodes) == 4 {
		index, _ = nodes[0].(*ast.IdentifierNode)
	}
	depth := len(c.indices)
	if index == nil {
		abort.Fail("a sum is written sum(k, from, to, term), and adds term for from <= k < to")
	} else if depth == maxDepth || slices.Contains(c.indices, plain(index.Value)) {
		abort.Fail("sums nest at most %d deep, each with an index of its own", maxDepth)
	}
	from, to, limit := c.compile(nodes[1]).Exactly(), c.compile(nodes[2]).Exactly(), c.Terms
	c.indices = append(c.indices, plain(index.Value))
	term := c.compile(nodes[3]).Number()
	c.indices = c.indices[:depth]
	return Value{Real: func(s *State) (total float64) {
		first, end, outer := from(s), to(s), s.enclosing
		turns := max(float64(end)-float64(first), 0)
		if s.enclosing = max(outer, 1) * turns; s.enclosing > limit {
			abort.Fail("its sums would add over %g terms in all; compute the values elsewhere and name a .npy file", MaxTerms)
		}
		var magnitude float64
		for k := first; k < end; k++ {
			s.indices[depth] = k
			x := term(s)
			total, magnitude = total+x, magnitude+math.Abs(x)
		}
		s.enclosing, s.Magnitude, s.Terms = outer, s.Magnitude+magnitude, s.Terms+turns
		return total
	}}
}
