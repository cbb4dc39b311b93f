package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
)

// facts is a table with a column for each side.
type facts struct {
	table.Table
	sides []Side
}

func factsTable(sides []Side) table.Table {
	f := facts{sides: sides}
	f.Header = []string{""}
	mostKernels := 0
	for _, s := range sides {
		f.Header = append(f.Header, s.Device.ID)
		mostKernels = max(mostKernels, len(s.kernels))
	}
	f.add("device", func(s Side) string { return s.Device.Name })
	f.add("status", func(s Side) string { return string(s.Row.Status) })
	f.add("time", func(s Side) string { return when(s.Row.Timed(), units.Micros(s.Row.MedianUS.Value)) })
	f.add("reference", func(s Side) string { return string(s.Row.Reference) })
	f.add("parity", func(s Side) string { return string(s.Row.Parity) })
	f.add("compiler", func(s Side) string { return s.Row.Compiler })
	for i := range mostKernels {
		f.addKernel(i)
	}
	return f.Table
}

// add adds a row, unless no side has anything to say.
func (f *facts) add(label string, cell func(Side) string) {
	row := []string{label}
	for _, s := range f.sides {
		row = append(row, cell(s))
	}
	if strings.Join(row[1:], "") != "" {
		f.Rows = append(f.Rows, row)
	}
}

// addKernel adds the rows of each side's i-th kernel.
func (f *facts) addKernel(i int) {
	add := func(label string, cell func(kernel) string) {
		f.add(label, func(s Side) string {
			if i >= len(s.kernels) {
				return ""
			}
			return cell(s.kernels[i])
		})
	}
	add("kernel", func(k kernel) string { return k.Name })
	add("  options", spellOptions)
	add("  global size", func(k kernel) string { return k.Geometry.Launched().String() })
	add("  groups (grid)", func(k kernel) string { return k.Geometry.Groups().String() })
	add("  local size (block)", func(k kernel) string { return k.Geometry.Local.String() })
	add("  registers", func(k kernel) string { return ifReported(k.Registers, digits) })
	add("  local (shared) memory", func(k kernel) string { return ifReported(k.LocalBytes, units.Bytes) })
	add("  private or spilled", func(k kernel) string { return ifReported(k.PrivateBytes, units.Bytes) })
	add("  occupancy", func(k kernel) string { return ifReported(k.Occupancy, percent) })
	uncounted := func(s Side) bool { return i < len(s.kernels) && !s.kernels[i].counted() }
	if !slices.ContainsFunc(f.sides, uncounted) {
		f.addExecuted(i, add)
		return
	}
	for _, c := range classes {
		usesClass := func(s Side) bool { return i < len(s.kernels) && c.count(s.kernels[i]) > 0 }
		if slices.ContainsFunc(f.sides, usesClass) {
			add("  PTX "+c.name, func(k kernel) string { return when(k.hasPTX(), fmt.Sprint(c.count(k))) })
		}
	}
}

// addExecuted adds what each side's i-th kernel executes in one launch.
func (f *facts) addExecuted(i int, add func(label string, cell func(kernel) string)) {
	addAny := func(label string, q quantity, cell func(kernel) string) {
		if slices.ContainsFunc(f.sides, func(s Side) bool { return i < len(s.kernels) && q.total(s.kernels[i]) > 0 }) {
			add("    "+label, cell)
		}
	}
	addTotal := func(label string, q quantity) {
		addAny(label, q, func(k kernel) string { return amount(q.total(k)) })
	}
	addRatio := func(label string, q, requests quantity) {
		addAny(label, requests, func(k kernel) string { return fmt.Sprintf("%.2f", q.per(requests, k)) })
	}
	add("  executed by warps", func(k kernel) string {
		return fmt.Sprintf("counted in %d of %s", k.profile.Sampled, units.Count(k.profile.Blocks, "group"))
	})
	for _, c := range classes {
		addTotal(c.name, warps.only(c))
	}
	addTotal("constant loads", constantRequests)
	addRatio("sectors a global load", sectors.only(loads), globalRequests.only(loads))
	addRatio("sectors a global store", sectors.only(stores), globalRequests.only(stores))
	addRatio("bank conflicts an access", bankConflicts, sharedRequests)
	addRatio("colliding lanes an atomic", collisions, warps.only(atomics))
	add("    idle lanes", func(k kernel) string { return percent(idleShare(k)) })
	add("    busiest lines", func(k kernel) string { return work.busiestLines(2, k) })
}

// inspectionOptions only make a compiler tell more, and so explain no gap.
var inspectionOptions = []string{"-cl-nv-verbose", "-cl-kernel-arg-info", "-nv-line-info", "--generate-line-info"}

func spellOptions(k kernel) string {
	inspects := func(option string) bool { return slices.Contains(inspectionOptions, option) }
	return strings.Join(slices.DeleteFunc(slices.Clone(k.Options), inspects), " ")
}

// ifReported spells a resource, which is negative if the API does not tell it.
func ifReported[T int64 | float64](value T, spell func(T) string) string {
	if value < 0 {
		return "not reported"
	}
	return spell(value)
}

func digits(n int64) string { return fmt.Sprint(n) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
