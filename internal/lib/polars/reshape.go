package polars

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func reshapeMembers() []vm.Member {
	return []vm.Member{
		method("pivot", "on, *, index, values, aggregate_function=, sort_columns=", DataFrameType, pivot),
		method("n_unique", "subset=", vm.IntType, func(c call, f *Frame) vm.Value {
			return vm.Int(count(c.t, f.rows.GroupBy(mapped(f.subset(c), Column.values)...).Rows()))
		}),
		method("is_duplicated", "", seriesType, func(c call, f *Frame) vm.Value {
			return newSeries(Column{dtype: Boolean, rows: f.rows, expr: f.scope(c.t).repeated(f.rows, mapped(f.all(c.t), Column.values)...)})
		}),
	}
}

// maxPivot bounds the columns that a pivot makes.
const maxPivot = 1000

// pivot is an aggregate for each value of a column, over the rows that have it.
func pivot(c call, f *Frame) vm.Value {
	t, s := c.t, f.scope(c.t)
	how := c.choice("aggregate_function", "", "sum", "mean", "median", "min", "max", "first", "last", "len")
	on, values, index := s.single(f.pick(t, c.names("on"))), s.single(f.pick(t, c.names("values"))), f.pick(t, c.names("index"))
	s.require((on.dtype == String || on.dtype.isInteger() || on.dtype == Boolean) && len(index) > 0, c.Callee(), on)
	labelled := f.rows.GroupBy(on.expr)
	labels := must(labelled.ByAppearance().Slice(0, maxPivot+1).Collect(labelled.Key(0)))(t)[0]
	sorted := c.flag("sort_columns", false)
	s.require(len(labels) <= maxPivot && (!sorted || on.dtype == String && !slices.Contains(labels, column.Null(column.String))), "a pivot on these values", on)
	if sorted {
		slices.SortFunc(labels, func(a, b column.Scalar) int { return strings.Compare(a.Text, b.Text) })
	}
	// The cells are computed in one pass, and then spread over the columns.
	inner := s.groupedBy(append(mapped(index, Column.values), on.expr))
	if size := inner.size(values); how == "" && inner.anywhere(size, engine.Compare(engine.Greater, size.expr, size.whole(1))) {
		t.AbstainHint("pass aggregate_function=", "pivot() has several values for one cell")
	}
	all := aggregations()
	cell := all[slices.IndexFunc(all, func(o operation) bool { return o.name == cmp.Or(how, "first") })].apply(inner, c, values)
	keys := keyColumns(inner.groups, index)
	outer := inner.groups.ByAppearance().GroupBy(mapped(keys, Column.values)...)
	columns := keyColumns(outer, keys)
	for _, label := range labels {
		e := outer.Aggregate(engine.First(engine.IfElse(engine.IsIn(inner.groups.Key(len(index)), []column.Scalar{label}), cell.values(), cell.null())))
		if how == "sum" || how == "len" {
			e = engine.Coalesce(e, engine.Cast(cell.whole(0), cell.dtype.physical))
		}
		name := "null"
		if !label.Null {
			name = string(appendText(nil, on.dtype, label, 0))
		}
		columns = append(columns, NewColumn(name, cell.dtype, e))
	}
	return f.holding(t, outer.ByAppearance(), columns)
}

func unpivot(c call, f *Frame) *Frame {
	s, index, on := f.scope(c.t), f.pick(c.t, c.names("index")), f.pick(c.t, c.names("on"))
	if c.arg("on") == nil {
		on = NewFrame(f.rows, f.without(c.names("index")), false).all(c.t)
	}
	if len(on) == 0 {
		c.refuse("on")
	}
	common := on[0]
	for _, x := range on {
		common, _ = s.unify(c.Callee(), common, x)
	}
	return stack(c.t, mapped(on, func(x Column) *Frame {
		variable := constant(c.t, vm.Str(x.name)).named(c.text("variable_name", "variable"))
		return f.holding(c.t, f.rows, append(slices.Clip(index), variable, s.cast(x, common.dtype, true).named(c.text("value_name", "value"))))
	})...)
}

// explode has a row for each element of a list. A null gives one row.
func explode(c call, f *Frame) *Frame {
	s := f.scope(c.t)
	x := s.single(f.pick(c.t, c.names("columns")))
	s.require(x.dtype.list, c.Callee(), x)
	length := engine.Coalesce(listLength(x), x.whole(1))
	rows, ordinal := f.rows.Repeat(unless(length, engine.Compare(engine.Equal, length, x.whole(0)), "explode() is not supported on an empty list"))
	return f.on(rows).updated(c.t, []Column{listElement(x, ordinal)})
}
