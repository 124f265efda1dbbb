package xlsx

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

// setValue gives a cell the value of its <v>, which is not empty.
func (p *parser) setValue(c *Cell, declared int, text []byte) {
	switch declared {
	case declaredText:
		c.Kind, c.Text = Text, text
	case declaredFailure:
		c.Kind, c.Text = Failure, text
	case declaredDate:
		c.Kind, c.Number = p.isoDate(string(text))
	case declaredNumber:
		if p.setNumber(c, text); p.book.Styles[c.Style].Date {
			p.setSerial(c)
		}
	default:
		n, length := digits(text)
		if length != len(text) {
			p.fail("cell %s has the invalid value %.40q", Name(p.row, c.Column), text)
		}
		if c.Kind, c.Number = Bool, int64(n); declared == declaredShared {
			c.Kind, p.sheet.strings = Shared, max(p.sheet.strings, n+1)
		}
	}
}

// setNumber types a number by its spelling.
func (p *parser) setNumber(c *Cell, text []byte) {
	unsigned, sign := text, int64(1)
	if text[0] == '-' {
		unsigned, sign = text[1:], -1
	}
	var mantissa int64
	point, simple := -1, len(unsigned) > 0
	for i, b := range unsigned {
		if b-'0' <= 9 {
			mantissa = 10*mantissa + int64(b-'0')
		} else if b == '.' && point < 0 && len(unsigned) > 1 {
			point = i
		} else {
			simple = false
		}
	}
	switch {
	case simple && point < 0 && len(unsigned) <= 18:
		c.Kind, c.Number = Int, sign*mantissa
	case simple && point < 0 && len(unsigned) <= 300:
		c.Kind, c.Text = BigInt, text
	case simple && len(unsigned) <= 16:
		// Both operands are exact, so the quotient is correctly rounded.
		c.Kind, c.Number = Float, int64(math.Float64bits(float64(sign)*(float64(mantissa)/math.Pow10(len(unsigned)-1-point))))
	default:
		x, err := strconv.ParseFloat(string(text), 64)
		if err != nil || !simple && (len(bytes.Trim(text, "0123456789.eE+-")) > 0 || bytes.ContainsAny(text, "xX")) || point < 0 && !bytes.ContainsAny(text, "eE") {
			p.fail("cell %s has the invalid number %.40q", Name(p.row, c.Column), text)
		}
		c.Kind, c.Number = Float, int64(math.Float64bits(x))
	}
}

// Day is so many microseconds.
const Day = 86_400_000_000

const (
	// The days from 1970 to the two epochs, and to the ends of Python's calendar.
	epoch1900, epoch1904 = -25569, -24107
	firstDay, lastDay    = -719162, 2932896
)

// setSerial turns a count of days into a date, a time or a duration, rounded to milliseconds.
func (p *parser) setSerial(c *Cell) {
	serial := float64(c.Number)
	switch c.Kind {
	case Float:
		serial = c.Float()
	case BigInt:
		serial = math.MaxInt64
	default:
	}
	if p.book.Styles[c.Style].Elapsed {
		setElapsed(c, serial)
		return
	}
	days := math.Floor(serial)
	clock := 1000 * int64(math.RoundToEven(float64((serial-days)*86400)*1000))
	if days == 0 && clock < Day {
		c.Kind, c.Number = Time, clock
		return
	}
	if p.book.Date1904 {
		days += epoch1904
	} else if days += epoch1900; serial > 0 && serial < 60 {
		days++ // Excel believes in 29 February 1900
	}
	if days < firstDay || days+float64(clock/Day) > lastDay {
		c.Kind, c.Text = Failure, []byte("#VALUE!")
		return
	}
	c.Kind, c.Number = DateTime, int64(days)*Day+clock
}

// setElapsed rounds twice, as openpyxl does: to microseconds and then to milliseconds, both half to even.
func setElapsed(c *Cell, serial float64) {
	days, fraction := math.Modf(serial)
	// Past this, openpyxl's seconds in floating point lose microseconds.
	if math.Abs(days) > 40_000 && fraction != 0 || math.Abs(days) > lastDay {
		c.Kind, c.Text = Refused, []byte("a duration of over a century")
		return
	}
	micros := int64(days)*Day + int64(math.RoundToEven(fraction*Day))
	part := (micros%1e6 + 1e6) % 1e6
	c.Kind, c.Number = Duration, micros-part+1000*int64(math.RoundToEven(float64(part)/1000))
}

// isoDate reads the dates that some writers spell out.
func (p *parser) isoDate(text string) (Kind, int64) {
	for _, form := range [...]struct {
		kind   Kind
		layout string
	}{{DateTime, "2006-01-02T15:04:05"}, {Date, time.DateOnly}, {Time, time.TimeOnly}} {
		n := min(len(form.layout), len(text))
		at, err := time.Parse(form.layout, text[:n])
		rest, micros := text[n:], int64(0)
		if _, length := digits([]byte(rest[min(1, len(rest)):])); form.kind != Date && length > 0 && rest[0] == '.' {
			fraction, _ := strconv.ParseFloat(rest[:1+min(length, 3)], 64)
			rest, micros = rest[1+length:], int64(fraction*1e6)
		}
		switch {
		case err != nil || n < len(form.layout) || rest != "" && rest != "Z":
		case form.kind == Time:
			return Time, (at.UnixMicro()%Day+Day)%Day + micros
		case at.Year() > 0:
			return form.kind, at.UnixMicro() + micros
		}
	}
	p.fail("a cell has the unsupported date %.40q", text)
	return Blank, 0
}
