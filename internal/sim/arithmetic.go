package sim

import (
	"errors"
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

func (d *decoder) arithmetic() {
	plain := *d.in
	if plain.Opcode == "fma" {
		plain.Operands = slices.Clone(plain.Operands)
		for i := range plain.Operands {
			plain.Operands[i].Negated = false
		}
	}
	op, err := arith.Lookup(d.f.source, &plain)
	if errors.Is(err, arith.ErrNotArithmetic) {
		d.refuse()
		return
	}
	if err != nil {
		d.fail("the instruction %s in this form (%v)", d.in.Name(), err)
		return
	}
	var results, sources []operand
	for _, o := range op.Results {
		results = append(results, d.result(o))
	}
	for i, o := range op.Sources {
		t := op.Types[len(results)+i]
		var source operand
		if o.Kind == ptx.Constant {
			source = d.constant(o.Bits)
		} else {
			source = d.source(o, t)
		}
		if plain.Opcode == "fma" && d.operand(1+i).Negated {
			source = d.flipped(source, t, signBits(t))
		}
		sources = append(sources, source)
	}
	if op.Carry {
		sources = append(sources, d.input("carry", func(_ *warp, _ *frame, r *reg) { *r = reg{} }))
	}
	in := instruction{compute: op.Run, types: op.Types, spreading: spreadingOf(d.in)}
	if role, feeds := d.feeders[d.index]; feeds {
		in.spoils = d.spoiler(role)
	}
	d.emit(in, results, sources...)
}

func signBits(t ptx.Type) uint64 {
	if t == ptx.F16x2 {
		return 0x80008000
	}
	return 1 << (t.Bits() - 1)
}

// flipped returns a register that has a source with some of its bits inverted.
func (d *decoder) flipped(source operand, t ptx.Type, bits uint64) operand {
	flip := func(r []*reg, mask uint32) {
		for lane := range each(mask) {
			r[0][lane] = r[1][lane] ^ bits
		}
	}
	result := d.temporary()
	d.add(instruction{compute: flip, types: []ptx.Type{t, t}, spreading: bitwise}, []operand{result}, source)
	return result
}
