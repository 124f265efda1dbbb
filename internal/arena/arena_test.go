package arena

import (
	"bytes"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestHeldPagesStayWithinCapacity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const capacity = 256 * mem.KiB
		a := New(capacity)
		defer a.Close()
		var blocks [][]byte
		var used mem.Bytes
		for _, size := range rapid.SliceOf(rapid.IntRange(-1, 100_000)).Draw(t, "sizes") {
			if size%2 != 0 && len(blocks) > 0 {
				used -= Cost(mem.Bytes(len(blocks[0])))
				a.Free(blocks[0])
				blocks = blocks[1:]
				continue
			}
			size = max(size, 0)
			block, err := a.Alloc(size)
			var exhausted *Exhausted
			if fits := used+Cost(mem.Bytes(size)) <= capacity; fits == errors.As(err, &exhausted) {
				t.Fatalf("with %v used, Alloc(%d) gave %v", used, size, err)
			}
			if err == nil {
				blocks, used = append(blocks, block), used+Cost(mem.Bytes(size))
			}
			if a.Used() != used || a.held > capacity {
				t.Fatalf("used %v, want %v; held %v", a.Used(), used, a.held)
			}
		}
	})
}

func TestRegionAllocationsDoNotOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := New(mem.GiB)
		defer a.Close()
		r := a.Region()
		for range 3 {
			var slices [][]byte
			for i, size := range rapid.SliceOfN(rapid.IntRange(0, 3*RegionBlock), 0, 12).Draw(t, "sizes") {
				slices = append(slices, r.Bytes(size))
				copy(slices[i], bytes.Repeat([]byte{byte(i)}, size))
			}
			for i, p := range slices {
				if bytes.Count(p, []byte{byte(i)}) != len(p) {
					t.Fatalf("allocation %d was overwritten", i)
				}
			}
			r.Reset()
		}
		if r.Release(); a.Used() != 0 {
			t.Fatalf("%v still used", a.Used())
		}
	})
}

func TestRecoverReportsAFullRegion(t *testing.T) {
	a := New(RegionBlock)
	defer a.Close()
	err := func() (err error) {
		defer Recover(&err)
		Make[int64](a.Region(), RegionBlock)
		return nil
	}()
	var exhausted *Exhausted
	if !errors.As(err, &exhausted) || exhausted.Needed != 8*RegionBlock {
		t.Fatalf("got %v", err)
	}
}
