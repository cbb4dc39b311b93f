// Package arith executes the PTX instructions that map registers to registers, for a warp's lanes at once.
// It also has the operations of atomics, and the addressing and filtering of textures.
//
// Results are the bits that an NVIDIA card gives, except that an approximate instruction gives the nearest number.
package arith

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// Reg is one register over a warp's lanes. A value lies in the low bits, and a predicate is 0 or 1.
type Reg = [32]uint64

// Func executes an instruction in the lanes of mask. r has the results, the sources, and then any carry flag.
// It ignores a source's bits above its type, and clears a result's. A result may be the same Reg as a source.
type Func func(r []*Reg, mask uint32)

// Op is an instruction that is ready to run. It keeps no state.
type Op struct {
	Run Func

	// Results and Sources have vectors and pairs spread out, and each constant's Bits converted to its type.
	// Negating a predicate is left to the caller.
	Results, Sources []ptx.Operand

	Carry bool       // it reads or writes the thread's carry flag
	Types []ptx.Type // of each Reg that Run takes
}

// ErrNotArithmetic means that an opcode is none of this package's.
var ErrNotArithmetic = errors.New("not an arithmetic instruction")

// Lookup prepares an instruction of a function. The error names a form that is not supported.
func Lookup(function *ptx.Function, in *ptx.Instruction) (Op, error) {
	op, err := general(function, in)
	if err != nil {
		return Op{}, err
	}
	scalars := len(op.Results)+len(op.Sources) == len(in.Operands)
	widened := in.Opcode == "cvt" && op.Types[0] != newForm(in).types[0]
	if quick := quickForms[in.Name()]; quick != nil && scalars && !widened {
		op.Run = quick
	}
	return op, nil
}

func general(function *ptx.Function, in *ptx.Instruction) (Op, error) {
	build := builders[in.Opcode]
	if build == nil {
		return Op{}, fmt.Errorf("%s is %w", in.Name(), ErrNotArithmetic)
	}
	f := newForm(in)
	f.registers = function.Registers
	if len(f.types) == 0 || len(in.Operands) < 2 {
		return Op{}, unsupported(in)
	}
	p := build(f)
	op := Op{Run: p.run, Results: spread(in.Operands[:1]), Sources: spread(in.Operands[1:]), Carry: p.carry}
	if p.run == nil || !f.spent() {
		return Op{}, unsupported(in)
	}
	if !fits(op.Results, p.results, p.selects) || !fits(op.Sources, p.sources, p.selects) {
		return Op{}, fmt.Errorf("%s is not supported with these operands", in.Name())
	}
	for i, source := range op.Sources {
		if source.Kind == ptx.Constant {
			op.Sources[i].Bits = Constant(source, p.sources[i])
		}
	}
	op.Types = slices.Concat(p.results, p.sources)
	if p.carry {
		op.Types = append(op.Types, ptx.Pred)
	}
	return op, nil
}

func unsupported(in *ptx.Instruction) error { return fmt.Errorf("%s is not supported", in.Name()) }

func spread(operands []ptx.Operand) []ptx.Operand {
	var all []ptx.Operand
	for _, operand := range operands {
		if operand.Kind == ptx.Vector || operand.Kind == ptx.Pair {
			all = append(all, operand.Elements...)
		} else {
			all = append(all, operand)
		}
	}
	return all
}

func fits(operands []ptx.Operand, types []ptx.Type, selects bool) bool {
	return slices.EqualFunc(operands, types, func(operand ptx.Operand, t ptx.Type) bool {
		return (!operand.Negated || t == ptx.Pred) && (operand.Selector == "" || selects)
	})
}

// Constant returns the bits of a literal as a value of a type.
func Constant(literal ptx.Operand, t ptx.Type) uint64 {
	to, wantsReal := formats[t]
	switch {
	case t == ptx.Pred:
		return truth(literal.Bits != 0)
	case literal.Literal == ptx.F64 && wantsReal && to != double:
		return to.round(double.value(literal.Bits), nearest)
	case literal.Literal == ptx.S64 && (t == ptx.F32 || t == ptx.F64):
		return to.round(float64(int64(literal.Bits)), nearest)
	}
	return literal.Bits & ones(t.Bits())
}

// plan is what a builder makes of a form. The zero plan refuses it.
type plan struct {
	run              Func
	results, sources []ptx.Type
	carry            bool
	selects          bool // its operands may have selectors
}

// scalar is an operation in one lane. It ignores the sources that it does not have.
type scalar func(a, b, c uint64) uint64

// perLane plans an operation with one result and up to three sources.
func perLane(operation scalar, result ptx.Type, sources ...ptx.Type) plan {
	if operation == nil {
		return plan{}
	}
	last := len(sources)
	keep := ones(result.Bits())
	run := func(r []*Reg, mask uint32) {
		d, a, b, c := r[0], r[1], r[min(2, last)], r[min(3, last)]
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			d[i] = operation(a[i], b[i], c[i]) & keep
		}
	}
	return plan{run: run, results: []ptx.Type{result}, sources: sources}
}

// uniform plans an operation whose result and sources have one type.
func uniform(operation scalar, t ptx.Type, sources int) plan {
	return perLane(operation, t, repeat(t, sources)...)
}

// halves applies an operation to both 16-bit halves of its sources.
func halves(operation scalar) scalar {
	if operation == nil {
		return nil
	}
	return func(a, b, c uint64) uint64 {
		return operation(a, b, c)&0xFFFF | operation(a>>16, b>>16, c>>16)<<16
	}
}

func repeat(t ptx.Type, n int) []ptx.Type { return slices.Repeat([]ptx.Type{t}, n) }

func firstLane(mask uint32) int { return bits.TrailingZeros32(mask) & 31 }

// ones returns a mask of the n lowest bits.
func ones(n int) uint64 { return 1<<uint(n) - 1 }

func truth(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}
