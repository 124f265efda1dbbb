package xlsx

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// place is where escaped text lies, which decides what it means.
type place uint8

const (
	inText place = iota
	inAttribute
	inData // a CDATA section
)

// literalEnd is the length of the ASCII at the start of p that stands for itself in any place.
func literalEnd(p []byte) int {
	for i, b := range p {
		if b-' ' >= 0x80-' ' || b == '<' || b == '&' {
			return i
		}
	}
	return len(p)
}

// unescape appends the characters that some XML stands for.
func (s *scanner) unescape(to, raw []byte, where place) []byte {
	if len(to)+len(raw) > maxToken {
		s.fail("a text is longer than %d bytes", maxToken)
	}
	for {
		n := literalEnd(raw)
		if to, raw = append(to, raw[:n]...), raw[n:]; len(raw) == 0 {
			return to
		}
		r, size := utf8.DecodeRune(raw)
		switch {
		case r == '&' && where != inData:
			r, size = s.entity(raw)
		case r == utf8.RuneError && size == 1, r == '<' && where != inData:
			r = 0
		case r < ' ' && isCharacter(r):
			if hasPrefix(raw, "\r\n") {
				size = 2
			}
			if where == inAttribute {
				r = ' '
			} else if r == '\r' {
				r = '\n'
			}
		}
		if !isCharacter(r) {
			s.fail("the text %.20q is not valid XML", raw)
		}
		to, raw = utf8.AppendRune(to, r), raw[size:]
	}
}

func isCharacter(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && r != 0xfffe && r != 0xffff && utf8.ValidRune(r)
}

// entity returns 0 for one that XML does not define.
func (s *scanner) entity(raw []byte) (r rune, size int) {
	name, _, closed := bytes.Cut(raw[1:min(len(raw), 32)], []byte(";"))
	var code uint64
	switch {
	case !closed:
	case hasPrefix(name, "#x"):
		code, _ = strconv.ParseUint(string(name[2:]), 16, 31)
	case hasPrefix(name, "#"):
		code, _ = strconv.ParseUint(string(name[1:]), 10, 31)
	default:
		for i, known := range [...]string{"amp", "lt", "gt", "quot", "apos"} {
			if string(name) == known {
				code = uint64(`&<>"'`[i])
			}
		}
	}
	return rune(code), len(name) + 2
}

// richText appends the plain text and then the runs of the current element. Phonetic guides are left out.
func (s *scanner) richText(to []byte) []byte {
	start := len(to)
	add := func() {
		if to = append(to, s.content()...); len(to)-start > maxToken {
			s.fail("a text is longer than %d bytes", maxToken)
		}
	}
	for name := range s.children() {
		switch string(name) {
		case "t":
			if len(to) > start {
				s.fail("plain text follows other text in one string")
			}
			add()
		case "r":
			for name := range s.children() {
				if string(name) == "t" {
					add()
				}
			}
		}
	}
	return to
}
