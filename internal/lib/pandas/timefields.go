package pandas

import (
	"slices"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// timeMember is a name that .dt, an index of times and a single time share.
type timeMember struct {
	names, params string
	// on lists the families that have it.
	on []temporal
	// build reads the arguments, and gives the dtype of the results and the function for one value, which may fail by arena.Must.
	build func(c call, d temporal) (Dtype, func(tick) column.Scalar)
}

func integerField(names string, on []temporal, to Dtype, get func(tick) int) timeMember {
	return timeMember{names, property, on, func(_ call, d temporal) (Dtype, func(tick) column.Scalar) {
		f := func(x tick) column.Scalar { return column.OfInt(int64(get(x))) }
		if d.family() == periods {
			return numpy.Int64, f
		}
		return to, f
	}}
}

func lastDay(at time.Time) int {
	return time.Date(at.Year(), at.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

func timeMembers() []timeMember {
	instants, spans := []temporal{datetimes, utcDatetimes}, []temporal{timedeltas}
	dated, lengths := append(instants[:2:2], periods), append(instants[:2:2], timedeltas)
	field := func(names string, on []temporal, get func(time.Time) int) timeMember {
		return integerField(names, on, numpy.Int32, func(x tick) int { return get(x.time()) })
	}
	flag := func(name string, test func(time.Time) bool) timeMember {
		return timeMember{name, property, instants, func(call, temporal) (Dtype, func(tick) column.Scalar) {
			return numpy.Bool, func(x tick) column.Scalar { return column.OfBool(test(x.time())) }
		}}
	}
	word := func(name string, get func(time.Time) string) timeMember {
		return timeMember{name, "", instants, func(call, temporal) (Dtype, func(tick) column.Scalar) {
			return Str, func(x tick) column.Scalar { return column.OfText(get(x.time())) }
		}}
	}
	return []timeMember{
		field("year", dated, time.Time.Year),
		field("month", dated, func(at time.Time) int { return int(at.Month()) }),
		field("day", dated, time.Time.Day),
		field("quarter", dated, func(at time.Time) int { return int(at.Month()+2) / 3 }),
		field("hour", instants, time.Time.Hour),
		field("minute", instants, time.Time.Minute),
		field("second", instants, time.Time.Second),
		field("microsecond", instants, func(at time.Time) int { return at.Nanosecond() / 1000 }),
		field("dayofweek day_of_week weekday", instants, func(at time.Time) int { return int(at.Weekday()+6) % 7 }),
		field("dayofyear day_of_year", instants, time.Time.YearDay),
		field("days_in_month daysinmonth", dated, lastDay),
		flag("is_month_start", func(at time.Time) bool { return at.Day() == 1 }),
		flag("is_month_end", func(at time.Time) bool { return at.Day() == lastDay(at) }),
		flag("is_leap_year", func(at time.Time) bool { return lastDay(time.Date(at.Year(), 2, 1, 0, 0, 0, 0, time.UTC)) == 29 }),
		word("day_name", func(at time.Time) string { return at.Weekday().String() }),
		word("month_name", func(at time.Time) string { return at.Month().String() }),
		integerField("days", spans, numpy.Int64, func(x tick) int { return int(floorDiv(x.n, x.dtype.unit().perDay())) }),
		integerField("seconds", spans, numpy.Int32, func(x tick) int { seconds, _ := x.split(); return int(floorMod(seconds, secondsPerDay)) }),
		{"total_seconds", "", spans, totalSeconds},
		{"date", property, instants, dateOf},
		{"strftime", "date_format, /", dated, strftime},
		{"normalize", "", instants, func(c call, d temporal) (Dtype, func(tick) column.Scalar) {
			return d, roundingTo(d.unit().perDay(), "floor")
		}},
		{"floor ceil round", "freq", lengths, func(c call, d temporal) (Dtype, func(tick) column.Scalar) {
			r := ruleNamed(c.t, c.text("freq", ""))
			if r.seconds == 0 {
				c.unsupported("freq")
			}
			return d, roundingTo(r.seconds*d.unit().perSecond(), c.Callee().Name)
		}},
		{"to_period", "freq", instants, func(c call, _ temporal) (Dtype, func(tick) column.Scalar) {
			to := c.periodDtype()
			return to, func(x tick) column.Scalar { return column.OfInt(x.period(to).n) }
		}},
		{"to_timestamp", "", []temporal{periods}, periodStart},
		{"start_time", property, []temporal{periods}, periodStart},
		{"tz_localize tz_convert", "tz", instants, rezone},
	}
}

func totalSeconds(c call, d temporal) (Dtype, func(tick) column.Scalar) {
	if _, alone := c.Self.(tick); alone {
		return numpy.Float64, func(x tick) column.Scalar {
			seconds, nanos := x.split()
			return column.OfFloat(float64(seconds) + float64(nanos/1000)/1e6)
		}
	}
	return numpy.Float64, func(x tick) column.Scalar { return column.OfFloat(float64(x.n) / float64(d.unit().perSecond())) }
}

func dateOf(_ call, d temporal) (Dtype, func(tick) column.Scalar) {
	return numpy.Object, func(x tick) column.Scalar {
		var buffer [16]byte
		return column.OfText(string(AppendObjectDate(buffer[:0], floorDiv(x.n, d.unit().perDay()))))
	}
}

func strftime(c call, d temporal) (Dtype, func(tick) column.Scalar) {
	format := c.text("date_format", "")
	// A period has directives of its own, and the time of day of its end.
	if d.family() == periods && strings.Contains(strings.NewReplacer("%Y", "", "%y", "", "%m", "", "%d", "", "%b", "", "%B", "").Replace(format), "%") {
		c.unsupported("date_format")
	}
	write := datetime.Strftime(c.t, format, d.family() == utcDatetimes)
	return Str, func(x tick) column.Scalar {
		at := x.time()
		if at.Year() < 1000 || at.Year() > 9999 {
			arena.Must(unwritableYear())
		}
		return column.OfText(string(write(make([]byte, 0, 32), at.UnixMicro())))
	}
}

// roundingTo rounds to a multiple of step, and a half to the even one.
func roundingTo(step int64, how string) func(tick) column.Scalar {
	return func(x tick) column.Scalar {
		n, rest := floorDiv(x.n, step), floorMod(x.n, step)
		if how == "ceil" && rest > 0 || how == "round" && (2*rest > step || 2*rest == step && n%2 != 0) {
			n++
		}
		n, ok := scaled(n, step)
		if !ok {
			arena.Must(outOfRange())
		}
		return column.OfInt(n)
	}
}

func periodStart(call, temporal) (Dtype, func(tick) column.Scalar) {
	return datetimes.in(Microseconds), func(x tick) column.Scalar { return column.OfInt(x.start().UnixMicro()) }
}

// rezone gives times the zone UTC, or takes it away.
func rezone(c call, d temporal) (Dtype, func(tick) column.Scalar) {
	to, converts := datetimes, c.Callee().Name == "tz_convert"
	if c.arg("tz") != nil {
		c.choice("tz", "UTC")
		to = utcDatetimes
	}
	if converts && d.family() == datetimes || !converts && d.family() == utcDatetimes && to == utcDatetimes {
		c.t.RaiseInexact(vm.TypeError, "Cannot convert tz-naive timestamps, or localize tz-aware ones")
	}
	return to.in(d.unit()), func(x tick) column.Scalar { return column.OfInt(x.n) }
}

func writeScalar(w *column.Writer, s *column.Scalar) {
	switch {
	case s.Null:
		w.Null()
	case s.Type == column.String:
		copy(w.Extend(len(s.Text)), s.Text)
	case s.Type == column.Int64:
		w.Int(s.Int)
	case s.Type == column.Float64:
		w.Float(s.Float)
	default:
		w.Bool(s.Bool)
	}
}

func (f timeMember) prepare(c call, name string, dtype Dtype) (Dtype, func(tick) column.Scalar) {
	d, ok := dtype.(temporal)
	if !ok || !slices.Contains(f.on, d.family()) {
		c.t.Abstain("%s is not supported on dtype %s", name, dtype)
	}
	return f.build(c, d)
}

func (f timeMember) onColumn(c call, name string, rows *engine.Rows, values *Column) *Column {
	t := c.t
	to, get := f.prepare(c, name, values.Dtype())
	e := mapTicks(name+vm.Repr(t, vm.Tuple(c.At)), to.Physical(), values, func(w *column.Writer, x tick) {
		s := get(x)
		writeScalar(w, &s)
	})
	switch {
	case to == numpy.Bool:
		e = engine.Coalesce(e, boolLiteral(t, false))
	case to == numpy.Object:
		if count(t, rows.Filter(engine.Not(values.missing())).Slice(0, 1)) < count(t, rows.Slice(0, 1)) { // pandas makes datetimes of them again
			t.Abstain("%s is not supported when every value is NaT", name)
		}
		e = timeObjects(t, e)
	case !isInteger(to):
	case !anyTrue(t, rows, values.missing()):
		e = engine.Coalesce(e, intLiteral(t, 0))
	case inFamily(values.Dtype(), periods):
		e = engine.Coalesce(e, intLiteral(t, -1))
	default:
		return floats(engine.Cast(e, column.Float64))
	}
	return NewColumn(to, e)
}

func (f timeMember) onTick(c call, name string, x tick) vm.Value {
	to, get := f.prepare(c, name, x.dtype)
	var s column.Scalar
	c.t.Check(func() (err error) {
		defer arena.Recover(&err)
		s = get(x)
		return nil
	}())
	return boxPlain(c.t, to, s)
}

func (f timeMember) onIndex(c call, name string, ix *Index) vm.Value {
	values := f.onColumn(c, name, ix.Rows, ix.level(c.t))
	if d := values.Dtype(); d == numpy.Bool || d == numpy.Object {
		return arrayOf(c.t, ix.Rows, values)
	}
	result := flatIndex(ix.Rows, values, ix.Names[0])
	// pandas infers a frequency for these.
	if name == "normalize" || name == "to_timestamp" || name == "start_time" || ix.freq != nil && strings.HasPrefix(name, "tz") {
		result.freq = unknownFrequency
	}
	return result
}

// timeAccessor is what .dt returns.
type timeAccessor struct{ series *Series }

var timeAccessorType = &vm.Type{Module: "pandas", Name: "DatetimeProperties", Vague: true}

func (timeAccessor) Type() *vm.Type { return timeAccessorType }

func (m *members) times() {
	var dt []vm.Member
	scalars := map[*vm.Type][]vm.Member{}
	for _, f := range timeMembers() {
		for name := range strings.FieldsSeq(f.names) {
			add(&dt, name, f.params, SeriesType, func(c call, a timeAccessor) vm.Value {
				return a.series.withValues(f.onColumn(c, name, a.series.rows(), a.series.Values))
			})
			m.onIndex(name, f.params, nil, func(c call, ix *Index) vm.Value { return f.onIndex(c, name, ix) })
			for _, family := range f.on {
				// A Timestamp has date and weekday as methods, from datetime.
				if list := scalars[tick{dtype: family}.Type()]; family != utcDatetimes && name != "date" && name != "weekday" {
					add(&list, name, f.params, nil, func(c call, x tick) vm.Value { return f.onTick(c, name, x) })
					scalars[tick{dtype: family}.Type()] = list
				}
			}
		}
	}
	for name := range strings.FieldsSeq("year month day quarter hour minute second dayofweek days seconds") {
		scalars[natClass] = append(scalars[natClass], vm.Member{Name: name, Value: nan})
	}
	add(&dt, "isocalendar", "", DataFrameType, func(c call, a timeAccessor) vm.Value { return isoCalendar(c.t, a.series) })
	m.onIndex("isocalendar", "", DataFrameType, func(c call, ix *Index) vm.Value {
		return isoCalendar(c.t, newSeries(ix.clone(), ix.level(c.t), vm.None))
	})
	m.ticks(scalars)
	m.onSeries("dt", property, timeAccessorType, func(c call, s *Series) vm.Value {
		values := s.Values.decoded(c.t, s.rows())
		if !isTemporal(values.Dtype()) {
			e := vm.NewException(vm.AttributeError, "Can only use .dt accessor with datetimelike values")
			e.Hint = "convert the column with pd.to_datetime first"
			c.t.Throw(e)
		}
		return timeAccessor{s.withValues(values)}
	})
	m.function("to_datetime", "arg, errors=, dayfirst=, *, utc=, format=, unit=", nil, toDatetime)
	m.function("to_timedelta", "arg, unit=, errors=", nil, toTimedelta)
	var dtype []vm.Member
	add(&dtype, "name", property, vm.StrType, func(_ call, d temporal) vm.Value { return vm.Str(d.String()) })
	add(&dtype, "kind", property, vm.StrType, func(_ call, d temporal) vm.Value { return vm.Str("MMmO"[d>>3:][:1]) })
	for _, class := range []*vm.Type{timeDtypeType, zonedDtypeType, periodDtypeType} {
		m.classes = append(m.classes, vm.Class{Type: class, Members: dtype})
	}
	m.classes = append(m.classes, vm.Class{Type: timeAccessorType, Members: dt})
	m.resampling()
}
