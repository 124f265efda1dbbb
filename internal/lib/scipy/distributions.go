package scipy

import (
	"math"
	"strings"

	"gonum.org/v1/gonum/mathext"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// distribution is a continuous family, such as scipy.stats.norm.
type distribution struct {
	class vm.Type
	// shapes names its parameters besides loc and scale.
	shapes string
	// standard gives the law for loc 0 and scale 1.
	standard func(shapes []float64) law
}

// law is the two tails of a distribution. One without a cdf is symmetric about 0, and the others start there.
type law struct{ cdf, sf func(float64) float64 }

func (d *distribution) Type() *vm.Type { return &d.class }

func family(name, shapes string, standard func([]float64) law) distribution {
	return distribution{vm.Type{Module: "scipy.stats", Name: name, Vague: true}, shapes, standard}
}

var families = [...]distribution{
	family("norm", "", func([]float64) law { return law{sf: normalTail} }),
	family("t", "df, ", func(df []float64) law { return law{sf: studentTail(df[0])} }),
	family("chi2", "df, ", func(df []float64) law {
		return law{
			func(x float64) float64 { return mathext.GammaIncReg(df[0]/2, min(max(x, 0), 1e300)/2) },
			func(x float64) float64 { return chiSquaredTail(df[0], x) },
		}
	}),
	family("f", "dfn, dfd, ", func(df []float64) law {
		return law{
			func(x float64) float64 { return fisherTail(df[1], df[0], 1/max(x, 0)) },
			func(x float64) float64 { return fisherTail(df[0], df[1], x) },
		}
	}),
}

func (l law) below(x float64) float64 {
	if l.cdf == nil {
		return l.sf(-x)
	}
	return l.cdf(x)
}

// quantile is the point with probability lower below it and upper above it. It searches by the smaller, which has all its digits.
func (l law) quantile(lower, upper float64) float64 {
	switch {
	case !(lower >= 0 && upper >= 0):
		return math.NaN()
	case l.cdf == nil && lower == upper:
		return 0
	case l.cdf == nil && lower < upper:
		return -l.quantile(upper, lower)
	case upper == 0:
		return math.Inf(1)
	case upper <= lower:
		return firstPositive(func(x float64) bool { return l.sf(x) <= upper })
	}
	return firstPositive(func(x float64) bool { return l.cdf(x) >= lower })
}

// method defines a function of one number, given the law, loc and scale.
func (d *distribution) method(name, first string, f func(c call, l law, x, loc, scale float64) vm.Value) vm.Member {
	return function(name, first+", "+d.shapes+"loc=, scale=", nil, func(c call) vm.Value {
		var shapes []float64
		for shape := range strings.FieldsSeq(strings.ReplaceAll(d.shapes, ",", "")) {
			df := c.number(shape, 0)
			c.require(df >= 1 && df <= 1e12, "with these degrees of freedom")
			shapes = append(shapes, df)
		}
		x, loc, scale := c.number(first, 0), c.number("loc", 0), c.number("scale", 1)
		c.require(scale > 0 && !math.IsInf(scale, 0) && math.Abs(loc) < math.Inf(1), "with this loc or scale")
		if math.IsNaN(x) && name != "interval" {
			return numpy.NewFloat64(x)
		}
		return f(c, d.standard(shapes), x, loc, scale)
	})
}

func (c call) quantile(l law, lower, upper, loc, scale float64) vm.Value {
	least := min(lower, upper)
	c.require(!(least > 0 && least < 1e-100) && (lower == upper || !(math.Abs(lower-upper) < 1e-5)), "for this probability")
	return numpy.NewFloat64(float64(l.quantile(lower, upper)*scale) + loc)
}

func distributionClasses() (classes []vm.Class) {
	for i := range families {
		d := &families[i]
		classes = append(classes, vm.Class{Type: &d.class, Members: []vm.Member{
			d.method("cdf", "x", func(c call, l law, x, loc, scale float64) vm.Value { return c.probability(l.below((x - loc) / scale)) }),
			d.method("sf", "x", func(c call, l law, x, loc, scale float64) vm.Value { return c.probability(l.sf((x - loc) / scale)) }),
			d.method("ppf", "q", func(c call, l law, q, loc, scale float64) vm.Value { return c.quantile(l, q, 1-q, loc, scale) }),
			d.method("isf", "q", func(c call, l law, q, loc, scale float64) vm.Value { return c.quantile(l, 1-q, q, loc, scale) }),
			d.method("interval", "confidence", func(c call, l law, level, loc, scale float64) vm.Value {
				c.require(level >= 0 && level <= 1, "at this level")
				low, high := (1-level)/2, (1+level)/2
				return vm.Tuple{c.quantile(l, low, 1-low, loc, scale), c.quantile(l, high, 1-high, loc, scale)}
			}),
		}})
	}
	return classes
}

func distributions() (members []vm.Member) {
	for i := range families {
		members = append(members, vm.Member{Name: families[i].class.Name, Value: &families[i]})
	}
	return members
}
