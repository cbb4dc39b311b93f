package ptx

import (
	"math"
	"strings"
)

// progress is what the parser knows of the function that it is in.
type progress struct {
	current *Function
	scope   *scope
	scopes  []*scope // of each instruction
	lists   []*scopedList
	source  *Position
	latest  map[place]*Position
}

// scopedList is a .branchtargets or a .calltargets, whose names may be declared after it.
type scopedList struct {
	elements []Operand
	scope    *scope
	line     int
}

// function reads a function's declaration or its definition.
func (p *parser) function() {
	f := &Function{Line: p.token.line}
	f.Kernel = p.next().text == ".entry"
	p.progress = progress{current: f, scope: &scope{}, latest: map[place]*Position{}}
	if p.accept(".attribute") {
		p.skipPast(")")
		p.accept(")")
	}
	f.Results = p.parameters()
	f.Name = p.take(word, "a function's name")
	f.Params = p.parameters()
	p.tuning(f)

	declared := p.functions[f.Name]
	if declared == nil {
		declared = f
		p.functions[f.Name] = f
		p.module.Functions = append(p.module.Functions, f)
	}
	if p.token.text != "{" {
		return
	}
	if declared.Defined {
		p.failAt(f.Line, "%.60s is defined twice", f.Name)
	}
	p.block()
	p.resolveBody()
	f.Defined = true
	*declared = *f
}

func (p *parser) parameters() []*Variable {
	if !p.accept("(") {
		return nil
	}
	var all []*Variable
	p.each(")", func() {
		v := p.variable(p.head())
		all = append(all, v)
		if v.Space != Reg {
			p.scope.declare(v.Name, Operand{Kind: Symbol, Variable: v})
			return
		}
		register := p.newRegister(v.Name, v.Type)
		v.Register = register.Register
		p.scope.declare(v.Name, register)
	})
	return all
}

// tuning reads the directives between a function's parameters and its body.
func (p *parser) tuning(f *Function) {
	for {
		switch p.token.text {
		case ".maxntid":
			f.MaxThreads = p.extents()
		case ".reqntid":
			f.RequiredThreads = p.extents()
		case ".minnctapersm", ".maxnctapersm", ".maxnreg", ".reqnctapercluster", ".maxclusterrank",
			".abi_preserve", ".abi_preserve_control", ".local_maxnreg":
			p.extents()
		case ".noreturn", ".explicitcluster", ".blocksareclusters":
			p.next()
		case ".pragma":
			p.skipPast(";")
		case "{", ";", "":
			return
		default:
			if !p.skims {
				return
			}
			p.next()
		}
	}
}

// extents reads a directive with up to three numbers.
func (p *parser) extents() [3]int {
	p.next()
	extents := [3]int{1, 1, 1}
	for axis := range extents {
		extents[axis] = int(p.count("an extent", math.MaxInt32))
		if !p.accept(",") {
			break
		}
	}
	return extents
}

func (p *parser) block() {
	defer p.nest()()
	p.expect("{")
	p.scope = &scope{outer: p.scope}
	for !p.done() && p.token.text != "}" {
		p.attempt(p.statement)
	}
	p.scope = p.scope.outer
	p.expect("}")
}

func (p *parser) statement() {
	switch {
	case p.token.text == "{":
		p.block()
	case p.accept(";"):
	case p.accept(".loc"):
		p.loc()
	case p.accept(".file"):
		p.file()
	case p.accept(".pragma"):
		p.skipPast(";")
	case p.token.text == ".reg":
		p.registers()
	case p.token.kind == directive:
		extern := p.accept(".extern")
		p.declarations(func(v *Variable) {
			v.Extern = extern
			p.current.Variables = append(p.current.Variables, v)
			p.scope.declare(v.Name, Operand{Kind: Symbol, Variable: v})
		})
	case p.accept("@"):
		guard := p.term()
		p.instruction(p.token.line, p.take(word, "an instruction"), &guard)
	default:
		line := p.token.line
		name := p.take(word, "an instruction")
		if p.accept(":") {
			p.label(name)
			return
		}
		p.instruction(line, name, nil)
	}
}

func (p *parser) label(name string) {
	if _, taken := p.scope.names[name]; taken {
		p.fail("the label %.60s is defined twice", name)
	}
	switch {
	case p.accept(".callprototype"):
		p.skipPast(";")
		p.scope.declare(name, Operand{Kind: Targets})
	case p.accept(".branchtargets") || p.accept(".calltargets"):
		list := &scopedList{scope: p.scope, line: p.token.line}
		p.each(";", func() { list.elements = append(list.elements, p.name()) })
		p.lists = append(p.lists, list)
		p.scope.declare(name, Operand{Kind: Targets, Elements: list.elements})
	default:
		p.scope.declare(name, Operand{Kind: Label, Target: len(p.current.Body)})
	}
}

func (p *parser) instruction(line int, name string, guard *Operand) {
	p.countOperands(1)
	parts := strings.Split(name, ".")
	in := Instruction{Opcode: parts[0], Modifiers: parts[1:], Guard: guard, Line: line, Source: p.source}
	for p.token.kind == directive { // inline assembly may leave spaces between modifiers
		in.Modifiers = append(in.Modifiers, p.next().text[1:])
	}
	p.each(";", func() { in.Operands = append(in.Operands, p.operand(in.Opcode == "call")) })
	if p.err != nil {
		return
	}
	p.current.Body = append(p.current.Body, in)
	p.scopes = append(p.scopes, p.scope)
}
