package diagnose

import (
	"slices"
	"testing"

	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func TestLoopsThatDifferBetweenDevicesAreDoubted(t *testing.T) {
	made := func(passes int64) [][]workload.Loop { return [][]workload.Loop{{{Runs: 1, Passes: passes}}} }
	want := []Doubt{{Caveat: results.UnequalPasses, Text: "cuda:0 made 1 pass and not 3, so the times are of different work"}}
	if got := UnequalLoops(made(3), made(1), "cuda:0"); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := slices.Concat(UnequalLoops(made(3), made(3), "cuda:0"), UnequalLoops(made(3), nil, "cuda:0")); got != nil {
		t.Errorf("equal passes, or none, gave %v", got)
	}
}
