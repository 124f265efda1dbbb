package parquet

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestValuesLandBetweenTheirGaps(t *testing.T) {
	const null = 1 << 40
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		// Levels come as runs of one value and as packed bytes, with gaps from frequent to rare.
		var page, levels []byte
		for rarity := 1 << rng.IntN(9); len(levels) < 600; {
			if n, level := 1+rng.IntN(40), byte(min(rng.IntN(rarity+1), 1)); rng.IntN(2) == 0 {
				page, levels = append(binary.AppendUvarint(page, uint64(n<<1)), level), append(levels, slices.Repeat([]byte{level}, n)...)
				continue
			}
			groups := 1 + rng.IntN(5)
			page = binary.AppendUvarint(page, uint64(groups<<1|1))
			for range groups {
				var bits byte
				for i := range 8 {
					level := byte(min(rng.IntN(rarity+1), 1))
					bits, levels = bits|level<<i, append(levels, level)
				}
				page = append(page, bits)
			}
		}
		r := runs{width: 1, rest: slices.Grow(page, padding)}
		for len(levels) > 0 {
			n := 1 + rng.IntN(min(len(levels), 200))
			gaps, got := make([]byte, n), make([]uint64, n)
			var want []uint64
			present := 0
			for i, level := range levels[:n] {
				if want = append(want, null); level == 1 {
					got[present], want[i] = uint64(i), uint64(i)
					present++
				}
			}
			if ones := r.readGaps(gaps); ones != present {
				t.Fatalf("seed %d: %d values, want %d", seed, ones, present)
			}
			if spread(got, gaps, present, null); !slices.Equal(got, want) {
				t.Fatalf("seed %d: got %v, want %v", seed, got, want)
			}
			levels = levels[n:]
		}
	}
}
