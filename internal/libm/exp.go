package libm

import (
	"math"
	"sync"
)

var ln2 = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}

// steps is the number of table entries for each doubling.
const steps = 128

// powers holds 2^(i/steps).
var powers = sync.OnceValue(func() *[steps]wide {
	root := wide{hi: 2}
	for n := steps; n > 1; n /= 2 {
		root = root.sqrt()
	}
	table := &[steps]wide{{hi: 1}}
	for i := 1; i < steps; i++ {
		table[i] = table[i-1].mul(root)
	}
	return table
})

// logarithms holds log(1/2 + i/steps).
var logarithms = sync.OnceValue(func() *[steps]wide {
	table := new([steps]wide)
	for i := range table {
		table[i] = logSeries(0.5 + float64(i)/steps)
	}
	return table
})

// logSeries is log(c) in full precision, for a c of few bits near 1.
func logSeries(c float64) (sum wide) {
	r := wide{hi: c - 1}.over(c + 1)
	square, term := r.mul(r), r.times(2)
	for n := 1.0; math.Abs(term.hi) > 0x1p-100; n += 2 {
		sum, term = sum.add(term.over(n)), term.mul(square)
	}
	return sum
}

// logWide is log(x) to about 70 bits, for a finite positive x.
func logWide(x float64) wide {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = m+m, exponent-1
	}
	i := int(math.FMA(m, steps, 0.5))
	c := float64(i) / steps
	r := wide{hi: m - c}.div(exactSum(m, c)) // log(m/c) = 2 atanh(r)
	square := r.hi * r.hi
	tail := float64(r.hi * square * horner(square, 2.0/7, 2.0/5, 2.0/3))
	near := normal(r.hi+r.hi, r.lo+r.lo+tail).add(logarithms()[i-steps/2])
	return ln2.times(float64(exponent)).add(near)
}

// expWide is exp(x) as a fraction of about 70 bits and a power of two.
func expWide(x wide) (wide, int) {
	k := math.RoundToEven(x.hi * (steps / math.Ln2))
	r := x.add(ln2.times(-k / steps))
	tail := float64(r.hi * r.hi * horner(r.hi, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5))
	entry := powers()[int(k)&(steps-1)]
	return entry.add(entry.mul(r.plus(tail))), int(k) >> 7
}

// saturated is the size of argument past which exp overflows or is zero.
const saturated = 746

// Log is the natural logarithm.
func Log(x float64) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log(x)
	}
	return logWide(x).hi
}

// Log2 is the binary logarithm.
func Log2(x float64) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log(x)
	}
	return logWide(x).div(ln2).hi
}

// Log10 is the decimal logarithm. glibc rounds the steps of its formula one by
// one, so this does too.
func Log10(x float64) float64 {
	if x < 0 || !ordinary(x) {
		return math.Log(x)
	}
	const log2High, log2Low = 0x1.34413509f6p-2, 0x1.9fef311f12b36p-42
	m, exponent := math.Frexp(x)
	if exponent > 0 {
		m, exponent = m+m, exponent-1
	}
	k := float64(exponent)
	return float64(k*log2Low) + float64(math.Log10E*Log(m)) + float64(k*log2High)
}

// Log1p is log(1 + x).
func Log1p(x float64) float64 {
	if x <= -1 || !ordinary(x) || math.Abs(x) < 0x1p-54 {
		return math.Log1p(x)
	}
	sum := exactSum(1, x)
	rest := wide{hi: sum.lo}.over(sum.hi)
	return logWide(sum.hi).add(rest).plus(-float64(rest.hi * rest.hi / 2)).hi
}

// Expm1 is e**x - 1.
func Expm1(x float64) float64 {
	switch size := math.Abs(x); {
	case x > 80:
		return Exp(x)
	case !ordinary(x) || size > 80:
		return math.Expm1(x)
	case size < 0x1p-20:
		return x + float64(x*x*horner(x, 1.0/24, 1.0/6, 0.5))
	}
	fraction, exponent := expWide(wide{hi: x})
	return fraction.times(math.Ldexp(1, exponent)).plus(-1).hi
}

// Tanh is the hyperbolic tangent, by glibc's steps.
func Tanh(x float64) float64 {
	size := math.Abs(x)
	switch {
	case !ordinary(x) || size >= 22:
		return math.Tanh(x)
	case size >= 1:
		return math.Copysign(1-2/(Expm1(2*size)+2), x)
	}
	e := Expm1(-2 * size)
	return math.Copysign(e/(e+2), x)
}

// Hypot is the Euclidean norm.
func Hypot(coordinates ...float64) float64 {
	largest := 0.0
	for _, x := range coordinates {
		largest = math.Max(largest, math.Abs(x)) // infinity wins over NaN
	}
	if !ordinary(largest) {
		return largest
	}
	_, exponent := math.Frexp(largest)
	var sum wide
	for _, x := range coordinates {
		x = math.Ldexp(x, -exponent)
		sum = sum.add(exactProduct(x, x))
	}
	return sum.sqrt().scale(exponent)
}
