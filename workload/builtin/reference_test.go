package builtin

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/workload"
)

func describe(t *testing.T, name string, size ...int64) *workload.Job {
	w := Find(name)
	c := workload.Case{Variant: naive, Size: size, Local: backend.Dims{64}, Seed: 1}
	for _, p := range w.Variants[0].Params {
		c.Params = append(c.Params, backend.Define{Name: p.Name, Value: p.Values[0]})
	}
	job, err := w.Describe(c, backend.Info{API: backend.OpenCL})
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// values returns a buffer's input or right answer, made in two chunks.
func values[T backend.Number](t *testing.T, job *workload.Job, name string) []T {
	b := job.Buffers[slices.IndexFunc(job.Buffers, func(b workload.Buffer) bool { return b.Name == name })]
	generate := b.Expect
	if generate == nil {
		generate = b.Fill
	}
	data := make([]byte, b.Bytes())
	half := b.Count / 2
	first := &workload.Chunk{Data: data[:half*b.Type.Stride]}
	second := &workload.Chunk{First: half, Data: data[half*b.Type.Stride:]}
	if err := cmp.Or(generate(first), generate(second)); err != nil {
		t.Fatal(err)
	}
	return backend.Values[T](data)
}

func equal[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func near(t *testing.T, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMoveoutByHand(t *testing.T) {
	// Traces 1 2 3 and 4 5 6. The first gives its last two samples early, the second its first sample late.
	stack, power := stackTraces(3, 2, 1, func(i int64) float32 { return float32(i + 1) },
		func(i int64) window { return []window{{0, 2, 1}, {1, 1, -1}}[i] })
	equal(t, stack, 2, 7, 0)
	equal(t, power, 4, 25, 0)
}

func TestWindowsStayInsideTheTrace(t *testing.T) {
	for _, samples := range []int64{1, 9, 25, 4096} {
		for i := range int64(2000) {
			w := randomWindow(random.New(1, ""), samples, i)
			if w.count < 1 || min(w.start, w.start+w.shift) < 0 || w.start+w.count+max(w.shift, 0) > samples {
				t.Fatalf("%+v in %d samples", w, samples)
			}
		}
	}
}

func TestFFTShiftMovesForwardAndCanBeUndone(t *testing.T) {
	for _, size := range [][2]int64{{1, 1}, {4, 6}, {5, 3}} {
		rows, cols := size[0], size[1]
		job := describe(t, "fftshift", rows, cols)
		in, out := values[uint64](t, job, "in2"), values[uint64](t, job, "out2")
		undone := make([]uint64, len(out))
		for i := range rows * cols {
			undone[(i%rows+rows/2)%rows+(i/rows+cols/2)%cols*rows] = out[i]
		}
		equal(t, undone, in...)
	}
	job := describe(t, "fftshift", 5, 1)
	in := values[uint64](t, job, "in1")
	equal(t, values[uint64](t, job, "out1"), in[2], in[3], in[4], in[0], in[1])
}

func TestPermuteByHand(t *testing.T) {
	job := describe(t, "permute", 2, 3)
	x := values[float64](t, job, "x")
	equal(t, values[float64](t, job, "a"), slices.Concat(x, x)...)
	equal(t, values[float64](t, job, "b"), x[0], x[0], x[2], x[2], x[4], x[4], x[1], x[1], x[3], x[3], x[5], x[5])
}

func TestTransposeByHand(t *testing.T) {
	job := describe(t, "transpose", 2, 3)
	in := values[float32](t, job, "in")
	equal(t, values[float32](t, job, "out"), in[0], in[3], in[1], in[4], in[2], in[5])
}

func TestProductByHand(t *testing.T) {
	count := func(i int64) float32 { return float32(i + 1) }
	equal(t, multiply(2, 2, 3, count, count), 22, 28, 49, 64)
}

func TestStreamsAndSum(t *testing.T) {
	job := describe(t, "triad", 3)
	a, b, c := values[float32](t, job, "a"), values[float32](t, job, "b"), values[float32](t, job, "c")
	near(t, float64(a[2]), float64(b[2]+0.4*c[2]), 2e-7)
	job = describe(t, "reduce", 70001)
	var sum float32
	for _, term := range values[float32](t, job, "in") {
		sum += term
	}
	equal(t, values[float32](t, job, "sum"), sum)
}

func TestChains(t *testing.T) {
	near(t, divsqrtChain(4, 2), 6+4/math.Sqrt(6), 0)
	job := describe(t, "fma", 2)
	var sum float64
	for c := range fmaChains {
		x := float64(values[float32](t, job, "in")[1]) + float64(c)
		for range fmaSteps {
			x = math.FMA(x, fmaFactor, fmaTerm)
		}
		sum += x
	}
	near(t, float64(values[float32](t, job, "out")[1]), sum, sum*0x1p-24)
}

func TestPhiloxKnownAnswer(t *testing.T) {
	a, b, c, d := philox([4]uint32{}, 0)
	equal(t, []uint32{a, b, c, d}, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8)
	f1, f2 := objectives(0, 0)
	fifth, _, _, _ := philox([4]uint32{0, 0, 1, 0}, 0)
	g := 1 + 2.25*0xe169c6*0xbc57ad*0x9b00dc*0x1p-96*float64(fifth>>8+1)
	near(t, f1, 0x6627e9*0x1p-24, 0)
	near(t, f2, g-math.Sqrt(f1*g), 1e-14)
}

func TestZDTsFirstObjectiveMustBeExact(t *testing.T) {
	job := describe(t, "zdt", 5)
	f := workload.Chunk{Data: make([]byte, 5*8)}
	read := func(string) []byte { return f.Data }
	if err := cmp.Or(job.Buffer("f").Expect(&f), job.Check(read)); err != nil {
		t.Fatal(err)
	}
	backend.Values[float32](f.Data)[6] -= 0x1p-24
	if err := job.Check(read); err == nil || !strings.Contains(err.Error(), "f1 of point 3") {
		t.Errorf("a draw that is one step off gives %v", err)
	}
}

func TestVoronoiByHand(t *testing.T) {
	points := []point{{0.25, 0.5}, {0.5, 0.5}, {0.25, 0.5}}
	equal(t, voronoiCells(3, func(i int64) point { return points[i] }),
		cell{0.375, point{0.1875, 0.5}}, cell{0.625, point{0.6875, 0.5}}, cell{0, points[2]})
}

func TestVoronoiMatchesClippingByEveryPoint(t *testing.T) {
	const n = 400
	for _, l := range layouts {
		place := func(i int64) point { return l.place(random.New(1, ""), i, n) }
		var total float64
		for i, c := range voronoiCells(n, place) {
			p := place(int64(i))
			shape := unitSquare(p)
			for j := range int64(n) {
				if q := place(j); q == p && j < int64(i) {
					shape = nil
				} else {
					shape = shape.clip(point{q[0] - p[0], q[1] - p[1]})
				}
			}
			near(t, c.area, shape.measure().area, 1e-15)
			total += c.area
			if l.name == "lattice" {
				near(t, c.area, 1.0/n, 1e-15)
			}
		}
		near(t, total, 1, 1e-12)
	}
}

func TestCheckCellsCanFail(t *testing.T) {
	check := func(count int32, corner, area float64) error {
		vertices := append([]float64{0, 0, 1, 0, corner, corner, 0, 1}, make([]float64, 2*cellCapacity-8)...)
		return checkCells(func(name string) []byte {
			return map[string][]byte{"counts": backend.Bytes([]int32{count}), "vertices": backend.Bytes(vertices),
				"area": backend.Bytes([]float64{area}), "centroid": backend.Bytes([]float64{0.5, 0.5})}[name]
		})
	}
	if err := check(4, 1, 1); err != nil {
		t.Errorf("the unit square failed: %v", err)
	}
	for want, err := range map[string]error{
		"enclose 0.9":    check(4, 0.9, 1),
		"enclose NaN":    check(4, math.NaN(), 1),
		"outgrew":        check(-1, 1, 0),
		"a count of 129": check(129, 1, 1),
		"sum to 0":       check(0, 1, 0),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
