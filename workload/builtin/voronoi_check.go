package builtin

import (
	"fmt"
	"math"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
)

// storedCells is what a kernel wrote.
type storedCells struct {
	counts                     []int32
	vertices, areas, centroids []float64
}

// checkCells holds each stored polygon to its stored area and centroid, and the areas to the square's.
func checkCells(read func(string) []byte) error {
	cells := storedCells{
		counts:    backend.Values[int32](read("counts")),
		vertices:  backend.Values[float64](read("vertices")),
		areas:     backend.Values[float64](read("area")),
		centroids: backend.Values[float64](read("centroid")),
	}
	if err := parallel.For(int64(len(cells.counts)), 1024, cells.check); err != nil {
		return err
	}
	var total float64
	for _, area := range cells.areas {
		total += area
	}
	if !within(total-1, 1e-9) {
		return fmt.Errorf("the areas sum to %.12g, not 1", total)
	}
	return nil
}

// check checks the cells from lo up to hi.
func (s storedCells) check(lo, hi int64) error {
	var shape polygon
	for i := lo; i < hi; i++ {
		count := s.counts[i]
		if count == -1 {
			return fmt.Errorf("cell %d outgrew its storage of %d vertices", i, cellCapacity)
		}
		if count < 0 || count > cellCapacity {
			return fmt.Errorf("cell %d has a count of %d vertices", i, count)
		}
		// The shape is relative to the stored centroid, so its own should be the origin.
		shape = shape[:0]
		for v := range int64(count) {
			at := 2 * (i*cellCapacity + v)
			shape = append(shape, point{s.vertices[at] - s.centroids[2*i], s.vertices[at+1] - s.centroids[2*i+1]})
		}
		measured := shape.measure()
		offset := math.Hypot(measured.centroid[0], measured.centroid[1])
		if !within(measured.area-s.areas[i], areaTolerance) || !within(offset, centroidTolerance) {
			return fmt.Errorf("cell %d has area %g, but its vertices enclose %g around another centroid",
				i, s.areas[i], measured.area)
		}
	}
	return nil
}

// within reports whether a difference is within a tolerance. NaN is not.
func within(difference, tolerance float64) bool { return math.Abs(difference) <= tolerance }
