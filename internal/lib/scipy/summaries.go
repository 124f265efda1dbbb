package scipy

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// summary makes a function of one number from a sample of at least so many values, and NaN from fewer.
func summary(name, params string, fewest float64, f func(call, sample) float64) vm.Member {
	return function(name, params, nil, func(c call) vm.Value {
		samples, defined := c.samples(c.At[0])
		if !defined || samples[0].size() < fewest {
			return numpy.NewFloat64(math.NaN())
		}
		return numpy.NewFloat64(f(c, samples[0]))
	})
}

// shape is the skewness and the kurtosis, neither corrected for bias.
func (c call) shape(s sample) (skewness, kurtosis float64) {
	c.require(s.spread(), "on values that are all nearly equal")
	d := s.centred()
	squares := d.times(d)
	m2 := squares.mean()
	return squares.times(d).mean() / (m2 * math.Sqrt(m2)), squares.times(squares).mean() / (m2 * m2)
}

// clear abstains on a number that should be zero, and is only what rounding left of terms near 1.
func (c call) clear(x float64) float64 {
	c.require(!(math.Abs(x) < 1e-6), "when the result is zero but for rounding, whose digits depend on the processor")
	return x
}

func skew(c call, s sample) float64 {
	g, _ := c.shape(s)
	if n := s.size(); !c.flag("bias", true) && n > 2 {
		g *= math.Sqrt((n-1)*n) / (n - 2)
	}
	return c.clear(g)
}

func kurtosis(c call, s sample) float64 {
	_, b := c.shape(s)
	if n := s.size(); !c.flag("bias", true) && n > 3 {
		b = ((n*n-1)*b-3*(n-1)*(n-1))/((n-2)*(n-3)) + 3
	}
	if c.flag("fisher", true) {
		b -= 3
	}
	return c.clear(b)
}

// skewScore is D'Agostino's normal score for a skewness.
func skewScore(g, n float64) float64 {
	y := g * math.Sqrt((n+1)*(n+3)/(6*(n-2)))
	beta := 3 * (n*n + 27*n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
	w := math.Sqrt(2*(beta-1)) - 1
	return math.Asinh(y/math.Sqrt(2/(w-1))) / math.Sqrt(math.Log(w)/2)
}

// kurtosisScore is Anscombe and Glynn's normal score for a kurtosis.
func kurtosisScore(b, n float64) float64 {
	x := (b - 3*(n-1)/(n+1)) / math.Sqrt(24*n*(n-2)*(n-3)/((n+1)*(n+1)*(n+3)*(n+5)))
	skewness := 6 * (n*n - 5*n + 2) / ((n + 7) * (n + 9)) * math.Sqrt(6*(n+3)*(n+5)/(n*(n-2)*(n-3)))
	a := 6 + 8/skewness*(2/skewness+math.Sqrt(1+4/(skewness*skewness)))
	return (1 - 2/(9*a) - math.Cbrt((1-2/a)/(1+x*math.Sqrt(2/(a-4))))) / math.Sqrt(2/(9*a))
}

func normalTest(c call) vm.Value {
	samples, defined := c.samples(c.At[0])
	n := samples[0].size()
	if !defined || n < 8 {
		return normalResult.undefined()
	}
	g, b := c.shape(samples[0])
	x, y := skewScore(c.clear(g), n), kurtosisScore(b, n)
	return c.tested(&normalResult, x*x+y*y, chiSquaredTail(2, x*x+y*y))
}

func zScores(c call) vm.Value {
	t, ddof := c.t, c.number("ddof", 0)
	if a := numpy.AsArray(t, c.At[0]); a.Ndim() == 2 {
		return c.zScoresOfColumns(c.array(a, 2))
	}
	whole := c.raw(c.At[0])
	present := whole
	if !c.screen(&present) || present.size() == 0 {
		return whole.with(engine.Add(whole.values, whole.literal(math.NaN()))).array()
	}
	n := present.size()
	c.require(n > ddof && present.spread(), "on values that are all nearly equal")
	d := whole.minus(whole.sum() / n)
	return d.with(engine.Divide(d.values, d.literal(math.Sqrt(d.squares()/n*(n/(n-ddof)))))).array()
}

func (c call) zScoresOfColumns(a *numpy.Array) vm.Value {
	t := c.t
	c.require(c.choice("nan_policy", "propagate", "omit") == "propagate" && c.number("ddof", 0) == 0, "on several columns with ddof or nan_policy")
	down := func(name string) vm.Value {
		return vm.CallKeywords(t, vm.Attr(t, a, name), nil, []vm.Keyword{{Name: "axis", Value: vm.Int(0)}})
	}
	mean, deviation := down("mean"), down("std")
	means := vm.Collect(t, mean)
	for i, d := range vm.Collect(t, deviation) {
		c.require(!(vm.ToFloat(t, d) <= 1e-11*math.Abs(vm.ToFloat(t, means[i]))), "on values that are all nearly equal")
	}
	return vm.Binary(t, vm.TrueDiv, vm.Binary(t, vm.Sub, a, mean), deviation)
}

func summaries() []vm.Member {
	return []vm.Member{
		summary("skew", "a, axis=, bias=, nan_policy=", 1, skew),
		summary("kurtosis", "a, axis=, fisher=, bias=, nan_policy=", 1, kurtosis),
		summary("sem", "a, axis=, ddof=, nan_policy=", 2, func(c call, s sample) float64 {
			freedom := s.size() - c.number("ddof", 1)
			c.require(freedom > 0, "with this ddof")
			return math.Sqrt(s.centred().squares()/freedom) / math.Sqrt(s.size())
		}),
		summary("iqr", "x, *, nan_policy=", 1, func(c call, s sample) float64 {
			if numpy.AsArray(c.t, c.At[0]).Dtype() == numpy.Bool {
				c.t.AbstainHint("convert them to float first", "iqr is not supported on bools")
			}
			quartiles := vm.Collect(c.t, s.numpy("quantile", vm.NewList(vm.Float(0.25), vm.Float(0.75))))
			return vm.ToFloat(c.t, quartiles[1]) - vm.ToFloat(c.t, quartiles[0])
		}),
		function("zscore", "a, axis=, ddof=, nan_policy=", numpy.ArrayType, zScores),
		function("normaltest", "a, axis=, nan_policy=", &normalResult.Type, normalTest),
		function("shapiro", "x, *, nan_policy=", &shapiroResult.Type, shapiro),
	}
}
