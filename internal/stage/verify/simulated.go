package verify

import (
	"slices"
	"time"

	"github.com/twinbench/twinbench/internal/stage/load"
)

// A simulator gives the same result every time, and sees for itself a read of poison or outside a buffer.
// So a job is launched there again only to tell poison that is left from a value.

// simulatedTimeout only guards against a broken simulator. [Options.Limit] is what ends a long launch.
const simulatedTimeout = 15 * time.Minute

func (v *Verifier) simulated() bool { return v.job.Device.Simulator() != nil }

// timeout returns the longest that one launch may take.
func (v *Verifier) timeout() time.Duration {
	if v.simulated() {
		return max(simulatedTimeout, 10*v.options.Timeout)
	}
	return v.options.Timeout
}

// renewLimit gives a simulator its limit for one launch of the job.
func (v *Verifier) renewLimit() {
	if v.simulated() {
		v.job.Device.Simulator().Limit(v.options.Limit)
	}
}

// poisonIsLeft reports whether the host may have read poison: in an output, or for a loop's condition.
func (v *Verifier) poisonIsLeft() bool {
	return slices.ContainsFunc(v.job.Buffers, func(b *load.Buffer) bool {
		mayBeRead := b.Output() || v.job.Description.Flow != nil
		return mayBeRead && v.job.Device.Simulator().HasPoison(b.Memory)
	})
}

// simulatedPasses is [Verifier.Passes] on a simulator.
func (v *Verifier) simulatedPasses() int {
	if v.poisonIsLeft() {
		return 1
	}
	return 0
}
