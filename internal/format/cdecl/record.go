package cdecl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// record passes a struct, class or union, whether it is only named or defined too.
func (c *cursor) record(s *specifiers) {
	keyword := c.take(1)[0]
	var a attributes
	c.attributes(&a)
	if c.isName(0) && c.text(1) == "(" && c.text(2) != "*" { // a macro from a missing header
		c.take(1)
		c.inside()
	}
	p := c.path()
	c.accept("final")
	s.guessed = false
	if c.text(0) != "{" && c.text(0) != ":" {
		s.typ = c.scope.namedRecord(p)
		if len(c.rest) == 0 {
			s.defines = append(s.defines, p.last().name)
		}
		return
	}
	r := c.scope.newRecord(p)
	r.Union = keyword.Text == "union"
	r.File, r.Line = keyword.File, keyword.Line
	if p != nil {
		r.Tag = keyword.Text
		s.defines = append(s.defines, p.last().name)
	}
	members := c.scope.child(p.last().name)
	members.record = r
	members.recordName = p.last().name
	if c.accept(":") {
		c.bases(members)
	}
	r.Pack = c.scope.packs[len(c.scope.packs)-1]
	b := block{scope: members, private: keyword.Text == "class"}
	s.members = b.read(c.inside())
	r.scope = members
	c.attributes(&a)
	r.Align = a.align
	if a.packed {
		r.Pack = 1
	}
	if !c.scope.inTemplate {
		c.scope.unit.Records = append(c.scope.unit.Records, r)
	}
	s.typ = Type{Name: r.Name, Record: r, record: r}
}

// namedRecord returns the type that "struct Name" stands for, which declares it if nothing has.
func (s *Scope) namedRecord(p path) Type {
	if e := s.lookUp(p); e != nil && e.tag != nil {
		return e.tag.withRecord()
	}
	if e := s.lookUp(p); e != nil && e.typ != nil {
		return e.typ.withRecord()
	}
	if len(p) != 1 || isStandard(p.String()) {
		return Type{Name: p.String()}
	}
	for s.record != nil {
		s = s.parent
	}
	r := s.newRecord(p)
	return Type{Name: r.Name, record: r}
}

// newRecord declares a record, or returns the one that was declared ahead of its definition.
func (s *Scope) newRecord(p path) *Record {
	if p == nil {
		return &Record{}
	}
	e := s.declare(p.last().name)
	if e.tag == nil || e.tag.record.File != "" {
		r := &Record{Name: s.prefix + p.String()}
		e.tag = &Type{Name: r.Name, record: r}
		e.typ = e.tag
	}
	return e.tag.record
}

func (s *Scope) isRecordNamed(name string) bool {
	for s.record == nil && s.isTemplateHead {
		s = s.parent
	}
	return s.record != nil && s.recordName == name
}

var baseKeywords = set("public protected private virtual")

func (c *cursor) bases(members *Scope) {
	r := members.record
	end := slices.IndexFunc(c.rest, func(t Token) bool { return t.Text == "{" })
	for _, item := range Split(c.take(max(end, 0))) {
		for baseKeywords[preprocess.At(item, 0).Text] {
			r.Virtual = r.Virtual || item[0].Text == "virtual"
			item = item[1:]
		}
		base, _ := c.scope.wholeType(item)
		r.Bases = append(r.Bases, base)
		if base.Record != nil {
			r.Virtual = r.Virtual || base.Record.Virtual
			members.using = append(members.using, base.Record.scope)
		}
	}
}

// enum passes an enumeration, whether it is only named or defined too.
func (c *cursor) enum(s *specifiers) {
	c.take(1)
	scoped := c.accept("class") || c.accept("struct")
	c.attributes(&attributes{})
	p := c.path()
	enum := &Enum{Underlying: "int", scope: c.scope.child(p.last().name)}
	if c.accept(":") {
		end := slices.IndexFunc(c.rest, func(t Token) bool { return t.Text == "{" })
		if end < 0 {
			end = len(c.rest)
		}
		underlying, _ := c.scope.wholeType(c.take(end))
		enum.Underlying = underlying.Name
	}
	s.guessed = false
	if e := c.scope.lookUp(p); c.text(0) != "{" && e != nil && e.typ != nil {
		s.typ = *e.typ
		return
	}
	s.typ = Type{Enum: enum}
	if p != nil {
		enum.Name = c.scope.prefix + p.String()
		s.typ.Name = enum.Name
		c.scope.declare(p.last().name).typ = new(s.typ)
		s.defines = append(s.defines, p.last().name)
	}
	if c.text(0) == "{" {
		enum.read(c.inside())
	}
	for _, v := range enum.Values {
		if !scoped {
			c.scope.names[v.Name] = enum.scope.names[v.Name]
			s.defines = append(s.defines, v.Name)
		}
	}
}

func (e *Enum) read(list []Token) {
	v := Enumerator{Value: -1, Known: true}
	for _, item := range Split(list) {
		v.Name = preprocess.At(item, 0).Text
		v.Value++
		if i := slices.IndexFunc(item, func(t Token) bool { return t.Text == "=" }); i >= 0 {
			v.Value, v.Known = e.scope.Eval(item[i+1:])
		}
		e.Values = append(e.Values, v)
		e.scope.declareValue(v.Name, v.Value, v.Known)
	}
}

func (s *Scope) declareValue(name string, value int64, known bool) {
	e := s.declare(name)
	e.isValue = true
	if known {
		e.value = &value
	}
}

// pack obeys #pragma pack.
func (s *shared) pack(pragma string) {
	list, isPack := strings.CutPrefix(strings.ReplaceAll(pragma, " ", ""), "#pragmapack(")
	if !isPack {
		return
	}
	for word := range strings.SplitSeq(strings.TrimSuffix(list, ")"), ",") {
		top := len(s.packs) - 1
		limit, err := strconv.ParseInt(word, 0, 64)
		switch {
		case word == "push":
			s.packs = append(s.packs, s.packs[top])
		case word == "pop":
			s.packs = s.packs[:max(top, 1)]
		case word == "" || err == nil:
			s.packs[top] = limit
		}
	}
}
