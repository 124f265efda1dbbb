// Package pystr gives the results of CPython 3.12's str methods, int() and
// float() on Go strings of valid UTF-8. Positions and widths count code points.
// It knows no Python values, so builtins and pandas' .str share it.
package pystr

import (
	"unicode"
	"unicode/utf8"
)

// IsASCII is str.isascii.
func IsASCII(s string) bool { return ASCIIPrefix(s) == len(s) }

// ASCIIPrefix is how many bytes at the start of s are ASCII.
func ASCIIPrefix(s string) int {
	const high = 0x8080808080808080
	rest := s
	for len(rest) >= 32 && (word(rest)|word(rest[8:])|word(rest[16:])|word(rest[24:]))&high == 0 {
		rest = rest[32:]
	}
	for len(rest) >= 8 && word(rest)&high == 0 {
		rest = rest[8:]
	}
	if len(rest) < 8 && len(s) >= 8 && word(s[len(s)-8:])&high == 0 {
		return len(s)
	}
	for rest != "" && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(s) - len(rest)
}

// word is the first eight bytes of s, which the compiler loads at once.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// Space reports whether r is white space. Unlike Go, Python counts the four
// ASCII separators.
func Space(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' && (r >= 0x1c || '\t' <= r && r <= '\r')
	}
	return unicode.IsSpace(r)
}

// Alnum reports whether r is a letter or a number.
func Alnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func lower(r rune) bool {
	return unicode.IsLower(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Other_Lowercase, r)
}

func upper(r rune) bool {
	return unicode.IsUpper(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Other_Uppercase, r)
}

func cased(r rune) bool { return lower(r) || upper(r) || unicode.IsTitle(r) }

func every(s string, test func(rune) bool) bool {
	for _, r := range s {
		if !test(r) {
			return false
		}
	}
	return s != ""
}

// IsSpace is str.isspace.
func IsSpace(s string) bool { return every(s, Space) }

// IsAlpha is str.isalpha.
func IsAlpha(s string) bool { return every(s, unicode.IsLetter) }

// IsAlnum is str.isalnum.
func IsAlnum(s string) bool { return every(s, Alnum) }

// IsDecimal is str.isdecimal.
func IsDecimal(s string) bool { return every(s, unicode.IsDigit) }

// IsDigit is str.isdigit.
func IsDigit(s string) bool {
	return every(s, func(r rune) bool { return unicode.IsDigit(r) || otherDigits.has(r) })
}

// IsNumeric is str.isnumeric.
func IsNumeric(s string) bool {
	return every(s, func(r rune) bool { return unicode.IsNumber(r) || numericLetters.has(r) })
}

// IsPrintable is str.isprintable.
func IsPrintable(s string) bool { return s == "" || every(s, unicode.IsPrint) }

// IsLower is str.islower.
func IsLower(s string) bool { return allCased(s, lower) }

// IsUpper is str.isupper.
func IsUpper(s string) bool { return allCased(s, upper) }

func allCased(s string, want func(rune) bool) bool {
	found := false
	for _, r := range s {
		if want(r) {
			found = true
		} else if cased(r) {
			return false
		}
	}
	return found
}

// IsTitle is str.istitle.
func IsTitle(s string) bool {
	found, inWord := false, false
	for _, r := range s {
		isCased := cased(r)
		if isCased && lower(r) != inWord {
			return false
		}
		found, inWord = found || isCased, isCased
	}
	return found
}
