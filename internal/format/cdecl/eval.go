package cdecl

import (
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// maxCalls is how many calls one evaluation follows.
const maxCalls = 200

// Eval returns the value of an integer expression. It may use constants, casts, sizeof of a
// built-in type, min, max, and constexpr functions that are one return statement.
func (s *Scope) Eval(tokens []Token) (int64, bool) {
	calls := maxCalls
	return s.eval(tokens, &calls)
}

func (s *Scope) eval(tokens []Token, calls *int) (int64, bool) {
	if len(tokens) == 0 || !s.descend() {
		return 0, false
	}
	defer s.ascend()
	var literals []Token
	for c := s.cursor(tokens); len(c.rest) > 0; {
		switch {
		case c.skipCast():
		case !c.isName(0) && c.text(0) != "::" || c.text(0) == "true" || c.text(0) == "false":
			literals = append(literals, c.take(1)...)
		default:
			value, known := c.operand(calls)
			if !known {
				return 0, false
			}
			literals = append(literals, Token{Kind: preprocess.Number, Text: strconv.FormatInt(value, 10)})
		}
	}
	return preprocess.Eval(literals)
}

// skipCast passes a cast to an integer that is no narrower than an int, if one is next.
func (c *cursor) skipCast() bool {
	ahead := *c
	var name []Token
	switch {
	case c.text(0) == "(" && c.isName(1) && (isStandard(c.text(1)) || c.text(2) == ")"):
		name = ahead.inside()
	case ahead.accept("static_cast"):
		args, _ := ahead.templateArgs()
		name = slices.Concat(args...)
	case c.isName(0) && c.text(1) == "(":
		name = ahead.take(1)
	default:
		return false
	}
	t, isType := c.scope.wholeType(name)
	if !isType || !t.isInteger() || t.Enum == nil && t.bytes() < 4 {
		return false
	}
	*c = ahead
	return true
}

// operand passes a name, with the arguments that it is called with.
func (c *cursor) operand(calls *int) (int64, bool) {
	p := c.path()
	e := c.scope.lookUp(p)
	if c.text(0) != "(" {
		if e == nil || e.value == nil {
			return 0, false
		}
		return *e.value, true
	}
	list := c.inside()
	name := p.last().name
	if name == "sizeof" {
		t, _ := c.scope.wholeType(list)
		return t.bytes(), t.bytes() > 0
	}
	var args []int64
	for _, item := range Split(list) {
		value, known := c.scope.eval(item, calls)
		if !known {
			return 0, false
		}
		args = append(args, value)
	}
	switch {
	case e != nil && len(e.functions) == 1:
		return e.functions[0].call(args, calls)
	case name == "min" && len(args) == 2:
		return slices.Min(args), true
	case name == "max" && len(args) == 2:
		return slices.Max(args), true
	}
	return 0, false
}

func (f *Function) call(args []int64, calls *int) (int64, bool) {
	*calls--
	isOneReturn := len(f.Body) > 4 && f.Body[1].Text == "return"
	if *calls < 0 || !isOneReturn || len(args) != len(f.Params) || !f.Result.isInteger() {
		return 0, false
	}
	scope := f.Scope.child("")
	for i, p := range f.Params {
		scope.declareValue(p.Name, args[i], p.Type.isInteger())
	}
	return scope.eval(f.Body[2:len(f.Body)-2], calls)
}
