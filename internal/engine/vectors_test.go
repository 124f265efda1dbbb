package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
)

func TestVectorComparisonsAgreeWithPlainOnes(t *testing.T) {
	agreeInVectors(t, false, []int64{math.MinInt64, -1, 0, 1, 1 << 32, math.MaxInt64})
	agreeInVectors(t, true, []float64{math.NaN(), math.Inf(-1), -1, math.Copysign(0, -1), 0, 5e-324, math.Inf(1)})
}

func agreeInVectors[T number](t *testing.T, floats bool, values []T) {
	rng, a, b := rand.New(rand.NewPCG(1, 2)), make([]T, 1003), make([]T, 1003)
	for i := range a {
		a[i], b[i] = values[rng.IntN(len(values))], values[rng.IntN(len(values))]
	}
	for _, op := range []Comparison{Equal, Less, LessEqual} {
		got, want := make([]bool, len(a)), make([]bool, len(a))
		done := vectorCompare(op, floats, got, arena.Raw(a), arena.Raw(b))
		if compareNumbers(op, want, a, b); !slices.Equal(arena.Raw(got[:done]), arena.Raw(want[:done])) || useVectors && done != 1000 {
			t.Errorf("comparison %d of %d values of %T differs", op, done, a)
		}
	}
}

func TestVectorsRoundToSinglesAsAConversionDoes(t *testing.T) {
	values := []float64{0.1, 1 + 1.0/(1<<24), 1 + 3.0/(1<<24), 1e300, -1e-46, 1e-40, math.MaxFloat32, math.Inf(-1)}
	got := slices.Clone(values)
	for i := range vectorRoundToSingles(got) {
		if want := float64(float32(values[i])); math.Float64bits(got[i]) != math.Float64bits(want) {
			t.Errorf("%v rounds to %v, want %v", values[i], got[i], want)
		}
	}
}
