package pandas

import (
	"cmp"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// transformBy calls a function on each group of s. It gives a Series with the group's labels, or one value for all its rows.
func (g *groupBy) transformBy(t *vm.Thread, gs *groups, s *Series, function vm.Value) *Column {
	rows := g.index.Rows
	positions, values := t.Engine().NewBuilder(column.Int64), t.Engine().NewBuilder(column.String)
	defer positions.Discard()
	defer values.Discard()
	var d Dtype
	g.callOnGroups(t, gs, s, function, true, func(part *Index, v vm.Value) {
		if v == vm.None {
			t.Abstain("a function that gives None for a group is not supported")
		}
		o := operandOn(t, part, v)
		c := NewColumn(o.dtype(), o.expr(t))
		if d = cmp.Or(d, c.Dtype()); d != c.Dtype() && (!isPlainNumber(d) || !isPlainNumber(c.Dtype())) || !isPlainNumber(d) && d != Str && d != numpy.Bool {
			t.Abstain("transform is not supported with results of dtypes %s and %s", d, c.Dtype())
		}
		d = commonDtype(d, c.Dtype())
		t.Check(part.Rows.Scan([]*engine.Expr{rows.Position(), toObjects(t, c).Expr}, func(batch *column.Batch) error {
			positions.AppendVector(&batch.Columns[0])
			values.AppendVector(&batch.Columns[1])
			return nil
		}))
	})
	results := t.Engine().Range(positions.Len())
	position, err := results.Attach(positions)
	t.Check(err)
	c := fromObjects((&builder{t: t, values: values}).objects(results), d)
	if count(t, results) < count(t, rows) {
		c = c.widened(t, withMissing(d))
	}
	return NewColumn(c.Dtype(), rows.Scatter(results.Sort(ascending(position)...), c.Expr, position, column.Null(c.Expr.Type())))
}

func (g *groupBy) transformByFunction(t *vm.Thread, x table, function vm.Value) table {
	gs := g.divide(t)
	columns := mapped(seriesIn(x), func(s *Series) *Column { return g.transformBy(t, gs, s, function) })
	// pandas tries a function on each column and on the whole frame, and may give all results one dtype.
	if _, own := function.(*vm.Function); isFrame(x) && (!own || !all(columns, func(c *Column) bool { return c.Dtype() == numpy.Float64 })) {
		t.AbstainHint("transform one column at a time", "transforming a frame by a function is supported for results that are floats")
	}
	return x.with(g.index, columns)
}

// underKeys labels some of the grouped rows with their keys, before their own labels.
func (g *groupBy) underKeys(t *vm.Thread, rows *engine.Rows) *Index {
	if !g.sorted || !g.asIndex || !g.dropna || slices.ContainsFunc(g.keys, func(key *Column) bool { return key.Dtype() == numpy.Object }) {
		t.Abstain("this is supported for a groupby with its default options, by keys that are not objects")
	}
	return &Index{Rows: rows, Levels: slices.Concat(g.keys, g.index.Levels), Names: slices.Concat(g.names, g.index.Names), rangeLevel: g.index.span != nil}
}

func extremesOfGroups(c call, g *groupBy, greatest bool) vm.Value {
	t, s := c.t, g.selected.(*Series)
	if !isNumber(s.Values.Dtype()) {
		t.Abstain("%s by group is not supported on dtype %s", c.Callee().Name, s.Values.Dtype())
	}
	if count(t, s.rows().Slice(0, 1)) == 0 {
		t.Abstain("%s by group is not supported on no rows", c.Callee().Name)
	}
	p := g.partition(t, append(s.columns(), g.index.Levels...), engine.SortKey{Expr: s.Values.key(t, s.rows()), Descending: greatest})
	return onRows(s, g.underKeys(t, p.rows.Filter(engine.Compare(engine.Less, p.ordinal(t), intLiteral(t, int64(c.integer("n", 5)))))))
}

// ordinals numbers the rows of each group, from its start or its end.
func (g *groupBy) ordinals(t *vm.Thread, forwards bool) *Column {
	p := g.partition(t, nil, engine.SortKey{Expr: g.index.Rows.Position(), Descending: !forwards})
	return p.restored(t, ints(p.ordinal(t)))
}

// whereOrdinal keeps the rows whose number in their group compares so with n.
func (g *groupBy) whereOrdinal(t *vm.Thread, forwards bool, op vm.Op, n int) table {
	mask := combine(t, g.index.Rows, op, operand{column: g.ordinals(t, forwards)}, operand{value: vm.Int(n)})
	return onRows(g.unaggregated(t), g.index.filter(mask.Expr))
}

// gatherTables joins the Series or frames that a function gave for the groups, of which members are the rows.
func (g *groupBy) gatherTables(t *vm.Thread, gs *groups, results []table, members []*Index) table {
	indexes, sameRows := indexesOf(results), true
	for i, x := range results {
		if sameRows = sameRows && sameIndex(t, members[i], indexes[i]); x.Type() != results[0].Type() {
			t.Abstain("the function must give the same kind of result for every group")
		}
	}
	s, fromSeries := g.selected.(*Series)
	if fromSeries == isFrame(results[0]) && (fromSeries || all(indexes, func(ix *Index) bool { return sameIndex(t, indexes[0], ix) })) {
		t.Abstain("a function that gives this %s for each group is not supported", results[0].Type().Name)
	}
	x := call{t: t}.concatRows(results, nil, false)
	ix := x.index()
	if fromSeries {
		x.(*Series).Name = s.Name
	}
	switch {
	case !g.bare:
		group := ix.Rows.Stacked(mapped(numberedLabels(len(results)).Values, func(i vm.Value) *engine.Expr { return filled(t, i).Expr })...)
		keys := mapped(gs.index.Levels, func(level *Column) *Column {
			return NewColumn(level.Dtype(), ix.Rows.Gather(gs.index.Rows, level.Expr, group))
		})
		return onRows(x, &Index{Rows: ix.Rows, Levels: append(keys, ix.Levels...), Names: slices.Concat(g.names, ix.Names)})
	case sameRows:
		rows, _ := g.keyed(t)
		to := g.index.on(rows)
		columns, _ := reindexed(t, x.columns(), ix, to)
		return x.with(to, columns)
	}
	return x
}

func describeFrameGroups(c call, g *groupBy) vm.Value {
	f := g.values(c.t).(*DataFrame).pickDtypes(c.t, isNumber)
	if len(f.Columns) == 0 || !g.asIndex || f.Labels.multi() {
		c.t.Abstain("describe by group needs numeric columns, and as_index=True")
	}
	return call{t: c.t}.concatColumns(mapped(seriesIn(f), func(s *Series) table {
		one := *g
		one.selected = s
		return describeGroups(c, &one).(table)
	}), f.Labels.Values, false)
}

func (m *members) groupwise() {
	add(&m.seriesGroupBy, "nlargest", "n=", SeriesType, func(c call, g *groupBy) vm.Value { return extremesOfGroups(c, g, true) })
	add(&m.seriesGroupBy, "nsmallest", "n=", SeriesType, func(c call, g *groupBy) vm.Value { return extremesOfGroups(c, g, false) })
	add(&m.frameGroupBy, "describe", "percentiles=", DataFrameType, describeFrameGroups)
	add(&m.frameGroupBy, "corr", "*, numeric_only=", DataFrameType, correlateInGroups)
	m.onGroupBy("cumcount", "ascending=", func(c call, g *groupBy) vm.Value {
		return newSeries(g.index, g.ordinals(c.t, c.flag("ascending", true)), vm.None)
	})
	m.onGroupBy("ngroup", "", func(c call, g *groupBy) vm.Value {
		ix := g.divide(c.t).index
		return newSeries(g.index, valuesAt(c.t, []*Column{ints(ix.Rows.Position())}, ix, &Index{Rows: g.index.Rows, Levels: g.keys})[0], vm.None)
	})
	m.onGroupBy("tail", "n=", func(c call, g *groupBy) vm.Value {
		if c.integer("n", 5) < 0 {
			c.unsupported("n")
		}
		return g.whereOrdinal(c.t, false, vm.Lt, c.integer("n", 5))
	})
	m.onGroupBy("nth", "n", func(c call, g *groupBy) vm.Value {
		n := c.integer("n", 0)
		return g.whereOrdinal(c.t, n >= 0, vm.Eq, max(n, -n-1))
	})
}
