package scipy

import (
	"cmp"
	"errors"
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// sample is a column of floats. Unless it is to be discarded for a NaN, they are finite.
type sample struct {
	t      *vm.Thread
	rows   *engine.Rows
	values *engine.Expr
}

func (c call) array(v vm.Value, dimensions int) *numpy.Array {
	a := numpy.AsArray(c.t, v)
	if d := a.Dtype(); a.Ndim() != dimensions || !d.IsNumeric() || d == numpy.Float32 {
		c.t.AbstainHint("pass one column, converted with .astype(float)", "%s is not supported on an array of dtype %s with %d dimensions", c.Callee().Name, d, a.Ndim())
	}
	return a
}

func floatsOf(t *vm.Thread, o numpy.Operand) sample {
	return sample{t, o.Rows, numpy.Cast(t, o, numpy.Float64).Expr}
}

// raw is the elements of an argument, kept for the several passes to come.
func (c call) raw(v vm.Value) sample {
	s := floatsOf(c.t, c.array(v, 1).Flat(c.t))
	c.t.Check(s.rows.Keep(s.values))
	return s
}

// screen applies nan_policy to columns of the same rows. It reports false if a NaN makes the result NaN.
func (c call) screen(columns ...*sample) bool {
	rows, policy := columns[0].rows, c.choice("nan_policy", "propagate", "omit", "raise")
	for _, s := range columns {
		c.require(s.count(engine.Map("infinite", s.values, func(x float64) bool { return math.IsInf(x, 0) })) == 0, "on infinite values")
		switch missing := engine.IsMissing(s.values); {
		case s.count(missing) == 0:
		case policy == "propagate":
			return false
		case policy == "raise":
			c.t.Raise(vm.ValueError, "The input contains nan values")
		default:
			rows = rows.Filter(engine.Not(missing))
		}
	}
	for _, s := range columns {
		s.rows = rows
	}
	return true
}

// samples reads independent samples, and reports false if the result is NaN because one has a NaN or is empty.
func (c call) samples(values ...vm.Value) (samples []sample, defined bool) {
	defined = true
	for _, v := range values {
		s := c.raw(v)
		defined = c.screen(&s) && s.size() > 0 && defined
		samples = append(samples, s)
	}
	return samples, defined
}

// pair reads two samples of one length as columns of the same rows. Mismatch is scipy's message for other lengths, if known.
func (c call) pair(mismatch string) (x, y sample, defined bool) {
	t, a, b := c.t, c.array(c.At[0], 1), c.array(c.At[1], 1)
	x, y = floatsOf(t, a.Flat(t)), floatsOf(t, b.Flat(t))
	if x.rows != y.rows {
		t.Check(errors.Join(x.rows.Keep(x.values), y.rows.Keep(y.values)))
		if x.size() != y.size() {
			c.require(min(x.size(), y.size()) > 1, "on samples of different lengths")
			e := vm.NewException(vm.ValueError, "%s", cmp.Or(mismatch, "the samples have different lengths"))
			e.Inexact, e.Hint = mismatch == "", "drop the missing values of both columns together"
			t.Throw(e)
		}
		y = floatsOf(t, b.On(t, x.rows))
	}
	t.Check(x.rows.Keep(x.values, y.values))
	defined = c.screen(&x, &y)
	return x, y, defined
}

func (s sample) with(values *engine.Expr) sample { return sample{s.t, s.rows, values} }
func (s sample) literal(x float64) *engine.Expr  { return s.t.Engine().Literal(column.OfFloat(x)) }
func (s sample) minus(x float64) sample          { return s.with(engine.Subtract(s.values, s.literal(x))) }
func (s sample) times(other sample) sample       { return s.with(engine.Multiply(s.values, other.values)) }
func (s sample) centred() sample                 { return s.minus(s.mean()) }
func (s sample) mean() float64                   { return s.sum() / s.size() }
func (s sample) squares() float64                { return s.times(s).sum() }
func (s sample) array() *numpy.Array {
	return numpy.NewArray(numpy.Column(s.rows, numpy.Float64, s.values))
}

func (s sample) fold(aggregate *engine.Aggregate) column.Scalar {
	results, err := s.rows.Reduce(aggregate)
	s.t.Check(err)
	return results[0]
}

func (s sample) count(mask *engine.Expr) int64 { return s.fold(engine.IntSum(mask)).Int }

func (s sample) size() float64 {
	n, err := s.rows.Count()
	s.t.Check(err)
	return float64(n)
}

// sum adds in numpy's order, with 0 for NaN.
func (s sample) sum() float64 {
	sum, err := s.rows.PairwiseSum(s.values, engine.SumOrder{MissingAsZero: true})
	s.t.Check(err)
	return sum.Total
}

func (s sample) variance(ddof float64) float64 {
	n := s.size()
	return s.centred().squares() / n * (n / (n - ddof))
}

func (s sample) constant() bool {
	return s.fold(engine.Min(s.values)).Float == s.fold(engine.Max(s.values)).Float
}

// spread reports whether the deviations from the mean are more than its rounding error, and their powers stay finite.
func (s sample) spread() bool {
	deviation := math.Sqrt(s.variance(0))
	return deviation > 1e-11*math.Abs(s.mean()) && deviation > 1e-60 && deviation < 1e60
}

func (s sample) ranks() sample {
	return s.with(s.rows.Rank(nil, engine.SortKey{Expr: s.values}, engine.AverageRank))
}

func (s sample) numpy(name string, args ...vm.Value) vm.Value {
	return vm.Call(s.t, s.t.Library().Module("numpy").Member(name), append([]vm.Value{s.array()}, args...)...)
}
