// Package libm computes elementary functions in extended precision and rounds
// once. glibc's results are correctly rounded in all but about one case in a
// thousand, while Go's often differ in the last bit and between architectures.
// Special values follow C99; callers raise Python's exceptions.
package libm

import "math"

// wide is the unevaluated sum hi + lo, which carries about 106 bits.
type wide struct{ hi, lo float64 }

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) wide {
	product := float64(a * b) // the conversion forbids fusing
	return wide{product, math.FMA(a, b, -product)}
}

func normal(hi, lo float64) wide {
	sum := hi + lo
	return wide{sum, lo - (sum - hi)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+(a.lo+b.lo))
}

func (a wide) plus(b float64) wide { return a.add(wide{hi: b}) }

func (a wide) mul(b wide) wide {
	product := exactProduct(a.hi, b.hi)
	return normal(product.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, product.lo)))
}

func (a wide) times(b float64) wide { return a.mul(wide{hi: b}) }

func (a wide) div(b wide) wide {
	quotient := a.hi / b.hi
	rest := math.FMA(-quotient, b.lo, math.FMA(-quotient, b.hi, a.hi)+a.lo)
	return normal(quotient, rest/b.hi)
}

func (a wide) over(b float64) wide { return a.div(wide{hi: b}) }

func (a wide) sqrt() wide {
	if a.hi == 0 {
		return a
	}
	root := math.Sqrt(a.hi)
	return normal(root, (math.FMA(-root, root, a.hi)+a.lo)/(2*root))
}

// scale rounds a × 2^exponent once, also where the result is subnormal.
func (a wide) scale(exponent int) float64 {
	result := math.Ldexp(a.hi, exponent)
	if math.Abs(result) >= 0x1p-1022 {
		return result
	}
	shift := math.Copysign(math.Ldexp(1, -1022-exponent), a.hi)
	return math.Ldexp(a.plus(shift).hi-shift, exponent)
}

// horner evaluates a polynomial, highest power first, alike on every architecture.
func horner(x float64, coefficients ...float64) float64 {
	sum := 0.0
	for _, c := range coefficients {
		sum = math.FMA(sum, x, c)
	}
	return sum
}

func ordinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }
