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
	encloses bool // its term has a sum in it

	// These serve its bound. A kernel may run sums of sums as one loop, so they share the loop of the outermost.
	rounding    *Rounding
	boundedTerm boundFunc
	loop        int  // the depth of that sum
	ofSums      bool // its term is a sum and nothing else
}

// sum compiles sum(k, from, to, term), as part of the loop of the sum at some depth.
func (c *compiler) sum(nodes []ast.Node, loop int) Value {
	index := sumIndex(nodes)
	depth := len(c.indices)
	if depth == maxDepth || slices.Contains(c.indices, index) {
		abort.Fail("sums nest at most %d deep, each with an index of its own", maxDepth)
	}
	m := &sum{
		depth: depth, loop: loop, rounding: c.Rounding,
		from: c.compile(nodes[1]).Exactly(),
		to:   c.compile(nodes[2]).Exactly(),
	}
	c.sums++
	before := c.sums
	c.indices = append(c.indices, index)
	var term Value
	if inner := sumArguments(nodes[3]); inner != nil {
		m.ofSums = true
		term = c.sum(inner, loop)
	} else {
		term = c.compile(nodes[3])
	}
	c.indices = c.indices[:depth]
	m.term, m.boundedTerm = term.Number(), term.withBound()
	m.encloses = c.sums > before
	if c.Rounding == nil {
		return Value{Real: m.evaluate}
	}
	return Value{Real: m.evaluate, bounded: m.evaluateBounded}
}

// sumArguments returns the arguments of a node that is a call of sum, or nil.
func sumArguments(node ast.Node) []ast.Node {
	if call, ok := node.(*ast.CallNode); ok {
		if name, ok := call.Callee.(*ast.IdentifierNode); ok && plain(name.Value) == "sum" {
			return call.Arguments
		}
	}
	return nil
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

// enter returns the sum's range, and what leave needs. It refuses one that is too long by itself.
func (m *sum) enter(s *State) (from, to int64, enclosing float64) {
	from, to = m.from(s), m.to(s)
	enclosing = s.enclosing
	s.enclosing = max(enclosing, 1) * max(float64(to)-float64(from), 0)
	if s.enclosing > MaxTerms && !s.counting {
		abort.Fail("%w", ErrTooManyTerms)
	}
	return from, to, enclosing
}

func (m *sum) evaluate(s *State) float64 {
	from, to, enclosing := m.enter(s)
	var total float64
	if s.counting {
		m.count(s, from, to)
		total = 1 // a stand-in, which is safe to divide by
	} else {
		for k := from; k < to; k++ {
			s.indices[m.depth] = k
			total += m.term(s)
		}
	}
	s.enclosing = enclosing
	return total
}

func (m *sum) evaluateBounded(s *State) (total, bound float64) {
	from, to, enclosing := m.enter(s)
	loop := &s.loops[m.loop]
	if m.loop == m.depth {
		*loop = plainLoop{}
	}
	var squaredBounds float64
	for k := from; k < to; k++ {
		s.indices[m.depth] = k
		x, dx := m.boundedTerm(s)
		total += x
		bound += dx
		squaredBounds += dx * dx
		if !m.ofSums {
			loop.add(x, m.rounding.Single)
		}
	}
	s.enclosing = enclosing
	if m.rounding.Narrow > 0 { // so many coarse roundings do not all fall one way, and would excuse anything
		bound = min(bound, 2*math.Sqrt(squaredBounds))
	}
	if m.loop == m.depth {
		bound += loop.bound(m.rounding)
	}
	return total, bound
}

// plainLoop follows a kernel that adds the terms one by one.
type plainLoop struct {
	terms, magnitude float64 // their number, and the sum of their sizes
	total            float64 // as that kernel has it
	lost             float64 // by its roundings so far
	mostLost         float64

	squares, mostTotal float64 // the sum of the terms' squares, and the largest size of the total so far
}

func (l *plainLoop) add(x float64, single bool) {
	total := l.total + x
	if single {
		total = float64(float32(total))
	}
	l.lost += x - (total - l.total)
	l.total = total
	l.terms++
	l.magnitude += math.Abs(x)
	l.squares += x * x
	if size := math.Abs(total); size > l.mostTotal {
		l.mostTotal = size
	}
	if lost := math.Abs(l.lost); lost > l.mostLost {
		l.mostLost = lost
	}
}

// bound covers any order of adding. Random roundings grow with the root of their number. Terms
// that are alike round the same way each time, and then the plain loop is the worst of the usual orders.
func (l *plainLoop) bound(r *Rounding) float64 {
	random := l.magnitude * max(r.Relative, 2*r.unit()*math.Sqrt(l.terms/r.Parts))
	return max(random, 2*l.mostLost/r.Parts, l.narrowBound(r))
}

// narrowLoss is the most of its size that a sum may lose by being added in 16 bits. A long one
// loses more, up to all of it, and that is a mistake to be told of: its total belongs in a float.
const narrowLoss = 0x1p-7

// narrowBound covers a total that is rounded to 16 bits after each term. The errors of its parts average out.
func (l *plainLoop) narrowBound(r *Rounding) float64 {
	share := min(r.Narrow*math.Sqrt(l.terms/r.Parts), narrowLoss)
	return share * max(l.mostTotal/math.Sqrt(r.Parts), math.Sqrt(l.squares))
}
