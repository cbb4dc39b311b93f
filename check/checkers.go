package check

import (
	"context"
	"fmt"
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

// A checker is slow, so it gets few cases, and small ones.
const (
	casesPerVariant = 3
	smallBytes      = 1 << 20
	smallItems      = 1 << 18
	smallFlops      = 5e6
)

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

// runCheckers adds to the entries what each checker finds, and returns notes on what was and was not looked for.
func runCheckers(ctx context.Context, bySize []*entry, options Options) []string {
	var notes []string
	for _, c := range checkers() {
		notes = append(notes, c.run(ctx, bySize, options)...)
	}
	return notes
}

func (c checker) run(ctx context.Context, bySize []*entry, options Options) (notes []string) {
	cases, tooLarge := c.choose(bySize)
	missed := fmt.Sprintf("not looked for in %s: %s", c.api.Title(), c.Finds)
	switch {
	case cases == nil && tooLarge == nil:
		return nil
	case options.NoCheckers:
		return []string{missed}
	case c.Path == "":
		return []string{fmt.Sprintf("%s (%s is not installed; %s)", missed, c.Name, c.Install)}
	}
	if tooLarge != nil {
		notes = append(notes, fmt.Sprintf("%s (%s has no case small enough for %s; add a small --size)",
			missed, strings.Join(tooLarge, ", "), c.Name))
	}
	if err := c.bisect(ctx, cases, map[string]bool{}); err != nil {
		return append(notes, fmt.Sprintf("%s (%s could not run every case: %v)", missed, c.Name, err))
	}
	if cases != nil {
		notes = append(notes, fmt.Sprintf("%s was run on %s", c.Name, units.Count(len(cases), "small case")))
	}
	return notes
}

// choose picks each variant's smallest failing case, or else its smallest, its largest small one and one between.
// It also names the variants that have no small case.
func (c checker) choose(bySize []*entry) (cases []*entry, tooLarge []string) {
	var variants []string
	small := map[string][]*entry{}
	for _, e := range c.launched(bySize) {
		name := e.Row.Workload + " " + e.Row.Variant
		if !slices.Contains(variants, name) {
			variants = append(variants, name)
		}
		if e.small() {
			small[name] = append(small[name], e)
		}
	}
	for _, name := range variants {
		all := small[name]
		failing := slices.IndexFunc(all, (*entry).failed)
		switch {
		case all == nil:
			tooLarge = append(tooLarge, name)
		case failing >= 0:
			cases = append(cases, all[failing])
		default:
			for k := range casesPerVariant {
				cases = append(cases, all[k*(len(all)-1)/(casesPerVariant-1)])
			}
		}
	}
	return slices.Compact(cases), tooLarge
}

// launched returns the entries whose kernels ran and ended, on the first device of the checker's API.
func (c checker) launched(entries []*entry) []*entry {
	var ran []*entry
	for _, e := range entries {
		ended := slices.Contains([]results.Status{results.OK, results.Wrong, results.Fault}, e.Row.Status)
		sameDevice := ran == nil || e.Device.ID == ran[0].Device.ID
		if e.Device.API == c.api && ended && sameDevice {
			ran = append(ran, e)
		}
	}
	return ran
}

func (e *entry) failed() bool { return e.Row.Status.Failed() }

func (e *entry) small() bool {
	device := e.Device
	device.ComputeUnits = 1 // as a simulator has; a launch that grows with them costs a real card nothing more
	job, err := e.Workload.Describe(e.Case, device)
	if err != nil {
		return false
	}
	var bytes, items float64
	for _, b := range job.Buffers {
		bytes += float64(b.Bytes())
	}
	for _, step := range job.Steps {
		items += float64(step.Geometry.Launched().Product())
	}
	return bytes <= smallBytes && items <= smallItems && job.Flops <= smallFlops
}
