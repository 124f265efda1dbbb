package chunked

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// reading is one call of Read.
type reading struct {
	*View
	region *arena.Region
	start  int64
	out    column.Vector
	// text reads strings, of which out.Bytes holds used bytes so far.
	text TextReader
	used int
	// delivered counts the items that were copied.
	delivered int64

	segments []segment
	loops    []loop
}

// Read returns n items from a position on. It is safe for concurrent use.
func (v *View) Read(region *arena.Region, start int64, n int) (_ column.Vector, err error) {
	defer arena.Recover(&err)
	r := reading{View: v, region: region, start: start, out: column.Make(region, v.Array.Item.Physical(), n)}
	r.segments, r.loops = make([]segment, len(v.Picks)), make([]loop, 0, len(v.Picks))
	if v.Array.Text != nil {
		r.text = v.Array.Text(region)
	}
	// A run of positions is a few boxes: each has one place on the axes before some axis, and all on those after.
	low, high := make([]int64, len(v.Picks)), make([]int64, len(v.Picks))
	for at, stop := start, start+int64(n); at < stop; {
		taken := int64(0)
		for axis, stride := range v.strides {
			low[axis] = at / stride % v.Picks[axis].Count
			switch high[axis] = low[axis] + 1; {
			case taken > 0:
				high[axis] = v.Picks[axis].Count
			case at%stride == 0 && stop-at >= stride:
				high[axis] = min(low[axis]+(stop-at)/stride, v.Picks[axis].Count)
				taken = (high[axis] - low[axis]) * stride
			}
		}
		r.box(0, low, high)
		at += taken
	}
	v.account.Wanted.Add(int64(n))
	v.account.Delivered.Add(r.delivered)
	return r.out, nil
}

func (r *reading) box(axis int, low, high []int64) {
	if axis == len(low) {
		r.copyGrain()
		return
	}
	for first := low[axis]; first < high[axis]; first += r.segments[axis].count {
		r.segments[axis] = r.segmentAt(axis, first, high[axis], r.grain[axis])
		r.box(axis+1, low, high)
	}
}

func (r *reading) copyGrain() {
	entry := r.acquire(r.keyOf(r.segments), func(steps int) (partKey, bool) { return r.following(r.segments, steps) })
	defer r.pool.release(entry)
	arena.Must(entry.err)
	loops, from, to := r.loopsOf(r.segments, r.loops)
	data := entry.data
	if data == nil {
		data, from = r.Array.Fill, 0
		for i := range loops {
			loops[i].from = 0
		}
	}
	walk(loops, from, int(to-r.start), func(from, to int, l loop) {
		r.copyRun(data, from, to, l)
		r.delivered += int64(l.count)
	})
}

func (r *reading) copyRun(data []byte, from, to int, l loop) {
	switch item := r.Array.Item; {
	case r.text != nil:
		for i := range l.count {
			text, err := r.text(data, from+i*l.from)
			arena.Must(err)
			r.put(to+i*l.to, text)
		}
	case item.Kind == Bool:
		for i := range l.count {
			r.out.Bools[to+i*l.to] = data[from+i*l.from] != 0
		}
	case item.Kind != Float:
		widenInts(r.out.Ints, data, item, from, to, l)
	case item.Size == 8 && l.from == 1 && l.to == 1:
		copy(r.out.Floats[to:to+l.count], arena.View[float64](data)[from:from+l.count])
	case item.Size == 8:
		convert(r.out.Floats, arena.View[float64](data), from, to, l)
	case l.from == 1 && l.to == 1:
		WidenSingles(r.out.Floats[to:to+l.count], arena.View[float32](data)[from:from+l.count])
	default:
		convert(r.out.Floats, arena.View[float32](data), from, to, l)
	}
}

func (r *reading) put(i int, text []byte) {
	end := r.used + len(text)
	if end > MaxChunkBytes {
		arena.Must(Errorf("the strings of %s are too long", r.Array.Name))
	}
	if end > len(r.out.Bytes) {
		grown := r.region.Bytes(max(2*end, 16*r.out.Len()))
		copy(grown, r.out.Bytes[:r.used])
		r.out.Bytes = grown
	}
	copy(r.out.Bytes[r.used:], text)
	r.out.Spans[i], r.used = column.Span{Start: uint32(r.used), End: uint32(end)}, end
}

// WidenSingles converts src into dst, which is as long.
func WidenSingles(dst []float64, src []float32) {
	done := vectorWidenSingles(dst, src)
	convert(dst, src, done, done, loop{len(src) - done, 1, 1})
}

func widenInts(dst []int64, data []byte, item Item, from, to int, l loop) {
	if l.from == 1 && l.to == 1 {
		done := vectorWidenInts(dst[to:to+l.count], data[from*item.Size:], item)
		from, to, l.count = from+done, to+done, l.count-done
	}
	switch signed := item.Kind == Int; {
	case item.Size == 8:
		convert(dst, arena.View[int64](data), from, to, l)
	case item.Size == 4 && signed:
		convert(dst, arena.View[int32](data), from, to, l)
	case item.Size == 4:
		convert(dst, arena.View[uint32](data), from, to, l)
	case item.Size == 2 && signed:
		convert(dst, arena.View[int16](data), from, to, l)
	case item.Size == 2:
		convert(dst, arena.View[uint16](data), from, to, l)
	case signed:
		convert(dst, arena.View[int8](data), from, to, l)
	default:
		convert(dst, data, from, to, l)
	}
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func convert[D, S number](dst []D, src []S, from, to int, l loop) {
	if l.from != 1 || l.to != 1 {
		for i := range l.count {
			dst[to+i*l.to] = D(src[from+i*l.from])
		}
		return
	}
	src, dst = src[from:][:l.count], dst[to:][:l.count]
	for i, x := range src {
		dst[i] = D(x)
	}
}
