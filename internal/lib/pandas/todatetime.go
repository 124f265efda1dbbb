package pandas

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/timetext"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// dateOptions are the arguments of to_datetime. An empty format is inferred.
type dateOptions struct {
	format                string
	dayFirst, coerce, utc bool
}

// A parsed column holds these, below any real tick, where it has no time to give.
const (
	unsureMark = math.MinInt64 + iota
	fineMark
	failedMark
)

// ticks parses a text column. Zoned says whether its times are to have zones.
func (o dateOptions) ticks(c *Column, u Unit, zoned bool) *engine.Expr {
	return mapTexts(fmt.Sprint("dates ", o, u, zoned), column.Int64, c.Expr, func(w *column.Writer, text string) {
		at, status := timetext.Parse(o.format, text, o.dayFirst)
		n, fits := scaled(at.Seconds, u.perSecond())
		switch {
		case status == timetext.Missing || status > timetext.Missing && o.coerce:
			w.Null()
		case status > timetext.Missing:
			w.Int(failedMark)
		case status == timetext.Unsure || !o.utc && (at.Zoned != zoned || at.Offset != 0) || !fits || max(n, -n) > math.MaxInt64-2e9:
			w.Int(unsureMark)
		case at.Fine && u != Nanoseconds:
			w.Int(fineMark)
		default:
			w.Int(n + at.Nanos/(1e9/u.perSecond()))
		}
	})
}

func firstText(t *vm.Thread, rows *engine.Rows, c *Column, where *engine.Expr) (string, bool) {
	if first := firstRow(t, rows.Filter(where), c); first != nil {
		return first[0].Text, true
	}
	return "", false
}

// parse converts a column of dtype str. It reads it at once, since the values decide the unit and whether to raise.
func (o dateOptions) parse(t *vm.Thread, rows *engine.Rows, c *Column) *Column {
	blanks := mapped([]string{"", "NaT", "nat", "NAT", "nan", "NaN", "NAN"}, column.OfText)
	first, found := firstText(t, rows, c, engine.Not(engine.IsIn(c.Expr, append(blanks, column.Null(column.String)))))
	if o.format == "" {
		var known bool
		if o.format, known = timetext.Guess(first, o.dayFirst); !known && found {
			t.AbstainHint("pass format=", "inferring the format of the date %.60q is not supported", first)
		}
	}
	if !timetext.Supported(o.format) {
		t.Abstain("the date format %.60q is not supported", o.format)
	}
	sample, _ := timetext.Parse(o.format, first, o.dayFirst)
	family, zoned := datetimes, sample.Zoned || strings.Contains(o.format, "%z")
	if zoned || o.utc {
		family = utcDatetimes
	}
	for u := Microseconds; ; u = Nanoseconds {
		e := o.ticks(c, u, zoned)
		t.Check(rows.Keep(e))
		marked := func(mark int64) (string, bool) {
			return firstText(t, rows, c, engine.Compare(engine.Equal, e, intLiteral(t, mark)))
		}
		switch least := fold(t, rows, engine.Min(e)); {
		case least.Null && !o.utc && zoned:
			t.Abstain("converting dates with zones, none of which is valid, is not supported")
		case least.Null:
			return NewColumn(family.in(Seconds), e)
		case least.Int == unsureMark:
			text, _ := marked(unsureMark)
			t.AbstainHint("pass format=, and utc=True for times with zones", "reading %.60q as a date is not supported", text)
		case least.Int == failedMark:
			text, _ := marked(failedMark)
			o.raise(t, text)
		case least.Int != fineMark:
			return NewColumn(family.in(u), e)
		}
	}
}

var dateParseError = &vm.Type{Module: "pandas._libs.tslibs.parsing", Name: "DateParseError", Base: vm.ValueError}

const formatAdvice = `. You might want to try:
    - passing ` + "`format`" + ` if your strings have a consistent format;
    - passing ` + "`format='ISO8601'`" + ` if your strings are all ISO8601 but not necessarily in exactly the same format;
    - passing ` + "`format='mixed'`" + `, and the format will be inferred for each element individually. You might want to use ` +
	"`dayfirst`" + ` alongside this.`

func (o dateOptions) raise(t *vm.Thread, text string) {
	at, status := timetext.Parse(o.format, text, o.dayFirst)
	e := vm.NewException(vm.ValueError, `time data "%s" doesn't match format "%s"%s`, text, o.format, formatAdvice)
	switch {
	case o.format == timetext.Mixed && len(text) == 1 && strings.Contains("aAmMpPtT", text):
		e = vm.NewException(vm.ValueError, `Given date string "%s" not likely a datetime`, text)
	case o.format == timetext.Mixed:
		e = vm.NewException(dateParseError, "Unknown datetime string format, unable to parse: %s", text)
	case status == timetext.Left:
		e = vm.NewException(vm.ValueError, `unconverted data remains when parsing with format "%s": "%s"%s`, o.format, text[len(text)-at.Rest:], formatAdvice)
	case status == timetext.NoSuchDay:
		e = vm.NewException(vm.ValueError, "day is out of range for month%s", formatAdvice)
	}
	e.Inexact, e.Hint = o.format == timetext.Mixed || o.format == timetext.ISO, "pass errors='coerce' to make such values NaT"
	t.Throw(e)
}

// ParseDates is what read_csv's parse_dates makes of a column of dtype str, which stays as it is unless all of it parses.
func ParseDates(t *vm.Thread, rows *engine.Rows, c *Column, format string, dayFirst bool) *Column {
	_ = t.Try(func() { c = dateOptions{format: format, dayFirst: dayFirst}.parse(t, rows, c) })
	return c
}

// convert is to_datetime on a column.
func (o dateOptions) convert(t *vm.Thread, rows *engine.Rows, c *Column) *Column {
	if c.Dtype() == numpy.Object {
		k := kindsIn(t, rows, c)
		switch {
		case k.within(plainDate.kind() | kindMissing):
			c = fromObjects(c, datetimes.in(Seconds))
		case k.within(kindStr | kindMissing):
			c = fromObjects(c, Str)
		case k.within(kindTimes | kindMissing):
			c = inferred(t, c, k)
		}
	}
	switch d := c.Dtype(); {
	case d == Str:
		return o.parse(t, rows, c)
	case d == numpy.Int64 && strings.Contains(o.format, "%"):
		return o.parse(t, rows, astype(t, rows, c, Str))
	case d == numpy.Int64 && o.format == "":
		c = NewColumn(datetimes.in(Nanoseconds), c.Expr)
	case d == numpy.Float64 && !anyTrue(t, rows, engine.Not(c.missing())):
		c = blankColumn(t, datetimes.in(Seconds))
	case !inFamily(d, datetimes) && !inFamily(d, utcDatetimes):
		t.AbstainHint("convert with .astype(str) first", "to_datetime is not supported on these values of dtype %s", d)
	}
	if o.utc {
		return NewColumn(utcDatetimes.in(c.Dtype().(temporal).unit()), c.Expr)
	}
	return c
}

// lengthOf reads the name of a unit of time, as so many ticks of the coarsest Unit that holds it.
func lengthOf(name string) (ticks int64, u Unit, ok bool) {
	for _, unit := range []struct {
		names string
		ticks int64
		Unit
	}{
		{" W w ", 7 * secondsPerDay, Seconds}, {" D d day days ", secondsPerDay, Seconds}, {" h hr hour hours ", 3600, Seconds},
		{" m min minute minutes ", 60, Seconds}, {" s sec second seconds ", 1, Seconds},
		{" ms ", 1, Milliseconds}, {" us ", 1, Microseconds}, {" ns ", 1, Nanoseconds},
	} {
		if strings.Contains(unit.names, " "+name+" ") && !strings.Contains(name, " ") {
			return unit.ticks, unit.Unit, true
		}
	}
	return 0, 0, false
}

// counted converts whole numbers of a named unit to a family of times.
func counted(t *vm.Thread, rows *engine.Rows, c *Column, unit string, family temporal) *Column {
	length, u, ok := lengthOf(unit)
	if d := c.Dtype(); !ok || !isNumber(d) || d == numpy.Uint64 {
		t.Abstain("converting dtype %s with the unit %q is not supported", d, unit)
	}
	limit := float64(1<<62) / float64(length)
	if u != Nanoseconds { // pandas' own limits are wider, but its errors differ
		limit = 2e11 * float64(u.perSecond()) / float64(length)
	}
	odd := engine.Map(fmt.Sprint("not a count to ", limit), c.asFloats(t), func(x float64) bool { return math.Abs(x) > limit || x > math.Floor(x) })
	if anyTrue(t, rows, odd) || isFloat(c.Dtype()) && !anyTrue(t, rows, engine.Not(c.missing())) {
		t.AbstainHint("use whole numbers of a finer unit", "converting fractions or very large numbers of the unit %q is not supported", unit)
	}
	return NewColumn(family.in(u), engine.Multiply(engine.Cast(c.Expr, column.Int64), intLiteral(t, length)))
}

// assembled is to_datetime of a frame with a column for each field.
func (o dateOptions) assembled(t *vm.Thread, f *DataFrame) vm.Value {
	const names = "year month day hour minute second"
	fields := strings.Fields(names)[:min(max(len(f.Columns), 3), 6)]
	parts := mapped(fields, func(name string) *engine.Expr {
		i := slices.IndexFunc(f.Labels.Values, func(label vm.Value) bool { return strings.EqualFold(vm.ToStr(t, label), name) })
		if i < 0 || len(fields) != len(f.Columns) || !isInteger(f.Columns[i].Dtype()) || o.utc {
			t.Abstain("to_datetime of a frame needs columns of integers, named as the first three or more of: %s", names)
		}
		return f.Columns[i].Expr
	})
	e := engine.MapRows("assembled dates", column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		var given [6]int
		for i := range args {
			given[i] = int(args[i].Ints[row])
		}
		at := time.Date(given[0], time.Month(given[1]), given[2], given[3], given[4], given[5], 0, time.UTC)
		if given == [6]int{at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second()} && at.Year() >= 1000 && at.Year() <= 9999 {
			w.Int(at.UnixMicro())
		} else {
			w.Null()
		}
	}, parts...)
	if isEmpty(t, f) || anyTrue(t, f.Index.Rows, engine.IsMissing(e)) {
		t.Abstain("assembling dates from fields that are out of range is not supported")
	}
	return newSeries(f.Index, NewColumn(datetimes.in(Microseconds), e), vm.None)
}

// converted applies a conversion to a Series, to one value, or to a collection, which gives an Index.
func converted(t *vm.Thread, v vm.Value, convert func(*engine.Rows, *Column) *Column) vm.Value {
	if isScalar(v) {
		rows := t.Engine().Range(1)
		c := convert(rows, columnOf(t, rows, nil, []vm.Value{v}))
		return box(t, c.Dtype(), firstRow(t, rows, c)[0])
	}
	s := sequence(t, v)
	values := convert(s.rows(), s.Values)
	if ix, ok := v.(*Index); ok && values == s.Values {
		return ix.clone()
	} else if v.Type() == SeriesType {
		return s.withValues(values)
	}
	return asIndex(t, s.withValues(values))
}

func toDatetime(c call) vm.Value {
	t, arg := c.t, c.or("arg", nil)
	o := dateOptions{dayFirst: c.flag("dayfirst", false), coerce: c.choice("errors", "raise", "coerce") == "coerce", utc: c.flag("utc", false)}
	if c.arg("format") != nil {
		if o.format = c.text("format", ""); o.format == "" || c.arg("unit") != nil {
			c.unsupported("format")
		}
	}
	if f, ok := arg.(*DataFrame); ok {
		return o.assembled(t, f)
	}
	if isMissing(arg) {
		return NaT
	}
	if arg.Type() == vm.StrType && c.arg("unit") == nil {
		return o.parseOne(t, string(arg.(vm.Str)))
	}
	return converted(t, arg, func(rows *engine.Rows, values *Column) *Column {
		if c.arg("unit") != nil {
			values = counted(t, rows, values, c.choice("unit", "s", "ms", "us", "ns", "D"), datetimes)
		}
		return o.convert(t, rows, values)
	})
}

// parseOne is parse for one text, without the engine: programs do this once for each row.
func (o dateOptions) parseOne(t *vm.Thread, text string) vm.Value {
	known := true
	if o.format == "" {
		o.format, known = timetext.Guess(text, o.dayFirst)
	}
	if known && timetext.Supported(o.format) {
		switch at, status := timetext.Parse(o.format, text, o.dayFirst); {
		case status == timetext.Missing || status > timetext.Missing && o.coerce:
			return NaT
		case status > timetext.Missing:
			o.raise(t, text)
		case status == timetext.Parsed && !at.Fine && (at.Offset == 0 || o.utc):
			at.Zoned = at.Zoned || o.utc
			return tickAt(at)
		}
	}
	return t.AbstainHint("write it as YYYY-MM-DD", "reading %.60q as a date is not supported", text)
}

func tickAt(at timetext.Time) tick {
	family := datetimes
	if at.Zoned {
		family = utcDatetimes
	}
	return tick{family.in(Microseconds), at.Seconds*1e6 + at.Nanos/1000}
}

// parseSpan reads "2 days", "30min" or "01:30:00" as microseconds.
func parseSpan(text string) (int64, bool) {
	number := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	n, err := strconv.ParseInt(number, 10, 24)
	rest := text[len(number):]
	if at, status := timetext.Parse(":%M:%S", rest, false); status == timetext.Parsed && len(rest) == len(":00:00") {
		return (n*3600 + floorMod(at.Seconds, 3600)) * 1e6, err == nil
	}
	length, u, ok := lengthOf(strings.TrimPrefix(rest, " "))
	if !ok || err != nil || u == Nanoseconds {
		return 0, false
	}
	return scaled(n*length, 1e6/u.perSecond())
}

func toTimedelta(c call) vm.Value {
	t := c.t
	c.choice("errors", "raise", "coerce")
	return converted(t, c.or("arg", nil), func(rows *engine.Rows, values *Column) *Column {
		switch d := values.Dtype(); {
		case inFamily(d, timedeltas):
			return values
		case d != Str || c.arg("unit") != nil:
			return counted(t, rows, values, c.text("unit", "ns"), timedeltas)
		}
		e := mapTexts("spans", column.Int64, values.Expr, func(w *column.Writer, text string) {
			n, ok := parseSpan(text)
			if !ok {
				n = unsureMark
			}
			w.Int(n)
		})
		if least := fold(t, rows, engine.Min(e)); least.Null || least.Int == unsureMark {
			t.Abstain("to_timedelta is supported for text such as '2 days', '30min' or '01:30:00'")
		}
		return NewColumn(timedeltas.in(Microseconds), e)
	})
}

// parse reads text that meets a column of this dtype. It reports false for what is no time at all.
func (d temporal) parse(t *vm.Thread, text string) (tick, bool) {
	if d.family() == timedeltas {
		if n, ok := parseSpan(text); ok {
			return tick{d.in(Microseconds), n}, true
		}
	} else if at, status := timetext.Parse(timetext.Mixed, text, false); status == timetext.Mismatch {
		return tick{}, false
	} else if status == timetext.Parsed && !at.Fine && at.Offset == 0 {
		if at.Zoned = at.Zoned || d.family() == utcDatetimes; d.family() == periods {
			return tickAt(at).period(d), true
		}
		return tickAt(at), true
	}
	panic(t.Abstain("reading %.60q as a value of dtype %s is not supported", text, d))
}
