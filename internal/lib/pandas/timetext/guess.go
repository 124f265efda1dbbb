package timetext

import (
	"strings"
	"time"
	"unicode"
)

// spelling is a way to write a date, which a time of day may follow.
type spelling struct {
	format string
	// order is that of a date in numbers: 'Y' with the year first, else 'm' or 'd'.
	order byte
}

// Of two spellings that fit, the earlier counts.
var spellings = [...]spelling{
	{"%Y-%m-%d", 'Y'}, {"%Y/%m/%d", 'Y'}, {"%Y.%m.%d", 'Y'},
	{"%m/%d/%Y", 'm'}, {"%m-%d-%Y", 'm'}, {"%m.%d.%Y", 'm'}, {"%d/%m/%Y", 'd'}, {"%d-%m-%Y", 'd'}, {"%d.%m.%Y", 'd'},
	{"%m/%d/%y", 'm'}, {"%m-%d-%y", 'm'}, {"%d/%m/%y", 'd'}, {"%d-%m-%y", 'd'},
	{"%B %d, %Y", 0}, {"%b %d, %Y", 0}, {"%B %d %Y", 0}, {"%b %d %Y", 0}, {"%d %B %Y", 0}, {"%d %b %Y", 0},
	{"%d-%B-%Y", 0}, {"%d-%b-%Y", 0}, {"%d-%b-%y", 0},
}

var clocks = [...]string{"", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p"}

// isoClocks follow only %Y-%m-%d.
var isoClocks = [...]string{"T%H:%M:%S", "T%H:%M", "T%H:%M:%S.%f"}

// partial are the spellings that stand alone, with their lengths.
var partial = [...]struct {
	format string
	length int
}{{"%Y", 4}, {"%Y-%m", 7}, {"%Y%m%d", 8}}

var monthsAlone = [...]string{"%B %Y", "%b %Y"}

// recognised is a text that has a known spelling.
type recognised struct {
	fields
	spelling
	clock string
}

func recognise(text string, dayFirst bool) (r recognised, ok bool) {
	if text == "" || isSpace(text[0]) || strings.Contains(text, "  ") || strings.ContainsAny(text, "\t\n\v\f\r") {
		return r, false
	}
	for _, s := range spellings {
		r = recognised{spelling: s}
		if dayFirst && (s.order == 'm' || s.order == 'd') { // the two change places
			r.spelling = swapped(s)
		}
		if rest, ok := r.match(r.format, text); ok && !strings.Contains(text[:len(text)-len(rest)], s.format[2:3]+" ") || ok && s.order == 0 {
			if r.readClock(rest) {
				return r, true
			}
		}
	}
	for _, p := range partial {
		r = recognised{fields: fields{month: 1, day: 1}, spelling: spelling{p.format, 'Y'}}
		if rest, ok := r.match(p.format, text); ok && rest == "" && len(text) == p.length && !strings.Contains(text, " ") && !dayFirst {
			return r, true
		}
	}
	for _, format := range monthsAlone {
		r = recognised{fields: fields{day: 1, finest: 'm'}, spelling: spelling{format: format}}
		if rest, ok := r.match(format, text); ok && rest == "" {
			return r, true
		}
	}
	return r, false
}

// swapped is the spelling with the day and the month exchanged.
func swapped(s spelling) spelling {
	for _, other := range spellings {
		if other.order == 'm'+'d'-s.order && other.format[2] == s.format[2] && other.format[5:] == s.format[5:] {
			return other
		}
	}
	return s
}

// readClock reads all that follows a date.
func (r *recognised) readClock(text string) bool {
	iso := r.format == spellings[0].format
	for i := range len(clocks) + len(isoClocks) {
		if i < len(clocks) {
			r.clock = clocks[i]
		} else if r.clock = isoClocks[i-len(clocks)]; !iso {
			break
		}
		f := r.fields
		rest, ok := f.match(r.clock, text)
		if ok && rest != "" && iso && r.clock != "" && !f.twelveHour && f.zone(rest) > 0 {
			rest, r.clock = "", r.clock+"%z"
		}
		// Minutes and seconds have two digits, and letters are capitals.
		if ok && rest == "" && text == strings.ToUpper(text) && paddedAfterColons(text) {
			r.fields = f
			return true
		}
	}
	return false
}

func paddedAfterColons(text string) bool {
	for i := range len(text) {
		if text[i] == ':' && digits(text[i+1:], 2) < 0 {
			return false
		}
	}
	return true
}

// wordless reports whether a text has nothing that could be part of a date.
func wordless(text string) bool {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsNumber(r) || isOdd(r) }) {
		return false
	}
	const names = " jan january feb february mar march apr april may jun june jul july aug august sep sept september oct october nov november " +
		"dec december mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday nan nat inf infinity "
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.Contains(names, " "+word+" ") {
			return false
		}
	}
	return true
}

// parseAny reads a text on its own, as pandas does with dateutil.
func parseAny(text string, onlyISO, dayFirst bool) (Time, Status) {
	r, ok := recognise(text, dayFirst && !onlyISO)
	switch {
	case !ok && wordless(text):
		return Time{}, Mismatch
	case !ok || r.year < 1000 || r.order == 'Y' && dayFirst && !onlyISO || onlyISO && (r.order != 'Y' || r.twelveHour):
		return Time{}, Unsure
	case r.fine && r.format != spellings[0].format:
		return Time{}, Unsure
	case strings.HasSuffix(r.format, "%y"):
		// dateutil takes the century that is within fifty years of today.
		short := r.year % 100
		if short > 75 && short < 90 {
			return Time{}, Unsure
		} else if short <= 75 {
			r.year = 2000 + short
		}
	}
	at, status := r.time()
	if status == NoSuchDay && r.order != 'Y' && strings.HasSuffix(r.format, "%y") {
		return Time{}, Unsure
	}
	return at, status
}

// Guess returns the format that pandas infers from the first text of a column,
// which is Mixed if it finds none. It reports false if that is not known.
func Guess(text string, dayFirst bool) (format string, known bool) {
	r, ok := recognise(text, dayFirst)
	if !ok {
		return Mixed, wordless(text)
	}
	twelveHour, hour := r.twelveHour, r.hour
	if _, status := r.time(); status != Parsed || r.year < 1000 {
		return "", false
	}
	// pandas writes each field of the date as it understood it, and looks for that in the text.
	switch {
	case !strings.Contains(r.format, "%d") && r.order == 0:
		return Mixed, true
	case strings.HasSuffix(r.format, "%y"):
		return Mixed, r.clock == "" || r.order != 0
	case r.order == 0 && !strings.Contains(text, time.Month(r.month).String()[:3]):
		return Mixed, r.clock == ""
	case r.order == 0 && strings.Contains(r.format, "%B") && !strings.Contains(text, time.Month(r.month).String()):
		return "", false
	case twelveHour && hour != r.hour:
		return Mixed, true
	case r.order == 'Y' && dayFirst && r.day <= 12:
		return r.format[:3] + "%d" + r.format[2:3] + "%m" + r.clock, true
	}
	return r.format + r.clock, true
}
