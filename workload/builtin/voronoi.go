package builtin

import (
	"fmt"
	"math"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/workload"
)

// cellCapacity is the vertices that a cell can store.
const cellCapacity = 128

// A vertex is off by a few roundings of the square's side. A centroid magnifies that in a thin cell.
const areaTolerance, centroidTolerance = 1e-13, 1e-10

// layout places the i-th of n points in the unit square.
type layout struct {
	name  string
	place func(s random.Stream, i, n int64) point
}

var layouts = []layout{
	{"random", func(s random.Stream, i, _ int64) point { return point{s.Float64(2 * i), s.Float64(2*i + 1)} }},
	{"lattice", func(_ random.Stream, i, n int64) point {
		side := int64(math.Ceil(math.Sqrt(float64(n))))
		return point{(float64(i%side) + 0.5) / float64(side), (float64(i/side) + 0.5) / float64(side)}
	}},
	{"coincident", func(s random.Stream, i, _ int64) point { return point{s.Float64(i &^ 1), s.Float64(i | 1)} }},
}

func voronoi() *workload.Workload {
	choice, byName := workload.Param{Name: "layout", Problem: true}, map[string]layout{}
	for _, l := range layouts {
		choice.Values, byName[l.name] = append(choice.Values, l.name), l
	}
	return define(workload.Workload{
		Name: "voronoi", Summary: "Voronoi cells in the unit square, by clipping", Axes: []string{"points"},
		Sizes:   sizes("50,2048", "50,16384", "50,65536"),
		Drawing: "voronoi",
		Variants: []workload.Variant{
			{Name: naive, Locals: locals(128, 64), Params: []workload.Param{choice}},
			{Name: tuned, Locals: locals(256, 128, 512), Params: []workload.Param{choice, param("PER_BIN", 1, 2, 4)}},
		},
	}, func(t task) (*workload.Job, error) { return voronoiJob(t, byName[t.Params.Get("layout")]) })
}

func voronoiJob(t task, l layout) (*workload.Job, error) {
	n, draws := t.Size[0], t.random("points")
	if n > math.MaxInt32 {
		return nil, fmt.Errorf("%w: points are numbered in int32, so there cannot be %d", workload.ErrUnsupported, n)
	}
	place := func(i int64) point { return l.place(draws, i, n) }
	cells := sync.OnceValue(func() []cell { return voronoiCells(n, place) })
	pairs := func(at func(int64) point) workload.Generator {
		return workload.Generate(2, func(i int64) float64 { return at(i / 2)[i%2] })
	}
	double2, whole := workload.Vector(workload.Double, 2), workload.TypeOf[int32]()
	t.macro("CAPACITY", cellCapacity)
	job := &workload.Job{
		Key: l.name,
		Buffers: []workload.Buffer{
			{Name: "points", Type: double2, Count: n, Role: workload.In, Fill: pairs(place)},
			{Name: "vertices", Type: double2, Count: n * cellCapacity, Role: workload.Out, Partial: true, Unordered: true},
			{Name: "counts", Type: whole, Count: n, Role: workload.Out, Unordered: true},
			workload.Output("area", n, workload.Tolerance{Abs: areaTolerance}, func(i int64) float64 { return cells()[i].area }),
			{Name: "centroid", Type: double2, Count: n, Role: workload.Out, Tolerance: workload.Tolerance{Abs: centroidTolerance},
				Expect: pairs(func(i int64) point { return cells()[i].centroid })},
		},
		Steps: []workload.Step{t.launch("voronoi", t.Size, n, "points", "vertices", "counts", "area", "centroid")},
		Check: checkCells,
	}
	if t.Variant == tuned {
		side := int64(math.Ceil(math.Sqrt(float64(n) / float64(t.Params.Int("PER_BIN")))))
		job.Buffers = append(job.Buffers,
			workload.Buffer{Name: "heads", Type: whole, Count: side * side, Role: workload.Scratch},
			workload.Buffer{Name: "next", Type: whole, Count: n, Role: workload.Scratch})
		job.Steps = []workload.Step{
			t.launch("clear_bins", backend.Dims{side * side}, side, "heads"),
			t.launch("fill_bins", t.Size, n, side, "points", "heads", "next"),
			t.launch("voronoi", t.Size, n, side, "points", "heads", "next", "vertices", "counts", "area", "centroid"),
		}
	}
	return job, nil
}

// checkCells holds each stored polygon to its stored area and centroid, and the areas to the square's.
func checkCells(read func(string) []byte) error {
	counts, vertices := backend.Values[int32](read("counts")), backend.Values[float64](read("vertices"))
	areas, centroids := backend.Values[float64](read("area")), backend.Values[float64](read("centroid"))
	if err := parallel.For(int64(len(counts)), 1024, func(lo, hi int64) error {
		var shape polygon
		for i := lo; i < hi; i++ {
			if counts[i] == -1 {
				return fmt.Errorf("cell %d outgrew its storage of %d vertices", i, cellCapacity)
			} else if counts[i] < 0 || counts[i] > cellCapacity {
				return fmt.Errorf("cell %d has a count of %d vertices", i, counts[i])
			}
			shape = shape[:0]
			for v := range int64(counts[i]) {
				at := 2 * (i*cellCapacity + v)
				shape = append(shape, point{vertices[at] - centroids[2*i], vertices[at+1] - centroids[2*i+1]})
			}
			if c := shape.measure(); !(math.Abs(c.area-areas[i]) <= areaTolerance && math.Hypot(c.centroid[0], c.centroid[1]) <= centroidTolerance) {
				return fmt.Errorf("cell %d has area %g, but its vertices enclose %g around another centroid", i, areas[i], c.area)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	var total float64
	for _, area := range areas {
		total += area
	}
	if !(math.Abs(total-1) <= 1e-9) {
		return fmt.Errorf("the areas sum to %.12g, not 1", total)
	}
	return nil
}
