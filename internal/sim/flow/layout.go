// Package flow follows control and values through a function of PTX, without running it.
package flow

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// Block is a run of instructions that is entered only at its first. The one at the body's end is empty, and returns.
type Block struct {
	From, To int    // in the function's Body
	Falls    *Block // where control goes from its end if it does not branch, or nil
	LoopEnd  *Block // the last block of the outermost loop that it is in, or itself

	next, previous []*Block
	index          int // in the layout

	// The state of the search for loops.
	round, number, lowest int
	stacked               bool
}

// Layout returns the blocks that control can reach, each after those that lead to it and with every loop in one piece.
// If the lanes that are furthest behind in this order always run first, those that part at a branch meet again.
func Layout(f *ptx.Function) []*Block {
	blocks := split(f)
	var s search
	var layout []*Block
	for _, part := range s.parts(blocks, blocks[:1]) {
		layout = s.arrange(layout, part, 0)
		for _, b := range part {
			b.LoopEnd = layout[len(layout)-1]
		}
	}
	for i, b := range layout {
		b.index = i
		for _, next := range b.next {
			next.previous = append(next.previous, b)
		}
	}
	return layout
}

// Targets returns where in the body an instruction may branch to.
func Targets(in *ptx.Instruction) []int {
	var targets []int
	for _, operand := range in.Operands {
		if operand.Kind == ptx.Label {
			targets = append(targets, operand.Target)
		}
		for _, element := range operand.Elements {
			if element.Kind == ptx.Label {
				targets = append(targets, element.Target)
			}
		}
	}
	return targets
}

func leaves(in *ptx.Instruction) bool {
	return slices.Contains([]string{"bra", "brx", "ret", "exit", "trap"}, in.Opcode)
}

func split(f *ptx.Function) []*Block {
	end := len(f.Body)
	starting := map[int]*Block{0: {}, end: {}}
	for i := range f.Body {
		if leaves(&f.Body[i]) {
			starting[i+1] = &Block{}
		}
		for _, target := range Targets(&f.Body[i]) {
			starting[target] = &Block{}
		}
	}
	var blocks []*Block
	for i := range end + 1 {
		if b := starting[i]; b != nil {
			b.From, b.To = i, i
			blocks = append(blocks, b)
		}
		blocks[len(blocks)-1].To = min(i+1, end)
	}
	for _, b := range blocks[:len(blocks)-1] {
		last := &f.Body[b.To-1]
		for _, target := range Targets(last) {
			b.next = append(b.next, starting[target])
		}
		if !leaves(last) || last.Guard != nil {
			b.Falls = starting[b.To]
			b.next = append(b.next, b.Falls)
		}
	}
	return blocks
}

// search finds strongly connected parts, by Tarjan's method.
type search struct {
	round, count int
	stack        []*Block
	found        [][]*Block
}

// deepestLoop bounds the time that a layout takes. Loops nested deeper stay in the order of the text.
const deepestLoop = 32

// arrange appends a part: its first block, by which it is entered, and then the parts of the rest.
func (s *search) arrange(layout, part []*Block, depth int) []*Block {
	layout = append(layout, part[0])
	rest := part[1:]
	if depth == deepestLoop {
		slices.SortFunc(rest, func(a, b *Block) int { return a.From - b.From })
		return append(layout, rest...)
	}
	for _, inner := range s.parts(rest, part[0].next) {
		layout = s.arrange(layout, inner, depth+1)
	}
	return layout
}

// parts returns the strongly connected parts of some blocks that the entries reach, in the order of control.
func (s *search) parts(blocks, entries []*Block) [][]*Block {
	s.round++
	s.found = nil
	for _, b := range blocks {
		b.round, b.number = s.round, 0
	}
	for _, entry := range entries {
		if entry.round == s.round && entry.number == 0 {
			s.visit(entry)
		}
	}
	slices.Reverse(s.found)
	return s.found
}

func (s *search) visit(b *Block) {
	s.count++
	b.number, b.lowest, b.stacked = s.count, s.count, true
	bottom := len(s.stack)
	s.stack = append(s.stack, b)
	for _, next := range b.next {
		switch {
		case next.round != s.round:
		case next.number == 0:
			s.visit(next)
			b.lowest = min(b.lowest, next.lowest)
		case next.stacked:
			b.lowest = min(b.lowest, next.number)
		}
	}
	if b.lowest < b.number {
		return
	}
	part := slices.Clone(s.stack[bottom:])
	s.stack = s.stack[:bottom]
	for _, member := range part {
		member.stacked = false
	}
	s.found = append(s.found, part)
}
