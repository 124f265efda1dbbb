package polars

import (
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// aggregations give one value for each group.
func aggregations() []operation {
	simple := func(name string, f func(s *scope, x Column) Column) operation {
		return operation{name, "", func(s *scope, _ call, x Column) Column { return f(s, x) }}
	}
	operations := []operation{
		simple("sum", (*scope).sum),
		simple("mean", (*scope).mean),
		simple("min", func(s *scope, x Column) Column { return s.extreme(x, false) }),
		simple("max", func(s *scope, x Column) Column { return s.extreme(x, true) }),
		simple("median", func(s *scope, x Column) Column { return s.quantile(x, 0.5, "linear") }),
		simple("len", (*scope).size),
		simple("count", func(s *scope, x Column) Column { return s.tally(x, engine.Not(x.isNull())) }),
		simple("null_count", func(s *scope, x Column) Column { return s.tally(x, x.isNull()) }),
		simple("n_unique", (*scope).distinct),
		simple("first", func(s *scope, x Column) Column { return s.end(x, engine.AtMin) }),
		simple("last", func(s *scope, x Column) Column { return s.end(x, engine.AtMax) }),
		simple("arg_min", func(s *scope, x Column) Column { return s.place(x, engine.AtMin) }),
		simple("arg_max", func(s *scope, x Column) Column { return s.place(x, engine.AtMax) }),
		simple("any", func(s *scope, x Column) Column { return s.occurs(x, true) }),
		simple("all", func(s *scope, x Column) Column { return s.unary(vm.Invert, s.occurs(x, false)) }),
		{"var", "ddof=", func(s *scope, c call, x Column) Column { return s.variance(x, c.natural("ddof", 1)) }},
		{"std", "ddof=", func(s *scope, c call, x Column) Column { return s.deviation(x, c.natural("ddof", 1)) }},
		{"quantile", "quantile, interpolation=", func(s *scope, c call, x Column) Column {
			return s.quantile(x, c.fraction(c.At[0]), c.choice("interpolation", "nearest", "linear", "lower", "higher", "midpoint"))
		}},
	}
	return mapped(operations, onRows)
}

func (c call) fraction(v vm.Value) float64 {
	q, ok := vm.AsFloat(c.t, v)
	if !ok || !(q >= 0 && q <= 1) {
		c.refuse("its quantile")
	}
	return q
}

// reducedTo is a reduction of x with the values e.
func (s *scope) reducedTo(x Column, d Dtype, e *engine.Expr) Column {
	x = x.with(d, e)
	x.rows, x.reduced = s.results(), true
	return x
}

func (s *scope) reduce(x Column, d Dtype, aggregate *engine.Aggregate) Column {
	return s.reducedTo(x, d, s.fold(x.rows, d.stored(), aggregate))
}

// total is a sum or a count, which is 0 for a group that a filter has emptied.
func (s *scope) total(x Column, d Dtype, e *engine.Expr) Column {
	return s.reducedTo(x, d, engine.Coalesce(e, engine.Cast(x.whole(0), d.physical)))
}

func (s *scope) tally(x Column, mask *engine.Expr) Column {
	return s.total(x, UInt32, s.fold(x.rows, column.Int64, engine.IntSum(mask)))
}

func (s *scope) size(x Column) Column {
	if s.groups != nil {
		return s.total(x, UInt32, s.perGroup(x.rows, (*engine.Grouping).Size))
	}
	return s.reduce(x, UInt32, engine.Size())
}

func (s *scope) occurs(x Column, wanted bool) Column {
	if s.require(x.dtype == Boolean, "any or all", x); !wanted {
		x.expr = engine.Not(x.expr)
	}
	return s.cast(s.tally(x, x.expr), Boolean, true)
}

func (s *scope) sum(x Column) Column {
	d := x.dtype
	switch {
	case d == Boolean:
		return s.tally(x, x.expr)
	case d == Float64:
		// Infinities of both signs give a NaN, which must not pass for an emptied group.
		sum := s.fold(x.rows, column.Float64, engine.KahanSum(x.values()))
		result := s.reducedTo(x, d, sum)
		if s.groups != nil && x.rows != s.frame.rows {
			result.expr = engine.IfElse(engine.Cast(s.size(x).expr, column.Bool), sum, x.literal(column.OfFloat(0)))
		}
		result.nan = engine.IsMissing(result.expr)
		return result
	case d == duration:
		return s.total(x, d, s.fold(x.rows, column.Int64, engine.IntSum(x.expr)))
	case d.high < math.MaxInt32:
		d = Int64
	}
	s.require(x.dtype.isInteger(), "sum", x)
	return s.total(x, d, wrap(d, s.fold(x.rows, column.Int64, engine.IntSum(x.expr))))
}

func (s *scope) mean(x Column) Column {
	if x.dtype == duration {
		mean := s.mean(x.with(Int64, x.expr))
		return mean.with(duration, engine.Cast(mean.expr, column.Int64))
	}
	s.require(x.dtype.isNumeric() || x.dtype == Boolean, "mean", x)
	mean := s.reduce(x, Float64, engine.KahanMean(x.values()))
	if x.dtype == Float64 {
		present := s.fold(x.rows, column.Int64, engine.Count(x.expr))
		mean.nan = engine.And(engine.IsMissing(mean.expr), engine.Cast(present, column.Bool))
	}
	return mean
}

// extreme passes over a NaN, unless there is nothing else.
func (s *scope) extreme(x Column, greatest bool) Column {
	s.require(!x.dtype.list && x.dtype != nullType && x.dtype != Categorical, "min or max", x)
	pick := engine.Min
	if greatest {
		pick = engine.Max
	}
	result := s.reduce(x, x.dtype, pick(x.expr))
	if x.nan != nil {
		result.nan = engine.And(engine.IsMissing(result.expr), s.occurs(x.with(Boolean, x.nan), true).expr)
	}
	return result
}

// finite is x as floats, for statistics that an infinity would turn into NaN.
func (s *scope) finite(what string, x Column) *engine.Expr {
	if s.require(x.dtype.isNumeric(), what, x); x.dtype != Float64 {
		return engine.Cast(x.expr, column.Float64)
	}
	return unless(x.values(), isInfinite(x.expr), what+" of an infinite value is not supported")
}

// illConditioned reports whether values of some size differ so little that the order of the sums shows in their variance.
func illConditioned(variance, size float64) bool { return variance > 0 && size*size > 1e12*variance }

func (s *scope) variance(x Column, ddof int64) Column {
	values := s.finite("a variance", x)
	result := s.reduce(x, Float64, engine.Variance(values, ddof))
	doubtful := engine.Map2("ill conditioned", result.expr, s.fold(x.rows, column.Float64, engine.First(values)), illConditioned)
	result.expr = unless(result.expr, doubtful, "a variance of large values that barely differ is not supported; subtract their minimum first")
	return result
}

func (s *scope) deviation(x Column, ddof int64) Column {
	v := s.variance(x, ddof)
	return v.with(Float64, engine.Map("polars sqrt", v.expr, math.Sqrt))
}

func (s *scope) end(x Column, pick func(by, take *engine.Expr) *engine.Aggregate) Column {
	return s.reduce(x, x.dtype, pick(x.rows.Position(), x.values()))
}

func (s *scope) place(x Column, pick func(by, take *engine.Expr) *engine.Aggregate) Column {
	s.require(x.dtype.isNumeric() || x.dtype.isMoment(), "arg_min or arg_max", x)
	return s.reduce(x, UInt32, pick(x.values(), s.ordinal(x.rows)))
}

func get(s *scope, c call, x Column) Column {
	index := s.value(c.At[0])
	s.rowwise(c.Callee(), x)
	s.require(index.dtype.isInteger() && (index.rows == nil || index.reduced), c.Callee(), index)
	wanted := engine.Compare(engine.Equal, s.ordinal(x.rows), s.spread(index, x.rows).expr)
	found := s.occurs(x.with(Boolean, wanted), true)
	result := s.reduce(x, x.dtype, engine.First(engine.IfElse(wanted, x.values(), x.null())))
	if s.anywhere(found, engine.Not(found.expr)) {
		c.refuse("index, which is outside a group")
	}
	return result
}

func (s *scope) distinct(x Column) Column {
	if s.groups != nil {
		return s.total(x, UInt32, s.perGroup(x.rows, func(g *engine.Grouping) *engine.Expr { return g.CountDistinct(x.values(), true) }))
	}
	return s.reducedTo(x, UInt32, x.whole(count(s.t, x.rows.GroupBy(x.values()).Rows())))
}

func (s *scope) quantile(x Column, q float64, interpolation string) Column {
	values := s.finite("a quantile", x)
	// position is where the quantile lies among n values.
	position := func(n int64) float64 { return float64(max(n-1, 0)) * q }
	below, above := math.Floor, math.Ceil
	switch interpolation {
	case "nearest":
		below, above = math.Round, math.Round
	case "lower":
		above = below
	case "higher":
		below = above
	}
	between := func(n int64, low, high float64) float64 {
		if interpolation == "midpoint" && low != high {
			return (low + high) / 2
		}
		return float64((position(n)-below(position(n)))*(high-low)) + low
	}
	if s.groups == nil {
		result := math.NaN()
		if n := must(x.rows.CountPresent(values))(s.t); n > 0 {
			pair := must(x.rows.Ranked(values, int64(below(position(n))), int64(above(position(n)))))(s.t)
			result = between(n, pair[0].Float, pair[1].Float)
		}
		return s.reducedTo(x, Float64, engine.Coalesce(x.literal(column.OfFloat(result)), x.literal(column.Null(column.Float64))))
	}
	name := fmt.Sprint("polars quantile ", q, interpolation)
	return s.reducedTo(x, Float64, s.perGroup(x.rows, func(g *engine.Grouping) *engine.Expr {
		n := g.Aggregate(engine.Count(values))
		low := g.Ranked(values, engine.Map(name+" below", n, func(n int64) int64 { return int64(below(position(n))) }))
		high := g.Ranked(values, engine.Map(name+" above", n, func(n int64) int64 { return int64(above(position(n))) }))
		return engine.MapRows(name, column.Float64, func(w *column.Writer, args []column.Vector, row int) {
			w.Float(between(args[0].Ints[row], args[1].Floats[row], args[2].Floats[row]))
		}, n, low, high)
	}))
}

// moments are the running means and sums of products of two columns.
type moments struct{ n, x, y, xx, yy, xy float64 }

// correlation is Pearson's, or the covariance, over the rows where both are present.
func (s *scope) correlation(a, b Column, covariance bool) Column {
	both := s.align(a, b)
	s.rowwise("a correlation", both[0])
	result := s.reduce(both[0], Float64, engine.NewAggregate(fmt.Sprint("polars correlation ", covariance), column.Float64,
		func(states engine.States[moments], args []column.Vector) {
			for row, x := range args[0].Floats {
				if m, y := states.At(row), args[1].Floats[row]; !math.IsNaN(x + y) {
					dx, dy := x-m.x, y-m.y
					m.n++
					m.x, m.y = m.x+dx/m.n, m.y+dy/m.n
					m.xx, m.yy, m.xy = m.xx+float64(dx*(x-m.x)), m.yy+float64(dy*(y-m.y)), m.xy+float64(dx*(y-m.y))
				}
			}
		}, func(m *moments, w *column.Writer) {
			switch {
			case m.n < 2 || illConditioned(m.xx/m.n, m.x) || illConditioned(m.yy/m.n, m.y):
				w.Null()
			case covariance:
				w.Float(m.xy / (m.n - 1))
			default:
				w.Float(m.xy / math.Sqrt(m.xx*m.yy))
			}
		}, s.finite("a correlation", both[0]), s.finite("a correlation", both[1])))
	result.expr = unless(result.expr, engine.IsMissing(result.expr), "a correlation of nearly constant values or of under two rows is not supported")
	return result
}
