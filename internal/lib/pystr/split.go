package pystr

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// Side says which ends of a string Strip and Pad act on.
type Side uint8

// The sides.
const (
	Left Side = 1 << iota
	Right
	Both = Left | Right
)

// Strip is str.strip, lstrip or rstrip without an argument.
func Strip(s string, side Side) string {
	if side&Left != 0 && s != "" && !visible(s[0]) {
		s = strings.TrimLeftFunc(s, Space)
	}
	if side&Right == 0 {
		return s
	}
	// Most often all that goes is the end of a line.
	if s = strings.TrimSuffix(s, "\n"); s != "" && !visible(s[len(s)-1]) {
		s = strings.TrimRightFunc(s, Space)
	}
	return s
}

func visible(b byte) bool { return ' ' < b && b < utf8.RuneSelf }

// StripChars is str.strip, lstrip or rstrip with an argument.
func StripChars(s, chars string, side Side) string {
	if side&Left != 0 {
		s = strings.TrimLeft(s, chars)
	}
	if side&Right != 0 {
		s = strings.TrimRight(s, chars)
	}
	return s
}

// Split yields the parts of str.split. An empty sep stands for None, and a
// negative limit for no limit.
func Split(s, sep string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := s
		for left := limit; ; left-- {
			var at int
			if sep == "" {
				if rest = Strip(rest, Left); rest == "" {
					return
				}
				at = strings.IndexFunc(rest, Space)
			} else {
				at = strings.Index(rest, sep)
			}
			if at < 0 || left == 0 {
				yield(rest)
				return
			}
			if !yield(rest[:at]) {
				return
			}
			rest = rest[at+len(sep):]
		}
	}
}

// RSplit is str.rsplit, with the arguments of Split.
func RSplit(s, sep string, limit int) []string {
	parts := slices.Collect(SplitBackwards(s, sep, limit))
	slices.Reverse(parts)
	return parts
}

// SplitBackwards yields the parts of str.rsplit, the last one first.
func SplitBackwards(s, sep string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		rest := s
		for left := limit; ; left-- {
			var at int
			width := len(sep)
			if sep == "" {
				if rest = Strip(rest, Right); rest == "" {
					return
				}
				at = strings.LastIndexFunc(rest, Space)
				_, width = utf8.DecodeRuneInString(rest[max(at, 0):])
			} else {
				at = strings.LastIndex(rest, sep)
			}
			if at < 0 || left == 0 {
				yield(rest)
				return
			}
			if !yield(rest[at+width:]) {
				return
			}
			rest = rest[:at]
		}
	}
}

// Lines yields the parts of str.splitlines.
func Lines(s string, keepEnds bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			at := indexLineBreak(rest)
			if at < 0 {
				yield(rest)
				return
			}
			_, width := utf8.DecodeRuneInString(rest[at:])
			if strings.HasPrefix(rest[at:], "\r\n") {
				width++
			}
			line := rest[:at]
			if keepEnds {
				line = rest[:at+width]
			}
			if !yield(line) {
				return
			}
			rest = rest[at+width:]
		}
	}
}

// indexLineBreak passes over printable ASCII a word at a time.
func indexLineBreak(s string) int {
	const spaces, high = 0x2020202020202020, 0x8080808080808080
	for at := 0; at < len(s); {
		if at+8 <= len(s) {
			word := binary.LittleEndian.Uint64([]byte(s[at : at+8]))
			plain := bits.TrailingZeros64((word-spaces|word)&high) / 8
			if at += plain; plain == 8 {
				continue
			}
		}
		r, width := utf8.DecodeRuneInString(s[at:])
		if lineBreak(r) {
			return at
		}
		at += width
	}
	return -1
}

func lineBreak(r rune) bool {
	return '\n' <= r && r <= '\r' || 0x1c <= r && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

// Partition is str.partition, or rpartition from the Right.
func Partition(s, sep string, from Side) [3]string {
	at, missing := strings.Index(s, sep), [3]string{s, "", ""}
	if from == Right {
		at, missing = strings.LastIndex(s, sep), [3]string{"", "", s}
	}
	if at < 0 {
		return missing
	}
	return [3]string{s[:at], sep, s[at+len(sep):]}
}

// Offset is the byte offset of code point n, or len(s) if there are fewer.
func Offset(s string, n int) int {
	for at := range s {
		if n--; n < 0 {
			return at
		}
	}
	return len(s)
}

// Find is str.find, or rfind from the Right.
func Find(s, sub string, from Side) int {
	index := Index
	if from == Right {
		index = strings.LastIndex
	}
	at := index(s, sub)
	if at < 0 {
		return -1
	}
	return utf8.RuneCountInString(s[:at])
}

// Pad adds fill on a side up to width: Right is ljust, Left rjust and Both center.
func Pad(s string, width int, fill string, side Side) string {
	length := utf8.RuneCountInString(s)
	if width <= length {
		return s
	}
	margin, left := width-length, 0
	switch side {
	case Left:
		left = margin
	case Both:
		left = margin/2 + margin&width&1
	}
	return strings.Repeat(fill, left) + s + strings.Repeat(fill, margin-left)
}

// Zfill is str.zfill.
func Zfill(s string, width int) string {
	if width > 0 && s != "" && (s[0] == '+' || s[0] == '-') {
		return s[:1] + Pad(s[1:], width-1, "0", Left)
	}
	return Pad(s, width, "0", Left)
}
