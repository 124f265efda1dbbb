package report

import (
	"bytes"
	"image/color"
	"math"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Chart plots series of values over the same labelled positions.
type Chart struct {
	Title, X, Y string
	Labels      []string
	Series      []Series
	// Joined draws lines between a series' points, for labels that are in order.
	Joined bool
	Log    bool
}

// Series has a value for each label, or NaN.
type Series struct {
	Name   string
	Values []float64
	// Paper draws the series dashed and grey.
	Paper bool
}

// Add adds a label, with a value for each series.
func (c *Chart) Add(label string, values ...float64) {
	c.Labels = append(c.Labels, label)
	for i, value := range values {
		c.Series[i].Values = append(c.Series[i].Values, value)
	}
}

// Level is a series that marks one of the paper's figures across the whole chart.
func (c *Chart) Level(name string, value float64) {
	values := make([]float64, len(c.Labels))
	for i := range values {
		values[i] = value
	}
	c.Series = append(c.Series, Series{name, values, true})
}

var (
	inks   = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}}
	grey   = color.RGBA{110, 110, 110, 255}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.SquareGlyph{}}
)

func (c *Chart) save(path string) error {
	const width, height, legendWidth = 24 * vg.Centimeter, 10 * vg.Centimeter, 6 * vg.Centimeter
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.Title, c.X, c.Y
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 225}
	p.Add(grid)
	legend := plot.NewLegend()
	legend.Top, legend.Left, legend.XOffs, legend.YOffs, legend.TextStyle.Font.Size = true, true, 8, -24, 10
	for i, series := range c.Series {
		if err := c.add(p, &legend, i, series); err != nil {
			return err
		}
	}
	p.NominalX(c.Labels...)
	p.X.Min, p.X.Max = -0.4, float64(len(c.Labels))-0.6
	if len(c.Labels) > 8 {
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/4, draw.XRight, draw.YCenter
	}
	if c.Log && p.Y.Min <= p.Y.Max {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
		p.Y.Min, p.Y.Max = math.Pow(10, math.Floor(math.Log10(p.Y.Min))), math.Pow(10, math.Floor(math.Log10(p.Y.Max))+1)
	} else {
		p.Y.Min, p.Y.Max = 0, 1.05*max(p.Y.Max, 1)
	}
	// The legend stands beside the plot, where it hides no point.
	image := vgsvg.New(width, height)
	canvas := draw.New(image)
	canvas.FillPolygon(color.White, []vg.Point{{}, {X: width}, {X: width, Y: height}, {Y: height}})
	p.Draw(draw.Crop(canvas, 4, -legendWidth, 4, -4))
	legend.Draw(draw.Crop(canvas, width-legendWidth, 0, 0, 0))
	var encoded bytes.Buffer
	if _, err := image.WriteTo(&encoded); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}

func (c *Chart) add(p *plot.Plot, legend *plot.Legend, index int, series Series) error {
	var points plotter.XYs
	for i, value := range series.Values {
		if value > 0 || value == 0 && !c.Log {
			points = append(points, plotter.XY{X: float64(i), Y: value})
		}
	}
	if points == nil {
		return nil
	}
	line, marks, err := plotter.NewLinePoints(points)
	if err != nil {
		return err
	}
	line.Color, line.Width, marks.Shape, marks.Radius = inks[index%len(inks)], 1.5, shapes[index%len(shapes)], 3
	if series.Paper {
		line.Color, line.Width, line.Dashes = grey, 1, []vg.Length{4, 3}
	}
	marks.Color = line.Color
	switch {
	case c.Joined:
		p.Add(line, marks)
		legend.Add(series.Name, line, marks)
	case series.Paper && len(points) > 1:
		p.Add(line)
		legend.Add(series.Name, line)
	default:
		p.Add(marks)
		legend.Add(series.Name, marks)
	}
	return nil
}
