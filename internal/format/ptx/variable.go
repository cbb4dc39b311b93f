package ptx

import (
	"math/bits"
	"slices"
	"strings"
)

// head is the part of a declaration before its names, such as ".shared .align 4 .v2 .f32".
type head struct {
	Variable
	lanes int64
}

var vectorLanes = map[string]int64{"v2": 2, "v4": 4, "v8": 8}

func (p *parser) head() head {
	h := head{lanes: 1}
	h.Space = Space(strings.TrimPrefix(p.token.text, "."))
	if p.token.kind != directive || !h.Space.inMemory() && h.Space != Reg {
		p.fail("expected a declaration, found %v", p.token)
	}
	p.next()
	pointer := false
	for p.token.kind == directive {
		name := p.next().text[1:]
		switch {
		case name == "align" && pointer: // of what it points to
			p.literal()
		case name == "align":
			h.Align = p.count("an alignment", 1<<30)
		case name == "ptr":
			pointer = true
		case name == "attribute":
			p.skipPast(")")
		case vectorLanes[name] > 0:
			h.lanes = vectorLanes[name]
		case pointer && Space(name).inMemory():
			h.Pointee = Space(name)
		case Type(name).Bits() > 0:
			h.Type = Type(name)
		default:
			p.fail("the type or attribute .%.60s is not known", name)
		}
	}
	if h.Type == "" {
		p.fail("a declaration has no type")
	}
	if h.Align == 0 {
		h.Align = max(1, int64(h.Type.Bytes())*h.lanes)
	}
	if h.Align&(h.Align-1) != 0 {
		p.fail("the alignment %d is not a power of two", h.Align)
	}
	return h
}

// declarations reads a statement that declares variables.
func (p *parser) declarations(declare func(*Variable)) {
	h := p.head()
	p.each(";", func() { declare(p.variable(h)) })
}

// variable reads a name with its dimensions and its initialiser.
func (p *parser) variable(h head) *Variable {
	v := h.Variable
	v.Line = p.token.line
	v.Name = p.take(word, "a name")
	width := max(1, int64(v.Type.Bytes()))
	var extents []int64
	for p.accept("[") {
		extent := int64(0)
		if p.token.text != "]" {
			extent = int64(p.expression(0).Bits)
		}
		extents = append(extents, extent)
		p.expect("]")
	}
	if h.lanes > 1 {
		extents = append(extents, h.lanes)
	}
	v.Size = p.product(width, extents)
	if !p.accept("=") {
		return &v
	}
	if p.skims {
		for !p.done() && p.token.text != ";" {
			p.next()
		}
		return &v
	}
	if v.Type == SamplerRef || v.Type == TexRef || v.Type == SurfRef {
		v.Settings = p.settings()
		return &v
	}
	p.initialiser(&v, extents)
	given := int64(len(v.Initial)) * width
	if v.Size == 0 {
		v.Size = given
	}
	if given > v.Size {
		p.failAt(v.Line, "%.60s has more initial values than elements", v.Name)
	}
	return &v
}

func (p *parser) product(size int64, extents []int64) int64 {
	if len(extents) > MaxNesting {
		p.fail("an array has more than %d dimensions", MaxNesting)
		return 0
	}
	for _, extent := range extents {
		high, low := bits.Mul64(uint64(size), uint64(extent))
		if high != 0 || low > MaxVariableSize {
			p.fail("a variable is larger than %d bytes", int64(MaxVariableSize))
			return 0
		}
		size = int64(low)
	}
	return size
}

func (p *parser) settings() map[string]string {
	settings := map[string]string{}
	p.expect("{")
	p.each("}", func() {
		name := p.take(word, "a setting")
		p.expect("=")
		settings[name] = p.next().text
	})
	return settings
}

// initialiser reads the values of an array with those extents. Zeros fill a row that is short.
func (p *parser) initialiser(v *Variable, extents []int64) {
	defer p.nest()()
	if !p.accept("{") {
		p.initialValue(v)
		return
	}
	inner := extents[min(1, len(extents)):]
	row := max(1, p.product(1, inner))
	p.each("}", func() {
		if p.token.text == "{" {
			p.pad(v, (row-int64(len(v.Initial))%row)%row)
		}
		p.initialiser(v, inner)
	})
}

func (p *parser) pad(v *Variable, zeros int64) {
	p.countOperands(zeros)
	if p.err == nil {
		v.Initial = append(v.Initial, slices.Repeat([]Operand{integer(0)}, int(zeros))...)
	}
}

// initialValue reads a number, an address, or one byte of either, as in 0xFF00(generic(name)+4).
func (p *parser) initialValue(v *Variable) {
	p.countOperands(1)
	if p.token.kind == word {
		p.initialAddress(v, 0)
		return
	}
	value := p.expression(0)
	if !p.accept("(") {
		v.Initial = append(v.Initial, value)
		return
	}
	shift := bits.TrailingZeros64(value.Bits)
	if shift%8 != 0 || value.Bits>>shift != 0xFF {
		p.fail("the mask %#x is not one byte", value.Bits)
	}
	if p.token.kind == word {
		p.initialAddress(v, uint8(shift/8+1))
	} else {
		v.Initial = append(v.Initial, integer(int64(p.expression(0).Bits>>shift&0xFF)))
	}
	p.expect(")")
}

func (p *parser) initialAddress(v *Variable, onlyByte uint8) {
	address := Operand{Byte: onlyByte}
	name := p.next()
	if name.text == "generic" && p.accept("(") {
		address.Generic = true
		name = p.next()
		p.expect(")")
	}
	address.Offset = p.offset()
	index := len(v.Initial)
	v.Initial = append(v.Initial, address)
	p.forward = append(p.forward, func() {
		value := &v.Initial[index]
		value.Variable = p.variables[name.text]
		value.Function = p.functions[name.text]
		switch {
		case value.Variable != nil:
			value.Kind = Symbol
		case value.Function != nil:
			value.Kind = Callee
		default:
			p.undeclared(name.line, name.text)
		}
	})
}
