package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/twinbench/twinbench/backend"
)

// Drawing draws what a device computed for a workload.
type Drawing struct {
	Size    backend.Dims // one that shows well
	Largest int64        // the most that a size's numbers may multiply to

	// Draw is given the size and a function that returns a buffer's packed contents.
	Draw func(size backend.Dims, read func(buffer string) []byte) Figure
}

// Drawings returns the drawings, by the name that a workload gives in its Drawing field.
// Each is named after the built-in workload whose axes and buffers it expects.
func Drawings() map[string]Drawing {
	return map[string]Drawing{
		"zdt":      {Size: backend.Dims{3000}, Largest: 1 << 17, Draw: drawPoints},
		"voronoi":  {Size: backend.Dims{150}, Largest: 1 << 16, Draw: drawCells},
		"moveout":  {Size: backend.Dims{100, 50, 40}, Largest: 1 << 32, Draw: drawTraces},
		"fftshift": {Size: backend.Dims{48, 64}, Largest: 1 << 22, Draw: drawShift},
	}
}

// wrongColour marks a value that cannot be right.
var wrongColour = colours[1]

func drawPoints(size backend.Dims, read func(string) []byte) Figure {
	var xys plotter.XYs
	for pair := range slices.Chunk(backend.Values[float32](read("f")), 2) {
		x, y := float64(pair[0]), float64(pair[1])
		if math.Abs(x+y) < 1e6 { // a wrong kernel may leave anything
			xys = append(xys, plotter.XY{X: x, Y: y})
		}
	}
	c := newGridChart(fmt.Sprintf("zdt: %s random points", size), "f1", "f2")
	points := c.addPoints(xys, 0)
	points.Radius = 0.8
	c.X.Min, c.X.Max = 0, 1
	c.Y.Min, c.Y.Max = 0, max(c.Y.Max, 2)
	return newFigure("zdt", "", 300, c.Draw)
}

func drawCells(size backend.Dims, read func(string) []byte) Figure {
	vertices := backend.Values[float64](read("vertices"))
	counts := backend.Values[int32](read("counts"))
	points := backend.Values[float64](read("points"))
	areas := backend.Values[float64](read("area"))

	c := newChart(fmt.Sprintf("voronoi: %s cells, darker where larger", size), "x", "y")
	c.Add(painter(func(canvas draw.Canvas, x, y transform) {
		cells := float64(len(counts))
		radius := vg.Length(min(1, 12/math.Sqrt(cells)))
		edge := draw.LineStyle{Color: color.Gray{Y: 60}, Width: radius / 2}
		dot := draw.GlyphStyle{Color: color.Black, Radius: radius, Shape: draw.CircleGlyph{}}
		stride := len(vertices) / len(counts)
		for i, count := range counts {
			stored := min(max(2*int(count), 0), stride)
			cell := outline(vertices[i*stride:][:stored], x, y)
			if len(cell) > 2 && areas[i] >= 0 {
				canvas.FillPolygon(shade(min(areas[i]*cells/5, 0.6)), cell)
				canvas.StrokeLines(edge, append(cell, cell[0]))
			}
			canvas.DrawGlyph(dot, vg.Point{X: x(points[2*i]), Y: y(points[2*i+1])})
		}
	}))
	c.X.Min, c.X.Max = 0, 1
	c.Y.Min, c.Y.Max = 0, 1
	return newFigure("voronoi", "", 330, c.Draw)
}

// outline places a cell's vertices on the canvas, but for any that lie far outside the unit square.
func outline(coordinates []float64, x, y transform) []vg.Point {
	var points []vg.Point
	for v := range slices.Chunk(coordinates, 2) {
		if math.Abs(v[0])+math.Abs(v[1]) < 10 {
			points = append(points, vg.Point{X: x(v[0]), Y: y(v[1])})
		}
	}
	return points
}

// addRaster adds a grid of colours, at a resolution that keeps its cells sharp. Row 0 is at the bottom.
func (c *chart) addRaster(columns, rows int64, at func(column, row int64) color.Color) {
	const pixels = 768
	picture := image.NewRGBA(image.Rect(0, 0, pixels, pixels))
	for y := range int64(pixels) {
		for x := range int64(pixels) {
			picture.Set(int(x), int(pixels-1-y), at(x*columns/pixels, y*rows/pixels))
		}
	}
	c.Add(plotter.NewImage(picture, 0, 0, float64(columns), float64(rows)))
}

func drawTraces(size backend.Dims, read func(string) []byte) Figure {
	samples, traces := size[0], size[2]
	stack := backend.Values[float32](read("stack"))
	var highest float32
	for _, v := range stack {
		if v > highest { // unlike max, this passes over NaN
			highest = v
		}
	}
	c := newChart(fmt.Sprintf("moveout: the stack, from 0 (pale) to %.0f (dark)", highest), "sample", "output trace")
	c.addRaster(samples, traces, func(sample, trace int64) color.Color {
		depth := float64(stack[trace*samples+sample] / highest)
		if math.IsNaN(depth) {
			return wrongColour
		}
		return shade(depth)
	})
	return newFigure("moveout", "", figureHeight, c.Draw)
}

// drawShift colours each value by where it started, since the values themselves are noise.
func drawShift(size backend.Dims, read func(string) []byte) Figure {
	rows, columns := size[0], size[1]
	before := backend.Values[uint64](read("in1"))
	after := backend.Values[uint64](read("out1"))
	origin := make(map[uint64]int64, len(before))
	for i, value := range before {
		origin[value] = int64(i)
	}
	gridChart := func(title string, grid []uint64) *chart {
		c := newChart(title, "column", "row")
		c.addRaster(columns, rows, func(column, row int64) color.Color {
			from, found := origin[grid[row+column*rows]]
			if !found {
				return wrongColour
			}
			return shade((2*float64(from%rows)/float64(rows) + float64(from/rows)/float64(columns)) / 3)
		})
		return c
	}
	return newFigure("fftshift", "", 440, func(canvas draw.Canvas) {
		halves := draw.Tiles{Rows: 2, Cols: 1}
		gridChart("before fftshift: values coloured by their place", before).Draw(halves.At(canvas, 0, 0))
		gridChart("after: the same values", after).Draw(halves.At(canvas, 0, 1))
	})
}
