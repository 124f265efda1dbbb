package math

import (
	"math"
	"math/big"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// exactBits holds any sum of floats without rounding.
const exactBits = 2200

// Fsum is math.fsum, with the number of terms.
func Fsum(t *vm.Thread, iterable vm.Value) (total float64, count int) {
	sum, spare, term := new(big.Float).SetPrec(exactBits), new(big.Float).SetPrec(exactBits), new(big.Float)
	var infinities, nans float64
	for v := range vm.IterateUnordered(t, iterable) {
		switch x := vm.ToFloat(t, v); {
		case math.IsNaN(x):
			nans += x
		case math.IsInf(x, 0):
			infinities += x
		case math.Abs(x) > 0x1p960:
			t.Abstain("a sum that could overflow on its way is not supported")
		default:
			sum, spare = spare.Add(sum, term.SetFloat64(x)), sum
		}
		count++
	}
	if math.IsNaN(infinities) {
		t.Raise(vm.ValueError, "-inf + inf in fsum")
	}
	total, _ = sum.Float64()
	return total + infinities + nans, count
}

// maxFactors keeps one product, which cannot be interrupted, short.
const maxFactors = 20000

func integerFunctions() []vm.Member {
	lcm := func(x, y *big.Int) *big.Int {
		if x.Sign() == 0 || y.Sign() == 0 {
			return new(big.Int)
		}
		n := new(big.Int).Quo(x, gcd(x, y))
		return n.Abs(n.Mul(n, y))
	}
	return []vm.Member{
		folding("gcd", 0, gcd), folding("lcm", 1, lcm),
		{Name: "isqrt", Params: "n, /", Returns: vm.IntType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			n := integer(t, a.At[0])
			if n.Sign() < 0 {
				t.Raise(vm.ValueError, "isqrt() argument must be nonnegative")
			}
			return vm.NewBigInt(new(big.Int).Sqrt(n))
		}},
		{Name: "factorial", Params: "n, /", Returns: vm.IntType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			n := natural(t, a.At[0], "factorial() not defined for negative values")
			return vm.NewBigInt(falling(t, n, n))
		}},
		choosing("perm", false), choosing("comb", true),
	}
}

func gcd(x, y *big.Int) *big.Int { return new(big.Int).GCD(nil, nil, x, y) }

func integer(t *vm.Thread, v vm.Value) *big.Int {
	n := vm.AsIndex(t, v)
	if n == nil {
		vm.ToIndex(t, v) // raises
	}
	return vm.ToBig(n)
}

func natural(t *vm.Thread, v vm.Value, complaint string) int64 {
	n := vm.ToIndex(t, v)
	if n < 0 {
		t.Raise(vm.ValueError, "%s", complaint)
	}
	return int64(n)
}

func folding(name string, start int64, combine func(x, y *big.Int) *big.Int) vm.Member {
	return vm.Member{Name: name, Params: "*integers", Returns: vm.IntType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		result := big.NewInt(start)
		for v := range vm.Iterate(t, vm.Tuple(a.Rest)) {
			result = combine(result, integer(t, v))
		}
		return vm.NewBigInt(result)
	}}
}

// falling is the product of k integers from n downwards.
func falling(t *vm.Thread, n, k int64) *big.Int {
	if k > maxFactors {
		t.Abstain("a product of more than %d factors is not supported", maxFactors)
	}
	if k == 0 {
		return big.NewInt(1)
	}
	return new(big.Int).MulRange(n-k+1, n)
}

func choosing(name string, unordered bool) vm.Member {
	return vm.Member{Name: name, Params: "n, k, /", Returns: vm.IntType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		if a.At[1] == vm.None {
			a.Unsupported(t, 1)
		}
		n, k := natural(t, a.At[0], "n must be a non-negative integer"), natural(t, a.At[1], "k must be a non-negative integer")
		switch {
		case k > n:
			return vm.Int(0)
		case !unordered:
			return vm.NewBigInt(falling(t, n, k))
		}
		k = min(k, n-k)
		return vm.NewBigInt(new(big.Int).Quo(falling(t, n, k), falling(t, k, k)))
	}}
}
