package sim

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// guesses are what the bits in doubt might have been. Among them are small and large numbers of every type and sign.
var guesses = []*reg{
	everywhere(0), everywhere(^uint64(0)),
	everywhere(0x7F7F7F7F7F7F7F7F), everywhere(0xFEFEFEFEFEFEFEFE), everywhere(0x8080808080808080),
}

// trial has room to run an instruction on other values.
type trial struct {
	doubted                         []reg // the bits of each operand
	registers, results, differences []reg
	operands                        []*reg
}

// spreading is how an instruction passes doubts on.
type spreading uint8

const (
	upward  spreading = iota // from a bit to those above it, as carries run, unless other sources hide it
	bitwise                  // from a bit to one bit, unless other sources hide it
	wholly                   // to all the result, whatever the other sources are, as NaN does
)

func spreadingOf(in *ptx.Instruction) spreading {
	types := in.Types()
	switch in.Opcode {
	case "mov", "selp", "and", "or", "xor", "not", "lop3", "shl", "shr", "shf", "prmt", "bfe", "bfi":
		return bitwise
	case "cvt":
		if !slices.ContainsFunc(types, ptx.Type.Float) {
			return bitwise
		}
	case "add", "sub", "mul", "fma", "div", "sqrt":
		if slices.Contains(types, ptx.F32) || slices.Contains(types, ptx.F64) {
			return wholly
		}
	}
	return upward
}

// computeInDoubt runs an instruction in a frame that has doubts. It finds the bits of the results that depend on them
// by trying other values, which works for any instruction.
func (w *warp) computeInDoubt(in *instruction, r []*reg, mask uint32) {
	f, t := w.now.frame, &w.block.worker.trial
	var affected uint32
	for operand := in.from + in.results; operand < in.to; operand++ {
		affected |= f.inDoubt(operand) & mask
	}
	if affected == 0 {
		in.compute(r, mask)
		f.trustResults(in, mask)
		return
	}
	origins, spreading := t.gather(f, in, mask)
	if spreading != wholly {
		t.run(in, r, affected)
	}
	in.compute(r, mask)
	f.trustResults(in, mask)
	for i := range in.results {
		slot, real := f.slotOf(in.from+i), in.types[i].Float()
		for lane := range each(affected) {
			switch {
			case spreading != wholly && t.differences[i][lane] == 0:
			case spreading == bitwise:
				f.setDoubt(slot, lane, doubt{t.differences[i][lane], origins[lane]})
			case real:
				f.setDoubt(slot, lane, doubt{^uint64(0), origins[lane].computed()})
			default:
				bits := t.differences[i][lane]
				f.setDoubt(slot, lane, doubt{bits | -bits, origins[lane].computed()})
			}
		}
	}
}

// gather notes the bits in doubt, and returns an origin for each lane: if there is one, one that is no padding.
func (t *trial) gather(f *frame, in *instruction, mask uint32) (origins [lanes]*origin, spreading spreading) {
	spreading = in.spreading
	t.doubted = blank(t.doubted, in.to-in.from)
	for i := in.results; i < len(t.doubted); i++ {
		doubted := f.inDoubt(in.from+i) & mask
		if doubted == 0 {
			continue
		}
		if i < len(in.types) && in.types[i] == ptx.Pred { // what it chooses between is no copy of it
			spreading = upward
		}
		doubts := f.ofLanes[f.slotOf(in.from+i)]
		for lane := range each(doubted) {
			t.doubted[i][lane] = doubts[lane].bits
			if origins[lane] == nil || origins[lane].strict != nil {
				origins[lane] = doubts[lane].origin
			}
		}
	}
	return origins, spreading
}

// run finds the bits of each result that change with the bits in doubt.
func (t *trial) run(in *instruction, r []*reg, mask uint32) {
	t.registers, t.results = blank(t.registers, len(r)), blank(t.results, in.results)
	t.differences, t.operands = blank(t.differences, in.results), t.operands[:0]
	for i := range t.registers {
		t.operands = append(t.operands, &t.registers[i])
	}
	attempt := func(guessFor func(source int) *reg) {
		for i := in.results; i < len(r); i++ {
			tried, guess, doubted := &t.registers[i], guessFor(i), &t.doubted[i]
			for lane, value := range r[i] {
				tried[lane] = value ^ (value^guess[lane])&doubted[lane]
			}
		}
		in.compute(t.operands, mask)
		for i := range t.results {
			for lane := range each(mask) {
				t.differences[i][lane] |= t.registers[i][lane] ^ t.results[i][lane]
			}
		}
	}
	attempt(func(source int) *reg { return r[source] })
	copy(t.results, t.registers)
	clear(t.differences)
	for _, guess := range guesses {
		attempt(func(int) *reg { return guess })
	}
	attempt(func(source int) *reg { return guesses[source%2] })
	if first := in.results; len(r) > first+1 { // so that a comparison can come out equal
		attempt(func(source int) *reg { return r[first+int(truth(source == first))] })
	}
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
