package column

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// Writer fills a vector of known length in a region, one value after another.
type Writer struct {
	region *arena.Region
	vector Vector
	next   int
	used   int // of vector.Bytes
}

// NewWriter returns a writer of up to n values of type t.
func NewWriter(r *arena.Region, t Type, n int) Writer {
	return Writer{region: r, vector: Make(r, t, n)}
}

// Len is the number of values written.
func (w *Writer) Len() int { return w.next }

// Bool appends to a Bool vector.
func (w *Writer) Bool(b bool) {
	w.vector.Bools[w.next] = b
	w.next++
}

// Int appends to an Int64 vector.
func (w *Writer) Int(i int64) {
	w.vector.Ints[w.next] = i
	w.next++
}

// Float appends to a Float64 vector.
func (w *Writer) Float(f float64) {
	w.vector.Floats[w.next] = f
	w.next++
}

// Text appends a copy of text to a String vector.
func (w *Writer) Text(text []byte) { copy(w.Extend(len(text)), text) }

// Extend appends a string of size bytes, which the caller fills in.
func (w *Writer) Extend(size int) []byte {
	w.Grow(size)
	start := w.used
	w.used += size
	w.vector.Spans[w.next] = Span{uint32(start), uint32(w.used)}
	w.next++
	return w.vector.Bytes[start:w.used]
}

// Grow makes room for size more bytes of text. Calling it once with the total avoids copies.
func (w *Writer) Grow(size int) {
	if need := w.used + size; need > len(w.vector.Bytes) {
		grown := w.region.Bytes(max(need, 2*len(w.vector.Bytes), 1024))
		copy(grown, w.vector.Bytes[:w.used])
		w.vector.Bytes = grown
	}
}

// Null appends a missing value.
func (w *Writer) Null() {
	switch w.vector.Type {
	case Float64:
		w.Float(math.NaN())
		return
	case Bool:
		w.Bool(false)
	case Int64:
		w.Int(0)
	case String:
		w.Text(nil)
	}
	if w.vector.Nulls == nil {
		w.vector.Nulls = arena.Zeroed[bool](w.region, w.vector.Len())
	}
	w.vector.Nulls[w.next-1] = true
}

// Copy appends value i of v, which has the writer's type.
func (w *Writer) Copy(v *Vector, i int) {
	switch {
	case v.Type == Float64:
		w.Float(v.Floats[i])
	case v.Missing(i):
		w.Null()
	case v.Type == Bool:
		w.Bool(v.Bools[i])
	case v.Type == Int64:
		w.Int(v.Ints[i])
	default:
		w.Text(v.Text(i))
	}
}

// Vector returns what was written.
func (w *Writer) Vector() Vector { return w.vector.Slice(0, w.next) }
