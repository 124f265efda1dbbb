package pandas

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// selection is the rows that a key picks.
type selection struct {
	*Index
	// absent is set if the key names a single row, and raises because there is none.
	absent func() vm.Value
	// mask marks the same rows among all. It is nil if they cannot be assigned to.
	mask *engine.Expr
}

func isFullSlice(v vm.Value) bool {
	s, ok := v.(*vm.Slice)
	return ok && s.Start == vm.None && s.Stop == vm.None && s.Step == vm.None
}

// maskOf returns key as a mask over ix, if it is a collection of bools.
func (ix *Index) maskOf(t *vm.Thread, key vm.Value) *engine.Expr {
	if list, ok := key.(*vm.List); !isList(key) || ok && (list.Len() == 0 || dtypeOf(list.Items(t)[0]) != numpy.Bool) {
		return nil
	}
	s := sequence(t, key)
	if s.Values.Dtype() == numpy.Object {
		switch k := kindsIn(t, s.rows(), s.Values); {
		case k == kindBool:
			s = s.withValues(fromObjects(s.Values, numpy.Bool))
		case k&kindBool != 0 && k.within(kindBool|kindMissing) && key.Type() == SeriesType:
			t.Raise(vm.ValueError, "Cannot mask with non-boolean array containing NA / NaN values")
		case k == 0 || k&kindBool != 0:
			t.Abstain("selecting by these objects is not supported")
		}
	}
	if s.Values.Dtype() != numpy.Bool {
		return nil
	}
	if key.Type() != SeriesType {
		if s.rows() != ix.Rows && count(t, s.rows()) != count(t, ix.Rows) {
			t.Abstain("the mask has %d values for %d rows", count(t, s.rows()), count(t, ix.Rows))
		}
		return s.Values.moved(s.rows(), ix.Rows).Expr
	}
	values, found := s.reindexed(t, ix)
	if found != nil {
		t.AbstainHint("compute the mask from the same frame", "the mask lacks some of the rows that it selects from")
	}
	return values.Expr
}

// matching marks the rows whose first levels have these values.
func (ix *Index) matching(t *vm.Thread, parts ...vm.Value) *engine.Expr {
	var mask *engine.Expr
	ix.noteSearch(t)
	for i, part := range parts {
		if !isScalar(part) || part == vm.None {
			t.Abstain("a %s as the label of a row is not supported", part.Type())
		}
		if spanMask(t, ix.Rows, ix.Levels[i], part) != nil {
			t.Abstain("a span of dates is not supported as this label")
		}
		equal := boolLiteral(t, false)
		if key, ok := keyOf(t, ix.Levels[i].Dtype(), part); ok {
			equal = engine.IsIn(ix.Levels[i].key(t, ix.Rows), []column.Scalar{key})
		}
		if mask != nil {
			equal = engine.And(mask, equal)
		}
		mask = equal
	}
	return mask
}

// parts splits a label into values for the first levels.
func (ix *Index) parts(label vm.Value) []vm.Value {
	if parts, ok := label.(vm.Tuple); ok && ix.multi() && len(parts) > 0 && len(parts) <= len(ix.Levels) {
		return parts
	}
	return []vm.Value{label}
}

// Contains implements vm.Container.
func (ix *Index) Contains(t *vm.Thread, label vm.Value) bool {
	if ix.labels != nil && !ix.multi() && isScalar(label) {
		return findLabel(t, ix.labels.Values, label) >= 0
	}
	return count(t, ix.Rows.Filter(ix.matching(t, ix.parts(label)...)).Slice(0, 1)) > 0
}

// byLabel selects as loc does.
func (ix *Index) byLabel(t *vm.Thread, key vm.Value) selection {
	if isFullSlice(key) {
		return selection{Index: ix, mask: boolLiteral(t, true)}
	}
	if s, ok := key.(*vm.Slice); ok {
		return ix.bySlice(t, ix.labelSlice(t, s))
	}
	if mask := ix.maskOf(t, key); mask != nil {
		return selection{Index: ix.filter(mask), mask: mask}
	}
	if isList(key) {
		return ix.byLabels(t, key)
	}
	if s, ok := ix.bySpan(t, key); ok {
		return s
	}
	parts := ix.parts(key)
	s := selection{mask: ix.matching(t, parts...), absent: func() vm.Value {
		if len(parts) > 1 {
			return t.RaiseInexact(vm.KeyError, "%s", vm.Repr(t, key))
		}
		return t.RaiseKey(key)
	}}
	s.Index = ix.filter(s.mask)
	if n, ok := numpy.Item(key).(vm.Int); ok && ix.isDefault() && ix.at(t, max(int64(n), 0)) != nil && n >= 0 {
		s.Index = ix.on(ix.at(t, int64(n)))
	}
	if ix.unique && len(parts) == len(ix.Levels) {
		return s
	}
	switch n := count(t, s.Rows); {
	case n == 0:
		s.absent()
	case len(parts) < len(ix.Levels):
		s.Index, s.absent = s.withLevels(positionsWhere(len(ix.Levels), func(i int) bool { return i >= len(parts) })), nil
	case ix.multi() && !ix.isUnique(t):
		t.Abstain("selecting from a MultiIndex with repeated labels is not supported")
	case n > 1:
		s.absent = nil
	}
	return s
}

// byLabels selects the rows of each label in turn.
func (ix *Index) byLabels(t *vm.Thread, key vm.Value) selection {
	level := ix.level(t)
	if ix.noteSearch(t); isLong(t, key) {
		return ix.byManyLabels(t, key)
	}
	labels := vm.Collect(t, key)
	keys := mapped(labels, func(label vm.Value) column.Scalar {
		s, ok := keyOf(t, level.Dtype(), label)
		if !ok || s.Null {
			t.Abstain("the label %s in an index of dtype %s is not supported", vm.Repr(t, label), level.Dtype())
		}
		return s
	})
	return ix.inOrderOf(t, level.key(t, ix.Rows), keys).covering(t, key)
}

// byManyLabels is byLabels without holding the labels on the heap.
func (ix *Index) byManyLabels(t *vm.Thread, key vm.Value) selection {
	wanted := asIndex(t, key)
	ranks := valuesAt(t, []*Column{ints(wanted.Rows.Position())}, wanted, ix)
	mask := engine.Not(ranks[0].missing())
	return selection{Index: ix.on(ix.Rows.Filter(mask).Sort(engine.SortKey{Expr: ranks[0].Expr})), mask: mask}.covering(t, key)
}

// covering raises unless each of the distinct labels in key was found.
func (s selection) covering(t *vm.Thread, key vm.Value) selection {
	if count(t, s.Rows.GroupBy(s.keys(t)...).Rows()) < int64(vm.Len(t, key)) {
		t.RaiseInexact(vm.KeyError, "some of the labels are not in the index")
	}
	if given, ok := key.(*Index); ok && !given.multi() {
		s.Names = given.Names
	}
	return s
}

// maxListed is the most values of a column that are brought to the heap to be looked for in another.
const maxListed = 4096

// isLong reports whether v is a column of more values than that.
func isLong(t *vm.Thread, v vm.Value) bool {
	return isList(v) && !vm.IsCore(v) && vm.Len(t, v) > maxListed
}

// inOrderOf selects the rows where e is one of keys, in their order.
func (ix *Index) inOrderOf(t *vm.Thread, e *engine.Expr, keys []column.Scalar) selection {
	ranks := make(map[column.Scalar]int64, len(keys))
	for i, key := range keys {
		ranks[key] = int64(i)
	}
	if len(ranks) < len(keys) {
		t.Abstain("selecting the same row twice is not supported")
	}
	mask := engine.IsIn(e, keys)
	rank := engine.MapRows(fmt.Sprint("rank in ", keys), column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		w.Int(ranks[args[0].At(row)])
	}, e)
	return selection{Index: ix.on(ix.Rows.Filter(mask).Sort(engine.SortKey{Expr: rank})), mask: mask}
}

func (ix *Index) bySlice(t *vm.Thread, s *vm.Slice) selection {
	rows := selection{Index: ix.slice(t, s)}
	if s.Step == vm.None {
		start, _, n := s.Indices(t, ix.lengthFor(t, s))
		position := ix.Rows.Position()
		rows.mask = engine.And(
			engine.Compare(engine.GreaterEqual, position, intLiteral(t, int64(start))),
			engine.Compare(engine.Less, position, intLiteral(t, int64(start+n))))
	}
	return rows
}

// labelSlice turns labels into positions. It includes both ends, which may be absent from a sorted index.
func (ix *Index) labelSlice(t *vm.Thread, s *vm.Slice) *vm.Slice {
	level := ix.level(t)
	if step, ok := s.Step.(vm.Int); s.Step != vm.None && (!ok || step < 1) {
		t.Abstain("this step is not supported in a slice of labels")
	}
	bound := func(label vm.Value, before vm.Op, past int64) vm.Value {
		if label == vm.None {
			return label
		}
		label = ix.sliceEnd(t, label, past == 1)
		if _, ok := keyOf(t, level.Dtype(), label); !ok || isMissing(label) {
			t.Abstain("the label %s cannot bound a slice of dtype %s", vm.Repr(t, label), level.Dtype())
		}
		if ix.isDefault() || monotonic(t, ix.Rows, level, false) {
			return vm.Int(count(t, ix.Rows.Filter(combine(t, ix.Rows, before, operand{column: level}, operand{value: label}).Expr)))
		}
		at := collect(t, ix.Rows.Filter(ix.matching(t, label)).Slice(0, 2), ints(ix.Rows.Position()))[0]
		if len(at) != 1 {
			t.Abstain("slicing an unsorted index at an absent or repeated label is not supported")
		}
		return vm.Int(at[0].Int + past)
	}
	return &vm.Slice{Start: bound(s.Start, vm.Lt, 0), Stop: bound(s.Stop, vm.Le, 1), Step: s.Step}
}

const outOfBounds = "single positional indexer is out-of-bounds"

func positionIn(t *vm.Thread, key vm.Value) int64 {
	n, ok := numpy.Item(key).(vm.Int)
	if !ok {
		t.Abstain("a %s as a position is not supported", key.Type())
	}
	return int64(n)
}

// byPosition selects as iloc does.
func (ix *Index) byPosition(t *vm.Thread, key vm.Value) selection {
	if isFullSlice(key) {
		return ix.byLabel(t, key)
	}
	if s, ok := key.(*vm.Slice); ok {
		return ix.bySlice(t, s)
	}
	if mask := ix.maskOf(t, key); mask != nil {
		if key.Type() == SeriesType {
			t.AbstainHint("use .loc", "a Series as a mask is not supported by iloc")
		}
		return selection{Index: ix.filter(mask), mask: mask}
	}
	if isList(key) {
		positions := resolvePositions(t, key, int(count(t, ix.Rows)))
		return ix.inOrderOf(t, ix.Rows.Position(), mapped(positions, func(i int) column.Scalar { return column.OfInt(int64(i)) }))
	}
	s := selection{absent: func() vm.Value { return t.Raise(vm.IndexError, outOfBounds) }}
	position := positionIn(t, key)
	rows := ix.at(t, position)
	if rows == nil {
		s.absent()
	}
	if position < 0 {
		position += count(t, ix.Rows)
	}
	s.Index, s.mask = ix.on(rows), engine.Compare(engine.Equal, ix.Rows.Position(), intLiteral(t, position))
	return s
}

func resolvePositions(t *vm.Thread, key vm.Value, length int) []int {
	return mapped(vm.Collect(t, key), func(v vm.Value) int {
		i := int(positionIn(t, v))
		if i < -length || i >= length {
			t.Raise(vm.IndexError, "positional indexers are out-of-bounds")
		}
		return (i + length) % length
	})
}

// bracketed selects rows as x[key] does, where a slice of integers is by position.
func (ix *Index) bracketed(t *vm.Thread, key vm.Value) selection {
	if s, ok := key.(*vm.Slice); ok && all([]vm.Value{s.Start, s.Stop}, func(v vm.Value) bool { return v == vm.None || isInteger(dtypeOf(v)) }) {
		return ix.byPosition(t, key)
	}
	return ix.byLabel(t, key)
}

func (s *Series) selected(t *vm.Thread, rows selection) vm.Value {
	if rows.absent == nil {
		return onRows(s, rows.Index)
	}
	stored := firstRow(t, rows.Rows, s.Values)
	if stored == nil {
		return rows.absent()
	}
	return box(t, s.Values.Dtype(), stored[0])
}

func (f *DataFrame) selected(t *vm.Thread, rows selection) vm.Value {
	if rows.absent == nil {
		return onRows(f, rows.Index)
	}
	stored := firstRow(t, rows.Rows, slices.Concat(f.Columns, rows.Levels)...)
	if stored == nil {
		return rows.absent()
	}
	values := make([]vm.Value, len(f.Columns))
	for i, c := range f.Columns {
		values[i] = box(t, c.Dtype(), stored[i])
	}
	return f.row(t, f.rowDtype(), values, f.Index.label(t, stored[len(values):]))
}

// GetItem implements vm.ItemGetter.
func (s *Series) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if r := s.record; r != nil && isScalar(key) && !r.labels.multi() {
		return r.values[r.labels.position(t, key)]
	}
	return s.load(t).selected(t, s.Index.bracketed(t, called(t, key, s)))
}

// Contains implements vm.Container.
func (s *Series) Contains(t *vm.Thread, label vm.Value) bool {
	if r := s.record; r != nil && isScalar(label) && !r.labels.multi() {
		return findLabel(t, r.labels.Values, label) >= 0
	}
	return s.load(t).Index.Contains(t, label)
}

// called resolves a function that is passed in place of a key or a value.
func called(t *vm.Thread, v vm.Value, x table) vm.Value {
	if _, ok := v.(*vm.Function); ok {
		v = vm.Call(t, v, x)
	}
	return loaded(t, v)
}

// GetItem implements vm.ItemGetter.
func (f *DataFrame) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	switch key := called(t, key, f).(type) {
	case *vm.Slice:
		return f.selected(t, f.Index.bracketed(t, key))
	case *DataFrame:
		return where(t, f, key, nan, true)
	default:
		if mask := f.Index.maskOf(t, key); mask != nil {
			return onRows(f, f.Index.filter(mask))
		}
		if isList(key) {
			return f.pickLabels(t, key)
		}
		if f.Labels.multi() && key.Type() == vm.StrType {
			return f.pickOuter(t, key)
		}
		return f.series(f.Labels.position(t, key))
	}
}

// pickOuter selects by the first of two levels of labels.
func (f *DataFrame) pickOuter(t *vm.Thread, outer vm.Value) vm.Value {
	part := func(i, level int) vm.Value { return f.Labels.Values[i].(vm.Tuple)[level] }
	positions := positionsWhere(len(f.Columns), func(i int) bool { return sameLabel(t, part(i, 0), outer) })
	inner := mapped(positions, func(i int) vm.Value { return part(i, 1) })
	switch {
	case len(positions) == 0:
		f.Labels.raise(t, outer, outer)
	case len(f.Labels.Names) == 2 && len(inner) == 1 && inner[0] == vm.Str(""):
		return newSeries(f.Index, f.Columns[positions[0]], outer)
	case len(f.Labels.Names) > 2 || inner[0] == vm.Str(""):
		f.Labels.requireFlat(t)
	}
	return &DataFrame{f.Index, f.Labels.pick(t, positions).withoutLevel(0), picked(f.Columns, positions)}
}

// pickLabels is f[list].
func (f *DataFrame) pickLabels(t *vm.Thread, key vm.Value) *DataFrame {
	labels := vm.Collect(t, key)
	return f.pick(t, f.Labels.positions(t, labels, func(absent *vm.List) vm.Value {
		if all(labels, func(label vm.Value) bool { return f.Labels.find(t, label) < 0 }) {
			return vm.Str("None of [" + vm.Repr(t, asIndex(t, vm.NewList(labels...))) + "] are in the [columns]")
		}
		return saying(t, "%s not in index")(absent)
	}))
}

// Contains implements vm.Container.
func (f *DataFrame) Contains(t *vm.Thread, label vm.Value) bool { return f.Labels.find(t, label) >= 0 }
