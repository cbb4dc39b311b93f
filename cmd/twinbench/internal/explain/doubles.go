package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/format/preprocess"
	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/workload"
)

// strayDouble says that a constant does, or may, make the side compute in float64 on float32 data. It may be empty.
func (s Side) strayDouble() string {
	if s.Job == nil || slices.ContainsFunc(s.Job.Buffers, workload.Buffer.NeedsFloat64) {
		return ""
	}
	found := doublesIn(s.tokens)
	if len(found) == 0 {
		return ""
	}
	if !s.hasPTX() {
		return fmt.Sprintf("a stray double constant may make %s compute in float64 on float32 data: %s; end it in f",
			s.Device.ID, spellDoubles(found))
	}
	n := doubles.count(s.kernels...)
	if n == 0 || widenings.count(s.kernels...) == 0 {
		return ""
	}
	// One that the compiler folded into a float is harmless. But it may also have folded several into one double.
	if kept := slices.DeleteFunc(slices.Clone(found), s.lacks); len(kept) > 0 {
		found = kept
	}
	return fmt.Sprintf("%s computes in float64 (%s) on float32 data, "+
		"through a stray double constant: %s; end it in f",
		s.Device.ID, units.Count(n, "instruction"), spellDoubles(found))
}

// double is a constant of that type in the code that the compiler sees.
type double struct {
	spelling string
	value    float64
}

func doublesIn(tokens []preprocess.Token) []double {
	var found []double
	for _, token := range tokens {
		value, err := strconv.ParseFloat(token.Text, 64)
		isDouble := token.Kind == preprocess.Number && err == nil && strings.ContainsAny(token.Text, ".eE")
		if token.Text == "M_PI" {
			value, isDouble = math.Pi, true
		}
		if !isDouble {
			continue
		}
		spelling := token.Text
		if token.From != nil {
			spelling += " in the macro " + token.From.Macro.Name
		}
		d := double{spelling: fmt.Sprintf("%s at %s:%d", spelling, token.File, token.Line), value: value}
		if !slices.Contains(found[max(len(found)-mostDoubles, 0):], d) {
			found = append(found, d)
		}
	}
	return found
}

const mostDoubles = 3

func spellDoubles(found []double) string {
	var spellings []string
	for _, d := range found[:min(len(found), mostDoubles)] {
		spellings = append(spellings, d.spelling)
	}
	return strings.Join(spellings, ", ")
}

// lacks reports whether the side's PTX has neither a constant nor its reciprocal.
func (s Side) lacks(d double) bool {
	return !slices.ContainsFunc(s.kernels, func(k kernel) bool { return k.doubles[d.value] || k.doubles[1/d.value] })
}

// doubleOperands returns the magnitudes of the float64 constants in some code.
func doubleOperands(code []*ptx.Instruction) map[float64]bool {
	found := map[float64]bool{}
	for _, in := range code {
		for _, operand := range in.Operands {
			if operand.Literal == ptx.F64 {
				found[math.Abs(math.Float64frombits(operand.Bits))] = true
			}
		}
	}
	return found
}
