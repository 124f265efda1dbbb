package pandas

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func arrayOf(t *vm.Thread, rows *engine.Rows, c *Column) *numpy.Array {
	c = c.decoded(t, rows)
	d := c.Dtype()
	if isNumeric(d) {
		return numpy.NewArray(c.operand(rows))
	}
	if d != Str && d != numpy.Object {
		t.Abstain("an array of dtype %s is not supported", d)
	}
	return numpy.NewObjectArray(rows, c.Expr, numpy.Objects{Text: d == Str, Box: func(s column.Scalar) vm.Value { return box(t, d, s) }})
}

// ToArray implements numpy.ArrayLike.
func (s *Series) ToArray(t *vm.Thread) *numpy.Array { return arrayOf(t, s.load(t).rows(), s.Values) }

// ToArray implements numpy.ArrayLike.
func (ix *Index) ToArray(t *vm.Thread) *numpy.Array { return arrayOf(t, ix.Rows, ix.level(t)) }

// ToArray implements numpy.ArrayLike. The columns lie one after another, as in pandas' blocks.
func (f *DataFrame) ToArray(t *vm.Thread) *numpy.Array {
	d := f.rowDtype()
	if len(f.Columns) == 0 {
		t.Abstain("an array of no columns is not supported")
	}
	keep(t, f.Index.Rows, f.Columns)
	stacked := engine.Concat(mapped(f.Columns, func(c *Column) engine.Table {
		return engine.Table{Rows: f.Index.Rows, Columns: []*engine.Expr{c.widened(t, d).Expr}}
	})...)
	flat := arrayOf(t, stacked.Rows, NewColumn(d, stacked.Columns[0]))
	return vm.CallMethod(t, flat, "reshape", vm.Int(len(f.Columns)), vm.Int(count(t, f.Index.Rows))).(*numpy.Array).T(t)
}

func fromArray(t *vm.Thread, a *numpy.Array) *Series {
	a.MustBeNative(t, "pandas")
	if a.Ndim() > 1 {
		t.Abstain("an array of several dimensions is not supported as the values of a column")
	}
	switch o := a.Flat(t); {
	case o.Dtype.IsNumeric():
		return numbered(o.Rows, NewColumn(o.Dtype, o.Expr))
	case o.Dtype != numpy.Object || a.Objects().Text:
		return numbered(o.Rows, NewColumn(Str, o.Expr))
	default:
		// Of an array's objects, pandas infers only text.
		values := newBuilder(t)
		defer values.values.Discard()
		for v := range vm.Iterate(t, a) {
			values.add(v)
		}
		if values.kinds&kindStr != 0 {
			return numbered(o.Rows, values.inferred(o.Rows))
		}
		return numbered(o.Rows, values.objects(o.Rows))
	}
}

// Elementwise implements numpy.Labelled.
func (s *Series) Elementwise(t *vm.Thread, args []vm.Value, ufunc func([]numpy.Operand) numpy.Operand) vm.Value {
	name := s.load(t).Name
	operands := mapped(args, func(v vm.Value) numpy.Operand {
		if other, ok := asSeries(t, v); ok {
			if name = commonName(t, name, other.Name); !sameIndex(t, s.Index, other.Index) {
				t.Abstain("numpy functions are not supported on Series with different rows")
			}
		}
		if constant, ok := numpy.Constant(v); ok {
			return constant
		}
		o := operandOn(t, s.Index, v)
		if !isNumeric(o.dtype()) {
			t.Abstain("numpy functions are not supported on dtype %s", o.dtype())
		}
		return o.numeric(s.rows())
	})
	return newSeries(s.Index, fromOperand(t, ufunc(operands)), name)
}

// Elementwise implements numpy.Labelled.
func (f *DataFrame) Elementwise(t *vm.Thread, args []vm.Value, ufunc func([]numpy.Operand) numpy.Operand) vm.Value {
	if len(args) > 1 {
		t.Abstain("numpy functions of two operands are not supported on a DataFrame")
	}
	return f.with(f.Index, mapped(seriesIn(f), func(s *Series) *Column { return s.Elementwise(t, []vm.Value{s}, ufunc).(*Series).Values }))
}

// stringArray is what unique() and .values give for dtype str, and for the other extensions.
type stringArray struct {
	Index  *Index
	Values *Column
}

// array is Series.values.
func (s *Series) array(t *vm.Thread) vm.Value {
	if d := s.Values.Dtype(); d == Str || isCategory(d) {
		return arrayIn(s)
	}
	return s.ToArray(t)
}

func arrayIn(s *Series) *stringArray { return &stringArray{defaultIndex(s.rows()), s.Values} }

func (a *stringArray) Type() *vm.Type {
	switch d := a.Values.Dtype(); {
	case d == Str:
		return stringArrayType
	case isCategory(d):
		return categoricalType
	}
	return timeArrayType
}

func (a *stringArray) rows() *engine.Rows                { return a.Index.Rows }
func (a *stringArray) Len(t *vm.Thread) int              { return a.Index.Len(t) }
func (a *stringArray) Iter(t *vm.Thread) vm.Iterator     { return sequence(t, a).Iter(t) }
func (a *stringArray) ToArray(t *vm.Thread) *numpy.Array { return arrayOf(t, a.rows(), a.Values) }

func (a *stringArray) Contains(t *vm.Thread, v vm.Value) bool {
	if v.Type() != vm.StrType {
		t.Abstain("looking for a %s among strings is not supported", v.Type())
	}
	return asIndex(t, a).Contains(t, v)
}

func (a *stringArray) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	v := asIndex(t, a).GetItem(t, key)
	if ix, ok := v.(*Index); ok {
		return sequence(t, ix).array(t)
	}
	return v
}

func (a *stringArray) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return asIndex(t, a).Compare(t, op, other)
}

func (a *stringArray) Repr(t *vm.Thread) string {
	if a.Values.Dtype() != Str {
		return a.typedRepr(t)
	}
	return shown(t)(displayOf(t).StringArrayRepr(int64(a.Len(t)), func(w render.Window) render.Column {
		return fetch(t, a.rows(), w, a.Values)[0]
	}))
}

func (m *members) arrays() {
	m.onSeries("values", property, nil, func(c call, s *Series) vm.Value { return s.array(c.t) })
	m.onFrame("values", property, numpy.ArrayType, func(c call, f *DataFrame) vm.Value { return f.ToArray(c.t) })
	m.onBoth("to_numpy", "dtype=", numpy.ArrayType, func(c call, x table) vm.Value {
		if c.arg("dtype") != nil {
			if dtypeIn(c.t, c.arg("dtype")) != numpy.Float64 {
				c.unsupported("dtype")
			}
			x = mapColumns(x, func(values *Column) *Column { return astype(c.t, x.index().Rows, values, numpy.Float64) })
		}
		return x.(numpy.ArrayLike).ToArray(c.t)
	})
	add(&m.strings, "tolist", "", vm.ListType, func(c call, a *stringArray) vm.Value { return vm.NewList(vm.Collect(c.t, a)...) })
	add(&m.strings, "size", property, nil, func(c call, a *stringArray) vm.Value { return numpy.NewInt64(int64(a.Len(c.t))) })
	add(&m.strings, "shape", property, vm.TupleType, func(c call, a *stringArray) vm.Value { return vm.Tuple{vm.Int(a.Len(c.t))} })
}
