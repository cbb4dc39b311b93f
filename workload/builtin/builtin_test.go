package builtin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// named is a backend that has only a name.
type named struct {
	backend.Backend
	api backend.API
}

func (n named) API() backend.API { return n.api }

func init() {
	backend.Register(named{api: "like-cuda"}, backend.CUDACpp)
	backend.Register(named{api: "like-opencl"}, backend.OpenCLC)
	backend.Register(named{api: "shaders"}, backend.Language{Name: "wgsl", Extension: ".wgsl"})
}

// smallCase returns a variant's case at its defaults, but for the given parameters.
func smallCase(w *workload.Workload, v workload.Variant, params string) workload.Case {
	c := workload.Case{Variant: v.Name, Size: slices.Repeat(backend.Dims{8}, len(w.Axes)), Local: v.Locals[0]}
	c.Params = workload.ParseParams(params)
	for _, p := range v.Params {
		if c.Params.Get(p.Name) == "" {
			c.Params = append(c.Params, backend.Define{Name: p.Name, Value: p.Values[0]})
		}
	}
	return c
}

func TestTraitsAndDrift(t *testing.T) {
	for _, c := range []struct {
		name, params string
		traits       []results.Trait
		drift        float64
	}{
		{name: "copy", traits: []results.Trait{results.PeakBandwidth}},
		{name: "triad", params: "real=double", traits: []results.Trait{results.PeakBandwidth, results.Float64}},
		{name: "fma", traits: []results.Trait{results.PeakArithmetic}},
		{name: "fma", params: "real=double", traits: []results.Trait{results.PeakArithmetic, results.Float64}},
		{name: "transfer", params: "memory=pinned", traits: []results.Trait{results.CrossesBus}, drift: 0.1},
		{name: "transfer", params: "memory=pageable", traits: []results.Trait{results.CrossesBus}, drift: 0.25},
		{name: "reduce"},
		{name: "roofline", params: "real=double", traits: []results.Trait{results.Roofline, results.Float64}},
		{name: "localmem", traits: []results.Trait{results.OnChip}},
		{name: "cache", traits: []results.Trait{results.OnChip}},
		{name: "hfma", traits: []results.Trait{results.Float16}},
		{name: "tensor", traits: []results.Trait{results.TensorCores}},
	} {
		w := Find(c.name)
		for _, v := range w.Variants {
			job, err := w.Describe(smallCase(w, v, c.params), capable(backend.CUDA))
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(job.Traits, c.traits) || job.Drift != c.drift {
				t.Errorf("%s %s %s has the traits %v and the drift %v", c.name, v.Name, c.params, job.Traits, job.Drift)
			}
		}
	}
}

func TestKernelsGoByLanguage(t *testing.T) {
	twins := map[backend.API]backend.API{"like-cuda": backend.CUDA, "like-opencl": backend.OpenCL}
	for _, w := range All() {
		for _, v := range w.Variants {
			c := smallCase(w, v, "")
			for api, twin := range twins {
				job, err := w.Describe(c, capable(api))
				if err != nil {
					t.Fatal(err)
				}
				if source := job.Steps[0].Source; source != nil && !strings.HasPrefix(w.Fingerprint(v.Name, twin), source.Text) {
					t.Errorf("%s %s on %s does not have the source that it has on %s", w.Name, v.Name, api, twin)
				}
			}
			for _, api := range []backend.API{"shaders", "unregistered"} {
				if _, err := w.Describe(c, capable(api)); !errors.Is(err, workload.ErrUnsupported) {
					t.Errorf("%s %s on %s: got %v, want ErrUnsupported", w.Name, v.Name, api, err)
				}
			}
		}
	}
}

func TestIndicesWidenOnlyForSizesThatNeedIt(t *testing.T) {
	for _, c := range []struct {
		name string
		size backend.Dims
		api  backend.API
		want string
	}{
		{"moveout", backend.Dims{1 << 15, 1 << 15, 1 << 15}, backend.CUDA, "int"},
		{"moveout", backend.Dims{1 << 16, 1 << 15, 1}, backend.CUDA, "long long"},
		{"moveout", backend.Dims{1 << 16, 1, 1 << 15}, backend.OpenCL, "long"},
		{"moveout", backend.Dims{1, 1 << 16, 1 << 15}, backend.OpenCL, "long"},
		{"sgemm", backend.Dims{1 << 16, 1, 1 << 15}, backend.OpenCL, "long"},
		{"sgemm", backend.Dims{1, 1 << 16, 1 << 15}, backend.OpenCL, "long"},
		{"sgemm", backend.Dims{1 << 16, 1 << 15, 1}, backend.OpenCL, "long"},
		{"fftshift", backend.Dims{1 << 15, 1<<15 + 1}, backend.CUDA, "long long"},
	} {
		w := Find(c.name)
		naive := smallCase(w, w.Variants[0], "")
		naive.Size = c.size
		job, err := w.Describe(naive, capable(c.api))
		if err != nil {
			t.Fatal(err)
		}
		step := job.Steps[0]
		if got := workload.Params(step.Source.Defines).Get("INDEX"); got != c.want || (len(step.Args[0].Value) == 4) != (got == "int") {
			t.Errorf("%s %s has the index %q and a first argument of %d bytes", c.name, c.size, got, len(step.Args[0].Value))
		}
	}
}

// A fingerprint that changes keeps stored results from being resumed, so only a change to a kernel may change one.
func TestFingerprintsAreThoseOfStoredResults(t *testing.T) {
	hash := sha256.New()
	for _, w := range All() {
		for _, v := range w.Variants {
			fmt.Fprint(hash, w.Fingerprint(v.Name, backend.CUDA), w.Fingerprint(v.Name, backend.OpenCL))
		}
	}
	if got, want := fmt.Sprintf("%.8x", hash.Sum(nil)), "84f481c9d1a73117"; got != want {
		t.Errorf("the fingerprints hash to %s, want %s", got, want)
	}
}
