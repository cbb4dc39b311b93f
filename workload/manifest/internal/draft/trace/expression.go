package trace

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/poly"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/syntax"
)

func (m *machine) evaluate(n *syntax.Node) Value {
	switch n.Kind {
	case syntax.Number:
		return m.literal(n.Token)
	case syntax.Name, syntax.Index, syntax.Member:
		return m.load(m.locate(n), n)
	case syntax.Unary:
		return m.unary(n)
	case syntax.Postfix:
		before, _ := m.update(n, n.Text[:1], number(poly.Int(1)))
		return before
	case syntax.Binary:
		return m.binary(n)
	case syntax.Assign:
		return m.assignment(n)
	case syntax.Choice:
		var first, second Value
		c := m.condition(m.evaluate(n.Part(0)))
		m.branch(c, func() { first = m.evaluate(n.Part(1)) }, func() { second = m.evaluate(n.Part(2)) })
		return m.choose(c, first, second)
	case syntax.Call:
		return m.call(n)
	case syntax.Launch:
		m.launch(n)
	case syntax.Cast:
		m.noteType(n)
		return m.convert(m.evaluate(n.Part(0)), n.Type)
	case syntax.SizeOf:
		if n.Parts == nil {
			return number(poly.Int(SizeOf(m.actual(n.Type))))
		}
	case syntax.List:
		return vector(m.evaluateAll(n.Parts)...)
	}
	return Value{}
}

func (m *machine) evaluateAll(nodes []*syntax.Node) []Value {
	var values []Value
	for _, n := range nodes {
		values = append(values, m.evaluate(n))
	}
	return values
}

var realSuffix = regexp.MustCompile(`[fFhHlL]$`)

func (m *machine) literal(t preprocess.Token) Value {
	macro := NumberMacro(t)
	if macro != "" {
		m.kernel.Macros[macro] = t.Text
	}
	text := strings.ReplaceAll(t.Text, "'", "")
	if n, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 64); err == nil {
		if macro == "" || m.options.Macros == nil || !m.options.Macros(macro) {
			return number(poly.Int(n))
		}
		m.host.hint(macro, n)
		return number(poly.Named(macro))
	}
	text = realSuffix.ReplaceAllString(text, "")
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return Value{}
	}
	v := Value{real: true, Literal: strconv.FormatFloat(x, 'g', -1, 64)}
	v.Known = x == math.Trunc(x) && math.Abs(x) < 1<<40
	if v.Known {
		v.Number = poly.Int(int64(x))
	}
	return v
}

// NumberMacro returns the name of the macro that is just this number, perhaps in brackets, or "".
func NumberMacro(t preprocess.Token) string {
	if t.From == nil || t.From.Macro.FunctionLike || strings.Trim(preprocess.Join(t.From.Macro.Body), "() ") != t.Text {
		return ""
	}
	return t.From.Macro.Name
}

func (m *machine) unary(n *syntax.Node) Value {
	switch n.Text {
	case "*":
		return m.load(m.locate(n), n)
	case "&":
		return m.address(m.locate(n.Part(0)))
	case "++", "--":
		_, after := m.update(n, n.Text[:1], number(poly.Int(1)))
		return after
	}
	v := m.evaluate(n.Part(0))
	switch n.Text {
	case "!":
		return truth(m.condition(v).Not())
	case "-":
		negative := m.operate("*", v, number(poly.Int(-1)))
		if v.Literal != "" {
			negative.Literal = strings.TrimPrefix("-"+v.Literal, "--")
		}
		return negative
	case "~":
		return m.operate("-", number(poly.Int(-1)), v)
	}
	return v
}

func (m *machine) binary(n *syntax.Node) Value {
	left := m.evaluate(n.Part(0))
	if n.Text != "&&" && n.Text != "||" {
		return m.operate(n.Text, left, m.evaluate(n.Part(1)))
	}
	first := m.condition(left)
	var second poly.Cond
	rest := func() { second = m.condition(m.evaluate(n.Part(1))) }
	if n.Text == "&&" {
		m.branch(first, rest, func() {})
		return truth(poly.All(first, second))
	}
	m.branch(first, func() {}, rest)
	return truth(poly.Some(first, second))
}

func (m *machine) operate(operator string, x, y Value) Value {
	switch {
	case operator == ",":
		return y
	case operator == "|" && strings.HasPrefix(x.Literal, "CLK_"): // a sampler
		return Value{Literal: x.Literal + " " + y.Literal}
	case x.pointer != nil || y.pointer != nil:
		return m.pointerArithmetic(operator, x, y)
	case x.truth != nil && y.truth != nil && operator == "&":
		return truth(poly.All(*x.truth, *y.truth))
	case x.truth != nil && y.truth != nil && operator == "|":
		return truth(poly.Some(*x.truth, *y.truth))
	case x.fields != nil || y.fields != nil:
		return m.byComponent(operator, x, y)
	}
	isReal := x.real || y.real
	bounded := !isReal && (operator == "%" || operator == "&") && y.Known
	if !x.Known && bounded {
		x = number(m.unknown())
	}
	if x.Known && y.below != nil {
		x, y = y, x
	}
	if operator == "*" && x.below != nil && y.Known && !y.real && y.Number.Uniform() {
		below := x.below.Times(y.Number)
		return Value{real: true, below: &below}
	}
	if !x.Known || !y.Known {
		return Value{real: isReal}
	}
	a, b := m.whole(x), m.whole(y)
	if c, ok := comparison(operator, a, b); ok {
		return truth(c)
	}
	if isReal && operator == "/" {
		return Value{Number: a, Known: true, real: true, divisor: &b}
	}
	if m.host != nil {
		a, b = a.With(poly.RoundingUp), b.With(poly.RoundingUp)
	}
	v := arithmetic(operator, a, b)
	v.real = isReal
	return v
}

func (m *machine) byComponent(operator string, x, y Value) Value {
	component := func(v Value, name string) Value {
		if v.fields == nil {
			return v
		}
		return v.fields[name]
	}
	var items []Value
	for _, name := range components {
		items = append(items, m.operate(operator, component(x, name), component(y, name)))
	}
	return vector(items...)
}

func comparison(operator string, a, b poly.Poly) (poly.Cond, bool) {
	switch operator {
	case "<":
		return poly.Below(a, b), true
	case "<=":
		return poly.AtMost(a, b), true
	case ">":
		return poly.Below(b, a), true
	case ">=":
		return poly.AtMost(b, a), true
	case "==":
		return poly.Same(a, b), true
	case "!=":
		return poly.Same(a, b).Not(), true
	}
	return poly.Cond{}, false
}

var operations = map[string]poly.Kind{"/": poly.Quotient, "%": poly.Remainder, "&": poly.And, "|": poly.Or, "^": poly.Xor}

func arithmetic(operator string, a, b poly.Poly) Value {
	switch operator {
	case "+":
		return number(a.Plus(b))
	case "-":
		return number(a.Minus(b))
	case "*":
		return number(a.Times(b))
	case "<<":
		return number(a.Times(raised(poly.Int(2), b)))
	case ">>":
		return number(poly.Apply(poly.Quotient, a, raised(poly.Int(2), b)))
	}
	kind, ok := operations[operator]
	if !ok {
		return Value{}
	}
	return number(poly.Apply(kind, a, b))
}

func (m *machine) pointerArithmetic(operator string, x, y Value) Value {
	if x.pointer == nil && operator == "+" {
		x, y = y, x
	}
	switch {
	case x.Region() == nil:
	case y.Region() == x.Region():
		if c, ok := comparison(operator, x.pointer.offset, y.pointer.offset); ok {
			return truth(c)
		}
	case operator == "+":
		return Value{pointer: x.pointer.advanced(m.whole(y))}
	case operator == "-" && y.pointer == nil:
		return Value{pointer: x.pointer.advanced(m.whole(y).Scale(-1))}
	case y.Known && (operator == "==" || operator == "!="): // it is not null
		c, _ := comparison(operator, poly.Int(1), poly.Int(0))
		return truth(c)
	}
	return Value{}
}
