package hardware

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

// cpuForm is the value of a parameter that chooses a kernel for CPUs.
const cpuForm = "0"

// awkward returns a seeded sweep of one variant: a drawn local size and drawn
// parameters, at size 1, at sizes around the edges of tiles, and at whole tiles.
func awkward(w *workload.Workload, v workload.Variant, random *rand.Rand) bench.Sweep {
	pick := func(values ...int64) int64 { return values[random.IntN(len(values))] }
	sweep := bench.Sweep{Workload: w, Variants: []string{v.Name}, Seed: random.Uint64(), Params: map[string][]string{}}
	for _, p := range v.Params {
		values := slices.DeleteFunc(slices.Clone(p.Values), func(value string) bool { return value == cpuForm })
		sweep.Params[p.Name] = []string{values[random.IntN(len(values))]}
	}
	local := backend.Dims{pick(1, 7, 48, 64, 250)}
	switch {
	case v.Name == "tuned" && strings.Contains("moveout transpose sgemm tensor", w.Name):
		local = v.Locals[random.IntN(len(v.Locals))]
	case v.Dims > 1:
		local = backend.Dims{pick(1, 5, 16), pick(1, 3, 8), pick(1, 2)}[:v.Dims]
	}
	sweep.Locals = []backend.Dims{local}
	for _, values := range [][]int64{{1}, {2, 3, 31, 33}, {1, 65, 127, 129, 131}, {128}} {
		size := make(backend.Dims, len(w.Axes))
		for axis := range size {
			size[axis] = pick(values...)
		}
		if len(size) > 0 {
			sweep.Sizes = append(sweep.Sizes, size)
		}
	}
	switch large := pick(2047, 2048, 2053); {
	case w.Name == "moveout":
		sweep.Sizes = append(sweep.Sizes, backend.Dims{large, 11, 35})
	case w.Name == "reduce":
		sweep.Sizes = append(sweep.Sizes, backend.Dims{100 * large})
	case len(w.Axes) == 1:
		sweep.Sizes = append(sweep.Sizes, backend.Dims{pick(1, 5) * large})
	}
	return sweep
}

// lacks returns what the message of a built-in's row says if its device cannot run it, and else "".
func lacks(devices []backend.Info, r results.Row) string {
	d := devices[slices.IndexFunc(devices, func(d backend.Info) bool { return d.ID == r.Device })]
	switch {
	case r.Workload == "hfma" && !d.Float16:
		return "needs arithmetic in half"
	case r.Workload == "tensor" && d.Arch < 70:
		return "needs NVIDIA's tensor cores"
	case r.Workload == "tensor" && d.Simulated():
		return "the simulator cannot run the instruction wmma"
	}
	return ""
}

func eachVariant(t *testing.T, test func(t *testing.T, w *workload.Workload, v workload.Variant, random *rand.Rand)) {
	for i, w := range builtin.All() {
		for k, v := range w.Variants {
			t.Run(w.Name+"/"+v.Name, func(t *testing.T) { test(t, w, v, rand.New(rand.NewPCG(uint64(i), uint64(k)))) })
		}
	}
}

func TestEveryVariantIsRightAtAwkwardSizes(t *testing.T) {
	s := newSession(t)
	eachVariant(t, func(t *testing.T, w *workload.Workload, v workload.Variant, random *rand.Rand) {
		for range 2 {
			for _, r := range measure(t, s, card(t), untimed, awkward(w, v, random)) {
				if reason := lacks(card(t), r); reason != "" {
					expect(t, r, "skipped", reason)
					continue
				}
				if expect(t, r, "ok []"); r.Parity == results.Mismatch || r.Reference == results.NoReference && w.Name != "launch" {
					t.Errorf("%s has reference %s and parity %s", r.Case(), r.Reference, r.Parity)
				}
			}
		}
	})
}

// altered returns a built-in workload under another name, with each job changed.
func altered(from, name string, change func(workload.Case, *workload.Job)) *workload.Workload {
	w := builtin.Find(from)
	describe := w.Describe
	w.Name, w.Describe = name, func(c workload.Case, d backend.Info) (*workload.Job, error) {
		job, err := describe(c, d)
		if err == nil {
			change(c, job)
		}
		return job, err
	}
	return register(w)
}

// anyWindows has windows that are empty, short, whole, and shifted from one end of the trace to the other.
var anyWindows = altered("moveout", "any-windows", func(c workload.Case, job *workload.Job) {
	samples, in := c.Size[0], c.Size[1]
	window := func(i int64) [3]int64 {
		random := rand.New(rand.NewPCG(uint64(i), 0))
		count := []int64{0, 1, samples, random.Int64N(samples), random.Int64N(samples)}[random.IntN(5)]
		start := random.Int64N(samples - count + 1)
		return [3]int64{start, count, random.Int64N(samples-count+1) - start}
	}
	value := func(i int64) float32 { return float32(i % 101) }
	job.Buffers[0].Fill = workload.Generate(1, value)
	for k := range 3 {
		job.Buffers[1+k].Fill = workload.Generate(1, func(i int64) int32 { return int32(window(i)[k]) })
	}
	for k := range 2 {
		job.Buffers[4+k].Expect = workload.Generate(1, func(i int64) (sum float32) {
			for x := range in {
				if w, r := window(i/samples*in+x), i%samples; w[0] <= r && r < w[0]+w[1] {
					sum += float32(math.Pow(float64(value(x*samples+r+w[2])), float64(k+1)))
				}
			}
			return sum
		})
	}
})

func TestMoveoutTakesAnyWindows(t *testing.T) {
	sweep := bench.Sweep{Workload: anyWindows, Sizes: sizes(t, "300x9x3,1537x19x9,2048x9x7,20000x9x3"), Locals: sizes(t, "96")}
	sweep.Params = map[string][]string{"STAGE": {"6", cpuForm}}
	for _, r := range measure(t, newSession(t), card(t), untimed, sweep) {
		expectOnCard(t, r)
	}
}

// expectOnCard expects a row to pass, unless it asks a GPU for a kernel that is for CPUs.
func expectOnCard(t *testing.T, r results.Row) {
	if strings.HasSuffix(r.Params, "="+cpuForm) && onGPU(t) {
		expect(t, r, "skipped", "chooses the kernel for CPUs")
	} else {
		expect(t, r, "ok []")
	}
}

func TestKernelsForCPUsAreTheDefaultThereAndRightAtAwkwardSizes(t *testing.T) {
	s := newSession(t)
	for name, list := range map[string]string{
		"moveout": "1x1x1,33x3x2,131x9x31", "transpose": "1x1,31x129,48x32", "permute": "1x1,7x3,131x2", "zdt": "1,131",
		"sgemm": "1x1x1,9x35x7,8x32x5", "fma": "1,131",
	} {
		sweep := bench.Sweep{Workload: builtin.Find(name), Variants: []string{"tuned"}, Sizes: sizes(t, list), Locals: sizes(t, "128")}
		for _, r := range measure(t, s, card(t), untimed, sweep) {
			if expect(t, r, "ok []"); strings.HasSuffix(r.Params, "="+cpuForm) == onGPU(t) {
				t.Errorf("the default is %s", r.Case())
			}
		}
	}
}

// widened gives a built-in the 64-bit indices that it takes for over 2^30 elements.
func widened(name string) *workload.Workload {
	return altered(name, "wide-"+name, func(_ workload.Case, job *workload.Job) {
		step := &job.Steps[0]
		at := slices.IndexFunc(step.Source.Defines, func(d backend.Define) bool { return d.Name == "INDEX" })
		if at < 0 {
			return
		}
		step.Source.Defines[at].Value = map[bool]string{true: "long", false: "long long"}[strings.HasSuffix(step.Source.Name, ".cl")]
		for i, arg := range step.Args {
			if arg.Value != nil {
				step.Args[i] = workload.ScalarArg(int64(backend.Values[int32](arg.Value)[0]))
			}
		}
	})
}

var wide = map[*workload.Workload]string{widened("moveout"): "701x13x5", widened("sgemm"): "37x41x53", widened("fftshift"): "71x37"}

func TestWideIndicesGiveTheSameResults(t *testing.T) {
	s := newSession(t)
	for w, size := range wide {
		for _, v := range w.Variants {
			if v.Name == "tuned" && w.Name != "wide-moveout" {
				continue // whose indices are always wide
			}
			sweep := bench.Sweep{Workload: w, Variants: []string{v.Name}, Sizes: sizes(t, size), Locals: v.Locals[:1]}
			if v.Name == "tuned" {
				sweep.Params = map[string][]string{"STAGE": {"6", cpuForm}}
			}
			for _, r := range measure(t, s, card(t), untimed, sweep) {
				expectOnCard(t, r)
			}
		}
	}
}

// wheel has a point at the centre of a circle of the others, whose cell has a side for each.
var wheel = altered("voronoi", "wheel", func(c workload.Case, job *workload.Job) {
	job.Buffers[0].Fill = workload.Generate(2, func(i int64) float64 {
		return 0.5 + 0.4*float64(min(i/2, 1))*math.Cos(2*math.Pi*float64(i/2)/float64(c.Size[0]-1)+float64(i%2)*math.Pi/2)
	})
	job.Buffers[3].Expect, job.Buffers[4].Expect = nil, nil
})

func TestVoronoiReportsACellThatOutgrowsItsStorage(t *testing.T) {
	for _, r := range measure(t, newSession(t), card(t), untimed, bench.Sweep{Workload: wheel, Sizes: sizes(t, "100,200"), Locals: sizes(t, "64")}) {
		expect(t, r, map[string]string{"100": "ok []", "200": "wrong [wrong_value] cell 0 outgrew its storage of 128 vertices"}[r.Size])
	}
}

func TestStrictMathGivesTheSameBits(t *testing.T) {
	rows := measure(t, newSession(t), pair(t), untimed, bench.Sweep{Workload: builtin.Find("divsqrt"), Sizes: sizes(t, "10007"), Locals: sizes(t, "64")})
	if expect(t, rows[1], "ok []"); rows[1].Parity != results.Exact {
		t.Errorf("parity is %s", rows[1].Parity)
	}
}

func TestADeviceWithoutFloat64SkipsAndSaysSo(t *testing.T) {
	device := card(t)[0]
	device.Float64 = false
	for _, r := range measure(t, newSession(t), []backend.Info{device}, untimed, bench.Sweep{Workload: builtin.Find("permute"), Sizes: sizes(t, "4x3")}) {
		expect(t, r, "skipped", "float64, which this device lacks")
	}
}

func TestDefaultSizesFitAnEightGigabyteCard(t *testing.T) {
	quadro := backend.Info{API: backend.CUDA, Kind: backend.GPU, ComputeUnits: 16, MemoryBytes: 8120 << 20, LocalMemBytes: 48 << 10, Arch: 70, Float16: true}
	for _, w := range builtin.All() {
		plan, err := bench.Plan([]backend.Info{quadro}, bench.Sweep{Workload: w})
		ok(t, err)
		for _, trials := range plan {
			job, err := w.Describe(trials[0].Case, quadro)
			ok(t, err)
			var total, largest int64
			for _, b := range job.Buffers {
				total, largest = total+b.Bytes(), max(largest, b.Bytes())
			}
			if 2*total > quadro.MemoryBytes*7/8 || largest > quadro.MemoryBytes/4 {
				t.Error(fmt.Sprint(w.Name, trials[0].Case.Size), "does not fit through both APIs at once")
			}
		}
	}
}
