package render

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// cellFormat turns the cells of a column into text, before padding.
type cellFormat struct {
	Options
	naRep string
	// margin keeps a space before each value, where a minus sign would go.
	margin bool
	// leftAligned is set for the labels of an index.
	leftAligned bool
	quote       bool
}

func (o Options) plainFormat() cellFormat { return cellFormat{Options: o, naRep: "NaN", margin: true} }

// values returns the padded cells of a column of data.
func (o Options) values(c Column, l Layout) []string {
	if l.FloatFormat != nil {
		o.FloatFormat = l.FloatFormat
	}
	f := cellFormat{Options: o, naRep: l.NaRep, margin: l.Index}
	return fixWidth(f.column(c), padLeft, 0, o.MaxColWidth)
}

func (f cellFormat) column(c Column) []string {
	switch c.Dtype.Kind {
	case Int:
		return mapped(c.Cells, func(cell Cell) string { return f.signed(cell.str()) })
	case Float:
		return f.floats(c)
	case Datetime, Timedelta:
		return instants(c)
	case Category:
		return f.column(decoded(c))
	default:
		return mapped(c.Cells, f.object)
	}
}

// decoded returns a categorical column in the dtype that holds its values.
func decoded(c Column) Column {
	c.Dtype = c.Dtype.Categories.Values.Dtype
	if (c.Dtype.Kind == Int || c.Dtype.Kind == Bool) && slices.ContainsFunc(c.Cells, Cell.missing) {
		c.Dtype = Dtype{Kind: Object}
	}
	return c
}

func (f cellFormat) signed(number string) string {
	if f.margin && number[0] != '-' {
		return " " + number
	}
	return number
}

func (f cellFormat) object(c Cell) string {
	var text string
	switch {
	case c.Kind != FloatCell:
		text = f.pretty(c, style{escape: true, quote: f.quote}, 0)
	case c.missing():
		text = f.naRep
	case f.FloatFormat != nil:
		return f.FloatFormat(c.Float)
	default:
		// A float among objects keeps its margin even when no index is shown.
		f.margin = true
		text = strings.TrimRight(f.signed(formatFloat(c.Float, 'f', f.Precision)), "0")
		if strings.HasSuffix(text, ".") {
			text += "0"
		}
		return text
	}
	if f.margin {
		return " " + text
	}
	return text
}

// floats writes a column with one number of decimals, and switches all of it to
// scientific notation if a value would show as zero or be too long.
func (f cellFormat) floats(c Column) []string {
	write := func(number func(float64) string) []string {
		return mapped(c.Cells, func(cell Cell) string {
			if cell.missing() {
				return f.naRep
			}
			return number(cell.Float)
		})
	}
	if f.FloatFormat != nil {
		return write(f.FloatFormat)
	}
	if f.leftAligned {
		f.naRep = " " + f.naRep
	}
	notation := func(verb byte) []string {
		return trimZeros(write(func(x float64) string { return f.signed(formatFloat(x, verb, f.Precision)) }))
	}
	tiny := math.Pow10(-f.Precision)
	if c.Dtype.Name == "float32" {
		tiny = float64(float32(tiny))
	}
	var small, large bool
	for _, cell := range c.Cells {
		size := math.Abs(cell.Float)
		small = small || 0 < size && size < tiny
		large = large || size > 1e6
	}
	texts := notation('f')
	if small || large && widest(texts) > f.Precision+6 {
		return notation('e')
	}
	return texts
}

// formatFloat is C's printf with Python's names for what is not finite.
func formatFloat(x float64, verb byte, precision int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	}
	return strconv.FormatFloat(x, verb, precision, 64)
}

// trimZeros drops the trailing zeros that all decimal numbers share, and keeps one decimal.
func trimZeros(texts []string) []string {
	shared := math.MaxInt
	for _, s := range texts {
		if isDecimal(s) {
			shared = min(shared, len(s)-len(strings.TrimRight(s, "0")))
		}
	}
	return mapped(texts, func(s string) string {
		if !isDecimal(s) {
			return s
		}
		if s = s[:len(s)-shared]; strings.HasSuffix(s, ".") {
			return s + "0"
		}
		return s
	})
}

func isDecimal(s string) bool {
	const digits = "0123456789"
	s = strings.TrimLeftFunc(s, isSpace)
	if s != "" && (s[0] == '-' || s[0] == '+') {
		s = s[1:]
	}
	whole, fraction, ok := strings.Cut(s, ".")
	return ok && whole != "" && strings.Trim(whole, digits) == "" && strings.Trim(fraction, digits) == ""
}
