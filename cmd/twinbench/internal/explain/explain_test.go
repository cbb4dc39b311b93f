package explain

import (
	"regexp"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// computing returns a side with the real PTX of a kernel that stores an expression of x.
func computing(t *testing.T, id, expression string, options ...string) Side {
	source := &backend.Source{Name: "k.cu", Text: "extern \"C\" __global__ void k(float x, float *y) {\n*y = " + expression + ";\n}"}
	out, err := testenv.NVRTC12(t).Compile(nvrtc.Input{Name: source.Name, Text: source.Text, Options: append(options, "--gpu-architecture=sm_70")})
	if err != nil {
		t.Fatal(err, out.Log)
	}
	facts := bench.KernelFacts{Name: "k", Geometry: backend.Geometry{Global: backend.Dims{1}, Local: backend.Dims{1}},
		Report: backend.Report{Assembly: out.PTX}, Resources: backend.Resources{Symbol: "k"}}
	return NewSide(bench.Outcome{Row: results.Row{Status: results.OK}, Kernels: []bench.KernelFacts{facts}},
		backend.Info{ID: id}, &workload.Job{Steps: []workload.Step{{Source: source}}})
}

func TestCausesAreReadFromPTX(t *testing.T) {
	for want, sides := range map[string][]Side{
		`(?s)PTX exact division, root +1 +0\n.*b uses approximate division or square root \(1 instruction\)`: {
			computing(t, "a", "3 / x"), computing(t, "b", "3 / x", "--prec-div=false")},
		`(?s)PTX float64 arithmetic +0 +1\n.*b computes in float64 \(1 instruction\).*: 0\.1 at k\.cu:2;`: {
			computing(t, "a", "0.1f * x"), computing(t, "b", "0.1 * x")},
		`\n\nthere is no clear gap to explain\n$`: {computing(t, "a", "3 / x"), computing(t, "b", "3 / x")},
	} {
		if text := Text(sides); !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("want %s in\n%s", want, text)
		}
	}
}
