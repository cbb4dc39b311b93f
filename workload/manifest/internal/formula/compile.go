package formula

import (
	"errors"
	"fmt"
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
	path, index, inner := c.path(node)
	isPlainName := len(path) == 1 && index == nil
	if depth := slices.Index(c.indices, path[0]); depth >= 0 && isPlainName {
		return Whole(func(s *State) int64 { return s.indices[depth] })
	}
	v, err := c.lookup(path, index, inner)
	if err == nil {
		return v
	}
	constant, known := constants[path[0]]
	if !known || index != nil {
		abort.Fail("%w", err)
	}
	return c.Rounding.constant(constant)
}

// lookup returns what a path and its indices name.
func (c *compiler) lookup(path []string, index Index, inner []ast.Node) (Value, error) {
	if c.LookupWithin != nil {
		var indices []Index
		for _, node := range inner {
			indices = append(indices, c.compile(node).Exactly())
		}
		return c.LookupWithin(path, index, indices)
	}
	for _, node := range inner {
		at := slices.Index(path, AnyIndex)
		number, isPlain := node.(*ast.IntegerNode)
		switch {
		case at == 1:
			return Value{}, ErrSecondIndex
		case !isPlain:
			return Value{}, errors.New("only in fill and expect can a field's index be other than a plain number")
		}
		path[at] = fmt.Sprintf("[%d]", number.Value)
	}
	return c.Lookup(path, index)
}

// path takes apart a variable such as p[i].corner[k].x. The index is the one that follows a buffer's name.
func (c *compiler) path(node ast.Node) (path []string, index Index, inner []ast.Node) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return []string{plain(n.Value)}, nil, nil
	case *ast.MemberNode:
		path, index, inner = c.path(n.Node)
		if field, isField := n.Property.(*ast.StringNode); isField {
			return append(path, plain(field.Value)), index, inner
		}
		followsBuffer := len(path) == 1 || len(path) == 2 && path[0] == "expected"
		if followsBuffer && index == nil {
			return path, c.compile(n.Property).Exactly(), inner
		}
		return append(path, AnyIndex), index, append(inner, n.Property)
	}
	abort.Fail("only a name can be indexed")
	return nil, nil, nil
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
