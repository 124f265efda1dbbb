package libm

import "math"

// The leading parts of π/2. With what is left they give it to 159 bits.
const (
	halfPi1 = 0x1.921fb54442d18p0
	halfPi2 = 0x1.1a62633145c07p-54
	halfPi3 = math.Pi/2 - halfPi1 - halfPi2
)

// reducible bounds the angles that those parts reduce accurately. Larger ones
// are left to package math, and may be off in the last bits.
const reducible = 0x1p40

func sinCos(x float64) (sin, cos wide) {
	k := math.RoundToEven(x * (2 / math.Pi))
	r := exactProduct(-k, halfPi1).plus(x).add(exactProduct(-k, halfPi2)).plus(float64(-k * halfPi3))
	square, term := r.mul(r).neg(), r
	for n := 2.0; math.Abs(term.hi) > math.Abs(r.hi)*0x1p-75; n += 2 {
		sin, term = sin.add(term), term.mul(square).over(n*(n+1))
	}
	cos = sin.mul(sin).neg().plus(1).sqrt()
	for range int64(k) & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
}

func angle(x float64) bool { return math.Abs(x) > 0x1p-30 && math.Abs(x) < reducible }

// Sin is the sine.
func Sin(x float64) float64 {
	if !angle(x) {
		return math.Sin(x)
	}
	sin, _ := sinCos(x)
	return sin.hi
}

// Cos is the cosine.
func Cos(x float64) float64 {
	if !angle(x) {
		return math.Cos(x)
	}
	_, cos := sinCos(x)
	return cos.hi
}

// Tan is the tangent.
func Tan(x float64) float64 {
	if !angle(x) {
		return math.Tan(x)
	}
	sin, cos := sinCos(x)
	return sin.div(cos).hi
}

// arctangent improves Go's estimate by one Newton step.
func arctangent(y, x wide) float64 {
	estimate := math.Atan2(y.hi, x.hi)
	if !ordinary(x.hi) || !ordinary(y.hi) || !angle(estimate) {
		return estimate
	}
	_, exponent := math.Frexp(max(math.Abs(x.hi), math.Abs(y.hi)))
	x = wide{math.Ldexp(x.hi, -exponent), math.Ldexp(x.lo, -exponent)}
	y = wide{math.Ldexp(y.hi, -exponent), math.Ldexp(y.lo, -exponent)}
	sin, cos := sinCos(estimate)
	return estimate + y.mul(cos).add(x.mul(sin).neg()).hi/x.mul(cos).add(y.mul(sin)).hi
}

// Atan2 is the angle of the point (x, y).
func Atan2(y, x float64) float64 { return arctangent(wide{hi: y}, wide{hi: x}) }

// Atan is the inverse tangent.
func Atan(x float64) float64 { return Atan2(x, 1) }

// Asin is the inverse sine.
func Asin(x float64) float64 { return arctangent(wide{hi: x}, otherLeg(x)) }

// Acos is the inverse cosine.
func Acos(x float64) float64 { return arctangent(otherLeg(x), wide{hi: x}) }

func otherLeg(x float64) wide { return exactSum(1, -x).mul(exactSum(1, x)).sqrt() }
