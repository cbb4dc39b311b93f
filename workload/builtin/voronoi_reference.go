package builtin

import (
	"math"
	"slices"

	"github.com/twinbench/twinbench/internal/base/parallel"
)

type point [2]float64

func (p point) dot(q point) float64 { return p[0]*q[0] + p[1]*q[1] }

// polygon is a convex cell, anticlockwise, relative to its own point.
type polygon []point

type cell struct {
	area     float64
	centroid point
}

func unitSquare(p point) polygon {
	return polygon{{-p[0], -p[1]}, {1 - p[0], -p[1]}, {1 - p[0], 1 - p[1]}, {-p[0], 1 - p[1]}}
}

// clip returns the part that is no nearer to a point at d than to the origin.
func (shape polygon) clip(d point) polygon {
	beyond := func(v point) float64 { return v.dot(d) - d.dot(d)/2 }
	if !slices.ContainsFunc(shape, func(v point) bool { return beyond(v) > 0 }) {
		return shape
	}
	kept := make(polygon, 0, len(shape)+1)
	for i, a := range shape {
		b := shape[(i+1)%len(shape)]
		if beyond(a) <= 0 {
			kept = append(kept, a)
		}
		if beyond(a)*beyond(b) < 0 {
			t := beyond(a) / (beyond(a) - beyond(b))
			kept = append(kept, point{a[0] + t*(b[0]-a[0]), a[1] + t*(b[1]-a[1])})
		}
	}
	return kept
}

// measure returns the area and centroid. An empty polygon's centroid is the origin.
func (shape polygon) measure() (c cell) {
	for i, a := range shape {
		b := shape[(i+1)%len(shape)]
		triangle := (a[0]*b[1] - a[1]*b[0]) / 2
		c.area += triangle
		c.centroid = point{c.centroid[0] + triangle*(a[0]+b[0])/3, c.centroid[1] + triangle*(a[1]+b[1])/3}
	}
	if c.area <= 0 {
		return cell{}
	}
	return cell{c.area, point{c.centroid[0] / c.area, c.centroid[1] / c.area}}
}

// voronoiCells is the reference. It clips by the points in a box around each
// cell, and doubles the box until it holds all that are near enough to matter.
func voronoiCells(n int64, place func(int64) point) []cell {
	side := int(math.Sqrt(float64(n)/2)) + 1
	bin := func(coordinate float64) int { return max(0, min(int(coordinate*float64(side)), side-1)) }
	points, bins := make([]point, n), make([][]int64, side*side)
	for i := range n {
		points[i] = place(i)
		at := bin(points[i][1])*side + bin(points[i][0])
		bins[at] = append(bins[at], i)
	}
	within := func(i int64, radius float64) polygon {
		p := points[i]
		shape := unitSquare(p)
		for y := bin(p[1] - radius); y <= bin(p[1]+radius); y++ {
			for _, members := range bins[y*side+bin(p[0]-radius) : y*side+bin(p[0]+radius)+1] {
				for _, j := range members {
					if points[j] == p && j < i {
						return nil
					}
					shape = shape.clip(point{points[j][0] - p[0], points[j][1] - p[1]})
				}
			}
		}
		return shape
	}
	cells := make([]cell, n)
	parallel.Each(n, 256, func(i int64) {
		for radius := 1.5 / float64(side); ; radius *= 2 {
			shape := within(i, radius)
			if !slices.ContainsFunc(shape, func(v point) bool { return 4*v.dot(v) > radius*radius }) {
				c := shape.measure()
				cells[i] = cell{c.area, point{c.centroid[0] + points[i][0], c.centroid[1] + points[i][1]}}
				return
			}
		}
	})
	return cells
}
