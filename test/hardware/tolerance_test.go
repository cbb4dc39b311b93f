package hardware

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// judged is a kernel's body, which sees a = x[i] and b = z[i], and an output that it should give.
type judged struct {
	name, fills, output, body string

	// What the row must show with the expect, and with its bare values, as a file or a program would give them.
	want, wantOpaque string
}

const (
	right      = "ok []"
	wrongValue = "wrong [wrong_value]"
	byScale    = "pass only by the buffer's scale"
	signed     = `fill: "2*rand() - 1"`
	twoFields  = `count: n, type: [{name: big, type: float, expect: "%s"}, {name: small, type: float, expect: "%s"}]`
)

func floats(expect string) string { return fmt.Sprintf("count: n, type: float, expect: %q", expect) }

var judgedKernels = []judged{
	// Right, by another formula or with much cancelling.
	{"expm1", signed, floats("expm1(x[i])"), "y[i] = exp(a) - 1", byScale, byScale},
	{"versine", signed, floats("2*sin(x[i]/2)^2"), "y[i] = 1 - cos(a)", right, right},
	{"squares", "", floats("(x[i] - z[i])*(x[i] + z[i])"), "y[i] = a*a - b*b", right, right},
	{"expanded", "", floats("(x[i] - 0.5)^3"), "y[i] = ((a - 1.5f)*a + 0.75f)*a - 0.125f", right, right},
	{"softplus", `fill: "40*rand() - 20"`, floats("log1p(exp(x[i]))"), "y[i] = log(1 + exp(a))", right, right},
	{"two-regimes", `fill: "i % 2 ? 20 + rand() : -20 - rand()"`, floats("log1p(exp(x[i]))"), "y[i] = log(1 + exp(a))", byScale, byScale},
	{"saturated", `fill: "i % 2 ? 30 : -18 - rand()"`, floats("1/(1 + exp(-x[i]))"), "y[i] = 0.5f + 0.5f*tanh(a/2)", right, right},
	{"tail", `fill: "4*rand()"`, floats("erfc(x[i])"), "y[i] = 1 - erf(a)", right, right},
	{"noisy-zeros", "", floats("i % 2 ? x[i] : 0"), "y[i] = i % 2 ? a : (a + b) - a - b", right, right},
	{"noisy-lane", "", `count: n, type: float2, expect: ["x[i]", "sin(pi*i)"]`, "y[2*i] = a, y[2*i + 1] = (a + b) - a - b", right, ""},
	{"noise-lane", "", `count: n, type: float2, expect: ["x[i]", "1e-16*sin(i)"]`, "y[2*i] = a, y[2*i + 1] = (a + b) - a - b", right, right},
	{"cancelling", `fill: "1 + 1e-4*rand()"`, floats("x[i]*x[i] - z[i]*z[i]"), "y[i] = a*a - b*b", right, ""},
	{"plain-loop", "fill: 0.3", `count: 1, type: float, expect: "sum(k, 0, 8*n, x[k % n])"`,
		"if (i == 0) { float s = 0; for (int k = 0; k < 8*n; k++) s += x[k % n]; y[0] = s; }", right, ""},
	{"flat-loops", "fill: 0.3", `count: 1, type: float, expect: "sum(j, 0, 8, sum(k, 0, n, x[k])) / n"`,
		"if (i == 0) { float s = 0; for (int k = 0; k < 8*n; k++) s += x[k % n]; y[0] = s / n; }", right, ""},

	// Wrong, in values that the large ones would hide.
	{"zeroed-field", "", fmt.Sprintf(twoFields, "3e7*(1 + x[i])", "1 + z[i]"), "y[2*i] = 3e7f*(1 + a), y[2*i + 1] = 0", wrongValue, wrongValue},
	{"skewed-field", signed, fmt.Sprintf(twoFields, "1e5*exp(x[i])", "z[i]"), "y[2*i] = 1e5f*exp(a), y[2*i + 1] = 1.001f*b", wrongValue, wrongValue},
	{"zeroed-lane", "", `count: n, type: float2, expect: ["1e9*x[i]", "z[i]"]`, "y[2*i] = 1e9f*a, y[2*i + 1] = 0", wrongValue, wrongValue},
	{"sentinel", signed, floats("i % 3 ? 1e30 : exp(x[i]) - 1.5"), "y[i] = i % 3 ? 1e30f : 1.001f*(exp(a) - 1.5f)", wrongValue, wrongValue},
	{"near-sentinel", "", floats("i % 3 ? 9999 : x[i]"), "y[i] = i % 3 ? 9999 : 1.001f*a", wrongValue, wrongValue},
	{"mask-or-zero", "", floats("i % 2 ? -1e9 : 0"), "y[i] = i % 2 ? -1e9f : 0.5f", wrongValue, wrongValue},
	{"two-sizes", "", floats("i < n/2 ? 3e5*x[i] : x[i]"), "y[i] = i < n/2 ? 3e5f*a : b", wrongValue, wrongValue},
	{"far-sizes", "", floats("i % 2 ? 1e12*x[i] : x[i]"), "y[i] = i % 2 ? 1e12f*a : 0", wrongValue, byScale},
	{"lone-value", "", floats("i == 1234 ? 1e-8 : 0"), "y[i] = 0", wrongValue, wrongValue},
	{"short-mean", "", `count: 1, type: float, expect: "sum(k, 0, n, x[k]) / n"`,
		"if (i == 0) { float s = 0; for (int k = 2; k < n; k++) s += x[k]; y[0] = s / n; }", wrongValue, wrongValue},

	// In any order, in part, or not at all.
	{"reversed", "", floats("x[i]"), "y[n - 1 - i] = a", "only the order differs", ""},
	{"any-order", "", floats("x[i]/3") + ", compare: unordered", "y[n - 1 - i] = a*(1.0f/3)", right, right},
	{"one-twice", "", floats("x[i]") + ", compare: unordered", "y[n - 1 - i] = i == 5 ? x[6] : a", "1 element wrong, first at index 4090", ""},
	{"selection", "", floats("x[i]") + ", compare: unordered, partial: true", "if (i % 3) y[n - 1 - i] = a", right, ""},
	{"stranger", "", floats("x[i]") + ", compare: unordered, partial: true", "if (i % 3) y[i] = i == 7 ? 2 : a", "(got 2): no order", ""},
	{"idle", "", floats("x[i]") + ", partial: true", "", "wrong [unwritten_output]", ""},
	{"minus-ones", "", `count: n, type: int, expect: -1, partial: true`, "((GLOBAL int *)y)[i] = -1", right, ""},
	{"minimum", "", floats("x[i]"), "y[i] = fmin(y[i], a)", "depends on what an output or scratch buffer held", ""},
	{"unsigned-minimum", "", `count: n, type: uint, expect: i + 1`,
		"GLOBAL unsigned *u = (GLOBAL unsigned *)y; u[i] = u[i] < i + 1 ? u[i] : i + 1", wrongValue, ""},

	// Passing, but worth a word.
	{"nan", "", floats("sqrt(-1 - x[i])"), "y[i] = sqrt(-1 - a)", "y is all NaN", ""},
	{"constant", "", "count: n, type: float, role: out", "y[i] = 3", "y is constant: every element is 3", ""},
	{"untouched", "", "count: n, type: float, role: inout", "", "y is untouched", ""},
	{"allowed", "", floats("x[i]") + ", allow: [out_of_bounds_write]", "y[i] = a; if (i == 0) y[n] = 1", "ok [] allowed out_of_bounds_write: y[4096]", ""},
	{"not-that", "", floats("x[i]") + ", allow: [race]", "y[i] = b", wrongValue, ""},
}

// judgedSource holds every body, chosen by an argument, so that it is compiled once.
func judgedSource() string {
	text := portable + "KERNEL k(int n, int which, GLOBAL const float *x, GLOBAL const float *z, GLOBAL float *y) {\n" +
		"int i = ITEM;\nfloat a = x[i], b = z[i];\n"
	for i, k := range judgedKernels {
		text += fmt.Sprintf("if (which == %d) { %s; }\n", i, k.body)
	}
	return text + "}\n"
}

// loose returns a workload that passes any buffer as the kernel's floats. If opaque, its references are bare values.
func loose(w *workload.Workload, opaque bool) *workload.Workload {
	describe := w.Describe
	w.Describe = func(c workload.Case, d backend.Info) (*workload.Job, error) {
		job, err := describe(c, d)
		if err != nil {
			return nil, err
		}
		job.Steps[0].Source.Signatures = false
		y := &job.Buffers[2]
		if expect := y.Expect; opaque {
			job.Key, y.Tolerance.Apart = "opaque", false
			y.Expect = func(chunk *workload.Chunk) error {
				defer func() { chunk.Slack = nil }()
				return expect(chunk)
			}
		}
		return job, nil
	}
	return w
}

func TestWhatPassesAndWhatIsSaid(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"k.cu", "k.cl"} {
		ok(t, os.WriteFile(filepath.Join(folder, name), []byte(judgedSource()), 0o644))
	}
	s := new(bench.Session)
	defer s.Close()
	for i, k := range judgedKernels {
		input := strings.TrimSuffix("type: float, count: n, "+k.fills, ", ")
		path := filepath.Join(folder, k.name+".yaml")
		ok(t, os.WriteFile(path, fmt.Appendf(nil, `{cuda: k.cu, opencl: k.cl, kernel: k, sizes: {n: 4096}, global: n, local: 64,
 args: [{name: n, type: int}, {name: which, type: int, value: %d}, {name: x, %s}, {name: z, %[2]s}, {name: y, %s}]}`,
			i, input, withRole(k.output)), 0o644))
		for opaque, want := range map[bool]string{false: k.want, true: k.wantOpaque} {
			if want == "" {
				continue
			}
			for _, r := range measure(t, s, card(t), untimed, bench.Sweep{Workload: loose(load(t, path), opaque)}) {
				expect(t, r, want)
				if want == byScale && r.Status != results.OK {
					t.Errorf("%s is %s", r.Case(), r.Status)
				}
			}
		}
	}
}

func withRole(output string) string {
	if strings.Contains(output, "role:") {
		return output
	}
	return output + ", role: out"
}
