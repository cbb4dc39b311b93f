package match

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/twinbench/twinbench/workload"
)

func TestExtremesRuleOutOnlyWhatDoesNotPairOff(t *testing.T) {
	rule := Rule{Type: workload.TypeOf[float32](), Tolerance: workload.Tolerance{Abs: 0.3}}
	values := []float64{0, 0.25, 1, 2, math.NaN(), math.Inf(1)}
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() []byte {
		data := make([]byte, 3*4)
		for at := 0; at < len(data); at += 4 {
			workload.Float.PutReal(data[at:], values[random.IntN(len(values))])
		}
		return data
	}
	paired, ruledOut := 0, 0
	for range 2000 {
		want, got := workload.Chunk{Data: draw()}, draw()
		pairs := !rule.CompareAnyOrder(want, got).Wrong
		may := rule.MayPairOff(want, got)
		switch {
		case pairs && !may:
			t.Fatalf("%x and %x pair off, and are ruled out", want.Data, got)
		case pairs:
			paired++
		case !may:
			ruledOut++
		}
	}
	if paired < 20 || ruledOut < 1500 {
		t.Errorf("%d paired off, and %d were ruled out", paired, ruledOut)
	}
}
