package check

import (
	"context"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// checker is a tool that watches every memory access of one API's kernels.
type checker struct {
	backend.Checker
	api backend.API
}

// checkers returns those of every backend, installed or not.
func checkers() []checker {
	var all []checker
	for _, b := range backend.Registered() {
		checked, ok := b.(backend.CheckedBackend)
		if !ok {
			continue
		}
		for _, c := range checked.Checkers() {
			all = append(all, checker{Checker: c, api: b.API()})
		}
	}
	return all
}

// Installed returns the paths of compute-sanitizer and of Oclgrind's library. One that is absent is "".
//
// Deprecated: Ask a [backend.CheckedBackend] for its checkers.
func Installed() (sanitizer, oclgrind string) {
	paths := map[string]string{}
	for _, c := range checkers() {
		paths[c.Tool] = c.Path
	}
	return paths["compute-sanitizer"], paths["Oclgrind"]
}

// runCheckers adds to the entries what each checker finds, and notes what was and was not looked for.
func (h *hunt) runCheckers(ctx context.Context) {
	convicted := map[string]bool{}
	for _, c := range checkers() {
		entries := c.launched(h.bySize)
		if c.Last {
			entries = slices.DeleteFunc(entries, func(e *entry) bool { return convicted[e.kernel()] })
		}
		if c.NoImages {
			entries = h.withoutImages(c, entries)
		}
		if len(entries) == 0 {
			continue
		}
		w := newWatcher(c, h.options.Settings)
		h.runChecker(ctx, w, entries)
		for _, e := range w.convicted {
			convicted[e.kernel()] = true
			h.noteTwins(c.Tool, e)
		}
	}
}

func (h *hunt) runChecker(ctx context.Context, w *watcher, entries []*entry) {
	missed := "not looked for in " + w.api.Title()
	if h.simulated[w.api] && w.Path == "" {
		return // a simulator has looked for all that it would
	}
	if w.Misses != "" && !h.simulated[w.api] {
		defer h.note("%s: %s (%s cannot see them)", missed, w.Misses, w.Tool)
	}
	missed += ": " + w.Finds
	switch {
	case h.options.NoCheckers:
		h.note("%s", missed)
		return
	case w.Path == "":
		h.note("%s (%s is not installed; %s)", missed, w.Tool, w.Install)
		return
	}
	chosen := w.choose(entries)
	if chosen.tooLarge != nil {
		h.note("%s (%s has no case small enough for %s; add a small --size)",
			missed, strings.Join(chosen.tooLarge, ", "), w.Name)
	}
	for _, e := range chosen.unexplained {
		if e.Simulation == nil {
			h.note("%s fails, and is too large for %s", e.Row.Case(), w.Name)
		}
	}
	if err := w.watchAll(ctx, chosen); err != nil {
		h.note("%s (%s could not run every case: %v)", missed, w.Name, err)
	}
	if len(w.ran) > 0 {
		h.note("%s was run on %s", w.Name, units.Count(len(w.ran), "case"))
	}
}

// noteTwins says that what a checker saw in one API's kernel is not known of another's.
func (h *hunt) noteTwins(tool string, convicted *entry) {
	api := convicted.Device.API
	for _, twin := range convicted.peers {
		if twin.Device.API != api && twin.Row.Status == results.OK && twin.Simulation == nil {
			h.note("%s saw only the %s kernel of %s %s; look for the same mistake in the %s one, which passed",
				tool, api.Title(), twin.Row.Workload, twin.Row.Variant, twin.Device.API.Title())
		}
	}
}

// launched returns the entries whose kernels ran, on the first hardware of the checker's API.
// A kernel that hangs a card is not launched there again.
func (c checker) launched(entries []*entry) []*entry {
	statuses := []results.Status{results.OK, results.Wrong, results.Fault}
	if c.OwnDevice {
		statuses = append(statuses, results.Timeout)
	}
	var ran []*entry
	for _, e := range entries {
		sameDevice := ran == nil || e.Device.ID == ran[0].Device.ID
		ofAPI := e.Device.API == c.api && !e.Device.Simulated()
		if ofAPI && slices.Contains(statuses, e.Row.Status) && sameDevice {
			ran = append(ran, e)
		}
	}
	return ran
}
