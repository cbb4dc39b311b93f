package check

import (
	"slices"

	"github.com/twinbench/twinbench/workload"
)

// withoutImages returns the entries that have no image, and notes what goes unseen in the others.
func (h *hunt) withoutImages(c checker, entries []*entry) []*entry {
	var kept []*entry
	for _, e := range entries {
		if slices.ContainsFunc(e.job().Buffers, func(b workload.Buffer) bool { return b.Image != nil }) {
			h.note("not looked for in %s: %s (%s has images, which mislead %s)",
				c.api.Title(), c.Finds, e.Row.Workload, c.Name)
			continue
		}
		kept = append(kept, e)
	}
	return kept
}
