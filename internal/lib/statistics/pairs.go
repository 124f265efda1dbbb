package statistics

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/lib/collections"
	pymath "github.com/skilleffect/skilleffect/internal/lib/math"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// paired lists the statistics of two variables.
func paired() []vm.Member {
	return []vm.Member{
		{Name: "covariance", Params: "x, y, /", Returns: vm.FloatType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			s := scatterOf(t, a, "covariance")
			return vm.Float(s.xy / float64(s.count-1))
		}},
		{Name: "correlation", Params: "x, y, /", Returns: vm.FloatType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			s := scatterOf(t, a, "correlation")
			if s.xx*s.yy == 0 {
				t.Raise(statisticsError, "at least one of the inputs is constant")
			}
			return vm.Float(s.xy / math.Sqrt(s.xx*s.yy))
		}},
		{Name: "linear_regression", Params: "x, y, /", Call: func(t *vm.Thread, a vm.Args) vm.Value {
			s := scatterOf(t, a, "linear regression")
			if s.xx == 0 {
				t.Raise(statisticsError, "x is constant")
			}
			slope, class := s.xy/s.xx, collections.NamedTuple(t, "LinearRegression", []string{"slope", "intercept"}, nil)
			return vm.Call(t, class, vm.Float(slope), vm.Float(s.meanY-float64(slope*s.meanX)))
		}},
	}
}

// scatter holds the means of two variables, and the sums of products of their deviations.
type scatter struct {
	count                    int
	meanX, meanY, xx, xy, yy float64
}

func scatterOf(t *vm.Thread, a vm.Args, name string) scatter {
	s := scatter{count: vm.Len(t, a.At[0])}
	if vm.Len(t, a.At[1]) != s.count {
		t.Raise(statisticsError, "%s requires that both inputs have same number of data points", name)
	} else if s.count < 2 {
		t.Raise(statisticsError, "%s requires at least two data points", name)
	}
	sumX, _ := pymath.Fsum(t, a.At[0])
	sumY, _ := pymath.Fsum(t, a.At[1])
	s.meanX, s.meanY = sumX/float64(s.count), sumY/float64(s.count)
	number := func(v vm.Value) float64 {
		if !vm.IsCore(v) || !(math.Abs(vm.ToFloat(t, v)) < 1e70) {
			t.AbstainHint("convert the values with float(...), and drop missing ones", "the %s of %s is not supported", name, vm.Repr(t, v))
		}
		return vm.ToFloat(t, v)
	}
	var xx, xy, yy triple
	ys := vm.Iter(t, a.At[1])
	for v := range vm.Iterate(t, a.At[0]) {
		x, y := number(v)-s.meanX, number(ys.Next(t))-s.meanY
		xx.addProduct(x, x)
		xy.addProduct(x, y)
		yy.addProduct(y, y)
	}
	s.xx, s.xy, s.yy = xx.value(), xy.value(), yy.value()
	return s
}

// triple is the accumulator of math.sumprod, which has three times a float's precision.
type triple struct{ high, low, tiny float64 }

// exactSum returns a rounded sum and what the rounding lost.
func exactSum(a, b float64) (sum, lost float64) {
	sum = a + b
	taken := sum - a
	return sum, (a - (sum - taken)) + (b - taken)
}

func (s *triple) addProduct(x, y float64) {
	product := float64(x * y)
	high, carry := exactSum(s.high, product)
	low, lostFirst := exactSum(s.low, math.FMA(x, y, -product))
	low, lostSecond := exactSum(low, carry)
	*s = triple{high, low, s.tiny + lostFirst + lostSecond}
}

func (s *triple) value() float64 {
	sum, lost := exactSum(s.low, s.high)
	return s.tiny + lost + sum
}
