package pandas

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// dateOffset is a DateOffset: some calendar months, and then a fixed time.
type dateOffset struct{ months, seconds int64 }

var dateOffsetType = class("DateOffset", nil)

func (dateOffset) Type() *vm.Type { return dateOffsetType }

func newDateOffset(c call, _ vm.Value) vm.Value {
	if len(c.keywordsOf("years months weeks days hours minutes")) == 0 {
		c.t.Abstain("DateOffset is supported with a length")
	}
	part := func(name string) int64 {
		n := c.integer(name, 0)
		if n != int(int32(n)) {
			c.unsupported(name)
		}
		return int64(n)
	}
	return dateOffset{12*part("years") + part("months"), 60 * (part("minutes") + 60*(part("hours")+24*(part("days")+7*part("weeks"))))}
}

func (o dateOffset) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if isCollection(other) || !reflected && op != vm.Add {
		return nil
	}
	return computeTimes(t, op, timestampOf(t, other), o)
}

// moved adds the offset so many times. A day past the end of a month becomes its last.
func (o dateOffset) moved(x tick, times int64) (int64, bool) {
	at := x.time()
	last := time.Date(at.Year(), at.Month()+time.Month(times*o.months)+1, 0, at.Hour(), at.Minute(), at.Second(), 0, time.UTC)
	seconds := last.Unix() - int64(max(last.Day()-at.Day(), 0))*secondsPerDay + times*o.seconds
	n, ok := scaled(seconds, x.dtype.unit().perSecond())
	return n + floorMod(x.n, x.dtype.unit().perSecond()), ok && seconds > -6e10 && seconds < 25e10
}

// timeRule is an operator on stored values, where a float is passed as its bits.
type timeRule struct {
	// left and right are the dtypes that the operands are converted to.
	left, right, result Dtype
	// apply reports false for a result out of range.
	apply func(x, y int64) (int64, bool)
}

// notATime is what a rule gives for NaT, as in pandas.
const notATime = math.MinInt64

func floatBits(x float64) int64    { return int64(math.Float64bits(x)) }
func bitsFloat(bits int64) float64 { return math.Float64frombits(uint64(bits)) }

func truncated(x float64) (int64, bool) {
	if math.IsNaN(x) {
		return notATime, true
	}
	return int64(x), math.Abs(x) < 1<<63
}

func sumRule(op vm.Op, left, right, result Dtype) timeRule {
	return timeRule{left, right, result, func(x, y int64) (int64, bool) {
		if op == vm.Sub {
			y = -y
		}
		return x + y, (x+y > x) == (y > 0) && x+y != notATime
	}}
}

// ruleFor finds what an operator does to values of two dtypes, of which one is temporal.
func ruleFor(t *vm.Thread, op vm.Op, a, b Dtype) timeRule {
	x, xTime := a.(temporal)
	y, yTime := b.(temporal)
	sums, u := op == vm.Add || op == vm.Sub, max(x.unit(), y.unit())
	switch xSpan, ySpan := inFamily(a, timedeltas), inFamily(b, timedeltas); {
	case xTime && x.family() != periods && ySpan && sums:
		return sumRule(op, x.in(u), y.in(u), x.in(u))
	case xSpan && yTime && y.isInstant() && op == vm.Add:
		return sumRule(op, x.in(u), y.in(u), y.in(u))
	case xTime && x.isInstant() && inFamily(b, x.family()) && op == vm.Sub:
		return sumRule(op, x.in(u), y.in(u), timedeltas.in(u))
	case inFamily(a, periods) && b == numpy.Int64 && sums:
		return sumRule(op, a, b, a)
	case xSpan && ySpan && op == vm.TrueDiv:
		return timeRule{x.in(u), y.in(u), numpy.Float64, func(x, y int64) (int64, bool) { return floatBits(float64(x) / float64(y)), y != 0 }}
	case xSpan && ySpan && op == vm.FloorDiv:
		return timeRule{x.in(u), y.in(u), numpy.Int64, func(x, y int64) (int64, bool) { return floorDiv(x, cmp.Or(y, 1)), y != 0 }}
	case ySpan && isNumber(a) && op == vm.Mul:
		r := ruleFor(t, op, b, a)
		return timeRule{r.right, r.left, r.result, func(x, y int64) (int64, bool) { return r.apply(y, x) }}
	case !xSpan || !isNumber(b) || b == numpy.Uint64:
	case op == vm.Mul && isInteger(b):
		return timeRule{a, numpy.Int64, a, scaled}
	case op == vm.Mul:
		return timeRule{a, numpy.Float64, a, func(x, y int64) (int64, bool) { return truncated(float64(x) * bitsFloat(y)) }}
	case op == vm.TrueDiv:
		// Beyond 2**53, pandas' scalars and arrays divide in different ways.
		return timeRule{a, numpy.Float64, a, func(x, y int64) (int64, bool) {
			n, ok := truncated(float64(x) / bitsFloat(y))
			return n, ok && bitsFloat(y) != 0 && max(x, -x) < 1<<53
		}}
	}
	panic(t.Abstain("%s is not supported between dtypes %s and %s", op, a, b))
}

func (o dateOffset) rule(t *vm.Thread, op vm.Op, a Dtype) timeRule {
	d, ok := a.(temporal)
	if !ok || !d.isInstant() || op != vm.Add && op != vm.Sub {
		t.Abstain("%s is not supported between dtype %s and a DateOffset", op, a)
	}
	times := int64(1)
	if op == vm.Sub {
		times = -1
	}
	return timeRule{a, nil, a, func(x, _ int64) (int64, bool) { return o.moved(tick{d, x}, times) }}
}

// computeTimes is "a op b" for two scalars.
func computeTimes(t *vm.Thread, op vm.Op, a, b vm.Value) vm.Value {
	var r timeRule
	var stored [2]int64
	if o, ok := b.(dateOffset); ok {
		r = o.rule(t, op, dtypeOf(a))
	} else {
		r = ruleFor(t, op, dtypeOf(a), dtypeOf(b))
	}
	if isMissing(a) || isMissing(b) {
		return NaT
	}
	for i, d := range []Dtype{r.left, r.right} {
		if v := []vm.Value{a, b}[i]; d == numpy.Float64 {
			stored[i] = floatBits(vm.ToFloat(t, v))
		} else if d != nil {
			stored[i] = filledWith(t, d, v).Int
		}
	}
	n, ok := r.apply(stored[0], stored[1])
	if !ok {
		t.Check(outOfRange())
	}
	return boxPlain(t, r.result, column.Scalar{Type: r.result.Physical(), Int: n, Float: bitsFloat(n)})
}

// on applies the rule to columns of its dtypes.
func (r timeRule) on(name string, a, b *engine.Expr) *engine.Expr {
	physical := r.result.Physical()
	return engine.MapRows(fmt.Sprint(name, r.left, r.right), physical, func(w *column.Writer, args []column.Vector, row int) {
		if args[0].Missing(row) || args[1].Missing(row) {
			w.Null()
			return
		}
		n, ok := r.apply(storedBits(&args[0], row), storedBits(&args[1], row))
		switch {
		case !ok:
			arena.Must(outOfRange())
		case physical == column.Float64:
			w.Float(bitsFloat(n))
		case n == notATime:
			w.Null()
		default:
			w.Int(n)
		}
	}, a, b)
}

func storedBits(v *column.Vector, row int) int64 {
	if v.Type == column.Float64 {
		return floatBits(v.Floats[row])
	}
	return v.Ints[row]
}

// combineTimes is combine where an operand is temporal.
func combineTimes(t *vm.Thread, rows *engine.Rows, op vm.Op, a, b operand) *Column {
	if isComparison(op) {
		return compareTimes(t, op, a, b)
	}
	if o, ok := b.value.(dateOffset); ok && a.column != nil {
		return NewColumn(a.dtype(), o.rule(t, op, a.dtype()).on(fmt.Sprint("offset ", op, o), a.column.Expr, intLiteral(t, 0)))
	}
	if a.value == NaT || b.value == NaT {
		t.Abstain("%s is not supported between a column and NaT", op)
	}
	r := ruleFor(t, op, a.dtype(), b.dtype())
	e := r.on(op.String(), NewColumn(a.dtype(), a.expr(t)).widened(t, r.left).Expr, NewColumn(b.dtype(), b.expr(t)).widened(t, r.right).Expr)
	if r.result == numpy.Int64 {
		return gapped(t, rows, r.result, e)
	}
	return NewColumn(r.result, e)
}

// compareTimes compares a column with a column or a value.
func compareTimes(t *vm.Thread, op vm.Op, a, b operand) *Column {
	d, isTime := a.dtype().(temporal)
	other := b.column
	if isTime && other == nil && isScalar(b.value) {
		x, ok := d.read(t, b.value)
		switch {
		case ok && d.comparesWith(x.dtype):
			other = filled(t, x)
		case b.value == NaT || op == vm.Eq || op == vm.Ne:
			return bools(boolLiteral(t, op == vm.Ne))
		case !isMissing(b.value) && d.family() != periods:
			t.Raise(vm.TypeError, "Invalid comparison between dtype=%s and %s", d, b.value.Type().Name)
		}
	}
	if other == nil || !isTime || !isTemporal(other.Dtype()) || !d.comparesWith(other.Dtype().(temporal)) {
		t.AbstainHint("convert both with pd.to_datetime", "%s is not supported between dtypes %s and %s", op, a.dtype(), b.dtype())
	}
	common := commonDtype(d, other.Dtype())
	return bools(engine.Compare(comparisons[op], a.column.widened(t, common).Expr, other.widened(t, common).Expr))
}

// tickNear is the time for a float that stands for ticks, which pandas truncates.
func tickNear(t *vm.Thread, d temporal, v vm.Value) vm.Value {
	n, ok := truncated(vm.ToFloat(t, v))
	if !ok {
		t.Check(outOfRange())
	}
	return d.Box(t, column.Scalar{Int: n, Null: n == notATime})
}

// ofTimes is sum, mean, median or std, which pandas computes in floats.
func (r reduction) ofTimes() vm.Value {
	t, d := r.t, r.dtype().(temporal)
	numbers := r
	numbers.Series = r.withValues(floats(engine.Cast(r.Values.Expr, column.Float64)))
	switch {
	case d.family() == periods:
	case r.name == "mean":
		sum := r.total(numbers.Values.Expr, castBlock)
		return tickNear(t, d, vm.Float(sum.Total/float64(sum.Present)))
	case r.name == "median":
		return tickNear(t, d, numbers.median())
	case r.name == "std":
		return tickNear(t, timedeltas.in(d.unit()), numbers.spread())
	case r.name == "sum" && d.family() == timedeltas:
		return tickNear(t, d, vm.Float(r.total(numbers.Values.Expr, castBlock).Total))
	case r.name == "sum":
		t.Raise(vm.TypeError, "'DatetimeArray' with dtype %s does not support operation 'sum'", d)
	}
	return t.Abstain("%s is not supported on dtype %s", r.name, d)
}

func quantilesOfTimes(t *vm.Thread, s *Series, qs []vm.Value) []vm.Value {
	d := s.Values.Dtype().(temporal)
	if d.family() == periods {
		t.Abstain("quantile is not supported on dtype %s", d)
	}
	ticks := newSeries(s.Index.filter(engine.Not(s.Values.missing())), ints(s.Values.Expr), s.Name)
	return mapped(quantiles(t, ticks, qs), func(v vm.Value) vm.Value { return tickNear(t, d, v) })
}

func describeTimes(t *vm.Thread, s *Series, qs, names []vm.Value) description {
	d := description{slices.Clone(names), describeNumbers(t, s, qs), numpy.Object}
	if !inFamily(s.Values.Dtype(), timedeltas) {
		std := findLabel(t, names, vm.Str("std"))
		d.names, d.values = slices.Delete(d.names, std, std+1), slices.Delete(d.values, std, std+1)
	}
	return d
}

// measured is a result by group that was computed in floats, in the dtype that it should have.
func (a aggregation) measured(e *engine.Expr) *Column {
	if d := a.Values.Dtype(); isTemporal(d) {
		return NewColumn(d, engine.Cast(e, column.Int64))
	}
	return floats(e)
}
