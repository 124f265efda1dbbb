// Package statistics is the vocabulary of Python's statistics module, for ints
// and floats. Like CPython it sums exactly and rounds once, in one pass.
package statistics

import (
	"cmp"
	"math"
	"math/big"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	pymath "github.com/skilleffect/skilleffect/internal/lib/math"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var statisticsError = &vm.Type{Module: "statistics", Name: "StatisticsError", Base: vm.ValueError}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "statistics", Members: append(paired(), []vm.Member{
		{Name: "StatisticsError", Value: statisticsError},
		{Name: "mean", Params: "data", Call: func(t *vm.Thread, a vm.Args) vm.Value {
			m := measure(t, a.At[0], false)
			if m.count == 0 {
				t.Raise(statisticsError, "mean requires at least one data point")
			}
			return m.convert(t, new(big.Rat).Quo(exact(m.sum), big.NewRat(m.count, 1)))
		}},
		{Name: "fmean", Params: "data", Returns: vm.FloatType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			total, count := pymath.Fsum(t, a.At[0])
			if count == 0 {
				t.Raise(statisticsError, "fmean requires at least one data point")
			}
			return vm.Float(total / float64(count))
		}},
		spread("variance", 1, false), spread("pvariance", 0, false), spread("stdev", 1, true), spread("pstdev", 0, true),
		middle("median_low", func(_ *vm.Thread, low, _ vm.Value) vm.Value { return low }),
		middle("median_high", func(_ *vm.Thread, _, high vm.Value) vm.Value { return high }),
		middle("median", func(t *vm.Thread, low, high vm.Value) vm.Value {
			return vm.Binary(t, vm.TrueDiv, vm.Binary(t, vm.Add, low, high), vm.Int(2))
		}),
		{Name: "multimode", Params: "data", Returns: vm.ListType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return vm.NewList(modes(t, a.At[0])...) }},
		{Name: "mode", Params: "data", Call: func(t *vm.Thread, a vm.Args) vm.Value {
			found := modes(t, a.At[0])
			if len(found) == 0 {
				t.Raise(statisticsError, "no mode for empty data")
			}
			return found[0]
		}},
		{Name: "quantiles", Params: "data, *, n=, method=", Returns: vm.ListType, Call: quantiles},
	}...)}}}
}

// exactBits holds any sum of squares of floats without rounding.
const exactBits = 4400

type moments struct {
	count        int64
	sum, squares *big.Float
	// class is that of a result that is not an int: float, or numpy.float64.
	class *vm.Type
}

func wide() *big.Float { return new(big.Float).SetPrec(exactBits) }

func exact(f *big.Float) *big.Rat {
	r, _ := f.Rat(nil)
	return r
}

func measure(t *vm.Thread, data vm.Value, withSquares bool) moments {
	m, term, square, spare := moments{sum: wide(), squares: wide()}, wide(), wide(), wide()
	for v := range vm.IterateUnordered(t, data) {
		if !vm.IsCore(v) && v.Type().Module != "numpy" {
			t.Abstain("statistics of a %s are not supported", v.Type().Name)
		}
		switch x := vm.Plain(v).(type) {
		case vm.Int, vm.Bool:
			term.SetInt64(int64(vm.ToIndex(t, x)))
		case vm.Float:
			if !(math.Abs(float64(x)) <= math.MaxFloat64) {
				t.AbstainHint("drop missing values first", "statistics of %v are not supported", x)
			}
			term.SetFloat64(float64(x))
			if m.class == nil || m.class == vm.FloatType {
				m.class = v.Type()
			}
		default:
			t.AbstainHint("convert the values with float(...)", "statistics of this value of type %s are not supported", v.Type().Name)
		}
		m.count++
		if m.sum, spare = spare.Add(m.sum, term), m.sum; withSquares {
			m.squares, spare = spare.Add(m.squares, square.Mul(term, term)), m.squares
		}
	}
	return m
}

// convert gives an int for ints whose result is whole, and otherwise a float.
func (m moments) convert(t *vm.Thread, r *big.Rat) vm.Value {
	if m.class == nil && r.IsInt() {
		return vm.NewBigInt(r.Num())
	}
	f, _ := r.Float64()
	return vm.Call(t, cmp.Or(m.class, vm.FloatType), inRange(t, f))
}

func inRange(t *vm.Thread, f float64) vm.Value {
	if math.IsInf(f, 0) {
		t.RaiseInexact(vm.OverflowError, "the result is too large for a float")
	}
	return vm.Float(f)
}

func spread(name string, lost int64, root bool) vm.Member {
	return vm.Member{Name: name, Params: "data", Call: func(t *vm.Thread, a vm.Args) vm.Value {
		m := measure(t, a.At[0], true)
		if m.count <= lost {
			t.Raise(statisticsError, "%s requires at least %s", name, []string{"one data point", "two data points"}[lost])
		}
		sum := exact(m.sum)
		variance := new(big.Rat).Sub(exact(m.squares), sum.Quo(sum.Mul(sum, sum), big.NewRat(m.count, 1)))
		if variance.Quo(variance, big.NewRat(m.count-lost, 1)); !root {
			return m.convert(t, variance)
		}
		deviation, _ := wide().Sqrt(wide().SetRat(variance)).Float64()
		return inRange(t, deviation)
	}}
}

func middle(name string, between func(t *vm.Thread, low, high vm.Value) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: "data", Call: func(t *vm.Thread, a vm.Args) vm.Value {
		data := builtins.SortedList(t, a.At[0], nil, false)
		if data.Len() == 0 {
			t.Raise(statisticsError, "no median for empty data")
		}
		if data.Len()%2 == 1 {
			return data.At(t, data.Len()/2)
		}
		return between(t, data.At(t, data.Len()/2-1), data.At(t, data.Len()/2))
	}}
}

// modes lists the most common values, in order of first appearance.
func modes(t *vm.Thread, data vm.Value) (found []vm.Value) {
	var counts vm.Dict
	var most vm.Int
	for v := range vm.Iterate(t, data) {
		n, _ := counts.Get(t, v).(vm.Int)
		counts.Set(t, v, n+1)
		most = max(most, n+1)
	}
	for v, n := range counts.All() {
		if n == most {
			found = append(found, v)
		}
	}
	return found
}

func quantiles(t *vm.Thread, a vm.Args) vm.Value {
	n, method := a.Int(t, 1, 4), a.Str(t, 2, "exclusive")
	if n < 1 || n > math.MaxInt32 {
		a.Unsupported(t, 1)
	}
	if method != "exclusive" && method != "inclusive" {
		a.Unsupported(t, 2)
	}
	data, cuts := builtins.SortedList(t, a.At[0], nil, false), vm.NewList()
	if data.Len() < 2 {
		t.Raise(statisticsError, "must have at least two data points")
	}
	for i := 1; i < n; i++ {
		position := i*(data.Len()-1) + n
		if method == "exclusive" {
			position = i * (data.Len() + 1)
		}
		above := min(max(position/n, 1), data.Len()-1)
		weight := position - above*n
		sum := vm.Binary(t, vm.Add, vm.Binary(t, vm.Mul, data.At(t, above-1), vm.Int(n-weight)), vm.Binary(t, vm.Mul, data.At(t, above), vm.Int(weight)))
		cuts.Append(t, vm.Binary(t, vm.TrueDiv, sum, vm.Int(n)))
	}
	return cuts
}
