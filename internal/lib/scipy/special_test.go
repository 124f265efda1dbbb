package scipy

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-10*math.Abs(want) }

// With two degrees of freedom between, the tail of F has a closed form at any size.
func TestFisherTailFarOut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		within, f := math.Pow(10, 9*rng.Float64()), math.Pow(10, 5.5*rng.Float64()-3)
		if got, want := fisherTail(2, within, f), math.Exp(-within/2*math.Log1p(2*f/within)); !near(got, want) {
			t.Fatalf("F(2, %v) above %v: got %v, want %v", within, f, got, want)
		}
	}
}

func TestStudentTailAtBothExtremes(t *testing.T) {
	for _, x := range []float64{1e-4, 0.3, 0.99, 1.01, 2, 8, 30} {
		if got, want := studentTail(1)(x), math.Atan(1/x)/math.Pi; !near(got, want) {
			t.Errorf("Cauchy above %v: got %v, want %v", x, got, want)
		}
		// The first term by which t differs from the normal distribution is all that shows.
		const df = 1e12
		want := normalTail(x) + math.Exp(-x*x/2)/math.Sqrt(2*math.Pi)*(x*x*x+x)/(4*df)
		if got := studentTail(df)(x); !near(got, want) {
			t.Errorf("t(%v) above %v: got %v, want %v", df, x, got, want)
		}
	}
}

func TestQuantilesInvertTails(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		d := &families[rng.IntN(len(families))]
		shapes, p := []float64{1 + 300*rng.Float64(), 1 + 1e4*rng.Float64()}, math.Pow(10, -12*rng.Float64())/2
		l := d.standard(shapes)
		if low, high := l.below(l.quantile(p, 1-p)), l.sf(l.quantile(1-p, p)); !near(low, p) || !near(high, p) {
			t.Fatalf("%s%v: the quantiles of %v leave %v below and %v above", d.class.Name, shapes, p, low, high)
		}
	}
}
