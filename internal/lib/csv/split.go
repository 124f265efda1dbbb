package csv

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// This file takes the records of one well-formed line, which are most, without the state machine.

// splitFile is a file that can split its lines ahead of the program.
type splitFile interface {
	// NextCells is NextLine. If the line has no quote, it may also return where its cells end.
	NextCells(t *vm.Thread, delimiter, quote byte) (line string, ends []uint32)
}

// isSimple reports whether only two ASCII characters and the line's end mean anything.
func (d *dialect) isSimple() bool {
	isMark := func(c rune) bool { return c > 0 && c < utf8.RuneSelf && c != '\n' && c != '\r' }
	return isMark(d.delimiter) && (isMark(d.quote) || d.quoting == quoteNone) && d.quote != d.delimiter &&
		d.escape == absent && !d.skipSpace && d.quoting != quoteNonNumeric
}

// quoteByte is 0 if nothing is quoted.
func (d *dialect) quoteByte() byte {
	if d.quoting == quoteNone {
		return 0
	}
	return byte(d.quote)
}

// split takes a line that is a whole record, and otherwise reports false. Its ends may be known.
func (r *reader) split(line string, known []uint32) bool {
	if !r.simple || len(line) > min(*r.limit, 1<<20) {
		return false
	}
	if len(known) > 0 {
		r.text, r.ends = line[:known[len(known)-1]], known
		return true
	}
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	if strings.IndexByte(line, '\r') >= 0 || strings.IndexByte(line, '\n') >= 0 {
		return false
	}
	if r.quoting != quoteNone && strings.IndexByte(line, byte(r.quote)) >= 0 {
		return r.splitQuoted(line)
	}
	if r.text = line; line != "" {
		r.ends = append(appendPositions(r.ends, line, byte(r.delimiter), 0), uint32(len(line)))
		r.ownEnds = r.ends
	}
	return true
}

// splitQuoted is split for a line whose quotes each enclose a whole field, or are doubled in one.
func (r *reader) splitQuoted(rest string) bool {
	delimiter, quote, text, ends := byte(r.delimiter), byte(r.quote), r.parsed, r.ends
	for at := strings.IndexByte(rest, quote); at >= 0; at = strings.IndexByte(rest, quote) {
		if at > 0 && rest[at-1] != delimiter {
			return false
		}
		ends, text = appendPositions(ends, rest[:at], delimiter, len(text)), append(text, rest[:at]...)
		for rest = rest[at+1:]; ; rest, text = rest[1:], append(text, quote) {
			if at = strings.IndexByte(rest, quote); at < 0 {
				return false
			}
			if text, rest = append(text, rest[:at]...), rest[at+1:]; rest == "" || rest[0] == delimiter {
				break
			} else if rest[0] != quote || !r.doubleQuote {
				return false
			}
		}
	}
	ends, text = appendPositions(ends, rest, delimiter, len(text)), append(text, rest...)
	r.parsed, r.ends = text, append(ends, uint32(len(text)))
	r.text, r.ownEnds = unsafe.String(unsafe.SliceData(text), len(text)), r.ends
	return true
}

// appendPositions adds where c is in a text that starts at base. It gathers 64 bytes into one mask, since a loop over fewer is mispredicted more.
func appendPositions(positions []uint32, text string, c byte, base int) []uint32 {
	const ones, low, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0102040810204080
	for start := 0; start < len(text); start += 64 {
		var mask uint64
		part, at := text[start:min(start+64, len(text))], 0
		for ; at+8 <= len(part); at += 8 {
			w := binary.LittleEndian.Uint64([]byte(part[at:at+8])) ^ ones*uint64(c)
			mask |= ^((w&low + low) | w | low) >> 7 * gather >> 56 << (at & 63)
		}
		for ; at < len(part); at++ {
			mask |= (uint64(part[at]^c) - 1) >> 63 << (at & 63)
		}
		for ; mask != 0; mask &= mask - 1 {
			positions = append(positions, uint32(base+start+bits.TrailingZeros64(mask)))
		}
	}
	return positions
}
