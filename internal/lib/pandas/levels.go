package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// levelOrigin is the rows from which pandas made a level of a MultiIndex. The
// level lists their values in sorted order, or else as they first appear.
type levelOrigin struct {
	rows *engine.Rows
	// seen is nil if the level is sorted, and otherwise tells when each row appeared.
	seen *engine.Expr
}

// plain is c without what is known of where it came from.
func (c *Column) plain() *Column { return NewColumn(c.Dtype(), c.Expr) }

// asLevel is c as a level that is made from its values in rows.
func (c *Column) asLevel(rows *engine.Rows, seen *engine.Expr) *Column {
	level := c.plain()
	level.origin = &levelOrigin{rows, seen}
	return level
}

// levelRank is a key in the order of pandas' codes for a level, which unstack
// follows. A level that has lost some of its values is renumbered as they appear.
func (ix *Index) levelRank(t *vm.Thread, i int) *engine.Expr {
	level := ix.Levels[i]
	if level.origin == nil || !ix.Rows.DerivesFrom(level.origin.rows) {
		t.AbstainHint("call reset_index() and set_index() first", "unstacking this index is not supported")
	}
	if anyTrue(t, ix.Rows, level.missing()) {
		t.AbstainHint("call dropna first", "unstacking missing labels is not supported")
	}
	key, source := level.sortKey(t, ix.Rows), level.origin.rows
	used, whole := ix.Rows.GroupBy(key), source.GroupBy(key)
	switch {
	case source != ix.Rows && count(t, used.Rows()) < count(t, whole.Rows().Filter(engine.Not(engine.IsMissing(whole.Key(0))))):
		return used.Broadcast(used.FirstPosition())
	case level.origin.seen != nil:
		return whole.Broadcast(whole.Aggregate(engine.Min(level.origin.seen)))
	}
	return key
}

// indexFrom makes an index of columns, as set_index does.
func indexFrom(rows *engine.Rows, levels []*Column, names []vm.Value) *Index {
	if len(levels) > 1 {
		levels = mapped(levels, func(c *Column) *Column { return c.asLevel(rows, nil) })
	}
	return (&Index{Rows: rows, Levels: levels, Names: names}).compacted()
}

// withSortedCodes is ix after sort_index, which also sorts the codes of its levels.
func (ix *Index) withSortedCodes() *Index {
	sorted := ix.clone()
	sorted.Levels = mapped(ix.Levels, func(c *Column) *Column {
		if c.origin == nil {
			return c
		}
		return c.asLevel(c.origin.rows, nil)
	})
	return sorted
}

// withoutLevel drops one of several levels.
func (l *Labels) withoutLevel(level int) *Labels {
	without := func(parts []vm.Value) []vm.Value { return slices.Delete(slices.Clone(parts), level, level+1) }
	rest := &Labels{Names: without(l.Names), Values: mapped(l.Values, func(v vm.Value) vm.Value { return joinLabel(without(v.(vm.Tuple))) })}
	if rest.levelDtypes = slices.Delete(slices.Clone(l.dtypes()), level, level+1); !rest.multi() {
		rest.dtype, rest.levelDtypes = rest.levelDtypes[0], nil
	}
	return rest
}

// dtypes has the dtype of each level, or nil where it is inferred.
func (l *Labels) dtypes() []Dtype {
	if l.levelDtypes != nil {
		return l.levelDtypes
	}
	return slices.Repeat([]Dtype{l.dtype}, len(l.Names))
}

func (c call) sortIndex(x table) vm.Value {
	if f, ok := x.(*DataFrame); ok && c.axis(0) == 1 {
		labels := f.Labels.Index(c.t)
		if c.flag("inplace", false) || c.flag("ignore_index", false) {
			c.unsupported("axis")
		}
		sorted := c.sorted(newSeries(labels, ints(labels.Rows.Position()), vm.None), labels.Levels)
		return f.pick(c.t, resolvePositions(c.t, sorted, len(f.Columns)))
	}
	c.axis(0)
	result := c.sorted(x, x.index().Levels)
	if sorted, ok := result.(table); ok {
		x = sorted
	}
	if x.index().multi() {
		x.become(onRows(x, x.index().withSortedCodes()))
	}
	return result
}
