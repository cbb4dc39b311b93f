package tune

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/workload/manifest"
)

// hugeSpace writes a manifest of 10^7 combinations with constraints.
func hugeSpace(t testing.TB) string {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"k.cl": "kernel void k(global int *y) { y[get_global_id(0)] = 1; }",
		"k.yaml": `opencl: k.cl
global: 64
local: 64
args: {name: y, type: int, count: 64, expect: 1}
params: {A: "1..10:1", B: "1..10:1", C: "1..10:1", D: "1..10:1", E: "1..10:1", F: "1..10:1", G: "1..10:1"}
constraints: ["A*B <= 50", "(C+D) % 2 == 0", "E >= F"]`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "k.yaml")
}

func startSearch(t testing.TB, path string) *tuning {
	w, err := manifest.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	tuner := &Tuner{Record: bench.NewRecord(nil)}
	r := run{Tuner: tuner, devices: []backend.Info{{API: backend.OpenCL}}, sweep: bench.Sweep{Workload: w}}
	c, err := r.newContest(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return c.tunings[0]
}

func TestAHugeSpaceStartsAtItsDefaultAndKeepsItsConstraints(t *testing.T) {
	tn := startSearch(t, hugeSpace(t))
	seen := map[string]bool{}
	if tn.points.Combinations() != 1e7 || tn.search.evalsLeft != DefaultEvals {
		t.Fatalf("%d evaluations of %d combinations", tn.search.evalsLeft, tn.points.Combinations())
	}
	for i := range 40 {
		p := tn.search.next(1)[0]
		params := tn.trial(p).Case.Params
		of := func(name string) int { n, _ := strconv.Atoi(params.Get(name)); return n }
		if i == 0 && params.String() != "A=1 B=1 C=1 D=1 E=1 F=1 G=1" {
			t.Errorf("it starts at %s", params)
		}
		if seen[params.String()] || of("A")*of("B") > 50 || (of("C")+of("D"))%2 != 0 || of("E") < of("F") {
			t.Errorf("%s was tried before, or breaks a constraint", params)
		}
		seen[params.String()] = true
		tn.search.strategy.Tell(p, 1/float64(of("A")*of("B")+of("F"))) // which draws the search towards what is refused
	}
}

// BenchmarkStart reads a manifest of 10^7 combinations, and searches it until the model has made its first choices.
func BenchmarkStart(b *testing.B) {
	path := hugeSpace(b)
	b.ReportAllocs()
	for b.Loop() {
		tn := startSearch(b, path)
		for i := range 20 {
			tn.search.strategy.Tell(tn.search.next(1)[0], float64(1+i%7))
		}
	}
}
