package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

func withImage(keys string) string { return edit("count: n, role: in}", keys+"}") }

func withSteps(steps string) string { return clean + "steps: " + steps + "\n" }

func TestMistakesInImagesAndLoopsAreNamed(t *testing.T) {
	for _, c := range [][2]string{
		{withImage("image: {filter: linear}"), "m.yaml:10: an image needs a shape"},
		{withImage("image: [4, 4]"), "image takes keys"},
		{withImage("image: {shape: [1, 2, 3, 4]}"), "a shape of 1 to 3"},
		{withImage("image: {shape: [n, 0]}"), "must be at least 1"},
		{withImage("image: {shape: n, fliter: linear}"), `the nearest is "filter"`},
		{withImage("image: {shape: n, address: wrap}"), "wrap needs `normalized: true`"},
		{withImage("count: n, image: {shape: 4x4}"), "m.yaml:10: image x has the shape 4x4, which is 16 elements"},
		{withImage("role: local, image: {shape: n}"), "cannot be an image"},
		{edit("x, type: float", "x, type: float3, image: {shape: n}"), "needs 1, 2 or 4 channels"},
		{edit("x, type: float", "x, type: bfloat16, image: {shape: n}"), "needs 1, 2 or 4 channels"},
		{edit("x, type: float", "x, type: int, image: {shape: n, filter: linear}"), "can be filtered"},
		{edit("args:\n", "args:\n  - {name: s, type: sampler, of: x}\n"), "x has no image for the sampler s"},
		{withSteps(`{until: "y[0] > 0"}`), "until needs repeat"},
		{withSteps(`{repeat: 9, until: "z[0] > 0"}`), `until: z[0] > 0: there is no name "z"`},
		{withSteps(`{repeat: 9, until: y > 0}`), "y is a buffer"},
		{withSteps(`{repeat: 9, reset: y}`), "reset gives y its fill again"},
		{withSteps(`{repeat: 9, counter: n}`), "the counter n has the name of a size"},
		{withSteps(`{repeat: 9, steps: []}`), "steps is empty"},
		{withSteps(`{repeat: 9, steps: [{kernle: k}]}`), `the nearest is "kernel"`},
		{withSteps(`{repeat: 400, steps: {repeat: 400}}`), "over the limit of 100000 launches"},
		{withSteps(`{repeat: 9e4, steps: {repeat: 9e4, steps: {repeat: 0}}}`), "limit of 1000000 passes"},
		{edit("kernel: k}", "kernel: k, local: 4x4}"), "more dimensions than global"},
		{edit("kernel: k}", "kernel: k, heap: -1}"), "must be at least 1"},
	} {
		if _, _, err := describe(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func TestLoopsNestAndInherit(t *testing.T) {
	_, job, err := describe(t, withSteps(`
  - repeat: 2
    counter: stage
    swap: [y, z]
    local: 8
    args: [y, {name: n, value: 10*stage + pass}]
    opencl: {global: 100}
    steps:
      - {repeat: stage + 1}
      - {global: 7, reset: z}`)+"variants: {v: {args: ["+
		"{name: n, type: int}, {name: y, type: int, count: 1, role: out}, {name: z, type: int, count: 1, role: inout, fill: 0}"+
		"]}}")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range job.Steps {
		got = append(got, fmt.Sprint(s.Geometry, s.Args[0].Buffer, s.Args[1].Value[0], s.Reset))
	}
	want := "{100 8}y0 [], {7 8}y0 [z], {100 8}z10 [], {100 8}z11 [], {7 8}z11 [y]"
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestEachAPIHasItsOwnLocalSize(t *testing.T) {
	for local, want := range map[string]string{
		"32": "32", "8x4": "8x4", "[8, 4]": "8x4", "[[8, 4]]": "8x4", "[2*local_x, n/500000]": "128x2", "[8x4, 2x2]": "8x4",
	} {
		w, _, err := describe(t, edit("kernel: k}", "kernel: k, global: [n, 2], local: "+local+"}"))
		if err != nil {
			t.Fatal(err)
		}
		c := firstCase(w, backend.OpenCL)
		if got := w.Variants[0].LocalOf(c, backend.OpenCL).String(); got != want {
			t.Errorf("local: %s gives %s, want %s", local, got, want)
		}
	}
}

func TestOnlyFilteredOutputsGainTolerance(t *testing.T) {
	const text = `opencl: k.cl
global: 1
steps: [{args: [early]}, {args: [image, real, pixel, index, own]}]
args:
  - {name: image, type: float, image: {shape: 64x64, filter: FILTER}, fill: FILL}
  - {name: early, type: float, count: 1, role: out}
  - {name: real, type: float, count: 1, role: out}
  - {name: pixel, type: uchar4, count: 1, role: out}
  - {name: index, type: int, count: 1, role: out}
  - {name: own, type: float, count: 1, role: out, tolerance: 1e-7}`
	tolerances := func(filter, fill string) map[string]workload.Tolerance {
		_, job, err := describe(t, strings.NewReplacer("FILTER", filter, "FILL", fill).Replace(text))
		if err != nil {
			t.Fatal(err)
		}
		all := map[string]workload.Tolerance{}
		for _, b := range job.Buffers {
			all[b.Name] = b.Tolerance
		}
		return all
	}
	plain, rough, smooth := tolerances("nearest", "rand()"), tolerances("linear", "rand()"), tolerances("linear", "1000 + i%64")
	for name, gains := range map[string]bool{"early": false, "real": true, "pixel": true, "index": false, "own": false} {
		if (rough[name] != plain[name]) != gains {
			t.Errorf("%s has the tolerance %+v, and without a filter %+v", name, rough[name], plain[name])
		}
	}
	if got := rough["real"].Rel; got < 1.0/256 || got > 1.0/32 {
		t.Errorf("noise in two dimensions has the relative tolerance %g", got)
	}
	if got := smooth["real"].Rel; got > 2e-5 {
		t.Errorf("steps of 1 in 1000 have the relative tolerance %g", got)
	}
}
