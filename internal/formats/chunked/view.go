package chunked

import (
	"slices"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Pick takes Count places along an axis, Step apart, from Start on. Step is positive.
type Pick struct{ Start, Step, Count int64 }

// View is a strided box of an array. Its items are numbered in C order.
type View struct {
	Array   *Array
	Picks   []Pick
	pool    *Pool
	account *Account
	loads   *atomic.Int64

	// grain is the shape of what is cached: a chunk, or a slice of one if the
	// chunks that C order keeps returning to would not fit together.
	grain []int64
	// thin says that a chunk has so many grains that scratch is cheaper than decoding it for each.
	thin                               bool
	strides, chunkStrides, gridStrides []int64
}

// maxGrains is the most grains for each of which a chunk is decoded again.
const maxGrains = 4

// View returns all of an array, which has passed Validate.
func (p *Pool) View(a *Array, account *Account) *View {
	picks := make([]Pick, len(a.Shape))
	for axis, length := range a.Shape {
		picks[axis] = Pick{0, 1, length}
	}
	grid := Grid(a.Shape, a.Chunk)
	v := View{Array: a, pool: p, account: account, chunkStrides: Strides(a.Chunk), gridStrides: Strides(grid)}
	return v.with(picks)
}

// Select returns a box of v, given one pick within each of its axes.
func (v *View) Select(picks []Pick) *View {
	picks = slices.Clone(picks)
	for axis, own := range v.Picks {
		p := &picks[axis]
		if p.Start, p.Step = own.Start+p.Start*own.Step, p.Step*own.Step; p.Count < 2 {
			p.Step = 1
		}
	}
	return v.with(picks)
}

func (v View) with(picks []Pick) *View {
	v.Picks, v.grain = picks, slices.Clone(v.Array.Chunk)
	v.strides, v.loads = Strides(v.Shape()), new(atomic.Int64)
	for axis := 0; axis < len(picks) && v.Array.Item.Kind != Varying && !v.fits(); {
		if v.grain[axis] == 1 {
			axis++
		} else {
			v.grain[axis] = (v.grain[axis] + 1) / 2
		}
	}
	v.thin = Product(v.Array.Chunk) > maxGrains*Product(v.grain)
	return &v
}

// fits reports whether the cache holds all the grains that are in use at one time, and those loaded ahead.
func (v *View) fits() bool {
	live, revisited := int64(1), false
	for axis := range v.Picks {
		if revisited {
			live *= v.chunksAlong(axis)
		}
		revisited = revisited || v.grain[axis] > 1
	}
	size := arena.Cost(mem.Bytes(Product(v.grain) * int64(v.Array.Item.Size)))
	return size.Times(live+int64(v.pool.Threads)) <= v.pool.Window.Times(cacheWindows)
}

// chunksAlong counts the chunks that the view touches along an axis.
func (v *View) chunksAlong(axis int) int64 {
	p, chunk := v.Picks[axis], v.Array.Chunk[axis]
	return min(p.Count, (p.Start+max(p.Count-1, 0)*p.Step)/chunk-p.Start/chunk+1)
}

func (v *View) chunkCounts() []int64 {
	counts := make([]int64, len(v.Picks))
	for axis := range counts {
		counts[axis] = v.chunksAlong(axis)
	}
	return counts
}

// Shape is the length of each axis.
func (v *View) Shape() []int64 {
	shape := make([]int64, len(v.Picks))
	for axis, p := range v.Picks {
		shape[axis] = p.Count
	}
	return shape
}

// Size is the number of items.
func (v *View) Size() int64 { return Product(v.Shape()) }

// segment is the run of a view's places along one axis that lie in one grain.
type segment struct {
	// first and count are places in the view.
	first, count int64
	// chunk is the place in the grid, origin that of the grain in its chunk, and offset that of first in the grain.
	chunk, origin, offset int64
}

// segmentAt returns the segment that starts at a place and ends by stop.
func (v *View) segmentAt(axis int, first, stop, grain int64) segment {
	p, chunk := v.Picks[axis], v.Array.Chunk[axis]
	place := p.Start + first*p.Step
	s := segment{first: first, chunk: place / chunk, offset: place % chunk % grain}
	s.origin = place%chunk - s.offset
	s.count = min(stop-first, (min(grain, chunk-s.origin)-s.offset+p.Step-1)/p.Step)
	return s
}

// keyOf names the grain in which segments, one for each axis, meet.
func (v *View) keyOf(segments []segment) partKey {
	key := partKey{chunkKey: chunkKey{array: v.Array}}
	for axis, s := range segments {
		key.number += s.chunk * v.gridStrides[axis]
		key.from += int(s.origin * v.chunkStrides[axis])
	}
	key.items = min(int(Product(v.grain)), int(Product(v.Array.Chunk))-key.from)
	return key
}

// following names the grain that C order first needs some steps after that of segments.
func (v *View) following(segments []segment, steps int) (partKey, bool) {
	segments = slices.Clone(segments)
	for ; steps > 0; steps-- {
		axis := len(segments) - 1
		for ; axis >= 0; axis-- {
			stop := v.Picks[axis].Count
			rest := v.segmentAt(axis, segments[axis].first, stop, v.grain[axis])
			next := (rest.first + rest.count) % stop
			if segments[axis] = v.segmentAt(axis, next, stop, v.grain[axis]); next > 0 {
				break
			}
		}
		if axis < 0 {
			return partKey{}, false
		}
	}
	return v.keyOf(segments), true
}

// loop is one level of a strided copy. Its strides count items.
type loop struct{ count, from, to int }

// loopsOf returns the copy of the items in which segments meet: from their grain, to their places in the view.
func (v *View) loopsOf(segments []segment, loops []loop) (_ []loop, from int, to int64) {
	for axis, s := range segments {
		from, to = from+int(s.offset*v.chunkStrides[axis]), to+s.first*v.strides[axis]
		loops = append(loops, loop{int(s.count), int(v.Picks[axis].Step * v.chunkStrides[axis]), int(v.strides[axis])})
	}
	return loops, from, to
}

// walk runs nested loops, which it may change, and leaves the innermost to run. It joins those that it can.
func walk(loops []loop, from, to int, run func(from, to int, inner loop)) {
	joined := loops[:0]
	for _, l := range loops {
		last := len(joined) - 1
		switch {
		case l.count == 1:
		case last >= 0 && joined[last].from == l.count*l.from && joined[last].to == l.count*l.to:
			joined[last] = loop{joined[last].count * l.count, l.from, l.to}
		default:
			joined = append(joined, l)
		}
	}
	if len(joined) == 0 {
		joined = append(joined, loop{1, 1, 1})
	}
	nest(joined, from, to, run)
}

func nest(loops []loop, from, to int, run func(from, to int, inner loop)) {
	outer := loops[0]
	if len(loops) == 1 {
		run(from, to, outer)
		return
	}
	for i := range outer.count {
		nest(loops[1:], from+i*outer.from, to+i*outer.to, run)
	}
}
