package cdecl

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// simple reads a declaration of types, variables, fields or functions. The head is nil unless it is a template's.
func (b *block) simple(c *cursor, d *declaration, head *templateHead) {
	tokens := c.rest
	spec := c.specifiers()
	d.names = append(d.names, spec.defines...)
	d.members = spec.members
	declarators := c.rest
	if r := b.scope.record; r != nil && len(c.rest) == 0 && spec.typ.Record != nil && spec.typ.Name == "" {
		r.Fields = append(r.Fields, Field{Type: spec.typ, Private: b.private})
	}
	forDevice := false
	for more := len(c.rest) > 0; more; more = c.accept(",") {
		one := c.declarator(spec.typ)
		one.typ.Align = max(one.typ.Align, spec.align, one.align)
		name := one.path.last().name
		if one.isFunction && !spec.words["typedef"] {
			b.function(c, d, signature{spec, one, head, tokens})
			return
		}
		value := c.item()
		if preprocess.At(value, 0).Kind == preprocess.Name && preprocess.At(value, 1).Text != "(" {
			d.hasExtraWords = true
		}
		switch {
		case name == "" && b.scope.record == nil:
			continue
		case spec.words["typedef"]:
			one.typ.Function = one.typ.Function || one.isFunction
			c.scope.typedef(name, one.typ)
			spec.renamed()
			forDevice = true
		case b.scope.record != nil && !spec.words["static"] && !spec.words["friend"]:
			b.field(name, one, value)
			forDevice = true
		default:
			forDevice = b.variable(c.scope, d, spec, one, value) || forDevice
		}
		d.names = append(d.names, name)
	}
	switch {
	case forDevice || len(declarators) == 0:
	case len(spec.defines) > 0 || spec.members != nil:
		d.names = spec.defines
		d.hostPart = declarators
	default:
		d.role = hostOnly
	}
}

// renamed gives the type the name that a typedef has just given to its record or enum.
func (s *specifiers) renamed() {
	if s.typ.Name == "" && s.typ.record != nil {
		s.typ.Name = s.typ.record.Name
	}
}

func (b *block) field(name string, one declarator, value []Token) {
	f := Field{Name: name, Type: one.typ, Private: b.private}
	if preprocess.At(value, 0).Text == ":" {
		f.Bits, _ = b.scope.Eval(value[1:])
		if f.Bits <= 0 {
			f.Bits = Unknown
		}
	}
	if one.packed {
		f.Type.Align = 1
	}
	b.scope.record.Fields = append(b.scope.record.Fields, f)
}

// variable declares one, and reports whether device code may use it.
func (b *block) variable(scope *Scope, d *declaration, spec specifiers, one declarator, value []Token) bool {
	name := one.path.last().name
	v := &Variable{
		Name: scope.prefix + one.path.String(), Type: one.typ, Init: value, Extern: spec.words["extern"],
		File: d.tokens[0].File, Line: d.tokens[0].Line,
	}
	if preprocess.At(value, 0).Text == "=" {
		v.Init = value[1:]
	}
	c := scope.cursor(v.Init)
	isList := c.text(0) == "{"
	items := Split(c.inside())
	if dims := v.Type.Dims; len(dims) == 1 && dims[0] == Unknown && isList {
		v.Type.Dims = []int64{int64(len(items))}
	}
	isConst := spec.words["constexpr"] || one.constPointer || v.Type.Const && v.Type.Pointers == 0
	number := v.Init
	if isList && len(items) == 1 {
		number = items[0]
	}
	n, known := scope.Eval(number)
	scope.declareValue(name, n, known && isConst && v.Type.isInteger())
	if e := scope.declare(name); e.variable != nil && !v.Extern {
		*e.variable = *v
	} else if e.variable == nil {
		e.variable = v
		if scope.record == nil && !scope.inTemplate {
			scope.unit.Variables = append(scope.unit.Variables, v)
		}
	}
	if isConst && !known && !spec.words["constexpr"] && v.Type.Space == Unstated {
		d.role = hostConstant
		d.isReal = scope.record == nil && v.isPlainReal()
	}
	d.isImage = v.IsImage()
	return isConst || v.Type.Space != Unstated || v.IsImage() || scope.spaceKeywords
}

// isPlainReal reports whether it is a float or a double whose value calls no function.
func (v *Variable) isPlainReal() bool {
	for i, t := range v.Init {
		if t.Kind == preprocess.Name && !typeKeywords[t.Text] && preprocess.At(v.Init, i+1).Text == "(" {
			return false
		}
	}
	return len(v.Init) > 0 && !v.Extern && (v.Type.String() == "const float" || v.Type.String() == "const double")
}

// IsImage reports whether it is a texture or surface reference.
func (v *Variable) IsImage() bool {
	return (v.Type.Name == "texture" || v.Type.Name == "surface") && v.Type.Args != nil && v.Type.record == nil
}

// signature is what has been read of a function when its parameters have.
type signature struct {
	spec   specifiers
	one    declarator
	head   *templateHead
	tokens []Token // the whole declaration, after any template <...>
}

func (s signature) has(word string) bool {
	return s.spec.words[word] || slices.Contains(s.one.words, word)
}

func (s signature) side(scope *Scope) Side {
	switch {
	case s.has("__global__") || s.has("__kernel"):
		return Kernel
	case s.has("__device__") && s.has("__host__"):
		return HostAndDevice
	case s.has("__device__") || scope.spaceKeywords:
		return Device
	case s.has("constexpr") && !s.has("__host__"):
		return HostAndDevice
	}
	return Host
}

// function reads the rest of a function's declaration.
func (b *block) function(c *cursor, d *declaration, s signature) {
	f := c.function(s)
	name := s.one.path.last().name
	d.describe(f, s, c.rest)
	if r := b.scope.record; r != nil {
		r.Virtual = r.Virtual || s.has("virtual")
		return
	}
	if s.isMember(f.Scope) || name == "" {
		return
	}
	owner := b.scope
	if len(s.one.path) > 1 {
		owner = f.Scope.parent
	}
	e := owner.declare(name)
	e.isValue = true
	if f.Body == nil || s.head.isInstance() {
		e.declared = append(e.declared, f)
		return
	}
	f.First = d.tokens[0].Line
	f.inherit(e.declared)
	e.functions = append(e.functions, f)
	b.scope.unit.Functions = append(b.scope.unit.Functions, f)
}

// function returns the function whose declarator has just been passed.
func (c *cursor) function(s signature) *Function {
	scope := c.scope
	name := scope.prefix + s.one.path.String()
	if qualifiers := len(s.one.path) - 1; qualifiers > 0 {
		if owner := scope.lookUp(s.one.path[:qualifiers]).members(); owner != nil {
			name = owner.prefix + s.one.path.last().name
			if s.head == nil || owner.record != nil {
				scope = owner
			}
		}
	}
	last := s.tokens[len(s.tokens)-1]
	f := &Function{
		Name: name, Side: s.side(scope), Result: s.one.typ, Params: scope.params(s.one.params),
		File: s.tokens[0].File, First: s.tokens[0].Line, Last: last.Line, Scope: scope.child(""),
		RequiredSize: slices.Concat(s.spec.requiredSize, s.one.requiredSize),
		LaunchBounds: slices.Concat(s.spec.launchBounds, s.one.launchBounds),
		tokens:       s.tokens,
		head:         s.head,
	}
	f.Result.Space = Unstated
	if length := oldStyleLength(c.rest); length > 0 {
		f.Params = scope.oldStyleParams(s.one.params, c.rest[:length])
	}
	if s.head != nil {
		f.Template = s.head.params
	}
	for _, p := range f.Params {
		f.Scope.declareValue(p.Name, 0, false)
	}
	for i := 0; i < len(c.rest) && last.Text == "}"; i = after(c.rest, i) {
		if c.text(i) == "{" {
			f.Body = c.rest[i:]
		}
	}
	return f
}

// inherit takes what only an earlier declaration of the function states.
func (f *Function) inherit(declared []*Function) {
	for _, earlier := range declared {
		if earlier.paramTypes() != f.paramTypes() || len(earlier.Template) != len(f.Template) {
			continue
		}
		if f.LaunchBounds == nil {
			f.LaunchBounds = earlier.LaunchBounds
		}
		if f.RequiredSize == nil {
			f.RequiredSize = earlier.RequiredSize
		}
		for i, p := range earlier.Template {
			if p.Default != "" {
				f.Template[i].Default = p.Default
			}
		}
	}
}
