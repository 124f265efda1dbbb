package scipy

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// polynomial evaluates coefficients, the constant first, at x.
func polynomial(x float64, coefficients ...float64) (y float64) {
	for _, coefficient := range slices.Backward(coefficients) {
		y = y*x + coefficient
	}
	return y
}

// shapiroWeights is Royston's approximation (1992) of the weights of n sorted values, which are the rows of s.
func shapiroWeights(s sample) sample {
	n := s.size()
	score := func(position float64) float64 { return mathext.NormalQuantile((position + 0.625) / (n + 0.25)) }
	scores := s.with(engine.Map(fmt.Sprint("normal score of ", n), s.rows.Position(), func(i int64) float64 { return score(float64(i)) }))
	total, u := scores.squares(), 1/math.Sqrt(n)
	// The outermost weights, one or two at each end, are corrected, and the others make up the rest.
	ends := []float64{polynomial(u, score(n-1)/math.Sqrt(total), 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)}
	if n > 5 {
		ends = append(ends, polynomial(u, score(n-2)/math.Sqrt(total), 0.042981, -0.293762, -1.752461, 5.682633, -3.582633))
	}
	share := 1.0
	for i, weight := range ends {
		total, share = total-2*score(float64(i))*score(float64(i)), share-2*weight*weight
	}
	return s.with(engine.Map2(fmt.Sprint("Shapiro weight of ", n), s.rows.Position(), scores.values, func(i int64, score float64) float64 {
		if depth := min(int(i), int(n)-1-int(i)); depth < len(ends) {
			return math.Copysign(ends[depth], score)
		}
		return score * math.Sqrt(share/total)
	}))
}

func shapiro(c call) vm.Value {
	samples, defined := c.samples(c.At[0])
	s, n := samples[0], samples[0].size()
	if !defined || n < 3 {
		return shapiroResult.undefined()
	}
	c.require(n > 3 && s.spread(), "on three values, or on values that are all nearly equal")
	d := s.centred()
	sorted := sample{c.t, s.rows.Sort(engine.SortKey{Expr: s.values}), d.values}
	fit := shapiroWeights(sorted).times(sorted).sum()
	w := fit * fit / d.squares()
	c.require(1-w > 1e-4, "when W is so near 1 that the p-value depends on rounding")
	y, u := math.Log(1-w), math.Log(n)
	mean, deviation := polynomial(u, -1.5861, -0.31082, -0.083751, 0.0038915), math.Exp(polynomial(u, -0.4803, -0.082676, 0.0030302))
	if n <= 11 {
		y = -math.Log(polynomial(n, -2.273, 0.459) - y)
		mean, deviation = polynomial(n, 0.544, -0.39978, 0.025054, -0.0006714), math.Exp(polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322))
	}
	return c.tested(&shapiroResult, w, normalTail((y-mean)/deviation))
}
