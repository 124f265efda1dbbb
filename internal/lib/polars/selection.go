package polars

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// selectionOperations drop or reorder the values of each group.
func selectionOperations() []operation {
	part := func(s *scope, c call, x Column) Column {
		x.rows = s.part(x.rows, c.natural("n", 10), c.Callee().Name == "tail")
		return x
	}
	best := func(s *scope, c call, x Column) Column {
		s.require(!x.dtype.list, c.Callee(), x)
		x.rows = s.part(x.rows.Sort(engine.SortKey{Expr: x.values(), Descending: c.Callee().Name == "top_k"}), c.natural("k", 5), false)
		return x
	}
	return mapped([]operation{
		{"head", "n=", part}, {"limit", "n=", part}, {"tail", "n=", part},
		{"top_k", "k=", best}, {"bottom_k", "k=", best},
		{"drop_nulls", "", func(s *scope, _ call, x Column) Column { return s.keep(x, x.with(Boolean, engine.Not(x.isNull()))) }},
		{"drop_nans", "", func(s *scope, _ call, x Column) Column {
			return s.keep(x.with(x.dtype, x.expr), x.with(Boolean, engine.Not(x.nans())))
		}},
		{"sort", "*, descending=, nulls_last=", func(s *scope, c call, x Column) Column {
			x.rows = x.rows.Sort(s.sortKeys(c, x.rows, []Column{x})...)
			return x
		}},
		{"reverse", "", func(_ *scope, _ call, x Column) Column {
			x.rows = x.rows.Sort(backwards(x.rows, true)...)
			return x
		}},
		{"unique", "*, maintain_order=", func(s *scope, _ call, x Column) Column {
			if s.groups != nil {
				return s.keep(x, x.with(Boolean, s.firstOf(x.rows, x.values())))
			}
			g := x.rows.GroupBy(x.values())
			x.rows = g.ByAppearance()
			return x.with(x.dtype, g.Key(0))
		}},
		{"mode", "", func(s *scope, _ call, x Column) Column {
			g := s.alike(x.rows, x.values())
			sizes := x.with(UInt32, g.Broadcast(g.Size()))
			return s.keep(x, s.logic(vm.And, s.compare(vm.Eq, sizes, s.extreme(sizes, true)), x.with(Boolean, s.firstOf(x.rows, x.values()))))
		}},
	}, onRows)
}

// keep is x where mask is true.
func (s *scope) keep(x, mask Column) Column {
	s.rowwise("filter", x)
	s.require(mask.dtype == Boolean, "filter", mask)
	x.rows = x.rows.Filter(s.spread(mask, x.rows).expr)
	return x
}

// part is the first or last n rows of each group.
func (s *scope) part(rows *engine.Rows, n int64, last bool) *engine.Rows {
	if s.groups == nil && last {
		return rows.Slice(max(count(s.t, rows)-n, 0), engine.End)
	} else if s.groups == nil {
		return rows.Slice(0, n)
	}
	limit := rows.Session().Literal(column.OfInt(n))
	if last {
		g := s.alike(rows)
		return rows.Filter(engine.Compare(engine.LessEqual, engine.Subtract(g.Broadcast(g.Size()), s.ordinal(rows)), limit))
	}
	return rows.Filter(engine.Compare(engine.Less, s.ordinal(rows), limit))
}

// sortKeys reads descending= and nulls_last= for some columns of rows.
func (s *scope) sortKeys(c call, rows *engine.Rows, by []Column) (keys []engine.SortKey) {
	if len(by) == 0 {
		c.refuse("by")
	}
	descending, nullsLast := c.flags("descending", len(by)), c.flags("nulls_last", len(by))
	for i, x := range by {
		keys = append(keys, s.order(s.spread(x, rows), descending[i], nullsLast[i]))
	}
	return keys
}

func (s *scope) order(x Column, descending, nullsLast bool) engine.SortKey {
	s.require(!x.dtype.list, "sorting", x)
	return engine.SortKey{Expr: x.values(), Descending: descending, MissingFirst: !nullsLast}
}
