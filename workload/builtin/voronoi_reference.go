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
	return cell{area: c.area, centroid: point{c.centroid[0] / c.area, c.centroid[1] / c.area}}
}

// voronoiCells is the reference.
func voronoiCells(n int64, place func(int64) point) []cell {
	g := newPointGrid(n, place)
	cells := make([]cell, n)
	parallel.Each(n, 256, func(i int64) { cells[i] = g.cell(i) })
	return cells
}

// pointGrid sorts points into square bins.
type pointGrid struct {
	points []point
	side   int
	bins   [][]int64 // the points' indices, row by row
}

func newPointGrid(n int64, place func(int64) point) *pointGrid {
	side := int(math.Sqrt(float64(n)/2)) + 1
	g := &pointGrid{points: make([]point, n), side: side, bins: make([][]int64, side*side)}
	for i := range n {
		p := place(i)
		at := g.bin(p[1])*side + g.bin(p[0])
		g.points[i] = p
		g.bins[at] = append(g.bins[at], i)
	}
	return g
}

func (g *pointGrid) bin(coordinate float64) int {
	return max(0, min(int(coordinate*float64(g.side)), g.side-1))
}

// cell clips by the points in a box around the i-th, and doubles
// the box until it holds all that are near enough to matter.
func (g *pointGrid) cell(i int64) cell {
	p := g.points[i]
	for radius := 1.5 / float64(g.side); ; radius *= 2 {
		shape := g.clipWithin(i, radius)
		mayBeCut := func(v point) bool { return 4*v.dot(v) > radius*radius }
		if !slices.ContainsFunc(shape, mayBeCut) {
			c := shape.measure()
			c.centroid = point{c.centroid[0] + p[0], c.centroid[1] + p[1]}
			return c
		}
	}
}

// clipWithin returns what the points in a box leave of the i-th's cell: nothing if an earlier one coincides with it.
func (g *pointGrid) clipWithin(i int64, radius float64) polygon {
	p := g.points[i]
	shape := unitSquare(p)
	left, right := g.bin(p[0]-radius), g.bin(p[0]+radius)
	for y := g.bin(p[1] - radius); y <= g.bin(p[1]+radius); y++ {
		row := g.bins[y*g.side:]
		for _, members := range row[left : right+1] {
			for _, j := range members {
				q := g.points[j]
				if q == p && j < i {
					return nil
				}
				shape = shape.clip(point{q[0] - p[0], q[1] - p[1]})
			}
		}
	}
	return shape
}
