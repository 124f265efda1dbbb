package column

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// Scalar is one value, which owns its memory.
type Scalar struct {
	Type Type
	// Null is set for a missing value. A missing Float is also NaN.
	Null  bool
	Bool  bool
	Int   int64
	Float float64
	Text  string
}

// OfBool returns a Bool scalar.
func OfBool(b bool) Scalar { return Scalar{Type: Bool, Bool: b} }

// OfInt returns an Int64 scalar.
func OfInt(i int64) Scalar { return Scalar{Type: Int64, Int: i} }

// OfFloat returns a Float64 scalar.
func OfFloat(f float64) Scalar { return Scalar{Type: Float64, Float: f, Null: math.IsNaN(f)} }

// OfText returns a String scalar.
func OfText(s string) Scalar { return Scalar{Type: String, Text: s} }

// Null returns the missing value of a type.
func Null(t Type) Scalar {
	if t == Float64 {
		return OfFloat(math.NaN())
	}
	return Scalar{Type: t, Null: true}
}

// At copies out value i.
func (v *Vector) At(i int) Scalar {
	switch {
	case v.Type == Float64:
		return OfFloat(v.Floats[i])
	case v.Missing(i):
		return Null(v.Type)
	case v.Type == Bool:
		return OfBool(v.Bools[i])
	case v.Type == Int64:
		return OfInt(v.Ints[i])
	default:
		return OfText(string(v.Text(i)))
	}
}

// Repeat returns a vector of n times s.
func (s Scalar) Repeat(r *arena.Region, n int) Vector {
	v := Make(r, s.Type, n)
	switch s.Type {
	case Bool:
		fill(v.Bools, s.Bool)
	case Int64:
		fill(v.Ints, s.Int)
	case Float64:
		fill(v.Floats, s.Float)
		return v
	case String:
		// Spare bytes let a kernel load a whole word of a short string.
		v.Bytes = r.Bytes(len(s.Text) + 16)
		copy(v.Bytes, s.Text)
		fill(v.Spans, Span{0, uint32(len(s.Text))})
	}
	if s.Null {
		v.Nulls = arena.Make[bool](r, n)
		fill(v.Nulls, true)
	}
	return v
}

func fill[T any](items []T, value T) {
	if len(items) == 0 {
		return
	}
	items[0] = value
	for done := 1; done < len(items); done *= 2 {
		copy(items[done:], items[:done])
	}
}
