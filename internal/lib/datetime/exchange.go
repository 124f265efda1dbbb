package datetime

import "github.com/skilleffect/skilleffect/internal/vm"

// NewDate returns the date so many days after the start of 1970.
func NewDate(days int64) vm.Value { return moment{wall: delta(days) * day, dateOnly: true} }

// NewDateTime returns the datetime so many microseconds after the start of 1970, naive or in UTC.
func NewDateTime(microseconds int64, utc bool) vm.Value {
	return moment{wall: delta(microseconds), aware: utc}
}

// NewDelta returns a timedelta.
func NewDelta(microseconds int64) vm.Value { return delta(microseconds) }

// Microseconds reads a timedelta, or a date or datetime as the time since the start of 1970.
// It reports false for anything else, and for a datetime in a zone other than UTC.
func Microseconds(v vm.Value) (n int64, utc, ok bool) {
	switch v := v.(type) {
	case delta:
		return int64(v), false, true
	case moment:
		return int64(v.wall), v.aware, v.zone == 0
	}
	return 0, false, false
}

// Strftime returns a function that formats datetimes of the years 1000 to 9999. It is safe for concurrent use.
func Strftime(t *vm.Thread, format string, utc bool) func(dst []byte, microseconds int64) []byte {
	pieces := layout(t, format)
	return func(dst []byte, microseconds int64) []byte {
		for _, p := range pieces {
			dst = append(append(dst, p.before...), p.field(moment{wall: delta(microseconds), aware: utc})...)
		}
		return dst
	}
}
