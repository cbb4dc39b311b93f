package cdecl

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// Scope is the names that are visible at some place. Asking it about a template instantiates that,
// so the scopes of one [Unit] are not safe for concurrent use.
type Scope struct {
	*shared
	parent *Scope
	prefix string // what qualifies its names, as in "a::b::"
	names  map[string]*entity
	using  []*Scope // its bases, or the namespaces that it uses

	record         *Record // whose members it holds, if any
	recordName     string  // as that record's constructors have it
	isTemplateHead bool    // it holds the parameters of a template
	inTemplate     bool    // what it declares is not listed in the unit
}

// shared is what all of a unit's scopes have in common.
type shared struct {
	unit          *Unit
	spaceKeywords bool // global, local, kernel and the like are keywords, and all code is for the device
	depth         int  // of the brackets and instantiations now being read
	instantiated  int  // the tokens that have been read again for templates
	packs         []int64
}

// maxDepth is how deep declarations, types and templates are followed.
const maxDepth = 64

// descend goes one level down, if the limit allows. The caller then calls ascend.
func (s *shared) descend() bool {
	if s.depth >= maxDepth {
		return false
	}
	s.depth++
	return true
}

func (s *shared) ascend() { s.depth-- }

// entity is all that a name stands for in one scope. In C, a struct may share its name with a variable or function.
type entity struct {
	typ       *Type
	tag       *Type // what it means after struct, class or union
	namespace *Scope
	template  *typeTemplate
	variable  *Variable
	functions []*Function
	declared  []*Function // without a body, or as an instance of a template
	isValue   bool        // it is a variable, a constant or a function
	value     *int64
}

func (s *Scope) child(name string) *Scope {
	child := &Scope{shared: s.shared, parent: s, prefix: s.prefix, names: map[string]*entity{}}
	child.inTemplate = s.inTemplate
	if name != "" {
		child.prefix += name + "::"
	}
	return child
}

// declare returns the scope's own entity of a name.
func (s *Scope) declare(name string) *entity {
	if s.names[name] == nil {
		s.names[name] = &entity{}
	}
	return s.names[name]
}

// member looks for a name in the scope and in those that it uses.
func (s *Scope) member(name string) *entity {
	scopes := []*Scope{s}
	for i := 0; i < len(scopes); i++ {
		if e := scopes[i].names[name]; e != nil {
			return e
		}
		for _, used := range scopes[i].using {
			if !slices.Contains(scopes, used) {
				scopes = append(scopes, used)
			}
		}
	}
	return nil
}

func (s *Scope) visible(name string) *entity {
	for ; s != nil; s = s.parent {
		if e := s.member(name); e != nil {
			return e
		}
	}
	return nil
}

// lookUp returns what a path names, with class templates instantiated, or nil.
func (s *Scope) lookUp(p path) *entity {
	var e *entity
	for i, step := range p {
		switch {
		case step.name == "":
			e = &entity{namespace: s.unit.Scope}
		case i == 0:
			e = s.visible(step.name)
		case e.members() == nil:
			return nil
		default:
			e = e.members().member(step.name)
		}
		if e != nil && e.template != nil && step.hasArgs {
			e = e.template.instantiate(s, step.args)
		}
		if e == nil {
			return nil
		}
	}
	return e
}

// members returns the scope of a namespace, a record or an enum, or nil.
func (e *entity) members() *Scope {
	switch {
	case e == nil:
		return nil
	case e.namespace != nil:
		return e.namespace
	case e.typ != nil && e.typ.record != nil:
		return e.typ.record.scope
	case e.typ != nil && e.typ.Enum != nil:
		return e.typ.Enum.scope
	}
	return nil
}

func (s *Scope) cursor(tokens []Token) *cursor { return &cursor{scope: s, rest: tokens} }

// named returns what the whole of a text names, or an empty entity.
func (s *Scope) named(text string) entity {
	c := s.cursor(preprocess.Lex(text))
	e := s.lookUp(c.path())
	if e == nil || len(c.rest) > 0 {
		return entity{}
	}
	return *e
}

// Declares reports whether the source declares a name, which may be qualified.
func (s *Scope) Declares(name string) bool {
	return s.lookUp(s.cursor(preprocess.Lex(name)).path()) != nil
}

// Variable returns the variable of a name, which may be qualified, or nil.
func (s *Scope) Variable(name string) *Variable { return s.named(name).variable }

// Constant returns the value of an integer constant, an enumerator, a macro or an expression of them.
func (s *Scope) Constant(text string) (int64, bool) { return s.Eval(s.unit.Expand(text)) }

// Type reads a type's name, which may be or use a macro. It reports whether the type is
// known: whether the source declares it, or the language or its usual headers have it.
func (s *Scope) Type(text string) (Type, bool) {
	tokens := s.unit.Expand(text)
	t, whole := s.wholeType(tokens)
	if !whole {
		return Type{Name: preprocess.Join(tokens)}, false
	}
	return t, t.record != nil || t.Enum != nil || isStandard(t.Name)
}

// wholeType reads tokens as a type, whether or not its name is known.
func (s *Scope) wholeType(tokens []Token) (Type, bool) {
	c := s.cursor(tokens)
	spec := c.specifiers()
	d := c.declarator(spec.typ)
	return d.typ, spec.typ.Name != "" && d.path == nil && len(c.rest) == 0
}

// ParseType reads the type that begins a declaration or a cast, with its * and &, and returns how many tokens that
// took, or 0 if none is there. A name that nothing declares is taken for a type only if another name follows it.
func (s *Scope) ParseType(tokens []Token) (t Type, used int) {
	c := s.cursor(tokens)
	spec := c.specifiers()
	if spec.typ.Name == "" && spec.typ.record == nil || spec.guessed && !c.isName(0) {
		return Type{}, 0
	}
	d := declarator{typ: spec.typ}
	c.pointers(&d)
	return d.typ, len(tokens) - len(c.rest)
}
