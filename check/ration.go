package check

import (
	"context"
	"slices"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
)

// A simulator that nobody asked for must leave a check quick.
// These count instructions, so every machine checks the same.
const (
	rationPerCase   = 4_000_000
	rationPerKernel = 16_000_000
	leastRation     = 200_000 // for a case whose kernel has used up its own
)

// rations holds the instructions that a simulator has executed of each variant.
type rations map[variantKey]int64

type variantKey struct{ workload, variant string }

func variantOf(t bench.Trial) variantKey {
	return variantKey{workload: t.Workload.Name, variant: t.Case.Variant}
}

// next returns the [bench.Settings.Instructions] for a trial.
func (r rations) next(t bench.Trial) int64 {
	return min(max(rationPerKernel-r[variantOf(t)], leastRation), rationPerCase)
}

// started reports whether a case of the trial's variant has been simulated.
func (r rations) started(t bench.Trial) bool {
	_, started := r[variantOf(t)]
	return started
}

func (r rations) charge(t bench.Trial, o bench.Outcome) {
	if o.Simulation != nil {
		r[variantOf(t)] += o.Simulation.Instructions
	}
}

// measure verifies a case's trials, with a simulator among them on its ration.
//
// All that the timeout allows goes to the smallest case of each variant, so that some values are judged,
// to one that was added for its size, and to the first whose sample shows a broken index.
func (h *hunt) measure(ctx context.Context, full bench.Settings, trials []bench.Trial) ([]bench.Outcome, error) {
	t := trials[0]
	if h.options.Ration && !t.Awkward { // a block that outlasts the limit at this size may be long, and not endless
		full.Instructions = bench.InstructionsFor(full.Timeout)
	}
	settings := full
	rationed := h.options.Ration && h.rations.started(t) && !triesFloats(t)
	if rationed {
		settings.Instructions = h.rations.next(t)
	}
	outcomes, err := h.session.Measure(ctx, settings, trials...)
	if rationed && !h.indulged[variantOf(t)] && slices.ContainsFunc(outcomes, leavesSuspicion) {
		h.indulged[variantOf(t)] = true
		outcomes, err = h.session.Measure(ctx, full, trials...)
	}
	for _, outcome := range outcomes {
		h.rations.charge(t, outcome)
	}
	return outcomes, err
}

// leavesSuspicion reports whether a sample showed no mistake, but what may cause one.
func leavesSuspicion(o bench.Outcome) bool {
	return o.Row.Status == results.Skipped && o.Simulation != nil && len(o.Simulation.Causes) > 0
}
