package python

import (
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

var constants = map[string]Value{
	"True": true, "False": false, "math.pi": math.Pi, "math.e": math.E, "math.inf": math.Inf(1),
}

// keywords cannot be variables.
var keywords = strings.Fields("and or not in is if else for lambda None import await yield")

func constant(v Value) term { return func(*frame) Value { return v } }

func (p *parser) atom() term {
	token := p.next()
	switch {
	case token == "(":
		return p.parenthesised(")")
	case token == "[":
		items, _ := p.items("]")
		return func(f *frame) Value { return List(items(f)) }
	case token == "{":
		items, _ := p.items("}")
		return func(f *frame) Value { return f.setOf(items(f)) }
	case token == end:
		abort.Fail("it ends too soon")
	case isString(token):
		return constant(stringOf(token))
	case numberSyntax.MatchString(token):
		return constant(numberOf(token))
	}
	return p.named(token)
}

func checkName(token string) string {
	if token == end || !nameSyntax.MatchString(token) || slices.Contains(keywords, token) {
		unexpected(token)
	}
	return token
}

// named parses a variable, a constant or a call.
func (p *parser) named(first string) term {
	name := checkName(first)
	for p.accept(".") {
		name += "." + p.next()
	}
	if v, ok := constants[name]; ok {
		return constant(v)
	}
	if p.accept("(") {
		return p.call(name)
	}
	if name != first {
		abort.Fail("%s is not supported", name)
	}
	p.names = append(p.names, name)
	return func(f *frame) Value { return f.variable(name) }
}

func (p *parser) call(name string) term {
	function, known := lookupFunction(name)
	if !known {
		abort.Fail("the function %s is not supported", name)
	}
	items, form := p.items(")")
	return func(f *frame) Value {
		args := items(f)
		if form == comprehended {
			args = []Value{List(args)}
		}
		if len(args) < function.least || len(args) > function.most {
			abort.Fail("%s does not take %d arguments", name, len(args))
		}
		return function.call(f, args)
	}
}

// parenthesised parses a term, a tuple or a generator, up to its closing token.
func (p *parser) parenthesised(closing string) term {
	items, form := p.items(closing)
	return func(f *frame) Value {
		values := items(f)
		if form == single {
			return values[0]
		}
		return Tuple(values)
	}
}

// form is how the items between brackets are written.
type form int

const (
	listed form = iota
	single      // one, with no comma
	comprehended
)

// items parses what stands between brackets, and the closing one.
func (p *parser) items(closing string) (func(*frame) []Value, form) {
	var terms []term
	written := listed
	start := mark{names: len(p.names), tokens: len(p.tokens)}
	for !p.accept(closing) {
		terms = append(terms, p.expression())
		if len(terms) == 1 && p.peek(0) == "for" {
			return p.comprehension(terms[0], start, closing), comprehended
		}
		if p.accept(",") {
			continue
		}
		p.close(closing)
		if len(terms) == 1 {
			written = single
		}
		break
	}
	return func(f *frame) []Value { return f.values(terms) }, written
}

func (p *parser) close(closing string) {
	switch {
	case p.peek(0) == end && closing != end:
		abort.Fail("it lacks a %q", closing)
	case p.peek(0) == "=" && closing == ")":
		abort.Fail(`arguments cannot be given by name, and a comparison is written "=="`)
	}
	p.expect(closing)
}

func (f *frame) values(terms []term) []Value {
	f.spend(int64(len(terms)))
	values := make([]Value, len(terms))
	for i, t := range terms {
		values[i] = t(f)
	}
	return values
}

// clause is one "for" of a comprehension, or one "if" if it has no variables.
type clause struct {
	variables []string
	term      term
}

// mark is a place in the text, by the names that were met before it and the tokens that are left.
type mark struct{ names, tokens int }

// tokensInStep is how much of a comprehension's text one step pays for, in each turn.
const tokensInStep = 16

// comprehension parses the clauses that follow an item, which starts at a mark.
func (p *parser) comprehension(item term, start mark, closing string) func(*frame) []Value {
	inItem := slices.Clone(p.names[start.names:])
	p.names = p.names[:start.names]
	var clauses []clause
	var bound []string
	isBound := func(name string) bool { return slices.Contains(bound, name) }
	for p.peek(0) == "for" || p.peek(0) == "if" {
		var c clause
		if p.next() == "for" {
			c.variables = p.variables()
		}
		known := len(p.names)
		c.term = p.deeper(p.or)
		p.names = append(p.names[:known], slices.DeleteFunc(p.names[known:], isBound)...)
		bound = append(bound, c.variables...)
		clauses = append(clauses, c)
	}
	p.close(closing)
	p.names = append(p.names, slices.DeleteFunc(inItem, isBound)...)
	cost := int64(start.tokens-len(p.tokens)) / tokensInStep
	return func(f *frame) (values []Value) {
		f.loop(clauses, cost, func() { values = append(values, item(f)) })
		return values
	}
}

// variables parses what stands between "for" and "in".
func (p *parser) variables() []string {
	bracketed := p.accept("(")
	names := []string{checkName(p.next())}
	for p.accept(",") {
		names = append(names, checkName(p.next()))
	}
	if bracketed {
		p.expect(")")
	}
	p.expect("in")
	return names
}

// loop calls visit for each turn of some clauses, which costs so many steps beyond that of its item.
func (f *frame) loop(clauses []clause, cost int64, visit func()) {
	if len(clauses) == 0 {
		visit()
		return
	}
	c, rest := clauses[0], clauses[1:]
	if c.variables == nil {
		if Truth(c.term(f)) {
			f.loop(rest, cost, visit)
		}
		return
	}
	outer := len(f.bound)
	for _, item := range f.itemsOf(c.term(f)) {
		f.spend(cost)
		f.bind(c.variables, item)
		f.loop(rest, cost, visit)
		f.bound = f.bound[:outer]
	}
}

func (f *frame) bind(variables []string, item Value) {
	values := []Value{item}
	if len(variables) > 1 {
		values = f.itemsOf(item)
	}
	if len(values) != len(variables) {
		abort.Fail("%d values cannot be unpacked into %d names", len(values), len(variables))
	}
	for i, name := range variables {
		f.bound = append(f.bound, binding{name: name, value: values[i]})
	}
}
