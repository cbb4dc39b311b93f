package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/twinbench/twinbench/results"
)

// ratioFigures plots each side's times over the baseline's.
func (g *group) ratioFigures() []Figure {
	lines := g.lines
	if len(lines) > plotNames {
		lines = slices.Concat(largest(lines)...)
	}
	var figures []Figure
	for i := 1; i < len(g.sides); i++ {
		names, ratios := namedRatios(lines, i)
		if names == nil {
			continue
		}
		title := fmt.Sprintf("%s's time over %s's", g.label(i), g.label(0))
		caption := "Each at its best local size, with the 95% interval. " +
			"Left of the dashed line, " + g.label(i) + " is faster."
		figures = append(figures, listFigure("ratios", caption, names, func() *chart {
			return ratioChart(title, ratios)
		}))
	}
	return figures
}

// namedRatios returns as many of a side's ratios as a plot holds. A name has a size only if it needs one.
func namedRatios(lines []*line, i int) (names []string, ratios []results.Estimate) {
	for _, l := range lines {
		ratio, ok := l.ratio(i)
		if !ok || len(names) == plotNames {
			continue
		}
		name := l.name() + " " + l.variant
		atOtherSize := func(other *line) bool { return other.name() == l.name() && other.size != l.size }
		if slices.ContainsFunc(lines, atOtherSize) {
			name += " " + l.size
		}
		names = append(names, name)
		ratios = append(ratios, ratio)
	}
	return names, ratios
}

func ratioChart(title string, ratios []results.Estimate) *chart {
	c := newGridChart(title, "ratio of times", "")
	c.addLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(len(ratios)) - 0.5}}, grey, 3, 2)
	for i, ratio := range ratios {
		y := listHeight(i, len(ratios))
		point := c.addPoints(plotter.XYs{{X: ratio.Value, Y: y}}, 0)
		point.Radius = 2.2
		if ratio.Bounded && ratio.Low > 0 {
			c.addLine(plotter.XYs{{X: ratio.Low, Y: y}, {X: ratio.High, Y: y}}, colours[0])
		}
	}
	c.X.Min = min(c.X.Min*0.99, 0.95)
	c.X.Max = max(c.X.Max*1.01, 1.05)
	if c.X.Max > 4*c.X.Min {
		logarithmic(&c.X, compact)
	}
	return c
}
