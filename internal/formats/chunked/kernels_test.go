package chunked

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// eachWay calls f with vector instructions, if the processor has them, and without.
func eachWay(f func()) {
	defer func(was bool) { useVectors = was }(useVectors)
	f()
	useVectors = false
	f()
}

func randomBytes(random *rand.Rand, n int) []byte {
	words := make([]uint64, n/8+1)
	for i := range words {
		words[i] = random.Uint64()
	}
	return arena.Raw(words)[:n]
}

func TestVectorSummariesAgreeWithPortableOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		item, n := Item{Kind: []Kind{Int, Uint}[random.IntN(2)], Size: 1 << random.IntN(4)}, 1+random.IntN(1<<random.IntN(14))
		data := randomBytes(random, (n+1)*item.Size)
		if item.Size >= 4 && random.IntN(3) > 0 {
			shift := float64(10 * random.IntN(2))
			for i := range n + 1 {
				x := random.NormFloat64() + shift
				if item.Kind = Float; random.IntN(37) == 0 {
					x = -math.NaN()
				}
				if item.Size == 4 {
					arena.View[float32](data)[i] = float32(x)
				} else {
					arena.View[float64](data)[i] = x
				}
			}
		}
		var both []column.Summary
		eachWay(func() {
			s := column.EmptySummary()
			summariseRun(&s, item, data, 1, loop{n, 1, 1})
			both = append(both, s)
		})
		if both[0] != both[1] || both[0].Count+both[0].NaNs != int64(n) {
			t.Fatalf("%d of %+v give %+v", n, item, both)
		}
	}
}

func TestUnshufflingUndoesAShuffle(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		size, n := []int{1, 2, 3, 4, 8, 16, 255}[random.IntN(7)], 8*random.IntN(1<<random.IntN(10))
		want := randomBytes(random, n*size)
		byBytes, byBits := make([]byte, len(want)), make([]byte, len(want))
		for i, b := range want {
			item, place := i/size, i%size
			byBytes[place*n+item] = b
			for bit := range 8 {
				byBits[place*n+bit*n/8+item/8] |= b >> bit & 1 << (item % 8)
			}
		}
		eachWay(func() {
			fromBytes, fromBits := make([]byte, len(want)), make([]byte, len(want))
			unshuffle(fromBytes, byBytes, size)
			if unshuffleBits(fromBits, byBits, size); !bytes.Equal(fromBytes, want) || !bytes.Equal(fromBits, want) {
				t.Fatalf("%d items of %d bytes differ, with vectors %v", n, size, useVectors)
			}
		})
	}
}
