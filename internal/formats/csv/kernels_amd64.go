//go:build !purego

package csv

import (
	"math/bits"
	"sync"
	"unicode/utf8"

	"golang.org/x/sys/cpu"

	"github.com/skilleffect/skilleffect/internal/column"
)

// useVectors is a variable so that tests can compare both ways on one machine.
var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPCLMULQDQ && cpu.X86.HasPOPCNT

// bitPositions lists the set bits of every byte.
var bitPositions = sync.OnceValue(func() *[256][8]uint32 {
	table := new([256][8]uint32)
	for value := range table {
		for i, rest := 0, uint8(value); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[value][i] = uint32(bits.TrailingZeros8(rest))
		}
	}
	return table
})

func (x *indexer) vector(text []byte, from, to int, ends []uint32) (int, []uint32) {
	for {
		// Even blocks that are all separators must fit.
		blocks := min(to-from, cap(ends)-len(ends)) / block
		if blocks == 0 {
			return from, ends
		}
		found := indexAVX2(x, &text[from], blocks, from, &ends[:cap(ends)][len(ends)], bitPositions())
		from, ends = from+blocks*block, ends[:len(ends)+found]
	}
}

// shortIntegers parses fields of up to 8 bytes that are digits after an optional
// minus, four at a time, and returns how many fields it looked at. It sets a bit
// in left, a byte to each four, for those that are something else.
func shortIntegers(text []byte, spans []column.Span, out []int64, left []uint8) int {
	groups := len(spans) / 4
	if groups > 0 {
		integersAVX2(&text[0], &spans[0], groups, &out[:len(spans)][0], &left[:groups][0])
	}
	return groups * 4
}

// shortFloats is shortIntegers for fields that may also have a point, or be
// empty, which gives NaN. It returns the traits of those that it parsed.
func shortFloats(text []byte, spans []column.Span, out []float64, left []uint8, point byte) (int, traits) {
	groups := len(spans) / 4
	if groups == 0 {
		return 0, 0
	}
	return groups * 4, traits(floatsAVX2(&text[0], &spans[0], groups, &out[:len(spans)][0], &left[:groups][0], uint64(point^'0')))
}

// vectorChars is checkUTF8 for text of at least one block.
func vectorChars(text []byte) (int, bool) {
	// Each byte is checked against the three before it, so both ends go through a padded copy.
	const before = utf8.UTFMax - 1
	var head, tail [before + block]byte
	whole := len(text) / block * block
	copy(head[before:], text)
	copy(tail[:], text[whole-before:])
	first, headValid := utf8AVX2(&head[before], 1)
	last, tailValid := utf8AVX2(&tail[before], 1)
	middle, valid := 0, true
	if whole > block {
		middle, valid = utf8AVX2(&text[block], whole/block-1)
	}
	return len(text) - first - middle - last, headValid && valid && tailValid
}

// vectorSpans fills out with every width-th field, four at a time, and returns how many it did.
func vectorSpans(ends []uint32, width int, out []column.Span) int {
	done := len(out) &^ 3
	if done > 0 {
		spansAMD64(&ends[:(done-1)*width+2][0], width, done/4, &out[0])
		out[0].End = ends[1] // the first end may be -1, and carry
	}
	return done
}

// plainText marks the empty fields, and stops at one that is quoted or may be a missing word.
func plainText(text []byte, spans []column.Span, m *Missing, quote byte, empty []bool) (int, bool) {
	// With no quote, 0 becomes 256, which no byte equals.
	count, anyEmpty := plainTextAMD64(&text[0], &spans[0], len(spans), &m.lengths, uint64(quote-1)+1, &empty[:len(spans)][0])
	return count, anyEmpty != 0
}

//go:noescape
func utf8AVX2(text *byte, blocks int) (continuations int, valid bool)

//go:noescape
func spansAMD64(ends *uint32, width, groups int, out *column.Span)

//go:noescape
func plainTextAMD64(text *byte, spans *column.Span, n int, lengths *[256]uint32, quote uint64, empty *bool) (count, anyEmpty int)

//go:noescape
func indexAVX2(x *indexer, text *byte, blocks, position int, ends *uint32, table *[256][8]uint32) int

//go:noescape
func integersAVX2(text *byte, spans *column.Span, groups int, out *int64, left *uint8)

//go:noescape
func floatsAVX2(text *byte, spans *column.Span, groups int, out *float64, left *uint8, point uint64) uint64
