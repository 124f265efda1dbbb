package chunked

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

const (
	// round is how many chunks are summarised before their results are joined, in the order of the grid.
	round = 512
	// block is how many floats are added in a row, which bounds the rounding error.
	block = 4096
)

// Dense reports whether the view holds a good share of the chunks that it touches.
// Summarise suits no other, since it does not keep them for the next view.
func (v *View) Dense() bool {
	share := 1.0
	for axis, p := range v.Picks {
		share *= float64(p.Count) / float64(min(v.chunksAlong(axis)*v.Array.Chunk[axis], v.Array.Shape[axis]))
	}
	return share >= 0.25
}

// Summarise reduces a view of numbers chunk by chunk, on all threads. The
// result does not depend on how many those are.
func (v *View) Summarise() (column.Summary, error) {
	counts := make([]int64, len(v.Picks))
	for axis := range counts {
		counts[axis] = v.chunksAlong(axis)
	}
	total, chunks := column.EmptySummary(), Product(counts)
	results, errs := make([]column.Summary, min(round, chunks)), make([]error, min(round, chunks))
	for first := int64(0); first < chunks; first += round {
		n := min(round, chunks-first)
		var claimed atomic.Int64
		work := func() {
			w := v.pool.borrow()
			defer v.pool.giveBack(w)
			for i := claimed.Add(1) - 1; i < n; i = claimed.Add(1) - 1 {
				if results[i], errs[i] = v.summariseChunk(w, counts, first+i); errs[i] != nil {
					claimed.Store(n)
				}
			}
		}
		var others sync.WaitGroup
		for range min(int64(v.pool.Threads), n) - 1 {
			others.Go(work)
		}
		work()
		others.Wait()
		if err := cmp.Or(errs...); err != nil {
			return total, err
		}
		for _, result := range results[:n] {
			total.Join(result)
		}
	}
	v.account.Wanted.Add(v.Size())
	v.account.Delivered.Add(total.Count + total.NaNs)
	return total, nil
}

// summariseChunk reduces the i-th of the chunks that the view touches.
func (v *View) summariseChunk(w *Workspace, counts []int64, i int64) (column.Summary, error) {
	segments := make([]segment, len(counts))
	for axis, count := range slices.Backward(counts) {
		p, chunk := v.Picks[axis], v.Array.Chunk[axis]
		first := i % count // if each place has a chunk of its own
		if p.Step < chunk {
			first = (max((p.Start/chunk+first)*chunk-p.Start, 0) + p.Step - 1) / p.Step
		}
		segments[axis], i = v.segmentAt(axis, first, p.Count, chunk), i/count
	}
	s := column.EmptySummary()
	data, err := v.decode(w, v.keyOf(segments).number)
	if err != nil {
		return s, err
	}
	loops, from, _ := v.loopsOf(segments, nil)
	items := int64(1)
	for axis := range loops {
		loops[axis].to, items = 0, items*int64(loops[axis].count)
	}
	if data == nil {
		summariseRun(&s, v.Array.Item, v.Array.Fill, 0, loop{1, 1, 0})
		s.Count, s.NaNs, s.Ints, s.Floats = s.Count*items, s.NaNs*items, s.Ints*items, s.Floats*float64(items)
		return s, nil
	}
	walk(loops, from, 0, func(from, _ int, l loop) { summariseRun(&s, v.Array.Item, data, from, l) })
	return s, nil
}

func summariseRun(s *column.Summary, item Item, data []byte, from int, l loop) {
	for ; l.count > 0; l.count, from = l.count-block, from+block*l.from {
		run := loop{min(l.count, block), l.from, 1}
		switch {
		case item.Kind != Float:
			takeInts(s, data, item, from, run)
		case item.Size == 8:
			takeFloats(s, arena.View[float64](data)[from:], run)
		case run.from == 1:
			takeSingles(s, arena.View[float32](data)[from:from+run.count])
		default:
			takeFloats(s, arena.View[float32](data)[from:], run)
		}
	}
}

func takeInts(s *column.Summary, data []byte, item Item, from int, l loop) {
	var buffer [256]int64
	for done := 0; done < l.count; done += len(buffer) {
		values := buffer[:min(len(buffer), l.count-done)]
		widenInts(values, data, item, from+done*l.from, 0, loop{len(values), l.from, 1})
		sum, least, greatest := s.Ints, s.LeastInt, s.GreatestInt
		for _, x := range values {
			sum, least, greatest = sum+x, min(least, x), max(greatest, x)
		}
		s.Ints, s.LeastInt, s.GreatestInt = sum, least, greatest
	}
	s.Count += int64(l.count)
}

func takeFloats[F float32 | float64](s *column.Summary, values []F, l loop) {
	var sum float64
	var signs uint64
	least, greatest, nans := s.Least, s.Greatest, 0
	for i := range l.count {
		x := float64(values[i*l.from])
		if math.IsNaN(x) {
			nans++
			continue
		}
		if x < least {
			least = x
		}
		if x > greatest {
			greatest = x
		}
		sum, signs = sum+x, signs|math.Float64bits(x)
	}
	s.Floats, s.Least, s.Greatest, s.Signed = s.Floats+sum, least, greatest, s.Signed || signs>>63 != 0
	s.Count, s.NaNs = s.Count+int64(l.count-nans), s.NaNs+int64(nans)
}

// lanes is the state of a reduction of float32 values, eight at a time.
type lanes struct {
	sums            [8]float64
	least, greatest [8]float32
	present, signs  [8]uint32
}

func takeSingles(s *column.Summary, values []float32) {
	if n := len(values) &^ 7; n > 0 {
		var l lanes
		for k := range 8 {
			l.least[k], l.greatest[k] = float32(math.Inf(1)), float32(math.Inf(-1))
		}
		reduceLanes(&l, values[:n])
		part := column.EmptySummary()
		for k := range 8 {
			part.Floats, part.Count = part.Floats+l.sums[k], part.Count+int64(l.present[k])
			part.Least, part.Greatest = min(part.Least, float64(l.least[k])), max(part.Greatest, float64(l.greatest[k]))
			part.Signed = part.Signed || l.signs[k]>>31 != 0
		}
		part.NaNs, values = int64(n)-part.Count, values[n:]
		s.Join(part)
	}
	takeFloats(s, values, loop{len(values), 1, 1})
}

// reduceLanesPortably adds in the same order as the vector code, so that processors agree.
func reduceLanesPortably(l *lanes, values []float32) {
	for i, x := range values {
		if k := i & 7; !math.IsNaN(float64(x)) {
			l.sums[k] += float64(x)
			l.least[k], l.greatest[k] = min(l.least[k], x), max(l.greatest[k], x)
			l.present[k]++
			l.signs[k] |= math.Float32bits(x)
		}
	}
}
