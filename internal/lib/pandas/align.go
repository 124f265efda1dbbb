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

// lookUp is reindexed without its shortcuts. It sorts the labels of both
// together, so that each of to follows its match, and then restores their order.
func lookUp(t *vm.Thread, columns []*Column, from, to *Index) (_ []*Column, found *engine.Expr) {
	if !from.isUnique(t) {
		t.AbstainHint("call reset_index(drop=True) first", "aligning on an index with repeated labels is not supported")
	}
	have, want := widenedPairs(t, from.Levels, to.Levels)
	values := exprsOf(columns)
	blanks := mapped(values, func(e *engine.Expr) *engine.Expr { return literal(t, column.Null(e.Type())) })
	both := engine.Concat(
		engine.Table{Rows: from.Rows, Columns: slices.Concat(keysOf(t, from.Rows, have), []*engine.Expr{intLiteral(t, -1)}, values)},
		engine.Table{Rows: to.Rows, Columns: slices.Concat(keysOf(t, to.Rows, want), []*engine.Expr{to.Rows.Position()}, blanks)},
	)
	both.Rows = both.Rows.Sort(ascending(both.Columns[:len(have)]...)...)
	matches := carryMatches(t, both, len(have))
	ordered := matches.Rows.Sort(engine.SortKey{Expr: matches.Columns[0]})
	if anyTrue(t, matches.Rows, engine.Not(matches.Columns[1])) {
		found = bools(matches.Columns[1]).moved(ordered, to.Rows).Expr
	}
	results := make([]*Column, len(columns))
	for i, c := range columns {
		results[i] = NewColumn(c.Dtype(), matches.Columns[2+i]).moved(ordered, to.Rows)
		if found != nil {
			results[i] = results[i].widened(t, withMissing(c.Dtype()))
		}
	}
	return results, found
}

// carryMatches reads keys, a position and values, where position -1 marks a
// row to be matched. For every other row it gives position, found and values.
func carryMatches(t *vm.Thread, sorted engine.Table, keys int) engine.Table {
	out := []*engine.Builder{t.Engine().NewBuilder(column.Int64), t.Engine().NewBuilder(column.Bool)}
	for _, e := range sorted.Columns[keys+1:] {
		out = append(out, t.Engine().NewBuilder(e.Type()))
	}
	var last []column.Scalar
	t.Check(sorted.Rows.Scan(sorted.Columns, func(batch *column.Batch) error {
		for row := range batch.Len {
			current := mapped(batch.Columns, func(v column.Vector) column.Scalar { return v.At(row) })
			if current[keys].Int < 0 {
				last = current
				continue
			}
			found := last != nil && slices.EqualFunc(last[:keys], current[:keys], func(a, b column.Scalar) bool { return a == b || a.Null && b.Null })
			out[0].Append(current[keys])
			out[1].Append(column.OfBool(found))
			if found {
				current = last
			}
			for i, b := range out[2:] {
				b.Append(current[keys+1+i])
			}
		}
		return nil
	}))
	rows := t.Engine().Range(out[0].Len())
	return engine.Table{Rows: rows, Columns: mapped(out, func(b *engine.Builder) *engine.Expr {
		e, err := rows.Attach(b)
		t.Check(err)
		return e
	})}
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
	if other := b.index(); !sameIndex(t, ix, other) {
		ix = union(t, ix, other)
	}
	left, _ = reindexed(t, a.columns(), a.index(), ix)
	right, _ = reindexed(t, b.columns(), b.index(), ix)
	return ix, left, right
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
