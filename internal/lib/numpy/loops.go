package numpy

import "math"

// These functions are numpy's inner loops for one element. Scalars call them
// directly, and kernels call them for each row.

func floorDivideInts(a, b int64) int64 {
	if b == 0 {
		return 0
	}
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

func remainderInts(a, b int64) int64 {
	if b == 0 {
		return 0
	}
	if rest := a % b; rest != 0 && (rest < 0) != (b < 0) {
		return rest + b
	}
	return a % b
}

func floorDivideUints(a, b uint64) uint64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func remainderUints(a, b uint64) uint64 {
	if b == 0 {
		return 0
	}
	return a % b
}

func powerInts(base, exponent int64) int64 {
	result := int64(1)
	for e := uint64(exponent); e != 0; e >>= 1 {
		if e&1 != 0 {
			result *= base
		}
		base *= base
	}
	return result
}

// divmod rounds each step in T, so float32 gives what numpy's own loop does.
func divmod[T float32 | float64](a, b T) (quotient, rest T) {
	rest = T(math.Mod(float64(a), float64(b)))
	if b == 0 {
		return a / b, rest
	}
	exact := (a - rest) / b
	if rest == 0 {
		rest = T(math.Copysign(0, float64(b)))
	} else if (b < 0) != (rest < 0) {
		rest += b
		exact--
	}
	if exact == 0 {
		return T(math.Copysign(0, float64(a/b))), rest
	}
	quotient = T(math.Floor(float64(exact)))
	if exact-quotient > 0.5 {
		quotient++
	}
	return quotient, rest
}

// maximum and minimum pass on NaN, and of equal zeros return the second.
func maximum(a, b float64) float64 {
	if a > b || math.IsNaN(a) {
		return a
	}
	return b
}

func minimum(a, b float64) float64 {
	if a < b || math.IsNaN(a) {
		return a
	}
	return b
}

func sign(x float64) float64 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	case x == 0:
		return 0
	}
	return x
}

// truncate converts as x86-64 does, where what is out of range becomes the least integer.
func truncate(x float64, to Dtype) int64 {
	switch {
	case to == Uint64 && x >= 1<<64:
		return 0
	case to == Uint64 && x >= 1<<63:
		return int64(uint64(x))
	case to.Size() < 4 || to == Int32:
		if !(x > -(1<<31)-1 && x < 1<<31) {
			return to.wrap(math.MinInt32)
		}
	case !(x >= -(1<<63) && x < 1<<63):
		return to.wrap(math.MinInt64)
	}
	return to.wrap(int64(x))
}

// powerOfTen multiplies its way past 1e9 as numpy.round does, errors included.
func powerOfTen(n int) float64 {
	power := 1.0
	for range min(n, 400) {
		power *= 10
	}
	return power
}
