package report

import (
	"fmt"
	"html"
	"image/color"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/twinbench/twinbench/internal/base/table"
)

// Figure is a plot, which is drawn only when it is written.
type Figure struct {
	Name    string // fit for a file's name
	Caption string
	height  vg.Length
	draw    func(draw.Canvas)
}

// figureWidth keeps text readable when a phone shrinks the plot to its screen.
const figureWidth, figureHeight = 330, 240

var notInFileNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

var svgText = regexp.MustCompile(`style="font-family:[^;"]*;([^"]*font-size:([\d.]+)px)">([^<]*)</text>`)

// fitText makes a plot's texts keep their widths on a machine that lacks its font.
func fitText(svg string) string {
	return svgText.ReplaceAllStringFunc(svg, func(text string) string {
		m := svgText.FindStringSubmatch(text)
		size, _ := strconv.ParseFloat(m[2], 64)
		face := font.DefaultCache.Lookup(sans(font.Length(size)), font.Length(size))
		return fmt.Sprintf(`style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;%s" textLength="%.1f" lengthAdjust="spacingAndGlyphs">%s</text>`,
			m[1], face.Width(html.UnescapeString(m[3])), m[3])
	})
}

func newFigure(name, caption string, height vg.Length, paint func(draw.Canvas)) Figure {
	return Figure{fmt.Sprintf("%.80s", strings.Trim(notInFileNames.ReplaceAllString(name, "-"), "-")), caption, height, paint}
}

// Write draws the figure as "svg" or "png".
func (f Figure) Write(w io.Writer, format string) error {
	paint := func(c vg.CanvasSizer) {
		whole := draw.New(c)
		whole.FillPolygon(color.White, []vg.Point{{}, {X: figureWidth}, {X: figureWidth, Y: f.height}, {Y: f.height}})
		f.draw(draw.Crop(whole, 2, -8, 2, -2))
	}
	switch format {
	case "png":
		c := vgimg.NewWith(vgimg.UseWH(figureWidth, f.height), vgimg.UseDPI(200))
		paint(c)
		_, err := vgimg.PngCanvas{Canvas: c}.WriteTo(w)
		return err
	case "svg":
		c := vgsvg.New(figureWidth, f.height)
		paint(c)
		var out strings.Builder
		_, _ = c.WriteTo(&out) // a Builder cannot fail
		_, err := io.WriteString(w, fitText(out.String()))
		return err
	}
	return fmt.Errorf("a plot can be svg or png, not %q", format)
}

// colours are Okabe and Ito's, which people with any common colour blindness can tell apart. Shapes repeat what they say.
var (
	colours = []color.Color{color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255}, color.RGBA{204, 121, 167, 255},
		color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255}}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.CrossGlyph{}, draw.PyramidGlyph{}, draw.SquareGlyph{}, draw.PlusGlyph{}, draw.RingGlyph{}}
	grey   = color.Gray{Y: 120}
)

func glyph(i int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: colours[i%len(colours)], Shape: shapes[i%len(shapes)], Radius: 2.8}
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// short cuts a label to fit a plot.
func short(text string, most int) string {
	if runes := []rune(table.Plain(text)); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return table.Plain(text)
}

// chart is a plot whose legend stands below it, where it hides no data.
type chart struct {
	*plot.Plot
	keys   []string
	thumbs [][]plot.Thumbnailer
}

func newChart(title, x, y string) *chart {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = short(title, 56), x, y
	p.Title.TextStyle.Font = sans(11)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Tick.Length = sans(10), sans(9), 4
	}
	return &chart{Plot: p}
}

func (c *chart) grid() *chart {
	g := plotter.NewGrid()
	g.Horizontal.Color, g.Vertical.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	c.Add(g)
	return c
}

func (c *chart) key(name string, thumbs ...plot.Thumbnailer) {
	c.keys, c.thumbs = append(c.keys, short(name, 30)), append(c.thumbs, thumbs)
}

// points adds markers, and a key for them unless the name is empty.
func (c *chart) points(name string, xys plotter.XYs, style int) *plotter.Scatter {
	s := &plotter.Scatter{XYs: xys, GlyphStyle: glyph(style)}
	if c.Add(s); name != "" {
		c.key(name, s)
	}
	return s
}

func (c *chart) line(xys plotter.XYs, colour color.Color, dashes ...vg.Length) *plotter.Line {
	l := &plotter.Line{XYs: xys, LineStyle: draw.LineStyle{Color: colour, Width: 1.1, Dashes: dashes}}
	c.Add(l)
	return l
}

func (c *chart) Draw(canvas draw.Canvas) {
	const lineHeight = 12
	for column := range min(2, len(c.keys)) {
		legend := plot.NewLegend()
		legend.Top, legend.Left, legend.TextStyle.Font, legend.Padding = true, true, sans(9), 1.5
		for i := column; i < len(c.keys); i += 2 {
			legend.Add(c.keys[i], c.thumbs[i]...)
		}
		legend.XOffs = vg.Length(20 + 150*column)
		legend.Draw(draw.Crop(canvas, 0, 0, 0, lineHeight*vg.Length((len(c.keys)+1)/2)-canvas.Size().Y))
	}
	c.Plot.Draw(draw.Crop(canvas, 0, 0, lineHeight*vg.Length((len(c.keys)+1)/2)+3, 0))
}

// compact spells a number for an axis.
func compact(v float64) string {
	for i, suffix := range []string{"T", "G", "M", "k"} {
		if scale := math.Pow(1000, float64(4-i)); v >= scale && v < 1e15 {
			return strconv.FormatFloat(v/scale, 'g', 3, 64) + suffix
		}
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// logarithmic makes an axis of positive values logarithmic, with a margin and with round ticks.
func logarithmic(axis *plot.Axis, spell func(float64) string) {
	axis.Scale, axis.Min, axis.Max = plot.LogScale{}, axis.Min/1.25, axis.Max*1.25
	axis.Tick.Marker = plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
		decades, multiples := math.Log10(high/low), []float64{1}
		if decades < 0.8 {
			multiples = []float64{1, 1.5, 2, 3, 4, 5, 6, 8}
		} else if decades < 2.3 {
			multiples = []float64{1, 2, 5}
		}
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 5.5) {
			for _, multiple := range multiples {
				if v := multiple * math.Pow(10, power); v >= low && v <= high {
					ticks = append(ticks, plot.Tick{Value: v, Label: spell(v)})
				}
			}
		}
		return ticks
	})
}

// roundMicros spells a round time.
func roundMicros(us float64) string {
	for i, unit := range []string{" s", " ms"} {
		if scale := math.Pow(1000, float64(2-i)); us >= scale {
			return strconv.FormatFloat(us/scale, 'g', 3, 64) + unit
		}
	}
	return strconv.FormatFloat(us, 'g', 3, 64) + " µs"
}

// nominal gives an axis one tick for each name, at 0, 1 and so on, and labels at most so many of them.
func nominal(axis *plot.Axis, names []string, most int) {
	var ticks []plot.Tick
	for i, name := range names {
		if i%((len(names)+most-1)/most) == 0 {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: short(name, 34)})
		}
	}
	axis.Tick.Marker, axis.Min, axis.Max = plot.ConstantTicks(ticks), -0.5, float64(len(names))-0.5
}

// shade runs from pale yellow at 0 to dark blue at 1, in order of lightness.
func shade(t float64) color.RGBA {
	stops := [][3]float64{{255, 247, 188}, {110, 195, 185}, {34, 110, 170}, {12, 35, 95}}
	t = min(max(t, 0), 1) * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	mix := func(k int) uint8 { return uint8(stops[i][k] + (t-float64(i))*(stops[i+1][k]-stops[i][k])) }
	return color.RGBA{mix(0), mix(1), mix(2), 255}
}

// painter is a plotter made of a function, which is given the maps from data to the canvas.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

func (f painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	f(c, x, y)
}

// thin keeps at most so many points, evenly, with the last.
func thin(xys plotter.XYs, most int) plotter.XYs {
	var kept plotter.XYs
	for chunk := range slices.Chunk(xys, (len(xys)+most-1)/most) {
		kept = append(kept, chunk[len(chunk)-1])
	}
	return kept
}

var powersOfTwo = plot.TickerFunc(func(low, high float64) (ticks []plot.Tick) {
	for v := 1.0; v <= high; v *= 2 {
		if v >= low {
			ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'f', 0, 64)})
		}
	}
	return ticks
})
