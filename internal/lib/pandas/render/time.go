package render

import (
	"fmt"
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

// instantOf reads a cell in the unit that the dtype's name gives.
func instantOf(c Cell, d Dtype) instant {
	_, unit, _ := strings.Cut(d.Name, "[")
	var perSecond int64
	switch unit {
	case "s]":
		perSecond = 1
	case "ms]":
		perSecond = 1e3
	case "us]":
		perSecond = 1e6
	case "ns]":
		perSecond = 1e9
	default:
		refuse("the dtype %s", d.Name)
	}
	seconds, ticks := floorDivMod(c.Int, perSecond)
	return instant{seconds, ticks * (1e9 / perSecond)}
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

func (i instant) datetime(dateOnly bool, decimals int) string {
	t := time.Unix(i.seconds, 0).UTC()
	if t.Year() < 1000 || t.Year() > 9999 {
		refuse("a date in the year %d", t.Year())
	}
	if dateOnly {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime) + i.fraction(decimals)
}

// resolution returns what the finest value of a column needs.
func resolution(c Column) (wholeDays bool, decimals int) {
	wholeDays = true
	for _, cell := range c.Cells {
		if !cell.missing() {
			i := instantOf(cell, c.Dtype)
			wholeDays = wholeDays && i.wholeDay()
			decimals = max(decimals, i.decimals())
		}
	}
	return wholeDays, decimals
}

func instants(c Column, write func(instant) string) []string {
	return mapped(c.Cells, func(cell Cell) string {
		if cell.missing() {
			return "NaT"
		}
		return write(instantOf(cell, c.Dtype))
	})
}

func datetimes(c Column) []string {
	wholeDays, decimals := resolution(c)
	return instants(c, func(i instant) string { return i.datetime(wholeDays, decimals) })
}

func timedeltas(c Column) []string {
	wholeDays, _ := resolution(c)
	return instants(c, func(i instant) string {
		days, s := floorDivMod(i.seconds, secondsPerDay)
		if wholeDays {
			return fmt.Sprintf("%d days", days)
		}
		sign := ""
		if days < 0 {
			sign = "+"
		}
		return fmt.Sprintf("%d days %s%02d:%02d:%02d%s", days, sign, s/3600, s/60%60, s%60, i.fraction(i.ownDecimals()))
	})
}
