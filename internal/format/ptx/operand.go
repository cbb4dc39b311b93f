package ptx

// operand reads an operand. Parentheses hold a list in a call, and a constant anywhere else.
func (p *parser) operand(inCall bool) Operand {
	if inCall && p.accept("(") {
		return Operand{Kind: List, Elements: p.terms(")")}
	}
	first := p.term()
	if p.accept("|") {
		return Operand{Kind: Pair, Elements: []Operand{first, p.term()}}
	}
	return first
}

func (p *parser) terms(closing string) []Operand {
	var all []Operand
	p.each(closing, func() { all = append(all, p.term()) })
	return all
}

func (p *parser) term() Operand {
	defer p.nest()()
	p.countOperands(1)
	switch {
	case p.accept("_"):
		return Operand{Kind: Sink}
	case p.accept("{"):
		return Operand{Kind: Vector, Elements: p.terms("}")}
	case p.accept("["):
		return p.address()
	case p.accept("!"):
		negated := p.term()
		negated.Negated = true
		return negated
	case p.accept("-"):
		if !p.atName() {
			return p.operators(negative(p.factor()), 0)
		}
		negated := p.name()
		negated.Negated = true
		return negated
	case p.atName():
		return p.name()
	}
	return p.expression(0)
}

func (p *parser) atName() bool { return p.token.kind == word && p.token.text != "WARP_SZ" }

// name reads a name and an offset. Only a label is left to resolve at the end of the function.
func (p *parser) name() Operand {
	name := p.take(word, "a name")
	operand, found := p.lookup(p.scope, name)
	if !found || operand.Kind == Label {
		operand = Operand{Kind: unresolved, Name: name}
	}
	if operand.Kind == Symbol && p.accept("[") {
		operand.Offset = int64(p.expression(0).Bits) * int64(operand.Variable.Type.Bytes())
		p.expect("]")
	}
	operand.Offset += p.offset()
	return operand
}

func (p *parser) address() Operand {
	address := Operand{Kind: Address, Elements: p.terms("]")}
	if len(address.Elements) == 0 {
		p.fail("an address is empty")
		return address
	}
	base := &address.Elements[0]
	address.Offset, base.Offset = base.Offset, 0
	return address
}
