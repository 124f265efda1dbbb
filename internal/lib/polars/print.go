package polars

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/polars/grid"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const ellipsis = "…"

// shown returns the text of the rows that are printed, with nil in the place of those left out, and the number of all.
func (d *display) shown(t *vm.Thread, rows *engine.Rows, columns []Column) (cells [][]string, height int64) {
	add := func(part *engine.Rows) {
		next := openScalars(t, part, columns)
		for row := next(); row != nil; row = next() {
			texts := make([]string, len(row))
			for i, value := range row {
				texts[i] = d.cell(columns[i].dtype, value)
			}
			cells = append(cells, texts)
		}
	}
	limit := int64(d.rows)
	if limit < 0 {
		limit = math.MaxInt32
	}
	if add(rows.Slice(0, limit+1)); int64(len(cells)) <= limit {
		return cells, int64(len(cells))
	}
	height, cells = count(t, rows), append(cells[:(limit+1)/2], nil)
	add(rows.Slice(height-limit/2, height))
	return cells, height
}

func (d *display) cell(dtype Dtype, value column.Scalar) string {
	switch {
	case value.Null:
		return "null"
	case dtype.list:
		return d.list(dtype.element(), elements(value.Text, dtype.physical))
	case dtype == Float64:
		return d.float(value.Float)
	case dtype == duration:
		return durationText(value.Int)
	case dtype.isMoment() && dtype != Date:
		return strings.TrimSuffix(strings.TrimSuffix(moment(value.Int).Format(time.DateTime+".000000"), "000"), ".000")
	}
	return string(appendText(nil, dtype, value, 0))
}

func (d *display) list(dtype Dtype, values []column.Scalar) string {
	const most = 3
	long := len(values) > most
	if long {
		values = append(values[:most-1], values[len(values)-1])
	}
	texts := mapped(values, func(value column.Scalar) string {
		if dtype.isText() && !value.Null {
			return `"` + value.Text + `"`
		}
		return d.cell(dtype, value)
	})
	if long {
		texts[most-1] = ellipsis + " " + texts[most-1]
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (d *display) float(f float64) string {
	const plainBelow = 999999
	shortest, size := strconv.FormatFloat(f, 'f', -1, 64), math.Abs(f)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return string(appendFloat(nil, f))
	case d.precision >= 0:
		if text := strconv.FormatFloat(f, 'f', d.precision, 64); len(text) <= 19 {
			return text
		}
		return scientific(f, d.precision)
	case f == math.Trunc(f) && size < plainBelow:
		return shortest + ".0"
	case len(shortest) <= 9 && f == math.Trunc(f):
		return scientific(f, -1)
	case len(shortest) <= 9:
		return shortest
	case size < 0.000001 || size > plainBelow:
		return scientific(f, 4)
	}
	text := strings.TrimRight(strconv.FormatFloat(f, 'f', 6, 64), "0")
	if strings.HasSuffix(text, ".") {
		return text + "0"
	}
	return text
}

func durationText(micros int64) string {
	var parts []string
	for i, unit := range []int64{day, hour, minute, second} {
		if n := micros / unit; n != 0 {
			parts, micros = append(parts, fmt.Sprint(n, "dhms"[i:i+1])), micros%unit
		}
	}
	if micros%1000 != 0 || micros == 0 && parts == nil {
		parts = append(parts, fmt.Sprint(micros, "µs"))
	} else if micros != 0 {
		parts = append(parts, fmt.Sprint(micros/1000, "ms"))
	}
	return strings.Join(parts, " ")
}

// cut shortens text to the limit, and reports whether it had to.
func (d *display) cut(text string) (string, bool) {
	if utf8.RuneCountInString(text) <= d.text {
		return text, false
	}
	return text[:pystr.Offset(text, d.text)] + ellipsis, true
}

func grouped(t *vm.Thread, n int64) string { return vm.Format(t, vm.Int(n), "_") }

// estimate is how wide polars takes text to be.
func estimate(text string) int {
	chars := utf8.RuneCountInString(text)
	if chars == len(text) {
		return chars
	}
	return min(2*chars, int(math.Ceil(float64(chars)*(float64(len(text))/float64(chars)))))
}

// Repr implements vm.Reprer.
func (f *Frame) Repr(t *vm.Thread) string {
	f.requireEager(t, "the text")
	d, names, gap := settings(t), f.names(), -1
	if d.columns >= 0 && len(names) > d.columns {
		gap = (d.columns + 1) / 2
		names = slices.Delete(names, gap, len(names)-d.columns/2)
	}
	columns := f.pick(t, names)
	cells, height := d.shown(t, f.rows, columns)
	cut := slices.ContainsFunc(cells, func(row []string) bool { return row == nil })
	table := make([]grid.Column, len(columns))
	for i, x := range columns {
		name, _ := d.cut(x.name)
		texts, widest := []string{name + "\n---\n" + x.dtype.label()}, max(estimate(name), len(x.dtype.label()), len("---"))
		for _, row := range cells {
			text := ellipsis
			if row != nil {
				text, _ = d.cut(row[i])
				widest = max(widest, estimate(text))
			}
			texts = append(texts, text)
		}
		table[i] = bounded(texts, min(widest, d.text+1), cut)
	}
	if gap >= 0 {
		table = slices.Insert(table, gap, bounded(slices.Repeat([]string{ellipsis}, len(cells)+1), 1, cut))
	}
	width := d.width
	if width < 0 {
		width = math.MaxUint16
	}
	text, err := grid.Render(table, width)
	if err != nil {
		t.Abstain("this table cannot be printed as polars does: %v", err)
	}
	return fmt.Sprintf("shape: (%s, %s)\n%s", grouped(t, height), grouped(t, int64(len(f.columns))), text)
}

// bounded gives a column the limits that polars does. Cut says that rows are left out.
func bounded(cells []string, widest int, cut bool) grid.Column {
	const narrow = 3
	if widest <= narrow && !cut {
		return grid.Column{Cells: cells, Least: widest, Most: widest, Fixed: true}
	}
	return grid.Column{Cells: cells, Least: min(widest, narrow), Most: max(widest, narrow)}
}

func (x *series) Repr(t *vm.Thread) string {
	d, quoted := settings(t), x.Column
	if x.dtype.isText() {
		// The opening quote also tells a text from a null.
		s := x.frame().scope(t)
		quoted = s.concatenate([]Column{constant(t, vm.Str(`"`)), quoted}, "")
	}
	cells, height := d.shown(t, x.rows, []Column{quoted})
	var out strings.Builder
	fmt.Fprintf(&out, "shape: (%s,)\nSeries: '%s' [%s]\n[\n", grouped(t, height), x.name, x.dtype.label())
	for _, row := range cells {
		text := ellipsis
		if row != nil {
			text = row[0]
		}
		if inner, isText := strings.CutPrefix(text, `"`); isText {
			short, cut := d.cut(inner)
			if text = `"` + short; !cut {
				text += `"`
			}
		}
		out.WriteString("\t" + text + "\n")
	}
	return out.String() + "]"
}
