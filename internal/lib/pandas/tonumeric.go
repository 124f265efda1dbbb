package pandas

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// numberSorts is a set of the sorts of value that to_numeric meets.
type numberSorts int64

const (
	sortFraction numberSorts = 1 << iota // or a missing value
	sortInvalid
	sortUnknown
)

// readNumber reads a row of a str column, or of an object column.
func readNumber(v *column.Vector, row int, objects bool) (csv.Number, numberSorts) {
	gap := csv.Number{Float: math.NaN()}
	if v.Missing(row) || objects && kindAt(v, row)&(kindNone|kindNaN) != 0 {
		return gap, sortFraction
	}
	text := v.Text(row)
	if objects {
		switch kindOf(text) {
		case kindStr:
			text = text[1:]
		case kindInt:
			return csv.Number{Float: numberIn(text), Int: int64(payload(text))}, 0
		case kindFloat:
			return csv.Number{Float: numberIn(text)}, sortFraction
		default:
			return gap, sortUnknown
		}
	}
	switch n, ok := csv.ParseNumber(text); {
	case len(text) == 0:
		return gap, sortFraction
	case n.Huge || bytes.IndexByte(text, 0) >= 0:
		return gap, sortUnknown
	case !ok:
		return gap, sortInvalid
	case !n.Whole:
		return n, sortFraction
	default:
		return n, 0
	}
}

func toNumeric(t *vm.Thread, rows *engine.Rows, c *Column, coerce bool) *Column {
	if isNumeric(c.Dtype()) {
		return c
	}
	objects := c.Dtype() == numpy.Object
	if c.Dtype() != Str && !objects {
		t.AbstainHint("convert with .astype(str) first", "to_numeric is not supported on dtype %s", c.Dtype())
	}
	parsed := func(name string, result column.Type, write func(*column.Writer, csv.Number, numberSorts)) *engine.Expr {
		return engine.MapRows(fmt.Sprint(name, objects), result, func(w *column.Writer, args []column.Vector, row int) {
			n, sort := readNumber(&args[0], row, objects)
			write(w, n, sort)
		}, c.Expr)
	}
	sorts := parsed("sorts of number", column.Int64, func(w *column.Writer, _ csv.Number, sort numberSorts) { w.Int(int64(sort)) })
	keep(t, rows, []*Column{c})
	switch worst := numberSorts(fold(t, rows, engine.Max(sorts)).Int); {
	case worst == 0:
		return ints(parsed("parsed ints", column.Int64, func(w *column.Writer, n csv.Number, _ numberSorts) { w.Int(n.Int) }))
	case worst == sortUnknown:
		t.Abstain("to_numeric is not supported on integers beyond 64 bits, or on objects other than text and numbers")
	case worst == sortInvalid && !coerce:
		first := firstRow(t, rows.Filter(engine.Compare(engine.Equal, sorts, intLiteral(t, int64(worst)))), c, ints(rows.Position()))
		e := vm.NewException(vm.ValueError, `Unable to parse string "%s" at position %d`, vm.ToStr(t, boxPlain(t, c.Dtype(), first[0])), first[1].Int)
		e.Hint = "pass errors='coerce' to make such values NaN"
		t.Throw(e)
	}
	return floats(parsed("parsed floats", column.Float64, func(w *column.Writer, n csv.Number, _ numberSorts) { w.Float(n.Float) }))
}

// parsedQuickly is float() or int() of each text by a kernel. It is nil if some text needs more care.
func parsedQuickly(t *vm.Thread, rows *engine.Rows, c *Column, to Dtype) *Column {
	e := mapTexts("parsed as "+to.String(), to.Physical(), c.Expr, func(w *column.Writer, text string) {
		if to == numpy.Int64 {
			if n, err := strconv.ParseInt(text, 10, 64); err == nil {
				w.Int(n)
				return
			}
		} else if x, ok := pystr.ParseFloat(text); ok {
			w.Float(x)
			return
		}
		w.Null()
	})
	failed := engine.And(engine.IsMissing(e), engine.Not(c.missing()))
	if t.Check(rows.Keep(e, failed)); anyTrue(t, rows, failed) {
		return nil
	}
	return NewColumn(to, e)
}

func (m *members) numbers() {
	m.function("to_numeric", "arg, errors=", nil, func(c call) vm.Value {
		t, arg, coerce := c.t, c.or("arg", nil), c.choice("errors", "raise", "coerce") == "coerce"
		if isNumeric(dtypeOf(arg)) {
			return arg
		}
		v := converted(t, arg, func(rows *engine.Rows, values *Column) *Column { return toNumeric(t, rows, values, coerce) })
		if ix, ok := v.(*Index); ok && !isCollection(arg) {
			return ix.ToArray(t)
		}
		return v
	})
}
