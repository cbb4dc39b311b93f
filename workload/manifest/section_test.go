package manifest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// More back ends are registered for all of this package's tests, so
// the released fingerprints also show that registering one moves none of them.
const (
	sim   backend.API = "sim"   // compiles OpenCL C
	hip   backend.API = "hip"   // compiles CUDA C++
	metal backend.API = "metal" // has a language of its own
)

func init() {
	backend.Register(fakeBackend{api: sim}, backend.OpenCLC)
	backend.Register(fakeBackend{api: hip}, backend.CUDACpp)
	backend.Register(fakeBackend{api: metal},
		backend.Language{Name: "msl", Extension: ".metal", PaddedVectors: true, CountsGroups: true})
}

// fakeBackend has only a name, which is all that a manifest may ask of one.
type fakeBackend struct {
	backend.Backend
	api backend.API
}

func (b fakeBackend) API() backend.API { return b.api }

func loadInProject(t *testing.T, text string) *workload.Workload {
	t.Helper()
	enterProject(t, "\n")
	writeFile(t, "k.metal", "#include \"inc/tile.h\"\nkernel void k(float3 *y) {}\n")
	writeFile(t, "m.yaml", text)
	return mustLoad(t, "m.yaml")
}

// launches spells the first variant's launches through an API, with its default parameters.
func launches(t *testing.T, w *workload.Workload, api backend.API) string {
	t.Helper()
	job, err := w.Describe(firstCase(w, api), backend.Info{API: api})
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, s := range job.Steps {
		all = append(all, fmt.Sprintf("%s %s %v", s.Source.Name, s.Kernel, s.Source.Defines))
	}
	return strings.Join(all, "; ")
}

func TestAnAPITakesItsOwnSectionOrElseItsLanguages(t *testing.T) {
	const shared = `
global: 1
opencl: {source: k.cl, defines: {K: 2}, params: {U: [1, 4]}}
`
	const steps = "steps: [{}, {opencl: {kernel: second}}]\n"
	for text, want := range map[string]string{
		shared:         "k.cl k [{K 2} {U 1}]",
		shared + steps: "k.cl k [{K 2} {U 1}]; k.cl second [{K 2} {U 1}]",

		shared + "sim: {source: fast.cl, params: {V: 8}}":         "fast.cl fast [{V 8}]",
		shared + "steps: {opencl: {kernel: a}, sim: {kernel: b}}": "k.cl b [{K 2} {U 1}]",
		shared + "sim: null": "",
		shared + "cuda: k.cu\nvariants: {only: {opencl: null}}":   "",
		shared + "sim: fast.cl\nvariants: {only: {opencl: null}}": "fast.cl fast []",
	} {
		w := loadInProject(t, text)
		if got := launches(t, w, sim); got != want || w.Variants[0].Has(sim) != (want != "") {
			t.Errorf("%s\ngave %q and the APIs %v, want %q", text, got, w.Variants[0].APIs, want)
		}
	}
}

func TestANewLanguageDecidesLayoutGridAndHeaders(t *testing.T) {
	const rest = `: {source: k.metal, grid: 3}
local: 8
args: {name: y, type: float3, count: 1, role: out, symbol: absent}
`
	for _, key := range []string{"msl", "metal"} {
		w := loadInProject(t, key+rest)
		if apis := w.Variants[0].APIs; !slices.Equal(apis, []backend.API{metal}) {
			t.Fatalf("%s is for %v", key, apis)
		}
		job, err := w.Describe(firstCase(w, metal), backend.Info{API: metal})
		if err != nil {
			t.Fatal(err)
		}
		step := job.Steps[0]
		if stride := job.Buffers[0].Type.Stride; stride != 16 {
			t.Errorf("float3 takes %d bytes", stride)
		}
		if global := step.Geometry.Global; global.String() != "24" {
			t.Errorf("3 groups of 8 are %s work-items", global)
		}
		if !strings.Contains(step.Source.Text, "#include") || step.Source.Symbols != nil {
			t.Errorf("got the source %+v", step.Source)
		}
	}
}

func TestAFingerprintFollowsOnlyTheSectionsThatDecideIt(t *testing.T) {
	const shared = "global: 1\nopencl: k.cl\n"
	fingerprint := func(text string, api backend.API) string {
		return loadInProject(t, text).Fingerprint("default", api)
	}
	base := fingerprint(shared, backend.OpenCL)
	if fingerprint(shared+"sim: fast.cl\nmsl: k.metal", backend.OpenCL) != base {
		t.Error("other APIs' sections moved OpenCL's fingerprint")
	}
	if fingerprint(shared, sim) != base || fingerprint(shared+"sim: fast.cl", sim) == base {
		t.Error("an API's fingerprint must be that of the section that it takes")
	}
	const referred = shared + "reference: default\n"
	if fingerprint(referred+"sim: fast.cl", backend.OpenCL) == fingerprint(referred, backend.OpenCL) {
		t.Error("a source that may give the reference is not covered")
	}
}

func TestAnAPIThatSharesASectionChangesNoCase(t *testing.T) {
	enterProject(t, "\n")
	c := workload.Case{Variant: "default", Size: backend.Dims{1}, Params: workload.ParseParams("UNROLL=2")}
	if allowed, err := mustLoad(t, "plain.yaml").Allowed(c); !allowed || err != nil {
		t.Errorf("got %v, %v", allowed, err)
	}
}

func TestDraftsGoByLanguage(t *testing.T) {
	enterProject(t, "\n")
	writeFile(t, "k.metal", "kernel void k(float *out) {}\n")
	text, err := Draft([]string{"k.metal", "k.cl", "k.cu"}, "", ".")
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, "m.yaml", text)
	if apis := mustLoad(t, "m.yaml").Variants[0].APIs; !slices.Equal(apis, backend.APIs()) {
		t.Errorf("%s\nis for %v", text, apis)
	}
	const want = "give one .cu file, one .cl file, one .metal file, or one of each"
	for _, paths := range [][]string{nil, {"k.cl", "fast.cl"}, {"euro.h"}} {
		if _, err := Draft(paths, "", "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", paths, err)
		}
	}
}
