package hardware

import (
	"math/rand/v2"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/backendtest"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/check"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func simulator(t testing.TB) backend.Info {
	t.Helper()
	all, err := inventory()
	ok(t, err)
	groups, err := all.Select(bench.Choice{Devices: []string{"sim"}})
	if err != nil {
		testenv.Missing(t, "NVRTC")
	}
	return groups[0][0]
}

func TestTheSimulatorIsADevice(t *testing.T) {
	d := simulator(t)
	backendtest.Run(t, d.API.Backend(), d.Index)
}

func TestEveryVariantIsRightOnTheSimulator(t *testing.T) {
	devices := []backend.Info{simulator(t)}
	if *needGPU {
		devices = append(devices, card(t)[0])
	}
	s := newSession(t)
	eachVariant(t, func(t *testing.T, w *workload.Workload, v workload.Variant, random *rand.Rand) {
		sweep := awkward(w, v, random)
		if w.Name == "voronoi" || w.Name == "moveout" { // whose last size takes seconds
			sweep.Sizes = sweep.Sizes[:3]
		}
		for _, r := range measure(t, s, devices, untimed, sweep) {
			expect(t, r, "ok []")
			if r.Reference == results.NoReference && w.Name != "launch" {
				t.Errorf("%s has no reference", r.Case())
			}
			if r.Baseline != "" && r.Parity != results.Exact && w.Name != "launch" {
				t.Errorf("%s on the card has parity %s with the simulator", r.Case(), r.Parity)
			}
		}
	})
}

func TestExamplesAgreeOnTheSimulator(t *testing.T) {
	other := card(t)[len(card(t))-1]
	var sweeps []bench.Sweep
	for _, path := range soundExamples(t) {
		sweep := bench.Sweep{Workload: load(t, path)}
		sweep.Sizes = sweep.SizesFor([]backend.Info{other})[:1]
		for _, v := range sweep.SelectedVariants() {
			sweep.Variants, sweep.Locals = []string{v.Name}, v.DefaultLocals()[:1]
			sweeps = append(sweeps, sweep)
		}
	}
	for _, r := range runCheck(t, []backend.Info{simulator(t), other}, check.Options{NoCheckers: true}, sweeps...).Rows {
		expect(t, r, "ok []")
		if agrees := r.Parity == results.Exact || r.Parity == results.Close; r.Device == other.ID && !agrees {
			t.Errorf("%s has parity %q with the simulator", r.Case(), r.Parity)
		}
	}
}
