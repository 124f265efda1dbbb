package pandas

import (
	"cmp"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// operand is a column, or else one value for every row.
type operand struct {
	column *Column
	value  vm.Value
}

func (o operand) dtype() Dtype {
	if o.column != nil {
		return o.column.Dtype()
	}
	if isBig(o.value) {
		return numpy.Int64
	}
	return dtypeOf(o.value)
}

// numeric treats a numpy scalar as Python's own, as pandas does.
func (o operand) numeric(rows *engine.Rows) numpy.Operand {
	if o.column != nil {
		return o.column.operand(rows)
	}
	constant, _ := numpy.Constant(numpy.Item(o.value))
	return constant
}

func (o operand) expr(t *vm.Thread) *engine.Expr {
	if o.column != nil {
		return o.column.Expr
	}
	return filled(t, o.value).Expr
}

func (o operand) isObjects() bool { return o.column != nil && o.column.Dtype() == numpy.Object }

// operandOn makes an operand over ix: a Series is matched by label, and any other collection by position.
func operandOn(t *vm.Thread, ix *Index, v vm.Value) operand {
	if _, isDtype := v.(Dtype); isScalar(v) || v.Type() == dateOffsetType || (isDtype || v.Type() == vm.TypeType) && ix.labels != nil {
		return operand{value: v}
	}
	s := sequence(t, v)
	if v.Type() == SeriesType {
		values, _ := s.reindexed(t, ix)
		return operand{column: values}
	}
	if s.rows() != ix.Rows && count(t, s.rows()) != count(t, ix.Rows) {
		t.Abstain("an operand has %d values for %d rows", count(t, s.rows()), count(t, ix.Rows))
	}
	return operand{column: s.byPosition(t, ix)}
}

func isComparison(op vm.Op) bool { return op >= vm.Eq }
func isLogical(op vm.Op) bool    { return op == vm.And || op == vm.Or || op == vm.Xor }

var comparisons = [...]engine.Comparison{
	vm.Eq: engine.Equal, vm.Ne: engine.NotEqual, vm.Lt: engine.Less, vm.Le: engine.LessEqual, vm.Gt: engine.Greater, vm.Ge: engine.GreaterEqual,
}

// combine is "a op b", of which at least one is a column of rows.
func combine(t *vm.Thread, rows *engine.Rows, op vm.Op, a, b operand) *Column {
	if isComparison(op) && a.column == nil {
		op, a, b = op.Swapped(), b, a
	}
	x, y := a.dtype(), b.dtype()
	switch {
	case isNumeric(x) && isNumeric(y):
		return combineNumbers(t, rows, op, a, b)
	case isCategory(x) || isCategory(y):
		return combineCategories(t, rows, op, a, b)
	case (isTemporal(x) || isTemporal(y)) && !a.isObjects() && !b.isObjects():
		return combineTimes(t, rows, op, a, b)
	case b.column == nil && !isScalar(b.value) && (!a.isObjects() || op != vm.Eq && op != vm.Ne):
	case (a.isObjects() || b.isObjects()) && !isLogical(op):
		return combineObjects(t, rows, op, a, b)
	case x == Str && y == Str && isComparison(op):
		return bools(engine.Compare(comparisons[op], a.expr(t), b.expr(t)))
	case x == Str && y == Str && op == vm.Add:
		return NewColumn(Str, joined(a.expr(t), b.expr(t)))
	case !all([]Dtype{x, y}, func(d Dtype) bool { return d == Str || numpyDtype(d) != 0 }):
	case op == vm.Eq || op == vm.Ne:
		return bools(boolLiteral(t, op == vm.Ne))
	case b.column != nil || isMissing(b.value):
	case isComparison(op) && a.column != nil && !anyTrue(t, rows, engine.Not(a.column.missing())): // no value objects
	case isComparison(op):
		t.Raise(vm.TypeError, "Invalid comparison between dtype=%s and %s", x, b.value.Type().Name)
	case x == Str && isNumber(y) && (op == vm.Add || op == vm.Sub || op == vm.TrueDiv):
		t.RaiseInexact(vm.TypeError, "operation %s not supported for dtype 'str' with a number", op)
	}
	panic(t.Abstain("%s is not supported between dtypes %s and %s", op, x, y))
}

func combineNumbers(t *vm.Thread, rows *engine.Rows, op vm.Op, a, b operand) *Column {
	x, y := a.numeric(rows), b.numeric(rows)
	bothBool, bothInteger := x.Dtype == numpy.Bool && y.Dtype == numpy.Bool, x.Dtype.IsInteger() && y.Dtype.IsInteger()
	divides := op == vm.FloorDiv || op == vm.Mod
	if isLogical(op) && !bothBool && !bothInteger || op == vm.LShift || op == vm.RShift ||
		bothBool && (op == vm.TrueDiv || op == vm.Pow) || divides && (x.Dtype == numpy.Bool || y.Dtype == numpy.Bool) {
		t.Abstain("%s is not supported between dtypes %s and %s", op, x.Dtype, y.Dtype)
	}
	result := fromOperand(t, numpy.Binary(t, op, x, y))
	if !divides || !bothInteger {
		return result
	}
	// An integer divided by zero is infinite or NaN in pandas, where numpy gives 0.
	zero, _ := numpy.Constant(vm.Int(0))
	byZero := numpy.Compare(t, vm.Eq, y, zero)
	if byZero.Expr == nil && !byZero.Const.Bool || !anyTrue(t, rows, fromOperand(t, byZero).Expr) {
		return result
	}
	special := filled(t, nan)
	if op == vm.FloorDiv {
		special = fromOperand(t, numpy.Binary(t, vm.TrueDiv, x, y))
	}
	return floats(engine.IfElse(fromOperand(t, byZero).Expr, special.asFloats(t), result.asFloats(t)))
}

// combineObjects applies Python's operator row by row, skipping missing values.
func combineObjects(t *vm.Thread, rows *engine.Rows, op vm.Op, a, b operand) *Column {
	sides := mapped([]operand{a, b}, func(o operand) *Column {
		if o.column == nil {
			return NewColumn(numpy.Object, literal(t, encodeObject(t, numpy.Item(o.value))))
		}
		return o.column
	})
	if !isComparison(op) && (a.dtype() == Str && a.column != nil || b.dtype() == Str && b.column != nil) {
		t.Abstain("%s is not supported between dtypes str and object", op)
	}
	var results *builder
	raised := t.Try(func() {
		results = computed(t, rows, func(row []vm.Value) vm.Value {
			switch missing := isMissing(row[0]) || isMissing(row[1]); {
			case isComparison(op):
				return vm.Bool(missing && op == vm.Ne || !missing && vm.Holds(t, op, row[0], row[1]))
			case missing && (op == vm.Pow || a.value == vm.None || b.value == vm.None):
				return t.Abstain("%s is not supported on missing objects", op)
			case missing:
				return nan
			}
			return vm.Binary(t, op, row[0], row[1])
		}, sides...)
	})
	if raised != nil {
		raised.Inexact = true // pandas tries again in other ways, and reports the last failure
		t.Throw(raised)
	}
	if isComparison(op) {
		return fromObjects(results.objects(rows), numpy.Bool)
	}
	if results.kinds&kindStr != 0 {
		t.AbstainHint("convert with .astype(str) first", "%s is not supported on text in a column of dtype object", op)
	}
	return results.objects(rows)
}

func joined(a, b *engine.Expr) *engine.Expr {
	return engine.MapRows("concatenate", column.String, func(w *column.Writer, args []column.Vector, row int) {
		if args[0].Missing(row) || args[1].Missing(row) {
			w.Null()
			return
		}
		x, y := args[0].Text(row), args[1].Text(row)
		out := w.Extend(len(x) + len(y))
		copy(out[copy(out, x):], y)
	}, a, b)
}

// operation is an operator, with the options of its named form.
type operation struct {
	op        vm.Op
	reflected bool
	// named comparisons align their operands, where the operators raise.
	named bool
	// alongRows matches a Series with a frame's rows rather than its columns.
	alongRows   bool
	fill, level vm.Value
}

func (o operation) onColumns(t *vm.Thread, rows *engine.Rows, c *Column, other operand) *Column {
	if o.fill != nil {
		if other.column == nil && isMissing(other.value) {
			t.Abstain("fill_value is not supported with a missing operand")
		}
		gaps, otherGaps := c.missing(), engine.IsMissing(other.expr(t))
		c = blended(t, rows, c, engine.And(gaps, engine.Not(otherGaps)), operand{value: o.fill})
		if other.column != nil {
			other.column = blended(t, rows, other.column, engine.And(otherGaps, engine.Not(gaps)), operand{value: o.fill})
		}
	}
	if o.reflected {
		return combine(t, rows, o.op, other, operand{column: c})
	}
	return combine(t, rows, o.op, operand{column: c}, other)
}

func (o operation) align(t *vm.Thread, a, b table) (ix *Index, left, right []*Column) {
	if (isComparison(o.op) && !o.named || isLogical(o.op)) && !sameIndex(t, a.index(), b.index()) {
		if isLogical(o.op) || a.Type() != SeriesType {
			t.AbstainHint("compute both from the same frame", "%s is not supported on operands with different rows", o.op)
		}
		t.Raise(vm.ValueError, "Can only compare identically-labeled Series objects")
	}
	if right = acrossLevel(t, a.index(), b, o.level); right != nil {
		return a.index().afterJoining(t, cmp.Or(o.level, b.index().Names[0])), a.columns(), right
	}
	if o.level != nil {
		t.Abstain("level is supported between a MultiIndex and a flat index")
	}
	return aligned(t, a, b)
}

func (o operation) onSeries(t *vm.Thread, s *Series, other vm.Value) vm.Value {
	switch other := loaded(t, other).(type) {
	case *DataFrame:
		o.reflected = !o.reflected
		return o.onFrame(t, other, s)
	case *Series:
		ix, left, right := o.align(t, s, other)
		return newSeries(ix, o.onColumns(t, ix.Rows, left[0], operand{column: right[0]}), commonName(t, s.Name, other.Name))
	case *Index:
		s = newSeries(s.Index, s.Values, commonName(t, s.Name, other.Names[0]))
	}
	return s.withValues(o.onColumns(t, s.rows(), s.Values, operandOn(t, s.Index, other)))
}

func (o operation) onFrame(t *vm.Thread, f *DataFrame, other vm.Value) vm.Value {
	ix, left := f.Index, f.Columns
	var right func(i int) operand
	switch x, isTable := loaded(t, other).(table); {
	case isScalar(other):
		right = func(int) operand { return operand{value: other} }
	case isListOrTuple(other) && !o.alongRows && vm.Len(t, other) == len(left) && !isComparison(o.op):
		values := vm.Collect(t, sequence(t, other))
		right = func(i int) operand { return operand{value: values[i]} }
	case !isTable:
		t.Abstain("%s is not supported between a DataFrame and a %s", o.op, other.Type())
	case x.Type() == DataFrameType || o.alongRows:
		if g, ok := x.(*DataFrame); ok {
			requireSameLabels(t, f.Labels, g.Labels)
		}
		var columns []*Column
		ix, left, columns = o.align(t, f, x)
		right = func(i int) operand { return operand{column: columns[min(i, len(columns)-1)]} }
	default:
		if o.level != nil {
			t.Abstain("level is supported with axis=0")
		}
		requireSameLabels(t, f.Labels, labelsOf(t, x.index()))
		values := vm.Collect(t, x)
		right = func(i int) operand { return operand{value: values[i]} }
	}
	results := make([]*Column, len(left))
	for i, c := range left {
		if v := right(i); v.column == nil && !isScalar(v.value) {
			t.Abstain("%s is not supported between a column and a %s", o.op, v.value.Type())
		}
		results[i] = o.onColumns(t, ix.Rows, c, right(i))
	}
	return f.with(ix, results)
}

func requireSameLabels(t *vm.Thread, a, b *Labels) {
	if a != b && !vm.Equal(t, vm.Tuple(a.Values), vm.Tuple(b.Values)) {
		t.AbstainHint("select the same columns in both", "aligning different columns is not supported")
	}
}

func (o operation) on(t *vm.Thread, x table, other vm.Value) vm.Value {
	if o.op == vm.MatMul && !o.reflected {
		return dot(t, loaded(t, x).(table), other)
	}
	if f, ok := x.(*DataFrame); ok {
		return o.onFrame(t, f, other)
	}
	return o.onSeries(t, x.(*Series).load(t), other)
}

func unary(t *vm.Thread, op vm.Op, x table) vm.Value {
	return mapColumns(loaded(t, x).(table), func(c *Column) *Column {
		if d, ok := c.Dtype().(temporal); ok && d.family() == timedeltas && op != vm.Invert {
			return NewColumn(d, numpy.Unary(t, op, ints(c.Expr).operand(x.index().Rows)).Expr)
		}
		if !isNumeric(c.Dtype()) {
			t.Abstain("%s is not supported on dtype %s", op, c.Dtype())
		}
		if c.Dtype() == numpy.Bool && op == vm.Neg {
			return bools(engine.Not(c.Expr))
		}
		return fromOperand(t, numpy.Unary(t, op, c.operand(x.index().Rows)))
	})
}

// inPlace changes x itself, so that its other names see the result.
func inPlace(t *vm.Thread, op vm.Op, x table, other vm.Value) vm.Value {
	result := operation{op: op}.on(t, x, other).(table)
	if result.Type() != x.Type() {
		t.Abstain("%s= is not supported between a Series and a DataFrame", op)
	}
	columns, _ := reindexed(t, result.columns(), result.index(), x.index())
	x.become(x.with(x.index(), columns))
	return x
}

// Binary implements vm.BinaryOperand.
func (s *Series) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	return operation{op: op, reflected: reflected}.on(t, s, other)
}

// Binary implements vm.BinaryOperand.
func (f *DataFrame) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	return operation{op: op, reflected: reflected}.on(t, f, other)
}

// Compare implements vm.Comparer.
func (s *Series) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return s.Binary(t, op, other, false)
}

// Compare implements vm.Comparer.
func (f *DataFrame) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return f.Binary(t, op, other, false)
}

// InPlace implements vm.InPlaceOperand.
func (s *Series) InPlace(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return inPlace(t, op, s, other)
}

// InPlace implements vm.InPlaceOperand.
func (f *DataFrame) InPlace(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return inPlace(t, op, f, other)
}

// Unary implements vm.UnaryOperand.
func (s *Series) Unary(t *vm.Thread, op vm.Op) vm.Value { return unary(t, op, s) }

// Unary implements vm.UnaryOperand.
func (f *DataFrame) Unary(t *vm.Thread, op vm.Op) vm.Value { return unary(t, op, f) }

func (m *members) operators() {
	for _, o := range []struct {
		names, reflected string
		op               vm.Op
	}{
		{"add", "radd", vm.Add}, {"sub subtract", "rsub", vm.Sub}, {"mul multiply", "rmul", vm.Mul},
		{"div divide truediv", "rdiv rtruediv", vm.TrueDiv}, {"floordiv", "rfloordiv", vm.FloorDiv},
		{"mod", "rmod", vm.Mod}, {"pow", "rpow", vm.Pow},
		{"eq", "", vm.Eq}, {"ne", "", vm.Ne}, {"lt", "", vm.Lt}, {"le", "", vm.Le}, {"gt", "", vm.Gt}, {"ge", "", vm.Ge},
	} {
		for i, names := range []string{o.names, o.reflected} {
			run := func(c call, x table) vm.Value {
				return operation{o.op, i == 1, true, c.axis(1) == 0, c.arg("fill_value"), c.arg("level")}.on(c.t, x, c.raw("other"))
			}
			if isComparison(o.op) {
				add(&m.series, names, "other", SeriesType, run)
				add(&m.frame, names, "other, axis=", DataFrameType, run)
			} else {
				add(&m.series, names, "other, *, level=, fill_value=, axis=", SeriesType, run)
				add(&m.frame, names, "other, axis=, *, level=, fill_value=", DataFrameType, run)
			}
		}
	}
	m.transform("abs", "", func(c call, x table) vm.Value { return unary(c.t, vm.Abs, x) })
	m.onSeries("between", "left, right, inclusive=", SeriesType, func(c call, s *Series) vm.Value {
		lower, upper, inclusive := vm.Gt, vm.Lt, c.choice("inclusive", "both", "neither", "left", "right")
		if inclusive == "both" || inclusive == "left" {
			lower = vm.Ge
		}
		if inclusive == "both" || inclusive == "right" {
			upper = vm.Le
		}
		return vm.Binary(c.t, vm.And, s.Compare(c.t, lower, c.raw("left")), s.Compare(c.t, upper, c.raw("right")))
	})
}
