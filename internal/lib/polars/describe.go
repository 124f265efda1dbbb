package polars

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// percentiles reads the argument of describe, and names the statistics.
func percentiles(c call) (fractions []float64, names []string) {
	fractions = []float64{0.25, 0.5, 0.75}
	if c.Named("percentiles") != nil {
		fractions = mapped(c.inputs("percentiles"), c.fraction)
		if slices.Sort(fractions); len(slices.Compact(slices.Clone(fractions))) != len(fractions) {
			c.refuse("percentiles")
		}
	}
	names = []string{"count", "null_count", "mean", "std", "min"}
	for _, q := range fractions {
		names = append(names, vm.Format(c.t, vm.Float(q*100), "g")+"%")
	}
	return fractions, append(names, "max")
}

// summary has x's statistics in the order of their names. It leaves out the
// percentiles, and any that the type lacks, as columns without an expression.
func (s *scope) summary(x Column, percentiles int) []Column {
	s.require(!x.dtype.list && x.dtype != nullType && x.dtype != duration && (!x.dtype.isMoment() || x.dtype == Date || x.dtype == Datetime), "describe", x)
	all := make([]Column, 6+percentiles)
	all[0], all[1] = s.tally(x, engine.Not(x.isNull())), s.tally(x, x.isNull())
	if x.dtype.isMoment() {
		all[2] = s.meanTime(x)
	} else if !x.dtype.isText() {
		all[2] = s.mean(x)
	}
	if x.dtype.isNumeric() {
		all[3] = s.deviation(x, 1)
	}
	if x.dtype != Categorical {
		all[4], all[len(all)-1] = s.extreme(x, false), s.extreme(x, true)
	}
	return all
}

// meanTime is exact, and abstains where polars' sum of floats might not be.
func (s *scope) meanTime(x Column) Column {
	unit := day
	if x.dtype != Date {
		unit = second
	}
	whole := unless(engine.Map(fmt.Sprint("in units of ", unit), x.expr, func(micros int64) int64 { return micros / unit }),
		engine.Map("part of a second", x.expr, func(micros int64) bool { return micros%second != 0 }), "the mean of times with fractions of a second is not supported")
	sum, n := s.fold(x.rows, column.Int64, engine.IntSum(whole)), s.fold(x.rows, column.Int64, engine.Count(whole))
	return s.reducedTo(x, Datetime, engine.Cast(engine.Map2(fmt.Sprint("mean time ", unit), sum, n, func(sum, n int64) float64 {
		if unit == day {
			return float64(sum) / float64(n) * float64(day)
		}
		if n > 0 && max(sum, -sum) >= 1<<53/(second>>6) {
			refuse("the mean of this many times depends on the order in which polars adds them")
		}
		return float64(sum) * float64(second) / float64(n)
	}), column.Int64))
}

// statistics gives the values of describe for each column.
func statistics(c call, f *Frame) (names []string, values [][]vm.Value) {
	fractions, names := percentiles(c)
	s, columns := f.scope(c.t), f.all(c.t)
	for i, summary := range mapped(columns, func(x Column) []Column { return s.summary(x, len(fractions)) }) {
		x := columns[i]
		for k, q := range fractions {
			if x.dtype.isNumeric() {
				summary[5+k] = s.quantile(x, q, "nearest")
			} else if x.dtype.isMoment() {
				at := s.quantile(x.with(Int64, x.expr), q, "nearest")
				summary[5+k] = at.with(x.dtype, engine.Cast(at.expr, column.Int64))
			}
		}
		values = append(values, mapped(summary, func(statistic Column) vm.Value {
			if statistic.expr == nil {
				return vm.None
			}
			switch v := box(c.t, statistic.dtype, s.scalar(statistic.values())); {
			case v == vm.None:
				return v
			case x.dtype.isNumeric() || x.dtype == Boolean:
				return vm.Float(vm.ToFloat(c.t, v))
			default:
				return vm.Str(vm.ToStr(c.t, v))
			}
		}))
	}
	return names, values
}

func describe(c call, f *Frame) *Frame {
	t := c.t
	names, values := statistics(c, f)
	columns := []Column{columnOf(t, nil, "statistic", strs(names).Elements())}
	for i, x := range f.columns {
		columns = append(columns, columnOf(t, columns[0].rows, x.name, values[i]))
	}
	return f.holding(t, columns[0].rows, columns)
}

// describeSeries leaves out the statistics that are null.
func describeSeries(c call, x *series) vm.Value {
	f := NewFrame(x.rows, []Column{x.named("value")}, false)
	summary := describe(c, f)
	return summary.on(summary.rows.Filter(engine.Not(summary.columns[1].isNull())))
}
