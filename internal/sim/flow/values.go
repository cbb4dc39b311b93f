package flow

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// Values says which instructions a function's values come from. It follows registers, and not memory.
type Values struct {
	function         *ptx.Function
	setters, readers [][]int // by register
}

// Trace indexes a function's values.
func Trace(f *ptx.Function) *Values {
	v := &Values{function: f, setters: make([][]int, len(f.Registers))}
	v.readers = make([][]int, len(f.Registers))
	for i := range f.Body {
		for _, register := range slices.Compact(slices.Sorted(slices.Values(reads(&f.Body[i])))) {
			v.readers[register] = append(v.readers[register], i)
		}
		for _, register := range results(&f.Body[i]) {
			v.setters[register] = append(v.setters[register], i)
		}
	}
	return v
}

// Root is something that an address may have been computed from by adding to it.
type Root struct {
	Variable *ptx.Variable
	Loaded   bool // it is the pointer at Offset in a parameter, and not the variable's address
	Offset   int64
}

// furthestRoot is how many operands the search for roots looks at.
const furthestRoot = 256

// Roots returns the variables and parameters that the base of an address may come from.
func (v *Values) Roots(base ptx.Operand) []Root {
	var roots []Root
	seen := map[int]bool{}
	queue := []ptx.Operand{base}
	for i := 0; i < min(len(queue), furthestRoot); i++ {
		operand := queue[i]
		if operand.Kind == ptx.Symbol {
			roots = append(roots, Root{Variable: operand.Variable})
		}
		if operand.Kind != ptx.Named || seen[operand.Register] {
			continue
		}
		seen[operand.Register] = true
		setters := v.setters[operand.Register]
		for _, setter := range setters[:min(len(setters), furthestRoot)] {
			in := &v.function.Body[setter]
			switch in.Opcode {
			case "mov", "cvt", "cvta", "add", "selp":
				queue = append(queue, in.Operands[1:]...)
			case "sub":
				queue = append(queue, in.Operands[1:min(2, len(in.Operands))]...)
			case "mad":
				queue = append(queue, in.Operands[len(in.Operands)-1])
			case "ld":
				roots = append(roots, loadedRoot(in)...)
			}
		}
	}
	return roots
}

func loadedRoot(in *ptx.Instruction) []Root {
	address := in.Operands[len(in.Operands)-1]
	if in.Space() != ptx.Param || len(address.Elements) != 1 || address.Elements[0].Kind != ptx.Symbol {
		return nil
	}
	return []Root{{Variable: address.Elements[0].Variable, Loaded: true, Offset: address.Offset}}
}

// Copied returns the instructions whose results some operands are copies of.
func (v *Values) Copied(operands ...ptx.Operand) map[int]bool {
	copied, seen := map[int]bool{}, map[int]bool{}
	for queue := appendRegisters(nil, operands...); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, setter := range v.setters[queue[0]] {
			copied[setter] = true
			if in := &v.function.Body[setter]; in.Opcode == "mov" || in.Opcode == "cvt" {
				queue = append(queue, sources(in)...)
			}
		}
	}
	return copied
}

// Role is what a number is taken for on its way into an address.
type Role uint8

// The roles.
const (
	Whole    Role = iota // all its bits count, or it is meant to wrap around
	Signed               // it is 32 bits, and is widened or divided as signed
	Unsigned             // the same, as unsigned
)

// Feeders returns the instructions that some addresses are computed by, each with the role of its result.
func (v *Values) Feeders(bases ...ptx.Operand) map[int]Role {
	type use struct {
		register int
		role     Role
	}
	feeders := map[int]Role{}
	seen := map[use]bool{}
	var queue []use
	for _, register := range appendRegisters(nil, bases...) {
		queue = append(queue, use{register, Whole})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if seen[u] {
			continue
		}
		seen[u] = true
		for _, setter := range v.setters[u.register] {
			in := &v.function.Body[setter]
			if feeders[setter] == Whole {
				feeders[setter] = u.role
			}
			if slices.Contains([]string{"ld", "ldu", "atom", "tex", "tld4", "suld", "setp"}, in.Opcode) {
				continue
			}
			for _, register := range sources(in) {
				queue = append(queue, use{register, roleOfSources(in, u.role)})
			}
		}
	}
	return feeders
}

func roleOfSources(in *ptx.Instruction, result Role) Role {
	types := in.Types()
	if len(types) == 0 {
		return Whole
	}
	source := types[len(types)-1]
	widens := in.Has("wide") || in.Opcode == "cvt" && types[0].Bits() == 64
	divides := in.Opcode == "div" || in.Opcode == "shr"
	switch {
	case source == ptx.S32 && (widens || in.Opcode == "rem" || divides && result != Whole):
		return Signed
	case source == ptx.U32 && widens:
		return Unsigned
	case source.Bits() != 32 || source.Float() || slices.Contains([]string{"and", "xor", "rem"}, in.Opcode):
		return Whole
	}
	return result
}
