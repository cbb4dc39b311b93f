package explain

import (
	"regexp"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// running returns a side that has executed a kernel's body, whose first line is line 4, in 4 groups of 256.
func running(t *testing.T, id, body string, us float64) Side {
	source := &backend.Source{Name: "k.cu", Text: `#define UNUSED 1.5e6
__constant__ float c[32]; __shared__ float s[1024];
extern "C" __global__ void k(float *x, float *y) { int t = threadIdx.x, i = blockIdx.x * 256 + t; float v = x[i];
` + body + "\n}"}
	options := []string{"--gpu-architecture=compute_70", "--generate-line-info"}
	out, err := testenv.NVRTC12(t).Compile(nvrtc.Input{Name: source.Name, Text: source.Text, Options: options})
	if err != nil {
		t.Fatal(err, out.Log)
	}
	geometry := backend.Geometry{Global: backend.Dims{1024}, Local: backend.Dims{256}}
	one := func(int64) float32 { return 1 }
	job := &workload.Job{
		Buffers: []workload.Buffer{workload.Input("x", 1<<15, one), workload.Input("y", 1<<15, one)},
		Steps: []workload.Step{{
			Source: source, Kernel: "k", Geometry: geometry, Args: []workload.Arg{{Buffer: "x"}, {Buffer: "y"}},
		}},
	}
	k := bench.KernelFacts{Name: "k", Geometry: geometry, Report: backend.Report{Assembly: out.PTX}, Resources: backend.Resources{Symbol: "k"}}
	row := results.Row{Status: results.OK, MedianUS: results.Of(us)}
	side := NewSide(bench.Outcome{Row: row, Kernels: []bench.KernelFacts{k}}, backend.Info{ID: id, API: backend.CUDA, UUID: "a"}, job)
	side.Count(t.Context())
	return side
}

func explained(baseline, other Side) string {
	other.Row.Baseline = baseline.Device.ID
	other.Row.Ratio = results.Of(other.Row.MedianUS.Value / baseline.Row.MedianUS.Value)
	return Text([]Side{baseline, other})
}

func TestACauseIsGivenOnlyIfItPointsTheWayTheGapDoes(t *testing.T) {
	for _, test := range []struct{ lean, costly, want string }{
		{
			"for (int j = 0; j < 32; j++) v = v * v + c[j]; y[i] = v;",
			"for (int j = 0; j < 32; j++) v = v * v + x[j]; y[i] = v;",
			`has more loads from global memory: 1056 against 32 \(97% at k.cu:4\); the other reads these from constant memory`,
		},
		{
			"atomicAdd(y + t % 4, v);",
			"int *p = (int *)y + t % 4, o; do o = *(volatile int *)p; while (atomicCAS(p, o, __float_as_int(__int_as_float(o) + v)) != o);",
			`retries a compare-and-swap \(100% at k.cu:4\) where .* against 1024 updates`,
		},
		{
			"for (int j = 0; j < 20; j++) v = v * 0.7f + 0.1f; y[i] = v;",
			"v *= (float)0.3; for (int j = 0; j < 20; j++) v = v * 0.7 + 0.1; y[i] = v;",
			`computes in float64 .*constant: 0.7 at k.cu:4, 0.1 at k.cu:4;`,
		},
		{"y[i] = v;", "y[32 * i] = v;", `has more 32-byte sectors .*over 18.0 sectors a request, against 4.0`},
		{
			"s[t] = v; __syncthreads(); y[i] = s[t % 32];",
			"s[t] = v; __syncthreads(); y[i] = s[t % 8 * 32];",
			`has more bank conflicts .*: 224 against 0`,
		},
		{
			"for (int j = 0; j < 8 * v; j++) y[0] = 0, v = x[i]; y[i] = v;",
			"for (int j = 0; j < 8 * v; j++) y[0] = 0, v = x[i]; for (int j = 0; j < (t % 32 ? 0 : 900); j++) v = v * v + 1; y[i] = v;",
			`has more instructions to run: .* of its lanes are idle`,
		},
	} {
		text := explained(running(t, "lean", test.lean, 100), running(t, "costly", test.costly, 200))
		if !regexp.MustCompile("likely cause: costly " + test.want).MatchString(text) {
			t.Errorf("want %s in\n%s", test.want, text)
		}
		text = explained(running(t, "lean", test.lean, 200), running(t, "costly", test.costly, 100))
		if !regexp.MustCompile("likely cause: nothing").MatchString(text) {
			t.Errorf("a cause points the wrong way in\n%s", text)
		}
	}
}

func TestWhatCannotBeCountedIsSaid(t *testing.T) {
	text := explained(running(t, "a", "y[i] = v;", 100), running(t, "b", `asm volatile("setmaxnreg.inc.sync.aligned.u32 64;");`, 200))
	if !regexp.MustCompile(`(?s)PTX instructions.*what b executes was not counted: .*setmaxnreg`).MatchString(text) {
		t.Error(text)
	}
}

func TestRegistersAreACauseOnlyIfGroupsHaveToWait(t *testing.T) {
	few, many := running(t, "few", "y[i] = v;", 100), running(t, "many", "y[i] = v;", 200)
	few.kernels[0].Registers, many.kernels[0].Registers = 31, 128
	for computeUnits, want := range map[int64]bool{1: true, 2: false} {
		many.Device.ComputeUnits = computeUnits
		text := explained(few, many)
		if strings.Contains(text, "many uses 128 registers against 31, so that a compute unit holds 2 groups and not 8") != want {
			t.Errorf("on %d compute units:\n%s", computeUnits, text)
		}
	}
}
