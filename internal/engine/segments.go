package engine

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// A segment is a few rows on their way to a partition, column by column: its size and its number of rows,
// and for each column a packing, a flag for nulls, the codes or plain values, the null flags of
// plain values, and the text. The values of a string column are its lengths.
const (
	segmentHeader = 8
	stripHeader   = 11
)

// strip is one column of the rows that segments are cut from.
type strip struct {
	header [stripHeader]byte
	values []byte
	width  int
	nulls  []byte
	// Of a string column, text has the values, and before[i] is the size of the first i of them.
	text   column.Vector
	before []uint32
}

// newStrip packs v, as current does if that holds it, and updates current. It may change the spans of v.
func newStrip(r *arena.Region, v column.Vector, current *packing) strip {
	var s strip
	if v.Type == column.String {
		s.text, s.before = v, arena.Make[uint32](r, v.Len()+1)
		v = column.Make(r, column.Int64, v.Len())
		v.Nulls, s.before[0] = s.text.Nulls, 0
		total := uint32(0)
		for i, span := range s.text.Spans {
			if v.Nulls != nil && v.Nulls[i] {
				span.End, s.text.Spans[i].End = span.Start, span.Start
			}
			total += span.End - span.Start
			v.Ints[i], s.before[i+1] = int64(span.End-span.Start), total
		}
	}
	if s.nulls = arena.Raw(v.Nulls); bytes.IndexByte(s.nulls, 1) < 0 {
		s.nulls = nil
	}
	s.header[10] = asByte(s.nulls != nil)
	switch v.Type {
	case column.Float64:
		*current = floatPacking(*current, v.Floats)
	case column.Int64:
		low, high := intRange(v.Ints, s.nulls)
		*current = packingFor(packing{}, low, high, 0)
	default:
		*current = packing{}
	}
	s.values, s.width = v.Fixed(), v.Type.Width()
	if p := *current; p.width > 0 {
		binary.LittleEndian.PutUint64(s.header[:], uint64(p.base))
		s.header[8], s.header[9] = p.width, p.decimals
		if s.values, s.width = r.Bytes(v.Len()*int(p.width)), int(p.width); v.Type == column.Int64 {
			p.packInts(s.values, v.Ints, s.nulls)
		} else {
			p.packFloats(s.values, v.Floats)
		}
		s.nulls = nil
	}
	return s
}

// segmentSize is the size of a segment of the rows [from, to).
func segmentSize(strips []strip, from, to int) int {
	size := segmentHeader
	for i := range strips {
		s := &strips[i]
		size += stripHeader + (to-from)*(s.width+int(asByte(s.nulls != nil)))
		if s.before != nil {
			size += int(s.before[to] - s.before[from])
		}
	}
	return size
}

// putSegment fills p, which has the size that segmentSize gave.
func putSegment(p []byte, strips []strip, from, to int) {
	binary.LittleEndian.PutUint32(p, uint32(len(p)))
	binary.LittleEndian.PutUint32(p[4:], uint32(to-from))
	p = p[segmentHeader:]
	for i := range strips {
		s := &strips[i]
		*(*[stripHeader]byte)(p) = s.header
		p = p[stripHeader:]
		p = p[copy(p, s.values[from*s.width:to*s.width]):]
		if s.nulls != nil {
			p = p[copy(p, s.nulls[from:to]):]
		}
		if s.before != nil {
			p = p[joinTexts(p, s.text.Bytes, s.text.Spans[from:to]):]
		}
	}
}

// joinTexts copies strings one after another, and returns their size. It may overwrite more of out.
func joinTexts(out, text []byte, spans []column.Span) (used int) {
	for _, span := range spans {
		start, size := int(span.Start), int(span.End-span.Start)
		if size <= 16 && start+16 <= len(text) && used+16 <= len(out) {
			*(*[16]byte)(out[used:]) = [16]byte(text[start:]) // cheaper than a call to copy
		} else {
			copy(out[used:], text[start:start+size])
		}
		used += size
	}
	return used
}

// decodeSegments fills batch from the segments of block that begin at an offset, until it has
// enough rows, and returns the offset of the next. Its strings point into block.
func decodeSegments(batch *column.Batch, r *arena.Region, block []byte, at int, types []column.Type, enough int) (next int) {
	batch.Len, batch.Columns = 0, slices.Grow(batch.Columns[:0], len(types))[:len(types)]
	for next = at; next < len(block) && batch.Len < enough; next += int(binary.LittleEndian.Uint32(block[next:])) {
		batch.Len += int(binary.LittleEndian.Uint32(block[next+4:]))
	}
	for i, typ := range types {
		if batch.Columns[i] = column.Make(r, typ, batch.Len); typ == column.String {
			batch.Columns[i].Bytes = block
		}
	}
	for row := 0; at < next; {
		rows := int(binary.LittleEndian.Uint32(block[at+4:]))
		at += segmentHeader
		for i := range batch.Columns {
			at = decodeStrip(r, &batch.Columns[i], row, row+rows, block, at)
		}
		row += rows
	}
	return next
}

// decodeSegment decodes one segment of a single column into room, which has 9 bytes for each row, and returns the offset of the next.
func decodeSegment(room, block []byte, at int, typ column.Type) (v column.Vector, next int) {
	rows := int(binary.LittleEndian.Uint32(block[at+4:]))
	v = column.FromFixed(typ, room[:rows*typ.Width()])
	if at += segmentHeader; block[at+10] != 0 {
		v.Nulls = arena.View[bool](room[rows*8:][:rows])
	}
	if typ == column.String {
		v.Bytes = block
	}
	next = decodeStrip(nil, &v, 0, rows, block, at)
	return v, next
}

// decodeStrip fills the rows [from, to) of v, and returns the offset after the strip. It allocates in r only if v lacks Nulls.
func decodeStrip(r *arena.Region, v *column.Vector, from, to int, block []byte, at int) int {
	p := packing{int64(binary.LittleEndian.Uint64(block[at:])), block[at+8], block[at+9]}
	var nulls []byte
	if block[at+10] != 0 {
		if v.Nulls == nil {
			v.Nulls = arena.Zeroed[bool](r, v.Len())
		}
		nulls = arena.Raw(v.Nulls[from:to])
	}
	at += stripHeader
	// Lengths take as much room as the spans that replace them.
	width := v.Type.Width()
	room := v.Fixed()[from*width : to*width]
	if p.width > 0 {
		values := column.Vector{Type: column.Int64, Ints: arena.View[int64](room)}
		if v.Type == column.Float64 {
			values = column.Vector{Type: column.Float64, Floats: v.Floats[from:to]}
		}
		codes := block[at:][:(to-from)*int(p.width)]
		p.unpack(&values, nulls, codes, nil)
		at += len(codes)
	} else {
		at += copy(room, block[at:])
		at += copy(nulls, block[at:])
	}
	if v.Type == column.String {
		spans := v.Spans[from:to]
		for i, size := range arena.View[int64](room) {
			if nulls != nil && nulls[i] != 0 {
				size = 0
			}
			spans[i] = column.Span{Start: uint32(at), End: uint32(at + int(size))}
			at += int(size)
		}
	}
	return at
}
