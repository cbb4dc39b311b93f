package manifest

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// t1File is the parts of a T1 file, each on a line of its own.
type t1File struct{ params, conditions, top, spec, args string }

const (
	t1Source = `__constant__ float taps[4];
__global__ void k(float *y) { y[0] = grid_size_x + kernel_tuner + block_size_y + PRECISION + GRID_SIZE_X; }`
	t1Blocks = `{"Name": "block_size_x", "Type": "int", "Values": "[32, 64]"}, {"Name": "tile", "Values": "[3, 4]"}`
	t1Launch = `"GlobalSize": {"X": "8"}, "LocalSize": {"X": "2"}`
)

func (f t1File) text() string {
	if f.params == "" {
		f.params = t1Blocks
	}
	if !strings.Contains(f.spec, "Size\"") {
		f.spec += t1Launch + ","
	}
	return fmt.Sprintf(`{"ConfigurationSpace": {
"TuningParameters": [%s],
"Conditions": [%s]},
%s
"KernelSpecification": {"Language": "CUDA", "KernelName": "k", "KernelFile": "k.cu", %s
"Arguments": [%s]}}`, f.params, f.conditions, f.top, f.spec, f.args)
}

func loadT1Text(t *testing.T, text string) (*workload.Workload, error) {
	folder := t.TempDir()
	for name, contents := range map[string]string{"t.json": text, "k.cu": t1Source, "two.raw": "\x01\x00\x02\x01"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(contents), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(folder, "t.json"))
}

func (f t1File) load(t *testing.T) *workload.Workload {
	t.Helper()
	w, err := loadT1Text(t, f.text())
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func t1Default(w *workload.Workload) workload.Case {
	v := w.Variants[0]
	c := workload.Case{Variant: v.Name, Math: backend.Strict, Seed: 1}
	for _, p := range v.Params {
		c.Params = append(c.Params, backend.Define{Name: p.Name, Value: p.Values[0]})
	}
	c.Local = v.LocalOf(c, v.APIs[0])
	return c
}

func (f t1File) job(t *testing.T) *workload.Job {
	t.Helper()
	w := f.load(t)
	job, err := w.Describe(t1Default(w), backend.Info{})
	if err == nil {
		err = job.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestT1GridsFollowEachTool(t *testing.T) {
	const block = `"LocalSize": {"X": "block_size_x"},`
	for spec, want := range map[string]string{
		block + `"GlobalSize": {"X": "1000 // tile"},`:                             "333 of 32",
		block + `"GlobalSize": {"X": "1000 // tile"}, "GlobalSizeType": "OpenCL",`: "11 of 32",
		block + `"GlobalSize": {"X": "1000"}, "Language": "OpenCL",`:               "32 of 32",
		block + `"GlobalSize": {"X": 5, "Y": 1, "Z": "tile * 2 / 3"},`:             "5x1x2 of 32x1x1",

		block + `"GlobalSize": {"X": "7"}, "ProblemSize": 1000,`:                               "32 of 32",
		block + `"GlobalSize": {"X": "ProblemSize[0] // 100"}, "ProblemSize": [1000],`:         "10 of 32",
		block + `"ProblemSize": [1000, 9, 1], "GridDivX": ["block_size_x", "tile"],`:           "11x9 of 32x1",
		block + `"ProblemSize": [1000, "tile * 3"], "GridDivX": [], "GridDivY": ["tile - 1"],`: "32x5 of 32x1",
		`"ProblemSize": 1000, "LocalSize": {"X": "1", "Y": "block_size_y"},`:                   "32 of 32",
	} {
		g := t1File{spec: spec}.job(t).Steps[0].Geometry
		if got := fmt.Sprint(g.Groups(), " of ", g.Local); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestT1MacrosAreThoseOfEachTool(t *testing.T) {
	const typed = `{"Name": "F", "Type": "float", "Values": "[1, 2]"}, {"Name": "B", "Type": "bool", "Values": [true]},
		{"Name": "T", "Type": "string", "Values": "['unsigned int']"}, {"Name": "H", "Type": "int", "Values": "[8 / 2]"}`
	for want, f := range map[string]t1File{
		"k block_size_x=32 tile=3 []": {},
		"k block_size_x=32 tile=3 grid_size_x=4 block_size_y=1 kernel_tuner=1 []": {
			spec: `"ProblemSize": 100,`, top: `"BenchmarkConfig": {"PRECISION": 32},`,
		},
		"k block_size_x=32 tile=3 PRECISION=32 GRID_SIZE_X=8 []": {top: `"BenchmarkConfig": {"PRECISION": 32, "n": 1},`},
		"k<unsigned int, 4> F=1.0 B=1 T=unsigned int H=4 N=2 [-use_fast_math]": {
			params: typed,
			spec:   `"KernelTypeNames": ["T", "H"], "CompilerOptions": ["-O3", "-DN=2 -DH=9", "", "-use_fast_math"],`,
		},
	} {
		step := f.job(t).Steps[0]
		if got := fmt.Sprint(step.Kernel, " ", workload.Params(step.Source.Defines), " ", step.Source.Options); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// t1Numbers returns some of a buffer's numbers, from an element on.
func t1Numbers(t *testing.T, b workload.Buffer, generate workload.Generator, first, count int64) []float64 {
	t.Helper()
	c := workload.Chunk{First: first, Data: make([]byte, count*b.Type.PackedBytes())}
	if err := generate(&c); err != nil {
		t.Fatal(err)
	}
	kind := b.Type.Lanes[0].Kind
	var numbers []float64
	for data := range slices.Chunk(c.Data, int(kind.Bytes())) {
		numbers = append(numbers, kind.Value(data))
	}
	return numbers
}

func TestT1Fills(t *testing.T) {
	const seeded = `"Type": "float", "Size": 5003, "FillType": "Random", "FillValue": 20, "RandomSeed": 42`
	for arg, want := range map[string]string{
		`"Type": "int8", "Size": 3, "FillValue": -2.5`:                                            "[-2 -2]",
		`"Type": "half2", "Size": "max(tile)", "FillValue": 0.5`:                                  "[0.5 0.5 0.5 0.5]",
		`"Type": "float2", "Size": "tile * 1", "FillType": "Generator", "DataSource": "-i // 2"`:  "[-1 -2 -2 -3]",
		`"Type": "uint16", "FillType": "BinaryRaw", "DataSource": "two.raw"`:                      "[1 258]",
		`"Type": "custom", "TypeSize": 2, "FillType": "BinaryRaw", "DataSource": "two.raw"`:       "[1 0 2 1]",
		`"Type": "uint64", "Size": 2, "FillType": "Generator", "DataSource": "2**63 * i + 2**62"`: "[4.612e+18 1.384e+19]",

		seeded: "[17.88 5.876]", // as libstdc++ gives
	} {
		b := t1File{args: "{" + arg + "}"}.job(t).Buffers[0]
		if got := fmt.Sprintf("%.4g", t1Numbers(t, b, b.Fill, b.Count-2, 2)); got != want {
			t.Errorf("%s: got %s, want %s", arg, got, want)
		}
	}

	const count = 10_000
	for spec, want := range map[string][2]float64{"": {3, 3}, `"ProblemSize": 1,`: {0, 1}} {
		b := t1File{spec: spec, args: `{"Type": "float", "Size": 10000, "FillType": "Random", "FillValue": 6}`}.job(t).Buffers[0]
		var mean, variance float64
		for _, x := range t1Numbers(t, b, b.Fill, 0, count) {
			mean += x / count
			variance += (x - want[0]) * (x - want[0]) / count
		}
		if math.Abs(mean-want[0]) > 0.1 || math.Abs(variance-want[1]) > 0.1 {
			t.Errorf("%q: mean %v and variance %v, want %v", spec, mean, variance, want)
		}
	}
}

func TestT1ArgumentsAndReferences(t *testing.T) {
	job := t1File{
		spec: `"SharedMemory": "4 * tile", "ReferenceArguments": [
			{"TargetName": "y", "FillValue": 1, "ValidationMethod": "AbsoluteDifference", "ValidationThreshold": 0.5},
			{"TargetName": "z", "FillValue": 1, "ValidationMethod": "SideBySideRelativeComparison", "ValidationThreshold": 0.1}],`,
		args: `{"Name": "y", "Type": "float", "Size": 2, "FillValue": 0, "AccessType": "WriteOnly"},
			{"Name": "z", "Type": "float", "Size": 2, "FillValue": 0}, {"Name": "spare", "Type": "float", "Size": 2, "FillValue": 0},
			{"Name": "taps", "Type": "float", "Size": 4, "FillValue": 1, "MemType": "Constant"},
			{"Name": "n", "Type": "uint32", "MemoryType": "Scalar", "FillValue": 4000000000},
			{"Name": "tile", "Type": "double", "MemoryType": "Local", "Size": 5}`,
	}.job(t)
	var got []string
	for _, b := range job.Buffers {
		got = append(got, fmt.Sprint(b.Role, b.Symbol))
	}
	for _, arg := range job.Steps[0].Args {
		got = append(got, fmt.Sprintf("%s%x:%d", arg.Buffer, arg.Value, arg.LocalBytes))
	}
	if want := "[out inout scratch intaps y:0 z:0 spare:0 taps:0 00286bee:0 :40 :12]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if got := job.Buffer("z").Tolerance; got != (workload.Tolerance{Abs: 1e-4, Rel: 0.1}) {
		t.Errorf("z has the tolerance %+v", got)
	}
	for value, passes := range map[float32]bool{1.2: true, 1.3: false} {
		one := backend.Scalar(value).Value
		if err := job.Check(func(string) []byte { return slices.Concat(one, one) }); (err == nil) != passes {
			t.Errorf("two of %v: %v", value, err)
		}
	}
}

func TestT1DefaultsMeetTheConditionsInAVastSpace(t *testing.T) {
	var params []string
	for _, name := range strings.Fields("a b c d e f") {
		params = append(params, fmt.Sprintf(`{"Name": %q, "Type": "int", "Values": "range(1000)", "Default": 5}`, name))
	}
	w := t1File{
		params:     strings.Join(params, ","),
		conditions: `{"Expression": "900 < a < 903"}, {"Expression": "a % (f - 5) == 1"}`,
	}.load(t)
	c := t1Default(w)
	if want := "a=901 b=5 c=5 d=5 e=5 f=7"; c.Params.String() != want || w.Variants[0].Params[0].Swept {
		t.Errorf("got %s, want %s alone", c.Params, want)
	}
	c.Params[5].Value = "5"
	allowed, err := w.Allowed(c)
	if got := fmt.Sprint(w.Broken(c)); allowed || err != nil || got != "[`a % (f - 5) == 1` (line 3)]" {
		t.Errorf("a division by zero: %v, %v, %s", allowed, err, got)
	}
}

func TestT1BudgetsAndWhatIsIgnored(t *testing.T) {
	for top, want := range map[string]workload.Search{
		`"Search": {"Name": "Deterministic"}, "Budget": {"Type": "ConfigurationFraction", "BudgetValue": 0.6},`: {
			Strategy: "exhaustive", Evals: 3,
		},
		`"Search": {"Name": "random_sample", "Attributes": [{"Name": "max_fevals", "Value": "2"}]},
		"Budget": [{"Type": "TuningDuration", "BudgetValue": 1.5}, {"Type": "ConfigurationCount", "BudgetValue": 9}],`: {
			Strategy: "random", Evals: 2, TimeLimit: 1500 * time.Millisecond,
		},
	} {
		if w := (t1File{top: top}).load(t); w.Search != want || w.Notes != nil {
			t.Errorf("got %+v and %q, want %+v", w.Search, w.Notes, want)
		}
	}
	w := t1File{
		top:  `"Search": {"Name": "MCMC"}, "General": {"TimeUnit": "Seconds", "OutputFile": "o"},`,
		spec: `"Device": {"DeviceId": 1}, "Profiling": false, "Stream": null, "CompilerOptions": ["-arch=sm_70"],`,
	}.load(t)
	const want = "ignored: General.OutputFile, KernelSpecification.Device, the compiler option -arch=sm_70, " +
		"Search.Name (there is no MCMC search here)"
	if len(w.Notes) != 1 || !strings.HasSuffix(w.Notes[0], want) {
		t.Errorf("got %q", w.Notes)
	}
}

func TestT1MistakesNameTheirLineAndKey(t *testing.T) {
	param := func(rest string) t1File { return t1File{params: `{"Name": "p", ` + rest + "}"} }
	arg := func(rest string) t1File { return t1File{args: `{"Type": "uint16", ` + rest + "}"} }
	for want, f := range map[string]t1File{
		":2: ConfigurationSpace.TuningParameters[0].Values: `open('x')`: the function open": param(`"Values": "open('x')"`),
		":3: ConfigurationSpace.Conditions[0].Expression: `til > 1`: there is no name \"til\"; the nearest is \"tile\"": {
			conditions: `{"Expression": "til > 1"}`,
		},
		"the value 0.5 is not of the Type int":                param(`"Type": "int", "Values": "[0.5]"`),
		`the value "a\nb" cannot be a macro`:                  param(`"Values": ["a\nb"]`),
		"p has no value":                                      param(`"Values": "[]"`),
		"limit of 1000000 steps":                              param(`"Values": "range(10**12)"`),
		"limit of 100000 values":                              param(`"Values": "range(200000)"`),
		":4: it is not valid JSON":                            {top: `"General": {},,`},
		"Budget.BudgetValue: it must be a number":             {top: `"Budget": {"Type": "TuningDuration", "BudgetValue": 0},`},
		":5: KernelSpecification.Language: Vulkan":            {spec: `"Language": "Vulkan",`},
		"KernelSpecification.KernelFile: cannot rea":          {spec: `"KernelFile": "gone.cu",`},
		"KernelSpecification: it needs GlobalSize":            {spec: `"LocalSize": {"X": "1"},`},
		"GridDivX: it divides ProblemSize":                    {spec: `"GridDivX": ["tile"],`},
		`no Vector named "q"`:                                 {spec: `"ReferenceArguments": [{"TargetName": "q"}],`},
		"Arguments[0].FillType: Script is not":                arg(`"Size": 1, "FillType": "Script"`),
		"Arguments[0].FillType: BinaryHDF is not":             arg(`"Size": 1, "FillType": "BinaryHDF"`),
		"Arguments[0].Type: quad is not":                      arg(`"Type": "quad"`),
		":6: KernelSpecification.Arguments[0]: it needs Size": arg(`"FillValue": 1`),
		"70000 does not fit in ushort":                        arg(`"Size": 1, "FillValue": 70000`),
		"-1 does not fit in ushort":                           arg(`"MemoryType": "Scalar", "FillValue": -1`),
		"holds 2 elements of ushort":                          arg(`"Size": 3, "FillType": "BinaryRaw", "DataSource": "two.raw"`),
		"cannot use a tuning parameter":                       arg(`"Size": 3, "FillType": "Generator", "DataSource": "tile"`),
		"no __constant__ or __device__ variable y":            arg(`"Name": "y", "MemoryType": "Symbol", "FillValue": 1`),
	} {
		w, err := loadT1Text(t, f.text())
		if err == nil {
			_, err = w.Describe(t1Default(w), backend.Info{})
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	misnamed := strings.Replace(t1File{conditions: `{"Expression": "1"}`}.text(), "Conditions", "Constraints", 1)
	if _, err := loadT1Text(t, misnamed); !strings.Contains(fmt.Sprint(err), "Constraints: it is not supported") {
		t.Errorf("got %v", err)
	}
}

func TestT1SkipsAConfigurationWithNoGrid(t *testing.T) {
	w := t1File{spec: `"LocalSize": {"X": "1"}, "GlobalSize": {"X": "tile // 4"},`}.load(t)
	c := t1Default(w)
	if got := c.Params.Get("tile"); got != "4" {
		t.Errorf("the default's tile is %s", got)
	}
	c.Params[1].Value = "3"
	if _, err := w.Describe(c, backend.Info{}); !errors.Is(err, workload.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestT1FingerprintsFollowWhatIsMeasured(t *testing.T) {
	of := func(text string) string {
		w, err := loadT1Text(t, text)
		if err != nil {
			t.Fatal(err)
		}
		return w.Fingerprint("default", backend.CUDA)
	}
	text := t1File{args: `{"Type": "float", "Size": "max(tile)", "FillValue": 1}`}.text()
	for change, differs := range map[[2]string]bool{
		{"\n", "\r\n\t"}:                       false,
		{"[32, 64]", "[32]"}:                   false,
		{"[3, 4]", "[3, 5]"}:                   true,
		{`"FillValue": 1`, `"FillValue": 1.5`}: true,
	} {
		if got := of(strings.ReplaceAll(text, change[0], change[1])) != of(text); got != differs {
			t.Errorf("%q: differs is %v", change, got)
		}
	}
}

func TestAManifestInJSONIsNoT1File(t *testing.T) {
	w, err := loadT1Text(t, `{"name": "plain", "cuda": "k.cu", "global": 8}`)
	if err != nil || w.Name != "plain" {
		t.Errorf("got %v, %v", w, err)
	}
}
