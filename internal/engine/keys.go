package engine

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// SortKey is one criterion of an order. Missing values come last in either
// direction, unless MissingFirst is set.
type SortKey struct {
	Expr         *Expr
	Descending   bool
	MissingFirst bool
}

func ascending(exprs ...*Expr) []SortKey {
	keys := make([]SortKey, len(exprs))
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return keys
}

// floatKey is the same for equal floats: it drops the sign of zero.
func floatKey(x float64) uint64 {
	if x == 0 {
		return 0
	}
	return math.Float64bits(x)
}

// wordKey is the same for equal values of a fixed-width vector.
func wordKey(v *column.Vector, i int) uint64 {
	switch v.Type {
	case column.Int64:
		return uint64(v.Ints[i])
	case column.Float64:
		return floatKey(v.Floats[i])
	default:
		return uint64(asByte(v.Bools[i]))
	}
}

const signBit = 1 << 63

// orderedWord maps value i to a number that sorts as the values do.
func orderedWord(v *column.Vector, i int) uint64 {
	word := wordKey(v, i)
	if v.Type == column.Float64 && word&signBit != 0 {
		return ^word
	}
	return word ^ signBit
}

func fromOrderedWord(t column.Type, word uint64) column.Scalar {
	switch {
	case t == column.Int64:
		return column.OfInt(int64(word ^ signBit))
	case word&signBit == 0:
		return column.OfFloat(math.Float64frombits(^word))
	default:
		return column.OfFloat(math.Float64frombits(word ^ signBit))
	}
}

// Each key of a sort key begins with one of these.
const (
	markMissingFirst = iota
	markPresent
	markMissingLast
)

// encodeKeys turns rows into strings that compare as the rows do, are equal
// only for equal rows, and are never a prefix of one another.
func encodeKeys(keys []SortKey) *Expr {
	name, args := identify("sort key"), make([]*Expr, len(keys))
	for i, key := range keys {
		name, args[i] = name.flag(key.Descending).flag(key.MissingFirst), key.Expr
	}
	return Apply(string(name), column.String, func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Make(r, column.String, args[0].Len())
		clear(out.Spans)
		for i := range args {
			measureKeys(out.Spans, &args[i])
		}
		var total uint32
		for i, span := range out.Spans {
			out.Spans[i] = column.Span{Start: total, End: total}
			total += span.End
		}
		out.Bytes = r.Bytes(int(total) + 16)
		for i := range args {
			appendKeys(&out, &args[i], keys[i])
		}
		return out
	}, args...)
}

// measureKeys adds the most bytes that each value of v takes to the End of its span.
func measureKeys(spans []column.Span, v *column.Vector) {
	for i := range spans {
		if v.Type == column.String {
			text := v.Text(i)
			spans[i].End += uint32(2 + len(text))
			for _, c := range text {
				spans[i].End += uint32(asByte(c <= 1))
			}
		} else {
			spans[i].End += 9
		}
	}
}

func appendKeys(out, v *column.Vector, key SortKey) {
	missing, flip := byte(markMissingLast), uint64(0)
	if key.MissingFirst {
		missing = markMissingFirst
	}
	if key.Descending {
		flip = math.MaxUint64
	}
	for i := range out.Spans {
		p, size := out.Bytes[out.Spans[i].End:], 1
		switch {
		case v.Missing(i):
			p[0] = missing
		case v.Type == column.String:
			p[0] = markPresent
			size += putText(p[1:], v.Text(i), byte(flip))
		default:
			p[0] = markPresent
			binary.BigEndian.PutUint64(p[1:], orderedWord(v, i)^flip)
			size += 8
		}
		out.Spans[i].End += uint32(size)
	}
}

// putText ends text with a 0, and so writes the bytes 0 and 1 as 1 1 and 1 2.
func putText(p, text []byte, flip byte) (size int) {
	for _, c := range text {
		if c <= 1 {
			p[size] = 1 ^ flip
			size++
			c++
		}
		p[size] = c ^ flip
		size++
	}
	p[size] = flip
	return size + 1
}

// packedKey stands for a key in a hash table. A number or a string of up to 15
// bytes is held whole, with its length in the top byte. Of a longer string it
// holds the hash and the length.
type packedKey struct{ low, high uint64 }

const (
	maxShortKey   = 15
	packedMissing = 0xFE << 56
	packedLong    = 0xFF << 56
)

func (k packedKey) isLong() bool { return k.high >= packedLong }

var longKeySeed = maphash.MakeSeed()

// OneKey reduces keys to one column that is equal where all of them are.
func OneKey(keys []*Expr) *Expr {
	if len(keys) == 1 {
		return keys[0]
	}
	return encodeKeys(ascending(keys...))
}

func pack(r *arena.Region, v *column.Vector) []packedKey {
	packed := arena.Make[packedKey](r, v.Len())
	if v.Type != column.String {
		for i := range packed {
			if packed[i] = (packedKey{low: wordKey(v, i)}); v.Missing(i) {
				packed[i] = packedKey{high: packedMissing}
			}
		}
		return packed
	}
	for i, span := range v.Spans {
		size := uint64(span.End - span.Start)
		if size > maxShortKey || int(span.Start)+16 > len(v.Bytes) {
			packed[i] = packText(v.Bytes, span)
		} else {
			packed[i] = packShort((*[16]byte)(v.Bytes[span.Start:]), size)
		}
	}
	if bytes.IndexByte(arena.Raw(v.Nulls), 1) >= 0 {
		for i, null := range v.Nulls {
			if null {
				packed[i] = packedKey{high: packedMissing}
			}
		}
	}
	return packed
}

func packShort(p *[16]byte, size uint64) packedKey {
	mask := &shortMasks[size&15]
	return packedKey{binary.LittleEndian.Uint64(p[:8]) & mask[0], binary.LittleEndian.Uint64(p[8:])&mask[1] | size<<56}
}

func packText(text []byte, span column.Span) packedKey {
	size := uint64(span.End - span.Start)
	switch {
	case size > maxShortKey:
		return packedKey{maphash.Bytes(longKeySeed, text[span.Start:span.End]), packedLong | size}
	case int(span.Start)+16 <= len(text):
		return packShort((*[16]byte)(text[span.Start:]), size)
	}
	var padded [16]byte
	copy(padded[:], text[span.Start:span.End])
	return packShort(&padded, size)
}
