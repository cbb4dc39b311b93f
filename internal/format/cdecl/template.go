package cdecl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// maxInstantiated is how many tokens are read again for the instances of a unit's templates.
const maxInstantiated = 2_000_000

// templateHead is template <...>, or the bare word of an explicit instantiation.
type templateHead struct {
	params []TemplateParam
	outer  *Scope
}

// isInstance reports whether it is that of an explicit instantiation or specialization.
func (h *templateHead) isInstance() bool { return h != nil && len(h.params) == 0 }

// typeTemplate is the template of a record or an alias.
type typeTemplate struct {
	*templateHead
	name      string
	tokens    []Token
	partial   bool               // it has a partial specialization, and which one applies is not worked out
	instances map[string]*entity // by their arguments
}

func (b *block) template(c *cursor, d *declaration) {
	head := &templateHead{outer: b.scope}
	for c.accept("template") {
		list, _ := c.templateArgs()
		for _, item := range list {
			head.params = append(head.params, b.scope.templateParam(item))
		}
	}
	c.scope, _ = head.bind(b.scope, nil, false)
	tokens := c.rest
	if c.text(0) == "using" {
		d.names = []string{c.text(1)}
		b.scope.declareTemplate(c.text(1), head, tokens)
		return
	}
	ahead := *c
	var p path
	if recordWords[ahead.text(0)] {
		ahead.take(1)
		ahead.attributes(&attributes{})
		p = ahead.path()
		ahead.accept("final")
	}
	isRecord := p != nil && (ahead.text(0) == "{" || ahead.text(0) == ":" || len(ahead.rest) == 0)
	if isRecord && !p.last().hasArgs && len(ahead.rest) > 0 {
		b.scope.declareTemplate(p.last().name, head, tokens)
	}
	b.simple(c, d, head)
	if e := b.scope.visible(p.last().name); isRecord && p.last().hasArgs && e != nil && e.template != nil {
		e.template.specialize(c.scope, head, p.last(), len(ahead.rest) > 0)
	}
	if head.isInstance() && preprocess.At(d.tokens, 1).Text != "<" {
		d.role = hostOnly // an explicit instantiation, which naming a kernel makes needless
	}
}

func (s *Scope) declareTemplate(name string, head *templateHead, tokens []Token) {
	s.declare(name).template = &typeTemplate{
		templateHead: head, name: name, tokens: tokens, instances: map[string]*entity{},
	}
}

// specialize takes in a record that has just been read into a scope.
func (t *typeTemplate) specialize(scope *Scope, head *templateHead, name step, defined bool) {
	switch {
	case !defined:
	case !head.isInstance():
		t.partial = true
	default:
		_, args := t.bind(scope, name.args, true)
		t.keep(scope, args)
	}
}

// keep records the instance that a scope declares.
func (t *typeTemplate) keep(scope *Scope, args []string) *entity {
	e := scope.declare(t.name)
	if e.tag != nil {
		e.tag.Args = args
		e.tag.record.Name += "<" + strings.Join(args, ", ") + ">"
	}
	t.instances[strings.Join(args, ",")] = e
	return e
}

func (s *Scope) templateParam(item []Token) TemplateParam {
	var p TemplateParam
	if i := slices.IndexFunc(item, func(t Token) bool { return t.Text == "=" }); i >= 0 {
		p.Default = preprocess.Join(item[i+1:])
		item = item[:i]
	}
	c := s.cursor(item)
	p.Pack = slices.ContainsFunc(item, func(t Token) bool { return t.Text == "..." })
	first := c.text(0)
	if first == "template" || (first == "typename" || first == "class") && len(item) <= 3 {
		p.IsType = true
		if last := item[len(item)-1]; last.Kind == preprocess.Name && last.Text != "class" && len(item) > 1 {
			p.Name = last.Text
		}
		return p
	}
	d := c.declarator(c.specifiers().typ)
	p.Name, p.Type = d.path.last().name, d.typ
	return p
}

// bind returns a scope in which the parameters stand for arguments as seen from another, and those arguments spelled
// out. A parameter without one takes its default, if defaults is set, and otherwise stands for itself.
func (h *templateHead) bind(from *Scope, args [][]Token, defaults bool) (*Scope, []string) {
	scope := h.outer.child("")
	scope.inTemplate = true
	scope.isTemplateHead = true
	var spelled []string
	for i, p := range h.params {
		arg, seenFrom := []Token(nil), from
		switch {
		case i < len(args):
			arg = args[i]
		case defaults:
			arg, seenFrom = preprocess.Lex(p.Default), scope
		}
		if len(arg) > 0 {
			spelled = append(spelled, seenFrom.spellFor(p, arg))
		}
		if !p.IsType {
			value, known := seenFrom.Eval(arg)
			scope.declareValue(p.Name, value, known)
			continue
		}
		t, isType := seenFrom.wholeType(arg)
		if !isType {
			t = Type{Name: p.Name, open: true}
		}
		scope.declare(p.Name).typ = &t
	}
	for _, arg := range args[min(len(h.params), len(args)):] {
		spelled = append(spelled, from.spell(arg))
	}
	return scope, spelled
}

// spell returns a template's argument as it can be written anywhere, as far as it can be resolved.
func (s *Scope) spell(arg []Token) string {
	if !s.descend() {
		return preprocess.Join(arg)
	}
	defer s.ascend()
	if t, isType := s.wholeType(arg); isType {
		return t.String()
	}
	if value, known := s.Eval(arg); known {
		return strconv.FormatInt(value, 10)
	}
	return preprocess.Join(arg)
}

// spellFor is [Scope.spell] with a value in the terms of its parameter's type.
func (s *Scope) spellFor(p TemplateParam, arg []Token) string {
	text := s.spell(arg)
	value, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
	case p.Type.Name == "bool":
		return strconv.FormatBool(value != 0)
	case p.Type.Enum != nil:
		for _, v := range p.Type.Enum.Values {
			if v.Known && v.Value == value {
				return p.Type.Name + "::" + v.Name
			}
		}
	}
	return text
}

// instantiate returns the type for some arguments, or nil if it cannot be worked out.
func (t *typeTemplate) instantiate(from *Scope, args [][]Token) *entity {
	from.instantiated += len(t.params) + 1
	if from.instantiated > maxInstantiated || slices.ContainsFunc(args, from.isOpen) || !from.descend() {
		return nil
	}
	defer from.ascend()
	scope, spelled := t.bind(from, args, true)
	key := strings.Join(spelled, ",")
	if e, known := t.instances[key]; known || t.partial {
		return e
	}
	t.instances[key] = nil // for where it names itself
	from.instantiated += len(t.tokens) + len(key)
	b := block{scope: scope}
	b.declaration(scope.cursor(t.tokens), &declaration{tokens: t.tokens})
	return t.keep(scope, spelled)
}

// Instantiate returns a template's function for some arguments, which may use macros. Those left out take their
// defaults, or else stay unknown.
func (f *Function) Instantiate(args []string) *Function {
	if f.head == nil {
		return f
	}
	var lists [][]Token
	for _, arg := range args {
		lists = append(lists, f.Scope.unit.Expand(arg))
	}
	return f.instantiate(lists)
}

func (f *Function) instantiate(args [][]Token) *Function {
	scope, spelled := f.head.bind(f.Scope.unit.Scope, args, true)
	c := scope.cursor(f.tokens)
	spec := c.specifiers()
	read := c.function(signature{spec, c.declarator(spec.typ), f.head, f.tokens})
	instance := *f
	instance.Result, instance.Params, instance.Scope = read.Result, read.Params, read.Scope
	instance.Args = spelled
	return &instance
}
