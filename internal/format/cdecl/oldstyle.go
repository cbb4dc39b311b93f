package cdecl

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// oldStyleLength returns how many tokens declare a function's parameters in the old
// style of C, as in "f(n, x) float *x; {", or 0. The tokens are those after its brackets.
func oldStyleLength(tokens []Token) int {
	end := slices.IndexFunc(tokens, func(t Token) bool { return t.Text == "{" || t.Text == "}" || t.Text == "(" })
	if end < 2 || tokens[0].Kind != preprocess.Name || tokens[end].Text != "{" || tokens[end-1].Text != ";" {
		return 0
	}
	return end
}

// startsDefinition reports whether parameters and a body are next, so that the name before them is no type.
func (c *cursor) startsDefinition() bool {
	if c.text(0) != "(" {
		return false
	}
	ahead := *c
	ahead.inside()
	return ahead.text(0) == "{" || oldStyleLength(ahead.rest) > 0
}

// oldStyleParams returns the named parameters with their declared types. One that is not declared is an int.
func (s *Scope) oldStyleParams(names, declarations []Token) []Param {
	declared := map[string]Param{}
	for c := s.cursor(declarations); len(c.rest) > 0; c.take(1) {
		base := c.specifiers().typ
		for more := true; more; more = c.accept(",") {
			p := c.param(base)
			declared[p.Name] = p
		}
	}
	var params []Param
	for _, item := range Split(names) {
		name := preprocess.Join(item)
		p, isDeclared := declared[name]
		if !isDeclared {
			p = Param{Name: name, Type: Type{Name: "int"}}
		}
		params = append(params, p)
	}
	return params
}
