package polars

import (
	"fmt"
	"time"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// Spans of time, in microseconds.
const (
	second = int64(time.Second / time.Microsecond)
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
)

func moment(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// shiftTime is arithmetic whose left side is a date, a time or a duration.
func (s *scope) shiftTime(op vm.Op, a, b Column) Column {
	inMicros := func(d Dtype) bool { return d == Date || d == Datetime }
	both := s.align(a, b)
	a, b = both[0], both[1]
	switch {
	case op == vm.Sub && inMicros(a.dtype) && inMicros(b.dtype):
		return a.with(duration, engine.Subtract(a.expr, b.expr))
	case op <= vm.Sub && b.dtype == duration && (a.dtype == duration || inMicros(a.dtype)):
		result := a.with(a.dtype, basic(op, a.expr, b.expr))
		if a.dtype == Date {
			result.expr = unless(result.expr, engine.Map("part of a day", b.expr, func(micros int64) bool { return micros%day != 0 }), "moving a Date by part of a day is not supported")
		}
		return result
	}
	s.require(false, fmt.Sprint(op, " with ", b.dtype), a)
	return a
}

func temporalOperations() []operation {
	field := func(name string, d Dtype, f func(time.Time) int) operation {
		return only(operation{name, "", func(_ *scope, _ call, x Column) Column {
			return x.with(d, engine.Map("polars "+name, x.expr, func(micros int64) int64 { return int64(f(moment(micros))) }))
		}}, Dtype.isMoment)
	}
	clock := func(name string, f func(time.Time) int) operation {
		return only(field(name, Int8, f), func(d Dtype) bool { return d != Date })
	}
	total := func(name string, unit int64) operation {
		return only(operation{name, "", func(_ *scope, _ call, x Column) Column {
			return x.with(Int64, engine.Map("polars "+name, x.expr, func(micros int64) int64 { return micros / unit }))
		}}, func(d Dtype) bool { return d == duration })
	}
	return []operation{
		field("year", Int32, time.Time.Year),
		field("quarter", Int8, func(at time.Time) int { return (int(at.Month()) + 2) / 3 }),
		field("month", Int8, func(at time.Time) int { return int(at.Month()) }),
		field("week", Int8, func(at time.Time) int { _, week := at.ISOWeek(); return week }),
		field("day", Int8, time.Time.Day),
		field("weekday", Int8, func(at time.Time) int { return (int(at.Weekday())+6)%7 + 1 }),
		field("ordinal_day", Int16, time.Time.YearDay),
		clock("hour", time.Time.Hour), clock("minute", time.Time.Minute), clock("second", time.Time.Second),
		total("total_days", day), total("total_hours", hour), total("total_minutes", minute), total("total_seconds", second),
		only(operation{"date", "", func(s *scope, _ call, x Column) Column { return s.cast(x, Date, true) }}, Dtype.isMoment),
		only(operation{"truncate", "every", func(s *scope, c call, x Column) Column { return s.truncate(x, c.text("every", "")) }}, Dtype.isMoment),
		only(operation{"strftime", "format", strftime}, Dtype.isMoment),
		only(operation{"to_string", "format", strftime}, Dtype.isMoment),
	}
}

// truncate moves each time to the start of its period.
func (s *scope) truncate(x Column, every string) Column {
	n, unit := pyfmt.Number(every, 0)
	span, months := map[string]int64{"s": second, "m": minute, "h": hour, "d": day, "w": 7 * day}[unit], map[string]int{"mo": 1, "q": 3, "y": 12}[unit]
	s.require(x.dtype.isMoment() && (n == 1 && months > 0 || (n == 1 && span >= day) || n > 0 && n < 1000 && span > 0 && span < day && x.dtype != Date), "the period "+every, x)
	return x.with(x.dtype, engine.Map("polars truncate "+every, x.expr, func(micros int64) int64 {
		if months > 0 {
			year, month, _ := moment(micros).Date()
			return time.Date(year, month-(month-1)%time.Month(months), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
		}
		var origin int64
		if unit == "w" {
			origin = 4 * day // the first Monday
		}
		return origin + floorDivide(micros-origin, span*int64(n))*span*int64(n)
	}))
}
