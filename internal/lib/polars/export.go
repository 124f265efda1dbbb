package polars

import (
	"bufio"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// reading lists what is read to get the values of columns: each one's, and then the marks of NaN.
func reading(columns []Column) []*engine.Expr {
	exprs := mapped(columns, func(x Column) *engine.Expr { return x.expr })
	for _, x := range columns {
		if x.nan != nil {
			exprs = append(exprs, x.nans())
		}
	}
	return exprs
}

// assemble fills row from what reading lists. A NaN in it is not Null.
func assemble(row []column.Scalar, columns []Column, at func(int) column.Scalar) []column.Scalar {
	mark := len(columns)
	for i, x := range columns {
		if row[i] = at(i); x.nan != nil {
			row[i].Null = row[i].Null && !at(mark).Bool
			mark++
		}
	}
	return row
}

// openScalars returns a function that gives each row in turn, and then nil. It reuses the slice.
func openScalars(t *vm.Thread, rows *engine.Rows, columns []Column) func() []column.Scalar {
	cursor, row := must(rows.Open(reading(columns)...))(t), make([]column.Scalar, len(columns))
	return func() []column.Scalar {
		if t.Tick(); !cursor.Next() {
			t.Check(cursor.Err())
			return nil
		}
		return assemble(row, columns, cursor.At)
	}
}

// openRows is openScalars for Python values, in a new slice for each row.
func openRows(t *vm.Thread, rows *engine.Rows, columns []Column) func() []vm.Value {
	next := openScalars(t, rows, columns)
	return func() []vm.Value {
		row := next()
		if row == nil {
			return nil
		}
		values := make([]vm.Value, len(row))
		for i, value := range row {
			values[i] = box(t, columns[i].dtype, value)
		}
		return values
	}
}

// iterRows yields tuples, or dicts if named.
func (f *Frame) iterRows(t *vm.Thread, named bool) vm.Iterator {
	next := openRows(t, f.rows, f.all(t))
	return vm.NewIterator(vm.GeneratorType, func() vm.Value {
		switch row := next(); {
		case row == nil:
			return nil
		case named:
			return f.dict(t, row)
		default:
			return vm.Tuple(row)
		}
	})
}

func (f *Frame) dict(t *vm.Thread, values []vm.Value) *vm.Dict {
	d := vm.NewDict(len(values))
	for i, x := range f.columns {
		d.Set(t, vm.Str(x.name), values[i])
	}
	return d
}

func exportMembers() []vm.Member {
	return []vm.Member{
		property("height", vm.IntType, func(t *vm.Thread, f *Frame) vm.Value { return vm.Int(f.Len(t)) }),
		property("shape", vm.TupleType, func(t *vm.Thread, f *Frame) vm.Value { return vm.Tuple{vm.Int(f.Len(t)), vm.Int(len(f.columns))} }),
		method("is_empty", "", vm.BoolType, func(c call, f *Frame) vm.Value { return vm.Bool(count(c.t, f.rows.Slice(0, 1)) == 0) }),
		method("iter_rows", "*, named=", nil, func(c call, f *Frame) vm.Value { return f.iterRows(c.t, c.flag("named", false)) }),
		method("rows", "*, named=", vm.ListType, func(c call, f *Frame) vm.Value { return vm.ListOf(c.t, f.iterRows(c.t, c.flag("named", false))) }),
		method("to_dicts", "", vm.ListType, func(c call, f *Frame) vm.Value { return vm.ListOf(c.t, f.iterRows(c.t, true)) }),
		method("row", "index, *, named=", nil, func(c call, f *Frame) vm.Value {
			return f.on(oneRow(c.t, f.rows, c.integer("index", 0))).iterRows(c.t, c.flag("named", false)).Next(c.t)
		}),
		method("item", "row=, column=", nil, func(c call, f *Frame) vm.Value {
			if c.Has(0) && c.Has(1) {
				return f.GetItem(c.t, vm.Tuple{vm.Int(c.integer("row", 0)), c.At[1]})
			}
			if c.Has(0) || c.Has(1) || len(f.columns) != 1 {
				c.t.RaiseInexact(vm.ValueError, "item() needs a frame of one value, or both a row and a column")
			}
			return (&series{f.at(c.t, 0)}).only(c.t)
		}),
		method("get_column", "name", seriesType, func(c call, f *Frame) vm.Value { return newSeries(f.column(c.t, c.text("name", ""))) }),
		method("to_series", "index=", seriesType, func(c call, f *Frame) vm.Value { return newSeries(f.at(c.t, c.integer("index", 0))) }),
		method("iter_columns", "", nil, func(c call, f *Frame) vm.Value { return f.Iter(c.t) }),
		method("to_dict", "*, as_series=", vm.DictType, func(c call, f *Frame) vm.Value {
			values := mapped(f.all(c.t), newSeries)
			if !c.flag("as_series", true) {
				c.t.Check(f.rows.Keep(reading(f.columns)...))
				values = mapped(values, func(x vm.Value) vm.Value { return vm.ListOf(c.t, x) })
			}
			return f.dict(c.t, values)
		}),
	}
}

// writer is a method that writes a frame to a file, or returns the text.
func writer(name, target string, write func(c call, f *Frame, emit func([]byte))) vm.Member {
	m := method(name, target+", *, include_header=, separator=, float_precision=, null_value=", nil, func(c call, f *Frame) vm.Value {
		t := c.t
		if f = f.collect(t); !c.Has(0) {
			var text []byte
			write(c, f, func(line []byte) {
				if len(text)+len(line) > cap(text) {
					t.Reserve(mem.Bytes(3*cap(text) + len(line)))
				}
				text = append(text, line...)
			})
			return vm.Str(text)
		}
		path := files.Arg(t, c.Args, 0)
		if strings.HasPrefix(path, "~") || slices.ContainsFunc([]string{".gz", ".zst", ".zstd"}, func(suffix string) bool { return strings.HasSuffix(path, suffix) }) {
			c.refuse("its path")
		}
		file := files.Create(t, path, false)
		w := bufio.NewWriter(file)
		write(c, f, func(line []byte) { must(w.Write(line))(t) })
		t.Check(errors.Join(w.Flush(), file.Close()))
		return vm.None
	})
	m.Effect = vm.Writes
	return m
}

func writeCSV(c call, f *Frame, emit func([]byte)) {
	separator, null, precision := c.choice("separator", ",", "\t", ";", "|"), "", -1
	if c.arg("null_value") != nil {
		null = c.text("null_value", "")
	}
	if c.arg("float_precision") != nil {
		precision = int(c.natural("float_precision", 0))
	}
	if precision > 100 || strings.ContainsAny(null, separator+"\"\r\n") {
		c.refuse("float_precision or null_value")
	}
	columns := f.all(c.t)
	var line []byte
	put := func(row []column.Scalar) {
		line = line[:0]
		for i, value := range row {
			switch {
			case value.Null:
				line = append(line, null...)
			case value.Type == column.String && (value.Text == "" || strings.ContainsAny(value.Text, separator+"\"\r\n")):
				line = append(line, `"`+strings.ReplaceAll(value.Text, `"`, `""`)+`"`...)
			case value.Type == column.String:
				line = append(line, value.Text...)
			case value.Type == column.Float64 && precision >= 0 && !math.IsInf(value.Float, 0):
				line = strconv.AppendFloat(line, value.Float, 'f', precision, 64)
			default:
				line = appendText(line, columns[i].dtype, value, 'T')
			}
			line = append(line, separator...)
		}
		line[len(line)-1] = '\n'
		emit(line)
	}
	for _, x := range columns {
		f.scope(c.t).require(!x.dtype.list && x.dtype != duration, c.Callee(), x)
	}
	if c.flag("include_header", true) {
		put(mapped(f.names(), column.OfText))
	}
	next := openScalars(c.t, f.rows, columns)
	for row := next(); row != nil; row = next() {
		put(row)
	}
}
