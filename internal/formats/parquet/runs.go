package parquet

import (
	"bytes"
	"encoding/binary"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// padding follows every page in memory, so that a whole word can be loaded at any of its bytes.
const padding = 16

// stream is the unread bytes of a page. Its capacity includes the padding.
type stream []byte

func (s *stream) take(n int) []byte {
	if n < 0 || n > len(*s) {
		damaged("a page ends before its values do")
	}
	taken := (*s)[:n]
	*s = (*s)[n:]
	return taken
}

func (s *stream) uvarint() uint64 {
	x, n := binary.Uvarint(*s)
	if n <= 0 {
		n = -1
	}
	s.take(n)
	return x
}

// prefixed takes bytes that follow their length.
func (s *stream) prefixed() []byte { return s.take(int(binary.LittleEndian.Uint32(s.take(4)))) }

// runs decodes the hybrid of run lengths and bit packing.
type runs struct {
	rest  stream
	width uint
	// left is what remains of the current run: of value, or of packed from bit on.
	left   int
	value  uint32
	packed []byte
	bit    uint
}

func (r *runs) advance() {
	for r.left == 0 {
		head := r.rest.uvarint()
		if r.left = int(head >> 1); head>>1 == 0 || head>>1 >= 1<<31 {
			damaged("a page holds a run of %d values", head>>1)
		}
		if head&1 == 0 {
			r.packed, r.value = nil, 0
			for i, b := range r.rest.take(int(r.width+7) / 8) {
				r.value |= uint32(b) << (8 * i)
			}
			continue
		}
		// Some writers cut the last group short.
		size := min(r.left*int(r.width), len(r.rest))
		r.packed, r.bit, r.left = r.rest.take(size)[:size+8], 0, 8*r.left
		if r.width > 0 {
			r.left = min(r.left, 8*size/int(r.width))
		}
	}
}

// skipOnes passes over n values if they are all 1 and in one run.
func (r *runs) skipOnes(n int) bool {
	if r.advance(); r.packed != nil || r.value != 1 || r.left < n {
		return false
	}
	r.left -= n
	return true
}

func (r *runs) read(out []uint32) {
	for len(out) > 0 {
		r.advance()
		n := min(len(out), r.left)
		if r.packed != nil {
			unpack(out[:n], r.packed, r.bit, r.width)
			r.bit += uint(n) * r.width
		} else {
			for i := range out[:n] {
				out[i] = r.value
			}
		}
		out, r.left = out[n:], r.left-n
	}
}

// readGaps reads values of one bit, and writes 1 for each 0 and 0 for each 1. Gaps is all 0. It returns the number of ones.
func (r *runs) readGaps(gaps []byte) (ones int) {
	for rest := gaps; len(rest) > 0; {
		r.advance()
		part := rest[:min(len(rest), r.left)]
		rest, r.left = rest[len(part):], r.left-len(part)
		if r.packed == nil {
			for i := 0; i < len(part) && r.value&1 == 0; i++ {
				part[i] = 1
			}
			continue
		}
		for ; len(part) >= 8; part, r.bit = part[8:], r.bit+8 {
			// The product puts the eight bits in every byte, and the sum carries each byte's own to its top.
			const everyByte = 0x0101010101010101
			eight := uint64(^uint8(binary.LittleEndian.Uint16(r.packed[r.bit>>3:]) >> (r.bit & 7)))
			binary.LittleEndian.PutUint64(part, (eight*everyByte&0x8040201008040201+0x7f*everyByte)>>7&everyByte)
		}
		for i := range part {
			part[i] = ^r.packed[r.bit>>3] >> (r.bit & 7) & 1
			r.bit++
		}
	}
	return bytes.Count(gaps, []byte{0})
}

func unpack(out []uint32, packed []byte, bit, width uint) {
	mask := uint64(1)<<(width&63) - 1
	if width <= 14 {
		// Four values come from one load.
		w := width & 15
		for ; len(out) >= 4; out, bit = out[4:], bit+4*w {
			word := binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7)
			out[0], out[1] = uint32(word&mask), uint32(word>>w&mask)
			out[2], out[3] = uint32(word>>(2*w)&mask), uint32(word>>(3*w)&mask)
		}
	}
	for i := range out {
		out[i] = uint32(binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7) & mask)
		bit += width
	}
}

// deltas decodes DELTA_BINARY_PACKED.
type deltas struct {
	rest             stream
	miniblocks, size int // in a block, and the values in each
	total            uint64
	started          bool
	last, least      uint64

	widths     []byte // of the block's remaining miniblocks
	packed     []byte
	width, bit uint
	left       int
}

func newDeltas(page stream) deltas {
	block, miniblocks := page.uvarint(), page.uvarint()
	if block == 0 || block > 1<<24 || miniblocks == 0 || block%miniblocks != 0 || block/miniblocks%32 != 0 {
		damaged("a page has delta blocks of %d values in %d parts", block, miniblocks)
	}
	d := deltas{miniblocks: int(miniblocks), size: int(block / miniblocks), total: page.uvarint()}
	d.last = uint64(zigzag(page.uvarint()))
	d.rest = page
	return d
}

func (d *deltas) advance() {
	if len(d.widths) == 0 {
		d.least = uint64(zigzag(d.rest.uvarint()))
		d.widths = d.rest.take(d.miniblocks)
	}
	d.width, d.widths = uint(d.widths[0]), d.widths[1:]
	if d.width > 64 {
		damaged("a page has deltas of %d bits", d.width)
	}
	size := d.size / 8 * int(d.width)
	d.packed, d.bit, d.left = d.rest.take(size)[:size+padding], 0, d.size
}

func (d *deltas) read(out []uint64) {
	if uint64(len(out)) > d.total {
		damaged("a page ends before its values do")
	}
	d.total -= uint64(len(out))
	for i := range out {
		if d.started {
			if d.left == 0 {
				d.advance()
			}
			at, shift := d.bit>>3, d.bit&7
			delta := binary.LittleEndian.Uint64(d.packed[at:])>>shift | uint64(d.packed[at+8])<<(64-shift)
			d.last += d.least + delta&(1<<d.width-1)
			d.bit, d.left = d.bit+d.width, d.left-1
		}
		out[i], d.started = d.last, true
	}
}

// after returns what follows the deltas, none of which has been read.
func (d deltas) after() stream {
	for left := int64(min(d.total, 1<<31)) - 1; left > 0; left -= int64(d.size) {
		d.advance()
	}
	return d.rest
}

// words views 8-byte values as their bits.
func words[T any](values []T) []uint64 { return arena.View[uint64](arena.Raw(values)) }
