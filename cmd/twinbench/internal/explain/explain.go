// Package explain sets one case's kernels side by side, and names the likely cause of a gap between them.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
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

// NewSide reads the PTX of an outcome's kernels.
func NewSide(outcome bench.Outcome, device backend.Info, job *workload.Job) Side {
	s := Side{Row: outcome.Row, Device: device, Job: job}
	for _, facts := range outcome.Kernels {
		s.kernels = append(s.kernels, kernel{facts, ptx.Instructions(facts.Assembly, facts.Symbol)})
	}
	return s
}

// Text returns the explanation. The baseline comes first.
func Text(sides []Side) string {
	t := table.Table{Header: []string{""}}
	for _, s := range sides {
		t.Header = append(t.Header, s.Device.ID)
	}
	add := func(label string, cell func(Side) string) {
		row := []string{label}
		for _, s := range sides {
			row = append(row, cell(s))
		}
		if slices.ContainsFunc(row[1:], func(cell string) bool { return cell != "" }) {
			t.Rows = append(t.Rows, row)
		}
	}
	add("device", func(s Side) string { return s.Device.Name })
	add("status", func(s Side) string { return string(s.Row.Status) })
	add("time", func(s Side) string { return when(s.Row.Timed(), units.Micros(s.Row.MedianUS.Value)) })
	add("reference", func(s Side) string { return string(s.Row.Reference) })
	add("parity", func(s Side) string { return string(s.Row.Parity) })
	add("compiler", func(s Side) string { return s.Row.Compiler })
	for k := 0; slices.ContainsFunc(sides, func(s Side) bool { return k < len(s.kernels) }); k++ {
		fact := func(label string, cell func(kernel) string) {
			add(label, func(s Side) string {
				if k >= len(s.kernels) {
					return ""
				}
				return cell(s.kernels[k])
			})
		}
		told := func(n int64, text string) string { return map[bool]string{true: text, false: "not reported"}[n >= 0] }
		fact("kernel", func(f kernel) string { return f.Name })
		fact("  options", func(f kernel) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(f.Options), func(o string) bool { return o == "-cl-nv-verbose" || o == "-cl-kernel-arg-info" }), " ")
		})
		fact("  global size", func(f kernel) string { return f.Geometry.Launched().String() })
		fact("  groups (grid)", func(f kernel) string { return f.Geometry.Groups().String() })
		fact("  local size (block)", func(f kernel) string { return f.Geometry.Local.String() })
		fact("  registers", func(f kernel) string { return told(f.Registers, fmt.Sprint(f.Registers)) })
		fact("  local (shared) memory", func(f kernel) string { return told(f.LocalBytes, units.Bytes(f.LocalBytes)) })
		fact("  private or spilled", func(f kernel) string { return told(f.PrivateBytes, units.Bytes(f.PrivateBytes)) })
		fact("  occupancy", func(f kernel) string {
			return told(int64(f.Occupancy), fmt.Sprintf("%.0f%%", 100*f.Occupancy))
		})
		for _, class := range classes {
			if slices.ContainsFunc(sides, func(s Side) bool { return k < len(s.kernels) && class.count(s.kernels[k]) > 0 }) {
				fact("  PTX "+class.name, func(f kernel) string { return when(f.Assembly != "", fmt.Sprint(class.count(f))) })
			}
		}
	}
	lines := []string{table.Plain(sides[0].Row.Case() + ", " + sides[0].Row.Math + " math"), "", t.String()}
	for _, line := range conclusions(sides) {
		lines = append(lines, table.Plain(line))
	}
	return strings.Join(lines, "\n") + "\n"
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// conclusions gives the gap, and then its likely causes.
func conclusions(sides []Side) (lines []string) {
	var causes []string
	gap := false
	for i, s := range sides {
		if s.Row.Status != results.OK {
			lines = append(lines, fmt.Sprintf("%s is %s: %s", s.Device.ID, s.Row.Status, s.Row.Message))
		}
		if ratio := s.Row.RatioEstimate(); i > 0 && s.Row.Ratio.Valid {
			lines = append(lines, fmt.Sprintf("%s takes %.3f times as long as %s: %s", s.Device.ID, ratio.Value, sides[0].Device.ID, s.Row.Verdict))
			slow, fast := s, sides[0]
			if ratio.Value < 1 {
				slow, fast = fast, slow
			}
			if s.Row.Verdict == results.Faster || s.Row.Verdict == results.Slower || max(ratio.Value, 1/ratio.Value) > 1.1 {
				gap, causes = true, append(causes, gapCauses(slow, fast)...)
			}
		}
	}
	if len(sides) == 1 {
		lines = append(lines, "only one device ran, so there is no gap to measure")
	}
	causes = append(arithmeticCauses(sides), causes...)
	if gap && causes == nil {
		causes = []string{"nothing that the compilers report differs enough, so it lies in the machine code; a profiler can show where"}
	}
	for i, cause := range causes {
		lines = append(lines, map[bool]string{true: "likely cause: ", false: "also worth knowing: "}[gap && i == 0]+cause)
	}
	if !gap && causes == nil && len(sides) > 1 {
		lines = append(lines, "there is no clear gap to explain")
	}
	return lines
}
