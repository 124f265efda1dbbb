package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const secondsPerDay = 86400

// instant is a tick count split into floored seconds and the nanoseconds after them.
type instant struct{ seconds, nanos int64 }

func floorDivMod(a, b int64) (quotient, rest int64) {
	quotient, rest = a/b, a%b
	if rest < 0 {
		return quotient - 1, rest + b
	}
	return quotient, rest
}

// Clock says what the ticks of a datetime or timedelta dtype count.
type Clock struct {
	PerSecond int64
	// Span marks timedeltas.
	Span, UTC bool
}

// A precision is a number of decimals of a second, or one of these.
const (
	// WholeDays shows no time of day.
	WholeDays = -1
	// Alone is how one value is written, whatever its neighbours need.
	Alone = -2
)

// clockOf reads the name of a dtype.
func clockOf(d Dtype) Clock {
	name, utc := strings.CutSuffix(d.Name, ", UTC]")
	_, unit, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	c := Clock{PerSecond: map[string]int64{"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[unit], Span: d.Kind == Timedelta, UTC: utc}
	if c.PerSecond == 0 {
		refuse("the dtype %s", d.Name)
	}
	return c
}

func (c Clock) instant(ticks int64) instant {
	seconds, rest := floorDivMod(ticks, c.PerSecond)
	return instant{seconds, rest * (1e9 / c.PerSecond)}
}

// Precision is what a value needs. A column is written with the greatest.
func (c Clock) Precision(ticks int64) int {
	if i := c.instant(ticks); !i.wholeDay() {
		return i.decimals()
	}
	return WholeDays
}

// Append writes a value. It reports false for a date outside the years 1000 to 9999.
func (c Clock) Append(dst []byte, ticks int64, precision int) ([]byte, bool) {
	i := c.instant(ticks)
	if precision == Alone || c.UTC || c.Span && precision != WholeDays {
		precision = i.ownDecimals()
	}
	days, s := floorDivMod(i.seconds, secondsPerDay)
	if c.Span {
		dst = append(strconv.AppendInt(dst, days, 10), " days"...)
	} else {
		year, month, day := time.Unix(i.seconds, 0).UTC().Date()
		if year < 1000 || year > 9999 {
			return dst, false
		}
		dst = appendPair(appendPair(strconv.AppendInt(dst, int64(year), 10), '-', int64(month)), '-', int64(day))
	}
	if precision == WholeDays {
		return dst, true
	}
	before := byte(' ')
	if c.Span && days < 0 {
		dst, before = append(dst, ' '), '+'
	}
	dst = append(appendPair(appendPair(appendPair(dst, before, s/3600), ':', s/60%60), ':', s%60), i.fraction(precision)...)
	if c.UTC {
		dst = append(dst, "+00:00"...)
	}
	return dst, true
}

func appendPair(dst []byte, before byte, n int64) []byte {
	return append(dst, before, byte('0'+n/10), byte('0'+n%10))
}

func (i instant) wholeDay() bool { return i.nanos == 0 && i.seconds%secondsPerDay == 0 }

// decimals returns how many digits, in threes, the fraction of a second needs.
func (i instant) decimals() int {
	n := 0
	for unit := int64(1e9); i.nanos%unit != 0; unit /= 1000 {
		n += 3
	}
	return n
}

// ownDecimals is what a value shows alone: never only milliseconds.
func (i instant) ownDecimals() int {
	if n := i.decimals(); n != 3 {
		return n
	}
	return 6
}

func (i instant) fraction(decimals int) string {
	if decimals == 0 {
		return ""
	}
	return fmt.Sprintf(".%09d", i.nanos)[:1+decimals]
}

// instants writes a column of datetimes or timedeltas.
func instants(c Column) []string {
	clock, precision := clockOf(c.Dtype), WholeDays
	for _, cell := range c.Cells {
		if !cell.missing() {
			precision = max(precision, clock.Precision(cell.Int))
		}
	}
	return instantsAt(c, precision)
}

func instantsAt(c Column, precision int) []string {
	clock := clockOf(c.Dtype)
	return mapped(c.Cells, func(cell Cell) string {
		if cell.missing() {
			return "NaT"
		}
		text, ok := clock.Append(nil, cell.Int, precision)
		if !ok {
			refuse("a date outside the years 1000 to 9999")
		}
		return string(text)
	})
}
