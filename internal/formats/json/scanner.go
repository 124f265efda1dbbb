// Package json checks JSON text and finds the fields of its objects, without decoding
// them. All that it accepts, Python's json.loads accepts and decodes without an error.
// It refuses the rest and a few rarities, and leaves the reason to a full decoder.
package json

import (
	"encoding/hex"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
)

const (
	maxDepth  = 200
	maxDigits = 400
	// refused is the position that a step returns for text it does not accept, or that is cut short.
	refused = -1
)

// Scanner remembers the keys of the objects it has met, so that it need only compare
// those of the next. The zero value is ready. One goroutine may use it at a time.
type Scanner struct {
	// Lines says that a value may not span lines.
	Lines bool

	root           step
	steps, layouts int
	known          [maxSteps + 1]*Layout
	// escaped says that a string had a backslash, and wide that one was not ASCII.
	escaped, wide bool
}

// Space returns the first position from at that is not white space.
func (s *Scanner) Space(text string, at int) int {
	for ; at < len(text); at++ {
		if c := text[at]; c > ' ' || c != ' ' && c != '\t' && (s.Lines || c != '\n' && c != '\r') {
			break
		}
	}
	return at
}

// Value returns the end of the value that starts at a position, or -1. A number that
// reaches the end of text is accepted, so the caller must know that nothing follows.
func (s *Scanner) Value(text string, at int) int { return s.value(text, at, 0) }

func (s *Scanner) value(text string, at, depth int) int {
	if at >= len(text) {
		return refused
	}
	switch text[at] {
	case '"':
		return s.string(text, at+1)
	case '{', '[':
		return s.container(text, at, depth+1)
	case 'n':
		return literal(text, at, "null")
	case 't':
		return literal(text, at, "true")
	case 'f':
		return literal(text, at, "false")
	case 'N':
		return literal(text, at, "NaN")
	case 'I':
		return literal(text, at, "Infinity")
	}
	return number(text, at)
}

func literal(text string, at int, word string) int {
	if !strings.HasPrefix(text[at:], word) {
		return refused
	}
	return at + len(word)
}

func is(text string, at int, c byte) bool { return uint(at) < uint(len(text)) && text[at] == c }

// digits returns the end of one or more digits.
func digits(text string, from int) int {
	at := from
	for at < len(text) && text[at]-'0' < 10 {
		at++
	}
	if at == from || at-from > maxDigits {
		return refused
	}
	return at
}

func number(text string, at int) int {
	if text[at] == '-' {
		if at++; is(text, at, 'I') {
			return literal(text, at, "Infinity")
		}
	}
	if is(text, at, '0') {
		at++
	} else {
		at = digits(text, at)
	}
	if is(text, at, '.') {
		at = digits(text, at+1)
	}
	if is(text, at, 'e') || is(text, at, 'E') {
		if at++; is(text, at, '+') || is(text, at, '-') {
			at++
		}
		at = digits(text, at)
	}
	return at
}

// word is the eight bytes at a position, the first lowest. Both targets are little-endian and load from any address.
func word(text string, at int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))
}

// special has its lowest set bit in the first byte of w that is a quote, a backslash, a control character or not ASCII.
func special(w uint64) uint64 {
	const ones = 0x0101010101010101
	// Flipping bit 1 puts the quote just above the control characters.
	return (((w ^ ones*2) - ones*0x21) | ((w ^ ones*'\\') - ones) | w) & (ones * 0x80)
}

// string starts after the opening quote.
func (s *Scanner) string(text string, at int) int {
	for at != refused {
		for ; at+8 <= len(text); at += 8 {
			if found := special(word(text, at)); found != 0 {
				at += bits.TrailingZeros64(found) / 8
				break
			}
		}
		if at >= len(text) {
			break
		}
		switch c := text[at]; {
		case c == '"':
			return at + 1
		case c == '\\':
			s.escaped, at = true, escape(text, at)
		case c >= utf8.RuneSelf:
			s.wide, at = true, wide(text, at)
		case c < ' ':
			return refused
		default:
			at++
		}
	}
	return refused
}

func wide(text string, at int) int {
	for at < len(text) && text[at] >= utf8.RuneSelf {
		_, size := utf8.DecodeRuneInString(text[at:])
		if size == 1 {
			return refused
		}
		at += size
	}
	return at
}

// escape refuses half of a surrogate pair, which is not UTF-8.
func escape(text string, at int) int {
	if at+1 < len(text) {
		switch text[at+1] {
		case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
			return at + 2
		}
	}
	switch unit := codeUnit(text, at); {
	case unit < 0 || unit&0xfc00 == 0xdc00:
		return refused
	case unit&0xfc00 != 0xd800:
		return at + 6
	}
	if unit := codeUnit(text, at+6); unit < 0 || unit&0xfc00 != 0xdc00 {
		return refused
	}
	return at + 12
}

func codeUnit(text string, at int) int {
	if at+6 > len(text) || text[at:at+2] != `\u` {
		return refused
	}
	var unit [2]byte
	if _, err := hex.Decode(unit[:], []byte(text[at+2:at+6])); err != nil {
		return refused
	}
	return int(unit[0])<<8 | int(unit[1])
}

// Key reads a name and its colon, and returns the end of the name and the start of its value, or -1.
func (s *Scanner) Key(text string, at int) (end, value int) {
	if !is(text, at, '"') {
		return refused, refused
	}
	if end = s.string(text, at+1); end == refused {
		return refused, refused
	}
	if at = s.Space(text, end); !is(text, at, ':') {
		return refused, refused
	}
	return end, s.Space(text, at+1)
}

func (s *Scanner) container(text string, at, depth int) int {
	closing := text[at] + 2
	if at = s.Space(text, at+1); is(text, at, closing) {
		return at + 1
	}
	for depth <= maxDepth {
		if closing == '}' {
			if _, at = s.Key(text, at); at == refused {
				break
			}
		}
		if at = s.value(text, at, depth); at == refused {
			break
		}
		if at = s.Space(text, at); is(text, at, closing) {
			return at + 1
		} else if !is(text, at, ',') {
			break
		}
		at = s.Space(text, at+1)
	}
	return refused
}
