package chunked

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

type memoryScratch struct {
	mu   sync.Mutex
	data []byte
}

func (s *memoryScratch) Spill(p []byte) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.data = append(s.data, p...)
	return int64(len(s.data) - len(p)), nil
}

func (s *memoryScratch) Unspill(p []byte, offset int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	copy(p, s.data[offset:])
	return nil
}

const testFill = -7

// valueAt is an item's position in the array, or the fill value in every fifth chunk.
func valueAt(a *Array, place []int64) float32 {
	var position, chunk int64
	for axis, i := range place {
		position, chunk = position*a.Shape[axis]+i, chunk+i/a.Chunk[axis]
	}
	if chunk%5 == 4 {
		return testFill
	}
	return float32(position)
}

// places lists those of a box in C order.
func places(picks []Pick) [][]int64 {
	all := [][]int64{nil}
	for _, p := range picks {
		var longer [][]int64
		for _, place := range all {
			for i := range p.Count {
				longer = append(longer, append(slices.Clone(place), p.Start+i*p.Step))
			}
		}
		all = longer
	}
	return all
}

func numbered(shape, chunk []int64) *Array {
	a := &Array{Name: "a", Shape: shape, Chunk: chunk, Item: Item{Kind: Float, Size: 4}, Fill: arena.Raw([]float32{testFill, 0})}
	a.Load = func(w *Workspace, index []int64) ([]byte, error) {
		box, sum := make([]Pick, len(index)), int64(0)
		for axis, i := range index {
			box[axis], sum = Pick{i * chunk[axis], 1, chunk[axis]}, sum+i
		}
		if sum%5 == 4 {
			return nil, nil
		}
		var items []float32
		for _, place := range places(box) {
			items = append(items, valueAt(a, place))
		}
		return w.Decode(a, bytes.NewReader(arena.Raw(items)), 0, int64(4*len(items)), nil)
	}
	return a
}

// open gives the pool exactly the arena that its bound claims.
// formulaRoom stands for the engine's windows, which a formula uses.
const formulaRoom = 64 * mem.KiB

func open(t *testing.T, a *Array, window mem.Bytes, threads int) (*View, *Account) {
	var needs Needs
	needs.Add(a)
	memory := arena.New(needs.Cache(window) + needs.Workspaces(threads) + formulaRoom.Times(int64(threads)))
	t.Cleanup(memory.Close)
	pool, account := NewPool(t.Context(), Settings{memory, new(memoryScratch), threads, window, needs.Cache(window)}), new(Account)
	return pool.View(a, account), account
}

func readAll(t *testing.T, v *View, batch int64) []float64 {
	memory := arena.New(64 * mem.MiB)
	defer memory.Close()
	got := make([]float64, v.Size())
	var readers sync.WaitGroup
	for thread := range int64(v.pool.Threads) {
		readers.Go(func() {
			region := memory.Region()
			for start := thread * batch; start < v.Size(); start += batch * int64(v.pool.Threads) {
				region.Reset()
				values, err := v.Read(region, start, int(min(batch, v.Size()-start)))
				if err != nil {
					t.Error(err)
					return
				}
				copy(got[start:], values.Floats)
			}
		})
	}
	readers.Wait()
	return got
}

func TestAnyBoxReadsAndSummarisesAsItsItems(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		var shape, chunk []int64
		var picks []Pick
		for range 1 + random.IntN(3) {
			length := 1 + random.Int64N(30)
			p := Pick{Start: random.Int64N(length) / 2, Step: 1 + random.Int64N(6)/4*random.Int64N(5)}
			p.Count = (length - p.Start + p.Step - 1) / p.Step
			shape, chunk, picks = append(shape, length), append(chunk, 1+random.Int64N(20)), append(picks, p)
		}
		a := numbered(shape, chunk)
		page := arena.Cost(1)
		all, account := open(t, a, page<<random.IntN(4)/8, 1+random.IntN(3))
		v, want := all.Select(picks), []float64(nil)
		for _, place := range places(picks) {
			want = append(want, float64(valueAt(a, place)))
		}
		if got := readAll(t, v, 1+random.Int64N(500)); !slices.Equal(got, want) {
			t.Fatalf("shape %v, chunks %v, picks %v: the items differ", shape, chunk, picks)
		}
		lanes := make([]column.Summary, Product(v.Shape()[:random.IntN(len(shape))]))
		var newFormula func() Formula
		if random.IntN(2) == 0 {
			newFormula = func() Formula { return halve }
			halve(nil, column.Vector{Floats: want})
		}
		if err := v.Summarise(lanes, newFormula); err != nil || !slices.Equal(lanes, summaries(want, len(lanes))) {
			t.Fatalf("shape %v, chunks %v, picks %v: the summaries are %+v, %v, want %+v", shape, chunk, picks, lanes, err, summaries(want, len(lanes)))
		}
		if wanted, delivered := account.Wanted.Load(), account.Delivered.Load(); wanted != 2*v.Size() || delivered != wanted {
			t.Fatalf("%d items were wanted and %d delivered, of twice %d", wanted, delivered, v.Size())
		}
	}
}

func halve(_ *arena.Region, v column.Vector) column.Vector {
	for i := range v.Floats {
		v.Floats[i] /= 2
	}
	return v
}

func summaries(values []float64, lanes int) (all []column.Summary) {
	for lane := range slices.Chunk(values, len(values)/lanes) {
		s := column.EmptySummary()
		for _, x := range lane {
			s.Join(column.Summary{Count: 1, Floats: x, Least: x, Greatest: x, Signed: x < 0, LeastInt: math.MaxInt64, GreatestInt: math.MinInt64})
		}
		all = append(all, s)
	}
	return all
}

func TestASliceLoadsOnlyItsChunks(t *testing.T) {
	all, account := open(t, numbered([]int64{100, 100}, []int64{10, 10}), 64*mem.KiB, 1)
	readAll(t, all.Select([]Pick{{15, 1, 10}, {3, 1, 1}}), 3)
	if n := account.Chunks.Load(); n != 2 {
		t.Errorf("%d chunks were loaded, want 2", n)
	}
}

func TestChunksThatOutgrowTheCacheGoToScratch(t *testing.T) {
	side := int64(arena.Cost(1)) / 4
	v, account := open(t, numbered([]int64{32, 4 * side}, []int64{32, side}), arena.Cost(1)/4, 1)
	got := readAll(t, v, 1000)
	for i, x := range got {
		if x != float64(i) {
			t.Fatalf("item %d is %v", i, x)
		}
	}
	if n := account.Chunks.Load(); n > 4*maxDecodes {
		t.Errorf("4 chunks were decoded %d times", n)
	}
}

func TestADamagedChunkIsNamed(t *testing.T) {
	a := numbered([]int64{40}, []int64{10})
	a.Load = func(w *Workspace, _ []int64) ([]byte, error) {
		return w.Decode(a, bytes.NewReader(make([]byte, 9)), 0, 9, nil)
	}
	v, _ := open(t, a, 64*mem.KiB, 2)
	err := v.Summarise(make([]column.Summary, 1), nil)
	if found, ok := errors.AsType[*Error](err); !ok || found.Cause != "chunk [0] of a cannot be read: it decodes to 9 bytes, and declares 40" {
		t.Errorf("the error is %v", err)
	}
}

func TestAPassAnnouncesOnlyChunksThatItLoads(t *testing.T) {
	a, expected, surprises := numbered([]int64{100, 100}, []int64{4, 5}), map[[2]int64]bool{}, 0
	load := a.Load
	a.Expect = func(indexes [][]int64) {
		for _, index := range indexes {
			expected[[2]int64(index)] = true
		}
	}
	a.Load = func(w *Workspace, index []int64) ([]byte, error) {
		if !expected[[2]int64(index)] {
			surprises++
		}
		delete(expected, [2]int64(index))
		return load(w, index)
	}
	all, _ := open(t, a, 64*mem.KiB, 1)
	err := all.Select([]Pick{{10, 1, 80}, {3, 7, 13}}).Summarise(make([]column.Summary, 1), nil)
	if err != nil || surprises != announced || len(expected) > 0 {
		t.Errorf("%d chunks were not announced, and %d not loaded (%v)", surprises, len(expected), err)
	}
}
