package libm

import (
	"math"
	"sync"
)

// Pow and Exp follow the method of glibc (Szabolcs Nagy's, from Arm's optimized
// routines), rounding where it does on a processor with fused multiply-add. So
// they agree with it in the last bit too, which x**2 and x**0.5 often show.

// firstInterval starts the octave that is cut into intervals of equal width in bits.
const firstInterval = 0x3fe6955500000000

// interval holds a short approximation of 1/c, for a c near the middle, and log(c) in two parts.
type interval struct{ inverse, log, logTail float64 }

var intervals = sync.OnceValue(func() *[steps]interval {
	table := new([steps]interval)
	edge := func(i int) float64 { return math.Float64frombits(firstInterval + uint64(i)<<45) }
	for i := range table {
		middle, grid := (edge(i)+edge(i+1))/2, float64(steps)
		if middle >= 1 {
			grid *= 2
		}
		inverse := math.Round(grid/middle) / grid
		log := logSeries(inverse).neg()
		head := math.Round(log.hi*0x1p43) / 0x1p43
		table[i] = interval{inverse, head, log.plus(-head).hi}
	}
	return table
})

// logForPow is log(x) for a finite positive x.
func logForPow(x float64) wide {
	bits := math.Float64bits(x)
	if x < 0x1p-1022 {
		bits = math.Float64bits(x*0x1p52) - 52<<52
	}
	offset := bits - firstInterval
	doublings, c := float64(int64(offset)>>52), intervals()[offset>>45%steps]
	r := math.FMA(math.Float64frombits(bits-offset&(0xfff<<52)), c.inverse, -1)

	whole := math.FMA(doublings, 0x1.62e42fefa38p-1, c.log)
	linear := normal(whole, r)
	half := exactProduct(-r/2, r)
	quadratic := normal(linear.hi, half.hi)
	series := horner(half.hi,
		math.FMA(r, 0x1.0002b8b263fc3p0, -0x1.2495b9b4845e9p0),
		math.FMA(r, -0x1.555555529a47ap-1, 0x1.999999959554ep-1),
		math.FMA(r, 0x1.0000000000006p-1, -0x1.555555555556p-1))
	rest := math.FMA(doublings, 0x1.ef35793c7673p-45, c.logTail) + linear.lo + half.lo + quadratic.lo
	return normal(quadratic.hi, math.FMA(r*half.hi, series, rest))
}

// expForPow is exp(x), for an x of at most saturated.
func expForPow(x wide) float64 {
	const rounder = 0x1.8p52
	k := math.FMA(x.hi, 0x1.71547652b82fep7, rounder) - rounder
	r := math.FMA(k, -0x1.cf79abc9e3b39p-47, math.FMA(k, -0x1.62e42fefap-8, x.hi)) + x.lo
	entry, exponent, square := powers()[int(k)&(steps-1)], int(k)>>7, float64(r*r)
	excess := math.FMA(square*square, math.FMA(r, 0x1.1111167a4d017p-7, 0x1.55555cf172b91p-5),
		math.FMA(square, math.FMA(r, 0x1.555555555543cp-3, 0x1.ffffffffffdbdp-2), entry.lo/entry.hi+r))
	if x.hi <= -512 {
		return normal(entry.hi, float64(entry.hi*excess)).scale(exponent)
	}
	return math.Ldexp(math.FMA(entry.hi, excess, entry.hi), exponent)
}

// Exp is e**x.
func Exp(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > saturated {
		return math.Exp(x)
	}
	return expForPow(wide{hi: x})
}

// Pow is x**y.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	if !ordinary(x) || !ordinary(y) || size == 1 || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	var result float64
	log := logForPow(size)
	if power := exactProduct(y, log.hi); math.Abs(power.hi) > saturated {
		result = math.Exp(power.hi)
	} else {
		result = expForPow(wide{power.hi, math.FMA(y, log.lo, power.lo)})
	}
	if x < 0 && math.Mod(y, 2) != 0 {
		return -result
	}
	return result
}
