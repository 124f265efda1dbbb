package pandas

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Unit is what the ticks of a datetime or a timedelta count.
type Unit uint8

// The units, from the coarsest.
const (
	Seconds Unit = iota
	Milliseconds
	Microseconds
	Nanoseconds
)

func (u Unit) String() string   { return [...]string{"s", "ms", "us", "ns"}[u] }
func (u Unit) perSecond() int64 { return [...]int64{1, 1e3, 1e6, 1e9}[u] }
func (u Unit) perDay() int64    { return secondsPerDay * u.perSecond() }

const secondsPerDay = 86400

// Datetime is the dtype datetime64[unit]: Int64 ticks since the start of 1970, with a null for NaT.
func Datetime(u Unit) Extension { return datetimes.in(u) }

// UTCDatetime is the dtype datetime64[unit, UTC], stored as Datetime is.
func UTCDatetime(u Unit) Extension { return utcDatetimes.in(u) }

// Timedelta is the dtype timedelta64[unit]: Int64 ticks, with a null for NaT.
func Timedelta(u Unit) Extension { return timedeltas.in(u) }

// temporal is a dtype of times: a family in the high bits, and a unit or a period's length in the low three.
type temporal uint8

const (
	datetimes temporal = iota << 3
	utcDatetimes
	timedeltas
	periods
	// These are no dtypes. They stand for the values of Python's datetime module, in microseconds.
	plainDatetime
	plainUTCDatetime = plainDatetime + 1
	plainTimedelta   = plainDatetime + 2
	plainDate        = plainDatetime + 3
)

func (d temporal) family() temporal   { return d &^ 7 }
func (d temporal) in(u Unit) temporal { return d.family() | temporal(u) }
func (d temporal) isInstant() bool    { return d.family() <= utcDatetimes }

func (d temporal) unit() Unit {
	if d >= plainDatetime {
		return Microseconds
	}
	return Unit(d & 7)
}

// stored is the dtype that holds a value of Python's. A date has none, and stays as it is.
func (d temporal) stored() temporal {
	if d.family() != plainDatetime || d == plainDate {
		return d
	}
	return ((d - plainDatetime) << 3).in(Microseconds)
}

func isTemporal(d Dtype) bool {
	_, ok := d.(temporal)
	return ok
}

func inFamily(d Dtype, family temporal) bool {
	x, ok := d.(temporal)
	return ok && x.family() == family
}

func (d temporal) clock() render.Clock {
	return render.Clock{PerSecond: d.unit().perSecond(), Span: d.family() == timedeltas, UTC: d.family() == utcDatetimes}
}

func (d temporal) String() string {
	switch d.family() {
	case datetimes:
		return "datetime64[" + d.unit().String() + "]"
	case utcDatetimes:
		return "datetime64[" + d.unit().String() + ", UTC]"
	case timedeltas:
		return "timedelta64[" + d.unit().String() + "]"
	case periods:
		return "period[" + d.frequency() + "]"
	}
	return "object"
}

// temporalNamed finds the dtype that a str names.
func temporalNamed(v vm.Value) (temporal, bool) {
	name, _ := vm.AsStr(v)
	if !strings.HasSuffix(name, "]") {
		return 0, false
	}
	for d := datetimes; d < periods; d++ {
		if d.unit() <= Nanoseconds && (name == d.String() || d.family() != utcDatetimes && name == d.code()) {
			return d, true
		}
	}
	return 0, false
}

// code is numpy's short name for a dtype.
func (d temporal) code() string {
	if d.family() == timedeltas {
		return "<m8[" + d.unit().String() + "]"
	}
	return "<M8[" + d.unit().String() + "]"
}

var (
	timeDtypeType   = &vm.Type{Module: "numpy", Name: "dtype", Vague: true}
	zonedDtypeType  = class("DatetimeTZDtype", nil)
	periodDtypeType = class("PeriodDtype", nil)
)

func (d temporal) Type() *vm.Type {
	return [...]*vm.Type{timeDtypeType, zonedDtypeType, timeDtypeType, periodDtypeType}[d>>3]
}

func (temporal) Physical() column.Type    { return column.Int64 }
func (d temporal) Str(*vm.Thread) string  { return d.String() }
func (d temporal) Hash(*vm.Thread) uint64 { return uint64(d) }

func (d temporal) Repr(*vm.Thread) string {
	if d.Type() == timeDtypeType {
		return "dtype('" + d.code() + "')"
	}
	return d.String()
}

func (d temporal) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	e, known := ParseDtype(other)
	if name, _ := vm.AsStr(other); !known {
		known = name == d.String() || slices.Contains([]string{"category", "string", "datetime64", "timedelta64"}, name)
	}
	if _, isDtype := other.(Dtype); !known && !isDtype || op != vm.Eq && op != vm.Ne {
		t.Abstain("comparing dtype %s with %s is not supported", d, vm.Repr(t, other))
	}
	return vm.Bool((e == d || other == vm.Str(d.String())) == (op == vm.Eq))
}

func (d temporal) Display(*vm.Thread) render.Dtype {
	return render.Dtype{Kind: [...]render.Kind{render.Datetime, render.Datetime, render.Timedelta, render.Period}[d>>3], Name: d.String()}
}

func (d temporal) Box(_ *vm.Thread, s column.Scalar) vm.Value {
	if s.Null {
		return NaT
	}
	return tick{d, s.Int}
}

func (d temporal) Unbox(t *vm.Thread, v vm.Value) (column.Scalar, bool) {
	x, ok := d.read(t, v)
	if ok && x.dtype == plainDate {
		t.AbstainHint("convert it with pd.Timestamp", "a date is not supported as a value of dtype %s", d)
	}
	if !ok || x.dtype.family() != d.family() || d.family() == periods && x.dtype != d {
		return column.Scalar{}, false
	}
	n, exact := x.in(d)
	if !exact {
		t.Abstain("dtype %s cannot hold %s exactly", d, vm.Repr(t, v))
	}
	return column.OfInt(n), true
}

// read takes a value that meets a column of this dtype, where text is parsed.
func (d temporal) read(t *vm.Thread, v vm.Value) (tick, bool) {
	if text, isText := vm.AsStr(v); isText {
		return d.parse(t, text)
	}
	x, ok := tickOf(v)
	if !ok && v.Type() == datetime.DateTimeType {
		t.Abstain("time zones other than UTC are not supported")
	}
	return tick{x.dtype.stored(), x.n}, ok
}

func floorDiv(a, b int64) int64 {
	if q := a / b; a%b == 0 || (a < 0) == (b < 0) {
		return q
	}
	return a/b - 1
}

func floorMod(a, b int64) int64 { return a - floorDiv(a, b)*b }

// scaled is a product, and whether it is in range.
func scaled(a, factor int64) (int64, bool) {
	if factor == 1 || factor == 0 {
		return a * factor, true
	}
	product := a * factor
	return product, product/factor == a && product != math.MinInt64
}

// in converts to the unit of another dtype of the family. It rounds down, and reports whether nothing was lost.
func (x tick) in(d temporal) (int64, bool) {
	from := x.dtype.stored()
	if from.unit() == d.unit() {
		return x.n, true
	}
	have, want := from.unit().perSecond(), d.unit().perSecond()
	if have > want {
		return floorDiv(x.n, have/want), x.n%(have/want) == 0
	}
	return scaled(x.n, want/have)
}

func outOfRange() error { return vm.Abstainf("a time beyond the range of its dtype is not supported") }

// mustBeIn is in for a kernel, which fails on a value out of range.
func (x tick) mustBeIn(d temporal) int64 {
	n, exact := x.in(d)
	if !exact && d.unit() > x.dtype.stored().unit() {
		arena.Must(outOfRange())
	}
	return n
}

// inUnit converts a column of datetimes or timedeltas to a dtype that differs in its unit.
func inUnit(c *Column, to temporal) *Column {
	if c.Dtype() == to {
		return c
	}
	return NewColumn(to, mapTicks(to.String(), column.Int64, c, func(w *column.Writer, x tick) { w.Int(x.mustBeIn(to)) }))
}

// kindTimes has the kinds of all temporals.
const kindTimes = ^kinds(1<<16 - 1)

func (d temporal) kind() kinds { return 1 << (16 + d) }

func (x tick) appendObject(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, tagTime, byte(x.dtype)), uint64(x.n))
}

// AppendObjectDatetime appends a naive datetime.datetime as an object column stores it.
func AppendObjectDatetime(dst []byte, microseconds int64) []byte {
	return tick{plainDatetime, microseconds}.appendObject(dst)
}

// AppendObjectDate appends a datetime.date, so many days after the start of 1970, as an object column stores it.
func AppendObjectDate(dst []byte, days int64) []byte {
	return tick{plainDate, days * Microseconds.perDay()}.appendObject(dst)
}

func tickIn(p []byte) tick { return tick{temporal(p[1]), int64(payload(p))} }

// appendKey appends bytes that are equal for equal values of any unit, and in their order.
func (x tick) appendKey(dst []byte) []byte {
	d, whole, nanos := x.dtype.stored(), x.n, int64(0)
	if d.family() < periods {
		whole, nanos = tick{d, x.n}.split()
		d = d.family()
	}
	dst = binary.BigEndian.AppendUint64(append(dst, tagTime, byte(d)), uint64(whole)^1<<63)
	return binary.BigEndian.AppendUint32(dst, uint32(nanos))
}

// inferredTemporal is inferredDtype for values among which are times or NaT.
func inferredTemporal(t *vm.Thread, k kinds) Dtype {
	if k&kindTimes == 0 && k.within(kindNaT|kindNone) {
		return datetimes.in(Seconds)
	} else if k&kindTimes == 0 && k.within(kindMissing) {
		t.Abstain("inferring a dtype from NaT and NaN alone is not supported")
	}
	if !k.within(kindTimes|kindMissing) || k&plainDate.kind() != 0 {
		return numpy.Object
	}
	var common Dtype
	for d := range plainDate {
		if k&d.kind() != 0 && common == nil {
			common = d.stored()
		} else if k&d.kind() != 0 {
			common = commonDtype(common, d.stored())
		}
	}
	return common
}

// convertTimes is astype from or to a temporal.
func convertTimes(t *vm.Thread, rows *engine.Rows, c *Column, to Dtype) *Column {
	from, isTime := c.Dtype().(temporal)
	target, toTime := to.(temporal)
	switch {
	case isTime && to == Str:
		return NewColumn(Str, timesAsText(t, rows, c, nil))
	case isTime && to == numpy.Int64:
		return ints(engine.Coalesce(c.Expr, intLiteral(t, math.MinInt64)))
	case isTime && toTime && from.family() == target.family() && from.family() != periods:
		return inUnit(c, target)
	case c.Dtype() == Str && inFamily(to, datetimes):
		if parsed := (dateOptions{format: "mixed"}).parse(t, rows, c); inFamily(parsed.Dtype(), datetimes) {
			return inUnit(parsed, target)
		}
	}
	panic(t.Abstain("converting dtype %s to %s is not supported", c.Dtype(), to))
}

// timesAsText writes a temporal column with the precision that its finest value needs.
// If chunk is not nil, it numbers runs of rows that each have their own.
func timesAsText(t *vm.Thread, rows *engine.Rows, c *Column, chunk *engine.Expr) *engine.Expr {
	d, precision := c.Dtype().(temporal), intLiteral(t, render.Alone)
	if d.family() != periods {
		clock := d.clock()
		finest := engine.Max(mapTicks("precision", column.Int64, c, func(w *column.Writer, x tick) { w.Int(int64(clock.Precision(x.n))) }))
		if chunk == nil {
			precision = literal(t, fold(t, rows, finest))
		} else {
			g := rows.GroupBy(chunk)
			precision = g.Broadcast(g.Aggregate(finest))
		}
	}
	return engine.MapRows("text of "+d.String(), column.String, func(w *column.Writer, args []column.Vector, row int) {
		if args[0].Missing(row) {
			w.Null()
			return
		}
		var buffer [48]byte
		text, err := tick{d, args[0].Ints[row]}.appendText(buffer[:0], int(args[1].Ints[row]))
		arena.Must(err)
		w.Text(text)
	}, c.Expr, precision)
}
