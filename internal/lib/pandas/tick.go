package pandas

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/timetext"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// tick is a Timestamp, a Timedelta or a Period. Inside an object column it may also stand for a value of Python's.
type tick struct {
	dtype temporal
	n     int64
}

var (
	timestampType = class("Timestamp", datetime.DateTimeType)
	timedeltaType = class("Timedelta", datetime.DeltaType)
	periodType    = class("Period", nil)
	natClass      = &vm.Type{Module: "pandas.api.typing", Name: "NaTType", Vague: true}
)

// numpySpan is a numpy.timedelta64, which serves only as an operand of pandas' times.
type numpySpan tick

var numpySpanType = &vm.Type{Module: "numpy", Name: "timedelta64"}

func (numpySpan) Type() *vm.Type { return numpySpanType }

func newNumpySpan(c call, _ vm.Value) vm.Value {
	length, u, _ := lengthOf(c.choice("unit", "D", "W", "h", "m", "s", "ms", "us", "ns"))
	n, fits := scaled(int64(c.integer("value", 0)), length)
	if !fits {
		c.unsupported("value")
	}
	return numpySpan{timedeltas.in(u), n}
}

// tickOf reads a time of pandas' or of Python's.
func tickOf(v vm.Value) (tick, bool) {
	if x, ok := v.(tick); ok {
		return x, true
	}
	if x, ok := v.(numpySpan); ok {
		return tick(x), true
	}
	n, utc, ok := datetime.Microseconds(v)
	switch {
	case !ok:
		return tick{}, false
	case v.Type() == datetime.DateType:
		return tick{plainDate, n}, true
	case v.Type() == datetime.DeltaType:
		return tick{plainTimedelta, n}, true
	case utc:
		return tick{plainUTCDatetime, n}, true
	}
	return tick{plainDatetime, n}, true
}

// value is the inverse of tickOf.
func (x tick) value() vm.Value {
	switch x.dtype {
	case plainDate:
		return datetime.NewDate(x.n / Microseconds.perDay())
	case plainTimedelta:
		return datetime.NewDelta(x.n)
	case plainDatetime, plainUTCDatetime:
		return datetime.NewDateTime(x.n, x.dtype == plainUTCDatetime)
	}
	return x
}

// split gives the seconds, rounded down, and the nanoseconds after them.
func (x tick) split() (seconds, nanos int64) {
	per := x.dtype.unit().perSecond()
	seconds = floorDiv(x.n, per)
	return seconds, (x.n - seconds*per) * (1e9 / per)
}

func (x tick) microseconds() int64 {
	seconds, nanos := x.split()
	return seconds*1e6 + nanos/1000
}

// epochMilliseconds is how to_json writes a datetime.
func (x tick) epochMilliseconds(t *vm.Thread) int64 {
	if x.dtype.isInstant() {
		if n, exact := x.in(x.dtype.in(Milliseconds)); (exact || n >= 0) && max(n, -n) < 9e12 {
			return n
		}
	}
	panic(t.AbstainHint("convert with .astype(str) first", "to_json is not supported on this %s", x.Type().Name))
}

// time is an instant, or the last day of a period, whose fields are those of the period.
func (x tick) time() time.Time {
	if x.dtype.family() == periods {
		return tick{x.dtype, x.n + 1}.start().Add(-time.Second)
	}
	return time.Unix(x.split()).UTC()
}

func (x tick) Type() *vm.Type {
	return [...]*vm.Type{timestampType, timestampType, timedeltaType, periodType}[x.dtype>>3]
}

// Plain implements vm.Subclass. A Period is none, and gives what abstains on every operation.
func (x tick) Plain() vm.Value {
	switch x.dtype.family() {
	case periods:
		return opaque{periodType}
	case timedeltas:
		return datetime.NewDelta(x.microseconds())
	}
	return datetime.NewDateTime(x.microseconds(), x.dtype.family() == utcDatetimes)
}

type opaque struct{ class *vm.Type }

func (o opaque) Type() *vm.Type { return o.class }

func (x tick) Truth(*vm.Thread) bool { return x.n != 0 || x.dtype.family() != timedeltas }

func (x tick) Hash(t *vm.Thread) uint64 {
	if x.dtype.family() == periods {
		return vm.Hash(t, vm.Int(x.n))
	}
	return vm.Hash(t, x.Plain())
}

func (x tick) appendText(dst []byte, precision int) (text []byte, err error) {
	ok := false
	if x.dtype.family() == periods {
		text, ok = x.appendPeriod(dst)
	} else {
		text, ok = x.dtype.clock().Append(dst, x.n, precision)
	}
	if !ok {
		return nil, unwritableYear()
	}
	return text, nil
}

func unwritableYear() error {
	return vm.Abstainf("writing a date outside the years 1000 to 9999 is not supported")
}

func (x tick) Str(t *vm.Thread) string {
	text, err := x.appendText(nil, render.Alone)
	t.Check(err)
	return string(text)
}

func (x tick) Repr(t *vm.Thread) string {
	switch x.dtype.family() {
	case utcDatetimes:
		return "Timestamp('" + strings.TrimSuffix(x.Str(t), ":00") + "00', tz='UTC')"
	case periods:
		return "Period('" + x.Str(t) + "', '" + x.dtype.frequency() + "')"
	}
	return x.Type().Name + "('" + x.Str(t) + "')"
}

func (x tick) Format(t *vm.Thread, spec string) string {
	if spec != "" && x.dtype.isInstant() {
		return vm.ToStr(t, vm.CallMethod(t, x, "strftime", vm.Str(spec)))
	}
	return formatBare(t, x, spec)
}

// order compares two values of one family.
func (x tick) order(y tick) int {
	if x.dtype == y.dtype {
		return cmp.Compare(x.n, y.n)
	}
	return bytes.Compare(x.appendKey(nil), y.appendKey(nil))
}

func (d temporal) comparesWith(e temporal) bool {
	return d == e || d.family() == e.family() && d.family() < periods
}

func (x tick) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	y, ok := tickOf(other)
	switch y.dtype = y.dtype.stored(); {
	case !ok && other.Type() == datetime.DateTimeType:
		t.Abstain("time zones other than UTC are not supported")
	case !ok:
		return unanswered(t, x, op, other)
	case x.dtype.comparesWith(y.dtype):
		return vm.Bool(op.Holds(x.order(y)))
	case op != vm.Eq && op != vm.Ne:
		t.Abstain("ordering a %s and this %s is not supported", x.Type().Name, other.Type().Name)
	}
	return vm.Bool(op == vm.Ne)
}

func (x tick) Unary(t *vm.Thread, op vm.Op) vm.Value {
	if x.dtype.family() != timedeltas || op == vm.Invert {
		t.Abstain("%s is not supported on a %s", op, x.Type().Name)
	}
	return tick{x.dtype, int64(vm.Unary(t, op, vm.Int(x.n)).(vm.Int))}
}

func isCollection(v vm.Value) bool {
	switch v.(type) {
	case table, *Index:
		return true
	}
	return false
}

func (x tick) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if isCollection(other) || other == NaT {
		return nil
	}
	if y, ok := tickOf(other); ok && y.dtype == plainDate && x.dtype.family() == timedeltas {
		if op == vm.Add || op == vm.Sub && reflected {
			return vm.Binary(t, op, other, x.Plain())
		}
	}
	if reflected {
		return computeTimes(t, op, other, x)
	}
	return computeTimes(t, op, x, other)
}

// NaT is pandas.NaT.
var NaT vm.Value = natType{}

type natType struct{}

func (natType) Type() *vm.Type         { return natClass }
func (natType) Singleton()             {}
func (natType) Repr(*vm.Thread) string { return "NaT" }
func (natType) Hash(*vm.Thread) uint64 { return 1 << 63 }
func (natType) Truth(*vm.Thread) bool  { return true }

func (natType) Format(t *vm.Thread, spec string) string {
	if spec != "" {
		t.Raise(vm.ValueError, "NaTType does not support strftime")
	}
	return "NaT"
}

func (natType) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if x, ok := tickOf(other); other == NaT || ok && x.dtype != plainDate {
		return vm.Bool(op == vm.Ne)
	}
	return unanswered(t, NaT, op, other)
}

func (natType) Binary(t *vm.Thread, op vm.Op, other vm.Value, _ bool) vm.Value {
	if x, ok := tickOf(other); (op == vm.Add || op == vm.Sub) && (other == NaT || ok && x.dtype != plainDate) {
		return NaT
	}
	if !isCollection(other) {
		t.Abstain("%s is not supported between NaT and a %s", op, other.Type().Name)
	}
	return nil
}

// keywordsOf passes on those of some arguments that were given.
func (c call) keywordsOf(names string) (keywords []vm.Keyword) {
	for name := range strings.FieldsSeq(names) {
		if v := c.raw(name); v != nil {
			keywords = append(keywords, vm.Keyword{Name: name, Value: numpy.Item(v)})
		}
	}
	return keywords
}

// adopted is the Timestamp or Timedelta for a value of Python's.
func adopted(t *vm.Thread, v vm.Value) vm.Value {
	x, ok := tickOf(v)
	if !ok {
		t.Abstain("converting this %s to a time of pandas' is not supported", v.Type().Name)
	}
	if x.dtype == plainDate {
		return tick{datetimes.in(Seconds), x.n / 1e6}
	}
	return tick{x.dtype.stored(), x.n}
}

// timestampOf is Timestamp(v).
func timestampOf(t *vm.Thread, v vm.Value) vm.Value {
	if text, ok := vm.AsStr(v); ok {
		return dateOptions{format: timetext.Mixed}.parseOne(t, text)
	}
	if isMissing(v) {
		return NaT
	}
	if !v.Type().Is(datetime.DateType) {
		t.Abstain("a Timestamp from a %s is not supported", v.Type())
	}
	return adopted(t, v)
}

func newTimestamp(c call, _ vm.Value) vm.Value {
	t, fields := c.t, c.keywordsOf("year month day hour minute second")
	if len(c.Rest) != 1 {
		if c.arg("tz") != nil || len(c.Rest) > 0 && (len(c.Rest) < 3 || len(fields) > 0) {
			t.Abstain("Timestamp is not supported with these arguments")
		}
		return adopted(t, vm.CallKeywords(t, datetime.DateTimeType, mapped(c.Rest, numpy.Item), fields))
	}
	if len(fields) > 0 {
		t.Abstain("Timestamp is not supported with both a value and fields")
	}
	v := timestampOf(t, c.Rest[0])
	if x, ok := v.(tick); ok && c.arg("tz") != nil {
		if c.choice("tz", "UTC"); x.dtype.family() != datetimes {
			c.unsupported("tz")
		}
		return tick{utcDatetimes.in(x.dtype.unit()), x.n}
	}
	return v
}

func newTimedelta(c call, _ vm.Value) vm.Value {
	t, v, fields := c.t, c.raw("value"), c.keywordsOf("weeks days hours minutes seconds milliseconds")
	switch text, isText := vm.AsStr(c.or("value", vm.None)); {
	case (v == nil) == (fields == nil) || c.arg("unit") != nil && (v == nil || !isInteger(dtypeOf(v))):
	case v == nil:
		// pandas adds the fields in floats, which is exact for these.
		if all(fields, func(k vm.Keyword) bool {
			x := 8 * vm.ToFloat(t, k.Value)
			return x == math.Floor(x) && math.Abs(x) < 8e4 || k.Value.Type() == vm.IntType
		}) {
			return adopted(t, vm.CallKeywords(t, datetime.DeltaType, nil, fields))
		}
	case isText:
		x, _ := timedeltas.parse(t, text)
		return x
	case v.Type().Is(datetime.DeltaType):
		return adopted(t, v)
	case isInteger(dtypeOf(v)):
		if length, u, ok := lengthOf(c.text("unit", "ns")); ok {
			if n, fits := scaled(int64(c.integer("value", 0)), length); fits {
				return tick{timedeltas.in(u), n}
			}
		}
	}
	return t.Abstain("Timedelta is not supported with these arguments")
}

func newPeriod(c call, _ vm.Value) vm.Value {
	t, v := c.t, c.raw("value")
	if c.arg("freq") != nil {
		if x, ok := timestampOf(t, v).(tick); ok {
			return x.period(c.periodDtype())
		}
	} else if text, ok := vm.AsStr(v); ok {
		at, status := timetext.Parse(timetext.ISO, text, false)
		if d, ok := periodSpanning(at); ok && status == timetext.Parsed {
			return tickAt(at).period(d)
		}
	}
	return c.unsupported("value")
}

func (m *members) ticks(shared map[*vm.Type][]vm.Member) {
	var constructors []vm.Member
	stamp, span, nat := shared[timestampType], shared[timedeltaType], shared[natClass]
	add(&stamp, "isoformat", "", vm.StrType, func(c call, x tick) vm.Value { return vm.Str(strings.Replace(x.Str(c.t), " ", "T", 1)) })
	add(&stamp, "week weekofyear", property, vm.IntType, func(_ call, x tick) vm.Value { _, week := x.time().ISOWeek(); return vm.Int(week) })
	add(&stamp, "to_pydatetime", "", datetime.DateTimeType, func(_ call, x tick) vm.Value { return x.Plain() })
	add(&stamp, "timestamp", "", vm.FloatType, func(c call, x tick) vm.Value {
		return vm.Float(pystr.Round(vm.ToFloat(c.t, vm.Binary(c.t, vm.TrueDiv, vm.Int(x.n), vm.Int(x.dtype.unit().perSecond()))), 6))
	})
	add(&stamp, "replace", "year=, month=, day=, hour=, minute=, second=, microsecond=", timestampType, func(c call, x tick) vm.Value {
		fields := c.keywordsOf("year month day hour minute second microsecond")
		if x.dtype.unit() != Microseconds {
			c.t.Abstain("replace is supported on a Timestamp in microseconds")
		}
		return adopted(c.t, vm.CallKeywords(c.t, vm.Attr(c.t, x.Plain(), "replace"), nil, fields))
	})
	add(&span, "to_pytimedelta", "", datetime.DeltaType, func(c call, x tick) vm.Value {
		if x.dtype.unit() == Nanoseconds {
			c.t.Abstain("to_pytimedelta is not supported in nanoseconds")
		}
		return x.Plain()
	})
	add(&constructors, "Timestamp", "*args, year=, month=, day=, hour=, minute=, second=, tz=", nil, newTimestamp)
	add(&constructors, "Timedelta", "value=, unit=, *, weeks=, days=, hours=, minutes=, seconds=, milliseconds=", timedeltaType, newTimedelta)
	add(&constructors, "Period", "value, freq=", periodType, newPeriod)
	add(&constructors, "DateOffset", "*, years=, months=, weeks=, days=, hours=, minutes=", dateOffsetType, newDateOffset)
	add(&m.numpy, "timedelta64", "value, unit, /", numpySpanType, newNumpySpan)
	m.class(timestampType, &constructors[0], stamp)
	// Inherited, these would give values of the wrong class.
	m.classes[len(m.classes)-1].Without = "astimezone fromisoformat strptime fromtimestamp utcfromtimestamp"
	m.class(timedeltaType, &constructors[1], span)
	m.class(periodType, &constructors[2], shared[periodType])
	m.class(dateOffsetType, &constructors[3], nil)
	m.classes = append(m.classes, vm.Class{Type: natClass, Members: nat})
	m.module = append(m.module, vm.Member{Name: "NaT", Value: NaT})
}
