package flow

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// hasResult reports whether the registers of an instruction's first operand are written.
func hasResult(in *ptx.Instruction) bool {
	if len(in.Operands) == 0 || in.Operands[0].Kind == ptx.Address {
		return false
	}
	switch in.Opcode {
	case "bar", "barrier":
		return in.Has("red")
	case "brx", "call", "nanosleep":
		return false
	}
	return true
}

func appendRegisters(registers []int, operands ...ptx.Operand) []int {
	for _, operand := range operands {
		if operand.Kind == ptx.Named {
			registers = append(registers, operand.Register)
		}
		registers = appendRegisters(registers, operand.Elements...)
	}
	return registers
}

// results returns the registers that an instruction writes.
func results(in *ptx.Instruction) []int {
	if !hasResult(in) {
		return nil
	}
	return appendRegisters(nil, in.Operands[0])
}

// sources returns the registers that an instruction reads, without its guard.
func sources(in *ptx.Instruction) []int {
	if hasResult(in) {
		return appendRegisters(nil, in.Operands[1:]...)
	}
	return appendRegisters(nil, in.Operands...)
}

// reads returns an instruction's sources and its guard.
func reads(in *ptx.Instruction) []int {
	if in.Guard == nil {
		return sources(in)
	}
	return appendRegisters(sources(in), *in.Guard)
}

// Registers says where a function's registers are kept. Those whose values are never needed at once share a slot.
type Registers struct {
	Slot  []int // by register
	Slots int
	Read  []bool      // by register: some instruction reads it
	Unset map[int]int // the registers that may be read before they are written, each with an instruction that reads it
}

// life is where a register's value is needed.
type life struct {
	first, last int      // positions in the layout
	needs, sets []*Block // the blocks that read it before they write it, and those that write it
	reader      int
}

func (l *life) include(position int) {
	if l.last == 0 {
		l.first = position
	}
	l.first, l.last = min(l.first, position), max(l.last, position)
}

func endsWith(blocks []*Block, b *Block) bool { return len(blocks) > 0 && blocks[len(blocks)-1] == b }

// Allocate finds slots for a function's registers.
func Allocate(f *ptx.Function, layout []*Block) Registers {
	r := Registers{Slot: make([]int, len(f.Registers)), Read: make([]bool, len(f.Registers)), Unset: map[int]int{}}
	lives := make([]life, len(f.Registers))
	starts := make([]int, len(layout)+1)
	position := 1
	for _, b := range layout {
		starts[b.index] = position
		for i := b.From; i < b.To; i++ {
			r.note(lives, b, &f.Body[i], i, position)
			position++
		}
		position++
	}
	starts[len(layout)] = position

	// These hold the number of the last register for which they were true, plus one.
	sets, needs := make([]int, len(layout)), make([]int, len(layout))
	for register := range lives {
		l := &lives[register]
		for _, b := range l.sets {
			sets[b.index] = register + 1
		}
		for len(l.needs) > 0 {
			b := l.needs[len(l.needs)-1]
			l.needs = l.needs[:len(l.needs)-1]
			if needs[b.index] == register+1 {
				continue
			}
			needs[b.index] = register + 1
			l.include(starts[b.index])
			for _, previous := range b.previous {
				l.include(starts[previous.index+1] - 1)
				if sets[previous.index] != register+1 {
					l.needs = append(l.needs, previous)
				}
			}
		}
		if needs[0] == register+1 {
			r.Unset[register] = l.reader
		}
	}
	r.share(lives, position)
	return r
}

func (r *Registers) note(lives []life, b *Block, in *ptx.Instruction, index, position int) {
	for _, register := range reads(in) {
		l := &lives[register]
		l.include(position)
		if !r.Read[register] {
			r.Read[register], l.reader = true, index
		}
		if !endsWith(l.sets, b) && !endsWith(l.needs, b) {
			l.needs = append(l.needs, b)
		}
	}
	for _, register := range results(in) {
		l := &lives[register]
		l.include(position)
		if in.Guard == nil && !endsWith(l.sets, b) {
			l.sets = append(l.sets, b)
		}
	}
}

// share gives each life the slot that was freed last, which is likely to be in the processor's cache.
func (r *Registers) share(lives []life, positions int) {
	born, dead := make([][]int, positions), make([][]int, positions)
	for register, l := range lives {
		if l.last > 0 {
			born[l.first] = append(born[l.first], register)
			dead[l.last] = append(dead[l.last], register)
		}
	}
	var free []int
	for position := range positions {
		for _, register := range born[position] {
			if len(free) == 0 {
				free = append(free, r.Slots)
				r.Slots++
			}
			r.Slot[register] = free[len(free)-1]
			free = slices.Delete(free, len(free)-1, len(free))
		}
		for _, register := range dead[position] {
			free = append(free, r.Slot[register])
		}
	}
}
