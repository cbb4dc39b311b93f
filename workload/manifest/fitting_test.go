package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/workload"
)

// loadAttributed loads a manifest whose kernels k and last have some attributes.
func loadAttributed(t *testing.T, cuda, opencl, rest string) *workload.Workload {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"k.cu":   cuda + " __global__ void k() {}\n__global__ void last() {}",
		"k.cl":   opencl + " kernel void k() {}\n__attribute__((reqd_work_group_size(7, 1, 1))) kernel void last() {}",
		"m.yaml": "{cuda: k.cu, opencl: k.cl, kernel: k, " + rest + "}",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	w, err := Load(filepath.Join(folder, "m.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// plannedLocals spells each case of a run: its parameters, and each API's local size in each step.
func plannedLocals(t *testing.T, w *workload.Workload) string {
	t.Helper()
	var cases []string
	visit := func(trials []plan.Trial) {
		text := trials[0].Case.Params.String()
		for _, trial := range trials {
			job, err := w.Describe(trial.Case, trial.Device)
			if err != nil {
				t.Fatal(err)
			}
			text += " " + string(trial.Device.API[0])
			for _, step := range job.Steps {
				text += ":" + step.Geometry.Local.String()
			}
		}
		cases = append(cases, strings.TrimSpace(text))
	}
	devices := []backend.Info{{API: backend.CUDA}, {API: backend.OpenCL}}
	if err := plan.Each(t.Context(), devices, []plan.Sweep{{Workload: w}}, func(int, int) {}, visit); err != nil {
		t.Fatal(err)
	}
	return strings.Join(cases, ", ")
}

func required(sides string) string { return "__attribute__((reqd_work_group_size(" + sides + ")))" }

func TestLocalSizesFollowTheKernelsAttributes(t *testing.T) {
	const line, plane = "global: 512", "global: [64, 64]"
	for _, test := range []struct{ cuda, opencl, rest, want string }{
		{"", "", line, "c:256 o:256, c:128 o:128, c:64 o:64"},
		{"__launch_bounds__(128)", required("96, 1, 1"), line, "c:96 o:96"},
		{"__launch_bounds__(64)", required("96, 1, 1"), line, "c:64 o:96"},
		{"__launch_bounds__(128)", required("96, 1, 1"), line + ", local: 64", "c:64 o:64"},
		{"__launch_bounds__(96, 2)", "", line, "c:96 o:96, c:64 o:64, o:256, o:128"},
		{"__launch_bounds__(512)", "", line, "c:256 o:256, c:128 o:128, c:64 o:64"},
		{"__launch_bounds__(32)", "", plane, "c:16x2 o:16x2, o:16x16, o:32x8, o:8x8"},
		{"__launch_bounds__(LOCAL_X)", required("LOCAL_X, 1, 1"), line, "c:256 o:256, c:128 o:128, c:64 o:64"},
		{"", "#define W (2 * T)\n" + required("W, T, 1"), plane + ", params: {T: [3, 4]}", "T=3 c:6x3 o:6x3, T=4 c:8x4 o:8x4"},
		{"", "#if T\n" + required("9, 1, 1") + "\n#endif\n", line + ", params: {T: [1, 0]}", "T=1 c:9 o:9, T=0 c:256 o:256"},
		{"", required("96, 1, 1"), line + ", steps: [{kernel: k}, {kernel: last}]", "c:96:7 o:96:7"},
		{
			"constexpr int most = 8 * T; __launch_bounds__(most)", "", line + ", params: {T: [6, 8]}, variants: {v: {opencl: null}}",
			"T=6 c:48, T=8 c:48, T=8 c:64",
		},
	} {
		w := loadAttributed(t, test.cuda, test.opencl, test.rest)
		if got := plannedLocals(t, w); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAttributesAreReadSeldomInAVastSpace(t *testing.T) {
	const opencl = "#if A > 1 && B > 1\n#define W 32\n#else\n#define W 16\n#endif\n"
	padding := strings.Repeat("typedef int number;\n", 2000)
	w := loadAttributed(t, "", padding+opencl+required("W, 1, 1"),
		`global: 512, local: [16, 32], params: {A: [1, 2], B: [1, 2], C: "1..5000:1"}`)
	start := time.Now()
	for i := range 20_000 {
		a, b := 1+i%2, 1+i/2%2
		params := workload.ParseParams(fmt.Sprintf("A=%d B=%d C=%d", a, b, 1+i/4))
		c := workload.Case{Params: params, Local: backend.Dims{32}}
		if got := w.Variants[0].Fits(c, backend.OpenCL); got != (a+b == 4) || time.Since(start) > 10*time.Second {
			t.Fatalf("%s: fits is %v, after %s", params, got, time.Since(start))
		}
	}
}
