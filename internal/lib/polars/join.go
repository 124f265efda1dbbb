package polars

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// sibling reads a frame of the same class as f.
func (f *Frame) sibling(c call, v vm.Value) *Frame {
	other, ok := v.(*Frame)
	if !ok || other.lazy != f.lazy {
		c.refuse("its frames")
	}
	return other.resolved(c.t)
}

// joinKeys are the names on each side.
func joinKeys(c call) (left, right []string) {
	left, right = c.names("left_on"), c.names("right_on")
	if c.arg("on") != nil && len(left)+len(right) == 0 {
		left, right = c.names("on"), c.names("on")
	} else if c.arg("on") != nil {
		c.refuse("on")
	}
	cross := c.arg("how") == vm.Str("cross")
	if len(left) != len(right) || cross != (len(left) == 0) || len(slices.Compact(slices.Sorted(slices.Values(left)))) != len(left) {
		c.refuse("its keys")
	}
	return left, right
}

// join keeps the order of the left side. A null key matches nothing.
func join(c call, f *Frame) *Frame {
	t, how := c.t, c.choice("how", "inner", "left", "semi", "anti", "cross", "right", "full")
	left, right := f, f.sibling(c, c.At[0])
	leftNames, rightNames := joinKeys(c)
	if how == "right" {
		left, right, leftNames, rightNames = right, left, rightNames, leftNames
	}
	zero := t.Engine().Literal(column.OfInt(0))
	leftKeys, rightKeys, matchable := []*engine.Expr{zero}, []*engine.Expr{zero}, right.rows
	if how != "cross" {
		leftKeys, rightKeys = mapped(left.pick(t, leftNames), Column.values), mapped(right.pick(t, rightNames), Column.values)
	}
	for i, name := range leftNames {
		a, b := left.column(t, name), right.column(t, rightNames[i])
		f.scope(t).require(a.dtype == b.dtype && !a.dtype.list, "a join with "+b.dtype.String(), a)
		matchable = matchable.Filter(engine.Not(b.isNull()))
	}
	if how == "semi" || how == "anti" {
		unmatched := engine.IsMissing(f.rows.Find(matchable.GroupBy(rightKeys...), leftKeys...))
		if how == "semi" {
			unmatched = engine.Not(unmatched)
		}
		return f.on(f.rows.Filter(unmatched))
	}
	j := must(left.rows.Join(leftKeys, matchable, rightKeys, how != "inner" && how != "cross"))(t)
	if how == "full" {
		rightNames = nil
	}
	first, second := left.columns, mapped(right.on(right.rows).without(rightNames), func(x Column) Column { return right.column(t, x.name).moved(j.Right) })
	if how == "right" {
		first, second = second, first
	}
	taken, columns := NewFrame(nil, first, false), slices.Clone(first)
	for _, x := range second {
		if taken.find(x.name) >= 0 {
			x.name += c.text("suffix", "_right")
		}
		columns = append(columns, x)
	}
	result := f.holding(t, j.Rows, columns)
	if how != "full" {
		return result
	}
	lone := engine.IsMissing(right.rows.Find(left.rows.GroupBy(leftKeys...), rightKeys...))
	for _, key := range rightKeys {
		lone = engine.Or(lone, engine.IsMissing(key))
	}
	blanks := mapped(left.all(t), func(x Column) Column { return x.with(x.dtype, x.null()) })
	return stack(t, result, NewFrame(right.rows.Filter(lone), append(blanks, right.columns...), f.lazy))
}

// stack puts frames of the same types one below another, under the names of the first.
func stack(t *vm.Thread, frames ...*Frame) *Frame {
	table := engine.Concat(mapped(frames, func(f *Frame) engine.Table {
		return engine.Table{Rows: f.rows, Columns: mapped(f.columns, Column.values)}
	})...)
	columns := frames[0].all(t)
	for i, x := range columns {
		columns[i] = x.with(x.dtype, table.Columns[i])
	}
	return frames[0].holding(t, table.Rows, columns)
}

func concat(c call) vm.Value {
	c.choice("how", "vertical")
	items := c.inputs("items")
	if len(items) == 0 || !isSequence(c.At[0]) || items[0].Type() != DataFrameType && items[0].Type() != LazyFrameType {
		c.refuse("items")
	}
	first := items[0].(*Frame)
	return first.derive(c, func(c call) *Frame {
		return stack(c.t, mapped(items, func(v vm.Value) *Frame {
			f := first.sibling(c, v)
			if !slices.EqualFunc(f.all(c.t), first.columns, func(a, b Column) bool { return a.name == b.name && a.dtype == b.dtype }) {
				c.t.Abstain("concat() is not supported on frames whose schemas differ")
			}
			return f
		})...)
	})
}
