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
		if c.flag("inplace", false) || c.flag("ignore_index", false) || c.arg("level") != nil {
			c.unsupported("axis")
		}
		sorted := c.sorted(newSeries(labels, ints(labels.Rows.Position()), vm.None), labels.Levels)
		return f.pick(c.t, resolvePositions(c.t, sorted, len(f.Columns)))
	}
	c.axis(0)
	ix := x.index()
	first := c.levels(ix)
	if c.arg("level") != nil && (!ix.multi() || !c.flag("ascending", true) || slices.ContainsFunc(ix.Levels, func(level *Column) bool { return anyTrue(c.t, ix.Rows, level.missing()) })) {
		c.unsupported("level")
	}
	rest := slices.DeleteFunc(everyLevel(ix), func(i int) bool { return slices.Contains(first, i) })
	result := c.sorted(x, picked(ix.Levels, append(first, rest...)))
	if sorted, ok := result.(table); ok {
		x = sorted
	}
	if x.index().multi() {
		x.become(onRows(x, x.index().withSortedCodes()))
	}
	return result
}

// acrossLevel gives each row of a MultiIndex the values that a flat operand has for one of its
// levels: the one that was asked for, or else that of the same name. It is nil for other operands.
func acrossLevel(t *vm.Thread, ix *Index, flat table, level vm.Value) []*Column {
	from := flat.index()
	if level == nil && from.Names[0] != vm.None && findLabel(t, ix.Names, from.Names[0]) >= 0 {
		level = from.Names[0]
	}
	if !ix.multi() || from.multi() || level == nil {
		return nil
	}
	to := ix.withLevels([]int{ix.levelNumber(t, level)})
	columns, found := lookUp(t, flat.columns(), from, to)
	if found != nil || anyTrue(t, ix.Rows, to.Levels[0].missing()) {
		t.Abstain("aligning on a level is supported when the other operand has all its labels")
	}
	return columns
}

// withUnknownCodes is ix after pandas has renumbered its levels.
func (ix *Index) withUnknownCodes() *Index {
	c := ix.clone()
	c.Levels = mapped(ix.Levels, (*Column).plain)
	return c
}

// afterJoining is ix once a level was joined with other labels. The order of its
// codes is only known if it is the first, and both sorting and appearance give that order.
func (ix *Index) afterJoining(t *vm.Thread, level vm.Value) *Index {
	i := ix.levelNumber(t, level)
	if c := ix.Levels[i]; c.origin != nil && c.origin.seen == nil && i == 0 && monotonic(t, ix.Rows, c, false) {
		return ix
	}
	return ix.withUnknownCodes()
}
