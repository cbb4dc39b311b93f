package check

import (
	"github.com/twinbench/twinbench/bench"
)

// A simulator that nobody asked for must leave a check quick. These count instructions, so every machine checks the same.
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

// rationed returns the settings for a case. The smallest of each variant has all that the timeout allows,
// so that some values are judged, and so has one that was added for its size.
func (h *hunt) rationed(settings bench.Settings, t bench.Trial) bench.Settings {
	if h.options.Ration && h.rations.started(t) && !triesFloats(t) {
		settings.Instructions = h.rations.next(t)
	}
	return settings
}
