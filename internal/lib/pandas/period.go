package pandas

import (
	"fmt"
	"time"

	"github.com/skilleffect/skilleffect/internal/lib/pandas/timetext"
)

// The dtypes of periods. Each counts from the one that holds the start of 1970, and weeks end on Sunday.
const (
	years = periods + iota
	quarters
	months
	weeks
	days
	hours
)

func (d temporal) frequency() string {
	return [...]string{"Y-DEC", "Q-DEC", "M", "W-SUN", "D", "h"}[d.unit()]
}

func (c call) periodDtype() temporal {
	name := c.text("freq", "")
	for d := years; d <= hours; d++ {
		if name == d.frequency() || name == d.frequency()[:1] {
			return d
		}
	}
	panic(c.unsupported("freq"))
}

// periodSpanning is the dtype of the period that a text names, such as a month for "2020-01".
func periodSpanning(at timetext.Time) (temporal, bool) {
	d, ok := map[byte]temporal{'Y': years, 'm': months, 'd': days}[at.Finest]
	return d, ok
}

// monthsIn is the length of a period of whole months.
func (d temporal) monthsIn() int64 { return [...]int64{12, 3, 1}[d.unit()] }

// daysBeforeEpoch is how far into its week 1970 starts.
const daysBeforeEpoch = 3

// period is the period of a dtype that holds an instant.
func (x tick) period(d temporal) tick {
	seconds, _ := x.split()
	switch day := floorDiv(seconds, secondsPerDay); d {
	case hours:
		return tick{d, floorDiv(seconds, 3600)}
	case days:
		return tick{d, day}
	case weeks:
		return tick{d, floorDiv(day+daysBeforeEpoch, 7)}
	}
	year, month, _ := x.time().Date()
	return tick{d, floorDiv(int64(year-1970)*12+int64(month-1), d.monthsIn())}
}

// start is the first instant of a period.
func (x tick) start() time.Time {
	switch x.dtype {
	case hours:
		return time.Unix(x.n*3600, 0).UTC()
	case days:
		return time.Unix(x.n*secondsPerDay, 0).UTC()
	case weeks:
		return time.Unix((7*x.n-daysBeforeEpoch)*secondsPerDay, 0).UTC()
	}
	return time.Date(1970, time.Month(1+x.n*x.dtype.monthsIn()), 1, 0, 0, 0, 0, time.UTC)
}

func (x tick) appendPeriod(dst []byte) ([]byte, bool) {
	at := x.start()
	switch x.dtype {
	case quarters:
		dst = fmt.Appendf(dst, "%dQ%d", at.Year(), (at.Month()+2)/3)
	case weeks:
		dst = x.time().AppendFormat(append(at.AppendFormat(dst, time.DateOnly), '/'), time.DateOnly)
	default:
		dst = at.AppendFormat(dst, [...]string{"2006", "", "2006-01", "", time.DateOnly, "2006-01-02 15:04"}[x.dtype.unit()])
	}
	return dst, at.Year() >= 1000 && x.time().Year() <= 9999
}
