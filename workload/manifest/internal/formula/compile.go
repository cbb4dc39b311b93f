package formula

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

type compiler struct {
	Scope
	indices []string // of the enclosing sums
	draws   int      // calls of rand() so far
}

func plain(name string) string { return strings.TrimPrefix(name, mark) }

func (c *compiler) compile(node ast.Node) Value {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Int(int64(n.Value))
	case *ast.FloatNode:
		return Real(n.Value)
	case *ast.BoolNode:
		return truth(func(*State) bool { return n.Value })
	case *ast.StringNode:
		return Value{Text: n.Value}
	case *ast.IdentifierNode, *ast.MemberNode:
		return c.variable(node)
	case *ast.UnaryNode:
		return unary(n.Operator, c.compile(n.Node))
	case *ast.BinaryNode:
		return binary(n.Operator, c.compile(n.Left), c.compile(n.Right))
	case *ast.ConditionalNode:
		return choose(c.compile(n.Cond).Number(), c.compile(n.Exp1), c.compile(n.Exp2))
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(plain(name.Value), n.Arguments)
		}
	}
	abort.Fail("%s has no meaning here", strings.ReplaceAll(node.String(), mark, ""))
	return Value{}
}

func (c *compiler) variable(node ast.Node) Value {
	var path []string
	var index func(*State) int64
	for {
		member, ok := node.(*ast.MemberNode)
		if !ok {
			break
		}
		if field, ok := member.Property.(*ast.StringNode); ok {
			path = slices.Insert(path, 0, plain(field.Value))
		} else if index != nil {
			abort.Fail("a buffer takes one index, as in a[row*width + column]")
		} else {
			index = c.compile(member.Property).Exactly()
		}
		node = member.Node
	}
	name, ok := node.(*ast.IdentifierNode)
	if !ok {
		abort.Fail("only a name can be indexed")
	}
	path = slices.Insert(path, 0, plain(name.Value))
	if depth := slices.Index(c.indices, path[0]); depth >= 0 && len(path) == 1 && index == nil {
		return Whole(func(s *State) int64 { return s.indices[depth] })
	}
	v, err := c.Lookup(path, index)
	if constant, known := constants[path[0]]; err != nil && known && index == nil {
		return Real(constant)
	} else if err != nil {
		abort.Fail("%w", err)
	}
	return v
}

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
	return Value{Real: pick(test, a.Number(), b.Number())}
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
	switch x := v.Number(); {
	case operator == "+":
		return v
	case operator != "-":
		return truth(func(s *State) bool { return x(s) == 0 })
	case v.Int != nil:
		return binary("-", Int(0), v)
	default:
		return Value{Real: func(s *State) float64 { return -x(s) }}
	}
}

func binary(operator string, a, b Value) Value {
	if a.Real == nil && b.Real == nil && (operator == "==" || operator == "!=") {
		return truth(func(*State) bool { return (a.Text == b.Text) == (operator == "==") })
	}
	if x, y := a.Int, b.Int; x != nil && y != nil {
		if test := comparison(operator, x, y); test != nil {
			return truth(test)
		}
		if f := wholeOperators[operator]; f != nil {
			return Whole(func(s *State) int64 { return f(x(s), y(s)) })
		}
	}
	x, y := a.Number(), b.Number()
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
		if high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); high != 0 || low > math.MaxInt64 {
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
