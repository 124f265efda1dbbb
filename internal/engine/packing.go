package engine

import (
	"bytes"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// packing stores each value of a chunk as a short code, because scratch is far
// slower than arithmetic. The largest code of its width means missing.
//
// An integer is base + code. A float is that over 10^decimals. A string is an
// entry of its spool's dictionary.
type packing struct {
	base     int64
	width    uint8 // 1, 2 or 4; 0 if the chunk is plain
	decimals uint8
}

type code interface{ uint8 | uint16 | uint32 }

var powersOfTen = [...]float64{1, 10, 100, 1e3, 1e4, 1e5, 1e6}

func (p packing) holds(low, high int64) bool {
	return low > high || (low >= p.base && uint64(high)-uint64(p.base) < 1<<(8*p.width)-1)
}

// packingFor returns current if it holds [low, high], or else the narrowest
// packing that does with room to spare on both sides.
func packingFor(current packing, low, high int64, decimals uint8) packing {
	if current.width > 0 && current.decimals == decimals && current.holds(low, high) {
		return current
	}
	if low > high {
		low, high = 0, 0
	}
	for _, width := range []uint8{1, 2, 4} {
		room := int64(1) << (8 * width)
		if p := (packing{low - room/8, width, decimals}); p.holds(low, high) && p.holds(low, high+room/4) {
			return p
		}
	}
	return packing{}
}

func intPacking(current packing, values []int64, nulls []byte) packing {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for i, x := range values {
		if nulls[i] == 0 {
			low, high = min(low, x), max(high, x)
		}
	}
	return packingFor(current, low, high, 0)
}

// scaled is x * scale to the nearest integer, if that is below 2^51.
func scaled(x, scale float64) int64 {
	const magic = 3 << 51
	return int64(math.Float64bits(float64(x*scale)+magic) - math.Float64bits(magic))
}

func floatPacking(current packing, values []float64) packing {
next:
	for decimals := int(current.decimals); decimals < len(powersOfTen); decimals++ {
		scale := powersOfTen[decimals]
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		var filler int64 // stands in for NaN, which leaves the loop without a branch that gaps make unpredictable
		for _, x := range values {
			if !math.IsNaN(x) {
				filler = scaled(x, scale)
				break
			}
		}
		for _, x := range values {
			n := scaled(x, scale)
			wrong := math.Float64bits(float64(n)/scale) ^ math.Float64bits(x)
			present := int64(asByte(math.IsNaN(x))) - 1
			if wrong&uint64(present) != 0 {
				continue next
			}
			n = n&present | filler&^present
			low, high = min(low, n), max(high, n)
		}
		return packingFor(current, low, high, uint8(decimals))
	}
	return packing{}
}

// pack writes the codes of staged values to out, which may begin where they do or before.
func (p packing) pack(out []byte, typ column.Type, staged, nulls []byte) {
	switch p.width {
	case 1:
		packAs(p, out, typ, staged, nulls)
	case 2:
		packAs(p, arena.View[uint16](out), typ, staged, nulls)
	default:
		packAs(p, arena.View[uint32](out), typ, staged, nulls)
	}
}

func packAs[C code](p packing, out []C, typ column.Type, staged, nulls []byte) {
	if typ == column.Int64 {
		for i, x := range arena.View[int64](staged) {
			out[i] = C(x-p.base) | -C(nulls[i])
		}
		return
	}
	scale := powersOfTen[p.decimals]
	for i, x := range arena.View[float64](staged) {
		out[i] = C(scaled(x, scale)-p.base) | -C(asByte(math.IsNaN(x)))
	}
}

// unpack fills v from codes, and reports whether it marked any of nulls.
func (p packing) unpack(v column.Vector, nulls, codes []byte, words *dictionary) bool {
	switch {
	case v.Type == column.String:
		for i, c := range codes {
			v.Spans[i], nulls[i] = words.spans[c], asByte(c == math.MaxUint8)
		}
	case p.width == 1:
		unpackAs(p, v, nulls, codes)
	case p.width == 2:
		unpackAs(p, v, nulls, arena.View[uint16](codes))
	default:
		unpackAs(p, v, nulls, arena.View[uint32](codes))
	}
	return v.Type != column.Float64 && bytes.IndexByte(nulls, 1) >= 0
}

func unpackAs[C code](p packing, v column.Vector, nulls []byte, codes []C) {
	if v.Type == column.Int64 {
		for i, c := range codes {
			v.Ints[i], nulls[i] = p.base+int64(c), asByte(^c == 0)
		}
		return
	}
	scale, nan, out := powersOfTen[p.decimals], math.Float64bits(math.NaN()), arena.View[uint64](v.Fixed())
	for i, c := range codes {
		missing := -uint64(asByte(^c == 0))
		out[i] = math.Float64bits(float64(p.base+int64(c))/scale)&^missing | nan&missing
	}
}

// dictionary holds the few distinct strings of a column, on the heap.
type dictionary struct {
	text  []byte
	spans [256]column.Span
	// While it is being filled, slots has 1 + the index in keys of each string.
	keys  []packedKey
	slots []uint8
	full  bool
}

const (
	dictionaryText  = 4 << 10
	dictionarySlots = 1024
)

// encode replaces the null flags of staged strings with their codes. If they do
// not all fit, it leaves the flags as they were and takes no more strings.
func (d *dictionary) encode(ends []uint32, text, nulls []byte) bool {
	if d.slots == nil {
		d.slots = make([]uint8, dictionarySlots)
	}
	start := uint32(0)
	for i, end := range ends {
		if nulls[i] != 0 {
			nulls[i] = math.MaxUint8
		} else if nulls[i] = d.code(text, column.Span{Start: start, End: end}); d.full {
			for j, c := range nulls[:i] {
				nulls[j] = asByte(c == math.MaxUint8)
			}
			return false
		}
		start = end
	}
	return true
}

func (d *dictionary) code(text []byte, span column.Span) uint8 {
	key := packText(text, span)
	slot := (key.low*0x9E3779B97F4A7C15 + key.high*0xC2B2AE3D27D4EB4F) >> 54
	for ; d.slots[slot] != 0; slot = (slot + 1) % dictionarySlots {
		c := d.slots[slot] - 1
		if known := d.spans[c]; d.keys[c] == key && (!key.isLong() || bytes.Equal(d.text[known.Start:known.End], text[span.Start:span.End])) {
			return c
		}
	}
	if d.full = len(d.keys) == math.MaxUint8 || len(d.text)+int(span.End-span.Start) > dictionaryText; d.full {
		return 0
	}
	c, start := len(d.keys), len(d.text)
	d.keys, d.text = append(d.keys, key), append(d.text, text[span.Start:span.End]...)
	d.spans[c], d.slots[slot] = column.Span{Start: uint32(start), End: uint32(len(d.text))}, uint8(c+1)
	return uint8(c)
}

// seal drops what only filling needs, and pads the text so that kernels can load whole words.
func (d *dictionary) seal() {
	d.keys, d.slots, d.text = nil, nil, append(d.text, make([]byte, 16)...)
}
