// Package column holds typed batches of values, and the contract between a
// format's reader and the engine. It knows four physical types. What they stand
// for, such as a date or an unsigned integer, is the business of a dialect.
package column

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// Type is a physical type.
type Type uint8

// The physical types.
const (
	Bool Type = iota + 1
	Int64
	Float64
	String // any bytes
)

func (t Type) String() string {
	return [...]string{"invalid", "bool", "int64", "float64", "string"}[t]
}

// Span is the [Start, End) place of one string in a vector's Bytes.
type Span struct{ Start, End uint32 }

// Vector is a run of values of one type, in the slice for that type. It does
// not own its memory, and is never changed once it is passed on.
//
// A missing float is NaN, and a Float64 vector has no Nulls. In the other types
// a missing value has its Nulls entry set, and any valid value in its place.
type Vector struct {
	Type   Type
	Bools  []bool
	Ints   []int64
	Floats []float64
	// Spans may overlap, repeat and leave gaps, so a reader can point into its window.
	Spans []Span
	Bytes []byte
	// Nulls may be nil when nothing is missing.
	Nulls []bool
}

// Make returns n values with arbitrary contents. A String vector gets no Bytes.
func Make(r *arena.Region, t Type, n int) Vector {
	v := Vector{Type: t}
	switch t {
	case Bool:
		v.Bools = arena.Make[bool](r, n)
	case Int64:
		v.Ints = arena.Make[int64](r, n)
	case Float64:
		v.Floats = arena.Make[float64](r, n)
	case String:
		v.Spans = arena.Make[Span](r, n)
	}
	return v
}

// Len is the number of values.
func (v *Vector) Len() int { return len(v.Bools) + len(v.Ints) + len(v.Floats) + len(v.Spans) }

// Text returns string i without copying it.
func (v *Vector) Text(i int) []byte {
	span := v.Spans[i]
	return v.Bytes[span.Start:span.End]
}

// Missing reports whether value i is null or NaN.
func (v *Vector) Missing(i int) bool {
	if v.Type == Float64 {
		return math.IsNaN(v.Floats[i])
	}
	return v.Nulls != nil && v.Nulls[i]
}

// Fixed returns the memory of the Bools, Ints, Floats or Spans.
func (v *Vector) Fixed() []byte {
	switch v.Type {
	case Bool:
		return arena.Raw(v.Bools)
	case Int64:
		return arena.Raw(v.Ints)
	case Float64:
		return arena.Raw(v.Floats)
	default:
		return arena.Raw(v.Spans)
	}
}

// Width is the size of one value in Fixed.
func (t Type) Width() int {
	if t == Bool {
		return 1
	}
	return 8
}

// FromFixed is the inverse of Fixed.
func FromFixed(t Type, p []byte) Vector {
	v := Vector{Type: t}
	switch t {
	case Bool:
		v.Bools = arena.View[bool](p)
	case Int64:
		v.Ints = arena.View[int64](p)
	case Float64:
		v.Floats = arena.View[float64](p)
	case String:
		v.Spans = arena.View[Span](p)
	}
	return v
}

// Slice returns values [start, end) without copying them.
func (v *Vector) Slice(start, end int) Vector {
	out := FromFixed(v.Type, v.Fixed()[start*v.Type.Width():end*v.Type.Width()])
	out.Bytes = v.Bytes
	if v.Nulls != nil {
		out.Nulls = v.Nulls[start:end]
	}
	return out
}

// Gather returns the values at the given positions. Strings still point into v.
func (v *Vector) Gather(r *arena.Region, positions []int32) Vector {
	out := Vector{Type: v.Type, Bytes: v.Bytes}
	switch v.Type {
	case Bool:
		out.Bools = gather(r, v.Bools, positions)
	case Int64:
		out.Ints = gather(r, v.Ints, positions)
	case Float64:
		out.Floats = gather(r, v.Floats, positions)
	case String:
		out.Spans = gather(r, v.Spans, positions)
	}
	if v.Nulls != nil {
		out.Nulls = gather(r, v.Nulls, positions)
	}
	return out
}

func gather[T any](r *arena.Region, values []T, positions []int32) []T {
	out := arena.Make[T](r, len(positions))
	for i, position := range positions {
		out[i] = values[position]
	}
	return out
}

// Batch is a run of rows. It may have rows and no columns.
type Batch struct {
	Len     int
	Columns []Vector
}
