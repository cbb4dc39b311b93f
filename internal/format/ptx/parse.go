package ptx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The limits of what Parse reads. Within them, its time and memory grow with the length of the text.
const (
	MaxText         = 64 << 20 // bytes
	MaxOperands     = 4 << 20  // in all instructions and initialisers together
	MaxNesting      = 100      // of scopes, brackets and signs
	MaxVariableSize = 1 << 40  // bytes
)

type parser struct {
	lexer
	module    *Module
	skims     bool
	depth     int
	operands  int64
	variables map[string]*Variable
	functions map[string]*Function
	forward   []func() // resolve the names in initialisers, which may be declared later
	files     map[int64]string
	positions []filePosition
	progress  // of the function that is being read
}

// filePosition is a position whose file is known by its number, until the files are listed at the end of the text.
type filePosition struct {
	*Position
	file int64
}

// Parse reads a module. A fault in the text is an *Error.
func Parse(text string) (*Module, error) { return parse(text, false) }

// Skim is Parse for what a compiler made for a card, which may be of a later PTX than this package knows.
// It passes over initialisers and each statement that it cannot read, and makes a name that it cannot resolve a Sink.
func Skim(text string) (*Module, error) { return parse(text, true) }

func parse(text string, skims bool) (*Module, error) {
	if len(text) > MaxText && !skims {
		return nil, fmt.Errorf("the PTX has %d bytes, and the limit is %d", len(text), MaxText)
	}
	p := &parser{
		lexer:     lexer{rest: strings.TrimPrefix(text, "\ufeff"), line: 1},
		skims:     skims,
		module:    &Module{AddressBits: 32},
		variables: map[string]*Variable{},
		functions: map[string]*Function{},
		files:     map[int64]string{},
	}
	p.next()
	for !p.done() {
		p.attempt(p.topLevel)
	}
	for _, resolve := range p.forward {
		resolve()
	}
	if p.err != nil {
		return nil, p.err
	}
	for _, position := range p.positions {
		position.File = p.files[position.file]
	}
	return p.module, nil
}

// attempt reads a statement. If that fails in a skim, it goes on after the instruction or the directive's line.
func (p *parser) attempt(statement func()) {
	start := p.lexer
	statement()
	if p.err == nil || !p.skims || p.operands > MaxOperands {
		return
	}
	p.lexer = start
	if p.token.kind != directive {
		p.skipPast(";")
		return
	}
	for !p.done() && p.token.line == start.token.line {
		p.next()
	}
}

// undeclared fails, unless this is a skim.
func (p *parser) undeclared(line int, name string) {
	if !p.skims {
		p.failAt(line, "%.60q is not declared", name)
	}
}

// nest counts one more level of nesting, until the function that it returns is called.
func (p *parser) nest() func() {
	p.depth++
	if p.depth > MaxNesting {
		p.fail("the nesting is deeper than %d", MaxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) countOperands(n int64) {
	p.operands += n
	if p.operands > MaxOperands {
		p.fail("there are more than %d operands and initial values", MaxOperands)
	}
}

func (p *parser) topLevel() {
	switch {
	case p.accept(".version"):
		p.module.Version = p.take(number, "a version")
	case p.accept(".target"):
		p.module.Target = p.take(word, "a target")
		for p.accept(",") {
			p.module.Options = append(p.module.Options, p.take(word, "an option of the target"))
		}
	case p.accept(".address_size"):
		p.module.AddressBits = int(p.count("the address size", 64))
	case p.accept(".file"):
		p.file()
	case p.accept(".section") || p.accept(".metadata_section"):
		p.skipSection()
	case p.accept(".pragma"):
		p.skipPast(";")
	case p.accept(".alias"):
		p.alias()
	case p.accept(";"):
	default:
		p.definition()
	}
}

// skipSection passes over what only a debugger or the driver reads.
func (p *parser) skipSection() {
	p.skipPast("{")
	for depth := 1; depth > 0; {
		if p.done() {
			p.fail("a section is not closed")
			return
		}
		switch p.next().text {
		case "{":
			depth++
		case "}":
			depth--
		}
	}
}

func (p *parser) definition() {
	extern := p.accept(".extern")
	for p.token.text == ".visible" || p.token.text == ".weak" || p.token.text == ".common" {
		p.next()
	}
	if p.token.text == ".entry" || p.token.text == ".func" {
		p.function()
		return
	}
	p.declarations(func(v *Variable) {
		v.Extern = extern
		earlier := p.variables[v.Name]
		switch {
		case earlier == nil:
			p.variables[v.Name] = v
			p.module.Variables = append(p.module.Variables, v)
		case earlier.Extern:
			*earlier = *v
		case !extern:
			p.failAt(v.Line, "%.60s is defined twice", v.Name)
		}
	})
}

func (p *parser) alias() {
	alias := p.functions[p.take(word, "a function")]
	p.expect(",")
	original := p.functions[p.take(word, "a function")]
	if alias == nil || original == nil {
		p.fail("an alias needs two declared functions")
		return
	}
	p.forward = append(p.forward, func() {
		name := alias.Name
		*alias = *original
		alias.Name = name
	})
}

func (p *parser) file() {
	index := p.count("a file's number", math.MaxInt32)
	text := p.take(quoted, "a file's name")
	name, err := strconv.Unquote(text)
	if err != nil { // a Windows path whose backslashes are not doubled
		name = strings.Trim(text, `"`)
	}
	p.files[index] = name
	for p.accept(",") {
		p.literal()
	}
}

// place is a position as .loc spells it.
type place struct{ file, line, column int64 }

func (p *parser) place() place {
	return place{
		file:   p.count("a file's number", math.MaxInt32),
		line:   p.count("a line", math.MaxInt32),
		column: p.count("a column", math.MaxInt32),
	}
}

func (p *parser) newPosition(at place) *Position {
	position := &Position{Line: int(at.line), Column: int(at.column)}
	p.positions = append(p.positions, filePosition{position, at.file})
	return position
}

// loc reads a .loc. The call that inlined_at names is the latest .loc of that place, which may be inlined in turn.
func (p *parser) loc() {
	at := p.place()
	p.source = p.newPosition(at)
	for p.accept(",") {
		if p.accept("function_name") {
			p.next()
			p.offset()
			continue
		}
		p.expect("inlined_at")
		call := p.place()
		if p.latest[call] == nil {
			p.latest[call] = p.newPosition(call)
		}
		p.source.InlinedAt = p.latest[call]
	}
	p.latest[at] = p.source
}
