package plan

import (
	"cmp"
	"slices"

	"github.com/twinbench/twinbench/backend"
)

// Deal returns the shard of each case, given their costs. The costliest
// case is dealt first, each to the shard that has least so far.
func Deal(costs []float64, shards int) []int {
	order := make([]int, len(costs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b], costs[a]) })
	loads := make([]float64, min(shards, len(costs)))
	dealt := make([]int, len(costs))
	for _, i := range order {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += costs[i]
		dealt[i] = lightest
	}
	return dealt
}

// Cost returns rough seconds: a fixed part for compiling and sampling, and parts for the buffers and the arithmetic.
// It describes the case for a stand-in device, so that the nodes of a cluster deal alike although they differ.
func (t Trial) Cost() float64 {
	device := backend.Info{
		API: t.Device.API, Kind: backend.GPU, ComputeUnits: 64, LocalMemBytes: 48 << 10,
		Float64: true, StrictMath: true,
	}
	cost := 0.1
	job, err := t.Workload.Describe(t.Case, device)
	if err != nil {
		return cost
	}
	for _, b := range job.Buffers {
		cost += float64(b.Bytes()) / 5e9
	}
	return cost + job.Flops/1e11
}
