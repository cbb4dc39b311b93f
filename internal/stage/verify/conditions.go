package verify

import (
	"slices"
	"time"

	"github.com/twinbench/twinbench/workload"
)

// conditions are what a verified launch finds in memory that it should not read.
// A right kernel gives the same result under all.
type conditions struct {
	poison       poison // fills outputs and scratch buffers
	secondGuards bool
}

// A poison is a byte for each type. Between them they spoil a sum, a maximum and a minimum that start from it.
type poison int

const (
	nanPoison  poison = iota // NaN, or -1
	highPoison               // huge, but finite
	lowPoison                // below any usual value
)

var (
	firstConditions  = conditions{poison: nanPoison}
	secondConditions = conditions{poison: highPoison, secondGuards: true}
	thirdConditions  = conditions{poison: lowPoison}
)

// of returns the byte that a buffer is filled with.
func (p poison) of(b workload.Buffer) byte {
	isUnsigned := func(lane workload.Lane) bool { return lane.Kind.Unsigned() }
	switch {
	case p == nanPoison:
		return 0xff
	case p == highPoison || b.Partial: // whose poison must stay apart from its values
		return 0x7b
	case slices.ContainsFunc(b.Type.Lanes, isUnsigned):
		return 0
	case b.Type.Uniform() != "" && !b.Type.Uniform().Real():
		return 0x80
	}
	return 0xfb
}

// longLaunch is the length past which a run does not spend a launch on the third poison.
const longLaunch = time.Second

// Passes returns how many times to call [Verifier.After], for so many rechecks: once
// more than that, and twice if the third poison has a buffer to fill and costs little.
func (v *Verifier) Passes(rechecks int) int {
	if v.simulated() {
		return v.simulatedPasses()
	}
	poisoned := func(b workload.Buffer) bool { return b.Fill == nil && !b.Partial }
	worthAThird := slices.ContainsFunc(v.job.Description.Buffers, poisoned) && !v.job.Blocks()
	if worthAThird && v.last.Kernels <= longLaunch {
		return max(1+rechecks, 2)
	}
	return 1 + rechecks
}

// conditionsOf returns the conditions of a pass after timing.
func conditionsOf(pass int) conditions {
	if pass == 1 {
		return thirdConditions
	}
	return secondConditions
}
