package csv

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"time"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/column"
)

// StrictKind is the type of a column of a Strict table. The zero value is to be inferred.
type StrictKind uint8

// The kinds. Dates and times are microseconds since 1970.
const (
	StrictInteger StrictKind = iota + 1
	StrictReal
	StrictBool
	StrictDate
	StrictDatetime
	StrictText
	// StrictTextOrTime is to be inferred, with dates and times among the choices.
	StrictTextOrTime
	// strictUnsure may be of a type that is not supported.
	strictUnsure
)

func (k StrictKind) physical() column.Type {
	switch k {
	case StrictReal:
		return column.Float64
	case StrictBool:
		return column.Bool
	case StrictText:
		return column.String
	}
	return column.Int64
}

// strictKinds has a bit for each kind among a column's first fields.
type strictKinds uint16

func (seen strictKinds) kind() StrictKind {
	switch {
	case seen == 0 || seen&(1<<StrictText) != 0:
		return StrictText
	case seen&(1<<strictUnsure) != 0:
		return strictUnsure
	case seen == 1<<StrictInteger|1<<StrictReal:
		return StrictReal
	case seen&(seen-1) == 0:
		return StrictKind(bits.TrailingZeros16(uint16(seen)))
	}
	return StrictText
}

func skipDigits(s []byte, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

// guessKind is narrower than parsing: "+1", "nan" and "1.e5" are all text.
func guessKind(s []byte, times bool) StrictKind {
	if _, ok := boolean(s); ok {
		return StrictBool
	}
	_, integer := StrictInt(s)
	_, number := StrictFloat(s)
	unsigned := bytes.TrimLeft(s, "+-")
	switch digits := skipDigits(unsigned, 0); {
	case integer && s[0] != '+':
		return StrictInteger
	case number && digits == len(unsigned) && s[0] != '+':
		return strictUnsure // it has 128 bits
	case !number:
	case digits == 0 && unsigned[0] != '.':
		if string(unsigned) == "inf" || string(unsigned) == "NaN" {
			return StrictReal
		}
	case digits < len(unsigned) && (unsigned[digits] != '.' || digits+1 == len(unsigned) || isDigit(unsigned[digits+1])):
		return StrictReal
	}
	if _, kind := StrictTime(s); times && kind != StrictText {
		return kind
	}
	if times && mayBeTime(s) || bytes.ContainsFunc(s, func(r rune) bool { return r > 0x7f && unicode.IsDigit(r) }) {
		return strictUnsure
	}
	return StrictText
}

// mayBeTime is false only for text that none of polars' patterns takes.
func mayBeTime(s []byte) bool {
	s = bytes.TrimLeft(bytes.TrimSpace(s), `+-"`)
	first := skipDigits(s, 0)
	if first == 0 || first == len(s) {
		return false
	}
	if !bytes.ContainsAny(s[first:first+1], "-/.") {
		return s[first] == ':' || s[first] == 'T' || first >= 6
	}
	second := skipDigits(s, first+1)
	month, err := strconv.Atoi(string(s[first+1 : second]))
	return err != nil && second < len(s) && isSpace(s[second]) || month >= 1 && month <= 12 && second < len(s)
}

// StrictInt parses digits after an optional sign.
func StrictInt(s []byte) (int64, bool) {
	if len(s) == 0 || isSpace(s[0]) || !isDigit(s[len(s)-1]) {
		return 0, false
	}
	value, found := Numbers{}.integer(s)
	return value, found&isInt != 0
}

// StrictFloat parses a decimal number, an infinity or a NaN, with correct rounding.
func StrictFloat(s []byte) (float64, bool) {
	if len(s) == 0 || isSpace(s[0]) || isSpace(s[len(s)-1]) {
		return 0, false
	}
	// Up to 15 digits and a power of ten are exact, so one division rounds correctly.
	if len(s) <= exactDigits && bytes.IndexByte(s, 'e') < 0 && bytes.IndexByte(s, 'E') < 0 {
		if value, _, ok := (Numbers{Decimal: '.'}).float(s); ok {
			return value, true
		}
	}
	if i, _ := skipSign(s, 0); isWord(s[i:], "nan") {
		return math.NaN(), true
	} else if i == len(s) || !isDigit(s[i]) && s[i] != '.' || bytes.ContainsAny(s, "_xX") {
		return 0, false
	}
	value, err := strconv.ParseFloat(string(s), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

// StrictTime parses an ISO date, perhaps with slashes, and a time to the minute
// or to at most a microsecond. For anything else, the kind is StrictText.
func StrictTime(s []byte) (int64, StrictKind) {
	const shape = "0000-00-00 00:00:00.000000"
	n := len(s)
	if n != 10 && n != 16 && n != 19 && n != 23 && n != 26 {
		return 0, StrictText
	}
	var parts [7]int
	for i, part := 0, 0; i < n; i++ {
		switch c := s[i]; {
		case shape[i] == '0' && isDigit(c):
			parts[part] = parts[part]*10 + int(c-'0')
		case c == shape[i] && shape[i] != '-', shape[i] == '-' && (c == '-' || c == '/') && c == s[4], i == 10 && c == 'T':
			part++
		default:
			return 0, StrictText
		}
	}
	if n == 23 {
		parts[6] *= 1000
	}
	at := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], parts[6]*1000, time.UTC)
	switch {
	case parts[0] == 0 || parts[1] == 0 || parts[1] > 12 || parts[2] == 0 || parts[3] > 23 || parts[4] > 59 || parts[5] > 59, parts[2] > 28 && at.Day() != parts[2]:
		return 0, StrictText
	case n == 10:
		return at.UnixMicro(), StrictDate
	}
	return at.UnixMicro(), StrictDatetime
}
