// Package scipy is the audited part of scipy.stats. Samples are columns of the
// engine, so a test holds a few sums whatever their length.
//
// Statistics and p-values equal scipy's to within 1e-9, relative. Their last
// digits may differ, as scipy's own do between processors. Where rounding could
// change more than that, the function abstains.
package scipy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names of scipy.stats.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "scipy.stats", Members: slices.Concat(summaries(), correlations(), comparisons(), rankTests(), countTests(), distributions())}},
		Classes: append(resultClasses(), distributionClasses()...),
	}
}

// call gives a function its arguments by name.
type call struct {
	t *vm.Thread
	vm.Args
}

func function(name, params string, returns *vm.Type, f func(call) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		c := call{t, args}
		if axis := c.Named("axis"); axis != nil && axis != vm.Int(0) {
			c.unsupported("axis")
		}
		return f(c)
	}}
}

func (c call) place(name string) int            { return c.Callee().Signature().Index(name) }
func (c call) unsupported(name string) vm.Value { return c.Unsupported(c.t, c.place(name)) }

func (c call) flag(name string, fallback bool) bool { return c.Bool(c.t, c.place(name), fallback) }

// number is a real number, or the fallback if it was not passed.
func (c call) number(name string, fallback float64) float64 {
	v := c.Named(name)
	if v == nil {
		return fallback
	}
	o, ok := numpy.Constant(v)
	if !ok || o.Dtype == numpy.Float32 {
		c.unsupported(name)
	}
	return vm.ToFloat(c.t, v)
}

// choice is one of some words, of which the first is the default.
func (c call) choice(name string, words ...string) string {
	if c.Named(name) == nil {
		return words[0]
	}
	word := c.Str(c.t, c.place(name), "")
	if !slices.Contains(words, word) {
		c.unsupported(name)
	}
	return word
}

func (c call) alternative() string { return c.choice("alternative", "two-sided", "less", "greater") }

// require abstains unless a condition holds that the result depends on.
func (c call) require(holds bool, what string) {
	if !holds {
		c.t.Abstain("%s is not supported %s", c.Callee().Name, what)
	}
}

// probability boxes a p-value. Libraries underflow at different points.
func (c call) probability(p float64) vm.Value {
	c.require(!(p > 0 && p < 1e-305), "when the probability is at the limit of floats")
	return numpy.NewFloat64(p)
}

// pValue is that of a statistic whose distribution is symmetric about 0, with the upper tail sf.
func pValue(alternative string, statistic float64, sf func(float64) float64) float64 {
	switch alternative {
	case "less":
		return sf(-statistic)
	case "greater":
		return sf(statistic)
	}
	return 2 * sf(math.Abs(statistic))
}
