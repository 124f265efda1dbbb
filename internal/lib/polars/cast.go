package polars

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// cast converts x. A value that does not convert raises if strict, and is otherwise null.
func (s *scope) cast(x Column, to Dtype, strict bool) Column {
	from := x.dtype
	if x.loose = false; from == to {
		return x
	}
	switch {
	case from == nullType:
		return x.with(to, x.literal(column.Null(to.stored())))
	case from.isText() && to.isText(), from.isInteger() && to.isInteger() && to.low <= from.low && from.high <= to.high, from == Date && to.isMoment():
		return x.with(to, x.expr)
	case to == String && !from.list && from != duration:
		return x.with(to, eachPresent("polars text "+from.String(), column.String, x.values(), func(w *column.Writer, v *column.Vector, row int) {
			var buffer [40]byte
			w.Text(appendText(buffer[:0], from, v.At(row), ' '))
		}))
	case from == Boolean && to.isNumeric(), from.isNumeric() && (to == Float64 || to == Boolean):
		return x.with(to, engine.Cast(x.values(), to.physical))
	case from.isMoment() && to == Date:
		return x.with(to, engine.Map("polars date", x.expr, func(micros int64) int64 { return floorDivide(micros, day) * day }))
	case from.isNumeric() && to.isInteger(), from == String && to.isInteger():
		return s.converted(x, x.with(to, toInteger(x.values(), to)), strict)
	case from == String && to == Float64:
		return s.converted(x, x.with(to, eachPresent("polars float", column.Float64, x.expr, parseFloat)), strict)
	case from == String && to == Date:
		return s.converted(x, x.with(to, parseISO(x.expr, Date)), strict)
	}
	s.require(false, "a cast to "+to.String(), x)
	return x
}

// converted returns result, which is null where x did not convert. If strict it looks at once, so as to raise on the right line.
func (s *scope) converted(x, result Column, strict bool) Column {
	if strict && s.anywhere(x, engine.And(result.isNull(), engine.Not(x.isNull()))) {
		s.invalid("conversion from `%s` to `%s` failed in column '%s'", x.dtype.label(), result.dtype.label(), x.name)
	}
	return result
}

func toInteger(e *engine.Expr, to Dtype) *engine.Expr {
	return eachPresent("polars "+to.short, column.Int64, e, func(w *column.Writer, v *column.Vector, row int) {
		var n int64
		ok := true
		switch v.Type {
		case column.Float64:
			n, ok = int64(v.Floats[row]), v.Floats[row] >= -1<<63 && v.Floats[row] < 1<<63
		case column.String:
			n, ok = csv.StrictInt(v.Text(row))
			if ok && n == 0 && to.low == 0 && v.Text(row)[0] == '-' {
				refuse("-0 is not supported as an unsigned integer")
			}
		default:
			n = v.Ints[row]
		}
		if ok && to.low <= n && n <= to.high {
			w.Int(n)
		} else {
			w.Null()
		}
	})
}

func parseFloat(w *column.Writer, v *column.Vector, row int) {
	switch f, ok := csv.StrictFloat(v.Text(row)); {
	case !ok:
		w.Null()
	case math.IsNaN(f):
		refuse("the text %q is not supported as a float", v.Text(row))
	default:
		w.Float(f)
	}
}

// appendText writes a value as a cast to String does. The mark goes between a date and its time.
func appendText(to []byte, d Dtype, value column.Scalar, mark byte) []byte {
	switch {
	case d == Date:
		return moment(value.Int).AppendFormat(to, time.DateOnly)
	case d.isMoment():
		digits := 6
		switch d.unit {
		case "ms":
			digits = 3
		case "ns":
			digits = 9
		}
		return moment(value.Int).AppendFormat(append(appendText(to, Date, value, 0), mark), "15:04:05.000000000"[:9+digits])
	case d == Boolean:
		return strconv.AppendBool(to, value.Bool)
	case d == Float64:
		return appendFloat(to, value.Float)
	case d.isInteger():
		return strconv.AppendInt(to, value.Int, 10)
	}
	return append(to, value.Text...)
}

// appendFloat writes the shortest text that reads back as f.
func appendFloat(to []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(to, "NaN"...)
	case size < 1e-5 && f != 0:
		return append(to, scientific(f, -1)...)
	case size < 1e-4 && f != 0:
		return strconv.AppendFloat(to, f, 'f', -1, 64)
	}
	return pyfmt.AppendFloat(to, f, 64)
}

// scientific is Rust's {:e}, whose exponent has no plus and no padding.
func scientific(f float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', digits, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return mantissa + "e" + strconv.Itoa(power)
}
