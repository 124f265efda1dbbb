package arena

import (
	"slices"
	"testing"

	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestGrowingHearsOfEachNewMappingAndOfNoReuse(t *testing.T) {
	page := Cost(1)
	a, heard := New(4*page), []mem.Bytes(nil)
	defer a.Close()
	a.Growing = func(held mem.Bytes) { heard = append(heard, held/page) }
	for _, pages := range []mem.Bytes{1, 1, 2, 4} {
		block, err := a.Alloc(int(pages * page))
		if err != nil {
			t.Fatal(err)
		}
		a.Free(block)
	}
	if !slices.Equal(heard, []mem.Bytes{1, 3, 4}) {
		t.Errorf("it heard of %d pages", heard)
	}
}
