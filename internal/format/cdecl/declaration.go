package cdecl

import "slices"

// declaration is one declaration's tokens, with what decides whether device code needs them.
type declaration struct {
	tokens        []Token
	role          role
	names         []string       // what it declares, unqualified
	members       []*declaration // of the record that it defines
	hostPart      []Token        // the host's variables that follow the type which it defines
	function      *Function
	operands      []Token // an operator's parameters
	uses          path    // the namespace of a using directive
	declared      bool    // the source declares that namespace
	isReal        bool    // it declares constants of float or double, by plain arithmetic
	hasExtraWords bool    // they follow a name that it declares
	isImage       bool    // it declares texture or surface references
}

// role is when device code needs a declaration.
type role uint8

const (
	named        role = iota // when it mentions one of its names
	hostOnly                 // never
	hostConstant             // when it mentions one of its names, and means it
	operator                 // when it has the types of its operands
	assertion                // when it has all that it mentions
	directive                // when the namespace is there
)

// isMember reports whether it names its class, as a definition outside that does.
func (s signature) isMember(scope *Scope) bool {
	p := s.one.path
	if len(p) < 2 {
		return false
	}
	owner := scope.lookUp(p[:len(p)-1])
	return owner == nil || owner.namespace == nil
}

// describe takes in the function that it declares, whose parameters are followed by rest.
func (d *declaration) describe(f *Function, s signature, rest []Token) {
	p := s.one.path
	d.function = f
	d.names = []string{p.last().name}
	isImplicit := slices.ContainsFunc(rest[:min(len(rest), 4)], func(t Token) bool {
		return t.Text == "default" || t.Text == "delete"
	})
	switch {
	case f.Side == Host && (f.Body != nil || !isImplicit):
		d.role = hostOnly
	case s.isMember(f.Scope):
		d.names = []string{p[len(p)-2].name} // a member goes with its class
	case isOperator(p.last().name):
		d.role = operator
		d.operands = s.one.params
	}
}
