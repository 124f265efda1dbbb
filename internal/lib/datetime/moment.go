package datetime

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// moment is a date or a datetime.
type moment struct {
	// wall is what the clock on the wall shows, counted from 1970.
	wall            delta
	zone            zone
	aware, dateOnly bool
}

// fields are the year, month, day, hour, minute, second and microsecond.
type fields [7]int

func fieldNames() []string {
	return []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
}

// at is m's class and zone at another time. It raises if a field is out of range.
func (m moment) at(t *vm.Thread, f fields) moment {
	for i, limit := range [...]int{9999, 12, 31, 23, 59, 59, 999999} {
		if f[i] != int(int32(f[i])) {
			t.Abstain("the %s %d is not supported", fieldNames()[i], f[i])
		}
		switch outside := f[i] < 0 || f[i] > limit || i < 3 && f[i] == 0; {
		case i == 0 && outside:
			t.Raise(vm.ValueError, "year %d is out of range", f[0])
		case i == 1 && outside:
			t.Raise(vm.ValueError, "month must be in 1..12")
		case i == 2 && (outside || time.Date(f[0], time.Month(f[1]), f[2], 0, 0, 0, 0, time.UTC).Day() != f[2]):
			t.Raise(vm.ValueError, "day is out of range for month")
		case outside:
			t.Raise(vm.ValueError, "%s must be in 0..%d", fieldNames()[i], limit)
		}
	}
	m.wall = delta(time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], 1000*f[6], time.UTC).UnixMicro())
	return m
}

func (m moment) time() time.Time { return time.UnixMicro(int64(m.wall)).UTC() }

func (m moment) fields() fields {
	at := m.time()
	year, month, date := at.Date()
	return fields{year, int(month), date, at.Hour(), at.Minute(), at.Second(), at.Nanosecond() / 1000}
}

func (m moment) date() moment {
	days, _ := m.wall.parts()
	return moment{wall: days * day, dateOnly: true}
}

// weekday counts from 0 on Monday.
func (m moment) weekday() int { return (int(m.time().Weekday()) + 6) % 7 }

func (m moment) instant() delta { return m.wall - delta(m.zone) }

func (m moment) plus(t *vm.Thread, d delta) moment {
	m.wall += d
	if year := m.time().Year(); year < 1 || year > 9999 {
		t.Raise(vm.OverflowError, "date value out of range")
	}
	return m
}

func (m moment) iso(separator, precision string) string {
	if m.dateOnly {
		return m.time().Format(time.DateOnly)
	}
	layout := "15:04:05.000000"
	switch {
	case precision == "minutes":
		layout = "15:04"
	case precision == "milliseconds":
		layout = "15:04:05.000"
	case precision == "seconds" || precision == "auto" && m.wall%second == 0:
		layout = time.TimeOnly
	}
	text := m.time().Format(time.DateOnly) + separator + m.time().Format(layout)
	if m.aware {
		text += m.zone.offset(":")
	}
	return text
}

func (m moment) Type() *vm.Type {
	if m.dateOnly {
		return DateType
	}
	return DateTimeType
}

func (m moment) Str(*vm.Thread) string    { return m.iso(" ", "auto") }
func (m moment) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Int(m.instant())) }

func (m moment) Format(t *vm.Thread, spec string) string {
	if spec == "" {
		return m.Str(t)
	}
	return m.strftime(t, spec)
}

func (m moment) Repr(t *vm.Thread) string {
	all := m.fields()
	shown := all[:]
	for len(shown) > 5 && shown[len(shown)-1] == 0 {
		shown = shown[:len(shown)-1]
	}
	if m.dateOnly {
		shown = shown[:3]
	}
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shown), "[]"), " ", ", ")
	if m.aware {
		text += ", tzinfo=" + m.zone.Repr(t)
	}
	return m.Type().String() + "(" + text + ")"
}

// unrelated answers a comparison with another class. A library's value may have its own idea of it,
// which those of pandas give when their turn comes.
func unrelated(t *vm.Thread, self vm.Value, op vm.Op, other vm.Value) vm.Value {
	if _, isTime := other.(clock); !isTime && !vm.IsCore(other) && !strings.HasPrefix(other.Type().Module, "pandas") {
		t.Abstain("%s %s %s is not supported", self.Type().Name, op, other.Type().Name)
	}
	return nil
}

func (m moment) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	n, ok := other.(moment)
	switch {
	case !ok:
		return unrelated(t, m, op, other)
	case m.dateOnly == n.dateOnly && m.aware == n.aware:
		return vm.Bool(op.Holds(cmp.Compare(m.instant(), n.instant())))
	case op <= vm.Ne:
		return vm.Bool(op == vm.Ne)
	case m.dateOnly != n.dateOnly:
		return t.Raise(vm.TypeError, "can't compare datetime.datetime to datetime.date")
	}
	return t.Raise(vm.TypeError, "can't compare offset-naive and offset-aware datetimes")
}

func (m moment) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	switch other := other.(type) {
	case delta:
		if days, _ := other.parts(); m.dateOnly {
			other = days * day
		}
		if op == vm.Add {
			return m.plus(t, other)
		} else if op == vm.Sub && !reflected {
			return m.plus(t, -other)
		}
	case moment:
		if op != vm.Sub || reflected || m.dateOnly != other.dateOnly {
			return nil
		}
		if m.aware != other.aware {
			t.Raise(vm.TypeError, "can't subtract offset-naive and offset-aware datetimes")
		}
		return m.instant() - other.instant()
	}
	return nil
}
