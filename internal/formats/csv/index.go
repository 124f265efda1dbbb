package csv

import (
	"encoding/binary"
	"math/bits"
)

// block is how many bytes the index kernels take at a time, one for each bit of a mask.
const block = 64

// indexer finds the separators of regular text: text in which every quote that
// opens does so at the start of a field, every carriage return outside quotes
// precedes a line feed, and there is no NUL. The assembly knows its layout.
type indexer struct {
	delimiter, quote uint64

	// What the last byte was, as bit 0; inQuotes is all ones or zero.
	inQuotes, afterSeparator, afterQuote, afterReturn uint64

	// These are not zero once such a thing has been seen.
	irregular, nonASCII, quotes, doubled, returns uint64

	lines uint64
}

// masks marks the bytes of one block.
type masks struct{ delimiters, feeds, returns, quotes uint64 }

// step takes the masks of the next size bytes, and returns their separators.
func (x *indexer) step(m masks, size int) uint64 {
	// A quote that opens counts as inside, and one that closes does not.
	inside := m.quotes
	for shift := 1; shift < block; shift *= 2 {
		inside ^= inside << shift
	}
	inside ^= x.inQuotes
	separators, returns, opening := (m.delimiters|m.feeds)&^inside, m.returns&^inside, m.quotes&inside
	afterQuote := m.quotes<<1 | x.afterQuote
	x.irregular |= opening &^ (separators<<1 | x.afterSeparator | afterQuote)
	x.irregular |= (returns<<1 | x.afterReturn) &^ m.feeds & (^uint64(0) >> (block - size))
	x.doubled |= opening & afterQuote
	x.quotes |= m.quotes
	x.returns |= returns
	x.lines += uint64(bits.OnesCount64(m.feeds &^ inside))
	last := size - 1
	x.inQuotes = -(inside >> last & 1)
	x.afterSeparator, x.afterQuote, x.afterReturn = separators>>last&1, m.quotes>>last&1, returns>>last&1
	return separators
}

// equalBytes has bit i set if byte i of word is c.
func equalBytes(word, c uint64) uint64 {
	word ^= c * lowBits
	zeros := ^((word&^highBits + ^uint64(highBits)) | word) & highBits
	return zeros >> 7 * 0x0102040810204080 >> 56
}

// portable indexes text[from:to], which slack follows, and appends to ends. It
// stops early when ends has no room for a block, and returns how far it got.
func (x *indexer) portable(text []byte, from, to int, ends []uint32) (int, []uint32) {
	for from < to && cap(ends)-len(ends) >= block {
		size := min(to-from, block)
		var m masks
		for i := 0; i < size; i += 8 {
			word := binary.LittleEndian.Uint64(text[from+i:])
			valid := ^uint64(0) >> (64 - 8*min(size-i, 8))
			word &= valid
			m.delimiters |= equalBytes(word, x.delimiter) << i
			m.feeds |= equalBytes(word, '\n') << i
			m.returns |= equalBytes(word, '\r') << i
			m.quotes |= equalBytes(word, x.quote) << i
			x.irregular |= (word - lowBits) &^ word & highBits & valid
			x.nonASCII |= word & highBits
		}
		for separators := x.step(m, size); separators != 0; separators &= separators - 1 {
			ends = append(ends, uint32(from+bits.TrailingZeros64(separators)))
		}
		from += size
	}
	return from, ends
}

// index is portable, with whole blocks done by vector code where there is some.
func (x *indexer) index(text []byte, from, to int, ends []uint32) (int, []uint32) {
	if useVectors {
		from, ends = x.vector(text, from, to, ends)
	}
	return x.portable(text, from, to, ends)
}
