package scipy

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// student tests whether an estimate with a standard error differs from what is expected.
func (c call) student(estimate, expected, stderr float64, df vm.Value) vm.Value {
	alternative, l := c.alternative(), law{sf: studentTail(vm.ToFloat(c.t, df))}
	statistic := (estimate - expected) / stderr
	r := c.tested(&tTestResult, statistic, pValue(alternative, statistic, l.sf), df)
	if alternative == "two-sided" && stderr > 0 {
		r.interval = func(level float64) (low, high float64) {
			reach := l.quantile((1+level)/2, (1-level)/2) * stderr
			return estimate - reach, estimate + reach
		}
	}
	return r
}

func (c call) oneSample(s sample, expected float64) vm.Value {
	c.require(s.size() > 1, "on one value")
	return c.student(s.mean(), expected, math.Sqrt(s.variance(1)/s.size()), numpy.NewInt64(int64(s.size())-1))
}

func oneSampleTest(c call) vm.Value {
	samples, defined := c.samples(c.At[0])
	expected := c.number("popmean", 0)
	if c.require(math.Abs(expected) < math.Inf(1), "with this popmean"); !defined {
		return tTestResult.undefined()
	}
	return c.oneSample(samples[0], expected)
}

func pairedTest(c call) vm.Value {
	for _, v := range c.At[:2] {
		d := c.array(v, 1).Dtype()
		c.require(d == numpy.Int64 || d == numpy.Float64, "on dtype "+d.String())
	}
	x, y, defined := c.pair("")
	if !defined || x.size() == 0 {
		return tTestResult.undefined()
	}
	return c.oneSample(x.with(engine.Subtract(x.values, y.values)), 0)
}

func independentTest(c call) vm.Value {
	samples, defined := c.samples(c.At[0], c.At[1])
	if !defined {
		return tTestResult.undefined()
	}
	x, y := samples[0], samples[1]
	m, n := x.size(), y.size()
	c.require(m > 1 && n > 1 && x.variance(1)+y.variance(1) > 0, "on one value, or on two constant samples")
	df := m + n - 2
	variance := ((m-1)*x.variance(1) + (n-1)*y.variance(1)) / df * (1/m + 1/n)
	if !c.flag("equal_var", true) {
		a, b := x.variance(1)/m, y.variance(1)/n
		variance, df = a+b, (a+b)*(a+b)/(a*a/(m-1)+b*b/(n-1))
	}
	return c.student(x.mean()-y.mean(), 0, math.Sqrt(variance), numpy.NewFloat64(df))
}

// groups reads the samples of a test that takes any number of them.
func (c call) groups() ([]sample, bool) {
	c.require(len(c.Rest) > 1, "on fewer than two samples")
	return c.samples(c.Rest...)
}

// anova compares the variance between samples with that within them.
func (c call) anova(k *kind, samples []sample) vm.Value {
	var n, total, between, within float64
	for _, s := range samples {
		n, total, within = n+s.size(), total+s.sum(), within+s.centred().squares()
	}
	for _, s := range samples {
		shift := s.minus(total / n).sum()
		between += shift * shift / s.size()
	}
	groups, scale := float64(len(samples)), total*total/n
	c.require(n > groups && within > 1e-6*between && between > 1e-12*within && between > 1e-12*scale && !math.IsInf(within, 0), "when a variance is zero but for rounding")
	f := between / (groups - 1) / (within / (n - groups))
	return c.tested(k, f, fisherTail(groups-1, n-groups, f))
}

func oneWay(c call) vm.Value {
	samples, defined := c.groups()
	if !defined {
		return anovaResult.undefined()
	}
	return c.anova(&anovaResult, samples)
}

func levene(c call) vm.Value {
	samples, defined := c.groups()
	if !defined {
		return leveneResult.undefined()
	}
	for i, s := range samples {
		centre := vm.ToFloat(c.t, s.numpy(c.choice("center", "median", "mean")))
		samples[i] = s.with(engine.Map("magnitude", s.minus(centre).values, math.Abs))
	}
	return c.anova(&leveneResult, samples)
}

func comparisons() []vm.Member {
	return []vm.Member{
		function("ttest_1samp", "a, popmean, axis=, nan_policy=, alternative=", &tTestResult.Type, oneSampleTest),
		function("ttest_rel", "a, b, axis=, nan_policy=, alternative=", &tTestResult.Type, pairedTest),
		function("ttest_ind", "a, b, *, axis=, equal_var=, nan_policy=, alternative=", &tTestResult.Type, independentTest),
		function("f_oneway", "*samples, nan_policy=", &anovaResult.Type, oneWay),
		function("levene", "*samples, center=, nan_policy=", &leveneResult.Type, levene),
	}
}
