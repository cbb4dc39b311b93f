package formula

import (
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// sum adds term for from <= k < to.
type sum struct {
	depth    int // among the sums that enclose it, which says where its k is kept
	from, to func(*State) int64
	term     func(*State) float64
	limit    float64 // on its turns, multiplied by those of the enclosing sums
}

// sum compiles sum(k, from, to, term).
func (c *compiler) sum(nodes []ast.Node) Value {
	index := sumIndex(nodes)
	depth := len(c.indices)
	if depth == maxDepth || slices.Contains(c.indices, index) {
		abort.Fail("sums nest at most %d deep, each with an index of its own", maxDepth)
	}
	m := &sum{
		depth: depth,
		from:  c.compile(nodes[1]).Exactly(),
		to:    c.compile(nodes[2]).Exactly(),
		limit: c.Terms,
	}
	c.indices = append(c.indices, index)
	m.term = c.compile(nodes[3]).Number()
	c.indices = c.indices[:depth]
	return Value{Real: m.evaluate}
}

func sumIndex(nodes []ast.Node) string {
	if len(nodes) == 4 {
		if name, ok := nodes[0].(*ast.IdentifierNode); ok {
			return plain(name.Value)
		}
	}
	abort.Fail("a sum is written sum(k, from, to, term), and adds term for from <= k < to")
	return ""
}

func (m *sum) evaluate(s *State) float64 {
	from, to := m.from(s), m.to(s)
	turns := max(float64(to)-float64(from), 0)
	outer := s.enclosing
	s.enclosing = max(outer, 1) * turns
	if s.enclosing > m.limit {
		abort.Fail("its sums would add over %g terms in all; compute the values elsewhere and name a .npy file",
			MaxTerms)
	}
	var total, magnitude float64
	for k := from; k < to; k++ {
		s.indices[m.depth] = k
		x := m.term(s)
		total += x
		magnitude += math.Abs(x)
	}
	s.enclosing = outer
	s.Magnitude += magnitude
	s.Terms += turns
	return total
}
