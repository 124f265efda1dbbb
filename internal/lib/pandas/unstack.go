package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// spread moves some levels of the index to the columns. The pairs of labels must be
// distinct. The rows follow the order of pandas' codes, and the columns that of ranks.
func spread(t *vm.Thread, x table, moved []int, ranks []*engine.Expr, fill vm.Value) *DataFrame {
	ix := x.index()
	staying := positionsWhere(len(ix.Levels), func(i int) bool { return !slices.Contains(moved, i) })
	rowRanks := mapped(staying, func(i int) *engine.Expr { return ix.levelRank(t, i) })
	down, across := ix.Rows.GroupBy(rowRanks...), ix.Rows.GroupBy(ranks...)
	result, heading := &DataFrame{Index: ix.heading(down, staying)}, ix.heading(across, moved)
	width := count(t, heading.Rows)
	if width == 0 || width*int64(len(x.columns())) > maxTransposed {
		t.AbstainHint("keep the table long, with groupby", "spreading is supported for 1 to %d columns", maxTransposed)
	}
	complete := count(t, ix.Rows) == width*count(t, down.Rows())
	// One sort makes each new column a slice, in the order of the new rows.
	place := ix.Rows.Find(down, rowRanks...)
	sorted := ix.Rows.Sort(ascending(slices.Concat(ranks, rowRanks)...)...)
	keep(t, sorted, append([]*Column{ints(place)}, x.columns()...))
	sizes := collect(t, heading.Rows, ints(across.Size()))[0]
	for _, c := range x.columns() {
		c, gap := c.withFill(t, complete, fill)
		var start int64
		for _, size := range sizes {
			part := sorted.Slice(start, start+size.Int)
			result.Columns = append(result.Columns, NewColumn(c.Dtype(), down.Rows().Scatter(part, c.Expr, place, gap)))
			start += size.Int
		}
	}
	result.Labels = labelsOf(t, heading)
	if f, ok := x.(*DataFrame); ok {
		result.Labels = crossed(f.Labels, result.Labels)
	}
	return result
}

// heading labels each group with some levels, which are the same in all its rows.
func (ix *Index) heading(g *engine.Grouping, levels []int) *Index {
	return &Index{Rows: g.Rows(), Names: picked(ix.Names, levels), unique: true, Levels: mapped(levels, func(i int) *Column {
		return NewColumn(ix.Levels[i].Dtype(), g.Aggregate(engine.First(ix.Levels[i].Expr)))
	})}
}

// withFill widens c to hold the value for absent cells, if there are any.
func (c *Column) withFill(t *vm.Thread, complete bool, fill vm.Value) (*Column, column.Scalar) {
	d := c.Dtype()
	switch {
	case complete:
		return c, column.Null(d.Physical())
	case fill == nil:
		fill, d = nan, withMissing(d)
	case d == numpy.Int64 && dtypeOf(fill) == numpy.Float64:
		d = numpy.Float64
	}
	return c.widened(t, d), filledWith(t, d, fill)
}

// crossed is every label of outer with every label of inner.
func crossed(outer, inner *Labels) *Labels {
	l := &Labels{Names: slices.Concat(outer.Names, inner.Names), levelDtypes: slices.Concat(outer.dtypes(), inner.dtypes())}
	for _, a := range outer.Values {
		for _, b := range inner.Values {
			l.Values = append(l.Values, vm.Tuple(slices.Concat(outer.parts(a), inner.parts(b))))
		}
	}
	return l
}

func unstackLevel(t *vm.Thread, x table, level int, fill vm.Value) *DataFrame {
	ix := x.index()
	rank := ix.levelRank(t, level)
	if !ix.isUnique(t) {
		e := vm.NewException(vm.ValueError, "Index contains duplicate entries, cannot reshape")
		e.Hint = "use pivot_table, which aggregates them"
		t.Throw(e)
	}
	return spread(t, x, []int{level}, []*engine.Expr{rank}, fill)
}

func unstack(c call, x table) vm.Value {
	t, ix := c.t, x.index()
	levels := listed(t, c.or("level", vm.Int(-1)))
	if f, ok := x.(*DataFrame); ok && !ix.multi() && c.raw("level") == nil {
		s, labels := stackColumns(t, f)
		s.Index.Levels, s.Index.Names = append([]*Column{labels}, s.Index.Levels...), slices.Concat(f.Labels.Names, ix.Names)
		return s
	}
	if !ix.multi() || len(levels) != 1 {
		t.Abstain("unstack is supported for one level of a MultiIndex")
	}
	return unstackLevel(t, x, ix.levelNumber(t, levels[0]), c.arg("fill_value"))
}

// tiled is c once for each of the n parts of rows, which stacks from that often.
func tiled(t *vm.Thread, rows, from *engine.Rows, c *Column, n int) *Column {
	return lazily(rows, func() *Column {
		keep(t, from, []*Column{c})
		return NewColumn(c.Dtype(), rows.Stacked(slices.Repeat([]*engine.Expr{c.Expr}, n)...))
	})
}

// stackColumns puts the columns of f one below another, and tells the label of each value's column.
func stackColumns(t *vm.Thread, f *DataFrame) (_ *Series, labels *Column) {
	ix, n := f.Index, len(f.Columns)
	if f.Labels.requireFlat(t); n == 0 {
		t.Abstain("stacking no columns is not supported")
	}
	rows := engine.Stack(slices.Repeat([]*engine.Rows{ix.Rows}, n)...)
	keep(t, ix.Rows, f.Columns)
	d := f.Labels.Index(t).level(t).Dtype()
	labels = NewColumn(d, rows.Stacked(mapped(f.Labels.Values, func(v vm.Value) *engine.Expr { return literal(t, filledWith(t, d, v)) })...))
	levels := mapped(ix.Levels, func(level *Column) *Column { return tiled(t, rows, ix.Rows, level, n) })
	return newSeries(&Index{Rows: rows, Levels: levels, Names: ix.Names}, stackedColumn(t, rows, f.Columns), vm.None), labels
}

func stack(c call, f *DataFrame) vm.Value {
	t := c.t
	if !c.flag("future_stack", true) || !f.Labels.Index(t).isUnique(t) {
		t.Abstain("stack is not supported with future_stack=False or repeated labels")
	}
	s, labels := stackColumns(t, f)
	row := tiled(t, s.rows(), f.Index.Rows, ints(f.Index.Rows.Position()), len(f.Columns))
	s.Index = &Index{Rows: s.rows().Sort(ascending(row.Expr)...), Levels: append(s.Index.Levels, labels), Names: slices.Concat(f.Index.Names, f.Labels.Names)}
	return s
}

// labelList reads a label or a collection of them.
func (c call) labelList(name string) []vm.Value {
	switch v := c.arg(name); {
	case v == nil:
		return nil
	case isTuple(v):
		return vm.Collect(c.t, v)
	default:
		return listed(c.t, v)
	}
}

func melt(c call, f *DataFrame) vm.Value {
	t, ids, variable, value := c.t, c.labelList("id_vars"), c.arg("var_name"), c.or("value_name", vm.Str("value"))
	if f.Labels.requireFlat(t); f.Contains(t, value) {
		t.Raise(vm.ValueError, "value_name (%s) cannot match an element in the DataFrame columns.", vm.ToStr(t, value))
	}
	if variable == nil {
		if variable = f.Labels.Names[0]; variable == vm.None {
			variable = vm.Str("variable")
		}
	}
	named := f.Labels.positions(t, slices.Concat(ids, c.labelList("value_vars")), saying(t, "The following id_vars or value_vars are not present in the DataFrame: %s"))
	melted := f.without(t, named[:len(ids)])
	if c.arg("value_vars") != nil {
		melted = f.pick(t, named[len(ids):])
	}
	labels := append(slices.Clone(ids), variable, value)
	if !all(labels, isScalar) || vm.NewSet(t, vm.Tuple(labels)).Len() < len(labels) || len(slices.Compact(slices.Sorted(slices.Values(named)))) < len(named) {
		t.Abstain("melt is not supported with a label that is named twice")
	}
	s, variables := stackColumns(t, melted)
	columns := mapped(named[:len(ids)], func(i int) *Column { return tiled(t, s.rows(), f.Index.Rows, f.Columns[i], len(melted.Columns)) })
	if variables.Dtype() == numpy.Object && kindsIn(t, s.rows(), variables) == kindStr {
		t.Abstain("melt is not supported on text among labels of dtype object")
	}
	result := NewFrame(s.rows(), labels, append(columns, variables, s.Values))
	if !c.flag("ignore_index", true) {
		result.Index = s.Index.perhapsRange()
	}
	return result
}

func pivot(c call, f *DataFrame) vm.Value {
	t, rows, columns := c.t, c.labelList("index"), c.labelList("columns")
	if len(rows) == 0 || len(columns) != 1 {
		t.Abstain("pivot needs an index and one label for columns")
	}
	keys := slices.Concat(rows, columns)
	positions := mapped(keys, func(label vm.Value) int { return f.Labels.position(t, label) })
	var x table = f.without(t, positions)
	if values := c.arg("values"); values != nil {
		x = f.GetItem(t, values).(table)
		d := toFrame(x).rowDtype()
		if x = mapColumns(x, func(c *Column) *Column { return c.widened(t, d) }); d == numpy.Object {
			c.unsupported("values")
		}
	}
	return unstackLevel(t, onRows(x, indexFrom(f.Index.Rows, picked(f.Columns, positions), keys)), len(rows), nil)
}

// onData adds a method of DataFrame that is also a function of the module, with the frame as its first parameter.
func (m *members) onData(name, first, params string, f func(call, *DataFrame) vm.Value) {
	m.onFrame(name, params, nil, f)
	m.function(name, first+", "+params, nil, func(c call) vm.Value {
		frame, ok := c.raw(first).(*DataFrame)
		if !ok {
			c.unsupported(first)
		}
		return f(c, frame)
	})
}

func (m *members) pivoting() {
	m.onBoth("unstack", "level=, fill_value=", nil, unstack)
	m.onFrame("stack", "*, future_stack=", SeriesType, stack)
	m.onData("melt", "frame", "id_vars=, value_vars=, var_name=, value_name=, *, ignore_index=", melt)
	m.onData("pivot", "data", "*, columns, index=, values=", pivot)
	m.onData("pivot_table", "data", "values=, index=, columns=, aggfunc=, fill_value=, margins=, dropna=, margins_name=, observed=", pivotTable)
	m.function("crosstab", "index, columns, values=, rownames=, colnames=, aggfunc=, margins=, margins_name=, dropna=, normalize=", DataFrameType, crosstab)
}
