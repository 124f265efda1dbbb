package engine

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// dictionary holds the few distinct strings of a column, on the heap.
type dictionary struct {
	text  []byte
	spans [256]column.Span
	// While it is being filled, slots has 1 + the index in keys of each string.
	keys  []packedKey
	slots []uint8
	full  bool
	// tallies has each code that was stored, in the order of first appearance, and tallyOf 1 + its place there.
	tallies []tally
	tallyOf [256]uint16
}

// tally is how often a code occurs in a column, and where first.
type tally struct {
	first, count int64
	code         uint8
}

// count takes in the codes of the rows from a position on.
func (d *dictionary) count(codes []byte, position int64) {
	// Several counters for each code keep a run of it from waiting on one.
	var counts [4][256]uint32
	for i, code := range codes {
		counts[i&3][code]++
	}
	known := len(d.tallies)
	for code := range d.tallyOf {
		if n := int64(counts[0][code] + counts[1][code] + counts[2][code] + counts[3][code]); n > 0 && d.tallyOf[code] > 0 {
			d.tallies[d.tallyOf[code]-1].count += n
		} else if n > 0 {
			d.tallies = append(d.tallies, tally{position + int64(bytes.IndexByte(codes, uint8(code))), n, uint8(code)})
		}
	}
	slices.SortFunc(d.tallies[known:], func(a, b tally) int { return cmp.Compare(a.first, b.first) })
	for i := known; i < len(d.tallies); i++ {
		d.tallyOf[d.tallies[i].code] = uint16(i + 1)
	}
}

func (d *dictionary) word(code uint8) column.Scalar {
	if code == math.MaxUint8 {
		return column.Null(column.String)
	}
	return column.OfText(string(d.text[d.spans[code].Start:d.spans[code].End]))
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

// encodeVector writes the codes of as many strings of v as there is room for, or
// until the dictionary is full, and returns how many that is.
func (d *dictionary) encodeVector(out []byte, v *column.Vector) int {
	spans, text, slots := v.Spans[:min(len(v.Spans), len(out))], v.Bytes, (*[dictionarySlots]uint8)(d.slots)
	for i, span := range spans {
		if v.Nulls != nil && v.Nulls[i] {
			out[i] = math.MaxUint8
			continue
		}
		if size := uint64(span.End - span.Start); size <= maxShortKey && int(span.Start)+16 <= len(text) {
			key := packShort((*[16]byte)(text[span.Start:]), size)
			if c := slots[homeSlot(key)] - 1; int(c) < len(d.keys) && d.keys[c] == key {
				out[i] = c
				continue
			}
		}
		if out[i] = d.code(text, span); d.full {
			return i
		}
	}
	return len(spans)
}

func homeSlot(key packedKey) uint64 {
	return (key.low*0x9E3779B97F4A7C15 + key.high*0xC2B2AE3D27D4EB4F) >> 54
}

func (d *dictionary) code(text []byte, span column.Span) uint8 {
	key := packText(text, span)
	slot := homeSlot(key)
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
