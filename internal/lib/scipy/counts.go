package scipy

import (
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func (c call) requireCounts(s sample) {
	c.require(c.screen(&s) && s.size() > 0 && s.fold(engine.Min(s.values)).Float >= 0, "on counts that are absent, missing or negative")
}

// chiSquared is Pearson's sum over differences from the expected counts.
func chiSquared(difference, expected sample) float64 {
	return difference.with(engine.Divide(difference.times(difference).values, expected.values)).sum()
}

func contingency(c call) vm.Value {
	t, table := c.t, c.array(c.At[0], 2)
	height, width := table.Shape(t)[0], table.Shape(t)[1]
	if height*width == 0 {
		t.Raise(vm.ValueError, "No data; `observed` has size 0.")
	}
	observed := floatsOf(t, table.Flat(t))
	t.Check(observed.rows.Keep(observed.values))
	c.requireCounts(observed)
	margin := func(name string, line func(cell int64) int64) sample {
		g := observed.rows.GroupBy(engine.Map(fmt.Sprint(name, width), observed.rows.Position(), line))
		return observed.with(g.Broadcast(g.Aggregate(engine.KahanSum(observed.values))))
	}
	expected := margin("row of ", func(cell int64) int64 { return cell / width }).times(margin("column of ", func(cell int64) int64 { return cell % width }))
	c.require(observed.sum() > 0, "on a table of zeros")
	expected.values = engine.Divide(expected.values, expected.literal(observed.sum()))
	if expected.fold(engine.Min(expected.values)).Float == 0 {
		t.RaiseInexact(vm.ValueError, "The internally computed table of expected frequencies has a zero element")
	}
	df, frequencies := (height-1)*(width-1), numpy.NewShaped(numpy.Column(expected.rows, numpy.Float64, expected.values), height, width)
	if df == 0 {
		return contingencyResult.of(vm.Float(0), vm.Float(1), vm.Int(0), frequencies)
	}
	if df == 1 && c.flag("correction", true) {
		observed.values = engine.Map2("Yates' correction", observed.values, expected.values, func(o, e float64) float64 { return o + max(-0.5, min(0.5, e-o)) })
	}
	statistic := chiSquared(observed.with(engine.Subtract(observed.values, expected.values)), expected)
	return c.tested(&contingencyResult, statistic, chiSquaredTail(float64(df), statistic), vm.Int(df), frequencies)
}

// frequencies reads the first argument, and the second on the same rows if it was passed.
func (c call) frequencies() (first, second sample) {
	if !c.Has(1) {
		first = c.raw(c.At[0])
		c.requireCounts(first)
		return first, second
	}
	first, second, _ = c.pair("")
	c.requireCounts(first)
	c.requireCounts(second)
	return first, second
}

func goodnessOfFit(c call) vm.Value {
	observed, expected := c.frequencies()
	if expected.values == nil {
		expected = observed.with(observed.literal(observed.mean()))
	}
	df := observed.size() - 1 - c.number("ddof", 0)
	c.require(df > 0 && expected.fold(engine.Min(expected.values)).Float > 0, "without degrees of freedom, or when an expected count is zero")
	if a, b := observed.sum(), expected.sum(); math.Abs(a-b)/min(a, b) > 0x1p-26 {
		c.t.RaiseInexact(vm.ValueError, "the sum of the observed frequencies must agree with the sum of the expected frequencies")
	}
	statistic := chiSquared(observed.with(engine.Subtract(observed.values, expected.values)), expected)
	return c.tested(&divergenceResult, statistic, chiSquaredTail(df, statistic))
}

func entropy(c call) vm.Value {
	p, q := c.frequencies()
	shares := func(s sample) *engine.Expr {
		c.require(s.sum() > 0, "on zeros alone")
		return engine.Divide(s.values, s.literal(s.sum()))
	}
	sign, against := -1.0, p.literal(1)
	if q.values != nil {
		sign, against = 1, shares(q)
	}
	total := sign * p.with(engine.Map2("relative entropy", shares(p), against, func(p, q float64) float64 {
		if p == 0 {
			return 0
		}
		return p * libm.Log(p/q)
	})).sum()
	if c.clear(total); c.Has(2) {
		base := c.number("base", 0)
		c.require(base > 1, "with this base")
		total /= libm.Log(base)
	}
	return numpy.NewFloat64(total)
}

func countTests() []vm.Member {
	return []vm.Member{
		function("chi2_contingency", "observed, correction=", &contingencyResult.Type, contingency),
		function("chisquare", "f_obs, f_exp=, ddof=", &divergenceResult.Type, goodnessOfFit),
		function("entropy", "pk, qk=, base=", nil, entropy),
	}
}
