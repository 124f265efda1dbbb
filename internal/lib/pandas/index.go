package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Index is the rows of a Series or frame, with their labels. With several
// levels it is a MultiIndex. One that has an owner is never changed.
type Index struct {
	Rows   *engine.Rows
	Levels []*Column
	// Names has one entry for each level, which may be None.
	Names []vm.Value

	// unique is set if the labels are known to be distinct.
	unique bool
	// grouped marks levels that come from groupby, which prints missing labels in its own way.
	grouped bool
	// rangeLevel marks a MultiIndex whose last level pandas may hold as a RangeIndex, of Python's own ints.
	rangeLevel bool
	// span tells whether pandas would have a RangeIndex here, which shows in
	// its repr and in the type of its labels. Nil means that it would not.
	span func(t *vm.Thread) (vm.Range, bool)
	// freq gives the frequency of a DatetimeIndex, or "". Nil means that it has none.
	freq func(t *vm.Thread) string
	// labels is set if the index was made from the labels of columns.
	labels *Labels
	// rename is set on the copy that a program holds, and renames the original.
	rename func(names []vm.Value)
}

// defaultIndex numbers rows from 0.
func defaultIndex(rows *engine.Rows) *Index {
	ix := flatIndex(rows, ints(rows.Position()), vm.None)
	ix.unique = true
	ix.span = func(t *vm.Thread) (vm.Range, bool) { return vm.Range{Stop: count(t, rows), Step: 1}, true }
	return ix
}

func flatIndex(rows *engine.Rows, level *Column, name vm.Value) *Index {
	return &Index{Rows: rows, Levels: []*Column{level}, Names: []vm.Value{name}}
}

// indexOf makes a flat index of labels. A nil dtype is inferred.
func indexOf(t *vm.Thread, d Dtype, labels ...vm.Value) *Index {
	rows := t.Engine().Range(int64(len(labels)))
	return flatIndex(rows, columnOf(t, rows, d, labels), vm.None)
}

func (ix *Index) clone() *Index {
	c := *ix
	c.rename = nil
	return &c
}

func (ix *Index) named(names []vm.Value) *Index {
	c := ix.clone()
	c.Names, c.labels = names, nil
	return c
}

func (ix *Index) multi() bool { return len(ix.Levels) > 1 }

// isDefault reports whether each label is known to be its row's position.
func (ix *Index) isDefault() bool { return !ix.multi() && ix.Levels[0].Expr == ix.Rows.Position() }

// level is the only level.
func (ix *Index) level(t *vm.Thread) *Column {
	if ix.multi() {
		t.AbstainHint("call reset_index() first", "this is not supported on a MultiIndex")
	}
	return ix.Levels[0]
}

// Range returns the range of a RangeIndex. It may have to read the labels.
func (ix *Index) Range(t *vm.Thread) (vm.Range, bool) {
	if ix.span == nil {
		return vm.Range{}, false
	}
	r, ok := ix.span(t)
	ix.span = func(*vm.Thread) (vm.Range, bool) { return r, ok }
	return r, ok
}

// on is the labels of rows that derive from ix's and repeat none of them.
func (ix *Index) on(rows *engine.Rows) *Index {
	taken := &Index{Rows: rows, Levels: ix.Levels, Names: ix.Names, unique: ix.unique, grouped: ix.grouped, freq: ix.freqOn(rows)}
	if ix.span != nil {
		taken.span = func(t *vm.Thread) (vm.Range, bool) {
			if whole, ok := ix.Range(t); ok {
				return progression(t, rows, ix.Levels[0], whole.Step)
			}
			return vm.Range{}, false
		}
	}
	return taken
}

// progression returns the range that integer labels form, if they do. One
// label alone forms a range of the given step, unless that is zero.
func progression(t *vm.Thread, rows *engine.Rows, level *Column, step int64) (vm.Range, bool) {
	const glance = 16 // enough to rule out most without reading them all
	first := collect(t, rows.Slice(0, glance), level)[0]
	if len(first) == 0 {
		return vm.Range{Step: 1}, true
	}
	start := first[0].Int
	if len(first) > 1 {
		step = first[1].Int - start
	}
	for i, s := range first {
		if step == 0 || s.Int != start+int64(i)*step {
			return vm.Range{}, false
		}
	}
	if len(first) == glance {
		expected := engine.Add(intLiteral(t, start), engine.Multiply(rows.Position(), intLiteral(t, step)))
		if anyTrue(t, rows, engine.Compare(engine.NotEqual, level.Expr, expected)) {
			return vm.Range{}, false
		}
	}
	return vm.Range{Start: start, Stop: start + count(t, rows)*step, Step: step}, true
}

// compacted makes a RangeIndex of evenly spaced integers, as pandas does for a new index.
func (ix *Index) compacted() *Index {
	if !ix.multi() && ix.typedClass() == nil {
		ix.span = func(t *vm.Thread) (vm.Range, bool) {
			if numpyDtype(ix.Levels[0].Dtype()).Kind() != 'i' {
				return vm.Range{}, false
			}
			return progression(t, ix.Rows, ix.Levels[0], 0)
		}
	}
	return ix
}

func (ix *Index) filter(mask *engine.Expr) *Index { return ix.on(ix.Rows.Filter(mask)) }

// lengthFor is a length to resolve a slice against. Counting is a pass of its own, which a slice from the front does not need.
func (ix *Index) lengthFor(t *vm.Thread, s *vm.Slice) int {
	length := int(engine.End)
	for _, part := range []vm.Value{s.Start, s.Stop, s.Step} {
		if n, ok := vm.AsInt(t, part); ok && n < 0 {
			length = int(count(t, ix.Rows))
		} else if !ok && part != vm.None {
			t.Abstain("slicing rows by position with a %s is not supported", part.Type())
		}
	}
	return length
}

// slice selects by position, as a Python slice does.
func (ix *Index) slice(t *vm.Thread, s *vm.Slice) *Index {
	start, step, n := s.Indices(t, ix.lengthFor(t, s))
	rows := ix.Rows.Slice(0, 0)
	if last := start + (n-1)*step; n > 0 {
		rows = ix.Rows.Slice(int64(min(start, last)), int64(max(start, last))+1)
	}
	if step < 0 {
		rows = rows.Sort(engine.SortKey{Expr: rows.Position(), Descending: true})
	}
	if every := int64(max(step, -step)); every > 1 {
		rows = rows.Filter(engine.Map2("multiple", rows.Position(), intLiteral(t, every), func(i, n int64) bool { return i%n == 0 }))
	}
	sliced := ix.on(rows)
	if ix.span != nil {
		sliced.span = func(t *vm.Thread) (vm.Range, bool) {
			whole, ok := ix.Range(t)
			if !ok {
				return vm.Range{}, false
			}
			return vm.GetItem(t, whole, s).(vm.Range), true
		}
	}
	return sliced
}

func (ix *Index) head(t *vm.Thread, n int) *Index {
	return ix.slice(t, &vm.Slice{Start: vm.None, Stop: vm.Int(n), Step: vm.None})
}

// at is the one row at a position, which may count from the end, or nil if there is none.
func (ix *Index) at(t *vm.Thread, position int64) *engine.Rows {
	if position < 0 {
		position += count(t, ix.Rows)
	}
	if position < 0 || position == engine.End {
		return nil
	}
	return ix.Rows.Slice(position, position+1)
}

// label boxes one row's levels as index[i] does.
func (ix *Index) label(t *vm.Thread, stored []column.Scalar) vm.Value {
	if _, ok := ix.Range(t); ok {
		return vm.Int(stored[0].Int)
	}
	if ix.rangeLevel && ix.multi() {
		t.AbstainHint("call reset_index() first", "whether this label holds an int or a numpy.int64 is not known")
	}
	parts := make([]vm.Value, len(ix.Levels))
	for i, level := range ix.Levels {
		parts[i] = box(t, level.Dtype(), stored[i])
	}
	return joinLabel(parts)
}

// joinLabel is the label with these values for its levels.
func joinLabel(parts []vm.Value) vm.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return vm.Tuple(slices.Clip(parts))
}

// firstRow returns the first row of some columns, or nil.
func firstRow(t *vm.Thread, rows *engine.Rows, columns ...*Column) []column.Scalar {
	if rows == nil {
		return nil
	}
	values := collect(t, rows.Slice(0, 1), columns...)
	if len(values[0]) == 0 {
		return nil
	}
	return mapped(values, func(v []column.Scalar) column.Scalar { return v[0] })
}

// keys returns the key of each level.
func (ix *Index) keys(t *vm.Thread) []*engine.Expr { return keysOf(t, ix.Rows, ix.Levels) }

func keysOf(t *vm.Thread, rows *engine.Rows, columns []*Column) []*engine.Expr {
	return mapped(columns, func(c *Column) *engine.Expr { return c.key(t, rows) })
}

func (ix *Index) isUnique(t *vm.Thread) bool {
	if !ix.unique {
		ix.unique = count(t, ix.Rows.GroupBy(ix.keys(t)...).Rows()) == count(t, ix.Rows)
	}
	return ix.unique
}

// levelNumber finds a level by its name or number.
func (ix *Index) levelNumber(t *vm.Thread, level vm.Value) int {
	if i := findLabel(t, ix.Names, level); i >= 0 {
		return i
	}
	n, ok := level.(vm.Int)
	if levels := vm.Int(len(ix.Levels)); ok && -levels <= n && n < levels {
		return int((n + levels) % levels)
	}
	panic(t.Abstain("the index has no level %s", vm.Repr(t, level)))
}

// withLevels keeps only some levels, of which there must be one.
func (ix *Index) withLevels(positions []int) *Index {
	return &Index{Rows: ix.Rows, Levels: picked(ix.Levels, positions), Names: picked(ix.Names, positions), grouped: ix.grouped}
}

// moved is the same labels on as many other rows.
func (ix *Index) moved(to *engine.Rows) *Index {
	c := ix.clone()
	c.Rows, c.Levels = to, mapped(ix.Levels, func(level *Column) *Column { return level.moved(ix.Rows, to) })
	return c
}
