// Package explain sets one case's kernels side by side, and names the likely cause of a gap between them.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Side is the case on one device, measured with [bench.Settings.Inspect].
type Side struct {
	Row    results.Row
	Device backend.Info
	Job    *workload.Job // nil if it could not be described

	kernels []kernel
}

// kernel is a kernel's facts, and the instructions of its PTX.
type kernel struct {
	bench.KernelFacts
	instructions []string
}

func (k kernel) hasPTX() bool { return len(k.instructions) > 0 }

func (s Side) hasPTX() bool { return slices.ContainsFunc(s.kernels, kernel.hasPTX) }

// NewSide reads the PTX of an outcome's kernels.
func NewSide(outcome bench.Outcome, device backend.Info, job *workload.Job) Side {
	s := Side{Row: outcome.Row, Device: device, Job: job}
	for _, facts := range outcome.Kernels {
		instructions := ptx.Instructions(facts.Assembly, facts.Symbol)
		s.kernels = append(s.kernels, kernel{KernelFacts: facts, instructions: instructions})
	}
	return s
}

// Text returns the explanation of one or more sides.
func Text(sides []Side) string {
	first := sides[0].Row
	lines := []string{table.Plain(first.Case() + ", " + first.Math + " math"), "", factsTable(sides).String()}
	for _, line := range conclusions(sides) {
		lines = append(lines, table.Plain(line))
	}
	return strings.Join(lines, "\n") + "\n"
}

// conclusions gives each side's failure or ratio, and then the likely causes of the gaps.
func conclusions(sides []Side) []string {
	var lines []string
	var gaps []gap
	for _, s := range sides {
		if s.Row.Status != results.OK {
			lines = append(lines, fmt.Sprintf("%s is %s: %s", s.Device.ID, s.Row.Status, s.Row.Message))
		}
		i := slices.IndexFunc(sides, func(other Side) bool { return other.Device.ID == s.Row.Baseline })
		if i < 0 || !s.Row.Ratio.Valid {
			continue
		}
		lines = append(lines, fmt.Sprintf("%s takes %.3f times as long as %s: %s",
			s.Device.ID, s.Row.Ratio.Value, s.Row.Baseline, s.Row.Verdict))
		if g, ok := gapBetween(sides[i], s); ok {
			gaps = append(gaps, g)
		}
	}
	if len(sides) == 1 {
		lines = append(lines, "only one device ran, so there is no gap to measure")
	}
	return append(lines, causeLines(sides, gaps)...)
}

func causeLines(sides []Side, gaps []gap) []string {
	causes := arithmeticCauses(sides)
	for _, g := range gaps {
		causes = append(causes, g.causes()...)
	}
	if len(causes) == 0 && len(gaps) > 0 {
		return []string{"likely cause: nothing that the compilers report differs enough, " +
			"so it lies in the machine code; a profiler can show where"}
	}
	if len(causes) == 0 && len(sides) > 1 {
		return []string{"there is no clear gap to explain"}
	}
	var lines []string
	for i, cause := range causes {
		lead := "also worth knowing: "
		if i == 0 && len(gaps) > 0 {
			lead = "likely cause: "
		}
		lines = append(lines, lead+cause)
	}
	return lines
}
