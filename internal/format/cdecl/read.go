package cdecl

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// Read reads a source file and its headers. It fails only for a file that cannot be read, or at a limit.
func Read(path string, options preprocess.Options) (*Unit, error) {
	text, err := preprocess.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, options)
}

// Parse is [Read] for a file whose text is in hand.
func Parse(path, text string, options preprocess.Options) (*Unit, error) {
	file, err := preprocess.Text(path, text, options)
	if err != nil {
		return nil, err
	}
	u := &Unit{File: file}
	u.Scope = &Scope{
		shared: &shared{unit: u, spaceKeywords: options.Language.LocalParameters, packs: []int64{0}},
		names:  map[string]*entity{},
	}
	b := block{scope: u.Scope}
	u.declarations = b.read(file.Tokens)
	u.findUses()
	return u, nil
}

// ParseParams reads a list of parameters on its own, such as a compiler spells out.
func ParseParams(list string) []Param {
	return emptyScope().params(preprocess.Lex(list))
}

// ParseTypeName reads the name of a type on its own, such as a driver reports.
func ParseTypeName(name string) Type {
	t, _ := emptyScope().wholeType(preprocess.Lex(name))
	return t
}

func emptyScope() *Scope {
	u, _ := Parse("", "", preprocess.Options{}) // an empty text is within every limit
	return u.Scope
}

// Kernels returns the kernels that it defines.
func (u *Unit) Kernels() []*Function {
	return slices.DeleteFunc(slices.Clone(u.Functions), func(f *Function) bool { return f.Side != Kernel })
}

// Find returns the functions that a name stands for, such as "scale", "ops::scale<float, 3>" or
// "(void (*)(int, float *))both". Templates are instantiated if it has arguments.
func (u *Unit) Find(name string) []*Function {
	c := u.cursor(u.Expand(name))
	cast := c.cast()
	c.accept("&")
	p := c.path()
	e := u.lookUp(p)
	if e == nil {
		return nil
	}
	var found []*Function
	for _, f := range e.functions {
		if p.last().hasArgs {
			if f.Template == nil {
				continue
			}
			f = f.instantiate(p.last().args)
		}
		if cast == nil || cast.paramTypes() == f.paramTypes() {
			found = append(found, f)
		}
	}
	return found
}

// cast passes the cast that picks an overload, if one is next, and returns its parameters.
func (c *cursor) cast() *Function {
	var name []Token
	switch {
	case c.text(0) == "(":
		name = c.inside()
	case c.accept("static_cast"):
		args, _ := c.templateArgs()
		name = slices.Concat(args...)
		c.rest = c.inside()
	default:
		return nil
	}
	typ := c.scope.cursor(name)
	return &Function{Params: c.scope.params(typ.declarator(typ.specifiers().typ).params)}
}

// Spelling returns the name that picks a function among its overloads. That of a template which
// has not been instantiated has the names of its parameters in place of arguments.
func (u *Unit) Spelling(f *Function) string {
	name := f.Name
	args := slices.Clone(f.Args)
	for _, p := range f.Template[min(len(args), len(f.Template)):] {
		args = append(args, p.Name)
	}
	if f.Template != nil {
		name += "<" + strings.Join(args, ", ") + ">"
	}
	rivals := 0
	for _, other := range u.named(f.Name).functions {
		if f.Template == nil || len(other.Template) >= len(f.Template) {
			rivals++
		}
	}
	if rivals > 1 {
		return "(void (*)(" + f.paramTypes() + "))" + name
	}
	return name
}

// paramTypes lists the types of the parameters, as they are in the function's type.
func (f *Function) paramTypes() string {
	var types []string
	for _, p := range f.Params {
		t := p.Type
		if t.Pointers == 0 && !t.Reference {
			t.Const, t.Volatile = false, false
		}
		types = append(types, t.String())
	}
	return strings.Join(types, ", ")
}

// Signature returns the function's name with its parameters, as in "scale<typename T, int K>(int, T *)".
func (f *Function) Signature() string {
	params := f.Args
	if params == nil {
		for _, p := range f.Template {
			params = append(params, p.String())
		}
	}
	if f.Template == nil {
		return f.Name + "(" + f.paramTypes() + ")"
	}
	return f.Name + "<" + strings.Join(params, ", ") + ">(" + f.paramTypes() + ")"
}

// String spells the parameter as a template declares it.
func (p TemplateParam) String() string {
	text := p.Type.String()
	if p.IsType {
		text = "typename"
	}
	if p.Pack {
		text += "..."
	}
	text = strings.TrimSpace(text + " " + p.Name)
	if p.Default != "" {
		text += " = " + p.Default
	}
	return text
}
