// Package pystr gives the results of CPython 3.12's str methods, int() and
// float() on Go strings of valid UTF-8. Positions and widths count code points.
// It knows no Python values, so builtins and pandas' .str share it.
package pystr

import (
	"unicode"
	"unicode/utf8"
)

// IsASCII is str.isascii.
func IsASCII(s string) bool {
	for len(s) >= 8 {
		if (s[0]|s[1]|s[2]|s[3]|s[4]|s[5]|s[6]|s[7])&0x80 != 0 {
			return false
		}
		s = s[8:]
	}
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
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
