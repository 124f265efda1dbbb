package pandas

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// A groupby with observed=False, and a resample, also has groups without rows. They
// are computed as any other, and the results are then spread over all groups.

// everyValue lists the values that a key has or, if unobserved is set, might have. Those in
// order of appearance come before categories that do not appear.
func (g *groupBy) everyValue(t *vm.Thread, key *Column, sorted, unobserved bool) *Index {
	seen := (&groupBy{index: g.index, keys: []*Column{key}, names: []vm.Value{vm.None}, dropna: true, sorted: sorted}).divide(t)
	d, ok := key.Dtype().(*category)
	if !ok || !unobserved {
		return seen.index
	}
	ix := d.every(t, vm.None)
	if sorted {
		return ix
	}
	first := ix.Rows.Gather(seen.Rows(), seen.FirstPosition(), ix.Rows.Find(seen.Grouping, ix.Levels[0].Expr))
	return ix.on(ix.Rows.Sort(engine.SortKey{Expr: first}))
}

// combinations has a row for each choice of one label from each of some flat indexes.
func combinations(t *vm.Thread, levels []*Index, names []vm.Value) *Index {
	total := int64(1)
	for _, level := range levels {
		if total *= min(count(t, level.Rows), maxSteps); total >= maxSteps || total == 0 {
			t.AbstainHint("pass observed=True", "no combinations of categories, or so many, are not supported")
		}
	}
	ix := &Index{Rows: t.Engine().Range(total), Names: names, unique: true, grouped: true}
	for _, level := range levels {
		size := count(t, level.Rows)
		stride := total / size
		position := engine.Map(fmt.Sprint("digit ", stride, size), ix.Rows.Position(), func(i int64) int64 { return i / stride % size })
		ix.Levels, total = append(ix.Levels, NewColumn(level.Levels[0].Dtype(), ix.Rows.Gather(level.Rows, level.Levels[0].Expr, position)).asLevel(ix.Rows, nil)), stride
	}
	return ix
}

// everyCombination is the index of all groups under observed=False, or nil if all have rows.
func (g *groupBy) everyCombination(t *vm.Thread) *Index {
	if !g.dropna || !g.sorted {
		t.AbstainHint("pass observed=True", "observed=False is not supported with sort=False or dropna=False")
	}
	ix := combinations(t, mapped(g.keys, func(key *Column) *Index { return g.everyValue(t, key, true, true) }), g.names)
	if count(t, g.divide(t).index.Rows) == count(t, ix.Rows) {
		return nil
	}
	return ix
}

// scattered puts the rows of x under their labels in every, where the others have nulls whatever their dtype.
func scattered(t *vm.Thread, x table, every *Index) (*Index, []*engine.Expr) {
	join, err := every.Rows.Join(every.keys(t), x.index().Rows, x.index().keys(t), true)
	t.Check(err)
	ix := every.clone()
	ix.Rows = join.Rows
	return ix, mapped(exprsOf(x.columns()), join.Right)
}

// withZeroCounts completes value_counts by group. If a category is counted, or observed=False, pandas lists every combination.
func (g *groupBy) withZeroCounts(t *vm.Thread, counts *Series, values *Column) *Series {
	if g.every == nil && !isCategory(values.Dtype()) {
		return counts
	}
	if len(g.keys) > 1 || g.every != nil && !isCategory(g.keys[0].Dtype()) {
		t.AbstainHint("use size()", "value_counts is not supported after resample, or on categories by several keys")
	}
	levels := []*Index{g.everyValue(t, g.keys[0], true, g.every != nil), g.everyValue(t, values, false, true)}
	ix, exprs := scattered(t, counts, combinations(t, levels, counts.Index.Names))
	return newSeries(ix, ints(engine.Coalesce(exprs[0], intLiteral(t, 0))), counts.Name)
}

// requireObserved abstains if some groups have no rows.
func (g *groupBy) requireObserved(t *vm.Thread) {
	if g.every == nil {
		return
	}
	if every := g.every(t); every != nil && count(t, every.Rows) > count(t, g.divide(t).index.Rows) {
		t.AbstainHint("use a named aggregation, such as sum or mean", "this is not supported with groups that have no rows")
	}
}

// noted records which aggregation made a column, which decides its value for a group without rows.
func (g *groupBy) noted(name string, c *Column) *Column {
	if g.made != nil {
		g.made[c] = name
	}
	return c
}

// completed runs a method of a groupby, and adds the groups that have no rows.
func (g *groupBy) completed(c call, name string, method func(call, *groupBy) vm.Value) vm.Value {
	t := c.t
	var every *Index
	if g.every != nil {
		every = g.every(t)
	}
	// These give the rows themselves, which categories without any do not change.
	byRow := reserved(name, " transform head tail filter cumsum cumcount cummax cummin rank shift diff pct_change ") && every != nil && every.typedClass() != datetimeIndexType
	if byRow {
		plain := *g
		plain.every = nil
		return method(c, &plain)
	}
	if every == nil {
		return method(c, g)
	}
	if !reserved(name, " agg aggregate size ") && !slices.ContainsFunc(aggregators(), func(a aggregator) bool { return a.name == name }) {
		t.AbstainHint("use a named aggregation, such as sum or mean", "%s is not supported after resample, or with groups that have no rows", name)
	}
	observed := *g
	observed.every, observed.asIndex, observed.made = nil, true, map[*Column]string{}
	x := method(c, &observed).(table)
	ix, exprs := scattered(t, x, every)
	gaps := count(t, every.Rows) > count(t, x.index().Rows)
	x = x.with(ix, mapped(x.columns(), func(values *Column) *Column {
		d, e := values.Dtype(), exprs[slices.Index(x.columns(), values)]
		switch how := cmp.Or(observed.made[values], name); {
		case !gaps:
		case reserved(how, " size count nunique sum ") && d.Physical() != column.String:
			e = engine.Coalesce(e, literal(t, column.Scalar{Type: d.Physical()}))
		case !reserved(how, " mean median quantile var std sem min max first last ") || d == numpy.Bool || d == numpy.Uint64:
			t.Abstain("this aggregation is not supported with groups that have no rows")
		case isInteger(d):
			return floats(engine.Cast(e, column.Float64))
		}
		return NewColumn(d, e)
	}))
	if s, ok := x.(*Series); ok && !g.asIndex && (name == "size" || c.raw("func") == vm.Str("size")) {
		s.Name = vm.Str("size")
	}
	return g.result(t, x)
}
