package scipy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// products is the sums of the products of two samples' deviations.
type products struct{ n, xx, yy, xy float64 }

func (c call) products(x, y sample) products {
	c.require(x.size() > 2 && x.spread() && y.spread(), "on two values, or on values that are all nearly equal")
	dx, dy := x.centred(), y.centred()
	return products{x.size(), dx.squares(), dy.squares(), dx.times(dy).sum()}
}

// correlation returns the coefficient and its p-value, unless they depend on the order in which BLAS adds.
func (c call) correlation(s products) (r, p float64) {
	test := func(r float64) float64 {
		return pValue(c.alternative(), r*math.Sqrt((s.n-2)/((1-r)*(1+r))), studentTail(s.n-2))
	}
	r = c.clear(max(-1, min(1, s.xy/math.Sqrt(s.xx*s.yy))))
	p = test(r)
	c.require(math.Abs(test(r*(1-1e-15))-p) <= 1e-9*p, "on a correlation so near to perfect that the p-value depends on rounding")
	return r, p
}

func (c call) correlated(k *kind, x, y sample) vm.Value {
	r, p := c.correlation(c.products(x, y))
	return c.tested(k, r, p, numpy.NewFloat64(r))
}

func pearson(c call) vm.Value {
	x, y, defined := c.pair("`x` and `y` must be broadcastable.")
	if x.size() < 2 {
		c.t.Raise(vm.ValueError, "`x` and `y` must have length at least 2.")
	}
	if !defined || x.constant() || y.constant() {
		return pearsonResult.undefined()
	}
	return c.correlated(&pearsonResult, x, y)
}

func pointBiserial(c call) vm.Value {
	x, y, defined := c.pair("")
	if !defined || x.size() < 2 || x.constant() || y.constant() {
		return significanceResult.undefined()
	}
	return c.correlated(&significanceResult, x, y)
}

func spearman(c call) vm.Value {
	x, y, defined := c.pair("")
	if !defined {
		return significanceResult.of(slices.Repeat([]vm.Value{vm.Float(math.NaN())}, 3)...)
	}
	return c.correlated(&significanceResult, x.ranks(), y.ranks())
}

func regression(c call) vm.Value {
	x, y, defined := c.pair("")
	if !defined || x.size() < 2 {
		return regressionResult.undefined()
	}
	s := c.products(x, y)
	r, p := c.correlation(s)
	slope, box := s.xy/s.xx, numpy.NewFloat64
	intercept := y.mean() - slope*x.mean()
	c.require(1-r*r > 1e-6 && math.Abs(intercept) > 1e-6*math.Abs(y.mean()), "on a fit whose error or intercept is zero but for rounding")
	stderr := math.Sqrt((1 - r*r) * s.yy / s.xx / (s.n - 2))
	return regressionResult.of(box(slope), box(intercept), box(r), c.probability(p), box(stderr), box(stderr*math.Sqrt(s.xx/s.n+x.mean()*x.mean())))
}

func correlations() []vm.Member {
	return []vm.Member{
		function("pearsonr", "x, y, *, alternative=", &pearsonResult.Type, pearson),
		function("pointbiserialr", "x, y", &significanceResult.Type, pointBiserial),
		function("spearmanr", "a, b, axis=, nan_policy=, alternative=", &significanceResult.Type, spearman),
		function("linregress", "x, y, alternative=, *, nan_policy=", &regressionResult.Type, regression),
	}
}
