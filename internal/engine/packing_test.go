package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// bothWays runs a test with vector instructions, where the processor has them, and without.
func bothWays(t *testing.T, test func(t *testing.T)) {
	t.Run("as the processor allows", test)
	defer func(before bool) { useVectors = before }(useVectors)
	useVectors = false
	t.Run("portable", test)
}

// drift makes numbers that keep to a range and a number of decimals for a while, with rare values that no code holds.
func drift(rng *rand.Rand, typ column.Type, n int) (values []column.Scalar) {
	odd := []float64{math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 1 << 50, -(1 << 52), 1e300, 5e-324, 0.1 + 0.2, math.Pi}
	for len(values) < n {
		span, gaps, odds := int64(1)<<rng.IntN(34), rng.IntN(3), rng.IntN(4)
		base, scale := []int64{0, -span / 2, rng.Int64N(1 << 51), math.MinInt64, math.MaxInt64 - span}[rng.IntN(5)], powersOfTen[rng.IntN(len(powersOfTen))]
		for range min(1+rng.IntN(3000), n-len(values)) {
			x := base + rng.Int64N(span+1)
			switch {
			case gaps > 0 && rng.IntN(1<<(3*gaps-2)) == 0:
				values = append(values, column.Null(typ))
			case typ == column.Int64:
				values = append(values, column.OfInt(x))
			case odds == 0 && rng.IntN(500) == 0:
				values = append(values, column.OfFloat(odd[rng.IntN(len(odd))]))
			default:
				values = append(values, column.OfFloat(float64(x)/scale))
			}
		}
	}
	return values
}

func identical(a, b column.Scalar) bool {
	return same(a, b) && (a.Null || math.Float64bits(a.Float) == math.Float64bits(b.Float))
}

func TestStoredNumbersComeBackToTheBit(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		anyConfiguration(t, func(w *world) {
			typ := rapid.SampledFrom([]column.Type{column.Int64, column.Float64}).Draw(w.T, "type")
			values := drift(w.rng, typ, 1+w.rng.IntN(6000))
			rows, stored, err := w.session.Values([]column.Type{typ}, values)
			w.must(err)
			start := w.rng.IntN(len(values))
			got, err := rows.Slice(int64(start), End).Collect(stored[0])
			if w.must(err); !slices.EqualFunc(got[0], values[start:], identical) {
				w.Fatal("the values changed")
			}
			// A copy has no outline, so it is reduced by a pass.
			copied := Apply("copy", typ, func(_ *arena.Region, args []column.Vector) column.Vector { return args[0] }, stored[0])
			reduce := func(e *Expr) []column.Scalar {
				results, err := rows.Reduce(Min(e), Max(e), Count(e), IntSum(IsMissing(e)))
				w.must(err)
				present, err := rows.Filter(Not(IsMissing(e))).Count()
				w.must(err)
				return append(results, column.OfInt(present))
			}
			if got, want := reduce(stored[0]), reduce(copied); !slices.EqualFunc(got, want, identical) {
				w.Fatalf("the outline gives %v, and a pass %v", got, want)
			}
			negativeZero := slices.ContainsFunc(values, func(v column.Scalar) bool { return math.Float64bits(v.Float) == signBit })
			if rows.LacksNegativeZero(stored[0]) == negativeZero {
				w.Fatalf("wrong about a negative zero, which is there: %v", negativeZero)
			}
		})
	})
}

func TestSegmentsComeBackToTheBit(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		anyConfiguration(t, func(w *world) {
			n := 1 + w.rng.IntN(700)
			m := generate(w.rng, n, 60)
			m[intColumn], m[floatColumn] = drift(w.rng, column.Int64, n), drift(w.rng, column.Float64, n)
			region := w.session.arena.Region()
			defer region.Release()
			reader := &modelReader{modelScan: &modelScan{&modelSource{model: m}, column.ScanRequest{Columns: positions(len(m)), MaxRows: n}}, end: n}
			batch, _, err := reader.Next(region)
			w.must(err)
			var strips []strip
			for _, v := range batch.Columns {
				strips = append(strips, newStrip(region, v, &packing{}))
			}
			var block []byte
			for from, to := 0, 0; from < n; from = to {
				to = min(from+1+w.rng.IntN(100), n)
				segment := make([]byte, segmentSize(strips, from, to))
				putSegment(segment, strips, from, to)
				block = append(block, segment...)
			}
			row := 0
			for at := 0; at < len(block); row += batch.Len {
				at = decodeSegments(&batch, region, block, at, modelTypes, 150)
				for c := range m {
					for i := range batch.Len {
						if got := batch.Columns[c].At(i); !identical(got, m[c][row+i]) {
							w.Fatalf("row %d, column %d: got %+v, want %+v", row+i, c, got, m[c][row+i])
						}
					}
				}
			}
			if row != n {
				w.Fatalf("%d rows of %d", row, n)
			}
		})
	})
}

func TestArithmeticIsGos(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		anyConfiguration(t, func(w *world) {
			n := w.rng.IntN(50)
			a, b := drift(w.rng, column.Float64, n), drift(w.rng, column.Float64, n)
			rows, stored, err := w.session.Values([]column.Type{column.Float64, column.Float64}, a, b)
			w.must(err)
			for i, op := range []func(a, b *Expr) *Expr{Add, Subtract, Multiply, Divide} {
				w.expect("arithmetic", rows, op(stored[0], stored[1]), n, func(row int) column.Scalar {
					if x, y := a[row].Float, b[row].Float; !a[row].Null && !b[row].Null {
						return column.OfFloat([]float64{x + y, x - y, x * y, x / y}[i])
					}
					return column.Null(column.Float64)
				})
			}
		})
	})
}
