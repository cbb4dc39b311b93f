package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func spell(mistakes []Mistake) string {
	var parts []string
	for _, m := range mistakes {
		parts = append(parts, fmt.Sprintf("%s: %s", m.Finding, m))
	}
	return strings.Join(parts, " | ")
}

var two = observation.Elements{Buffer: "y", Length: 10, Count: 2, First: 3, Last: 4, Expected: "1", Actual: "5"}

func TestWrongValuesAreNamedByWhatChangesThem(t *testing.T) {
	const values = ", first at index 3 (expected 1, got 5)"
	precedent := &observation.Precedent{Case: workload.Case{Variant: "v", Local: backend.Dims{32}}, Device: backend.Info{ID: "cuda:0"}}
	for _, c := range []struct {
		output      observation.Output
		afterTiming bool
		want        string
	}{
		{observation.Output{}, false, ""},
		{observation.Output{Wrong: two}, false, "wrong_value: y[10]: 2 elements wrong" + values},
		{observation.Output{Unwritten: two, ChangesWithPoison: true}, false, "unwritten_output: y[10]: 2 elements never written" + values},
		{observation.Output{Wrong: two, ChangesAlone: true, ChangesWithGuards: true}, false,
			"unstable: y[10]: 2 elements different from one run to the next" + values},
		{observation.Output{Wrong: two, ChangesWithGuards: true}, false,
			"out_of_bounds_read: y[10]: 2 elements computed from memory outside a buffer" + values},
		{observation.Output{Wrong: two, ChangesWithPoison: true}, true,
			"wrong_value: y[10]: 2 elements wrong" + values + ": the result depends on what an output or scratch buffer held before the launch"},
		{observation.Output{Wrong: two, ChangesWithPoison: true, Partial: true}, false, "wrong_value: y[10]: 2 elements wrong" + values},
		{observation.Output{Wrong: two}, true,
			"unstable: y[10]: 2 elements different from one run to the next" + values + ": the first launch gave another result"},
		{observation.Output{Wrong: two, Precedent: precedent}, false,
			"wrong_value: y[10]: 2 elements wrong" + values + ": it differs from v local 32 on cuda:0, and with no reference either may be at fault"},
	} {
		verdict := Verification(observation.Verification{AfterTiming: c.afterTiming, Outputs: []observation.Output{c.output}})
		if got := spell(verdict.Mistakes); got != c.want || (verdict.Against != nil) != (c.output.Precedent != nil) {
			t.Errorf("%+v:\n got %s\nwant %s", c.output, got, c.want)
		}
	}
}

func TestADisagreementBlamesBothUnlessOneIsConvicted(t *testing.T) {
	parity := two
	convicted := Verdict{Mistakes: []Mistake{{Finding: results.UnwrittenOutput}}}
	ofTrial, ofBaseline := Disagreement(parity, Side{Device: "b"}, Side{Device: "a"})
	if !strings.Contains(spell(ofTrial), "(expected 1, got 5): it differs from a,") ||
		!strings.Contains(spell(ofBaseline), "(expected 5, got 1): it differs from b,") {
		t.Errorf("got %v and %v", ofTrial, ofBaseline)
	}
	if ofTrial, ofBaseline = Disagreement(parity, Side{Verdict: convicted}, Side{}); ofTrial != nil || ofBaseline != nil {
		t.Errorf("beside a convicted trial: %v and %v", ofTrial, ofBaseline)
	}
}

func TestAccessesAreGivenTheirBuffers(t *testing.T) {
	job := &workload.Job{Buffers: []workload.Buffer{
		{Name: "x", Type: workload.TypeOf[float32](), Count: 10}, {Name: "y", Type: workload.TypeOf[float64](), Count: 10},
	}}
	read := func(address uint64) backend.Access {
		return backend.Access{Hazard: backend.InvalidRead, What: "a read", Places: []string{"k.cu:4"}, Address: address}
	}
	accesses := []backend.Access{read(0x1028), read(0x102c), read(0x8ffc), {Hazard: backend.DataRace, What: "a race"}}
	const want = "out_of_bounds_read: x[10]: 2 elements read outside it, first at index 10: it saw a read at k.cu:4 | " +
		"out_of_bounds_read: y[10]: 1 element read outside it, first at index -1: it saw a read at k.cu:4 | race: it saw a race"
	if got := spell(Accesses(backend.Checker{Name: "it", Margin: 64}, accesses, job, map[string]uint64{"x": 0x1000, "y": 0x9000})); got != want {
		t.Errorf("got %s", got)
	}
}
