package pystr

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Lower is str.lower.
func Lower(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	return recase(s, func(int, rune) int { return unicode.LowerCase })
}

// Upper is str.upper.
func Upper(s string) string {
	if IsASCII(s) {
		return strings.ToUpper(s)
	}
	return recase(s, func(int, rune) int { return unicode.UpperCase })
}

// Casefold is str.casefold.
func Casefold(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	// Cherokee folds to upper case, which package cases gets the wrong way round.
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cherokee, r) {
			return unicode.ToUpper(r)
		}
		return r
	}, cases.Fold().String(s))
}

// Title is str.title.
func Title(s string) string {
	inWord := false
	return recase(s, func(_ int, r rune) int {
		to := unicode.TitleCase
		if inWord {
			to = unicode.LowerCase
		}
		inWord = cased(r)
		return to
	})
}

// Capitalize is str.capitalize.
func Capitalize(s string) string {
	return recase(s, func(at int, _ rune) int {
		if at == 0 {
			return unicode.TitleCase
		}
		return unicode.LowerCase
	})
}

// Swapcase is str.swapcase.
func Swapcase(s string) string {
	return recase(s, func(_ int, r rune) int {
		switch {
		case upper(r):
			return unicode.LowerCase
		case lower(r):
			return unicode.UpperCase
		}
		return keepCase
	})
}

const keepCase = -1

// recase maps each code point to the case that choose gives for it.
func recase(s string, choose func(at int, r rune) int) string {
	var out strings.Builder
	out.Grow(len(s))
	for at, r := range s {
		switch to := choose(at, r); {
		case to == keepCase:
			out.WriteRune(r)
		case r == 'Σ' && to == unicode.LowerCase && endsWord(s[:at], s[at+len("Σ"):]):
			out.WriteRune('ς')
		case r >= utf8.RuneSelf && expanding.has(r):
			out.WriteString(caser(to).String(string(r)))
		default:
			out.WriteRune(unicode.To(to, r))
		}
	}
	return out.String()
}

func caser(to int) cases.Caser {
	switch to {
	case unicode.UpperCase:
		return cases.Upper(language.Und)
	case unicode.LowerCase:
		return cases.Lower(language.Und)
	}
	return cases.Title(language.Und)
}

// endsWord is Unicode's Final_Sigma condition.
func endsWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, caseIgnorable))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, caseIgnorable))
	return cased(last) && !cased(next)
}

func caseIgnorable(r rune) bool {
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) || wordInternal.has(r)
}

// AppendRecased appends s with the other case for the 26 letters from first on, which is 'A' or 'a'.
func AppendRecased(out []byte, s string, first byte) []byte {
	const ones = 0x0101010101010101
	for ; len(s) >= 8; s = s[8:] {
		w := word(s)
		low := w & (ones * 0x7f)
		letters := (low + ones*uint64(0x80-first)) &^ (low + ones*uint64(0x80-first-26)) &^ w & (ones * 0x80)
		out = binary.LittleEndian.AppendUint64(out, w^letters>>2)
	}
	for _, c := range []byte(s) {
		if c-first < 26 {
			c ^= 'a' - 'A'
		}
		out = append(out, c)
	}
	return out
}
