package bench

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

func device(api backend.API, index int, name string, units int64) backend.Info {
	d := backend.Info{ID: fmt.Sprint(api, ":", index), API: api, Index: index, Name: name, UUID: name, Kind: backend.GPU, ComputeUnits: units, ClockMHz: 1}
	if name == "Xeon" {
		d.Kind, d.UUID = backend.CPU, ""
	}
	return d
}

var twoCards = Inventory{Devices: []backend.Info{
	device(backend.CUDA, 0, "Quadro", 16), device(backend.CUDA, 1, "V100", 80),
	device(backend.OpenCL, 0, "Xeon", 128), device(backend.OpenCL, 1, "V100", 80), device(backend.OpenCL, 2, "Quadro", 16),
}}

func TestSelectPairsTwinsWithCUDAFirst(t *testing.T) {
	for want, words := range map[string][]string{
		"[[cuda:1 opencl:1]]": nil, "[[cuda:0 opencl:2]]": {"opencl:2", "cuda:0"}, "[[opencl:0 cuda:1 opencl:1]]": {"cpu", "v100"},
		"[[cuda:0 opencl:2] [cuda:1 opencl:1] [opencl:0]]": {"all"},
	} {
		groups, err := twoCards.Select(Choice{Devices: words})
		ids := make([][]string, len(groups))
		for i, group := range groups {
			for _, d := range group {
				ids[i] = append(ids[i], d.ID)
			}
		}
		if got := fmt.Sprint(ids); got != want || err != nil {
			t.Errorf("%v: got %s (%v), want %s", words, got, err, want)
		}
	}
}

func TestCardsRunAtOnceAndNeverTwoOnOne(t *testing.T) {
	groups, _ := twoCards.Select(Choice{Devices: []string{"all"}})
	groups = append(groups, groups[0][1:])
	s := &Session{Worker: &Worker{}}
	var bothStarted sync.WaitGroup
	var mu sync.Mutex
	var ended []int
	bothStarted.Add(2)
	err := s.EachGroup(t.Context(), groups, func(_ context.Context, own *Session, i int) error {
		if own != s {
			bothStarted.Done()
			bothStarted.Wait()
		}
		mu.Lock()
		defer mu.Unlock()
		ended = append(ended, i)
		return nil
	})
	if err != nil || ended[0]+ended[1] != 1 || !slices.Equal(ended[2:], []int{2, 3}) {
		t.Errorf("the groups ended in the order %v (%v)", ended, err)
	}
}

func TestShardsAreWholeAndEven(t *testing.T) {
	sizes, _ := workload.ParseSizes("2^10..2^28")
	cases, err := Plan(twoCards.Devices[:2], Sweep{Workload: builtin.Find("triad"), Sizes: sizes})
	if err != nil {
		t.Fatal(err)
	}
	seen, loads := map[string]int{}, make([]float64, 5)
	for i := range loads {
		for _, trials := range (Shard{i, len(loads)}).Of(cases) {
			seen[fmt.Sprint(trials[0].Case)]++
			loads[i] += plan.Trial(trials[0]).Cost()
		}
	}
	if len(seen) != len(cases) || slices.Max(slices.Collect(maps.Values(seen))) != 1 || slices.Max(loads) > 1.05*slices.Min(loads) {
		t.Errorf("%d of %d cases, with the loads %v", len(seen), len(cases), loads)
	}
}
