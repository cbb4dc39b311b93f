// Package profile runs the PTX that a card's compilers made of a job on the simulator, and counts what executes.
package profile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/workload"
)

// The limits of a profile.
const (
	maxBytes        = 4 << 30 // of the job's buffers
	maxBlocks       = 1024    // of a launch
	maxInstructions = 8e6     // of a launch, each counted once for a warp
)

// Code is a compiled kernel.
type Code struct {
	Assembly string // PTX
	Symbol   string
}

// Profile is what some blocks of a kernel's first launch executed.
type Profile struct {
	Counts          []sim.Count
	Sampled, Blocks int64

	// Partial means that an earlier kernel ran only in part, so this one may have read other values than on a card.
	Partial bool
}

// Scale returns the factor from the counts to those of the whole launch.
func (p Profile) Scale() float64 { return float64(p.Blocks) / float64(p.Sampled) }

// Run profiles each kernel of a job, given their code by name. After an error, it returns the profiles so far.
func Run(
	ctx context.Context, job *workload.Job, language backend.Language, code map[string]Code,
) (map[string]Profile, error) {
	profiles := map[string]Profile{}
	m, err := newMachine(job, language)
	if err != nil {
		return profiles, err
	}
	partial := false
	for _, step := range job.Steps {
		if _, done := profiles[step.Kernel]; done || step.Transfer != nil {
			partial = true
			continue
		}
		kernel, launch, err := m.prepare(step, code[step.Kernel])
		if err != nil {
			return profiles, err
		}
		p, err := sample(ctx, kernel, launch, step.Geometry.Groups().Product())
		if err != nil {
			return profiles, fmt.Errorf("%s: %w", step.Kernel, err)
		}
		p.Partial = partial
		partial = partial || p.Sampled < p.Blocks
		profiles[step.Kernel] = p
	}
	return profiles, nil
}

// sample runs as many of a launch's blocks as the limits allow.
func sample(ctx context.Context, kernel *sim.Kernel, launch sim.Launch, blocks int64) (Profile, error) {
	launch.Count = true
	launch.Budget = maxInstructions
	for count := min(blocks, maxBlocks); ; {
		if count < blocks {
			launch.Blocks = spread(count, blocks)
		}
		result, err := kernel.Run(ctx, launch)
		over, isOver := errors.AsType[*sim.BudgetError](err)
		switch {
		case !isOver:
			return Profile{Counts: result.Counts, Sampled: count, Blocks: blocks}, err
		case count == 1:
			return Profile{}, fmt.Errorf("one group runs more than %s", units.Count(launch.Budget, "instruction"))
		}
		// A power of two makes it likely that both APIs' kernels are counted on the same blocks.
		affordable := min(count/2, count*launch.Budget/max(over.Projected, 1))
		count = 1 << (bits.Len64(uint64(affordable|1)) - 1)
	}
}

// spread returns one block from each of count equal parts of a grid. Its place in the
// part moves on by the golden ratio, so that the sample falls in step with no row of the grid.
func spread(count, blocks int64) []int64 {
	chosen := make([]int64, count)
	for i := range chosen {
		_, within := math.Modf(0.5 + float64(i)*math.Phi)
		part := float64(blocks) / float64(count)
		first, end := int64(float64(i)*part), int64(float64(i+1)*part)
		chosen[i] = min(first+int64(within*float64(end-first)), blocks-1)
	}
	return slices.Compact(chosen)
}
