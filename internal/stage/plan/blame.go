package plan

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload"
)

// Blame returns a clause that names the constraints which the first of some refused cases breaks, or "".
// Where some of those are broken by all the cases, it names only them.
func Blame(w *workload.Workload, refused ...workload.Case) string {
	if w.Broken == nil {
		return ""
	}
	broken := w.Broken(refused[0])
	always := slices.Clone(broken)
	for _, c := range refused[1:] {
		also := w.Broken(c)
		always = slices.DeleteFunc(always, func(constraint string) bool { return !slices.Contains(also, constraint) })
	}
	if len(always) > 0 {
		broken = always
	}
	if len(broken) == 0 {
		return ""
	}
	return ", which breaks " + strings.Join(broken, " and ")
}
