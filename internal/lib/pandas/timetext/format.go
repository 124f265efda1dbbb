// Package timetext reads dates as pandas.to_datetime does. It knows the common
// spellings, and says that it is unsure of a text where pandas might read more.
package timetext

import (
	"cmp"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Time is a parsed date and time of day.
type Time struct {
	// Seconds counts from the start of 1970, in UTC if the time is Zoned.
	Seconds, Nanos int64
	// Fine says that the fraction has more than six digits.
	Fine  bool
	Zoned bool
	// Offset is the zone's, in seconds.
	Offset int64
	// Finest is the directive of the smallest field that the text gives, such as 'm'.
	Finest byte
	// Rest is the length of the text that is Left.
	Rest int
}

// Status is the outcome of parsing.
type Status uint8

// The outcomes. After Missing come those for which pandas raises ValueError.
const (
	Parsed Status = iota
	Unsure
	Missing
	Mismatch
	Left
	NoSuchDay
)

// These stand in place of a format.
const (
	Mixed = "mixed"
	ISO   = "ISO8601"
)

// Supported reports whether Parse knows a format.
func Supported(format string) bool {
	const longest = 64
	if format == Mixed || format == ISO {
		return true
	}
	seen := ""
	for i := 0; i < len(format); i++ {
		if format[i] >= utf8.RuneSelf {
			return false
		}
		if format[i] != '%' {
			continue
		}
		i++
		at := strings.IndexByte("YymbBdHIMSfpzaA", (format + "%")[i])
		if at < 0 || strings.Contains(seen, "YYmmmdHHMSfpzaa"[at:at+1]) {
			return false
		}
		seen += "YYmmmdHHMSfpzaa"[at : at+1]
	}
	return seen != "" && len(format) <= longest
}

// Parse reads a text by a supported format. DayFirst only counts for Mixed.
func Parse(format, text string, dayFirst bool) (Time, Status) {
	if len(text) <= len("today") {
		switch text {
		case "", "NaT", "nat", "NAT", "nan", "NaN", "NAN":
			return Time{}, Missing
		case "now", "today":
			return Time{}, Unsure
		}
	}
	if format == Mixed || format == ISO {
		return parseAny(text, format == ISO, dayFirst)
	}
	f := fields{year: 1900, month: 1, day: 1}
	rest, ok := f.match(format, text)
	switch {
	case f.unsure || (!ok || rest != "") && (text[0] == '-' || strings.ContainsFunc(text, isOdd)):
		return Time{}, Unsure
	case !ok:
		return Time{}, Mismatch
	case rest != "" && f.zoned:
		return Time{}, Unsure
	case rest != "":
		return Time{Rest: len(rest)}, Left
	}
	return f.time()
}

// isOdd reports whether pandas might take r for a digit or a space, where this package does not.
func isOdd(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsDigit(r) || unicode.IsSpace(r) || r == 'ſ' || r == 'ı' || r == 'İ') || r >= 0x1c && r <= 0x1f || r == 0
}

type fields struct {
	year, month, day, hour, minute, second, nanos, offset int
	// half is 'a' or 'p' if the text says so.
	half                            byte
	twelveHour, fine, zoned, unsure bool
	finest                          byte
}

func isDigit(c byte) bool { return c-'0' <= 9 }
func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// digits reads exactly n digits, or gives -1.
func digits(text string, n int) (value int) {
	if len(text) < n {
		return -1
	}
	for i := range n {
		if !isDigit(text[i]) {
			return -1
		}
		value = value*10 + int(text[i]-'0')
	}
	return value
}

func countDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// match reads the start of text as the regular expression of strptime would: a
// number takes two digits if the rest can then match, and otherwise one.
func (f *fields) match(format, text string) (rest string, ok bool) {
	for ; format != "" && format[0] != '%'; format = format[1:] {
		if !isSpace(format[0]) {
			if text == "" || lower(text[0]) != lower(format[0]) {
				return "", false
			}
			text = text[1:]
		} else if len(format) == 1 || !isSpace(format[1]) {
			if text == "" || !isSpace(text[0]) {
				return "", false
			}
			for text != "" && isSpace(text[0]) {
				text = text[1:]
			}
		}
	}
	if format == "" {
		return text, true
	}
	letter, format := format[1], format[2:]
	field, low, high := f.number(letter)
	if field == nil {
		if n := f.other(letter, text); n > 0 {
			return f.match(format, text[n:])
		}
		return "", false
	}
	if letter == 'd' && len(text) > 1 && text[0] == ' ' && digits(text[1:], 1) > 0 {
		*field = digits(text[1:], 1)
		return f.match(format, text[2:])
	}
	for n := 2; n > 0; n-- {
		if *field = digits(text, n); *field >= low && *field <= high {
			f.finest = letter
			if rest, ok = f.match(format, text[n:]); ok {
				return rest, true
			}
		}
	}
	return "", false
}

// number gives the field and range of a directive for one or two digits, or nil.
func (f *fields) number(letter byte) (field *int, low, high int) {
	switch letter {
	case 'm':
		return &f.month, 1, 12
	case 'd':
		return &f.day, 1, 31
	case 'H':
		return &f.hour, 0, 23
	case 'I':
		f.twelveHour = true
		return &f.hour, 1, 12
	case 'M':
		return &f.minute, 0, 59
	case 'S':
		return &f.second, 0, 61
	}
	return nil, 0, 0
}

// other reads any other directive, and returns how many bytes it took.
func (f *fields) other(letter byte, text string) int {
	switch letter {
	case 'Y':
		if f.year = digits(text, 4); f.year >= 0 {
			return 4
		}
	case 'y':
		if f.year = digits(text, 2); f.year >= 0 {
			f.year = 1969 + (f.year+31)%100
			return 2
		}
	case 'b', 'B':
		i, n := name(text, 12, letter == 'b', func(i int) string { return time.Month(i + 1).String() })
		f.month = i + 1
		return n
	case 'a', 'A':
		_, n := name(text, 7, letter == 'a', func(i int) string { return time.Weekday(i).String() })
		return n
	case 'p':
		if len(text) > 1 && lower(text[1]) == 'm' && (lower(text[0]) == 'a' || lower(text[0]) == 'p') {
			f.half = lower(text[0])
			return 2
		}
	case 'f':
		n := countDigits(text)
		if f.unsure = f.unsure || n == 0 || n > 9; !f.unsure {
			f.nanos, f.fine, f.finest = digits(text, n)*int(math.Pow10(9-n)), n > 6, letter
			return n
		}
	case 'z':
		return f.zone(text)
	}
	return 0
}

// name finds which of so many names starts the text, and its length.
func name(text string, count int, short bool, of func(int) string) (which, length int) {
	for i := range count {
		word := of(i)
		if short {
			word = word[:3]
		}
		if len(text) >= len(word) && strings.EqualFold(text[:len(word)], word) {
			return i, len(word)
		}
	}
	return 0, 0
}

func (f *fields) zone(text string) int {
	f.zoned = true
	if text == "Z" {
		return 1
	}
	if len(text) == len("+0000") || len(text) == len("+00:00") && text[3] == ':' {
		hours, minutes := digits(text[1:], 2), digits(text[len(text)-2:], 2)
		if sign := strings.IndexByte("-+", text[0]); sign >= 0 && hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60 {
			f.offset = (2*sign - 1) * (hours*3600 + minutes*60)
			return len(text)
		}
	}
	f.unsure = true
	return 0
}

func (f *fields) time() (Time, Status) {
	if f.twelveHour {
		if f.hour %= 12; f.half == 'p' {
			f.hour += 12
		}
	}
	at := time.Date(f.year, time.Month(f.month), f.day, f.hour, f.minute, f.second, 0, time.UTC)
	switch {
	case f.year == 0 || f.fine && (f.year < 1678 || f.year > 2261) || f.second > 59 || f.year == 1900 && f.month == 2 && f.day == 29:
		return Time{}, Unsure
	case f.day > 28 && at.Day() != f.day:
		return Time{}, NoSuchDay
	}
	return Time{
		Seconds: at.Unix() - int64(f.offset), Nanos: int64(f.nanos), Fine: f.fine, Zoned: f.zoned, Offset: int64(f.offset), Finest: cmp.Or(f.finest, 'Y'),
	}, Parsed
}
