package polars

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	groupByType     = class("polars.dataframe.group_by", "GroupBy", nil)
	lazyGroupByType = class("polars.lazyframe.group_by", "LazyGroupBy", nil)
)

// groupBy is a frame with the arguments of its group_by, which are evaluated with the aggregates.
type groupBy struct {
	class *vm.Type
	frame *Frame
	by    call
}

func (g *groupBy) Type() *vm.Type { return g.class }

func groupByMember(class *vm.Type) vm.Member {
	return method("group_by", "*by, maintain_order=, **named_by", class, func(c call, f *Frame) vm.Value { return &groupBy{class, f, c.frozen()} })
}

// open returns the scope of the groups, and their keys.
func (g *groupBy) open(t *vm.Thread) (*scope, []Column) {
	s := g.frame.scope(t)
	keys := s.onFrame(s.outputs(flatten(t, g.by.Rest), g.by.Keywords))
	if len(keys) == 0 {
		g.by.refuse("by")
	}
	s = s.groupedBy(mapped(keys, Column.values))
	for _, key := range keys {
		if s.hidden = append(s.hidden, key.name); g.frame.find(key.name) < 0 || g.frame.column(t, key.name).expr != key.expr {
			s.computedKeys = true
		}
	}
	return s, keys
}

func keyColumns(g *engine.Grouping, keys []Column) []Column {
	columns := make([]Column, len(keys))
	for i, key := range keys {
		columns[i] = key.with(key.dtype, g.Key(i))
	}
	return columns
}

// aggregate has a row for each group. A result that is not reduced becomes a list.
func (g *groupBy) aggregate(c call, compute func(s *scope, c call) []Column) vm.Value {
	return g.frame.derive(c, func(c call) *Frame {
		s, keys := g.open(c.t)
		columns := keyColumns(s.groups, keys)
		for _, x := range compute(s, c) {
			if x.rows != nil && !x.reduced {
				x = s.implode(x)
			}
			columns = append(columns, x)
		}
		return g.frame.holding(c.t, s.groups.ByAppearance(), columns)
	})
}

// Iter implements vm.Iterable.
func (g *groupBy) Iter(t *vm.Thread) vm.Iterator {
	g.frame.requireEager(t, "iteration over the groups")
	s, keys := g.open(t)
	first := NewColumn("", Int64, s.groups.FirstPosition())
	next := openRows(t, s.groups.ByAppearance(), append(keyColumns(s.groups, keys), first))
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		row := next()
		if row == nil {
			return nil
		}
		mask := engine.Compare(engine.Equal, s.groups.Broadcast(first.expr), first.whole(int64(row[len(keys)].(vm.Int))))
		return vm.Tuple{vm.Tuple(row[:len(keys)]), g.frame.on(g.frame.rows.Filter(mask))}
	})
}

func groupByClasses() []vm.Class {
	members := func(returns *vm.Type) []vm.Member {
		sizes := func(fallback string) func(c call, g *groupBy) vm.Value {
			return func(c call, g *groupBy) vm.Value {
				return g.aggregate(c, func(s *scope, c call) []Column { return []Column{s.length().named(c.text("name", fallback))} })
			}
		}
		part := func(c call, g *groupBy) vm.Value {
			return g.frame.derive(c, func(c call) *Frame {
				s, keys := g.open(c.t)
				rows := s.part(g.frame.rows, c.natural("n", 5), c.Callee().Name == "tail")
				rows = rows.Sort(engine.SortKey{Expr: s.groups.Broadcast(s.groups.FirstPosition())})
				return g.frame.holding(c.t, rows, append(keys, s.lookup("*")...))
			})
		}
		list := []vm.Member{
			method("agg", "*aggs, **named_aggs", returns, func(c call, g *groupBy) vm.Value {
				return g.aggregate(c, func(s *scope, c call) []Column { return s.outputs(flatten(c.t, c.Rest), c.Keywords) })
			}),
			method("len", "name=", returns, sizes("len")), method("count", "", returns, sizes("count")),
			method("head", "n=", returns, part), method("tail", "n=", returns, part),
		}
		for _, o := range aggregations() {
			if slices.Contains([]string{"sum", "mean", "median", "min", "max", "first", "last", "n_unique"}, o.name) {
				list = append(list, method(o.name, "", returns, func(c call, g *groupBy) vm.Value {
					return g.aggregate(c, func(s *scope, c call) []Column {
						return mapped(s.lookup("*"), func(x Column) Column { return o.apply(s, c, x) })
					})
				}))
			}
		}
		return list
	}
	return []vm.Class{{Type: groupByType, Members: members(DataFrameType)}, {Type: lazyGroupByType, Members: members(LazyFrameType)}}
}

// length is pl.len().
func (s *scope) length() Column {
	return s.size(Column{name: "len", expr: s.frame.rows.Position(), rows: s.frame.rows})
}
