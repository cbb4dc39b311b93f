package bench

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/workload"
)

// Shard is one of several processes' share of a plan. The zero value is the whole.
type Shard struct{ Index, Count int }

// ParseShard reads I/N, with I from 0.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > workload.MaxCases {
		return Shard{}, fmt.Errorf("shard %q is not I/N with I from 0 to N-1, such as 0/4", text)
	}
	return Shard{Index: index, Count: count}, nil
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
func (s Shard) Of(cases [][]Trial) [][]Trial {
	if s.Count <= 1 {
		return cases
	}
	costs := make([]float64, len(cases))
	for i, trials := range cases {
		costs[i] = plan.Trial(trials[0]).Cost()
	}
	var share [][]Trial
	for i, shard := range plan.Deal(costs, s.Count) {
		if shard == s.Index {
			share = append(share, cases[i])
		}
	}
	return share
}
