package formula

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

type compiler struct {
	Scope
	indices []string // of the enclosing sums
	draws   int      // calls of rand() so far
	sums    int      // likewise
}

func plain(name string) string { return strings.TrimPrefix(name, mark) }

func (c *compiler) compile(node ast.Node) Value {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Int(int64(n.Value))
	case *ast.FloatNode:
		return c.Rounding.constant(n.Value)
	case *ast.BoolNode:
		return truth(func(*State) bool { return n.Value })
	case *ast.StringNode:
		return Value{Text: n.Value}
	case *ast.IdentifierNode, *ast.MemberNode:
		return c.variable(node)
	case *ast.UnaryNode:
		return unary(n.Operator, c.compile(n.Node))
	case *ast.BinaryNode:
		a, b := c.compile(n.Left), c.compile(n.Right)
		return c.Rounding.operator(n.Operator, binary(n.Operator, a, b), a, b)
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
	path, index := c.path(node)
	isPlainName := len(path) == 1 && index == nil
	if depth := slices.Index(c.indices, path[0]); depth >= 0 && isPlainName {
		return Whole(func(s *State) int64 { return s.indices[depth] })
	}
	v, err := c.Lookup(path, index)
	if err == nil {
		return v
	}
	constant, known := constants[path[0]]
	if !known || index != nil {
		abort.Fail("%w", err)
	}
	return c.Rounding.constant(constant)
}

// path takes apart a variable such as p[i].x, from its end.
func (c *compiler) path(node ast.Node) (path []string, index Index) {
	for {
		switch n := node.(type) {
		case *ast.IdentifierNode:
			return slices.Insert(path, 0, plain(n.Value)), index
		case *ast.MemberNode:
			field, isField := n.Property.(*ast.StringNode)
			switch {
			case isField:
				path = slices.Insert(path, 0, plain(field.Value))
			case index == nil:
				index = c.compile(n.Property).Exactly()
			default:
				abort.Fail("a buffer takes one index, as in a[row*width + column]")
			}
			node = n.Node
		default:
			abort.Fail("only a name can be indexed")
		}
	}
}

func (c *compiler) call(name string, nodes []ast.Node) Value {
	switch {
	case name == "sum" && c.Sums:
		return c.sum(nodes, len(c.indices))
	case name == "rand" && c.Random != nil && len(nodes) == 0:
		c.draws++
		return c.Random(c.draws)
	case name == "sum" || name == "rand":
		abort.Fail("only fill and expect have rand() and sum(k, from, to, term)")
	}
	f := findFunction(name)
	switch {
	case f.arguments == twoOrMore && len(nodes) < 2:
		abort.Fail("%s takes two arguments or more", name)
	case f.arguments != twoOrMore && f.arguments != len(nodes):
		abort.Fail("%s takes %d arguments, not %d", name, f.arguments, len(nodes))
	}
	args := make([]Value, len(nodes))
	for i, node := range nodes {
		args[i] = c.compile(node)
	}
	return c.Rounding.function(f, f.compile(args), args)
}
