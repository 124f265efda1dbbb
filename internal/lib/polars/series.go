package polars

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// series is a Series: a column that has rows of its own.
type series struct{ Column }

func newSeries(x Column) vm.Value {
	x.reduced, x.loose, x.renamed = false, false, false
	return &series{x}
}

func (*series) Type() *vm.Type { return seriesType }

func (x *series) frame() *Frame { return NewFrame(x.rows, []Column{x.Column}, false) }

// transform evaluates f on the Series alone. A reduction gives a Python value.
func (x *series) transform(t *vm.Thread, f func(s *scope, x Column) Column) vm.Value {
	s := x.frame().scope(t)
	s.eager = true
	result := f(s, x.Column)
	if !result.reduced {
		return newSeries(result)
	}
	row := must(result.rows.Collect(reading([]Column{result})...))(t)
	return box(t, result.dtype, assemble(make([]column.Scalar, 1), []Column{result}, func(i int) column.Scalar { return row[i][0] })[0])
}

// operand is the other side of an operator.
func (x *series) operand(s *scope, other vm.Value) Column {
	if _, isExpr := other.(expressive); isExpr || other == vm.None {
		s.t.Abstain("an operator between a Series and a %s is not supported", other.Type())
	}
	return s.value(other)
}

func (x *series) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	return x.transform(t, func(s *scope, a Column) Column {
		b := x.operand(s, other)
		// A Series widens for a Python value by other rules than an expression does.
		if d, _ := supertype(a, b); op < vm.And && b.rows == nil {
			s.require(a.dtype != Boolean && b.dtype != Boolean && (d == a.dtype || d == Float64 || a.dtype.isMoment()), op, a)
		}
		if reflected {
			s.require(a.dtype.isNumeric() && op <= vm.TrueDiv, op, a)
			a, b = b, a
		}
		return s.binary(op, a, b).named(x.name)
	})
}

func (x *series) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return x.transform(t, func(s *scope, a Column) Column {
		b := x.operand(s, other)
		s.require((a.dtype == Boolean) == (b.dtype == Boolean), op, a)
		// A Series makes a Python value one of its own type, which may raise.
		if value, known := b.expr.Literal(); known && b.rows == nil {
			fits := !a.dtype.isInteger() || !b.dtype.isInteger() || a.dtype.low <= value.Int && value.Int <= a.dtype.high
			s.require(fits && (a.dtype == Date) == (b.dtype == Date), op, a)
		}
		return s.compare(op, a, b)
	})
}

func (x *series) Unary(t *vm.Thread, op vm.Op) vm.Value {
	return x.transform(t, func(s *scope, a Column) Column { return s.unary(op, a) })
}

func (x *series) Len(t *vm.Thread) int { return int(count(t, x.rows)) }

func (x *series) Truth(t *vm.Thread) bool {
	t.RaiseInexact(vm.TypeError, "the truth value of a Series is ambiguous")
	return false
}

func (x *series) Iter(t *vm.Thread) vm.Iterator {
	x.frame().scope(t).require(!x.dtype.list, "iteration", x.Column)
	return x.items(t)
}

func (x *series) items(t *vm.Thread) vm.Iterator {
	next := openScalars(t, x.rows, []Column{x.Column})
	return vm.NewIterator(vm.GeneratorType, func() vm.Value {
		if row := next(); row != nil {
			return box(t, x.dtype, row[0])
		}
		return nil
	})
}

func (x *series) Contains(t *vm.Thread, item vm.Value) bool {
	s := x.frame().scope(t)
	return s.anywhere(x.Column, engine.IsIn(x.values(), s.scalarsFor("in", x.Column, []vm.Value{item})))
}

func (x *series) on(rows *engine.Rows) *series {
	part := *x
	part.rows = rows
	return &part
}

func (x *series) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	switch key := plain(key).(type) {
	case vm.Int:
		return x.on(oneRow(t, x.rows, int64(key))).only(t)
	case *vm.Slice:
		return x.on(sliced(t, x.rows, key))
	}
	return t.Abstain("this subscript of a polars Series is not supported")
}

// only is the value of a Series that has one.
func (x *series) only(t *vm.Thread) vm.Value {
	values := vm.Collect(t, x.on(x.rows.Slice(0, 2)))
	if len(values) != 1 {
		t.RaiseInexact(vm.ValueError, "item() needs exactly one value, or a position")
	}
	return values[0]
}

func seriesMembers() []vm.Member {
	return []vm.Member{
		property("name", vm.StrType, func(_ *vm.Thread, x *series) vm.Value { return vm.Str(x.name) }),
		property("dtype", dtypeType, func(_ *vm.Thread, x *series) vm.Value { return x.dtype }),
		property("shape", vm.TupleType, func(t *vm.Thread, x *series) vm.Value { return vm.Tuple{vm.Int(x.Len(t))} }),
		method("is_empty", "", vm.BoolType, func(c call, x *series) vm.Value { return vm.Bool(x.Len(c.t) == 0) }),
		method("has_nulls", "", vm.BoolType, func(c call, x *series) vm.Value { return vm.Bool(x.frame().scope(c.t).anywhere(x.Column, x.isNull())) }),
		method("to_list", "", vm.ListType, func(c call, x *series) vm.Value { return vm.ListOf(c.t, x.items(c.t)) }),
		method("to_frame", "name=", DataFrameType, func(c call, x *series) vm.Value { return (&series{x.named(c.text("name", x.name))}).frame() }),
		method("rename", "name", seriesType, func(c call, x *series) vm.Value { return newSeries(x.named(c.text("name", ""))) }),
		method("item", "index=", nil, func(c call, x *series) vm.Value {
			if c.Has(0) {
				return x.GetItem(c.t, vm.Int(c.integer("index", 0)))
			}
			return x.only(c.t)
		}),
		method("to_numpy", "", nil, toNumpy),
		method("describe", "percentiles=", DataFrameType, describeSeries),
		method("value_counts", "*, sort=, name=, normalize=", DataFrameType, valueCounts),
		operation{"filter", "predicate", func(s *scope, c call, x Column) Column {
			return s.keep(x, typed[*series](c, "predicate", nil).Column)
		}}.member(seriesType),
	}
}

// toNumpy turns integers with nulls into floats.
func toNumpy(c call, x *series) vm.Value {
	s := x.frame().scope(c.t)
	s.require(x.dtype == Int64 || x.dtype == Float64, c.Callee(), x.Column)
	if x.dtype == Int64 && !s.anywhere(x.Column, x.isNull()) {
		return numpy.NewArray(numpy.Column(x.rows, numpy.Int64, x.expr))
	}
	return numpy.NewArray(numpy.Column(x.rows, numpy.Float64, engine.Cast(x.expr, column.Float64)))
}

func valueCounts(c call, x *series) vm.Value {
	g := x.rows.GroupBy(x.values())
	rows, sizes := g.ByAppearance(), NewColumn("count", UInt32, g.Size())
	if c.flag("sort", false) {
		rows = rows.Sort(engine.SortKey{Expr: g.Size(), Descending: true})
	}
	if c.flag("normalize", false) {
		count(c.t, rows) // which counts the input too
		sizes = NewColumn("proportion", Float64, engine.Multiply(engine.Cast(g.Size(), column.Float64), x.literal(column.OfFloat(1/float64(x.Len(c.t))))))
	}
	return x.frame().holding(c.t, rows, []Column{x.with(x.dtype, g.Key(0)), sizes.named(c.text("name", sizes.name))})
}
