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

// Drawing draws what a device computed for one built-in workload.
type Drawing struct {
	Size    backend.Dims // one that shows well
	Largest int64        // the most that a size's numbers may multiply to

	// Draw is given the size and a function that returns a buffer's packed contents.
	Draw func(size backend.Dims, read func(buffer string) []byte) Figure
}

// Drawings returns the drawing of each workload that has one.
func Drawings() map[string]Drawing {
	return map[string]Drawing{
		"zdt":      {backend.Dims{3000}, 1 << 17, drawPoints},
		"voronoi":  {backend.Dims{150}, 1 << 16, drawCells},
		"moveout":  {backend.Dims{100, 50, 40}, 1 << 32, drawTraces},
		"fftshift": {backend.Dims{48, 64}, 1 << 22, drawShift},
	}
}

func drawPoints(size backend.Dims, read func(string) []byte) Figure {
	var xys plotter.XYs
	for pair := range slices.Chunk(backend.Values[float32](read("f")), 2) {
		if x, y := float64(pair[0]), float64(pair[1]); math.Abs(x+y) < 1e6 {
			xys = append(xys, plotter.XY{X: x, Y: y})
		}
	}
	c := newChart(fmt.Sprintf("zdt: %s random points", size), "f1", "f2").grid()
	c.points("", xys, 0).Radius = 0.8
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = 0, 1, 0, max(c.Y.Max, 2)
	return newFigure("zdt", "", 300, c.Draw)
}

func drawCells(size backend.Dims, read func(string) []byte) Figure {
	vertices, counts, points := backend.Values[float64](read("vertices")), backend.Values[int32](read("counts")), backend.Values[float64](read("points"))
	areas := backend.Values[float64](read("area"))
	c := newChart(fmt.Sprintf("voronoi: %s cells, darker where larger", size), "x", "y")
	c.Add(painter(func(canvas draw.Canvas, x, y func(float64) vg.Length) {
		stride, fine := len(vertices)/len(counts), vg.Length(min(1, 12/math.Sqrt(float64(len(counts)))))
		for i, count := range counts {
			var cell []vg.Point
			for v := range slices.Chunk(vertices[i*stride:][:min(max(2*int(count), 0), stride)], 2) {
				if math.Abs(v[0])+math.Abs(v[1]) < 10 {
					cell = append(cell, vg.Point{X: x(v[0]), Y: y(v[1])})
				}
			}
			if len(cell) > 2 && areas[i] >= 0 {
				canvas.FillPolygon(shade(min(areas[i]*float64(len(counts))/5, 0.6)), cell)
				canvas.StrokeLines(draw.LineStyle{Color: color.Gray{Y: 60}, Width: fine / 2}, append(cell, cell[0]))
			}
			canvas.DrawGlyph(draw.GlyphStyle{Color: color.Black, Radius: fine, Shape: draw.CircleGlyph{}}, vg.Point{X: x(points[2*i]), Y: y(points[2*i+1])})
		}
	}))
	c.X.Min, c.X.Max, c.Y.Min, c.Y.Max = 0, 1, 0, 1
	return newFigure("voronoi", "", 330, c.Draw)
}

// raster adds a grid of colours to a chart, at a resolution that keeps its cells sharp. Row 0 is at the bottom.
func (c *chart) raster(columns, rows int64, at func(column, row int64) color.Color) *chart {
	const pixels = 768
	picture := image.NewRGBA(image.Rect(0, 0, pixels, pixels))
	for y := range int64(pixels) {
		for x := range int64(pixels) {
			picture.Set(int(x), int(pixels-1-y), at(x*columns/pixels, y*rows/pixels))
		}
	}
	c.Add(plotter.NewImage(picture, 0, 0, float64(columns), float64(rows)))
	return c
}

func drawTraces(size backend.Dims, read func(string) []byte) Figure {
	stack := backend.Values[float32](read("stack"))
	var highest float32
	for _, v := range stack {
		if v > highest {
			highest = v
		}
	}
	c := newChart(fmt.Sprintf("moveout: the stack, from 0 (pale) to %.0f (dark)", highest), "sample", "output trace")
	return newFigure("moveout", "", figureHeight, c.raster(size[0], size[2], func(sample, trace int64) color.Color {
		if depth := float64(stack[trace*size[0]+sample] / highest); !math.IsNaN(depth) {
			return shade(depth)
		}
		return colours[1]
	}).Draw)
}

// drawShift colours each value by where it started, since the values themselves are noise.
func drawShift(size backend.Dims, read func(string) []byte) Figure {
	rows, columns := size[0], size[1]
	before, after := backend.Values[uint64](read("in1")), backend.Values[uint64](read("out1"))
	origin := make(map[uint64]int64, len(before))
	for i, value := range before {
		origin[value] = int64(i)
	}
	return newFigure("fftshift", "", 440, func(canvas draw.Canvas) {
		for i, grid := range [][]uint64{before, after} {
			c := newChart([]string{"before fftshift: values coloured by their place", "after: the same values"}[i], "column", "row")
			c.raster(columns, rows, func(column, row int64) color.Color {
				from, found := origin[grid[row+column*rows]]
				if !found {
					return colours[1]
				}
				return shade((2*float64(from%rows)/float64(rows) + float64(from/rows)/float64(columns)) / 3)
			}).Draw(draw.Tiles{Rows: 2, Cols: 1}.At(canvas, 0, i))
		}
	})
}
