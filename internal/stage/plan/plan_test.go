package plan

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

func TestPlanningTellsItsProgressAndCanBeInterrupted(t *testing.T) {
	values := []string{"1", "2", "3", "4", "5"}
	refusing := &workload.Workload{
		Variants: []workload.Variant{{
			Locals: []backend.Dims{{8}, {16}},
			Params: []workload.Param{
				{Name: "A", Values: values, Swept: true},
				{Name: "B", Values: values, Swept: true},
			},
		}},
		Describe: func(workload.Case, backend.Info) (*workload.Job, error) { return &workload.Job{}, nil },
		Allowed:  func(workload.Case) (bool, error) { return false, nil },
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last, all int
	progress := func(done, total int) {
		last, all = done, total
		if done == 7 {
			cancel()
		}
	}
	err := Each(ctx, []backend.Info{{}}, []Sweep{{Workload: refusing}}, progress, func([]Trial) {})
	if !errors.Is(err, context.Canceled) || last != 7 || all != 50 {
		t.Errorf("it ended at %d of %d with %v", last, all, err)
	}
}

func TestEachCaseGoesToTheLightestShard(t *testing.T) {
	got := Deal([]float64{1, 5, 2, 2, 1, 3, 1}, 3)
	if want := []int{1, 0, 2, 2, 1, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
