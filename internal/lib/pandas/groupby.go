package pandas

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// groups is some rows divided by keys.
type groups struct {
	*engine.Grouping
	input *engine.Rows
	by    []*engine.Expr
	// index has a row for each group, on which the grouping's columns are valid.
	index *Index
}

// divide groups rows, in the order of the keys or else of their first appearance.
func divide(t *vm.Thread, rows *engine.Rows, keys []*Column, names []vm.Value, dropna, sorted bool) *groups {
	by := keysOf(t, rows, keys)
	g := &groups{Grouping: rows.GroupBy(by...), input: rows, by: by}
	g.index = &Index{Rows: g.Rows(), Names: names, unique: true, grouped: true}
	var seen *engine.Expr
	if !sorted {
		seen = g.FirstPosition()
	}
	for i, key := range keys {
		level := g.Key(i)
		if dropna {
			g.index.Rows = g.index.Rows.Filter(engine.Not(engine.IsMissing(level)))
		}
		if by[i] != key.Expr {
			level = g.Aggregate(engine.First(key.Expr))
		}
		g.index.Levels = append(g.index.Levels, NewColumn(key.Dtype(), level).asLevel(g.Rows(), seen))
	}
	if !sorted {
		g.index.Rows = g.index.Rows.Sort(engine.SortKey{Expr: g.FirstPosition()})
	}
	return g
}

// divideAsSeen groups the values of a Series for counting, where None and NaN would be told apart.
func divideAsSeen(t *vm.Thread, s *Series, dropna, sorted bool) *groups {
	if !dropna && s.Values.Dtype() == numpy.Object && kindsIn(t, s.rows(), s.Values)&kindNone != 0 {
		t.Abstain("counting None among the values of a column is not supported")
	}
	return divide(t, s.rows(), s.columns(), []vm.Value{s.Name}, dropna, sorted)
}

// groupBy is a SeriesGroupBy or a DataFrameGroupBy.
type groupBy struct {
	// source is the grouped object itself, since columns added to it later can be selected.
	source table
	index  *Index
	keys   []*Column
	names  []vm.Value
	// keyLabels are the columns that serve as keys, and are not aggregated unless selected.
	keyLabels []vm.Value
	// selected is nil until some columns are.
	selected table
	// every, if set, gives all groups, those without rows too, or nil if that adds nothing.
	every func(*vm.Thread) *Index
	// made names the aggregation of each result, while those groups are being added.
	made map[*Column]string

	asIndex, sorted, dropna bool
	// listed is set if the keys came as a list, which makes each group's name a tuple.
	listed bool
	// bare is set by group_keys=False.
	bare bool
}

func (g *groupBy) Type() *vm.Type {
	if g.selected != nil && g.selected.Type() == SeriesType {
		return seriesGroupByType
	}
	return frameGroupByType
}

func newGroupBy(c call, x table) vm.Value {
	t, ix := c.t, x.index()
	g := &groupBy{source: x, index: ix, asIndex: c.flag("as_index", true), sorted: c.flag("sort", true), dropna: c.flag("dropna", true)}
	g.bare = !c.flag("group_keys", true)
	c.flag("observed", true)
	if s, ok := x.(*Series); ok {
		if g.selected = onRows(s, ix); !g.asIndex {
			c.unsupported("as_index")
		}
	}
	by, level := c.arg("by"), c.arg("level")
	if (by == nil) == (level == nil) {
		t.Abstain("groupby needs either by or level")
	}
	if rule, ok := by.(grouper); ok {
		return rule.resampled(t, x, g.asIndex && g.sorted && g.dropna)
	}
	keys := []vm.Value{by}
	if level != nil {
		by, keys[0] = level, level
	}
	if list, ok := by.(*vm.List); ok {
		if keys, g.listed = list.Items(t), true; len(keys) == 0 {
			t.Abstain("grouping by no keys is not supported")
		}
	}
	for _, key := range keys {
		if level != nil {
			g.addLevel(ix.levelNumber(t, key))
		} else {
			g.addKey(t, key, len(keys))
		}
	}
	if !c.flag("observed", true) && slices.ContainsFunc(g.keys, func(key *Column) bool { return isCategory(key.Dtype()) }) {
		g.every = g.everyCombination
	}
	return g
}

func (g *groupBy) addLevel(i int) {
	g.keys, g.names = append(g.keys, g.index.Levels[i]), append(g.names, g.index.Names[i])
}

func (g *groupBy) addKey(t *vm.Thread, key vm.Value, among int) {
	f, isFrame := g.source.(*DataFrame)
	if rule, ok := key.(grouper); ok && among > 1 {
		rule.addTo(t, g)
		return
	}
	if !isScalar(key) {
		s := sequence(t, key)
		values := operandOn(t, g.index, key).column
		// pandas recognises a frame's own column when it is passed as a Series.
		if isFrame && key.Type() == SeriesType && s.Name != vm.None && f.Contains(t, s.Name) && f.Columns[f.Labels.find(t, s.Name)] == values {
			g.keyLabels = append(g.keyLabels, s.Name)
		}
		g.keys, g.names = append(g.keys, values), append(g.names, s.Name)
		return
	}
	level := findLabel(t, g.index.Names, key)
	inFrame := isFrame && f.Contains(t, key)
	switch {
	case inFrame && level >= 0:
		t.Abstain("%s is both a column and a level of the index", vm.Repr(t, key))
	case level >= 0:
		g.addLevel(level)
	case !inFrame && (!isFrame || g.listed && count(t, g.index.Rows) == int64(among)):
		t.Abstain("grouping by a list of values is not supported")
	default:
		g.keys, g.names = append(g.keys, f.Columns[f.Labels.position(t, key)]), append(g.names, key)
		g.keyLabels = append(g.keyLabels, key)
	}
}

// whole is the grouped object as it is now.
func (g *groupBy) whole(t *vm.Thread) table {
	if g.source.index().Rows != g.index.Rows {
		t.Abstain("using a groupby after changing the rows of its frame in place is not supported")
	}
	return g.source
}

// values is what gets aggregated.
func (g *groupBy) values(t *vm.Thread) table {
	if g.selected != nil {
		return g.selected
	}
	f := g.whole(t).(*DataFrame)
	return f.without(t, mapped(g.keyLabels, func(label vm.Value) int { return f.Labels.find(t, label) }))
}

func (g *groupBy) divide(t *vm.Thread) *groups {
	rows := g.index.Rows
	keys := mapped(g.keys, func(key *Column) *Column {
		if len(g.keys) > 1 && isFloat(key.Dtype()) && hasBothZeros(t, rows, key) { // pandas labels all by the column's first zero
			t.AbstainHint("add 0.0 to the key first", "grouping by several keys is not supported when one holds both 0.0 and -0.0")
		}
		if key.Dtype() != numpy.Object {
			return key
		}
		k := kindsIn(t, rows, key)
		if g.sorted && !k.within(kindNumeric|kindBig|kindStr|kindMissing) && !k.within(plainDate.kind()|kindMissing) || !g.dropna && k&kindMissing != 0 {
			t.Abstain("grouping by these objects is not supported")
		}
		// The labels are given the dtype that suits the values present.
		if d := inferredDtype(t, k&^kindMissing); d != numpy.Object {
			return fromObjects(key, d)
		}
		return key
	})
	gs := divide(t, rows, keys, g.names, g.dropna, g.sorted)
	if g.index.freq != nil && len(keys) == 1 && keys[0].Expr == g.index.Levels[0].Expr {
		gs.index.freq = unknownFrequency
	}
	return gs
}

// result moves the keys to columns if the program asked for that.
func (g *groupBy) result(t *vm.Thread, x table) vm.Value {
	if g.asIndex {
		return x
	}
	f := toFrame(x)
	if slices.ContainsFunc(g.names, func(name vm.Value) bool { return name == vm.None || f.Contains(t, name) }) {
		t.AbstainHint("call reset_index() instead", "as_index=False is not supported with these keys")
	}
	return resetIndex(t, f, everyLevel(f.Index), false)
}

func (g *groupBy) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	f, ok := g.whole(t).(*DataFrame)
	if !ok || g.selected != nil || isTuple(key) {
		t.AbstainHint("select once, with a label or a list", "this selection from a groupby is not supported")
	}
	result := *g
	if !isList(key) {
		result.selected = f.series(f.Labels.positions(t, []vm.Value{key}, func(*vm.List) vm.Value {
			return vm.Str("Column not found: " + vm.ToStr(t, key))
		})[0])
		return &result
	}
	result.selected = f.pick(t, f.Labels.positions(t, vm.Collect(t, key), func(absent *vm.List) vm.Value {
		if absent.Len() > 1 {
			t.RaiseInexact(vm.KeyError, "Columns not found: %s", vm.Repr(t, absent))
		}
		return vm.Str("Columns not found: " + vm.Repr(t, absent.Items(t)[0]))
	}))
	return &result
}

func (g *groupBy) GetAttr(t *vm.Thread, name string) vm.Value {
	if reserved(name, groupByAttributes) || g.selected != nil || !vm.Contains(t, g.source, vm.Str(name)) {
		return nil
	}
	return g.GetItem(t, vm.Str(name))
}

func (g *groupBy) Len(t *vm.Thread) int {
	g.requireObserved(t)
	return int(count(t, g.divide(t).index.Rows))
}

// members returns a function that gives the label and the rows of each group in turn, and then nils.
func (g *groupBy) members(t *vm.Thread, gs *groups, x table) func() (label []vm.Value, part table) {
	// One sort by the keys makes each group a slice, in the order of the grouping's own rows.
	ix := x.index()
	sorted := ix.on(ix.Rows.Sort(ascending(keysOf(t, ix.Rows, g.keys)...)...))
	keep(t, sorted.Rows, slices.Concat(ix.Levels, namedColumns(t, x), []*Column{ints(ix.Rows.Position())}))
	starts := gs.Rows().Deferred("group starts", column.Int64, func(b *engine.Builder) error {
		var start int64
		return gs.Rows().Scan([]*engine.Expr{gs.Size()}, func(batch *column.Batch) error {
			for _, size := range batch.Columns[0].Ints {
				b.Append(column.OfInt(start))
				start += size
			}
			return nil
		})
	})
	next := reader(t, gs.index.Rows, boxPlain, append([]*Column{ints(starts), ints(gs.Size())}, gs.index.Levels...)...)
	return func() ([]vm.Value, table) {
		row := next()
		if row == nil {
			return nil, nil
		}
		part := sorted.slice(t, &vm.Slice{Start: row[0], Stop: row[0].(vm.Int) + row[1].(vm.Int), Step: vm.None})
		if span := part.span; span != nil {
			part.span = func(t *vm.Thread) (vm.Range, bool) {
				if _, spaced := ix.on(part.Rows).Range(t); !spaced {
					return vm.Range{}, false
				}
				g.requireKeyOrder(t)
				return span(t)
			}
		}
		return row[2:], onRows(x, part)
	}
}

// namedColumns leaves out the columns of a frame whose labels are nowhere in the program. Few programs use those.
func namedColumns(t *vm.Thread, x table) (named []*Column) {
	const affordable = 16 << 20 // bytes of source to search
	f, isFrame := x.(*DataFrame)
	source := t.Program().Source
	if !isFrame || len(f.Columns)*len(source) > affordable {
		return x.columns()
	}
	for i, c := range f.Columns {
		if label, ok := f.Labels.Values[i].(vm.Str); !ok || strings.Contains(source, string(label)) {
			named = append(named, c)
		}
	}
	return named
}

// requireKeyOrder abstains where pandas lays the groups out in another order than members does,
// which decides whether their index is a RangeIndex.
func (g *groupBy) requireKeyOrder(t *vm.Thread) {
	if !g.sorted || g.dropna && slices.ContainsFunc(g.keys, func(key *Column) bool { return anyTrue(t, g.index.Rows, key.missing()) }) {
		t.AbstainHint("drop missing keys first, and leave sort=True", "the type of this group's labels is not known")
	}
}

// headOfGroups keeps the first n rows of each group, where they are.
func headOfGroups(c call, g *groupBy) vm.Value {
	t, rows, n := c.t, g.index.Rows, c.integer("n", 5)
	if n < 1 {
		c.unsupported("n")
	}
	gs := g.divide(t)
	last := engine.Map2("lesser", gs.Size(), intLiteral(t, int64(n)), func(a, b int64) int64 { return min(a, b) })
	cut := gs.Ranked(rows.Position(), engine.Subtract(last, intLiteral(t, 1)))
	cuts := valuesAt(t, []*Column{ints(cut)}, gs.index, &Index{Rows: rows, Levels: g.keys})
	mask := combine(t, rows, vm.Le, operand{column: ints(rows.Position())}, operand{column: cuts[0]})
	return onRows(g.unaggregated(t), g.index.filter(mask.Expr))
}

// filterGroups keeps the rows of the groups that a function accepts, where they are.
func filterGroups(c call, g *groupBy) vm.Value {
	t, gs := c.t, g.divide(c.t)
	verdicts := newBuilder(t)
	defer verdicts.values.Discard()
	g.callOnGroups(t, gs, g.unaggregated(t), c.raw("func"), true, func(_ *Index, v vm.Value) {
		if dtypeOf(v) != numpy.Bool {
			t.Abstain("the function must give True or False for each group")
		}
		verdicts.add(v)
	})
	accepted := fromObjects(verdicts.objects(gs.index.Rows), numpy.Bool).widened(t, numpy.Float64)
	byRow := valuesAt(t, []*Column{accepted}, gs.index, &Index{Rows: g.index.Rows, Levels: g.keys})
	return onRows(g.unaggregated(t), g.index.filter(engine.Compare(engine.Equal, byRow[0].Expr, floatLiteral(t, 1))))
}

// unaggregated is the selected columns, or else all, the keys among them.
func (g *groupBy) unaggregated(t *vm.Thread) table {
	if g.selected != nil {
		return g.selected
	}
	return g.whole(t)
}

func (g *groupBy) Iter(t *vm.Thread) vm.Iterator {
	g.requireObserved(t)
	next := g.members(t, g.divide(t), g.unaggregated(t))
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		label, part := next()
		switch {
		case part == nil:
			return nil
		case g.listed:
			return vm.Tuple{vm.Tuple(label), part}
		}
		return vm.Tuple{label[0], part}
	})
}

func getGroup(c call, g *groupBy) vm.Value {
	t, name := c.t, c.raw("name")
	keys := &Index{Rows: g.index.Rows, Levels: g.keys}
	parts := keys.parts(name)
	if len(parts) != len(g.keys) || g.listed != isTuple(name) || slices.ContainsFunc(parts, isMissing) {
		c.unsupported("name")
	}
	ix := g.index.filter(keys.matching(t, parts...))
	if count(t, ix.Rows) == 0 {
		t.RaiseKey(name)
	}
	return onRows(g.unaggregated(t), ix)
}

func (m *members) onGroupBy(names, params string, f func(call, *groupBy) vm.Value) {
	for name := range strings.FieldsSeq(names) {
		run := func(c call, g *groupBy) vm.Value { return g.completed(c, name, f) }
		add(&m.seriesGroupBy, name, params, nil, run)
		add(&m.frameGroupBy, name, params, nil, run)
	}
}

func (m *members) grouping() {
	const params = "by=, level=, *, as_index=, sort=, group_keys=, observed=, dropna="
	add(&m.series, "groupby", params, seriesGroupByType, newGroupBy)
	add(&m.frame, "groupby", params, frameGroupByType, newGroupBy)
	m.onGroupBy("ngroups", property, func(c call, g *groupBy) vm.Value { return vm.Int(g.Len(c.t)) })
	m.onGroupBy("get_group", "name", getGroup)
	m.onGroupBy("filter", "func", filterGroups)
	m.onGroupBy("head", "n=", headOfGroups)
	m.onGroupBy("size", "", func(c call, g *groupBy) vm.Value {
		gs := g.divide(c.t)
		sizes := newSeries(gs.index, ints(gs.Size()), vm.None)
		if s, ok := g.selected.(*Series); !g.asIndex {
			sizes.Name = vm.Str("size")
		} else if ok {
			sizes.Name = s.Name
		}
		return g.result(c.t, sizes)
	})
}
