// Package datetime is the vocabulary of Python's datetime module, with fixed
// offsets from UTC. It has no clock and no local time zone.
package datetime

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// The classes.
var (
	DateType     = &vm.Type{Module: "datetime", Name: "date"}
	DateTimeType = &vm.Type{Module: "datetime", Name: "datetime", Base: DateType}
	DeltaType    = &vm.Type{Module: "datetime", Name: "timedelta"}
	zoneType     = &vm.Type{Module: "datetime", Name: "timezone"}
)

type call = func(t *vm.Thread, a vm.Args) vm.Value

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	class := func(class *vm.Type, params string, construct call, members ...vm.Member) vm.Class {
		return vm.Class{Type: class, Members: members, New: &vm.Member{Name: class.Name, Params: params, Returns: class, Call: construct}}
	}
	classes := []vm.Class{
		class(DateType, "year, month, day", construct, dateMembers()...),
		class(DateTimeType, "year, month, day, "+timeParams, construct, dateTimeMembers()...),
		class(DeltaType, "days=, seconds=, microseconds=, milliseconds=, minutes=, hours=, weeks=", newDelta,
			property("days", vm.IntType, func(d delta) vm.Value { days, _ := d.parts(); return vm.Int(days) }),
			property("seconds", vm.IntType, func(d delta) vm.Value { _, rest := d.parts(); return vm.Int(rest / second) }),
			property("microseconds", vm.IntType, func(d delta) vm.Value { _, rest := d.parts(); return vm.Int(rest % second) }),
			method("total_seconds", "", vm.FloatType, func(t *vm.Thread, d delta, _ vm.Args) vm.Value { return d.seconds(t) })),
		class(zoneType, "offset", func(t *vm.Thread, a vm.Args) vm.Value { return newZone(t, argument[delta](t, a, 0)) },
			vm.Member{Name: "utc", Returns: zoneType, Static: true, Value: zone(0)}),
	}
	members := []vm.Member{{Name: "UTC", Returns: zoneType, Value: zone(0)}}
	for _, class := range classes {
		members = append(members, vm.Member{Name: class.Type.Name, Value: class.Type})
	}
	members, classes = append(members, vm.Member{Name: "time", Value: TimeType}), append(classes, timeClasses()...)
	return vm.Vocabulary{Modules: []vm.Module{{Name: "datetime", Members: members}}, Classes: classes}
}

const timeParams = "hour=, minute=, second=, microsecond=, tzinfo="

func property[T vm.Value](name string, returns *vm.Type, get func(self T) vm.Value) vm.Member {
	return vm.Member{Name: name, Returns: returns, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return get(self.(T)) }}
}

func method[T vm.Value](name, params string, returns *vm.Type, f func(t *vm.Thread, self T, a vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return f(t, a.Self.(T), a) }}
}

func argument[T vm.Value](t *vm.Thread, a vm.Args, i int) T {
	v, ok := a.At[i].(T)
	if !ok {
		a.Unsupported(t, i)
	}
	return v
}

func construct(t *vm.Thread, a vm.Args) vm.Value {
	return replace(t, moment{dateOnly: a.Self == DateType}, a)
}

func replace(t *vm.Thread, m moment, a vm.Args) vm.Value {
	f := m.fields()
	for i := range min(len(f), len(a.At)) {
		f[i] = a.Int(t, i, f[i])
	}
	if last := len(f); len(a.At) > last && a.At[last] != nil {
		if m.zone, m.aware = 0, a.Has(last); m.aware {
			m.zone = argument[zone](t, a, last)
		}
	}
	return m.at(t, f)
}

func fieldMembers(from, to int) (members []vm.Member) {
	for i := from; i < to; i++ {
		members = append(members, property(fieldNames()[i], vm.IntType, func(m moment) vm.Value { return vm.Int(m.fields()[i]) }))
	}
	return members
}

func dateMembers() []vm.Member {
	const ordinalOf1970 = 719163
	return append(fieldMembers(0, 3),
		vm.Member{Name: "fromisoformat", Params: "text, /", Static: true, Call: fromISO},
		method("replace", "year=, month=, day=", nil, replace),
		method("isoformat", "", vm.StrType, func(t *vm.Thread, m moment, _ vm.Args) vm.Value { return vm.Str(m.Str(t)) }),
		method("strftime", "format", vm.StrType, func(t *vm.Thread, m moment, a vm.Args) vm.Value { return vm.Str(m.strftime(t, a.Str(t, 0, ""))) }),
		method("weekday", "", vm.IntType, func(_ *vm.Thread, m moment, _ vm.Args) vm.Value { return vm.Int(m.weekday()) }),
		method("isoweekday", "", vm.IntType, func(_ *vm.Thread, m moment, _ vm.Args) vm.Value { return vm.Int(m.weekday() + 1) }),
		method("toordinal", "", vm.IntType, func(_ *vm.Thread, m moment, _ vm.Args) vm.Value { return vm.Int(m.date().wall/day + ordinalOf1970) }),
	)
}

func dateTimeMembers() []vm.Member {
	return append(fieldMembers(3, 7),
		vm.Member{Name: "strptime", Params: "text, format, /", Returns: DateTimeType, Static: true, Call: strptime},
		vm.Member{Name: "fromtimestamp", Params: "timestamp, tz", Returns: DateTimeType, Static: true, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return sinceEpoch(t, a).in(t, argument[zone](t, a, 1))
		}},
		vm.Member{Name: "utcfromtimestamp", Params: "timestamp, /", Returns: DateTimeType, Static: true, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return sinceEpoch(t, a)
		}},
		property("tzinfo", nil, func(m moment) vm.Value {
			if m.aware {
				return m.zone
			}
			return vm.None
		}),
		method("replace", "year=, month=, day=, "+timeParams, DateTimeType, replace),
		method("date", "", DateType, func(_ *vm.Thread, m moment, _ vm.Args) vm.Value { return m.date() }),
		method("timestamp", "", vm.FloatType, func(t *vm.Thread, m moment, _ vm.Args) vm.Value { return m.zoned(t).instant().seconds(t) }),
		method("astimezone", "tz", DateTimeType, func(t *vm.Thread, m moment, a vm.Args) vm.Value { return m.zoned(t).in(t, argument[zone](t, a, 0)) }),
		method("isoformat", "sep=, timespec=", vm.StrType, func(t *vm.Thread, m moment, a vm.Args) vm.Value {
			separator, precision := a.Str(t, 0, "T"), a.Str(t, 1, "auto")
			if utf8.RuneCountInString(separator) != 1 {
				a.Unsupported(t, 0)
			}
			if !slices.Contains([]string{"auto", "minutes", "seconds", "milliseconds", "microseconds"}, precision) {
				a.Unsupported(t, 1)
			}
			return vm.Str(m.iso(separator, precision))
		}),
	)
}

func (m moment) zoned(t *vm.Thread) moment {
	if !m.aware {
		t.AbstainHint("use replace(tzinfo=timezone.utc) first", "this depends on the local time zone, which is not supported")
	}
	return m
}

func (m moment) in(t *vm.Thread, z zone) moment {
	return moment{wall: m.wall, zone: z, aware: true}.plus(t, -delta(m.zone)).plus(t, delta(z))
}

// sinceEpoch reads the first parameter as seconds, well inside the years 1 to 9999.
func sinceEpoch(t *vm.Thread, a vm.Args) moment {
	seconds := a.Float(t, 0, 0)
	if plain := vm.Plain(a.At[0]); !(seconds > -6e10 && seconds < 25e10) || !vm.IsCore(plain) {
		a.Unsupported(t, 0)
	}
	whole, fraction := math.Modf(seconds)
	return moment{wall: delta(whole)*second + delta(math.RoundToEven(fraction*1e6))}
}
