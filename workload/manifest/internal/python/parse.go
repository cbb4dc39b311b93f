package python

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// parser turns tokens into terms, with one method for each level of Python's precedence.
type parser struct {
	tokens []string // those still to be read
	names  []string // the variables so far, less those of comprehensions
	depth  int
}

func (p *parser) peek(ahead int) string {
	if ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[ahead]
}

func (p *parser) next() string {
	token := p.peek(0)
	if token == "" {
		abort.Fail("it ends too soon")
	}
	p.tokens = p.tokens[1:]
	return token
}

// accept reads some tokens if they come next.
func (p *parser) accept(tokens ...string) bool {
	found := len(tokens) <= len(p.tokens) && slices.Equal(p.tokens[:len(tokens)], tokens)
	if found {
		p.tokens = p.tokens[len(tokens):]
	}
	return found
}

func (p *parser) expect(token string) {
	if p.peek(0) == "" {
		abort.Fail("it lacks a %q", token)
	}
	if !p.accept(token) {
		unexpected(p.next())
	}
}

// pythonFor gives Python's spelling of what people bring from C.
var pythonFor = map[string]string{"&&": "and", "||": "or", "!": "not", "=": "==", "?": "A if TEST else B"}

func unexpected(token string) {
	if right := pythonFor[token]; right != "" {
		abort.Fail("%q is not Python; write %q", token, right)
	}
	abort.Fail("%q is not expected here, or not supported", token)
}

// deeper parses a part within another.
func (p *parser) deeper(parse func() term) term {
	p.depth++
	if p.depth > maxDepth {
		abort.Fail("nesting is over the limit of %d levels", maxDepth)
	}
	t := parse()
	p.depth--
	return t
}

// whole parses all the tokens. With commas between its parts, the expression is a tuple.
func (p *parser) whole() term {
	if len(p.tokens) == 0 {
		abort.Fail("it is empty")
	}
	p.tokens = append(p.tokens, end)
	return p.parenthesised(end)
}

// end is a token that no text has.
const end = "the end"

func (p *parser) expression() term { return p.deeper(p.conditional) }

func (p *parser) conditional() term {
	then := p.or()
	if !p.accept("if") {
		return then
	}
	test := p.or()
	p.expect("else")
	otherwise := p.expression()
	return func(f *frame) Value {
		if Truth(test(f)) {
			return then(f)
		}
		return otherwise(f)
	}
}

func (p *parser) or() term  { return p.logical("or", true, p.and) }
func (p *parser) and() term { return p.logical("and", false, p.not) }

// logical parses operands that are joined by a word. Their value is the first whose truth is decisive, or the last.
func (p *parser) logical(word string, decisive bool, operand func() term) term {
	operands := []term{operand()}
	for p.accept(word) {
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return func(f *frame) (v Value) {
		for _, t := range operands {
			v = t(f)
			if Truth(v) == decisive {
				break
			}
		}
		return v
	}
}

func (p *parser) not() term {
	if !p.accept("not") {
		return p.comparison()
	}
	operand := p.deeper(p.not)
	return func(f *frame) Value { return !Truth(operand(f)) }
}

// link is an operator and the operand on its right.
type link struct {
	operator string
	right    term
}

func (p *parser) comparison() term {
	first := p.binary(0)
	var chain []link
	for operator := p.comparator(); operator != ""; operator = p.comparator() {
		chain = append(chain, link{operator: operator, right: p.binary(0)})
	}
	if chain == nil {
		return first
	}
	return func(f *frame) Value {
		left := first(f)
		for _, l := range chain {
			right := l.right(f)
			if !f.holds(left, l.operator, right) {
				return false
			}
			left = right
		}
		return true
	}
}

// comparator reads the operator of a comparison, if one comes next.
func (p *parser) comparator() string {
	for _, operator := range []string{"==", "!=", "<", "<=", ">", ">=", "in", "not in"} {
		if p.accept(strings.Fields(operator)...) {
			return operator
		}
	}
	return ""
}

// levels lists the operators that group from the left, the loosest first.
var levels = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "//", "%"}}

func (p *parser) binary(level int) term {
	if level == len(levels) {
		return p.unary()
	}
	first := p.binary(level + 1)
	var chain []link
	for slices.Contains(levels[level], p.peek(0)) {
		operator := p.next()
		chain = append(chain, link{operator: operator, right: p.binary(level + 1)})
	}
	if chain == nil {
		return first
	}
	return func(f *frame) Value {
		v := first(f)
		for _, l := range chain {
			v = f.apply(v, l.operator, l.right(f))
		}
		return v
	}
}

func (p *parser) unary() term {
	if !slices.Contains([]string{"-", "+", "~"}, p.peek(0)) {
		return p.power()
	}
	operator := p.next()
	operand := p.deeper(p.unary)
	return func(f *frame) Value { return signed(operator, operand(f)) }
}

func (p *parser) power() term {
	base := p.indexed(p.atom())
	if !p.accept("**") {
		return base
	}
	exponent := p.deeper(p.unary)
	return func(f *frame) Value { return f.apply(base(f), "**", exponent(f)) }
}

// indexed parses the indices and slices that follow a term.
func (p *parser) indexed(t term) term {
	if p.peek(0) == "." {
		abort.Fail("the attribute .%s is not supported", p.peek(1))
	}
	if !p.accept("[") {
		return t
	}
	parts := []term{p.bound()}
	for len(parts) < 3 && p.accept(":") {
		parts = append(parts, p.bound())
	}
	p.expect("]")
	return p.deeper(func() term {
		return p.indexed(func(f *frame) Value { return f.subscript(t(f), f.values(parts)) })
	})
}

// bound parses an index, or one part of a slice, which may be left out.
func (p *parser) bound() term {
	if p.peek(0) == ":" || p.peek(0) == "]" {
		return constant(nil)
	}
	return p.expression()
}
