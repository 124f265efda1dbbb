package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func concat(c call) vm.Value {
	t, objs := c.t, c.or("objs", nil)
	var keys, values []vm.Value
	if d, isDict := dictOf(objs); isDict && c.arg("keys") == nil {
		keys, values = itemsOf(d)
	} else if _, isTable := objs.(table); isTable || isDict {
		c.unsupported("objs")
	} else if values = vm.Collect(t, objs); c.arg("keys") != nil {
		keys = vm.Collect(t, c.arg("keys"))
	}
	if len(values) == 0 {
		t.Raise(vm.ValueError, "No objects to concatenate")
	}
	parts := mapped(values, func(v vm.Value) table {
		x, ok := loaded(t, v).(table)
		if !ok {
			t.Abstain("concatenating a %s is not supported", v.Type())
		}
		return onRows(x, x.index())
	})
	if keys != nil && (len(keys) != len(parts) || !all(keys, isScalar) || slices.ContainsFunc(keys, isMissing)) || keys == nil && c.arg("names") != nil {
		t.Abstain("concat needs one plain key for each part")
	}
	inner := c.choice("join", "outer", "inner") == "inner"
	// pandas skips frames with neither rows nor columns, with which programs start a loop.
	if filled := slices.DeleteFunc(slices.Clone(parts), func(x table) bool {
		return len(x.columns()) == 0 && count(t, x.index().Rows) == 0
	}); len(filled) < len(parts) {
		if keys != nil || inner || len(filled) == 0 || !all(parts, isFrame) {
			t.Abstain("this concatenation is not supported with an empty DataFrame()")
		}
		parts = filled
	}
	if c.axis(0) == 1 {
		return c.concatColumns(parts, keys, inner)
	}
	return c.concatRows(parts, keys, inner)
}

func isFrame(x table) bool { return x.Type() == DataFrameType }

func sharedName(t *vm.Thread, names []vm.Value) vm.Value {
	name := names[0]
	for _, other := range names[1:] {
		name = commonName(t, name, other)
	}
	return name
}

// sharedNames is the name of each level where all agree on it.
func sharedNames(t *vm.Thread, lists [][]vm.Value) []vm.Value {
	names := make([]vm.Value, len(lists[0]))
	if !all(lists, func(list []vm.Value) bool { return len(list) == len(names) }) {
		t.AbstainHint("call reset_index() first", "combining labels with different numbers of levels is not supported")
	}
	for i := range names {
		names[i] = sharedName(t, mapped(lists, func(list []vm.Value) vm.Value { return list[i] }))
	}
	return names
}

// outerNames puts the name of the keys before the names of some levels.
func (c call) outerNames(inner []vm.Value) []vm.Value {
	names := append([]vm.Value{vm.None}, inner...)
	if c.arg("names") != nil {
		given := vm.Collect(c.t, c.arg("names"))
		if len(given) != 1 && len(given) != len(names) || !all(given, isScalar) {
			c.unsupported("names")
		}
		copy(names, given)
	}
	return names
}

// stackedColumn is one column of each part of rows, in their common dtype. A nil part is all missing.
func stackedColumn(t *vm.Thread, rows *engine.Rows, parts []*Column) *Column {
	var d Dtype
	for _, c := range parts {
		switch {
		case c == nil:
		case d == nil || d == c.Dtype():
			d = c.Dtype()
		case isTemporal(d) && isTemporal(commonDtype(d, c.Dtype())) && isTemporal(c.Dtype()):
			d = commonDtype(d, c.Dtype())
		case !all([]Dtype{d, c.Dtype()}, func(d Dtype) bool { return d == Str || numpyDtype(d) != 0 }),
			isNumeric(d) && isNumeric(c.Dtype()) && isNumber(d) != isNumber(c.Dtype()):
			t.AbstainHint("give them one dtype with .astype", "stacking dtypes %s and %s is not supported", d, c.Dtype())
		default:
			d = commonDtype(d, c.Dtype())
		}
	}
	if slices.Contains(parts, nil) {
		d = withMissing(d)
	}
	return NewColumn(d, rows.Stacked(mapped(parts, func(c *Column) *engine.Expr {
		if c == nil {
			return literal(t, column.Null(d.Physical()))
		}
		return c.widened(t, d).Expr
	})...))
}

func indexesOf(parts []table) []*Index { return mapped(parts, table.index) }

func stackOf(indexes []*Index) *engine.Rows {
	return engine.Stack(mapped(indexes, func(ix *Index) *engine.Rows { return ix.Rows })...)
}

// stackedIndex labels rows, the stack of some indexes, as Index.append does.
func stackedIndex(t *vm.Thread, rows *engine.Rows, indexes []*Index) *Index {
	ix := &Index{Rows: rows, Names: sharedNames(t, mapped(indexes, func(ix *Index) []vm.Value { return ix.Names }))}
	for i := range ix.Names {
		level := stackedColumn(t, rows, mapped(indexes, func(ix *Index) *Column { return ix.Levels[i] }))
		if level.Dtype() == numpy.Object {
			level = inferred(t, level, kindsIn(t, rows, level))
		}
		ix.Levels = append(ix.Levels, level)
	}
	if !ix.multi() && slices.ContainsFunc(indexes, func(ix *Index) bool { return ix.freq != nil }) {
		ix.freq = unknownFrequency
	}
	if first := indexes[0]; first.span != nil && !ix.multi() && ix.Levels[0].Dtype() == numpy.Int64 {
		ix.span = func(t *vm.Thread) (vm.Range, bool) {
			if r, ok := first.Range(t); ok {
				return progression(t, rows, ix.Levels[0], r.Step)
			}
			return vm.Range{}, false
		}
	}
	return ix
}

func (c call) concatRows(parts []table, keys []vm.Value, inner bool) table {
	t, indexes := c.t, indexesOf(parts)
	ix := defaultIndex(stackOf(indexes))
	if !c.flag("ignore_index", false) {
		ix = stackedIndex(t, ix.Rows, indexes)
		if keys != nil {
			outer := stackedColumn(t, ix.Rows, mapped(keys, func(key vm.Value) *Column { return filled(t, key) }))
			ix = &Index{Rows: ix.Rows, Levels: append([]*Column{outer}, ix.Levels...), Names: c.outerNames(ix.Names)}
		}
	}
	if !slices.ContainsFunc(parts, isFrame) {
		name := sharedName(t, mapped(parts, func(x table) vm.Value { return x.(*Series).Name }))
		return newSeries(ix, stackedColumn(t, ix.Rows, mapped(parts, func(x table) *Column { return x.columns()[0] })), name)
	}
	if !all(parts, isFrame) {
		t.AbstainHint("call to_frame() first", "stacking a Series with a DataFrame is not supported")
	}
	return stackedFrames(t, ix, mapped(parts, toFrame), inner, c.flag("sort", false))
}

// stackedFrames matches the columns of some frames by label. Ix is over the stack of their rows.
func stackedFrames(t *vm.Thread, ix *Index, frames []*DataFrame, inner, sorted bool) *DataFrame {
	labels := *frames[0].Labels
	labels.Names, labels.index = sharedNames(t, mapped(frames, func(f *DataFrame) []vm.Value { return f.Labels.Names })), nil
	for _, f := range frames[1:] {
		if vm.Equal(t, vm.Tuple(f.Labels.Values), vm.Tuple(labels.Values)) {
			continue
		}
		if !all(slices.Concat(labels.Values, f.Labels.Values), func(label vm.Value) bool { return label.Type() == vm.StrType }) || labels.dtype != nil && labels.dtype != Str {
			t.Abstain("stacking frames with different columns is supported only for labels that are text")
		}
		kept := slices.DeleteFunc(slices.Clone(labels.Values), func(label vm.Value) bool { return inner && !f.Contains(t, label) })
		for _, label := range f.Labels.Values {
			if !inner && findLabel(t, kept, label) < 0 {
				kept = append(kept, label)
			}
		}
		labels = Labels{Values: kept, Names: labels.Names, dtype: Str}
	}
	if sorted {
		labels = *labels.pick(t, labels.order(t))
	}
	return &DataFrame{ix, &labels, mapped(labels.Values, func(label vm.Value) *Column {
		columns := mapped(frames, func(f *DataFrame) *Column {
			if i := f.Labels.find(t, label); i >= 0 {
				return f.Columns[i]
			}
			return nil
		})
		return lazily(ix.Rows, func() *Column { return stackedColumn(t, ix.Rows, columns) })
	})}
}

// order is the positions of the labels in ascending order.
func (l *Labels) order(t *vm.Thread) []int {
	ix := l.Index(t)
	keys := mapped(ix.Levels, func(level *Column) *engine.Expr { return level.sortKey(t, ix.Rows) })
	return mapped(collect(t, ix.Rows.Sort(ascending(keys...)...), ints(ix.Rows.Position()))[0], func(s column.Scalar) int { return int(s.Int) })
}

// combinedIndex is the labels of all or of any of some indexes, in the order in which they appear.
func combinedIndex(t *vm.Thread, indexes []*Index, inner, sorted bool) *Index {
	first := indexes[0]
	names := sharedNames(t, mapped(indexes, func(ix *Index) []vm.Value { return ix.Names }))
	if all(indexes, func(ix *Index) bool { return sameIndex(t, first, ix) }) && !sorted {
		return first.named(names)
	}
	for _, ix := range indexes {
		for i, level := range ix.Levels {
			if d := level.Dtype(); d != first.Levels[i].Dtype() || d != Str && !isNumber(d) || anyTrue(t, ix.Rows, level.missing()) {
				t.AbstainHint("call reset_index(drop=True) first", "combining different indexes is supported for labels of one plain dtype, none missing")
			}
		}
		if r, ok := ix.Range(t); !ix.isUnique(t) || ok && r.Step < 0 || count(t, ix.Rows) == 0 {
			t.AbstainHint("call reset_index(drop=True) first", "combining different indexes is not supported when one is empty, reversed or repeats labels")
		}
	}
	whole := stackedIndex(t, stackOf(indexes), indexes)
	gs := divide(t, whole.Rows, whole.Levels, names, false, sorted)
	ix := gs.index
	if inner {
		ix = ix.filter(engine.Compare(engine.Equal, gs.Size(), intLiteral(t, int64(len(indexes)))))
	}
	if ix.Levels = mapped(ix.Levels, (*Column).plain); slices.ContainsFunc(indexes, func(ix *Index) bool { return ix.span != nil }) {
		ix.perhapsRange()
	}
	return ix
}

func (c call) concatColumns(parts []table, keys []vm.Value, inner bool) table {
	t := c.t
	f := &DataFrame{Index: combinedIndex(t, indexesOf(parts), inner, c.flag("sort", false)), Labels: newLabels()}
	onlySeries, unnamed := !slices.ContainsFunc(parts, isFrame), 0
	var names [][]vm.Value
	for i, x := range parts {
		columns, _ := reindexed(t, x.columns(), x.index(), f.Index)
		f.Columns = append(f.Columns, columns...)
		own := toFrame(x).Labels
		if s, ok := x.(*Series); ok && s.Name == vm.None {
			own, unnamed = newLabels(vm.Int(unnamed)), unnamed+1
		}
		// Text categories that follow plain text become text.
		if d, ok := own.dtype.(*category); ok && d.inner == Str && isFrame(parts[0]) && toFrame(parts[0]).Labels.Index(t).Levels[0].Dtype() == Str {
			own = own.replaced(own.Values)
		}
		if keys == nil && own.dtype != nil && own.dtype != Str && numpyDtype(own.dtype) == 0 {
			t.Abstain("concatenating columns whose labels have dtype %s is not supported", own.dtype)
		}
		names = append(names, own.Names)
		for _, label := range own.Values {
			if keys != nil && onlySeries {
				label = keys[i]
			} else if keys != nil {
				label = append(vm.Tuple{keys[i]}, own.parts(label)...)
			}
			f.Labels.Values = append(f.Labels.Values, label)
		}
	}
	switch f.Labels.Names = sharedNames(t, names); {
	case c.flag("ignore_index", false) || keys == nil && onlySeries && unnamed == len(parts):
		f.Labels = numberedLabels(len(f.Columns))
	case keys != nil && onlySeries:
		f.Labels.Names = c.outerNames(nil)
	case keys != nil:
		f.Labels.Names = c.outerNames(f.Labels.Names)
	case !f.Labels.multi() && slices.ContainsFunc(f.Labels.Values, isTuple):
		t.Abstain("concatenating Series that are named by tuples is not supported")
	default:
		f.Labels.ranged = !onlySeries && toFrame(parts[0]).Labels.ranged && all(f.Labels.Values, func(v vm.Value) bool { return v.Type() == vm.IntType })
	}
	return f
}

// parts splits a label into one value for each level.
func (l *Labels) parts(label vm.Value) []vm.Value {
	if l.multi() {
		return label.(vm.Tuple)
	}
	return []vm.Value{label}
}
