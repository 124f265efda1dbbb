package polars

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// dynamicGroupMember is group_by_dynamic for periods that follow one another, which are groups by the start of each.
func dynamicGroupMember(grouped *vm.Type) vm.Member {
	return method("group_by_dynamic", "index_column, *, every", dynamicGroupType, func(c call, f *Frame) vm.Value {
		name, every := c.text("index_column", ""), c.text("every", "")
		start := newExpr(func(s *scope) Column {
			x := s.frame.column(s.t, name)
			starts := s.truncate(x, every)
			s.require(isAscending(s.t, x), "group_by_dynamic without sorting and dropping nulls first", x)
			return starts
		})
		return dynamicGroups{&groupBy{grouped, f, call{c.t, vm.Args{Rest: []vm.Value{start}}}}}
	})
}

var dynamicGroupType = &vm.Type{Module: "polars.dataframe.group_by", Name: "DynamicGroupBy", Vague: true}

type dynamicGroups struct{ groups *groupBy }

func (dynamicGroups) Type() *vm.Type { return dynamicGroupType }

func dynamicGroupClass() vm.Class {
	return vm.Class{Type: dynamicGroupType, Members: []vm.Member{method("agg", "*aggs, **named_aggs", nil, func(c call, d dynamicGroups) vm.Value {
		return vm.CallKeywords(c.t, vm.Attr(c.t, d.groups, "agg"), c.Rest, c.Keywords)
	})}}
}

func isAscending(t *vm.Thread, x Column) bool {
	ascending, last := true, int64(math.MinInt64)
	t.Check(x.rows.Scan([]*engine.Expr{x.expr}, func(b *column.Batch) error {
		for i, at := range b.Columns[0].Ints {
			ascending, last = ascending && at >= last && !b.Columns[0].Missing(i), at
		}
		return nil
	}))
	return ascending
}
