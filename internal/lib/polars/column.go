package polars

import (
	"bytes"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Column is a named, typed, lazy column.
type Column struct {
	name  string
	dtype Dtype
	expr  *engine.Expr
	// nan, if set, is true where a float is NaN rather than null.
	nan *engine.Expr
	// rows are those that expr has a value for, or nil for a constant.
	rows *engine.Rows
	// reduced marks one value for each group, or one for the whole frame.
	reduced bool
	// loose marks a Python number, which adapts to the type of what it meets.
	loose bool
	// renamed marks a name that is not that of the column from which the values come.
	renamed bool
}

// NewColumn returns a column whose NaNs are all nulls.
func NewColumn(name string, d Dtype, e *engine.Expr) Column {
	return Column{name: name, dtype: d, expr: e}
}

// with is x's name and rows with other values.
func (x Column) with(d Dtype, e *engine.Expr) Column {
	x.dtype, x.expr, x.nan, x.loose = d, e, nil, false
	return x
}

func (x Column) named(name string) Column {
	x.name = name
	return x
}

// moved applies to the values, and to their marks, a function that only rearranges them.
func (x Column) moved(move func(*engine.Expr) *engine.Expr) Column {
	if x.expr = move(x.expr); x.nan != nil {
		x.nan = move(x.nan)
	}
	return x
}

// values is x for an operation that takes every NaN for a null. It abstains on a true NaN.
func (x Column) values() *engine.Expr {
	if x.nan == nil {
		return x.expr
	}
	return unless(x.expr, x.nan, "a NaN, as from 0/0, is not supported here; replace it with fill_nan")
}

// unless is e, and abstains when it is computed for a row where bad is true.
func unless(e, bad *engine.Expr, cause string) *engine.Expr {
	return engine.Apply("unless "+cause, e.Type(), func(_ *arena.Region, args []column.Vector) column.Vector {
		marks := arena.Raw(args[1].Bools)
		for i := 0; ; i++ {
			next := bytes.IndexByte(marks[i:], 1)
			if next < 0 {
				return args[0]
			}
			if i += next; !args[1].Missing(i) {
				refuse("%s", cause)
			}
		}
	}, e, bad)
}

// refuse abstains from inside a kernel.
func refuse(format string, args ...any) { arena.Must(vm.Abstainf(format, args...)) }

func (x Column) literal(value column.Scalar) *engine.Expr { return x.expr.Session().Literal(value) }
func (x Column) whole(n int64) *engine.Expr               { return x.literal(column.OfInt(n)) }
func (x Column) null() *engine.Expr                       { return x.literal(column.Null(x.dtype.stored())) }

// nans is true where x is NaN, and false elsewhere.
func (x Column) nans() *engine.Expr {
	if x.nan == nil {
		return x.literal(column.OfBool(false))
	}
	return isTrue(x.nan)
}

func isTrue(e *engine.Expr) *engine.Expr {
	return engine.Coalesce(e, e.Session().Literal(column.OfBool(false)))
}

func (x Column) isNull() *engine.Expr {
	if x.nan == nil {
		return engine.IsMissing(x.expr)
	}
	return engine.And(engine.IsMissing(x.expr), engine.Not(x.nans()))
}

// computed is a float that is null where an operand is. Any other gap in it is a NaN.
func computed(e *engine.Expr, operands ...Column) Column {
	x := operands[0].with(Float64, e)
	args := []*engine.Expr{e}
	for _, operand := range operands {
		args = append(args, operand.isNull())
	}
	x.nan = engine.Apply("is nan", column.Bool, func(r *arena.Region, args []column.Vector) column.Vector {
		out := arena.Zeroed[bool](r, args[0].Len())
		for i, value := range args[0].Floats {
			if math.IsNaN(value) {
				out[i] = true
				for k := 1; k < len(args); k++ {
					out[i] = out[i] && !args[k].Bools[i]
				}
			}
		}
		return column.Vector{Type: column.Bool, Bools: out}
	}, args...)
	return x
}

// nullWith is e, which is not a float and has no nulls, made null where any of others is missing.
func nullWith(e *engine.Expr, others ...*engine.Expr) *engine.Expr {
	return engine.Apply("null with", e.Type(), func(r *arena.Region, args []column.Vector) column.Vector {
		out := args[0]
		out.Nulls = arena.Zeroed[bool](r, out.Len())
		for _, other := range args[1:] {
			for i, null := range other.Nulls {
				out.Nulls[i] = out.Nulls[i] || null
			}
			for i, value := range other.Floats {
				if math.IsNaN(value) {
					out.Nulls[i] = true
				}
			}
		}
		if bytes.IndexByte(arena.Raw(out.Nulls), 1) < 0 {
			out.Nulls = nil
		}
		return out
	}, append([]*engine.Expr{e}, others...)...)
}

// eachPresent calls write for the rows where e is not missing, and leaves the others null.
func eachPresent(name string, result column.Type, e *engine.Expr, write func(w *column.Writer, v *column.Vector, row int)) *engine.Expr {
	return engine.MapRows(name, result, func(w *column.Writer, args []column.Vector, row int) {
		if args[0].Missing(row) {
			w.Null()
		} else {
			write(w, &args[0], row)
		}
	}, e)
}

func putText(w *column.Writer, text string) { copy(w.Extend(len(text)), text) }

// unbox reads a Python scalar.
func unbox(v vm.Value) (Dtype, column.Scalar, bool) {
	switch v := plain(v).(type) {
	case vm.Bool:
		return Boolean, column.OfBool(bool(v)), true
	case vm.Int:
		return Int64, column.OfInt(int64(v)), true
	case vm.Float:
		return Float64, column.OfFloat(float64(v)), !math.IsNaN(float64(v))
	case vm.Str:
		return String, column.OfText(string(v)), true
	}
	if micros, aware, ok := datetime.Microseconds(v); ok && !aware {
		switch v.Type() {
		case datetime.DateType:
			return Date, column.OfInt(micros), true
		case datetime.DateTimeType:
			return Datetime, column.OfInt(micros), true
		}
		return duration, column.OfInt(micros), true
	}
	return nullType, column.Null(column.Bool), v == vm.None
}

// constant is pl.lit(v).
func constant(t *vm.Thread, v vm.Value) Column {
	d, value, ok := unbox(v)
	if !ok {
		t.Abstain("this %s is not supported as a value in polars", v.Type())
	}
	x := NewColumn("literal", d, t.Engine().Literal(value))
	if x.loose = d.isNumeric(); d == Int64 && v.Type() != vm.IntType {
		x.loose = false // numpy's integers keep their width
	} else if d == Int64 && value.Int == int64(int32(value.Int)) {
		x.dtype = Int32
	}
	return x
}

// box is the Python value of an element.
func box(t *vm.Thread, d Dtype, value column.Scalar) vm.Value {
	switch {
	case value.Null:
		return vm.None
	case d.list:
		return vm.NewList(mapped(elements(value.Text, d.physical), func(s column.Scalar) vm.Value { return box(t, d.element(), s) })...)
	case d.isMoment() && (moment(value.Int).Year() < 1 || moment(value.Int).Year() > 9999):
		return t.Abstain("a date outside the years 1 to 9999 is not supported")
	case d == Date:
		return datetime.NewDate(value.Int / day)
	case d.isMoment():
		return datetime.NewDateTime(value.Int, false)
	case d == duration:
		return datetime.NewDelta(value.Int)
	case value.Type == column.Bool:
		return vm.Bool(value.Bool)
	case value.Type == column.Int64:
		return vm.Int(value.Int)
	case value.Type == column.Float64:
		return vm.Float(value.Float)
	}
	return vm.Str(value.Text)
}

// gatherValues infers the type of Python scalars. Integers may follow a float, as polars allows.
func gatherValues(t *vm.Thread, values []vm.Value) (Dtype, []column.Scalar) {
	d, scalars := nullType, make([]column.Scalar, len(values))
	for i, v := range values {
		own, scalar, ok := unbox(v)
		if d == nullType {
			d = own
		} else if d == Float64 && own == Int64 {
			own, scalar = Float64, column.OfFloat(float64(scalar.Int))
		}
		if scalars[i] = scalar; !ok || own != d && own != nullType {
			t.Abstain("a polars column of these values is not supported: they must be numbers, texts, booleans or dates, of one type")
		}
	}
	for i := range scalars {
		if scalars[i].Null {
			scalars[i] = column.Null(d.physical)
		}
	}
	return d, scalars
}

// columnOf makes a column of Python values, on rows if those are given.
func columnOf(t *vm.Thread, rows *engine.Rows, name string, values []vm.Value) Column {
	d, scalars := gatherValues(t, values)
	if rows == nil {
		rows = t.Engine().Range(int64(len(values)))
	}
	b := t.Engine().NewBuilder(d.physical)
	for _, scalar := range scalars {
		b.Append(scalar)
	}
	return Column{name: name, dtype: d, expr: must(rows.Attach(b))(t), rows: rows}
}
