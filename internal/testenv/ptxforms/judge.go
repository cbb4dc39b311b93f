package ptxforms

import (
	"fmt"
	"math"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// Approximate reports whether PTX lets the form's result differ from the nearest number.
func (f *Form) Approximate() bool { return f.Instruction.Has("approx") || f.Instruction.Has("full") }

// Difference is a case in which the simulator and a card disagree.
type Difference struct {
	Input     Input
	Got, Card Output
}

func (d Difference) String() string {
	return fmt.Sprintf("of %#x the simulator makes %#x, and the card %#x", d.Input, d.Got, d.Card)
}

// Differences holds the simulator against a card's answers to some inputs.
func (f *Form) Differences(inputs []Input, card []Output) []Difference {
	var all []Difference
	for i, got := range f.Simulate(inputs) {
		same := f.settled(inputs[i], got) == f.settled(inputs[i], card[i])
		near := f.Approximate() && f.near(inputs[i][0], got[0], card[i][0])
		if !same && !near {
			all = append(all, Difference{Input: inputs[i], Got: got, Card: card[i]})
		}
	}
	return all
}

// settled leaves out which of several float64 NaNs is passed on, since the assembler may swap sources.
func (f *Form) settled(input Input, output Output) Output {
	if f.op.Types[0] != ptx.F64 || !math.IsNaN(math.Float64frombits(output[0])) {
		return output
	}
	nans := 0
	for k, t := range f.Types() {
		if t == ptx.F64 && math.IsNaN(math.Float64frombits(input[k])) {
			nans++
		}
	}
	if nans > 1 {
		return Output{math.MaxUint64}
	}
	return output
}

// near reports whether two results of an approximate form are within its bound.
func (f *Form) near(source, a, b uint64) bool {
	t := f.op.Types[0]
	if element := elements[t]; element != "" {
		return f.nearIn(element, source, a, b) && f.nearIn(element, source>>16, a>>16, b>>16)
	}
	return f.nearIn(t, source, a, b)
}

func (f *Form) nearIn(t ptx.Type, source, a, b uint64) bool {
	l := layoutOf(t)
	x, y := l.value(a), l.value(b)
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.IsNaN(x) && math.IsNaN(y)
	}
	absolute, relative := 2*l.value(1), math.Ldexp(2, -l.fraction) // two units in the last place
	switch opcode := f.Instruction.Opcode; {
	case opcode == "sin" || opcode == "cos":
		absolute = 0x1p-20 + 0x1p-22*math.Abs(l.value(source))
	case opcode == "lg2":
		absolute = 0x1p-22
	case opcode == "tanh":
		relative = max(relative, 0x1p-11)
	case t == ptx.F64 && f.Instruction.Has("ftz"):
		relative = 0x1p-19
	}
	return x == y || math.Abs(x-y) <= absolute+relative*min(math.Abs(x), math.Abs(y))
}

// value returns the number that some bits stand for.
func (l layout) value(bits uint64) float64 {
	magnitude, sign := bits&(l.sign-1), 1.0
	if bits&l.sign != 0 {
		sign = -1
	}
	exponent, digits := magnitude>>l.fraction, magnitude&(1<<l.fraction-1)
	switch {
	case magnitude > l.infinity:
		return math.NaN()
	case magnitude == l.infinity:
		return math.Inf(int(sign))
	case exponent > 0:
		digits |= 1 << l.fraction
	}
	return sign * math.Ldexp(float64(digits), int(max(exponent, 1))-int(l.bias)-l.fraction)
}
