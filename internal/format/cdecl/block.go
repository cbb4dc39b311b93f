package cdecl

import (
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// block reads the declarations of a file, a namespace or a record.
type block struct {
	scope   *Scope
	private bool // the members that come now are
}

// read returns the declarations in some tokens, with those of the namespaces among them.
func (b *block) read(tokens []Token) []*declaration {
	if !b.scope.descend() {
		return nil
	}
	defer b.scope.ascend()
	var all []*declaration
	for c := b.scope.cursor(tokens); len(c.rest) > 0; {
		all = append(all, b.next(c)...)
	}
	return all
}

func (b *block) next(c *cursor) []*declaration {
	switch word := c.text(0); {
	case c.at(0).Kind == preprocess.Pragma:
		b.scope.pack(c.take(1)[0].Text)
	case word == ";":
		c.take(1)
	case b.scope.record != nil && baseKeywords[word] && c.text(1) == ":":
		b.private = c.take(2)[0].Text != "public"
	case word == "extern" && c.at(1).Kind == preprocess.String && c.text(2) == "{":
		c.take(2)
		return b.read(c.inside())
	case word == "namespace" && c.text(2) != "=" || word == "inline" && c.text(1) == "namespace":
		return b.namespace(c)
	default:
		d := &declaration{tokens: c.take(b.extent(c.rest))}
		b.declaration(b.scope.cursor(d.tokens), d)
		return []*declaration{d}
	}
	return nil
}

// namespace reads one. That which is inline or has no name is taken as a part of the one around it.
func (b *block) namespace(c *cursor) []*declaration {
	isInline := c.accept("inline")
	c.take(1)
	scope := b.scope
	for _, s := range c.path() {
		e := scope.declare(s.name)
		switch {
		case e.namespace != nil:
		case isInline:
			e.namespace = scope
		default:
			e.namespace = scope.child(s.name)
		}
		scope = e.namespace
	}
	c.attributes(&attributes{})
	inner := block{scope: scope}
	return inner.read(c.inside())
}

var (
	// notParameters are the words whose brackets hold no parameters, beside those of attributes.
	notParameters = set("decltype typeof __typeof__ sizeof")
	recordWords   = set("struct class union")

	// firstWords begin a declaration, so what stands before them is none of it.
	firstWords = set("namespace typedef using template")
)

// extent returns how many tokens the declaration at the start of a list has.
func (b *block) extent(tokens []Token) int {
	if length := b.strayMacro(tokens); length > 0 {
		return length
	}
	var hasParams, hasValue, hasInitializers bool
	for i := 0; i < len(tokens); {
		before := preprocess.At(tokens, i-1)
		next := after(tokens, i)
		switch tokens[i].Text {
		case ";", "}":
			return i + 1
		case "operator":
			next = i + operatorLength(tokens[i:])
		case "=":
			hasValue = true
		case ":":
			hasInitializers = hasParams
		case "(":
			isOperand := attributeWords[before.Text] || notParameters[before.Text]
			hasParams = hasParams || !isOperand && !recordWords[preprocess.At(tokens, i-2).Text]
			if length := oldStyleLength(tokens[min(next, len(tokens)):]); length > 0 && !hasValue {
				next += length
			}
		case "{":
			isInitializer := hasInitializers && before.Text != ")" && before.Text != "}" && before.Text != "..."
			if i == 0 || hasParams && !hasValue && !isInitializer {
				return min(next, len(tokens))
			}
		case "__global__", "__kernel":
			if i > 0 && (hasParams || hasValue || before.Text == "}") { // what came before lacks its semicolon
				return i
			}
		}
		i = next
	}
	return len(tokens)
}

// strayMacro returns the length of a macro from a missing header that stands for whole declarations, or 0.
func (b *block) strayMacro(tokens []Token) int {
	c := b.scope.cursor(tokens)
	word := c.text(0)
	isKeyword := c.keyword() != "" || attributeWords[word] || notTypes[word] || notParameters[word]
	if !c.isName(0) || isKeyword || isStandard(word) || b.scope.visible(word) != nil {
		return 0
	}
	c.take(1)
	isCall := c.text(0) == "("
	if isCall {
		c.inside()
	}
	if isCall && oldStyleLength(c.rest) > 0 {
		return 0
	}
	if firstWords[c.text(0)] || isCall && c.isName(0) && c.at(0).Line > tokens[len(tokens)-len(c.rest)-1].Line {
		return len(tokens) - len(c.rest)
	}
	return 0
}

func (b *block) declaration(c *cursor, d *declaration) {
	if last := len(c.rest) - 1; last >= 0 && c.rest[last].Text == ";" {
		c.rest = c.rest[:last]
	}
	if c.text(0) == "extern" && c.text(1) == "template" {
		c.take(1)
	}
	switch c.text(0) {
	case "template":
		b.template(c, d)
	case "using":
		b.using(c, d)
	case "namespace":
		name := c.text(1)
		c.take(3)
		d.names = []string{name}
		b.scope.declare(name).namespace = b.scope.lookUp(c.path()).members()
	case "static_assert":
		d.role = assertion
	default:
		b.simple(c, d, nil)
	}
}

func (b *block) using(c *cursor, d *declaration) {
	c.take(1)
	if c.accept("namespace") {
		p := c.path()
		d.role = directive
		d.uses = p
		d.declared = b.scope.lookUp(p) != nil
		if used := b.scope.lookUp(p).members(); used != nil {
			b.scope.using = append(b.scope.using, used)
		}
		return
	}
	c.accept("typename")
	p := c.path()
	name := p.last().name
	d.names = []string{name}
	c.attributes(&attributes{})
	if c.accept("=") {
		t, _ := c.scope.wholeType(c.rest)
		c.scope.typedef(name, t)
	} else if e := b.scope.lookUp(p); e != nil {
		b.scope.names[name] = e
	}
}

func (s *Scope) typedef(name string, t Type) {
	t.Alias = s.prefix + name
	if t.Name == "" {
		t.Name = t.Alias
		if t.record != nil && t.record.Name == "" {
			t.record.Name = t.Alias
		}
		if t.Enum != nil && t.Enum.Name == "" {
			t.Enum.Name = t.Alias
		}
	}
	s.declare(name).typ = &t
}
