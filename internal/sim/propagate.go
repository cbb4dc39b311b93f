package sim

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// guesses are what the bits in doubt might have been. Among them are small and large numbers of every type and sign.
var guesses = [...]uint64{0, ^uint64(0), 0x7F7F7F7F7F7F7F7F, 0xFEFEFEFEFEFEFEFE, 0x8080808080808080}

// trial has room to run an instruction on other values.
type trial struct {
	registers, results, differences []reg
	operands                        []*reg
}

// computeInDoubt runs an instruction in a frame that has doubts. It finds the bits of the results that depend on them by
// trying other values, which works for any instruction.
func (w *warp) computeInDoubt(in *instruction, r []*reg, mask uint32) {
	f := w.now.frame
	var affected uint32
	var origins [lanes]*origin
	byPredicate := false
	for i := in.results; i < len(r); i++ {
		for lane := range each(f.inDoubt(in.from+i) & mask) {
			if o := f.doubtOf(in.from+i, lane).origin; origins[lane] == nil || origins[lane].strict != nil {
				origins[lane] = o
			}
			affected |= 1 << lane
			byPredicate = byPredicate || i < len(in.types) && in.types[i] == ptx.Pred
		}
	}
	var differences []reg
	if affected != 0 {
		differences = w.block.worker.trial.run(f, in, r, affected)
	}
	in.compute(r, mask)
	f.trustResults(in, mask)
	for i := range differences {
		copies := movesBits(in) && !byPredicate
		for lane := range each(affected) {
			d := doubt{differences[i][lane], origins[lane]}
			if d.bits == 0 {
				continue
			}
			if !copies {
				d = doubt{d.bits | -d.bits | -truth(in.types[i].Float()), d.origin.computed()} // carries run upward
			}
			f.setDoubt(f.slotOf(in.from+i), lane, d)
		}
	}
}

// movesBits reports whether each bit of an instruction's result depends on one bit of each source.
func movesBits(in *instruction) bool {
	if in.source.Opcode == "cvt" {
		return !slices.ContainsFunc(in.types, ptx.Type.Float)
	}
	switch in.source.Opcode {
	case "mov", "selp", "and", "or", "xor", "not", "lop3", "shl", "shr", "shf", "prmt", "bfe", "bfi":
		return true
	}
	return in.added
}

// run returns the bits of each result that change with the bits in doubt.
func (t *trial) run(f *frame, in *instruction, r []*reg, mask uint32) []reg {
	t.registers, t.results = blank(t.registers, len(r)), blank(t.results, in.results)
	t.differences, t.operands = blank(t.differences, in.results), t.operands[:0]
	for i := range t.registers {
		t.operands = append(t.operands, &t.registers[i])
	}
	attempt := func(guess func(source, lane int) uint64) {
		for i := in.results; i < len(r); i++ {
			t.registers[i] = *r[i]
			for lane := range each(f.inDoubt(in.from+i) & mask) {
				t.registers[i][lane] ^= (r[i][lane] ^ guess(i, lane)) & f.doubtOf(in.from+i, lane).bits
			}
		}
		in.compute(t.operands, mask)
		for i := range t.results {
			for lane := range each(mask) {
				t.differences[i][lane] |= t.registers[i][lane] ^ t.results[i][lane]
			}
		}
	}
	attempt(func(source, lane int) uint64 { return r[source][lane] })
	copy(t.results, t.registers)
	clear(t.differences)
	for _, guess := range guesses {
		attempt(func(int, int) uint64 { return guess })
	}
	attempt(func(source, _ int) uint64 { return guesses[source%2] })
	if first := in.results; len(r) > first+1 { // so that a comparison can come out equal
		attempt(func(source, lane int) uint64 { return r[first+int(truth(source == first))][lane] })
	}
	return t.differences
}

func (m *meeting) gatherDoubts(f *frame, in *instruction, mask uint32) {
	if value := in.from + in.results + 1; value < in.to {
		for lane := range each(f.inDoubt(value) & mask) {
			m.doubted |= 1 << lane
			m.doubts[lane] = f.doubtOf(value, lane)
		}
	}
}

// doubtMet passes doubts through a warp operation. A shuffle from a lane that takes no part starts one.
func (w *warp) doubtMet(f *frame, in *instruction, m *meeting, mask uint32) {
	f.trustResults(in, mask)
	shuffles := in.source.Opcode == "shfl"
	if in.results == 0 || m.doubted == 0 && !shuffles {
		return
	}
	for lane := range each(mask) {
		var d doubt
		doubted := m.doubted & m.peers(lane)
		switch from := m.from[lane]; {
		case shuffles && m.peers(lane)>>from&1 == 0 && !w.block.failed:
			d = doubt{^uint64(0), w.newOrigin(DivergentWarp, f, in, lane)}
			d.origin.detail = fmt.Sprintf("a shuffle reads lane %d, which takes no part in it", from)
		case shuffles && doubted>>from&1 != 0:
			d = m.doubts[from]
		case shuffles || doubted == 0:
			continue
		case in.source.Has("ballot"):
			d = doubt{uint64(doubted), m.doubts[firstOf(doubted)].origin.computed()}
		default:
			d = doubt{^uint64(0), m.doubts[firstOf(doubted)].origin.computed()}
		}
		f.setDoubt(f.slotOf(in.from), lane, d)
	}
}
