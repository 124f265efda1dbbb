package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// sorted orders the rows of x by some columns, as the arguments say. Ties keep their order.
func (c call) sorted(x table, by []*Column) vm.Value {
	t, ix := c.t, x.index()
	c.choice("kind", "quicksort", "stable", "mergesort")
	directions := slices.Repeat([]vm.Value{c.or("ascending", vm.True)}, len(by))
	if v := c.raw("ascending"); v != nil && isListOrTuple(v) {
		directions = vm.Collect(t, v)
	}
	if len(by) == 0 || len(directions) != len(by) || !all(directions, func(v vm.Value) bool { return v.Type().Is(vm.IntType) }) {
		t.Abstain("sorting needs one or more keys, and True or False for each")
	}
	keys := make([]engine.SortKey, len(by))
	for i, key := range by {
		if function := c.arg("key"); function != nil {
			key = keyed(t, function, ix, key)
		}
		keys[i] = engine.SortKey{
			Expr: key.sortKey(t, ix.Rows), Descending: !vm.Truth(t, directions[i]), MissingFirst: c.choice("na_position", "last", "first") == "first",
		}
		// A level that groupby made holds NaN as its greatest label, where others hold it as no label.
		if c.Callee().Name == "sort_index" && ix.multi() && keys[i].Descending != keys[i].MissingFirst && anyTrue(t, ix.Rows, key.missing()) {
			t.AbstainHint("call reset_index(), then sort_values", "this order of a MultiIndex with missing labels is not supported")
		}
	}
	sorted := ix.on(ix.Rows.Sort(keys...))
	if x.Type() == SeriesType && c.Callee().Name == "sort_values" {
		sorted.freq = nil
		// Here alone pandas builds the result anew, if any row moved, which makes str of objects that are all text.
		if s := x.(*Series); s.Values.Dtype() == numpy.Object {
			if k := kindsIn(t, ix.Rows, s.Values); k&kindStr != 0 && k.within(kindStr|kindNone|kindNaN) &&
				anyTrue(t, sorted.Rows, engine.Compare(engine.NotEqual, sorted.Rows.Position(), ix.Rows.Position())) {
				return c.finish(x, onRows(s.withValues(fromObjects(s.Values, Str)), sorted))
			}
		}
	}
	return c.finish(x, onRows(x, sorted))
}

// keyed applies a sort's key function to a whole column.
func keyed(t *vm.Thread, function vm.Value, ix *Index, key *Column) *Column {
	s, ok := asSeries(t, vm.Call(t, function, newSeries(ix, key, vm.None)))
	if !ok || s.rows() != ix.Rows {
		t.Abstain("a key must give a Series with the same rows")
	}
	return s.Values
}

// columnOrLevel finds what a label names for sorting.
func (f *DataFrame) columnOrLevel(t *vm.Thread, label vm.Value) *Column {
	level := findLabel(t, f.Index.Names, label)
	if level < 0 {
		return f.Columns[f.Labels.position(t, label)]
	}
	if f.Contains(t, label) {
		t.Abstain("%s is both a column and a level of the index", vm.Repr(t, label))
	}
	return f.Index.Levels[level]
}

func (s *Series) sortedByValue(t *vm.Thread, ascending bool) *Series {
	key := engine.SortKey{Expr: s.Values.sortKey(t, s.rows()), Descending: !ascending}
	return onRows(s, s.Index.on(s.rows().Sort(key))).(*Series)
}

// extremes is nlargest or nsmallest.
func extremes(c call, x table, name string) vm.Value {
	t, ix, by := c.t, x.index(), x.columns()
	keep := c.choice("keep", "first", "all")
	var labels []vm.Value
	if f, ok := x.(*DataFrame); ok {
		labels = listed(t, c.raw("columns"))
		by = mapped(labels, func(label vm.Value) *Column { return f.Columns[f.Labels.position(t, label)] })
	}
	keys := make([]engine.SortKey, len(by))
	for i, key := range by {
		switch d := key.Dtype(); {
		case isTemporal(d) && !inFamily(d, periods):
		case inFamily(d, periods):
			t.Abstain("%s is not supported on dtype %s", name, d)
		case !isNumeric(d) && labels == nil:
			t.Raise(vm.TypeError, "Cannot use method '%s' with dtype %s", name, d)
		case !isNumeric(d):
			t.Raise(vm.TypeError, "Column %s has dtype %s, cannot use method '%s' with this dtype", vm.Repr(t, labels[i]), d, name)
		case len(by) > 1 && anyTrue(t, ix.Rows, key.missing()):
			t.AbstainHint("use sort_values and head", "%s by several columns is not supported with missing values", name)
		}
		keys[i] = engine.SortKey{Expr: key.key(t, ix.Rows), Descending: name == "nlargest"}
	}
	if len(keys) == 0 || keep == "all" && len(keys) > 1 {
		c.unsupported("columns")
	}
	n := int64(max(c.integer("n", 5), 0))
	if ix.freq != nil && x.Type() == SeriesType && n >= count(t, ix.Rows) { // pandas then uses sort_values
		ix = ix.clone()
		ix.freq = nil
	}
	if keep == "all" && n > 0 {
		last := firstRow(t, ix.Rows.Sort(keys...).Slice(n-1, n), NewColumn(by[0].Dtype(), keys[0].Expr))
		if last == nil || last[0].Null {
			t.Abstain("keep='all' is not supported with fewer than n values")
		}
		within := engine.LessEqual
		if keys[0].Descending {
			within = engine.GreaterEqual
		}
		return onRows(x, ix.on(ix.Rows.Filter(engine.Compare(within, keys[0].Expr, literal(t, last[0]))).Sort(keys...)))
	}
	return onRows(x, ix.on(ix.Rows.Sort(keys...).Slice(0, n)))
}

// monotonic reports whether no value is missing or goes against the direction.
func monotonic(t *vm.Thread, rows *engine.Rows, c *Column, descending bool) bool {
	key := c.sortKey(t, rows)
	if anyTrue(t, rows, engine.IsMissing(key)) {
		return false
	}
	against := engine.Greater
	if descending {
		against = engine.Less
	}
	n := count(t, rows)
	earlier, later := rows.Slice(0, max(n-1, 0)), rows.Slice(1, engine.End)
	next := NewColumn(c.Dtype(), key).moved(later, earlier)
	return !anyTrue(t, earlier, engine.Compare(against, key, next.Expr))
}

// duplicates marks the rows that repeat another's values, except the first, the last or none of them.
func (c call) duplicates(x table) *engine.Expr {
	t, rows, by := c.t, x.index().Rows, x.columns()
	if f, ok := x.(*DataFrame); ok && c.arg("subset") != nil {
		by = picked(by, f.Labels.positions(t, listed(t, c.arg("subset")), func(absent *vm.List) vm.Value { return indexOf(t, nil, absent.Items(t)...) }))
	}
	if len(by) == 0 || slices.ContainsFunc(by, func(c *Column) bool { return c.Dtype() == numpy.Object && kindsIn(t, rows, c)&kindNone != 0 }) {
		t.Abstain("finding duplicates among no columns, or among values that include None, is not supported")
	}
	g := rows.Occurrences(keysOf(t, rows, by)...)
	kept, position := g.Rows(), g.FirstPosition()
	if c.raw("keep") == vm.False {
		kept = kept.Filter(engine.Compare(engine.Equal, g.Size(), intLiteral(t, 1)))
	} else if c.choice("keep", "first", "last") == "last" {
		position = g.Aggregate(engine.Last(rows.Position()))
	}
	n, kept := count(t, rows), kept.Sort(engine.SortKey{Expr: position})
	return rows.Deferred("duplicates", column.Bool, func(b *engine.Builder) error {
		pad := func(to int64) {
			for b.Len() < to {
				b.Append(column.OfBool(true))
			}
		}
		err := kept.Scan([]*engine.Expr{position}, func(batch *column.Batch) error {
			for _, at := range batch.Columns[0].Ints {
				pad(at)
				b.Append(column.OfBool(false))
			}
			return nil
		})
		pad(n)
		return err
	}, position, kept.Position())
}

func (m *members) order() {
	const options = "ascending=, inplace=, kind=, na_position=, ignore_index="
	m.onSeries("sort_values", "*, key=, "+options, SeriesType, func(c call, s *Series) vm.Value { return c.sorted(s, s.columns()) })
	m.onFrame("sort_values", "by, *, key=, "+options, DataFrameType, func(c call, f *DataFrame) vm.Value {
		by := c.raw("by")
		if isList(by) && by.Type() != vm.ListType {
			c.unsupported("by")
		}
		return c.sorted(f, mapped(listed(c.t, by), func(label vm.Value) *Column { return f.columnOrLevel(c.t, label) }))
	})
	m.transform("sort_index", "*, axis=, level=, "+options, func(c call, x table) vm.Value { return c.sortIndex(x) })
	for _, name := range []string{"nlargest", "nsmallest"} {
		run := func(c call, x table) vm.Value { return extremes(c, x, name) }
		add(&m.series, name, "n=, keep=", SeriesType, run)
		add(&m.frame, name, "n, columns, keep=", DataFrameType, run)
	}
	for i, name := range []string{"is_monotonic_increasing", "is_monotonic_decreasing"} {
		m.onSeries(name, property, vm.BoolType, func(c call, s *Series) vm.Value {
			if isCategory(s.Values.Dtype()) && anyTrue(c.t, s.rows(), s.Values.missing()) { // pandas compares their codes
				c.t.AbstainHint("call dropna() first", "%s is not supported on categories with missing values", name)
			}
			return vm.Bool(monotonic(c.t, s.rows(), s.Values, i == 1))
		})
	}
	duplicated := func(c call, x table) vm.Value {
		name := vm.None
		if s, ok := x.(*Series); ok {
			name = s.Name
		}
		return newSeries(x.index(), bools(c.duplicates(x)), name)
	}
	add(&m.series, "duplicated", "keep=", SeriesType, duplicated)
	add(&m.frame, "duplicated", "subset=, keep=", SeriesType, duplicated)
	drop := func(c call, x table) vm.Value {
		return c.finish(x, onRows(x, x.index().filter(engine.Not(c.duplicates(x)))))
	}
	add(&m.series, "drop_duplicates", "*, keep=, inplace=, ignore_index=", SeriesType, drop)
	add(&m.frame, "drop_duplicates", "subset=, *, keep=, inplace=, ignore_index=", DataFrameType, drop)
}
