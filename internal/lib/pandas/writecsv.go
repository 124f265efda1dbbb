package pandas

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

func toCSV(c call, x table) vm.Value {
	t, f := c.t, toFrame(x)
	if columns := c.arg("columns"); columns != nil {
		f = f.pickLabels(t, columns)
	}
	c.choice("encoding", "utf-8", "utf8")
	f.Labels.requireFlat(t)
	separator, blank, floatFormat := c.choice("sep", ",", "\t", ";", "|"), c.text("na_rep", ""), c.floatFormat("float_format")
	header, columns := f.Labels.Values, f.Columns
	if c.flag("index", true) {
		header, columns = slices.Concat(f.Index.Names, header), slices.Concat(f.Index.Levels, columns)
	}
	if len(f.Columns) == 0 || slices.ContainsFunc(columns, func(c *Column) bool { return c.Dtype() == numpy.Float32 }) ||
		slices.ContainsFunc(f.Labels.Values, func(v vm.Value) bool {
			return !slices.Contains([]*vm.Type{vm.StrType, vm.IntType, periodType, intervalType}, v.Type())
		}) {
		t.Abstain("to_csv is not supported on these columns")
	}
	format := csvFormat{separator[0], blank, len(columns)}
	fields := mapped(columns, func(c *Column) *engine.Expr { return csvField(t, f.Index.Rows, c.forCSV(t, f), floatFormat) })
	return c.written(func(w output) {
		for i := 0; i < len(header) && c.flag("header", true); i++ {
			var label []byte
			if header[i] != vm.None {
				label = []byte(vm.ToStr(t, header[i]))
			}
			w.put(string(format.end(label, 0, i)))
		}
		t.Check(f.Index.Rows.Scan([]*engine.Expr{format.lines(fields)}, func(batch *column.Batch) error {
			for row := range batch.Len {
				if _, err := w.buffer.Write(batch.Columns[0].Text(row)); err != nil {
					return err
				}
			}
			return nil
		}))
	})
}

// csvField is a column that the engine can write as it is: numbers, bools or text.
func csvField(t *vm.Thread, rows *engine.Rows, c *Column, floatFormat func(float64) string) *engine.Expr {
	d := c.Dtype()
	formatted := floatFormat != nil && isFloat(d)
	if d == Str || d == numpy.Int64 || d == numpy.Bool || d == numpy.Float64 && !formatted {
		return c.Expr
	}
	texts := t.Engine().NewBuilder(column.String)
	defer texts.Discard()
	for row := range eachRow(t, rows, c) {
		switch v := row[0]; {
		case isMissing(v):
			texts.Append(column.Null(column.String))
		case formatted:
			texts.Append(column.OfText(floatFormat(vm.ToFloat(t, v))))
		default:
			texts.Append(column.OfText(vm.ToStr(t, v)))
		}
	}
	e, err := rows.Attach(texts)
	t.Check(err)
	return e
}

// csvFormat writes lines as the csv module does with minimal quoting.
type csvFormat struct {
	separator byte
	blank     string
	fields    int
}

// end finishes the i-th field, which is line[start:].
func (f csvFormat) end(line []byte, start, i int) []byte {
	special := func(c byte) bool { return c == f.separator || c == '"' || c == '\r' || c == '\n' }
	if text := line[start:]; slices.ContainsFunc(text, special) || len(text) == 0 && f.fields == 1 {
		escaped := bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))
		line = append(append(append(line[:start], '"'), escaped...), '"')
	}
	if i == f.fields-1 {
		return append(line, '\n')
	}
	return append(line, f.separator)
}

func (f csvFormat) lines(fields []*engine.Expr) *engine.Expr {
	return engine.Apply(fmt.Sprint("csv line ", f), column.String, func(r *arena.Region, args []column.Vector) column.Vector {
		w := column.NewWriter(r, column.String, args[0].Len())
		var line []byte
		for row := range args[0].Len() {
			line = line[:0]
			for i := range args {
				line = f.end(f.appendValue(line, &args[i], row), len(line), i)
			}
			if row == 0 {
				w.Grow(min(len(line), 256) * args[0].Len() * 5 / 4)
			}
			w.Text(line)
		}
		return w.Vector()
	}, fields...)
}

func (f csvFormat) appendValue(line []byte, v *column.Vector, row int) []byte {
	switch {
	case v.Missing(row):
		return append(line, f.blank...)
	case v.Type == column.Int64:
		return strconv.AppendInt(line, v.Ints[row], 10)
	case v.Type == column.Float64:
		return pyfmt.AppendFloat(line, v.Floats[row], 64)
	case v.Type == column.String:
		return append(line, v.Text(row)...)
	case v.Bools[row]:
		return append(line, "True"...)
	default:
		return append(line, "False"...)
	}
}
