package datetime

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// strftime is glibc's, in the C locale.
func (m moment) strftime(t *vm.Thread, format string) string {
	if m.time().Year() < 1000 {
		t.Abstain("strftime() is not supported with this year or format")
	}
	var out builtins.Text
	for _, p := range layout(t, format) {
		out.Add(t, p.before)
		out.Add(t, p.field(m))
	}
	return out.String()
}

// piece is some text of a format, and the directive after it, if any.
type piece struct {
	before, letter string
	unpadded       bool
}

func layout(t *vm.Thread, format string) (pieces []piece) {
	if strings.ContainsRune(format, 0) {
		t.Abstain("strftime() is not supported with this year or format")
	}
	for {
		text, rest, found := strings.Cut(format, "%")
		if !found {
			return append(pieces, piece{before: text})
		}
		rest, unpadded := strings.CutPrefix(rest, "-")
		letter := rest[:min(1, len(rest))]
		if _, known := (moment{}).directive(letter); !known || unpadded && !strings.Contains("dmHIMSjy", letter) {
			t.Abstain("the directive at %.3q is not supported in strftime()", "%"+rest)
		}
		t.Tick()
		pieces, format = append(pieces, piece{text, letter, unpadded}), rest[1:]
	}
}

func (p piece) field(m moment) string {
	if p.letter == "" {
		return ""
	}
	text, _ := m.directive(p.letter)
	for p.unpadded && len(text) > 1 && text[0] == '0' {
		text = text[1:]
	}
	return text
}

func (m moment) directive(letter string) (string, bool) {
	at := m.time()
	if i := strings.Index("YymdeHIMSpbBaAjFT", letter); i >= 0 && letter != "" {
		layouts := [...]string{"2006", "06", "01", "02", "_2", "15", "03", "04", "05", "PM", "Jan", "January", "Mon", "Monday", "002", "2006-01-02", "15:04:05"}
		return at.Format(layouts[i]), true
	}
	isoYear, isoWeek := at.ISOWeek()
	switch letter {
	case "%":
		return letter, true
	case "f":
		return fmt.Sprintf("%06d", at.Nanosecond()/1000), true
	case "w":
		return strconv.Itoa(int(at.Weekday())), true
	case "u":
		return strconv.Itoa(m.weekday() + 1), true
	case "G":
		return strconv.Itoa(isoYear), true
	case "V":
		return fmt.Sprintf("%02d", isoWeek), true
	case "U":
		return fmt.Sprintf("%02d", (at.YearDay()+6-int(at.Weekday()))/7), true
	case "W":
		return fmt.Sprintf("%02d", (at.YearDay()+6-m.weekday())/7), true
	case "z", "Z":
		if !m.aware {
			return "", true
		} else if letter == "Z" {
			return m.zone.Str(nil), true
		}
		return m.zone.offset(""), true
	}
	return "", false
}

const (
	months      = "january|february|march|april|may|june|july|august|september|october|november|december"
	shortMonths = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)

// accepted is what strptime takes for a directive, or "" if that is not supported.
func accepted(letter byte) string {
	i := strings.IndexByte("YymIdHMSfpbBaAz", letter)
	return [...]string{
		"", `\d{4}`, `\d\d`, `1[0-2]|0?[1-9]`, `1[0-2]|0?[1-9]| [1-9]`, `3[01]|[12]\d|0?[1-9]| [1-9]`, `2[0-3]|[01]?\d`, `[0-5]?\d`, `6[01]|[0-5]?\d`, `\d{1,6}`,
		"am|pm", shortMonths, months, "mon|tue|wed|thu|fri|sat|sun", "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
		`[+-]\d\d:?[0-5]\d(?::?[0-5]\d(?:\.\d{1,6})?)?|z`,
	}[i+1]
}

// compileFormat gives a pattern whose groups are named after the directives.
func compileFormat(t *vm.Thread, format string) *pyre.Pattern {
	var source strings.Builder
	for i := 0; i < len(format); i++ {
		switch c := format[i]; {
		case pystr.Space(rune(c)):
			if i == 0 || !pystr.Space(rune(format[i-1])) {
				source.WriteString(`\s+`)
			}
		case c != '%':
			fmt.Fprintf(&source, `\x%02x`, c)
		case i+1 < len(format) && accepted(format[i+1]) != "":
			i++
			fmt.Fprintf(&source, "(?P<%c>%s)", format[i], accepted(format[i]))
		default:
			t.Abstain("the directive at %.2q is not supported in strptime()", format[i:])
		}
	}
	pattern, err := pyre.Compile(source.String(), pyre.IgnoreCase)
	if err != nil {
		t.Abstain("the format %q is not supported in strptime()", format)
	}
	return pattern
}

type formatsKey struct{}

func number(digits string) int {
	n, _ := strconv.Atoi(strings.TrimSpace(digits))
	return n
}

func microseconds(fraction string) int { return number((fraction + "000000")[:6]) }

// parseZone reads "Z", "+HH:MM" or "+HHMM".
func parseZone(t *vm.Thread, text string) zone {
	if text == "Z" {
		return 0
	}
	digits := strings.ReplaceAll(text, ":", "")
	if len(digits) != len("+HHMM") {
		t.Abstain("the offset %q from UTC is not supported", text)
	}
	return newZone(t, delta(number(digits[:3]))*hour+delta(number(digits[:1]+digits[3:]))*minute)
}

func strptime(t *vm.Thread, a vm.Args) vm.Value {
	text, format := a.Str(t, 0, ""), a.Str(t, 1, "")
	if !pystr.IsASCII(text) || !pystr.IsASCII(format) {
		t.Abstain("strptime() is supported for ASCII only")
	}
	formats := vm.Local(t, formatsKey{}, func() map[string]*pyre.Pattern { return map[string]*pyre.Pattern{} })
	if formats[format] == nil {
		formats[format] = compileFormat(t, format)
	}
	pattern := formats[format]
	spans, err := pattern.Find(text, pyre.Match)
	if t.Check(err); spans == nil {
		t.Raise(vm.ValueError, "time data %s does not match format %s", vm.Repr(t, a.At[0]), vm.Repr(t, a.At[1]))
	} else if spans[1] < len(text) {
		t.Raise(vm.ValueError, "unconverted data remains: %s", text[spans[1]:])
	}
	f, m := fields{1900, 1, 1}, moment{}
	group := func(i int) string { return text[spans[2*i]:spans[2*i+1]] }
	for i := 1; i < len(pattern.Names); i++ {
		switch letter, found := pattern.Names[i], group(i); letter {
		case "Y", "m", "d", "H", "M", "S":
			f[strings.Index("YmdHMS", letter)] = number(found)
		case "y":
			f[0] = 1969 + (number(found)+31)%100
		case "b", "B":
			f[1] = strings.Index(shortMonths, strings.ToLower(found[:3]))/4 + 1
		case "I":
			f[3] = number(found) % 12
			if half := pattern.Group("p"); half >= 0 && strings.EqualFold(group(half), "pm") {
				f[3] += 12
			}
		case "f":
			f[6] = microseconds(found)
		case "z":
			m.zone, m.aware = parseZone(t, found), true
		}
	}
	return m.at(t, f)
}

// fits reports whether text starts like the shape, in which "0" stands for a digit.
func fits(text, shape string) bool {
	for i := range len(shape) {
		if i >= len(text) || text[i] != shape[i] && (shape[i] != '0' || text[i]-'0' > 9) {
			return false
		}
	}
	return true
}

// fromISO reads the extended calendar forms. The others that CPython takes abstain.
func fromISO(t *vm.Thread, a vm.Args) vm.Value {
	text, m := a.Str(t, 0, ""), moment{dateOnly: a.Self == DateType}
	begins := func(shape string) bool { return fits(text, shape) }
	if !slices.ContainsFunc([]string{"0000-00", "0000-W0", "0000W00", "0000000"}, begins) || m.dateOnly && len(text) > 10 {
		t.Raise(vm.ValueError, "Invalid isoformat string: %s", vm.Repr(t, a.At[0]))
	}
	var f fields
	rest, count := text, 0
	for _, shape := range []string{"0000", "-00", "-00", "T00", ":00", ":00"} {
		if !fits(rest, shape) && (shape[0] != 'T' || !fits(rest, " 00")) {
			break
		}
		f[count], rest = number(rest[len(shape)%2:len(shape)]), rest[len(shape):]
		count++
	}
	if count == 6 && fits(rest, ".0") {
		f[6], rest = microseconds(rest[1:len(rest)-len(strings.TrimLeft(rest[1:], "0123456789"))]), strings.TrimLeft(rest[1:], "0123456789")
	}
	if count > 3 && (rest == "Z" || len(rest) == 6 && (fits(rest, "+00:00") || fits(rest, "-00:00"))) {
		m.zone, m.aware, rest = parseZone(t, rest), true, ""
	}
	if count < 3 || rest != "" {
		a.Unsupported(t, 0)
	}
	return m.at(t, f)
}
