// Package pyfmt writes numbers and strings exactly as CPython 3.12 does. It knows no Python values.
package pyfmt

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Float is repr(f).
func Float(f float64) string {
	var buffer [32]byte
	return string(AppendFloat(buffer[:0], f, 64))
}

// AppendFloat appends the shortest text that reads back as f, a float of 32 or 64 bits, laid out as by repr.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "nan"...)
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case size >= 1e16 || size < 1e-4 && size != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	dst = strconv.AppendFloat(dst, f, 'f', -1, bits)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendQuote appends repr(s).
func AppendQuote(dst []byte, s string) []byte {
	quote := quoteFor(s)
	dst = append(dst, quote)
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			dst = appendASCII(dst, byte(r), quote)
		case unicode.IsPrint(r):
			dst = utf8.AppendRune(dst, r)
		default:
			dst = appendEscape(dst, r)
		}
	}
	return append(dst, quote)
}

// QuoteBytes is the repr of a bytes.
func QuoteBytes(s string) string {
	quote := quoteFor(s)
	dst := append(make([]byte, 0, len(s)+3), 'b', quote)
	for i := range len(s) {
		dst = appendASCII(dst, s[i], quote)
	}
	return string(append(dst, quote))
}

// ASCII escapes what is not ASCII in a repr, as ascii() does.
func ASCII(repr string) string {
	dst := make([]byte, 0, len(repr))
	for _, r := range repr {
		if r < utf8.RuneSelf {
			dst = append(dst, byte(r))
		} else {
			dst = appendEscape(dst, r)
		}
	}
	return string(dst)
}

func quoteFor(s string) byte {
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		return '"'
	}
	return '\''
}

func appendASCII(dst []byte, c, quote byte) []byte {
	switch {
	case c == quote || c == '\\':
		return append(dst, '\\', c)
	case c >= ' ' && c <= '~':
		return append(dst, c)
	case c == '\t':
		return append(dst, `\t`...)
	case c == '\n':
		return append(dst, `\n`...)
	case c == '\r':
		return append(dst, `\r`...)
	}
	return appendEscape(dst, rune(c))
}

func appendEscape(dst []byte, r rune) []byte {
	switch {
	case r <= 0xff:
		return fmt.Appendf(dst, `\x%02x`, r)
	case r <= 0xffff:
		return fmt.Appendf(dst, `\u%04x`, r)
	}
	return fmt.Appendf(dst, `\U%08x`, r)
}
