package chunked

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

const (
	// round is how many chunks are summarised before their results are joined, in the order of the grid.
	round = 512
	// formulaRows are given to a formula at a time, so that its vectors stay in the first cache.
	formulaRows = 1024
	// leastLane is the fewest items of a lane in one chunk that are worth a summary of their own.
	leastLane = 64
)

// Formula turns items into the values that are summarised. It fails by arena.Must.
type Formula = func(*arena.Region, column.Vector) column.Vector

// Dense reports whether the view holds a good share of the chunks that it touches.
// Summarise suits no other, since it does not keep them for the next view.
func (v *View) Dense() bool {
	share := 1.0
	for axis, p := range v.Picks {
		share *= float64(p.Count) / float64(min(v.chunksAlong(axis)*v.Array.Chunk[axis], v.Array.Shape[axis]))
	}
	return share >= 0.25
}

// HasLanes reports whether Summarise can cut the view into runs of a length.
func (v *View) HasLanes(length int64) bool {
	items := int64(1)
	for axis, p := range slices.Backward(v.Picks) {
		if items *= min(p.Count, v.Array.Chunk[axis]/p.Step+1); p.Count*v.strides[axis] == length {
			return items >= leastLane
		}
	}
	return false
}

// Summarise reduces a view of numbers chunk by chunk, on all threads, into one summary for each of its
// equal runs. Only the sums of floats in several runs depend on the threads. NewFormula may be nil.
func (v *View) Summarise(lanes []column.Summary, newFormula func() Formula) error {
	for i := range lanes {
		lanes[i] = column.EmptySummary()
	}
	counts := v.chunkCounts()
	chunks, length := Product(counts), v.Size()/int64(len(lanes))
	results, errs := make([]column.Summary, min(round, chunks)), make([]error, min(round, chunks))
	var joining sync.Mutex
	for first := int64(0); first < chunks; first += round {
		n := min(round, chunks-first)
		var claimed atomic.Int64
		work := func() {
			r := v.newReducer(length, newFormula)
			defer r.close()
			for i := claimed.Add(1) - 1; i < n; i = claimed.Add(1) - 1 {
				errs[i] = r.chunk(v.segmentsOf(counts, first+i), func(lane int64, s column.Summary) {
					if len(lanes) == 1 {
						results[i] = s
						return
					}
					joining.Lock()
					defer joining.Unlock()
					lanes[lane].Join(s)
				})
				if errs[i] != nil {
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
			return err
		}
		for i := int64(0); i < n && len(lanes) == 1; i++ {
			lanes[0].Join(results[i])
		}
	}
	v.account.Wanted.Add(v.Size())
	for _, lane := range lanes {
		v.account.Delivered.Add(lane.Count + lane.NaNs)
	}
	return nil
}

// segmentsOf returns the view's part of the i-th of the chunks that it touches, which are counts along the axes.
func (v *View) segmentsOf(counts []int64, i int64) []segment {
	segments := make([]segment, len(counts))
	for axis, count := range slices.Backward(counts) {
		p, chunk := v.Picks[axis], v.Array.Chunk[axis]
		first := i % count // if each place has a chunk of its own
		if p.Step < chunk {
			first = (max((p.Start/chunk+first)*chunk-p.Start, 0) + p.Step - 1) / p.Step
		}
		segments[axis], i = v.segmentAt(axis, first, p.Count, chunk), i/count
	}
	return segments
}

// reducer is one thread's share of Summarise.
type reducer struct {
	// reading holds the items that wait for the formula, of which there are waiting.
	reading
	waiting   int
	formula   Formula
	workspace *Workspace
	// length is that of a lane.
	length int64
}

func (v *View) newReducer(length int64, newFormula func() Formula) *reducer {
	r := &reducer{reading: reading{View: v, region: v.pool.Arena.Region()}, workspace: v.pool.borrow(), length: length}
	if newFormula != nil {
		r.formula = newFormula()
	}
	return r
}

func (r *reducer) close() {
	r.region.Release()
	r.pool.giveBack(r.workspace)
}

// chunk gives emit the summary of each lane's items in one chunk.
func (r *reducer) chunk(segments []segment, emit func(lane int64, s column.Summary)) (err error) {
	defer arena.Recover(&err)
	data, err := r.decode(r.workspace, r.keyOf(segments).number)
	if err != nil {
		return err
	}
	loops, from, to := r.loopsOf(segments, nil)
	outer, items := 0, int64(1)
	for axis := range loops {
		if r.strides[axis] >= r.length {
			outer++
		} else {
			loops[axis].to, items = 0, items*int64(loops[axis].count)
		}
	}
	walk(loops[:outer:outer], from, int(to), func(from, to int, l loop) {
		for i := range l.count {
			s := column.EmptySummary()
			if data == nil {
				r.take(&s, r.Array.Fill, 0, loop{1, 1, 0})
				r.flush(&s)
				s.Count, s.NaNs, s.Ints, s.Floats = s.Count*items, s.NaNs*items, s.Ints*items, s.Floats*float64(items)
			} else {
				r.loops = append(r.loops[:0], loops[outer:]...)
				walk(r.loops, from+i*l.from, 0, func(from, _ int, l loop) { r.take(&s, data, from, l) })
				r.flush(&s)
			}
			emit(int64(to+i*l.to)/r.length, s)
		}
	})
	return nil
}

func (r *reducer) take(s *column.Summary, data []byte, from int, l loop) {
	if r.formula == nil {
		summariseRun(s, r.Array.Item, data, from, l)
		return
	}
	for l.count > 0 {
		if r.waiting == 0 {
			r.region.Reset()
			r.out = column.Make(r.region, r.Array.Item.Physical(), formulaRows)
		}
		n := min(l.count, formulaRows-r.waiting)
		r.copyRun(data, from, r.waiting, loop{n, l.from, 1})
		if from, l.count, r.waiting = from+n*l.from, l.count-n, r.waiting+n; r.waiting == formulaRows {
			r.flush(s)
		}
	}
}

func (r *reducer) flush(s *column.Summary) {
	if r.waiting > 0 {
		takeVector(s, r.formula(r.region, r.out.Slice(0, r.waiting)))
		r.waiting = 0
	}
}
