package ptx

import (
	"math"
	"strconv"
	"strings"
)

// unresolved is the kind of a name that may yet be declared as a label. Parse returns none.
const unresolved Kind = math.MaxUint8

// scope has the names that one pair of braces declares.
type scope struct {
	outer     *scope
	names     map[string]Operand
	registers map[string]family // those that are declared; one enters names when it is first used
}

// family is the declaration of one register, or of count of them as in "%r<12>".
type family struct {
	head
	count int64
}

func (s *scope) declare(name string, operand Operand) {
	if s.names == nil {
		s.names = map[string]Operand{}
	}
	s.names[name] = operand
}

func (p *parser) registers() {
	h := p.head()
	if p.scope.registers == nil {
		p.scope.registers = map[string]family{}
	}
	p.each(";", func() {
		name := p.take(word, "a register's name")
		declared := family{head: h}
		if p.accept("<") {
			declared.count = p.count("the number of registers", math.MaxInt32)
			name += "<"
			p.expect(">")
		}
		p.scope.registers[name] = declared
	})
}

// familyOf finds a register's declaration. A family's name may itself end in digits.
func (s *scope) familyOf(name string) (family, bool) {
	if single, found := s.registers[name]; found {
		return single, true
	}
	const mostDigits = 10
	for cut := len(name) - 1; cut > 0 && cut >= len(name)-mostDigits && isDigit(name[cut]); cut-- {
		declared, found := s.registers[name[:cut]+"<"]
		index, _ := strconv.ParseInt(name[cut:], 10, 64)
		if found && index < declared.count {
			return declared, true
		}
	}
	return family{}, false
}

func (p *parser) newRegister(name string, t Type) Operand {
	p.current.Registers = append(p.current.Registers, Register{Name: name, Type: t})
	return Operand{Kind: Named, Register: len(p.current.Registers) - 1}
}

// allocate numbers a register. A vector register becomes one for each element.
func (p *parser) allocate(name string, declared family) Operand {
	if declared.lanes == 1 {
		return p.newRegister(name, declared.Type)
	}
	vector := Operand{Kind: Vector}
	for range declared.lanes {
		vector.Elements = append(vector.Elements, p.newRegister(name, declared.Type))
	}
	return vector
}

// lookup finds what a name means in a scope. The name may end in a selector, as "%v.x" and "%r1.b0" do.
func (p *parser) lookup(s *scope, full string) (Operand, bool) {
	name, selector, _ := strings.Cut(full, ".")
	for ; s != nil; s = s.outer {
		if operand, found := s.names[name]; found {
			return selected(operand, selector)
		}
		if declared, found := s.familyOf(name); found {
			s.declare(name, p.allocate(name, declared))
			return selected(s.names[name], selector)
		}
	}
	if v := p.variables[full]; v != nil {
		return Operand{Kind: Symbol, Variable: v}, true
	}
	if f := p.functions[full]; f != nil {
		return Operand{Kind: Callee, Function: f}, true
	}
	return Operand{Kind: Special, Name: full}, isSpecial(name)
}

func selected(operand Operand, selector string) (Operand, bool) {
	if selector == "" {
		return operand, true
	}
	if operand.Kind != Vector {
		operand.Selector = selector
		return operand, operand.Kind == Named
	}
	index := max(strings.Index("xyzw", selector), strings.Index("rgba", selector))
	if len(selector) != 1 || index < 0 || index >= len(operand.Elements) {
		return Operand{}, false
	}
	return operand.Elements[index], true
}

var specialPrefixes = strings.Fields(`%tid %ntid %ctaid %nctaid %laneid %warpid %nwarpid %smid %nsmid %gridid
	%lanemask_ %clock %pm %envreg %globaltimer %total_smem_size %dynamic_smem_size %aggr_smem_size %reserved_smem_
	%cluster %nclusterid %is_explicit_cluster %current_graph_exec`)

func isSpecial(name string) bool {
	for _, prefix := range specialPrefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// resolveBody resolves the labels of the function that has been read.
func (p *parser) resolveBody() {
	for _, list := range p.lists {
		p.resolve(list.elements, list.scope, list.line)
	}
	for i := range p.current.Body {
		in := &p.current.Body[i]
		p.resolve(in.Operands, p.scopes[i], in.Line)
		if in.Guard != nil && in.Guard.Kind != Named {
			p.undeclared(in.Line, in.Guard.Name)
			in.Guard = nil
		}
	}
}

func (p *parser) resolve(operands []Operand, s *scope, line int) {
	for i := range operands {
		operand := &operands[i]
		switch operand.Kind {
		case Targets: // resolved where it is declared
		case unresolved:
			label, found := p.lookup(s, operand.Name)
			if !found || label.Kind != Label && label.Kind != Targets {
				p.undeclared(line, operand.Name)
				label = Operand{}
			}
			*operand = label
		default:
			p.resolve(operand.Elements, s, line)
		}
	}
}
