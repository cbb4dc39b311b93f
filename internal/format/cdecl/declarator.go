package cdecl

import (
	"regexp"
	"slices"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// declarator is one name of a declaration, with all that is written around it.
type declarator struct {
	attributes
	path         path // nil if there is no name
	typ          Type
	constPointer bool     // the last * is followed by const
	words        []string // the keywords after a *, as in "float *__device__ f()"

	isFunction bool // and typ is its result
	params     []Token
}

func (c *cursor) declarator(base Type) declarator {
	d := declarator{typ: base}
	c.declaratorInto(&d)
	return d
}

func (c *cursor) declaratorInto(d *declarator) {
	c.pointers(d)
	c.accept("...")
	if !c.startsNested() {
		d.path = c.path()
		c.suffixes(d)
		return
	}
	inner := c.scope.cursor(c.inside())
	c.suffixes(d)
	if d.isFunction && !inner.isName(0) {
		d.isFunction = false
		d.typ.Function = true
	}
	if c.scope.descend() {
		inner.declaratorInto(d)
		c.scope.ascend()
	}
}

// startsNested reports whether brackets around a declarator are next, as in (*rows)[3] and (max)(int a, int b).
func (c *cursor) startsNested() bool {
	return c.text(0) == "(" && (c.text(1) == "*" || c.text(1) == "&" || c.text(2) == ")" && c.text(3) == "(")
}

func (c *cursor) pointers(d *declarator) {
	for {
		switch {
		case c.accept("*"):
			d.typ = d.typ.pointer()
			d.constPointer = false
		case c.accept("&") || c.accept("&&"):
			d.typ.Reference = true
		case c.accept("const"):
			d.constPointer = true
		case c.keyword() != "":
			d.words = append(d.words, c.keyword())
			c.take(1)
		case !c.attribute(&d.attributes):
			return
		}
	}
}

func (c *cursor) suffixes(d *declarator) {
	var dims []int64
	for {
		switch {
		case c.attribute(&d.attributes):
		case c.text(0) == "[":
			length, known := c.scope.Eval(c.inside())
			if !known || length < 0 {
				length = Unknown
			}
			dims = append(dims, length)
		case c.text(0) == "(" && !d.isFunction && !c.startsValues():
			d.isFunction = true
			d.params = c.inside()
		default:
			d.typ.Dims = slices.Concat(dims, d.typ.Dims)
			return
		}
	}
}

// startsValues reports whether the brackets that are next hold a variable's first value, and not parameters.
func (c *cursor) startsValues() bool {
	if first := c.at(1); first.Kind != preprocess.Name {
		return !slices.Contains([]string{")", "...", "::", "["}, first.Text)
	}
	e := c.scope.visible(c.text(1))
	return e != nil && e.isValue && e.typ == nil && !c.isName(2) && !isStandard(c.text(1))
}

// params reads a function's parameters.
func (s *Scope) params(list []Token) []Param {
	var params []Param
	for _, item := range Split(list) {
		c := s.cursor(item)
		p := c.param(c.specifiers().typ)
		if c.accept("=") {
			p.Default = c.rest
		}
		if isNothing := p.Type.Name == "void" && p.Type.Pointers == 0 || len(item) == 0; !isNothing {
			params = append(params, p)
		}
	}
	return params
}

// arrayMacro matches a macro from a missing header that declares an array, as in "real ARRAY_2D(a, N, N)".
var arrayMacro = regexp.MustCompile(`^[A-Z][A-Z_]*\dD\w*$`)

// param passes the declarator of a parameter.
func (c *cursor) param(base Type) Param {
	d := c.declarator(base)
	p := Param{Name: d.path.last().name, Type: d.typ}
	if dims := p.Type.Dims; len(dims) > 0 {
		p.Extent = max(dims[0], 0)
		p.Type.Dims = dims[1:]
		p.Type = p.Type.pointer()
		p.Type.Dims = nil
	}
	if d.isFunction && arrayMacro.MatchString(p.Name) {
		p.Name = preprocess.At(d.params, 0).Text
		p.Type = p.Type.pointer()
	} else if d.isFunction {
		p.Type.Function = true
		p.Type = p.Type.pointer()
	}
	return p
}
