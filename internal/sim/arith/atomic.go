package arith

import "github.com/twinbench/twinbench/internal/format/ptx"

// Update returns what an atomic instruction leaves in memory. Only cas reads c.
type Update = func(old, b, c uint64) uint64

// Atomic returns the operation of an atom or a red on global memory, where float32 sums flush subnormal numbers.
// It leaves the state space, the scope and the ordering to the caller.
func Atomic(in *ptx.Instruction) (Update, error) { return atomic(in, true) }

// SharedAtomic is Atomic for shared memory.
func SharedAtomic(in *ptx.Instruction) (Update, error) { return atomic(in, false) }

func atomic(in *ptx.Instruction, global bool) (Update, error) {
	f := newForm(in)
	if len(f.types) != 1 || f.choose("v2", "v4", "v8") != "" {
		return nil, unsupported(in)
	}
	t := f.types[0]
	name := f.choose("add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas")
	operation := integerUpdate(name, integerOf(t))
	if t.Float() && name != "exch" {
		r := f.reals(t)
		r.flushes = global && t == ptx.F32
		operation = r.update(name, global)
	}
	if operation == nil {
		return nil, unsupported(in)
	}
	keep := ones(t.Bits())
	return func(old, b, c uint64) uint64 { return operation(old&keep, b&keep, c) & keep }, nil
}

func (r reals) update(name string, global bool) scalar {
	if name != "add" {
		return nil
	}
	add := r.rounded(operations["add"], nearest)
	sum := func(old, b, _ uint64) uint64 { return add(old, b, b) }
	switch {
	case r.paired:
		return halves(sum)
	case global && r.format == double: // a NaN passes as it is, even a signalling one
		return func(old, b, _ uint64) uint64 {
			if r.isNaN(old) || r.isNaN(b) {
				return choice(b, old, truth(r.isNaN(b)))
			}
			return add(old, b, b)
		}
	}
	return sum
}

func integerUpdate(name string, n integer) scalar {
	switch name {
	case "add":
		return func(old, b, _ uint64) uint64 { return old + b }
	case "min":
		return func(old, b, _ uint64) uint64 { return choice(b, old, truth(n.less(b, old))) }
	case "max":
		return func(old, b, _ uint64) uint64 { return choice(b, old, truth(n.less(old, b))) }
	case "inc":
		return func(old, b, _ uint64) uint64 { return choice(0, old+1, truth(old >= b)) }
	case "dec":
		return func(old, b, _ uint64) uint64 { return choice(b, old-1, truth(old == 0 || old > b)) }
	case "exch":
		return func(_, b, _ uint64) uint64 { return b }
	case "cas":
		return func(old, b, c uint64) uint64 { return choice(c, old, truth(old == b)) }
	}
	return logicOperations[name]
}
