package check

import (
	"context"
	"math"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// runSimulators uses each API's simulator as a checker of the cases that ran on hardware.
func (h *hunt) runSimulators(ctx context.Context) {
	for _, b := range backend.Registered() {
		// It samples a case that is too large, so it can take any.
		c := checker{Checker: backend.Checker{OwnDevice: true, Capacity: math.Inf(1)}, api: b.API()}
		entries := c.launched(h.bySize)
		if _, simulates := b.(backend.SimulatingBackend); !simulates || len(entries) == 0 || h.options.NoCheckers {
			continue
		}
		present, err := h.session.Inventory(ctx, c.api)
		if err != nil {
			return // the context has ended, or what follows will meet it too
		}
		device := present.Simulators[0]
		if device.Problem != "" {
			h.note("%s could not check %s: %s", diagnose.Simulator, c.api.Title(), device.Problem)
			continue
		}
		h.runSimulator(ctx, device, c.choose(entries))
	}
}

func (h *hunt) runSimulator(ctx context.Context, device backend.Info, chosen choice) {
	finished := map[string]bool{} // kernels that are caught, or that it cannot run
	var whole, sampled int
	complete := true
	for _, e := range slices.Concat(chosen.failing, chosen.passing) {
		if e.passed() && finished[e.kernel()] {
			continue
		}
		outcome, err := h.simulate(ctx, e, device)
		if err != nil {
			h.note("%s could not run %s: %v", diagnose.Simulator, e.Row.Case(), err)
			return
		}
		seen := outcome.Simulation
		switch {
		case seen != nil && seen.Sampled:
			sampled++
		case cutShort(outcome) && e.passed(), seen == nil, outcome.Row.Status == results.Skipped:
			h.note("%s could not run %s: %s", diagnose.Simulator, e.Row.Case(), outcome.Row.Message)
			finished[e.kernel()] = true
			complete = false
		default:
			whole++
		}
		if seen != nil && h.addSightings(e, outcome) {
			finished[e.kernel()] = true
		}
	}
	h.simulated[device.API] = complete
	if whole > 0 {
		h.note("%s was run on %s", diagnose.Simulator, units.Count(whole, "case"))
	}
	if sampled > 0 {
		h.note("%s was run on a sample of the groups of %s past its limit",
			diagnose.Simulator, units.Count(sampled, "case"))
	}
}

// simulate launches an entry's case once on a simulator. If it must be sampled, that starts where it went wrong.
func (h *hunt) simulate(ctx context.Context, e *entry, device backend.Info) (bench.Outcome, error) {
	settings := bench.Settings{Checker: true, Memory: h.options.Settings.Memory, Instructions: rationPerCase}
	if e.passed() {
		settings.Instructions = h.rations.next(e.Trial)
	}
	var suspects []backend.Element
	for _, m := range e.Mistakes {
		if m.Buffer != "" {
			suspects = append(suspects,
				backend.Element{Index: m.First, Length: m.Length}, backend.Element{Index: m.Last, Length: m.Length})
		}
	}
	copy(settings.Suspects[:], suspects)
	trial := e.Trial
	trial.Device = device
	outcomes, err := h.session.Measure(ctx, settings, trial)
	if err != nil {
		return bench.Outcome{}, err
	}
	h.rations.charge(trial, outcomes[0])
	return outcomes[0], nil
}

// addSightings adds to an entry what a simulator saw of its case, and reports whether that has a mistake.
func (h *hunt) addSightings(e *entry, simulated bench.Outcome) bool {
	seen := simulated.Simulation
	caught := e.convict(evidence(seen.Mistakes))
	if e.failed() {
		for _, cause := range seen.Causes {
			e.AddCause(cause)
		}
		if simulated.Row.Status == e.Row.Status && cutShort(simulated) {
			e.AddCause(firstSentence(simulated.Row.Message))
		}
	}
	for _, text := range seen.Notes {
		e.Row.Note(text)
	}
	e.Simulation = seen
	return caught
}
