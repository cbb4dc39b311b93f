package explain

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// arithmeticRemarks looks at each side alone, for arithmetic that its author may not have meant.
func arithmeticRemarks(sides []Side) []string {
	var remarks []string
	for _, s := range sides {
		remarks = append(remarks, s.approximation(sides...), s.strayDouble())
	}
	return remarks
}

// arithmeticCauses returns those remarks that point the way the gap does: a stray
// double makes a side slower, and an approximation faster, unless the other has it too.
func (g gap) arithmeticCauses() []string {
	var causes []string
	fewerDoubles := g.fast.hasPTX() && doubles.count(g.fast.kernels...) < doubles.count(g.slow.kernels...)
	if g.fast.strayDouble() == "" || fewerDoubles {
		causes = append(causes, g.slow.strayDouble())
	}
	if g.slow.approximation(g.fast) == "" {
		causes = append(causes, g.fast.approximation(g.slow))
	}
	return causes
}

// hasOnly reports whether the side has instructions of one class and none of another.
func (s Side) hasOnly(these, notThose class) bool {
	return these.count(s.kernels...) > 0 && notThose.count(s.kernels...) == 0
}

// approximation says that the side does, or may, divide approximately. It is empty if there is no sign of that.
func (s Side) approximation(others ...Side) string {
	const remedy = "--math strict makes every side round correctly"
	someExact := slices.ContainsFunc(others, func(other Side) bool { return other.hasOnly(exact, approximate) })
	if someExact && s.hasOnly(approximate, exact) {
		return fmt.Sprintf("%s uses approximate division or square root (%s) where another side rounds correctly; %s",
			s.Device.ID, units.Count(approximate.count(s.kernels...), "instruction"), remedy)
	}
	// OpenCL C allows it unless the compiler is told otherwise.
	allowed := s.Device.API.Language() == backend.OpenCLC && s.Row.Math == string(backend.Native)
	if allowed && !s.hasPTX() && slices.ContainsFunc(s.tokens, divides) {
		return fmt.Sprintf("under --math native %s may use approximate division and square root, "+
			"as its language allows; %s", s.Device.ID, remedy)
	}
	return ""
}

func divides(token preprocess.Token) bool {
	return token.Text == "/" || token.Text == "/=" || token.Text == "sqrt"
}
