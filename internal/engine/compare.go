package engine

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Comparison is one of the six relational operators.
type Comparison uint8

// The comparisons.
const (
	Equal Comparison = iota
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
)

// Compare compares two columns of one type; strings compare as bytes. A missing
// value behaves as NaN does: only NotEqual is true of it.
func Compare(op Comparison, a, b *Expr) *Expr {
	mustBe(a.Type(), b)
	switch {
	case op == NotEqual:
		return Not(Compare(Equal, a, b))
	case op == Greater:
		return Compare(Less, b, a)
	case op == GreaterEqual:
		return Compare(LessEqual, b, a)
	case a.Type() == column.Bool:
		return Compare(op, Cast(a, column.Int64), Cast(b, column.Int64))
	}
	if value, constant := b.Literal(); constant && op == Equal && value.Type == column.String && !value.Null {
		return equalsText(a, value.Text)
	}
	return Apply(fmt.Sprint("compare ", op), column.Bool, func(r *arena.Region, args []column.Vector) column.Vector {
		a, b := &args[0], &args[1]
		out := column.Make(r, column.Bool, a.Len())
		switch a.Type {
		case column.Int64:
			done := vectorCompare(op, false, out.Bools, a.Fixed(), b.Fixed())
			compareNumbers(op, out.Bools[done:], a.Ints[done:], b.Ints[done:])
		case column.Float64:
			done := vectorCompare(op, true, out.Bools, a.Fixed(), b.Fixed())
			compareNumbers(op, out.Bools[done:], a.Floats[done:], b.Floats[done:])
		default:
			for i := range out.Bools {
				order := bytes.Compare(a.Text(i), b.Text(i))
				out.Bools[i] = (order < 0 && op != Equal) || (order == 0 && op != Less)
			}
		}
		setWhere(out.Bools, a.Nulls, false)
		setWhere(out.Bools, b.Nulls, false)
		return out
	}, a, b)
}

func compareNumbers[T number](op Comparison, out []bool, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	switch op {
	case Equal:
		for i := range out {
			out[i] = a[i] == b[i]
		}
	case Less:
		for i := range out {
			out[i] = a[i] < b[i]
		}
	default:
		for i := range out {
			out[i] = a[i] <= b[i]
		}
	}
}

// equalsText compares with a constant, without a branch on the data when that is short.
func equalsText(e *Expr, text string) *Expr {
	var padded [16]byte
	copy(padded[:], text)
	size := min(len(text), len(padded))
	mask := shortMasks[size]
	low, high := binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
	return Apply("equals "+text, column.Bool, func(r *arena.Region, args []column.Vector) column.Vector {
		v := &args[0]
		out := column.Make(r, column.Bool, len(v.Spans))
		if place, ok := onlyPlace(v, text); ok {
			for i, span := range arena.View[uint64](v.Fixed()) {
				out.Bools[i] = span == place
			}
			setWhere(out.Bools, v.Nulls, false)
			return out
		}
		for i, span := range v.Spans {
			if len(text) > len(padded) || int(span.Start)+16 > len(v.Bytes) {
				out.Bools[i] = string(v.Bytes[span.Start:span.End]) == text
				continue
			}
			p := (*[16]byte)(v.Bytes[span.Start:])
			difference := (binary.LittleEndian.Uint64(p[:8])&mask[0] ^ low) | (binary.LittleEndian.Uint64(p[8:])&mask[1] ^ high)
			out.Bools[i] = difference|uint64((span.End-span.Start)^uint32(size)) == 0
		}
		setWhere(out.Bools, v.Nulls, false)
		return out
	}, e)
}

// onlyPlace returns the bits of the one span that text can have in a vector of few words.
func onlyPlace(v *column.Vector, text string) (span uint64, ok bool) {
	if !fewWords(v) || text == "" {
		return 0, false
	}
	at := bytes.Index(v.Bytes, []byte(text))
	if at < 0 {
		at = len(v.Bytes) // where no string of its length is
	} else if bytes.Contains(v.Bytes[at+1:], []byte(text)) {
		return 0, false
	}
	return arena.View[uint64](arena.Raw([]column.Span{{Start: uint32(at), End: uint32(at + len(text))}}))[0], true
}

// shortMasks[n] selects the first n of 16 bytes that were loaded as two words.
var shortMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// IsIn is true where e equals one of values, which have its type or are null.
// A null among them matches the missing values of e.
func IsIn(e *Expr, values []column.Scalar) *Expr {
	name := identify("in")
	words, texts, matchMissing := map[uint64]bool{}, map[string]bool{}, false
	for _, value := range values {
		word := uint64(value.Int) | uint64(asByte(value.Bool)) | floatKey(value.Float)
		switch {
		case value.Null:
			matchMissing = true
		case value.Type != e.Type():
			panic("engine: a " + value.Type.String() + " sought among " + e.Type().String())
		case value.Type == column.String:
			texts[value.Text] = true
		default:
			words[word] = true
		}
		name = name.flag(value.Null).number(word).text(value.Text)
	}
	return Apply(string(name), column.Bool, func(r *arena.Region, args []column.Vector) column.Vector {
		v := &args[0]
		out := column.Make(r, column.Bool, v.Len())
		for i := range out.Bools {
			switch {
			case v.Missing(i):
				out.Bools[i] = matchMissing
			case v.Type == column.String:
				out.Bools[i] = texts[string(v.Text(i))]
			default:
				out.Bools[i] = words[wordKey(v, i)]
			}
		}
		return out
	}, e)
}
