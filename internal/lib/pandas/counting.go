package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func (gs *groups) counts() *Series { return newSeries(gs.index, ints(gs.Size()), vm.Str("count")) }

// valueCounts counts each value, in the order of first appearance.
func valueCounts(t *vm.Thread, s *Series, dropna bool) *Series {
	refuseCalendar(t, "value_counts", s.Values.Dtype())
	if d, ok := s.Values.Dtype().(*category); ok {
		return d.counts(t, s, dropna)
	}
	return divideAsSeen(t, s, dropna, false).counts()
}

// ranked sorts counts and turns them into shares of their total, as the arguments say.
func (c call) ranked(counts *Series) *Series {
	t, whole := c.t, counts.rows()
	if c.flag("sort", true) {
		counts = counts.sortedByValue(t, c.flag("ascending", false))
	}
	if !c.flag("normalize", false) {
		return counts
	}
	total := fold(t, whole, engine.IntSum(counts.Values.Expr))
	return newSeries(counts.Index, floats(engine.Divide(counts.Values.Expr, literal(t, total))), vm.Str("proportion"))
}

// distinct is each value once, in the order of first appearance.
func distinct(t *vm.Thread, s *Series) *Series {
	ix := divideAsSeen(t, s, false, false).index
	return newSeries(defaultIndex(ix.Rows), ix.Levels[0], s.Name)
}

func mode(c call, s *Series) vm.Value {
	t := c.t
	s.Values.sortKey(t, s.rows())
	g := divideAsSeen(t, s, true, true)
	most := fold(t, g.index.Rows, engine.Max(g.Size()))
	rows := g.index.Rows.Filter(engine.Compare(engine.Equal, g.Size(), literal(t, most)))
	return newSeries(defaultIndex(rows), g.index.Levels[0], s.Name)
}

func countRows(c call, f *DataFrame) vm.Value {
	t := c.t
	if subset := c.arg("subset"); subset != nil {
		f = f.pick(t, mapped(listed(t, subset), func(label vm.Value) int { return f.Labels.position(t, label) }))
	}
	if len(f.Columns) == 0 || len(f.Columns) == 1 && (c.arg("subset") == nil || isList(c.arg("subset"))) {
		t.AbstainHint("count the values of the column itself", "value_counts of a frame needs two or more columns")
	}
	g := &groupBy{index: f.Index, keys: f.Columns, names: f.Labels.Values, dropna: true}
	refuseCategories(t, "value_counts of a frame", f.Columns...)
	return c.ranked(g.divide(t).counts())
}

func countInGroups(c call, g *groupBy) vm.Value {
	t, s := c.t, g.selected.(*Series)
	if !g.sorted || !g.dropna || findLabel(t, g.names, s.Name) >= 0 || s.Values.Dtype() == numpy.Object {
		t.Abstain("value_counts by group is not supported with these keys or options")
	}
	pairs := *g
	pairs.keys, pairs.names, pairs.sorted = append(slices.Clip(g.keys), s.Values), append(slices.Clip(g.names), s.Name), false
	counts := g.withZeroCounts(t, pairs.divide(t).counts(), s.Values)
	ix, outer := counts.Index, counts.Index.withLevels(positionsWhere(len(g.keys), func(int) bool { return true }))
	order := append(ascending(outer.keys(t)...), engine.SortKey{Expr: counts.Values.Expr, Descending: !c.flag("ascending", false)})
	if c.flag("normalize", false) {
		gs := divide(t, ix.Rows, outer.Levels, outer.Names, false, true)
		totals := valuesAt(t, []*Column{ints(gs.Aggregate(engine.IntSum(counts.Values.Expr)))}, gs.index, outer)
		counts = newSeries(ix, floats(engine.Coalesce(engine.Divide(counts.Values.Expr, totals[0].Expr), floatLiteral(t, 0))), vm.Str("proportion"))
	}
	return g.result(t, onRows(counts, ix.on(ix.Rows.Sort(order...)).withSortedCodes()))
}

func (m *members) counting() {
	m.onSeries("value_counts", "normalize=, sort=, ascending=, *, dropna=", SeriesType, func(c call, s *Series) vm.Value {
		return c.ranked(valueCounts(c.t, s, c.flag("dropna", true)))
	})
	m.onFrame("value_counts", "subset=, normalize=, sort=, ascending=", SeriesType, countRows)
	add(&m.seriesGroupBy, "value_counts", "normalize=, *, ascending=", nil, countInGroups)
	m.onSeries("unique", "", nil, func(c call, s *Series) vm.Value {
		if isTemporal(s.Values.Dtype()) {
			return arrayIn(distinct(c.t, s))
		}
		values := distinct(c.t, s).array(c.t)
		if isNumeric(s.Values.Dtype()) {
			return vm.CallMethod(c.t, values, "copy") // unlike .values, it may be changed
		}
		return values
	})
	m.onSeries("mode", "", SeriesType, mode)
	m.onSeries("is_unique", property, vm.BoolType, func(c call, s *Series) vm.Value {
		return vm.Bool(count(c.t, distinct(c.t, s).rows()) == count(c.t, s.rows()))
	})
}
