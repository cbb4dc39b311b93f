package sim

import (
	"path"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// guessesIn returns the loads whose value is what a compare-and-swap expects, as the first one before a loop of them
// is. A stale value only costs another round, so such a load does not race with atomics.
func (d *decoder) guessesIn() map[int]bool {
	var expected []ptx.Operand
	for _, in := range d.f.source.Body {
		if in.Opcode == "atom" && in.Has("cas") && len(in.Operands) == 4 {
			expected = append(expected, in.Operands[2])
		}
	}
	return d.f.values.Copied(expected...)
}

// isGroupsOwn reports whether the instruction is one by which cooperative groups exchange values between warps.
// All the lanes of a warp store there at once, which the toolkit knows that its cards allow.
func (d *decoder) isGroupsOwn() bool {
	if d.in.Source == nil || d.places.users(d.in.Source.File) {
		return false
	}
	file := slashed(d.in.Source.File)
	exchanges := []string{"cooperative_groups.h", "reduce.h", "scan.h", "invoke.h"}
	return strings.Contains(file, "cooperative_groups") && slices.Contains(exchanges, path.Base(file))
}

// neighbourhood is how far from a load another one of the same struct is looked for.
const neighbourhood = 16

// hasNeighbour reports whether a load nearby has the same base and another type, as a struct's fields have.
func (d *decoder) hasNeighbour() bool {
	body, address := d.f.source.Body, d.operand(1)
	same := func(a, b ptx.Operand) bool {
		return a.Kind == b.Kind && a.Register == b.Register && a.Variable == b.Variable
	}
	nearby := body[max(0, d.index-neighbourhood):min(len(body), d.index+neighbourhood)]
	return slices.ContainsFunc(nearby, func(other ptx.Instruction) bool {
		if other.Opcode != "ld" || len(other.Operands) != 2 || other.Operands[1].Offset == address.Offset {
			return false
		}
		return !slices.Equal(other.Modifiers, d.in.Modifiers) &&
			slices.EqualFunc(other.Operands[1].Elements, address.Elements, same)
	})
}

// setsBitField reports whether a load is only made to put some bits in among its others.
func (d *decoder) setsBitField() bool {
	body := d.f.source.Body
	masking, _, ok := d.f.values.SoleReader(d.index)
	isConstant := func(o ptx.Operand) bool { return o.Kind == ptx.Constant }
	if !ok || body[masking].Opcode != "and" || !slices.ContainsFunc(body[masking].Operands, isConstant) {
		return false
	}
	merging, _, ok := d.f.values.SoleReader(masking)
	return ok && body[merging].Opcode == "or"
}

// earlyLoad is one that the compiler may have taken out of a condition. Only the lanes that use it can race.
type earlyLoad struct {
	access
	base      operand
	place     Place
	predicate ptx.Operand
}

// deferCheck leaves a load's check for races until the choice that uses its value, if there is one.
func (d *decoder) deferCheck(in *instruction, base operand) {
	if in.base.Kind != ptx.Symbol || in.polls || d.in.Guard != nil || in.space != ptx.Shared && in.space != ptx.Global {
		return
	}
	choice, ok := d.f.values.ChoiceOf(d.index, d.block)

	// Of two conditions that are joined, one is always tested.
	if !ok || len(d.earlyLoads[choice.Index]) > 0 && d.f.source.Body[choice.Index].Opcode != "selp" {
		return
	}
	load := earlyLoad{in.access, base, d.place, choice.Predicate}
	d.earlyLoads[choice.Index] = append(d.earlyLoads[choice.Index], load)
	in.checkedLater = true
}

// checkEarlyLoads adds the checks that were left until this instruction.
func (d *decoder) checkEarlyLoads() {
	own := d.place
	for _, load := range d.earlyLoads[d.index] {
		d.place = load.place
		predicate := d.source(load.predicate, ptx.Pred)
		d.add(instruction{act: (*warp).checkChosen, access: load.access}, nil, load.base, predicate)
	}
	d.place = own
}

func (w *warp) checkChosen(in *instruction, r []*reg, mask uint32) {
	q := w.request(in, r[0], mask&whereTrue(r[1]))
	for w.next(in, q, nil) {
		if s := w.shadowOf(&q.region, Read); s != nil {
			w.checkReads(in, q, s)
		}
	}
}
