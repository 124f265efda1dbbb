package pandas

import (
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// aggregation is one column on its way to one value for each group.
type aggregation struct {
	t *vm.Thread
	*groups
	*Series
	name   string
	ddof   int
	dropna bool
	q      float64
}

type aggregator struct {
	name, params string
	run          func(aggregation) *Column
}

func aggregators() []aggregator {
	return []aggregator{
		{"count", "", func(a aggregation) *Column {
			if isInteger(a.Values.Dtype()) { // it has no gaps, so it need not be read
				return ints(a.Aggregate(engine.Size()))
			}
			return ints(a.Aggregate(engine.Count(a.Values.present())))
		}},
		{"nunique", "dropna=", aggregation.nunique},
		{"sum", "numeric_only=", aggregation.sum},
		{"mean", "numeric_only=", aggregation.mean},
		{"median", "numeric_only=", aggregation.median},
		{"quantile", "q=, *, numeric_only=", aggregation.quantile},
		{"var", "ddof=, *, numeric_only=", aggregation.spread},
		{"std", "ddof=, *, numeric_only=", aggregation.spread},
		{"sem", "ddof=, numeric_only=", aggregation.spread},
		{"skew", "*, numeric_only=", aggregation.skew},
		{"min", "numeric_only=", aggregation.pick},
		{"max", "numeric_only=", aggregation.pick},
		{"first", "numeric_only=", aggregation.pick},
		{"last", "numeric_only=", aggregation.pick},
		{"any", "", aggregation.truth},
		{"all", "", aggregation.truth},
		{"idxmin", "", aggregation.extremeLabel},
		{"idxmax", "", aggregation.extremeLabel},
	}
}

func (c call) aggregation(gs *groups, s *Series, name string) aggregation {
	if name == "count" {
		refuseCalendar(c.t, name, s.Values.Dtype())
	}
	qs, several := c.fractions("q", vm.Float(0.5))
	if several {
		c.unsupported("q")
	}
	return aggregation{c.t, gs, s, name, c.integer("ddof", 1), c.flag("dropna", true), float64(qs[0].(vm.Float))}
}

func (a aggregation) unsupported() *Column {
	panic(a.t.AbstainHint("convert it with pd.to_numeric or .astype(float)", "%s by group is not supported on dtype %s", a.name, a.Values.Dtype()))
}

func (a aggregation) numbers() *engine.Expr {
	switch d := a.Values.Dtype(); {
	case d == Str:
		a.t.Raise(vm.TypeError, "dtype 'str' does not support operation '%s'", a.name)
	case isTemporal(d) && !inFamily(d, periods) && (a.name == "mean" || a.name == "median"):
		return engine.Cast(a.Values.Expr, column.Float64)
	case !isNumeric(d) || d == numpy.Float32:
		a.unsupported()
	}
	return a.Values.asFloats(a.t)
}

func (a aggregation) mean() *Column {
	if a.Values.Dtype() == numpy.Float32 {
		return a.ofSingles()
	}
	return a.measured(a.Aggregate(engine.KahanMean(a.numbers())))
}

func (a aggregation) nunique() *Column {
	return ints(a.CountDistinct(a.Values.key(a.t, a.input), !a.dropna))
}

func (a aggregation) sum() *Column {
	if d := a.Values.Dtype(); inFamily(d, timedeltas) {
		return NewColumn(d, a.Aggregate(engine.IntSum(a.Values.Expr)))
	}
	switch d := a.Values.Dtype(); d {
	case numpy.Bool, numpy.Int64, numpy.Uint64:
		return NewColumn(sumDtype(d), a.Aggregate(engine.IntSum(a.Values.Expr)))
	case numpy.Float64:
		return floats(a.Aggregate(engine.KahanSum(a.Values.Expr)))
	case numpy.Float32:
		return a.ofSingles()
	case numpy.Int8, numpy.Int16, numpy.Int32, numpy.Uint8, numpy.Uint16, numpy.Uint32:
		return a.narrowSum()
	case Str:
		return a.joinedText()
	case numpy.Object:
		if count(a.t, a.input) == 0 { // as in a file with only a header
			return blankColumn(a.t, d)
		}
	}
	return a.unsupported()
}

// joinedText is the sum of strings. A program that sums a whole frame seldom
// reads it, so unlike an aggregate it is only computed when it is.
func (a aggregation) joinedText() *Column {
	t := a.t
	return NewColumn(Str, a.Rows().Deferred("joined text", column.String, func(b *engine.Builder) error {
		return t.Protect(func() {
			next := reader(t, a.input.Sort(ascending(a.by...)...), boxPlain, a.Values)
			for size := range eachRow(t, a.Rows(), ints(a.Size())) {
				text := heapText{t: t}
				for range size[0].(vm.Int) {
					if s, ok := next()[0].(vm.Str); ok {
						_, _ = text.Write([]byte(s)) // it cannot fail
					}
				}
				b.Append(column.OfText(text.String()))
			}
		})
	}, a.Values.Expr))
}

func (a aggregation) median() *Column {
	if a.Values.Dtype() == numpy.Float32 {
		return astype(a.t, a.groups.index.Rows, a.widely(aggregation.median), numpy.Float32)
	}
	e := a.numbers()
	n := a.Aggregate(engine.Count(e))
	low := a.Ranked(e, engine.Map("lower middle", n, func(n int64) int64 { return (n - 1) / 2 }))
	high := a.Ranked(e, engine.Map("upper middle", n, func(n int64) int64 { return n / 2 }))
	odd := engine.Map("odd", n, func(n int64) bool { return n%2 == 1 })
	return a.measured(a.surelySigned(e, engine.IfElse(odd, low, engine.Divide(engine.Add(low, high), floatLiteral(a.t, 2)))))
}

// surelySigned is a result picked by rank. It abstains on a zero in a group that holds -0.0, since ranks ignore that sign.
func (a aggregation) surelySigned(values, result *engine.Expr) *engine.Expr {
	if !isFloat(a.Values.Dtype()) || a.input.LacksNegativeZero(values) {
		return result
	}
	negative := a.Aggregate(engine.NewAggregate("negative zero", column.Bool, updateZeros, func(seen *[2]bool, w *column.Writer) { w.Bool(seen[1]) }, values))
	return engine.Map2("surely signed", result, negative, func(x float64, negative bool) float64 {
		if x == 0 && negative {
			arena.Must(vm.Abstainf("whether a group's median or quantile is 0.0 or -0.0 is not known; add 0.0 to the column first"))
		}
		return x
	})
}

func (a aggregation) quantile() *Column {
	if a.Values.Dtype() == numpy.Float32 {
		return a.widely(aggregation.quantile)
	}
	if a.Values.Dtype() == numpy.Bool {
		a.unsupported()
	}
	e := a.numbers()
	n := a.Aggregate(engine.Count(e))
	place := engine.Map(fmt.Sprint("quantile place ", a.q), n, func(n int64) float64 { return a.q * float64(n-1) })
	rank := engine.Cast(place, column.Int64)
	low, high := a.Ranked(e, rank), a.Ranked(e, engine.Add(rank, intLiteral(a.t, 1)))
	fraction := engine.Subtract(place, engine.Cast(rank, column.Float64))
	between := engine.Add(low, engine.Multiply(engine.Subtract(high, low), fraction))
	return floats(a.surelySigned(e, engine.IfElse(engine.Compare(engine.Equal, fraction, floatLiteral(a.t, 0)), low, between)))
}

func (a aggregation) spread() *Column {
	if a.Values.Dtype() == numpy.Float32 {
		return a.ofSingles()
	}
	e := a.numbers()
	result := a.Aggregate(engine.Variance(e, int64(a.ddof)))
	if a.name == "sem" {
		result = engine.Divide(result, a.Aggregate(engine.Count(e)))
	}
	if a.name != "var" {
		result = engine.Map("square root", result, math.Sqrt)
	}
	return floats(result)
}

// pick takes one of each group's own values.
func (a aggregation) pick() *Column {
	if a.Values.Dtype() == numpy.Object {
		a.unsupported()
	}
	var aggregate *engine.Aggregate
	switch a.name {
	case "first":
		aggregate = engine.First(a.Values.Expr)
	case "last":
		aggregate = engine.Last(a.Values.Expr)
	default:
		aggregate = extremeOf(a.t, a.input, a.Values, a.name == "max")
	}
	return NewColumn(a.Values.Dtype(), a.Aggregate(aggregate))
}

func (a aggregation) truth() *Column {
	every := a.name == "all"
	return bools(a.Aggregate(extremeOf(a.t, a.input, bools(truths(a.t, a.input, a.Values, every)), !every)))
}

func (a aggregation) extremeLabel() *Column {
	if !isNumeric(a.Values.Dtype()) && !isTemporal(a.Values.Dtype()) {
		a.unsupported()
	}
	key, level := a.Values.key(a.t, a.input), a.Index.level(a.t)
	labels := NewColumn(level.Dtype(), a.Aggregate(atExtreme(key, level.Expr, a.name == "idxmax")))
	if anyTrue(a.t, a.groups.index.Rows, engine.Compare(engine.Equal, a.Aggregate(engine.Count(key)), intLiteral(a.t, 0))) {
		a.t.Raise(vm.ValueError, "%s with skipna=True encountered all NA values in a group.", a.name)
	}
	return labels
}
