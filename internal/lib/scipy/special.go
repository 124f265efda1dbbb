package scipy

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// betaTail is the regularised incomplete beta function at x, where y is 1 - x.
//
// gonum's takes x alone and subtracts log-gammas, which leaves too few digits
// once a sample has a million values. This is DiDonato and Morris's continued
// fraction, in which nothing cancels.
func betaTail(a, b, x, y float64) float64 {
	lambda := a*y - b*x
	switch {
	case math.IsNaN(lambda):
		return lambda
	case x == 0:
		return 0
	case lambda < 0:
		return 1 - betaTail(b, a, y, x)
	}
	fraction := a * (lambda + 1) / (a + 1)
	upper, lower := fraction, 0.0
	for m := 1.0; m < 1e6; m++ {
		width := a + 2*m - 1
		numerator := (a + m - 1) * (a + b + m - 1) * m * (b - m) * x * x / (width * width)
		denominator := m + m*(b-m)*x/width + (a+m)*(lambda+1+m*(1+y))/(width+2)
		upper, lower = denominator+numerator/upper, 1/(denominator+numerator*lower)
		if fraction *= upper * lower; math.Abs(upper*lower-1) < 4e-16 {
			break
		}
	}
	return math.Exp(a*logOf(x, y) + b*logOf(y, x) - logBeta(max(a, b), min(a, b)) - math.Log(fraction))
}

// logOf is log(x), taken from 1 - x where that has more digits.
func logOf(x, complement float64) float64 {
	if x > 0.5 {
		return math.Log1p(-complement)
	}
	return math.Log(x)
}

// logBeta takes a >= b. For a large a, it subtracts Stirling's series term by term.
func logBeta(a, b float64) float64 {
	if a < 100 {
		return mathext.Lbeta(a, b)
	}
	rest := func(z float64) float64 { return (1.0/12 - (1.0/360-1/(1260*z*z))/(z*z)) / z }
	ofB, _ := math.Lgamma(b)
	return ofB - (a-0.5)*math.Log1p(b/a) - b*math.Log(a+b) + b + rest(a) - rest(a+b)
}

func normalTail(z float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 }

func studentTail(df float64) func(float64) float64 {
	return func(t float64) float64 {
		half := fisherTail(1, df, t*t) / 2
		if t < 0 {
			return 1 - half
		}
		return half
	}
}

func fisherTail(between, within, f float64) float64 {
	switch scaled := between * f; {
	case f <= 0:
		return 1
	case math.IsInf(scaled, 1):
		return 0
	default:
		return betaTail(within/2, between/2, within/(within+scaled), scaled/(within+scaled))
	}
}

func chiSquaredTail(df, x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case math.IsInf(x, 1):
		return 0
	}
	return mathext.GammaIncRegComp(df/2, max(x, 0)/2)
}

// firstPositive finds the least positive float for which a rising test holds, by halving their bit patterns.
func firstPositive(holds func(float64) bool) float64 {
	low, high := uint64(0), math.Float64bits(math.Inf(1))
	for low < high {
		if middle := low + (high-low)/2; holds(math.Float64frombits(middle)) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return math.Float64frombits(low)
}
