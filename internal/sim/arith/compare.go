package arith

import (
	"math"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// relation is a set of the ways in which two numbers can stand.
type relation uint8

const (
	below relation = 1 << iota
	equal
	above
	unordered
)

var comparisons = map[string]relation{
	"eq": equal, "equ": equal | unordered,
	"ne": below | above, "neu": below | above | unordered,
	"lt": below, "lo": below, "ltu": below | unordered,
	"le": below | equal, "ls": below | equal, "leu": below | equal | unordered,
	"gt": above, "hi": above, "gtu": above | unordered,
	"ge": above | equal, "hs": above | equal, "geu": above | equal | unordered,
	"num": below | equal | above, "nan": unordered,
}

func relate[T int64 | uint64 | float64](a, b T) relation {
	switch {
	case a < b:
		return below
	case a > b:
		return above
	case a == b:
		return equal
	}
	return unordered
}

// comparison takes the modifier that names one, or returns the empty set.
func (f *form) comparison() relation {
	for _, modifier := range f.others {
		if wanted := comparisons[modifier]; wanted != 0 && f.take(modifier) {
			return wanted
		}
	}
	return 0
}

// test is the comparison of set and setp.
type test struct {
	holds   func(a, b uint64) uint64
	combine scalar // with the last source
	sources []ptx.Type
	paired  bool
}

func (f *form) test(t ptx.Type) (test, bool) {
	wanted := f.comparison()
	n := integerOf(t)
	result := test{sources: repeat(t, 2), combine: func(a, _, _ uint64) uint64 { return a }}
	switch {
	case t.Float():
		r := f.reals(t)
		result.paired = r.paired
		result.holds = func(a, b uint64) uint64 { return truth(relate(r.read(a), r.read(b))&wanted != 0) }
	case n.signed:
		result.holds = func(a, b uint64) uint64 { return truth(relate(n.value(a), n.value(b))&wanted != 0) }
	default:
		result.holds = func(a, b uint64) uint64 { return truth(relate(n.extend(a), n.extend(b))&wanted != 0) }
	}
	if combine := logicOperations[f.choose("and", "or", "xor")]; combine != nil {
		result.combine = combine
		result.sources = append(result.sources, ptx.Pred)
	}
	return result, wanted != 0
}

func (t *test) outcome(a, b, c uint64) uint64 { return t.combine(t.holds(a, b), c, 0) & 1 }

func setPredicate(f *form) plan {
	t, known := f.test(f.nextType())
	if !known {
		return plan{}
	}
	if f.Operands[0].Kind != ptx.Pair {
		return perLane(t.outcome, ptx.Pred, t.sources...)
	}
	run := func(r []*Reg, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			a, b, c := r[2][i], r[3][i], r[len(r)-1][i]
			second := t.holds(a, b) ^ 1
			if t.paired {
				second = t.holds(a>>16, b>>16)
			}
			r[0][i], r[1][i] = t.outcome(a, b, c), t.combine(second, c, 0)&1
		}
	}
	return plan{run: run, results: repeat(ptx.Pred, 2), sources: t.sources}
}

func set(f *form) plan {
	result := f.nextType()
	t, known := f.test(f.nextType())
	if !known {
		return plan{}
	}
	yes := uint64(math.MaxUint64)
	if result.Float() {
		yes = f.reals(result).one()
	}
	if t.paired {
		return perLane(func(a, b, c uint64) uint64 {
			return t.outcome(a, b, c)*yes&0xFFFF | t.outcome(a>>16, b>>16, c)*yes<<16
		}, result, t.sources...)
	}
	return perLane(func(a, b, c uint64) uint64 { return t.outcome(a, b, c) * yes }, result, t.sources...)
}

// choice returns a if the predicate is set, and else b.
func choice(a, b, predicate uint64) uint64 { return b ^ (a^b)&-(predicate&1) }

func selectByPredicate(f *form) plan {
	t := f.nextType()
	return perLane(choice, t, t, t, ptx.Pred)
}

func selectBySign(f *form) plan {
	t, tested := f.nextType(), f.nextType()
	operation := func(a, b, c uint64) uint64 { return choice(a, b, truth(int32(c) >= 0)) }
	if tested == ptx.F32 {
		r := f.reals(tested)
		operation = func(a, b, c uint64) uint64 { return choice(a, b, truth(r.read(c) >= 0)) }
	}
	return perLane(operation, t, t, t, tested)
}
