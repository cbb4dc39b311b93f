package flow

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// Gone is the opcode of an instruction that [Contract] has taken out.
const Gone = ""

// product is a multiplication that only sums use, all in its own block.
type product struct {
	parts []int // the multiplication, and the copies and negations of it
	terms []term
}

// term is a product as the source of a sum.
type term struct {
	sum, operand int
	negated      bool
}

// Contract returns a copy of a function in which products are fused into their sums, as ptxas fuses those that name no
// rounding. A source of such an fma may be Negated.
//
// What ptxas 12.9 does for sm_90 is this: a product is fused into all its uses or into none, those with one use come
// first, and of two in one sum the left one does.
func Contract(f *ptx.Function) *ptx.Function {
	values := Trace(f)
	var products []product
	for _, b := range split(f) {
		for i := b.From; i < b.To; i++ {
			p := product{}
			if mayFuse(&f.Body[i], "mul") && p.follow(values, b, i, false) && p.keepsFactors(values) {
				products = append(products, p)
			}
		}
	}
	rank := func(p product) int { return 2*min(len(p.terms), 2) + p.terms[0].operand }
	slices.SortStableFunc(products, func(p, q product) int { return rank(p) - rank(q) })

	fused := *f
	fused.Body = slices.Clone(f.Body)
	taken := func(t term) bool { return fused.Body[t.sum].Opcode == "fma" }
	for _, p := range products {
		if !slices.ContainsFunc(p.terms, taken) {
			p.fuse(fused.Body)
		}
	}
	return &fused
}

func mayFuse(in *ptx.Instruction, opcodes ...string) bool {
	other := func(modifier string) bool {
		return !slices.Contains([]string{"ftz", "f16", "f16x2", "f32", "f64"}, modifier)
	}
	return slices.Contains(opcodes, in.Opcode) && len(in.Operands) == 3 && in.Guard == nil &&
		len(in.Types()) == 1 && !slices.ContainsFunc(in.Modifiers, other)
}

// mostParts bounds the time that a product takes.
const mostParts = 64

// follow adds the uses of a part's result, and reports whether all can be fused.
func (p *product) follow(v *Values, b *Block, part int, negated bool) bool {
	p.parts = append(p.parts, part)
	body := v.function.Body
	result := body[part].Operands[0]
	if result.Kind != ptx.Named || len(v.setters[result.Register]) != 1 || len(v.readers[result.Register]) == 0 {
		return false
	}
	is := func(o ptx.Operand) bool { return o.Kind == ptx.Named && o.Register == result.Register }
	for _, reader := range v.readers[result.Register] {
		in := &body[reader]
		sameSum := func(t term) bool { return t.sum == reader }
		switch {
		case reader <= part || reader >= b.To || len(p.parts)+len(p.terms) > mostParts:
			return false
		case (in.Opcode == "mov" || in.Opcode == "neg") && in.Guard == nil && is(in.Operands[len(in.Operands)-1]):
			if !p.follow(v, b, reader, negated != (in.Opcode == "neg")) {
				return false
			}
		case !mayFuse(in, "add", "sub") || !slices.Equal(in.Modifiers, body[p.parts[0]].Modifiers):
			return false
		case is(in.Operands[1]) == is(in.Operands[2]) || slices.ContainsFunc(p.terms, sameSum):
			return false
		case is(in.Operands[1]):
			p.terms = append(p.terms, term{reader, 1, negated})
		default:
			p.terms = append(p.terms, term{reader, 2, negated != (in.Opcode == "sub")})
		}
	}
	return true
}

// keepsFactors reports whether the factors' registers still hold them at each sum.
func (p *product) keepsFactors(v *Values) bool {
	first := p.parts[0]
	last := slices.MaxFunc(p.terms, func(s, t term) int { return s.sum - t.sum }).sum
	for _, register := range sources(&v.function.Body[first]) {
		setters := v.setters[register]
		if next, _ := slices.BinarySearch(setters, first); next < len(setters) && setters[next] < last {
			return false
		}
	}
	return true
}

func (p *product) fuse(body []ptx.Instruction) {
	factors := body[p.parts[0]].Operands[1:]
	for _, t := range p.terms {
		sum := &body[t.sum]
		factor, addend := factors[0], sum.Operands[3-t.operand]
		factor.Negated, addend.Negated = t.negated, sum.Opcode == "sub" && t.operand == 1
		sum.Opcode, sum.Modifiers = "fma", append([]string{"rn"}, sum.Modifiers...)
		sum.Operands = []ptx.Operand{sum.Operands[0], factor, factors[1], addend}
	}
	for _, part := range p.parts {
		body[part].Opcode, body[part].Operands = Gone, nil
	}
}
