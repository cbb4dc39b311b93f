// Package ptxforms lists the forms of PTX's arithmetic, with inputs for each, so that tests can hold the simulator
// against a card, or against the answers that a card once gave.
package ptxforms

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

// Cases is the number of inputs that each form is given.
const Cases = 2048

// Input is the sources a, b, c and f. A form that reads the carry flag has it in f.
type Input = [4]uint64

// Output is the results d and e. A form that has the carry flag leaves it in e.
type Output = [2]uint64

const (
	resultNames = "de"
	sourceNames = "abcf"
	widened     = "w"
)

// Form is an instruction with its operands.
type Form struct {
	Text string

	Function    *ptx.Function
	Instruction *ptx.Instruction

	names []string // of the registers that op takes, or "" for a constant
	op    arith.Op
}

// All returns every form.
func All() ([]*Form, error) {
	var all []*Form
	for _, pattern := range patterns {
		for _, text := range expand(pattern) {
			form, err := newForm(text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", text, err)
			}
			all = append(all, form)
		}
	}
	return all, nil
}

func newForm(text string) (*Form, error) {
	module, err := ptx.Parse(".entry k() { .reg .b8 a, b, c, f, d, e; .reg .b32 w; " + text + "; }")
	if err != nil {
		return nil, err
	}
	f := &Form{Text: text, Function: module.Functions[0], Instruction: &module.Functions[0].Body[0]}
	if f.atomic() {
		return f, f.prepareAtomic()
	}
	f.op, err = arith.Lookup(f.Function, f.Instruction)
	for _, operand := range slices.Concat(f.op.Results, f.op.Sources) {
		name := ""
		if operand.Kind == ptx.Named {
			name = f.Function.Registers[operand.Register].Name
		}
		f.names = append(f.names, name)
	}
	return f, err
}

func (f *Form) atomic() bool { return f.Instruction.Opcode == "atom" }

// prepareAtomic makes a the number that is in memory before, and d the one after.
func (f *Form) prepareAtomic() error {
	lookUp := arith.Atomic
	if f.Instruction.Space() == ptx.Shared {
		lookUp = arith.SharedAtomic
	}
	update, err := lookUp(f.Instruction)
	f.names = []string{"d", "a", "b", "c"}
	f.op.Types = slices.Repeat(f.Instruction.Types(), 4)
	f.op.Run = func(r []*arith.Reg, _ uint32) {
		for i := range r[0] {
			r[0][i] = update(r[1][i], r[2][i], r[3][i])
		}
	}
	return err
}

// Types returns the type of each source, or "" for one that the form does not read.
func (f *Form) Types() [4]ptx.Type {
	var types [4]ptx.Type
	for i, name := range f.names {
		if name != "" && strings.Contains(sourceNames, name) {
			types[strings.Index(sourceNames, name)] = f.op.Types[i]
		}
	}
	if f.op.Carry {
		types[3] = ptx.Pred
	}
	return types
}

// Simulate returns what the simulator makes of the inputs.
func (f *Form) Simulate(inputs []Input) []Output { return f.Run(f.op.Run, inputs) }

// Run is Simulate with another way to execute the instruction.
func (f *Form) Run(run arith.Func, inputs []Input) []Output {
	var sources [4]arith.Reg
	var results [2]arith.Reg
	var registers []*arith.Reg
	for i, name := range f.names {
		switch {
		case name == "":
			constant := arith.Reg(slices.Repeat([]uint64{f.op.Sources[i-len(f.op.Results)].Bits}, 32))
			registers = append(registers, &constant)
		case strings.Contains(sourceNames, name):
			registers = append(registers, &sources[strings.Index(sourceNames, name)])
		default:
			registers = append(registers, &results[i])
		}
	}
	if f.op.Carry {
		registers = append(registers, &results[1])
	}
	var outputs []Output
	for warp := range slices.Chunk(inputs, 32) {
		for lane, input := range warp {
			for k, value := range input {
				sources[k][lane] = value
			}
			if f.op.Carry {
				results[1][lane] = input[3] & 1
			}
		}
		run(registers, 1<<32-1)
		for lane := range warp {
			outputs = append(outputs, Output{results[0][lane], results[1][lane]})
		}
	}
	return outputs
}
