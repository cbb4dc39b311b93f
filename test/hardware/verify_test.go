package hardware

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// faults lists what the kernel below can be told to do. The choice is an argument, so it is compiled once.
var faults = []string{"none", "one", "tail", "nan", "near", "after", "before", "read", "input", "wild", "endless", "syntax", "late"}

const plantedText = portable + `
KERNEL twice(int n, int fault, GLOBAL float *in, GLOBAL float *out, GLOBAL volatile int *launches) {
    long i = ITEM;
    if (i >= n || (fault == 2 && i >= n - 32)) return;
    out[i] = 2 * in[i];
    if (i != 77) return;
    if (fault == 1) out[i] += 1;
    if (fault == 3) out[i] = (in[i] - in[i]) / (in[i] - in[i]);
    if (fault == 4) out[i] *= 1 + 0x1p-22f;
    if (fault == 5) out[n + 2] = 1;
    if (fault == 6) out[-1] = 1;
    if (fault == 7) out[i] += in[n];
    if (fault == 8) in[i] = -1;
    if (fault == 9) out[(long)n << 34] = 1;
    if (fault == 10) for (*launches = 0; *launches == 0;) {}
    if (fault == 12 && *launches != -1) out[i] += 1;
}`

// planted doubles numbers, with a fault on every device or on the one named.
var planted = register(&workload.Workload{
	Name: "planted", Axes: []string{"n"},
	Variants: []workload.Variant{{Name: "only", Locals: []backend.Dims{{64}}, Params: []workload.Param{
		{Name: "fault", Values: faults}, {Name: "on", Values: []string{"all"}, Open: true}, {Name: "reference", Values: []string{"yes", "no"}}}}},
	Describe: func(c workload.Case, d backend.Info) (*workload.Job, error) {
		n, fault := c.Size[0], slices.Index(faults, c.Params.Get("fault"))
		if on := c.Params.Get("on"); on != "all" && on != d.ID {
			fault = 0
		}
		source := &backend.Source{Name: "planted", Text: plantedText}
		if faults[fault] == "syntax" {
			source.Text += " nonsense"
		}
		// Element 999 should be 0, which an output that starts as zeros would pass unwritten.
		out := workload.Output("out", n, workload.Tolerance{Rel: 1e-6}, func(i int64) float32 { return float32(2 * (999 - i%1000)) })
		if c.Params.Get("reference") == "no" {
			out.Expect = nil
		}
		return &workload.Job{
			Key: c.Params.Get("reference"),
			Buffers: []workload.Buffer{workload.Input("in", n, func(i int64) float32 { return float32(999 - i%1000) }), out,
				{Name: "launches", Type: workload.TypeOf[int32](), Count: 1, Role: workload.Scratch}},
			Steps: []workload.Step{{Source: source, Kernel: "twice", Geometry: backend.Geometry{Global: c.Size, Local: c.Local}, Args: []workload.Arg{
				workload.ScalarArg(int32(n)), workload.ScalarArg(int32(fault)), workload.BufferArg("in"), workload.BufferArg("out"), workload.BufferArg("launches")}}},
			Bytes: 8 * float64(n),
		}, nil
	},
})

func plant(t testing.TB, size string, params ...string) bench.Sweep {
	sweep := bench.Sweep{Workload: planted, Sizes: sizes(t, size), Params: map[string][]string{}}
	for i := 0; i < len(params); i += 2 {
		sweep.Params[params[i]] = append(sweep.Params[params[i]], params[i+1])
	}
	return sweep
}

// The larger size is compared on the device, once a sound case has passed on the host.
func TestPlantedFaultsAreFound(t *testing.T) {
	s := newSession(t)
	for _, n := range []int{1000, 1_000_000} {
		for _, c := range [][]string{
			{"none", "ok []"}, {"near", "ok []"},
			{"one", "wrong [wrong_value]", "1 element wrong, first at index 77 (expected 1844, got 1845)"},
			{"tail", "wrong [unwritten_output]", fmt.Sprint("32 elements never written, first at index ", n-32)},
			{"nan", "wrong [wrong_value]", "got NaN"},
			{"read", "wrong [out_of_bounds_read]", "index 77"},
			{"late", "wrong [wrong_value]", "depends on what an output or scratch buffer held"},
			{"input", "input_modified", "(expected 922, got -1)"},
			{"none", "ok []"},
		} {
			for _, r := range measure(t, s, card(t), brief, plant(t, fmt.Sprint(n), "fault", c[0])) {
				expect(t, r, c[1:]...)
				if r.MedianUS.Valid != (r.Status == results.OK) {
					t.Errorf("%s is %s, and its time is %v", r.Case(), r.Status, r.MedianUS)
				}
				if c[0] == "near" && (r.Reference != results.Close || r.MaxULP.Value != 4) {
					t.Errorf("%s is %s by %v ULP", r.Case(), r.Reference, r.MaxULP)
				}
			}
		}
	}
}

func TestParityAndRatio(t *testing.T) {
	s, devices := newSession(t), pair(t)
	for _, c := range []struct {
		fault, reference string
		parity           results.Agreement
		first, second    results.Status
	}{
		{"none", "yes", results.Exact, results.OK, results.OK},
		{"near", "yes", results.Close, results.OK, results.OK},
		{"one", "yes", results.Mismatch, results.OK, results.Wrong},
		{"near", "no", results.Close, results.OK, results.OK},
		{"one", "no", results.Mismatch, results.Wrong, results.Wrong},
	} {
		rows := measure(t, s, devices, brief, plant(t, "100000", "fault", c.fault, "reference", c.reference, "on", devices[1].ID))
		base, other := rows[0], rows[1]
		if base.Status != c.first || other.Status != c.second || other.Parity != c.parity || other.Baseline != base.Device ||
			base.Parity != "" || base.Ratio.Valid || (other.Reference == results.NoReference) != (c.reference == "no") {
			t.Errorf("%+v gave\n%+v\n%+v", c, base, other)
		}
		if ratio := other.RatioEstimate(); ratio.Bounded != other.Timed() || ratio.Low > ratio.Value || ratio.Value > ratio.High {
			t.Errorf("%+v gave the ratio %+v", c, ratio)
		}
	}
}

func TestBuffersThatFitOnlySinglyGetParityButNoVerdict(t *testing.T) {
	settings := brief
	settings.Memory = 12 << 20
	rows := measure(t, newSession(t), pair(t), settings, plant(t, "1M,2M"))
	if r := rows[1]; !r.Timed() || r.Parity != results.Exact || r.Verdict != "" {
		t.Errorf("got %+v", r)
	}
	expect(t, rows[2], "skipped", "in 8.12 MiB + out 8.12 MiB + launches 128 KiB = 16.4 MiB, over the 12.0 MiB")
}

func TestRunInThisProcess(t *testing.T) {
	card(t)
	rows, err := bench.Run(t.Context(), plant(t, "1000"), bench.Choice{}, bench.Settings{Samples: 13, Cache: bench.Cold})
	ok(t, err)
	if r := rows[0]; r.Samples.Value != 13 || len(r.RoundMediansUS) != 6 || !r.FloorUS.Valid || r.Cache != "cold" || r.GBPerS.Value != 8000/r.MedianUS.Value/1e3 {
		t.Errorf("got %+v", r)
	}
}
