package pandas

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// toFrame is x itself, or the frame of one Series.
func toFrame(x table) *DataFrame {
	s, ok := x.(*Series)
	switch {
	case !ok:
		return x.(*DataFrame)
	case s.Name == vm.None:
		return &DataFrame{s.Index, numberedLabels(1), s.columns()}
	}
	return &DataFrame{s.Index, newLabels(numpy.Item(s.Name)), s.columns()}
}

func everyLevel(ix *Index) []int {
	return positionsWhere(len(ix.Levels), func(int) bool { return true })
}

// resetIndex takes some levels out of the index, and makes them the first columns unless they are dropped.
func resetIndex(t *vm.Thread, f *DataFrame, levels []int, drop bool) *DataFrame {
	ix, result := f.Index, *f
	result.Index = defaultIndex(ix.Rows)
	if rest := positionsWhere(len(ix.Levels), func(i int) bool { return !slices.Contains(levels, i) }); len(rest) > 0 {
		result.Index = ix.withLevels(rest)
	}
	for i := len(ix.Levels) - 1; i >= 0 && !drop; i-- {
		if !slices.Contains(levels, i) {
			continue
		}
		label, level := ix.Names[i], ix.Levels[i]
		if label == vm.None {
			if label = vm.Str("index"); ix.multi() || f.Contains(t, label) {
				label = vm.Str("level_" + strconv.Itoa(i))
			}
		}
		if findLabel(t, result.Labels.Values, label) >= 0 {
			t.Raise(vm.ValueError, "cannot insert %s, already exists", vm.ToStr(t, label))
		}
		if level.Dtype() == numpy.Object {
			level = inferred(t, level, kindsIn(t, ix.Rows, level))
		}
		result.insert(t, 0, label, level)
	}
	return &result
}

func (c call) levels(ix *Index) []int {
	if c.arg("level") == nil {
		return everyLevel(ix)
	}
	return mapped(listed(c.t, c.arg("level")), func(level vm.Value) int { return ix.levelNumber(c.t, level) })
}

func resetSeriesIndex(c call, s *Series) vm.Value {
	f := toFrame(newSeries(s.Index, s.Values, c.or("name", s.Name)))
	if c.flag("drop", false) {
		return c.finish(s, onRows(s, resetIndex(c.t, f, c.levels(s.Index), true).Index))
	}
	if c.flag("inplace", false) || c.raw("name") == vm.None {
		c.t.Abstain("a Series cannot become a frame in place, or with a column named None")
	}
	return resetIndex(c.t, f, c.levels(s.Index), false)
}

func setIndex(c call, f *DataFrame) vm.Value {
	t, keys := c.t, c.raw("keys")
	if s, ok := keys.(*Series); ok && s.Index.Rows == f.Index.Rows {
		result := *f
		result.Index = indexFrom(f.Index.Rows, []*Column{s.Values}, []vm.Value{s.Name})
		return c.finish(f, &result)
	}
	if keys.Type() != vm.ListType && !isScalar(keys) || vm.Equal(t, keys, vm.NewList()) {
		c.unsupported("keys")
	}
	labels := listed(t, keys)
	positions := f.Labels.positions(t, labels, saying(t, "None of %s are in the columns"))
	result := *f
	if c.flag("drop", true) {
		result = *f.without(t, positions)
	}
	result.Index = indexFrom(f.Index.Rows, picked(f.Columns, positions), labels)
	return c.finish(f, &result)
}

// targets resolves a first argument and an axis, or index= and columns=, to what applies to each axis.
func (c call) targets(first string) (index, columns vm.Value) {
	index, columns = c.arg("index"), c.arg("columns")
	switch v := c.arg(first); {
	case (v == nil) == (index == nil && columns == nil):
		c.t.Abstain("%s needs either its first argument, or index= or columns=", c.Callee())
	case v != nil && c.axis(0) == 1:
		columns = v
	case v != nil:
		index = v
	}
	return index, columns
}

// dropped is the rows that have none of some labels, which must all occur unless it is lenient.
func (ix *Index) dropped(t *vm.Thread, labels vm.Value, lenient bool) *Index {
	if !isList(labels) {
		labels = vm.NewList(labels)
	}
	ix.noteSearch(t)
	level, given := ix.level(t), distinct(t, sequence(t, labels))
	if (given.Values.Dtype() == numpy.Bool) != (level.Dtype() == numpy.Bool) || given.Values.Dtype() == numpy.Object && !isEmpty(t, given) {
		t.Abstain("dropping labels of dtype %s from an index of dtype %s is not supported", given.Values.Dtype(), level.Dtype())
	}
	mask := isIn(t, ix.Rows, level, given).Expr
	if found := ix.filter(mask); !lenient && count(t, found.Rows.GroupBy(found.keys(t)...).Rows()) < count(t, given.rows()) {
		t.RaiseInexact(vm.KeyError, "some of the labels were not found in the axis")
	}
	rest := ix.filter(engine.Not(mask))
	if span := rest.span; span != nil {
		// What pandas makes of evenly spaced leftovers depends on the order of the labels.
		rest.span = func(t *vm.Thread) (vm.Range, bool) {
			r, ok := span(t)
			if whole, _ := ix.Range(t); ok && (r.Step != whole.Step || r.Len() < max(whole.Len()-1, 2)) {
				t.AbstainHint("call reset_index(drop=True) first", "the type of the labels that remain after this drop is not known")
			}
			return r, ok
		}
	}
	return rest
}

func drop(c call, x table) vm.Value {
	t, result := c.t, x
	index, columns := c.targets("labels")
	lenient := c.choice("errors", "raise", "ignore") == "ignore"
	if index != nil {
		result = onRows(x, x.index().dropped(t, index, lenient))
	}
	if f, ok := result.(*DataFrame); ok && columns != nil {
		labels := listed(t, columns)
		if lenient {
			labels = slices.DeleteFunc(labels, func(label vm.Value) bool { return !f.Contains(t, label) })
		}
		result = f.without(t, f.Labels.positions(t, labels, saying(t, "%s not found in axis")))
	}
	return c.finish(x, result)
}

func dropna(c call, x table) vm.Value {
	t, f := c.t, toFrame(x)
	how := c.choice("how", "any", "all")
	if c.raw("thresh") != nil && c.raw("how") != nil {
		c.unsupported("thresh")
	}
	// needed is the fewest values, of so many, that keep a row or a column.
	needed := func(of int64) int64 {
		switch {
		case c.raw("thresh") != nil:
			return int64(c.integer("thresh", 0))
		case how == "all":
			return 1
		}
		return of
	}
	subset := c.arg("subset")
	if c.axis(0) == 1 {
		if subset != nil {
			c.unsupported("subset")
		}
		prefetch(t, f, "count")
		least := needed(count(t, f.Index.Rows))
		return c.finish(x, f.pick(t, positionsWhere(len(f.Columns), func(i int) bool { return reductionOf(t, f.series(i), "count").present() >= least })))
	}
	if subset != nil {
		f = f.pick(t, f.Labels.positions(t, listed(t, subset), func(absent *vm.List) vm.Value { return absent }))
	}
	if len(f.Columns) == 0 {
		t.Abstain("dropna is not supported without columns")
	}
	mask := foldColumns(f.Columns, engine.And, func(c *Column) *engine.Expr { return engine.Not(c.missing()) })
	if n := int64(len(f.Columns)); needed(n) != n {
		mask = engine.Compare(engine.GreaterEqual, reduceRows(t, f, "count", 0).Expr, intLiteral(t, needed(n)))
	}
	return c.finish(x, onRows(x, x.index().filter(mask)))
}

// renamer turns a dict or a function into a function of one label.
func renamer(t *vm.Thread, mapper vm.Value) func(vm.Value) vm.Value {
	d, isDict := dictOf(mapper)
	if !isDict && !vm.IsCallable(mapper) {
		t.Abstain("renaming by a %s is not supported", mapper.Type())
	}
	return func(label vm.Value) vm.Value {
		if !isDict {
			label = vm.Call(t, mapper, label)
		} else if renamed := d.Get(t, label); renamed != nil {
			label = renamed
		}
		if !isScalar(label) {
			t.Abstain("a %s as a label is not supported", label.Type())
		}
		return numpy.Item(label)
	}
}

func (ix *Index) renamed(t *vm.Thread, mapper vm.Value) *Index {
	f := renamer(t, mapper)
	if count(t, ix.Rows) == 0 {
		t.Abstain("renaming the labels of no rows is not supported")
	}
	labels := computed(t, ix.Rows, func(row []vm.Value) vm.Value { return f(row[0]) }, ix.level(t))
	return flatIndex(ix.Rows, labels.inferred(ix.Rows), ix.Names[0])
}

func renameFrame(c call, f *DataFrame) vm.Value {
	index, columns := c.targets("mapper")
	result := *f
	if index != nil {
		result.Index = f.Index.renamed(c.t, index)
	}
	if columns != nil {
		f.Labels.requireFlat(c.t)
		result.Labels = f.Labels.replaced(mapped(f.Labels.Values, renamer(c.t, columns)))
	}
	return c.finish(f, &result)
}

func (c call) reindex(s *Series, labels vm.Value) *Series {
	t, d := c.t, s.Values.Dtype()
	to := asIndex(t, labels)
	if _, named := labels.(*Index); !named && labels.Type() != SeriesType {
		to = to.named(s.Index.Names)
	}
	if s.Index.level(t); isInteger(to.level(t).Dtype()) && to.span == nil {
		to.perhapsRange()
	}
	values, found := s.reindexed(t, to)
	if fill := c.arg("fill_value"); fill != nil && found != nil {
		if _, fits := unbox(t, d, fill); !fits || isInteger(d) && (isFloat(dtypeOf(fill)) || anyTrue(t, s.rows(), beyondFloats(s.Values.Expr))) {
			c.unsupported("fill_value")
		}
		values = astype(t, to.Rows, blended(t, to.Rows, values, engine.Not(found), operand{value: fill}), d)
	}
	return newSeries(to, values, s.Name)
}

func filterColumns(c call, f *DataFrame) vm.Value {
	t := c.t
	f.Labels.requireFlat(t)
	if (c.arg("items") == nil) == (c.arg("like") == nil) || c.axis(1) != 1 || c.text("like", "-") == "" {
		t.Abstain("filter is supported for columns, by either items or like")
	}
	if c.arg("like") != nil {
		return f.pick(t, positionsWhere(len(f.Columns), func(i int) bool {
			return strings.Contains(vm.ToStr(t, f.Labels.Values[i]), c.text("like", ""))
		}))
	}
	var positions []int
	for _, label := range vm.Collect(t, c.arg("items")) {
		if i := f.Labels.find(t, label); i >= 0 && !slices.Contains(positions, i) {
			positions = append(positions, i)
		}
	}
	return f.pick(t, positions)
}

// maxTransposed bounds the rows that may become columns.
const maxTransposed = 4096

func transpose(t *vm.Thread, f *DataFrame) *DataFrame {
	n := count(t, f.Index.Rows)
	if n > maxTransposed || len(f.Columns) == 0 {
		t.Abstain("transposing is supported for 1 or more columns and at most %d rows", maxTransposed)
	}
	t.Reserve(mem.Bytes(n) * 16 * vm.ValueSize)
	result, d := &DataFrame{Index: f.Labels.Index(t), Labels: labelsOf(t, f.Index)}, f.rowDtype()
	for row := range eachRow(t, f.Index.Rows, f.Columns...) {
		result.Columns = append(result.Columns, columnOf(t, result.Index.Rows, d, row))
	}
	return result
}

func (m *members) reshaping() {
	m.onSeries("to_frame", "name=", DataFrameType, func(c call, s *Series) vm.Value {
		name := c.or("name", s.Name)
		if !isScalar(name) || c.raw("name") == vm.None {
			c.unsupported("name")
		}
		return toFrame(newSeries(s.Index, s.Values, name))
	})
	m.onSeries("reset_index", "level=, *, drop=, name=, inplace=", nil, resetSeriesIndex)
	m.onFrame("reset_index", "level=, *, drop=, inplace=", DataFrameType, func(c call, f *DataFrame) vm.Value {
		return c.finish(f, resetIndex(c.t, f, c.levels(f.Index), c.flag("drop", false)))
	})
	m.onFrame("filter", "items=, like=, *, axis=", DataFrameType, filterColumns)
	m.onFrame("set_index", "keys, *, drop=, inplace=", DataFrameType, setIndex)
	add(&m.series, "drop", "labels=, *, index=, inplace=, errors=", SeriesType, drop)
	add(&m.frame, "drop", "labels=, *, axis=, index=, columns=, inplace=, errors=", DataFrameType, drop)
	add(&m.series, "dropna", "*, inplace=, ignore_index=", SeriesType, dropna)
	add(&m.frame, "dropna", "*, axis=, how=, thresh=, subset=, inplace=, ignore_index=", DataFrameType, dropna)
	m.onFrame("rename", "mapper=, *, index=, columns=, axis=, inplace=", DataFrameType, renameFrame)
	m.onSeries("rename", "index", SeriesType, func(c call, s *Series) vm.Value {
		if v := c.raw("index"); !isScalar(v) {
			return onRows(s, s.Index.renamed(c.t, v))
		}
		return newSeries(s.Index, s.Values, c.raw("index"))
	})
	m.onSeries("reindex", "index, *, fill_value=", SeriesType, func(c call, s *Series) vm.Value { return c.reindex(s, c.raw("index")) })
	m.onFrame("T", property, DataFrameType, func(c call, f *DataFrame) vm.Value { return transpose(c.t, f) })
	m.onFrame("transpose", "", DataFrameType, func(c call, f *DataFrame) vm.Value { return transpose(c.t, f) })
}
