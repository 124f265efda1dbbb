package polars

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// directive is a field of a time format, or with no letter, text that stands for itself.
type directive struct {
	letter byte
	text   string
}

// layout is Go's layout for each directive that is supported.
func layout(letter byte) string {
	const letters = "YymdejbBaAHIMSp"
	if i := strings.IndexByte(letters, letter); i >= 0 {
		return [...]string{"2006", "06", "01", "02", "_2", "002", "Jan", "January", "Mon", "Monday", "15", "03", "04", "05", "PM"}[i]
	}
	return ""
}

// format reads the argument of that name, and lists the letters of its directives.
func (c call) format() (directives []directive, letters string) {
	rest := strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S").Replace(c.text("format", ""))
	for rest != "" {
		text, after, found := strings.Cut(rest, "%")
		if text != "" {
			directives = append(directives, directive{text: text})
		}
		if !found {
			break
		}
		if after == "" || layout(after[0]) == "" {
			c.refuse("format")
		}
		directives, letters, rest = append(directives, directive{letter: after[0]}), letters+after[:1], after[1:]
	}
	if letters == "" {
		c.refuse("format")
	}
	return directives, letters
}

func strftime(s *scope, c call, x Column) Column {
	directives, letters := c.format()
	s.require(x.dtype != Date || !strings.ContainsAny(letters, "HIMSp"), "a time of day", x)
	return x.with(String, eachPresent("polars strftime "+c.text("format", ""), column.String, x.expr, func(w *column.Writer, v *column.Vector, row int) {
		out, at := make([]byte, 0, 64), moment(v.Ints[row])
		for _, d := range directives {
			out = at.AppendFormat(append(out, d.text...), layout(d.letter))
		}
		w.Text(out)
	}))
}

func parsingOperations() []operation {
	return []operation{
		{"to_date", "format=, *, strict=", func(s *scope, c call, x Column) Column { return s.parseTime(c, x, Date) }},
		{"to_datetime", "format=, *, strict=", func(s *scope, c call, x Column) Column { return s.parseTime(c, x, Datetime) }},
		{"strptime", "dtype, format=, *, strict=", func(s *scope, c call, x Column) Column { return s.parseTime(c, x, c.dtype("dtype")) }},
	}
}

func (s *scope) parseTime(c call, x Column, d Dtype) Column {
	s.require(d.isMoment(), "parsing as "+d.String(), x)
	if c.arg("format") == nil {
		// polars infers the format from the first value, and raises if it cannot.
		result := x.with(d, parseISO(x.expr, d))
		if s.anywhere(x, engine.And(result.isNull(), engine.Not(x.isNull()))) {
			s.t.AbstainHint("pass format=", "%s() without a format is supported only if every value is an ISO date", c.Callee())
		}
		return result
	}
	directives, letters := c.format()
	sorted := []byte(strings.NewReplacer("b", "m", "B", "m").Replace(letters))
	slices.Sort(sorted)
	if !slices.Contains([]string{"Ydm", "HMYdm", "HMSYdm"}, string(sorted)) {
		c.refuse("format")
	}
	return s.converted(x, onText(c, x, d, func(w *column.Writer, text string) {
		switch at, ok := strptime(directives, text); {
		case !ok:
			w.Null()
		case d == Date:
			w.Int(floorDivide(at.UnixMicro(), day) * day)
		default:
			w.Int(at.UnixMicro())
		}
	}), c.flag("strict", true))
}

// parseISO reads dates or times written as ISO 8601. It abstains on other text that might be one.
func parseISO(e *engine.Expr, d Dtype) *engine.Expr {
	return eachPresent("polars iso "+d.name, column.Int64, e, func(w *column.Writer, v *column.Vector, row int) {
		text := v.Text(row)
		switch micros, kind := csv.StrictTime(text); {
		case (kind == csv.StrictDate || kind == csv.StrictDatetime && d != Date) && text[4] == '-':
			w.Int(micros)
		case bytes.ContainsAny(text, digits):
			refuse("%q is not supported as a %s without a format", text, d.name)
		default:
			w.Null()
		}
	})
}

const digits = "0123456789"

// strptime parses text that follows a format to the letter. polars is more
// lenient, so it abstains on other text, unless that cannot be a time.
func strptime(directives []directive, text string) (time.Time, bool) {
	var fields [len("YmdHMS")]int
	rest, clean := text, true
	for _, d := range directives {
		switch d.letter {
		case 0:
			rest, clean = strings.CutPrefix(rest, d.text)
		case 'b', 'B':
			fields[1], rest, clean = cutMonth(rest, d.letter == 'b')
		default:
			size := 2
			if d.letter == 'Y' {
				size = 4
			}
			n, after := pyfmt.Number(rest[:min(size, len(rest))], -1)
			used := min(size, len(rest)) - len(after)
			fields[strings.IndexByte("YmdHMS", d.letter)], rest, clean = n, rest[used:], used > 0 && (size == 2 || used == 4)
		}
		if !clean {
			break
		}
	}
	at := time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], 0, time.UTC)
	if clean && rest == "" && fields[0] > 0 && fields[3] < 24 && fields[4] < 60 && fields[5] < 60 {
		return at, int(at.Month()) == fields[1] && at.Day() == fields[2]
	}
	lacks := func(d directive) bool { return !strings.Contains(text, strings.TrimSpace(d.text)) && len(d.text) == 1 }
	if strings.ContainsAny(text, digits) && !slices.ContainsFunc(directives, lacks) {
		refuse("the text %q does not follow its format exactly, which is not supported", text)
	}
	return at, false
}

func cutMonth(text string, short bool) (int, string, bool) {
	for month := time.January; month <= time.December; month++ {
		name := month.String()
		if short {
			name = name[:3]
		}
		if rest, ok := strings.CutPrefix(text, name); ok {
			return int(month), rest, true
		}
	}
	return 0, text, false
}
