package hardware

import (
	"math"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

const spinText = portable + `
KERNEL spin(void) {
    unsigned start, now;
    asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(start));
    do asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(now));
    while (now - start < 10000);
}`

// spin waits for 10 µs on the nanosecond clock of NVIDIA's cards.
var spin = register(&workload.Workload{
	Name: "spin", Variants: []workload.Variant{{Name: "only", Locals: []backend.Dims{{1}}}},
	Describe: func(c workload.Case, _ backend.Info) (*workload.Job, error) {
		return &workload.Job{Steps: []workload.Step{{
			Kernel:   "spin",
			Geometry: backend.Geometry{Global: c.Local, Local: c.Local},
			Source:   &backend.Source{Name: "spin", Text: spinText},
		}}}, nil
	},
})

// spinTolerance is in µs. An H100 gives 9.95 to 10.05. Other cards' clocks may move only in steps of about 1 µs.
func spinTolerance(device backend.Info) float64 {
	if device.Arch == 90 {
		return 0.25
	}
	return 1.5
}

// On any other device, backendtest holds the timer against the host's clock.
func TestTenMicrosecondsAreTimedAsTen(t *testing.T) {
	devices := card(t)
	if devices[0].Arch == 0 {
		t.Skip("it needs an NVIDIA card")
	}
	s := newSession(t)
	tolerance := spinTolerance(devices[0])
	for _, cache := range []bench.Cache{bench.Cold, bench.Warm} {
		for _, r := range measure(t, s, devices, bench.Settings{Cache: cache}, bench.Sweep{Workload: spin}) {
			expect(t, r, "ok []")
			if got := r.MedianUS.Value - r.FloorUS.Value; math.Abs(got-10) > tolerance {
				t.Errorf("%s, %s: the median less the floor is %.2f µs, not 10 ± %g", r.Device, cache, got, tolerance)
			}
		}
	}
}

// BenchmarkSpin reports the median less the floor, for a kernel that takes 10 µs.
func BenchmarkSpin(b *testing.B) {
	if card(b)[0].Arch == 0 {
		b.Skip("it needs an NVIDIA card")
	}
	s := newSession(b)
	for b.Loop() {
		for _, cache := range []bench.Cache{bench.Cold, bench.Warm} {
			for _, r := range measure(b, s, card(b), bench.Settings{Cache: cache}, bench.Sweep{Workload: spin}) {
				expect(b, r, "ok []")
				b.ReportMetric(r.MedianUS.Value-r.FloorUS.Value, r.Backend+"-"+r.Cache+"-µs")
			}
		}
	}
}

// BenchmarkVerdicts compares a device with itself 100 times: on the same triad, and on one with 5% more to do.
func BenchmarkVerdicts(b *testing.B) {
	const n = 1 << 24
	s := newSession(b)
	for b.Loop() {
		for _, d := range card(b) {
			plan, err := bench.Plan([]backend.Info{d}, bench.Sweep{
				Workload: builtin.Find("triad"), Variants: []string{"naive"},
				Sizes: []backend.Dims{{n}, {n * 105 / 100}}, Locals: sizes(b, "256"),
			})
			ok(b, err)
			verdicts := func(other bench.Trial) map[results.Verdict]float64 {
				counts := map[results.Verdict]float64{}
				for range 100 {
					outcomes, err := s.Measure(b.Context(), bench.Settings{}, plan[0][0], other)
					ok(b, err)
					counts[outcomes[1].Row.Verdict]++
				}
				return counts
			}
			same := verdicts(plan[0][0])
			b.ReportMetric(same[results.Faster]+same[results.Slower], string(d.API)+"-false-alarms")
			b.ReportMetric(verdicts(plan[1][0])[results.Slower], string(d.API)+"-slowdowns-found")
		}
	}
}
