package match

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// Pairs whose lanes have few values, and so trade places when they are rounded, are shuffled; then one is spoilt.
func TestAnyOrderPairsRoundedElements(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rule := Rule{Type: workload.Vector(workload.Float, 2), Tolerance: workload.Tolerance{Rel: 1e-5}}
	for range 50 {
		var want, got []float32
		for range 500 {
			want = append(want, float32(1+random.IntN(20)), float32(1+random.IntN(20)))
		}
		for _, i := range random.Perm(500) {
			got = append(got, want[2*i]*(1+1e-6*random.Float32()), want[2*i+1]*(1-1e-6*random.Float32()))
		}
		expected := workload.Chunk{Data: backend.Bytes(want)}
		if p := rule.CompareAnyOrder(expected, backend.Bytes(got)); p.Wrong || !p.Differs {
			t.Fatalf("a shuffle gave %+v", p)
		}
		spoilt := random.Int64N(500)
		got[2*spoilt+1] += 0.5
		if p := rule.CompareAnyOrder(expected, backend.Bytes(got)); !slices.Equal(p.Extra, []int64{spoilt}) || len(p.Missing) != 1 {
			t.Fatalf("with element %d spoilt: %+v", spoilt, p)
		}
	}
}

func TestAPartialOutputMustHaveAllThatItsPrecedentWrote(t *testing.T) {
	const first, second = -1, 0x7b7b7b7b
	rule := Rule{Type: workload.TypeOf[int32](), Unwritten: new(byte(0x7b))}
	want := workload.Chunk{Data: backend.Bytes([]int32{4, 5, 6, first})}
	fewer, all := backend.Bytes([]int32{6, 4, second, second}), backend.Bytes([]int32{6, 4, 5, second})
	if p := rule.CompareAnyOrder(want, fewer); p.Wrong {
		t.Errorf("a selection of what is expected gave %+v", p)
	}
	rule.WantUnwritten = new(byte(0xff))
	if p := rule.CompareAnyOrder(want, fewer); !slices.Equal(p.Missing, []int64{1}) || rule.CompareAnyOrder(want, all).Wrong {
		t.Errorf("against a precedent: %+v", p)
	}
	if !rule.Compare(want, backend.Bytes([]int32{4, second, 6, second}), nil).Wrong {
		t.Error("in order, an element that only the precedent wrote is not missed")
	}
}
