package report

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

const (
	plotLines  = 40 // of a plot with a line for each workload
	plotSeries = 8
	plotPoints = 100 // in one series
)

// product multiplies the numbers of a size such as 16x16. It is 0 for anything else.
func product(size string) float64 {
	total := 1.0
	for part := range strings.SplitSeq(size, "x") {
		n, _ := strconv.ParseUint(part, 10, 64)
		total *= float64(n)
	}
	return min(total, 1e30)
}

// largest returns, for each workload and problem, the lines of its largest size.
func largest(lines []*line) (all [][]*line) {
	for _, same := range groupBy(lines, func(l *line) string { return l.name() }) {
		same = slices.DeleteFunc(same, func(l *line) bool { return l.fastest() == nil })
		if len(same) > 0 {
			size := slices.MaxFunc(same, func(a, b *line) int { return cmp.Compare(product(a.size), product(b.size)) }).size
			all = append(all, slices.DeleteFunc(same, func(l *line) bool { return l.size != size }))
		}
	}
	return all
}

// fastest returns the line's best row on any side, or nil.
func (l *line) fastest() (best *results.Row) {
	for _, r := range l.best {
		if r != nil && r.MedianUS.Value > 0 && (best == nil || r.MedianUS.Value < best.MedianUS.Value) {
			best = r
		}
	}
	return best
}

// byWorkload returns a figure with a line for each name, the first at the top.
func byWorkload(name, caption string, names []string, fill func() *chart) Figure {
	return newFigure(name, caption, vg.Length(85+13*len(names)), func(canvas draw.Canvas) {
		c, reversed := fill(), slices.Clone(names)
		slices.Reverse(reversed)
		nominal(&c.Y, reversed, plotLines)
		c.Draw(canvas)
	})
}

func (g *group) ratioFigures() (figures []Figure) {
	lines := g.lines
	if len(lines) > plotLines {
		lines = slices.Concat(largest(lines)...)
	}
	for i := 1; i < len(g.sides); i++ {
		var names []string
		var ratios []results.Estimate
		for _, l := range lines {
			if ratio, ok := l.ratio(i); ok && len(names) < plotLines {
				name := l.name() + " " + l.variant
				if slices.ContainsFunc(lines, func(other *line) bool { return other.name() == l.name() && other.size != l.size }) {
					name += " " + l.size
				}
				names, ratios = append(names, name), append(ratios, ratio)
			}
		}
		if names == nil {
			continue
		}
		title := fmt.Sprintf("%s's time over %s's", g.label(i), g.label(0))
		caption := fmt.Sprintf("Each at its best local size, with the 95%% interval. Left of the dashed line, %s is faster.", g.label(i))
		figures = append(figures, byWorkload("ratios", caption, names, func() *chart {
			c := newChart(title, "ratio of times", "").grid()
			c.line(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(len(names)) - 0.5}}, grey, 3, 2)
			for k, ratio := range ratios {
				y := float64(len(names) - 1 - k)
				if c.points("", plotter.XYs{{X: ratio.Value, Y: y}}, 0).Radius = 2.2; ratio.Bounded && ratio.Low > 0 {
					c.line(plotter.XYs{{X: ratio.Low, Y: y}, {X: ratio.High, Y: y}}, colours[0])
				}
			}
			if c.X.Min, c.X.Max = min(c.X.Min*0.99, 0.95), max(c.X.Max*1.01, 1.05); c.X.Max > 4*c.X.Min {
				logarithmic(&c.X, compact)
			}
			return c
		}))
	}
	return figures
}

// series adds a line for each variant and side of some lines: the colour tells the side, and the dashes the variant.
func (g *group) series(c *chart, lines []*line, at func(*results.Row) (x, y float64)) {
	variants := groupBy(lines, func(l *line) string { return l.variant })
	for v, same := range variants {
		for i := range g.sides {
			best := map[float64]*results.Row{}
			for _, l := range same {
				for _, r := range l.rows {
					if x, y := at(r); r.Timed() && x > 0 && y > 0 && g.index(r) == i && (best[x] == nil || r.MedianUS.Value < best[x].MedianUS.Value) {
						best[x] = r
					}
				}
			}
			var xys plotter.XYs
			for _, x := range slices.Sorted(maps.Keys(best)) {
				_, y := at(best[x])
				xys = append(xys, plotter.XY{X: x, Y: y})
			}
			if xys == nil || len(c.keys) == plotSeries {
				continue
			}
			xys = thin(xys, plotPoints)
			dashes := [][]vg.Length{nil, {4, 2}, {1, 2}, {6, 2, 1, 2}}[(len(variants)-1-v)%4]
			c.key(g.label(i)+" "+same[0].variant, c.line(xys, glyph(i).Color, dashes...), c.points("", xys, i))
		}
	}
}

func (g *group) sizeFigures() (figures []Figure) {
	for _, lines := range groupBy(g.lines, func(l *line) string { return l.name() }) {
		lines = slices.DeleteFunc(lines, func(l *line) bool { return l.fastest() == nil || product(l.size) == 0 })
		if !slices.ContainsFunc(lines, func(l *line) bool { return product(l.size) != product(lines[0].size) }) {
			continue
		}
		last, what := lines[len(lines)-1].fastest(), "Time"
		if last.GBPerS.Value > 0 && last.GFLOPPerS.Value < 10*last.GBPerS.Value {
			what = "Bandwidth"
		}
		figures = append(figures, newFigure("size "+lines[0].name(), what+" against size.", figureHeight, func(canvas draw.Canvas) {
			c := newChart(lines[0].name(), "size (the product of its axes)", map[string]string{"Time": "time", "Bandwidth": "GB/s"}[what]).grid()
			g.series(c, lines, func(r *results.Row) (x, y float64) {
				if what == "Time" {
					return product(r.Size), r.MedianUS.Value
				}
				return product(r.Size), r.GBPerS.Value
			})
			if logarithmic(&c.X, compact); what == "Time" {
				logarithmic(&c.Y, roundMicros)
			} else {
				c.Y.Min, c.Y.Max = 0, 1.05*c.Y.Max
			}
			c.Draw(canvas)
		}))
	}
	return figures
}

func (g *group) localFigures() (figures []Figure) {
	for _, lines := range largest(g.lines) {
		var flat []*line
		title := strings.TrimSpace(lines[0].name() + " " + lines[0].size)
		for _, l := range lines {
			timed := slices.DeleteFunc(slices.Clone(l.rows), func(r *results.Row) bool { return !r.Timed() || r.MedianUS.Value <= 0 || product(r.Local) == 0 })
			switch {
			case !slices.ContainsFunc(timed, func(r *results.Row) bool { return r.Local != timed[0].Local }):
			case slices.ContainsFunc(timed, func(r *results.Row) bool { return strings.Contains(r.Local, "x") }):
				for _, rows := range groupBy(timed, g.index) {
					figures = append(figures, heatMap(fmt.Sprintf("%s %s, %s", title, l.variant, g.label(g.index(rows[0]))), rows))
				}
			default:
				flat = append(flat, l)
			}
		}
		if flat == nil {
			continue
		}
		figures = append(figures, newFigure("local "+lines[0].name(), "Time against local size.", figureHeight, func(canvas draw.Canvas) {
			c := newChart(title, "local size", "time").grid()
			g.series(c, flat, func(r *results.Row) (x, y float64) { return product(r.Local), r.MedianUS.Value })
			logarithmic(&c.X, compact)
			logarithmic(&c.Y, roundMicros)
			c.X.Tick.Marker = powersOfTwo
			c.Draw(canvas)
		}))
	}
	return figures
}

// heatMap shows the best time at each local size of two or three dimensions.
func heatMap(title string, rows []*results.Row) Figure {
	const caption = "Time at each local size. Paler is faster, the best is outlined, and a blank was not timed."
	return newFigure("local "+title, caption, figureHeight, func(canvas draw.Canvas) {
		times, sides := map[[2]string]float64{}, [2][]string{}
		best, worst := math.Inf(1), 0.0
		for _, r := range rows {
			x, y, _ := strings.Cut(r.Local, "x")
			at := [2]string{x, cmp.Or(y, "1")}
			times[at], best = min(cmp.Or(times[at], math.Inf(1)), r.MedianUS.Value), min(best, r.MedianUS.Value)
		}
		for at, time := range times {
			worst, sides[0], sides[1] = max(worst, time), append(sides[0], at[0]), append(sides[1], at[1])
		}
		for axis := range sides {
			slices.SortFunc(sides[axis], func(a, b string) int { return cmp.Or(cmp.Compare(product(a), product(b)), cmp.Compare(a, b)) })
			sides[axis] = slices.Compact(sides[axis])
			sides[axis] = sides[axis][:min(len(sides[axis]), 32)]
		}
		scale, unit := 1.0, "µs"
		if best >= 1000 {
			scale, unit = 1000, "ms"
		}
		c := newChart(title, fmt.Sprintf("local x (times in %s: %s to %s)", unit, units.Digits(best/scale, 3), units.Digits(worst/scale, 3)), "local y, or y and z")
		c.Add(painter(func(canvas draw.Canvas, x, y func(float64) vg.Length) {
			style := c.X.Tick.Label
			style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
			for i, column := range sides[0] {
				for j, row := range sides[1] {
					time, timed := times[[2]string{column, row}]
					if !timed {
						continue
					}
					left, right, bottom, top := x(float64(i)-0.48), x(float64(i)+0.48), y(float64(j)-0.48), y(float64(j)+0.48)
					cell, depth := []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}, math.Log(time/best)/max(math.Log(worst/best), 0.2)
					if canvas.FillPolygon(shade(depth), cell); time == best {
						canvas.StrokeLines(draw.LineStyle{Color: color.Black, Width: 1.2}, append(cell, cell[0]))
					}
					if style.Color = map[bool]color.Color{false: color.Black, true: color.White}[depth > 0.5]; len(sides[0]) <= 9 && len(sides[1]) <= 14 {
						canvas.FillText(style, vg.Point{X: x(float64(i)), Y: y(float64(j))}, units.Digits(time/scale, 3))
					}
				}
			}
		}))
		nominal(&c.X, sides[0], 10)
		nominal(&c.Y, sides[1], 14)
		c.Draw(canvas)
	})
}

func (g *group) rooflineFigures() []Figure {
	limits := g.peaks(0)
	var rows []*results.Row
	for _, lines := range largest(g.bestVariants()) {
		if r := lines[0].fastest(); r.GBPerS.Value > 0 && r.GFLOPPerS.Value > 0 && len(rows) < 12 && r.Card() == g.sides[0].card {
			rows = append(rows, r)
		}
	}
	if limits.bandwidth == 0 || limits.float == 0 || rows == nil {
		return nil
	}
	caption := fmt.Sprintf("Each workload at its best. The peaks are %s GB/s and %s GFLOP/s in float32", units.Digits(limits.bandwidth, 3), units.Digits(limits.float, 3))
	if limits.double > 0 {
		caption += fmt.Sprintf("; the dashed roof is float64's, %s GFLOP/s", units.Digits(limits.double, 3))
	}
	return []Figure{newFigure("roofline", caption+".", figureHeight+50, func(canvas draw.Canvas) {
		c := newChart("Roofline", "operations for each byte", "GFLOP/s").grid()
		for i, r := range rows {
			marker := c.points(subject{workload: r.Workload, problem: r.Problem}.name(), plotter.XYs{{X: r.GFLOPPerS.Value / r.GBPerS.Value, Y: r.GFLOPPerS.Value}}, i)
			marker.Shape, marker.Radius = shapes[(i+i/len(shapes))%len(shapes)], 3.5
		}
		ridge := limits.float / limits.bandwidth
		left, right := min(c.X.Min, ridge)/2, max(c.X.Max, ridge)*2
		c.line(plotter.XYs{{X: left, Y: left * limits.bandwidth}, {X: ridge, Y: limits.float}, {X: right, Y: limits.float}}, grey)
		if limits.double > 0 {
			c.line(plotter.XYs{{X: limits.double / limits.bandwidth, Y: limits.double}, {X: right, Y: limits.double}}, grey, 4, 2)
		}
		logarithmic(&c.X, compact)
		logarithmic(&c.Y, compact)
		c.Draw(canvas)
	})}
}

func (g *group) costFigures() (figures []Figure) {
	for i := range g.sides {
		var names []string
		var rows []*results.Row
		for _, lines := range largest(g.bestVariants()) {
			if r := lines[0].best[i]; r != nil && r.MedianUS.Value > 0 && len(rows) < plotLines {
				names, rows = append(names, lines[0].name()), append(rows, r)
			}
		}
		if rows == nil {
			continue
		}
		const caption = "One launch of the best kernel at the largest size, beside copying its buffers both ways, compiling it, and computing the reference on the CPU."
		figures = append(figures, byWorkload("costs "+g.label(i), caption, names, func() *chart {
			c := newChart("Costs through "+g.label(i), "time", "").grid()
			for k, name := range []string{"kernel", "transfer", "compile", "CPU reference"} {
				var xys plotter.XYs
				for n, r := range rows {
					if us := []float64{r.MedianUS.Value, r.UploadUS.Value + r.DownloadUS.Value, 1e3 * r.CompileMS.Value, 1e3 * r.ReferenceMS.Value}[k]; us > 0 {
						xys = append(xys, plotter.XY{X: us, Y: float64(len(rows) - 1 - n)})
					}
				}
				if xys != nil {
					c.points(name, xys, k)
				}
			}
			logarithmic(&c.X, roundMicros)
			return c
		}))
	}
	return figures
}
