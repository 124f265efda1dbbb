package pandas

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pivoter is one table of pivot_table or crosstab.
type pivoter struct {
	t                     *vm.Thread
	data                  *DataFrame
	rows, columns, values []vm.Value
	// single is set if the values were given as one label, which is then left out of the result's.
	single    bool
	how, fill vm.Value
	// total is the label of the margins, or nil for none.
	total vm.Value
	// unobserved is observed=False.
	unobserved bool
}

func (c call) pivoter(data *DataFrame) pivoter {
	if !c.flag("dropna", true) {
		c.unsupported("dropna")
	}
	p := pivoter{t: c.t, data: data, how: c.or("aggfunc", vm.Str("mean")), fill: c.arg("fill_value")}
	if c.flag("margins", false) {
		p.total = vm.Str(c.text("margins_name", "All"))
	}
	return p
}

func pivotTable(c call, f *DataFrame) vm.Value {
	t, p, names := c.t, c.pivoter(f), vm.NewDict(0)
	f = onRows(f, f.Index).(*DataFrame)
	p.rows, p.columns, p.values = c.pivotKeys(f, "index", names), c.pivotKeys(f, "columns", names), c.labelList("values")
	result := p.pivoted(c, f)
	if names.Len() == 0 {
		return result
	}
	restore := func(labels []vm.Value) []vm.Value {
		return mapped(labels, func(label vm.Value) vm.Value { return cmp.Or(names.Get(t, label), label) })
	}
	g, labels := result.(*DataFrame), *result.(*DataFrame).Labels
	labels.Names, labels.index = restore(labels.Names), nil
	return &DataFrame{g.Index.named(restore(g.Index.Names)), &labels, g.Columns}
}

// pivotKeys lists the keys of an axis. A Series becomes a column of f, under a label that names maps to its own.
func (c call) pivotKeys(f *DataFrame, axis string, names *vm.Dict) []vm.Value {
	keys := []vm.Value{c.arg(axis)}
	if keys[0] == nil || keys[0].Type() != SeriesType {
		if keys = c.labelList(axis); keys != nil && !isScalar(c.arg(axis)) && !isListOrTuple(c.arg(axis)) {
			c.unsupported(axis)
		}
	}
	return mapped(keys, func(key vm.Value) vm.Value {
		s, ok := asSeries(c.t, key)
		if !ok {
			return key
		}
		label := vm.Str(fmt.Sprint("\x00key ", names.Len()))
		if c.arg("values") == nil || c.flag("margins", false) {
			c.unsupported(axis)
		}
		f.SetItem(c.t, label, s)
		names.Set(c.t, label, s.Name)
		return label
	})
}

func (p pivoter) pivoted(c call, f *DataFrame) vm.Value {
	t := c.t
	keys := slices.Concat(p.rows, p.columns)
	if f.Labels.requireFlat(t); len(keys) == 0 || !all(keys, isScalar) {
		t.Abstain("pivot_table needs the labels of columns as its index or columns")
	}
	named := mapped(slices.Concat(p.values, keys), func(label vm.Value) int {
		if findLabel(t, f.Index.Names, label) >= 0 {
			t.AbstainHint("call reset_index() first", "pivot_table is not supported on a level of the index")
		}
		return f.Labels.position(t, label)
	})
	if len(slices.Compact(slices.Sorted(slices.Values(named)))) < len(named) {
		t.Abstain("pivot_table is not supported with a label that is named twice")
	}
	p.unobserved = !c.flag("observed", true)
	if v := c.arg("values"); v != nil {
		p.data, p.single = f.pick(t, named), isScalar(v)
	} else {
		p.values = f.without(t, named).Labels.Values
	}
	list, several := p.how.(*vm.List)
	if !several {
		return p.table()
	}
	names := functionNames(t, list.Items(t), false)
	return call{t: t}.concatColumns(mapped(list.Items(t), func(how vm.Value) table {
		p.how = how
		return p.table()
	}), names, false)
}

func (p pivoter) aggregated(data *DataFrame, keys []vm.Value) table {
	g := vm.CallKeywords(p.t, vm.Attr(p.t, data, "groupby"), []vm.Value{vm.NewList(keys...)}, []vm.Keyword{{Name: "observed", Value: vm.Bool(!p.unobserved)}})
	return vm.CallMethod(p.t, vm.GetItem(p.t, g, vm.NewList(p.values...)), "agg", p.how).(table)
}

func (p pivoter) table() table {
	t := p.t
	x := p.aggregated(p.data, slices.Concat(p.rows, p.columns))
	if isFrame(x) {
		x = vm.CallKeywords(t, vm.Attr(t, x, "dropna"), nil, []vm.Keyword{{Name: "how", Value: vm.Str("all")}}).(table)
	}
	if len(p.rows) > 0 && len(p.columns) > 0 {
		ix := x.index()
		moved := everyLevel(ix)[len(p.rows):]
		x = spread(t, x, moved, mapped(moved, func(i int) *engine.Expr { return ix.Levels[i].sortKey(t, ix.Rows) }), p.fill)
	}
	f, ok := x.(*DataFrame)
	if !ok || isEmpty(t, f) || len(p.rows) == 0 && (p.total != nil || f.Labels.multi()) || p.total != nil && p.how == vm.Str("size") {
		t.AbstainHint("use groupby", "this form of pivot_table is not supported")
	}
	if f = p.inOrder(f); p.fill != nil {
		f = vm.CallMethod(t, f, "fillna", p.fill).(*DataFrame)
	}
	if p.total != nil {
		f = p.withMargins(f)
	}
	if p.single && f.Labels.multi() {
		f = &DataFrame{f.Index, f.Labels.withoutLevel(0), f.Columns}
	}
	if len(p.rows) == 0 {
		f = transpose(t, f)
	}
	return vm.CallKeywords(t, vm.Attr(t, f, "dropna"), nil, []vm.Keyword{{Name: "how", Value: vm.Str("all")}, {Name: "axis", Value: vm.Int(1)}}).(table)
}

// inOrder sorts the columns by the levels that are not keys. Those that are come sorted, in an order that only their dtype knows.
func (p pivoter) inOrder(f *DataFrame) *DataFrame {
	own := f.Labels
	if len(p.rows) > 0 && len(p.columns) > 0 {
		if len(own.Names) == len(p.columns) {
			return f
		}
		for range p.columns {
			own = own.withoutLevel(len(own.Names) - 1)
		}
	}
	return f.pick(p.t, own.order(p.t))
}

// withMargins adds a column of totals after those of each value, and then a row of them.
func (p pivoter) withMargins(f *DataFrame) *DataFrame {
	t := p.t
	if len(f.Labels.Names) != len(p.columns)+1 || !all(f.Columns, func(c *Column) bool { return isPlainNumber(c.Dtype()) }) {
		t.Abstain("margins are supported for one function of each value that gives numbers")
	}
	for _, ix := range []*Index{f.Index, f.Labels.Index(t)} {
		for i := range ix.Levels {
			if ix.withLevels([]int{i}).Contains(t, p.total) {
				t.Abstain("margins are not supported when a label is already %s", vm.Repr(t, p.total))
			}
		}
	}
	data := vm.CallMethod(t, p.data, "dropna").(*DataFrame)
	if isEmpty(t, data) {
		t.Abstain("margins are not supported when every row lacks a value")
	}
	grand := func(label vm.Value) vm.Value {
		how := p.how
		if d, ok := dictOf(how); ok {
			how = d.Get(t, label)
		}
		return aggregateSeries(t, data.GetItem(t, label).(*Series), how)
	}
	if len(p.columns) == 0 {
		return withTotals(t, f, p.total, mapped(f.Labels.Values, grand))
	}
	byRow, byColumn := p.aggregated(data, p.rows).(*DataFrame), p.aggregated(data, p.columns).(*DataFrame)
	result, d := &DataFrame{Index: f.Index, Labels: f.Labels.replaced(nil)}, f.rowDtype()
	var totals []vm.Value
	add := func(label vm.Value, c *Column, total vm.Value) {
		result.Labels.Values, result.Columns, totals = append(result.Labels.Values, label), append(result.Columns, c), append(totals, total)
	}
	known := map[int]*vm.Dict{}
	for i, label := range f.Labels.Values {
		value, key := label.(vm.Tuple)[0], joinLabel(label.(vm.Tuple)[1:])
		at := byColumn.Labels.position(t, value)
		if known[at] == nil {
			known[at] = byColumn.series(at).toDict(t).(*vm.Dict)
		}
		add(label, f.Columns[i].widened(t, d), cmp.Or[vm.Value](known[at].Get(t, key), p.fill, nan))
		if i+1 == len(f.Columns) || !sameLabel(t, f.Labels.Values[i+1].(vm.Tuple)[0], value) {
			margin, _ := byRow.GetItem(t, value).(*Series).reindexed(t, f.Index)
			add(vm.Tuple(slices.Concat([]vm.Value{value, p.total}, slices.Repeat(strs(""), len(p.columns)-1))), margin, grand(value))
		}
	}
	return withTotals(t, result, p.total, totals)
}

// withTotals adds a row. A whole number leaves a column of integers as it is.
func withTotals(t *vm.Thread, f *DataFrame, label vm.Value, totals []vm.Value) *DataFrame {
	row := &DataFrame{Index: oneLabel(t, f.Index, label), Labels: f.Labels}
	for i, v := range totals {
		if !isNumber(dtypeOf(v)) {
			t.Abstain("margins that are not numbers are not supported")
		}
		x := vm.ToFloat(t, v)
		if whole := f.Columns[i].Dtype() == numpy.Int64; whole && math.Abs(x) < 1<<53 && math.Abs(x-math.Round(x)) <= 1e-8 {
			v = vm.Int(math.Round(x))
		} else if v = vm.Float(x); whole && math.Abs(x) >= 1<<53 {
			t.Abstain("margins this large are not supported")
		}
		row.Columns = append(row.Columns, filled(t, v))
	}
	return appended(t, f, row).(*DataFrame)
}

// crosstabKeys reads the one or several columns of an axis, and names them.
func (c call) crosstabKeys(name, prefix string) (names, keys []vm.Value) {
	keys = []vm.Value{c.or(name, nil)}
	if list, ok := keys[0].(*vm.List); ok && len(list.Items(c.t)) > 0 && all(list.Items(c.t), isList) {
		keys = list.Items(c.t)
	}
	for i, key := range keys {
		if names = append(names, sequence(c.t, key).Name); names[i] == vm.None || key.Type() != SeriesType {
			names[i] = vm.Str(prefix + "_" + strconv.Itoa(i))
		}
	}
	if given := c.arg(prefix + "names"); given != nil {
		if names = vm.Collect(c.t, given); len(names) != len(keys) || !all(names, isScalar) {
			c.unsupported(prefix + "names")
		}
	}
	return names, keys
}

func crosstab(c call) vm.Value {
	t := c.t
	rowNames, rowKeys := c.crosstabKeys("index", "row")
	columnNames, columnKeys := c.crosstabKeys("columns", "col")
	keys := slices.Concat(rowKeys, columnKeys)
	var indexes []*Index
	for _, key := range keys {
		if s, ok := asSeries(t, key); ok {
			indexes = append(indexes, s.Index.named(slices.Repeat([]vm.Value{vm.None}, len(s.Index.Levels))))
		}
	}
	if len(indexes) > 1 && !all(indexes, func(ix *Index) bool { return ix.isUnique(t) }) {
		t.AbstainHint("call reset_index(drop=True) first", "crosstab is not supported on an index with repeated labels")
	}
	ix := sequence(t, keys[0]).Index
	if indexes != nil {
		ix = combinedIndex(t, indexes, true, false)
	}
	// Labels of our own stand in for the names, which may repeat.
	labels := mapped(numberedLabels(len(keys)+1).Values, func(i vm.Value) vm.Value { return vm.Str("key " + vm.ToStr(t, i)) })
	p := c.pivoter(&DataFrame{defaultIndex(ix.Rows), newLabels(labels...), mapped(keys, func(key vm.Value) *Column { return operandOn(t, ix, key).column })})
	p.rows, p.columns, p.values, p.single = labels[:len(rowKeys)], labels[len(rowKeys):len(keys)], labels[len(keys):], true
	values := filled(t, vm.Int(0))
	switch given := c.arg("values"); {
	case given == nil && c.arg("aggfunc") == nil:
		p.how, p.fill = vm.Str("count"), vm.Int(0)
	case given == nil || c.arg("aggfunc") == nil || !isList(given) || isListOrTuple(p.how):
		t.Abstain("crosstab needs values together with one aggfunc")
	default:
		values = operandOn(t, ix, given).column
	}
	p.data.Columns = append(p.data.Columns, values)
	f := c.normalized(p.table().(*DataFrame), p.total)
	named := *f.Labels
	named.Names, named.index = columnNames, nil
	return &DataFrame{f.Index.named(rowNames), &named, f.Columns}
}

// normalized divides a crosstab by the sums of its rows, of its columns or of all. Total labels its margins, if any.
func (c call) normalized(f *DataFrame, total vm.Value) *DataFrame {
	t, by := c.t, "all"
	switch v := c.or("normalize", vm.False); v {
	case vm.False:
		return f
	case vm.True:
	case vm.Int(0), vm.Int(1):
		by = []string{"index", "columns"}[v.(vm.Int)]
	default:
		by = c.choice("normalize", "all", "index", "columns")
	}
	sum := func(x vm.Value) vm.Value { return vm.CallMethod(t, x, "sum") }
	share := func(s *Series) *Series { return vm.Binary(t, vm.TrueDiv, s, sum(s)).(*Series) }
	last, body := len(f.Columns)-1, f
	if total != nil {
		body = onRows(f.without(t, []int{last}), f.Index.head(t, -1)).(*DataFrame)
	}
	result := *body
	across := newSeries(body.Index, reduceRows(t, body, "sum", 0), vm.None)
	result.Columns = mapped(seriesIn(body), func(s *Series) *Column {
		switch by {
		case "index":
			return vm.Binary(t, vm.TrueDiv, s, across).(*Series).Values
		case "columns":
			return share(s).Values
		}
		return vm.Binary(t, vm.TrueDiv, s, sum(across)).(*Series).Values
	})
	if total != nil && by != "index" {
		result.Labels, result.Columns = f.Labels, append(result.Columns, share(newSeries(body.Index, f.Columns[last], vm.None)).Values)
	}
	if total != nil && by != "columns" {
		bottom := loaded(t, f.without(t, []int{last}).selected(t, f.Index.byPosition(t, vm.Int(-1)))).(*Series)
		totals := append(vm.Collect(t, share(bottom)), vm.Float(1))
		result = *withTotals(t, &result, total, totals[:len(result.Columns)])
	}
	return vm.CallMethod(t, &result, "fillna", vm.Int(0)).(*DataFrame)
}
