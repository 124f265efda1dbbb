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

// wordOfOrdered is the inverse of orderedWord, as wordKey would give it.
func wordOfOrdered(t column.Type, word uint64) uint64 {
	if t == column.Float64 && word&signBit == 0 {
		return ^word
	}
	return word ^ signBit
}

func fromOrderedWord(t column.Type, word uint64) column.Scalar {
	if word = wordOfOrdered(t, word); t == column.Int64 {
		return column.OfInt(int64(word))
	}
	return column.OfFloat(math.Float64frombits(word))
}

// writeWord appends a value of a fixed-width type, given its bits.
func writeWord(w *column.Writer, t column.Type, word uint64) {
	switch t {
	case column.Float64:
		w.Float(math.Float64frombits(word))
	case column.Int64:
		w.Int(int64(word))
	default:
		w.Bool(word != 0)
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

// plainShort reports whether a string is short and has no byte that putText escapes. It may miss some that are.
func plainShort(text []byte, span column.Span) bool {
	size := span.End - span.Start
	if size > 16 || int(span.Start)+16 > len(text) {
		return false
	}
	p, mask := (*[16]byte)(text[span.Start:]), &shortMasks[size]
	return escapes(binary.LittleEndian.Uint64(p[:8]))&mask[0]|escapes(binary.LittleEndian.Uint64(p[8:]))&mask[1] == 0
}

const everyByte = 0x0101010101010101

// escapes marks the first of eight bytes that is 0 or 1, and perhaps later ones.
func escapes(word uint64) uint64 { return (word - 2*everyByte) &^ word & (0x80 * everyByte) }

// measureKeys adds the most bytes that each value of v takes to the End of its span.
func measureKeys(spans []column.Span, v *column.Vector) {
	if v.Type != column.String {
		for i := range spans {
			spans[i].End += 9
		}
		return
	}
	for i, span := range v.Spans {
		spans[i].End += 2 + span.End - span.Start
		if !plainShort(v.Bytes, span) {
			spans[i].End += uint32(bytes.Count(v.Text(i), []byte{0}) + bytes.Count(v.Text(i), []byte{1}))
		}
	}
}

// appendKeys adds each value of v to the string of its row.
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
		switch p[0] = markPresent; {
		case v.Missing(i):
			p[0] = missing
		case v.Type != column.String:
			binary.BigEndian.PutUint64(p[1:], orderedWord(v, i)^flip)
			size += 8
		default:
			size += putText(p[1:], v.Text(i), byte(flip))
		}
		out.Spans[i].End += uint32(size)
	}
}

// decodeKey reads one ascending key of type typ from each encoded string, and moves the spans past it.
func decodeKey(r *arena.Region, encoded *column.Vector, typ column.Type) column.Vector {
	w := column.NewWriter(r, typ, len(encoded.Spans))
	for i := range encoded.Spans {
		p, size := encoded.Text(i), 1
		switch {
		case p[0] != markPresent:
			w.Null()
		case typ == column.String:
			escaped := p[1:][:bytes.IndexByte(p[1:], 0)]
			getText(&w, escaped)
			size += len(escaped) + 1
		default:
			writeWord(&w, typ, wordOfOrdered(typ, binary.BigEndian.Uint64(p[1:])))
			size += 8
		}
		encoded.Spans[i].Start += uint32(size)
	}
	return w.Vector()
}

// getText appends the string that putText wrote.
func getText(w *column.Writer, escaped []byte) {
	if bytes.IndexByte(escaped, 1) < 0 {
		w.Text(escaped)
		return
	}
	text := make([]byte, 0, len(escaped))
	for i := 0; i < len(escaped); i++ {
		c := escaped[i]
		if c == 1 {
			i++
			c = escaped[i] - 1
		}
		text = append(text, c)
	}
	w.Text(text)
}

// putText ends text with a 0, and so writes the bytes 0 and 1 as 1 1 and 1 2.
func putText(p, text []byte, flip byte) (size int) {
	for ; len(text) >= 8; text, size = text[8:], size+8 {
		word := binary.LittleEndian.Uint64(text)
		if escapes(word) != 0 {
			break
		}
		binary.LittleEndian.PutUint64(p[size:], word^uint64(flip)*everyByte)
	}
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

// fewWords reports whether v has more strings than bytes, as when they come from a dictionary. Their spans then repeat.
func fewWords(v *column.Vector) bool { return len(v.Bytes) < len(v.Spans) }

// packedKeys is pack as a column, whose Bytes are the packed keys of a batch and nothing else. It has none of few words.
func packedKeys(e *Expr) *Expr {
	return Apply("packed keys", column.String, func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Vector{Type: column.String, Spans: arena.Zeroed[column.Span](r, args[0].Len())}
		if !fewWords(&args[0]) {
			out.Bytes = arena.Raw(pack(r, &args[0]))
		}
		return out
	}, e)
}

func pack(r *arena.Region, v *column.Vector) []packedKey {
	packed := arena.Make[packedKey](r, v.Len())
	for i, x := range v.Ints {
		packed[i] = packedKey{low: uint64(x)}
	}
	for i, x := range v.Bools {
		packed[i] = packedKey{low: uint64(asByte(x))}
	}
	for i, x := range v.Floats {
		if packed[i] = (packedKey{low: floatKey(x)}); math.IsNaN(x) {
			packed[i] = packedKey{high: packedMissing}
		}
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
