package syntax

func (p *parser) statement() *Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.at = len(p.tokens)
	}
	switch p.peek() {
	case "{":
		return p.brackets().block()
	case "if":
		return p.ifStatement()
	case "for":
		return p.forLoop()
	case "while":
		n := p.node(Loop)
		condition := p.brackets().expression()
		n.Parts = []*Node{nothing, condition, nothing, p.statement()}
		return n
	case "do":
		return p.doLoop()
	case "switch":
		n := p.node(Switch)
		value := p.brackets().expression()
		n.Parts = append([]*Node{value}, p.brackets().cases()...)
		return n
	case "try":
		p.at++
		return p.statement()
	case "catch":
		p.at++
		p.brackets()
		p.brackets()
		return nothing
	}
	if p.isName(p.at) && p.text(p.at+1) == ":" { // a label
		p.at += 2
		return nothing
	}
	n := p.simpleStatement()
	p.skipTo(";")
	return n
}

// simpleStatement reads a statement that ends with a semicolon, up to that.
func (p *parser) simpleStatement() *Node {
	switch p.peek() {
	case "return":
		n := p.node(Return)
		n.Parts = []*Node{p.expression()}
		return n
	case "break":
		return p.node(Break)
	case "continue":
		return p.node(Continue)
	case "typedef", "using":
		p.alias()
		return nothing
	case "asm", "__asm__", "goto", "delete", "throw", "static_assert":
		return nothing
	}
	if p.startsDeclaration() {
		return p.declaration()
	}
	return p.expression()
}

func (p *parser) block() *Node {
	n := &Node{Kind: Block}
	for !p.done() {
		n.Parts = append(n.Parts, p.statement())
	}
	return n
}

func (p *parser) ifStatement() *Node {
	n := p.node(If)
	p.take("constexpr")
	n.Parts = []*Node{p.brackets().expression()}
	n.Parts = append(n.Parts, p.statement())
	if p.take("else") {
		n.Parts = append(n.Parts, p.statement())
	}
	return n
}

func (p *parser) forLoop() *Node {
	n := p.node(Loop)
	header := p.brackets()
	start := header.statement()
	condition := header.expression()
	header.skipTo(";")
	n.Parts = []*Node{start, condition, header.expression(), p.statement()}
	return n
}

// doLoop reads a loop whose Text, "do", says that its condition is tested after each pass.
func (p *parser) doLoop() *Node {
	n := p.node(Loop)
	body := p.statement()
	p.take("while")
	n.Parts = []*Node{nothing, p.brackets().expression(), nothing, body}
	p.take(";")
	return n
}

// cases reads the body of a switch. Each block begins with its label's value, which is nothing for the default.
func (p *parser) cases() []*Node {
	var cases []*Node
	for !p.done() {
		switch {
		case len(cases) < maxDepth && (p.take("case") || p.take("default")):
			cases = append(cases, &Node{Kind: Block, Parts: []*Node{p.binary(1)}})
			p.skipTo(":")
		case cases == nil:
			p.statement()
		default:
			last := cases[len(cases)-1]
			last.Parts = append(last.Parts, p.statement())
		}
	}
	return cases
}
