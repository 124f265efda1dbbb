package engine_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestADirectoryFindsTheFirstRowOfEachHash(t *testing.T) {
	s := engine.NewSession(t.Context(), ir.Config{Window: 64 * mem.KiB, Threads: 2, State: mem.MiB, Arena: 8 * mem.MiB}, func() (engine.Scratch, error) {
		return fileio.OpenScratch(t.TempDir(), mem.GiB), nil
	})
	defer s.Close()
	random, hashes := rand.New(rand.NewPCG(1, 2)), make([]int64, 40_000)
	for row := range hashes {
		// The greatest hashes crowd the last home, and overflow the table.
		if hashes[row] = int64(random.Uint64()) &^ 1; row%100 == 0 {
			hashes[row] = math.MaxInt64 - 1 - int64(row)
		}
	}
	hashes[1], hashes[2] = 0, math.MinInt64
	hashes[39_000], hashes[30_001], hashes[35_001] = hashes[5], hashes[777], hashes[777]
	b, first := s.NewBuilder(column.Int64), map[int64]int64{}
	for row, hash := range hashes {
		if b.Append(column.OfInt(hash)); first[hash] == 0 {
			first[hash] = int64(row)
		}
	}
	d, err := s.NewDirectory(b)
	if err != nil || d.Repeat != 30_001 || d.Original != 777 {
		t.Fatalf("the directory is %+v, %v", d, err)
	}
	for row, hash := range hashes {
		if row > 3 && row%50 != 0 && row != 35_001 {
			continue
		}
		if got, err := d.Find(hash); got != first[hash] || err != nil {
			t.Fatalf("the hash of row %d was found at %d, %v", row, got, err)
		}
		if got, err := d.Find(hash + 1); got != -1 || err != nil {
			t.Fatalf("a hash of no row was found at %d, %v", got, err)
		}
	}
}
