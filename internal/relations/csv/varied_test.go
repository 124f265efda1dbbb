package csv

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestASampleTellsFewValuesFromMany(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		// One row in every so many has one of five common values.
		values, every int
		want          bool
	}{{1, 1000, false}, {50, 1000, false}, {1500, 1000, false}, {30_000, 1000, true}, {1_000_000, 2, true}} {
		seen := map[string]int{}
		for i := range glanceRecords {
			if (i+1)%c.every == 0 {
				seen[strconv.Itoa(random.IntN(5))]++
			} else {
				seen[strconv.Itoa(random.IntN(c.values))]++
			}
		}
		if got := seemsVaried(seen); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
