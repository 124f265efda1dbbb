package datetime

import (
	"cmp"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// TimeType is datetime.time. Only naive ones are supported.
var TimeType = &vm.Type{Module: "datetime", Name: "time"}

// clock is a time, in microseconds from midnight.
type clock delta

// NewTime returns the time so many microseconds after midnight.
func NewTime(microseconds int64) vm.Value { return clock(microseconds) }

// moment is c on the day that strftime assumes, 1 January 1900.
func (c clock) moment() moment { return moment{wall: -25567*day + delta(c)} }

func (m moment) clock() clock { return clock(m.wall - m.date().wall) }

func (clock) Type() *vm.Type             { return TimeType }
func (c clock) Str(t *vm.Thread) string  { return c.moment().Str(t)[len("1900-01-01 "):] }
func (c clock) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Int(c)) }

// SortKey implements vm.SortKeyer.
func (c clock) SortKey() (int, vm.Value) { return 4, vm.Int(c) }

func (c clock) Repr(t *vm.Thread) string {
	return strings.Replace(c.moment().Repr(t), "datetime(1900, 1, 1, ", "time(", 1)
}

func (c clock) Format(t *vm.Thread, spec string) string {
	if spec == "" {
		return c.Str(t)
	}
	return c.moment().strftime(t, spec)
}

func (c clock) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	switch other := other.(type) {
	case clock:
		return vm.Bool(op.Holds(cmp.Compare(c, other)))
	case moment, delta:
		return nil
	}
	return unrelated(t, c, op, other)
}

// timeClasses is the class of times, and what datetime has to do with it.
func timeClasses() []vm.Class {
	members := []vm.Member{
		method("isoformat", "", vm.StrType, func(t *vm.Thread, c clock, _ vm.Args) vm.Value { return vm.Str(c.Str(t)) }),
		method("strftime", "format", vm.StrType, func(t *vm.Thread, c clock, a vm.Args) vm.Value {
			return vm.Str(c.moment().strftime(t, a.Str(t, 0, "")))
		}),
	}
	for i := 3; i < len(fields{}); i++ {
		members = append(members, property(fieldNames()[i], vm.IntType, func(c clock) vm.Value { return vm.Int(c.moment().fields()[i]) }))
	}
	construct := func(t *vm.Thread, a vm.Args) vm.Value {
		return moment{}.at(t, fields{1900, 1, 1, a.Int(t, 0, 0), a.Int(t, 1, 0), a.Int(t, 2, 0), a.Int(t, 3, 0)}).clock()
	}
	return []vm.Class{
		{Type: TimeType, Members: members, New: &vm.Member{Name: "time", Params: "hour=, minute=, second=, microsecond=", Returns: TimeType, Call: construct}},
		{Type: DateTimeType, Members: []vm.Member{
			method("time", "", TimeType, func(_ *vm.Thread, m moment, _ vm.Args) vm.Value { return m.clock() }),
			{Name: "combine", Params: "date, time", Returns: DateTimeType, Static: true, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				return moment{wall: argument[moment](t, a, 0).date().wall + delta(argument[clock](t, a, 1))}
			}},
		}},
	}
}
