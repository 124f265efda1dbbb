package timsort

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// That the comparisons are CPython's is shown by the oracle cases with NaN keys.
func TestSortsStably(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var items [][2]int
		for _, stretch := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 300), 0, 150), 0, 8).Draw(t, "stretches") {
			if len(stretch)%2 == 0 {
				slices.Sort(stretch)
			}
			for _, key := range stretch {
				items = append(items, [2]int{key, len(items)})
			}
		}
		want := slices.Clone(items)
		slices.SortStableFunc(want, func(a, b [2]int) int { return a[0] - b[0] })
		if Sort(items, func(a, b [2]int) bool { return a[0] < b[0] }); !slices.Equal(items, want) {
			t.Fatalf("got %v, want %v", items, want)
		}
	})
}
