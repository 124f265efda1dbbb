package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func sameLevels(a, b *Index) bool {
	return slices.EqualFunc(a.Levels, b.Levels, func(x, y *Column) bool { return x.Expr == y.Expr })
}

// sameIndex is Index.equals. It reads nothing if both come from the same selection.
func sameIndex(t *vm.Thread, a, b *Index) bool {
	if a.Rows == b.Rows && sameLevels(a, b) {
		return true
	}
	if len(a.Levels) != len(b.Levels) || count(t, a.Rows) != count(t, b.Rows) {
		return false
	}
	if a.isDefault() && b.isDefault() {
		return true
	}
	left, right := widenedPairs(t, a.Levels, b.moved(a.Rows).Levels)
	for i := range left {
		x, y := left[i].key(t, a.Rows), right[i].key(t, a.Rows)
		bothMissing := engine.And(engine.IsMissing(x), engine.IsMissing(y))
		if anyTrue(t, a.Rows, engine.And(engine.Compare(engine.NotEqual, x, y), engine.Not(bothMissing))) {
			return false
		}
	}
	return true
}

// widenedPairs gives each pair of key columns one dtype.
func widenedPairs(t *vm.Thread, a, b []*Column) (left, right []*Column) {
	for i := range a {
		x, y := a[i].Dtype(), b[i].Dtype()
		if x != y && (x == numpy.Bool || y == numpy.Bool) {
			t.Abstain("matching labels of dtypes %s and %s is not supported", x, y)
		}
		d := commonDtype(x, y)
		left, right = append(left, a[i].widened(t, d)), append(right, b[i].widened(t, d))
	}
	return left, right
}

// reindexed gives each label of to the values that it has in from. Found is nil if every label has some.
func reindexed(t *vm.Thread, columns []*Column, from, to *Index) (_ []*Column, found *engine.Expr) {
	switch {
	case from.unique && sameLevels(from, to) && to.Rows.DerivesFrom(from.Rows):
		if from.Rows != to.Rows {
			from.noteSearch(t)
		}
		return columns, nil
	case sameIndex(t, from, to):
		return mapped(columns, func(c *Column) *Column { return c.moved(from.Rows, to.Rows) }), nil
	case len(from.Levels) != len(to.Levels):
		t.AbstainHint("call reset_index() first", "aligning indexes with different levels is not supported")
	}
	return lookUp(t, columns, from, to)
}

func (s *Series) reindexed(t *vm.Thread, to *Index) (values *Column, found *engine.Expr) {
	columns, found := reindexed(t, s.columns(), s.Index, to)
	return columns[0], found
}

// lookUp is reindexed without its shortcuts.
func lookUp(t *vm.Thread, columns []*Column, from, to *Index) (_ []*Column, found *engine.Expr) {
	take, absent := locate(t, from, to)
	if anyTrue(t, to.Rows, absent) {
		found = engine.Not(absent)
	}
	return takeAll(t, columns, to.Rows, take, absent), found
}

// valuesAt is lookUp without the pass that tells whether every label was found, unless a dtype depends on that.
func valuesAt(t *vm.Thread, columns []*Column, from, to *Index) []*Column {
	take, absent := locate(t, from, to)
	return takeAll(t, columns, to.Rows, take, absent)
}

func takeAll(t *vm.Thread, columns []*Column, rows *engine.Rows, take func(*engine.Expr) *engine.Expr, absent *engine.Expr) []*Column {
	taken := mapped(exprsOf(columns), take)
	results := make([]*Column, len(columns))
	for i, c := range columns {
		results[i] = withGaps(t, rows, c.Dtype(), taken[i], absent)
	}
	return results
}

// locate returns a function that brings a column of from to the rows of to with the same labels, and marks those that have none.
func locate(t *vm.Thread, from, to *Index) (take func(*engine.Expr) *engine.Expr, absent *engine.Expr) {
	if from.noteSearch(t); !from.isUnique(t) {
		t.AbstainHint("call reset_index(drop=True) first", "aligning on an index with repeated labels is not supported")
	}
	switch {
	case to.unique && sameLevels(from, to) && from.Rows.DerivesFrom(to.Rows):
		take = func(e *engine.Expr) *engine.Expr { return putBack(from.Rows, to.Rows, e) }
	case from.isDefault() && to.Levels[0].Dtype() == numpy.Int64:
		take = func(e *engine.Expr) *engine.Expr { return to.Rows.Gather(from.Rows, e, to.Levels[0].Expr) }
	default:
		have, want := widenedPairs(t, from.Levels, to.Levels)
		g := from.Rows.GroupBy(keysOf(t, from.Rows, have)...)
		group := to.Rows.Find(g, keysOf(t, to.Rows, want)...)
		return func(e *engine.Expr) *engine.Expr {
			return to.Rows.Gather(g.Rows(), g.Aggregate(engine.First(e)), group)
		}, engine.IsMissing(group)
	}
	return take, engine.IsMissing(take(from.Rows.Position()))
}

// putBack brings a column of part, some rows of whole in any order, to whole. It is missing in the other rows.
func putBack(part, whole *engine.Rows, e *engine.Expr) *engine.Expr {
	return whole.Scatter(part.Sort(ascending(whole.Position())...), e, whole.Position(), column.Null(e.Type()))
}

func ascending(keys ...*engine.Expr) []engine.SortKey {
	return mapped(keys, func(e *engine.Expr) engine.SortKey { return engine.SortKey{Expr: e} })
}

// commonName is the name that the result of two operands takes.
func commonName(t *vm.Thread, a, b vm.Value) vm.Value {
	if sameLabel(t, a, b) {
		return a
	}
	return vm.None
}

// aligned puts two operands on one index: their own if it is the same, and otherwise its sorted union.
func aligned(t *vm.Thread, a, b table) (ix *Index, left, right []*Column) {
	ix = a.index()
	if other := b.index(); startsTotal(t, a, b) {
		ix = joinedToEmpty(t, other)
	} else if !sameIndex(t, ix, other) {
		ix = union(t, ix, other)
	}
	left, _ = reindexed(t, a.columns(), a.index(), ix)
	right, _ = reindexed(t, b.columns(), b.index(), ix)
	return ix, left, right
}

// startsTotal reports whether a is an empty Series to which the first of some counts or sums is added.
func startsTotal(t *vm.Thread, a, b table) bool {
	if isFrame(a) || isFrame(b) || a.index().Rows == b.index().Rows || a.index().span == nil || a.index().Names[0] != vm.None || b.index().span != nil || b.index().multi() {
		return false
	}
	labels := b.index().Levels[0]
	return (labels.Dtype() == Str || labels.Dtype() == numpy.Int64) && count(t, a.index().Rows.Slice(0, 1)) == 0 &&
		count(t, b.index().Rows) > 0 && b.index().isUnique(t) && !anyTrue(t, b.index().Rows, engine.IsMissing(labels.Expr))
}

// joinedToEmpty sorts labels. Joined to an empty RangeIndex, integers that come evenly spaced make one too.
func joinedToEmpty(t *vm.Thread, labels *Index) *Index {
	ix := divide(t, labels.Rows, labels.Levels, labels.Names, false, true).index
	if labels.Levels[0].Dtype() == numpy.Int64 {
		if _, spaced := progression(t, labels.Rows, labels.Levels[0], 1); spaced {
			ix.span = func(t *vm.Thread) (vm.Range, bool) { return progression(t, ix.Rows, ix.Levels[0], 1) }
		}
	}
	return ix
}

// union has the names of a.
func union(t *vm.Thread, a, b *Index) *Index {
	if (a.multi() || b.multi() || a.span != nil && b.span != nil) && !vm.Equal(t, vm.Tuple(a.Names), vm.Tuple(b.Names)) || count(t, a.Rows) == 0 || count(t, b.Rows) == 0 {
		t.Abstain("aligning an empty index, or these indexes with different names, is not supported")
	}
	left, right := widenedPairs(t, a.Levels, b.Levels)
	both := engine.Concat(engine.Table{Rows: a.Rows, Columns: exprsOf(left)}, engine.Table{Rows: b.Rows, Columns: exprsOf(right)})
	levels := make([]*Column, len(left))
	for i, e := range both.Columns {
		levels[i] = NewColumn(left[i].Dtype(), e)
		if levels[i].Dtype() == numpy.Object || anyTrue(t, both.Rows, engine.IsMissing(e)) {
			t.Abstain("aligning indexes with missing or mixed labels is not supported")
		}
	}
	ix := divide(t, both.Rows, levels, a.Names, false, true).index
	if class := ix.typedClass(); class == datetimeIndexType || class == timedeltaIndexType {
		ix.freq = unknownFrequency
	}
	if a.span != nil || b.span != nil {
		ix.span = func(t *vm.Thread) (vm.Range, bool) {
			panic(t.Abstain("the labels of operands with different rows cannot be read one by one"))
		}
	}
	return ix
}
