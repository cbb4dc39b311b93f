package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// Shard is one of several processes' share of a plan. The zero value is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads I/N, with I from 0.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, err1 := strconv.Atoi(index)
	n, err2 := strconv.Atoi(count)
	if err1 != nil || err2 != nil || i < 0 || i >= n || n > workload.MaxCases {
		return Shard{}, fmt.Errorf("shard %q is not I/N with I from 0 to N-1, such as 0/4", text)
	}
	return Shard{i, n}, nil
}

// String spells the shard as I/N, and the whole as "".
func (s Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Of returns the shard's cases, in their order. The costliest case is dealt first, each to the shard that has
// least so far. Cost is judged from descriptions alone, so that every process deals alike without asking another.
func (s Shard) Of(plan [][]Trial) [][]Trial {
	if s.Count <= 1 {
		return plan
	}
	costs, order := make([]float64, len(plan)), make([]int, len(plan))
	for i, trials := range plan {
		costs[i], order[i] = expectedCost(trials[0]), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	loads, mine := make([]float64, min(s.Count, len(plan))), make([]bool, len(plan))
	for _, i := range order {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += costs[i]
		mine[i] = lightest == s.Index
	}
	var share [][]Trial
	for i, trials := range plan {
		if mine[i] {
			share = append(share, trials)
		}
	}
	return share
}

// expectedCost returns rough seconds: a fixed part for compiling and sampling, and parts for the buffers and the arithmetic.
// It describes the case for a stand-in device, because the nodes of a cluster differ.
func expectedCost(t Trial) float64 {
	device := standInDevice
	device.API = t.Device.API
	cost := 0.1
	if job, err := t.Workload.Describe(t.Case, device); err == nil {
		for _, b := range job.Buffers {
			cost += float64(b.Bytes()) / 5e9
		}
		cost += job.Flops / 1e11
	}
	return cost
}

var standInDevice = backend.Info{Kind: backend.GPU, ComputeUnits: 64, LocalMemBytes: 48 << 10, Float64: true, StrictMath: true}
