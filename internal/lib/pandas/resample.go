package pandas

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/timetext"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// frequency is a rule for resample, date_range or rounding: a fixed length, or else calendar periods.
type frequency struct {
	// name is freqstr.
	name    string
	seconds int64
	period  temporal
	// atEnd labels a period by its last day.
	atEnd bool
}

func ruleNamed(t *vm.Thread, text string) frequency {
	alias := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(cmp.Or(text[:len(text)-len(alias)], "1"), 10, 20)
	if reserved(alias, " M Q Y A H T S ") && alias[0] != '_' {
		e := vm.NewException(vm.ValueError, "Invalid frequency: %s", text)
		e.Inexact, e.Hint = true, "pandas 3 spells these ME, QE, YE, h, min and s"
		t.Throw(e)
	}
	for _, f := range []frequency{
		{name: "s", seconds: 1}, {name: "min", seconds: 60}, {name: "h", seconds: 3600}, {name: "D", seconds: secondsPerDay},
		{"W-SUN", 0, weeks, true}, {"ME", 0, months, true}, {"QE-DEC", 0, quarters, true}, {"YE-DEC", 0, years, true},
		{"MS", 0, months, false}, {"QS-JAN", 0, quarters, false}, {"YS-JAN", 0, years, false},
	} {
		if short, _, _ := strings.Cut(f.name, "-"); err == nil && (alias == f.name || alias == short) && (n == 1 || n > 1 && f.seconds > 0) {
			if f.seconds *= n; n > 1 {
				f.name = fmt.Sprint(n, f.name)
			}
			return f
		}
	}
	panic(t.Abstain("the frequency %.20q is not supported", text))
}

// grid is the bins of a frequency, numbered in order, for times of one dtype.
type grid struct {
	frequency
	dtype temporal
	// origin is where fixed bin 0 starts.
	origin int64
}

func (g grid) bin(n int64) int64 {
	if g.seconds == 0 {
		return tick{g.dtype, n}.period(g.period).n
	}
	return floorDiv(n-g.origin, g.seconds*g.dtype.unit().perSecond())
}

func (g grid) label(bin int64) int64 {
	seconds := bin * g.seconds
	if g.seconds > 0 {
		return g.origin + seconds*g.dtype.unit().perSecond()
	} else if g.atEnd {
		seconds = tick{g.period, bin + 1}.start().Unix() - secondsPerDay
	} else {
		seconds = tick{g.period, bin}.start().Unix()
	}
	return seconds * g.dtype.unit().perSecond()
}

// maxSteps bounds a range of dates.
const maxSteps = 1 << 31

// index has the labels of the bins from first to last.
func (g grid) index(t *vm.Thread, first, last int64, name vm.Value) *Index {
	if last-first >= maxSteps || last >= first && (g.bin(g.label(first)) != first || g.bin(g.label(last)) != last) {
		t.Abstain("a range of dates this long is not supported")
	}
	rows := t.Engine().Range(max(last-first+1, 0))
	ix := flatIndex(rows, NewColumn(g.dtype, engine.Map(fmt.Sprint("labels ", g, first), rows.Position(), func(i int64) int64 { return g.label(first + i) })), name)
	ix.unique, ix.freq = true, func(*vm.Thread) string { return g.name }
	return ix
}

func dateRange(c call) vm.Value {
	t, g := c.t, grid{frequency: ruleNamed(c.t, c.text("freq", "D"))}
	var ends []tick
	for _, k := range c.keywordsOf("start end") {
		x, ok := timestampOf(t, k.Value).(tick)
		if !ok || x.dtype != datetimes.in(Microseconds) || g.seconds == 0 && x.n%Microseconds.perDay() != 0 {
			c.unsupported(k.Name)
		}
		ends = append(ends, x)
	}
	n := int64(c.integer("periods", 0))
	if len(ends) == 0 || (len(ends) == 2) == (c.arg("periods") != nil) || n < 0 || n >= maxSteps {
		t.Abstain("date_range needs two of start, end and periods")
	}
	g.dtype, g.origin = ends[0].dtype, ends[0].n
	first, last := g.bin(ends[0].n), g.bin(ends[len(ends)-1].n)
	if g.label(first) < ends[0].n {
		first++
	}
	if g.label(last) > ends[len(ends)-1].n {
		last--
	}
	if c.arg("end") == nil {
		last = first + n - 1
	} else if c.arg("start") == nil {
		first = last - n + 1
	}
	return g.index(t, first, last, vm.None)
}

// binned labels each time with its bin, and gives all bins from the first to the last.
func (f frequency) binned(t *vm.Thread, rows *engine.Rows, times *Column, name vm.Value) (*Column, *Index) {
	d, ok := times.Dtype().(temporal)
	if !ok {
		t.RaiseInexact(vm.TypeError, "Only valid with DatetimeIndex, TimedeltaIndex or PeriodIndex")
	}
	ends, err := rows.Reduce(engine.Min(times.Expr), engine.Max(times.Expr))
	if t.Check(err); !d.isInstant() || ends[0].Null {
		t.Abstain("resampling is supported for one or more datetimes")
	}
	g := grid{f, d, ends[0].Int - floorMod(ends[0].Int, d.unit().perDay())}
	labels := mapTicks(fmt.Sprint("bins ", g), column.Int64, times, func(w *column.Writer, x tick) { w.Int(g.label(g.bin(x.n))) })
	every := g.index(t, g.bin(ends[0].Int), g.bin(ends[1].Int), name)
	if anyTrue(t, rows, times.missing()) { // pandas makes a bin for NaT, and drops it again
		every.freq = nil
	}
	return NewColumn(d, labels), every
}

// grouper is a Grouper with a frequency. Its key is nil for the index.
type grouper struct {
	frequency
	key vm.Value
}

var grouperType = class("Grouper", nil)

func (grouper) Type() *vm.Type { return grouperType }

// times finds what is to be binned.
func (r grouper) times(t *vm.Thread, x table) *Series {
	if r.key == nil {
		return newSeries(x.index(), x.index().level(t), x.index().Names[0])
	}
	f, ok := x.(*DataFrame)
	if !ok || !f.Contains(t, r.key) {
		t.Abstain("resampling on %s, which is not a column, is not supported", vm.Repr(t, r.key))
	}
	return f.series(f.Labels.position(t, r.key))
}

// addTo makes the bins a key of g, and returns them all.
func (r grouper) addTo(t *vm.Thread, g *groupBy) *Index {
	times := r.times(t, g.source)
	labels, every := r.binned(t, g.index.Rows, times.Values, times.Name)
	if g.keys, g.names = append(g.keys, labels), append(g.names, times.Name); r.key != nil {
		g.keyLabels = append(g.keyLabels, r.key)
	}
	return every
}

// resampled groups x by the bins alone, in the order of its times.
func (r grouper) resampled(t *vm.Thread, x table, defaults bool) *groupBy {
	times := r.times(t, x)
	if !defaults || isCategory(times.Values.Dtype()) {
		t.Abstain("grouping by a frequency is not supported on categories, or with as_index, sort or dropna")
	}
	if ix := x.index(); isTemporal(times.Values.Dtype()) && !monotonic(t, ix.Rows, times.Values, false) {
		x = onRows(x, ix.on(ix.Rows.Sort(engine.SortKey{Expr: times.Values.Expr})))
	}
	g := &groupBy{source: onRows(x, x.index()), index: x.index(), asIndex: true, sorted: true, dropna: true}
	if x.Type() == SeriesType {
		g.selected = g.source
	}
	every := r.addTo(t, g)
	g.every = func(*vm.Thread) *Index { return every }
	return g
}

func (m *members) resampling() {
	resample := func(c call, x table) vm.Value {
		return grouper{ruleNamed(c.t, c.text("rule", "")), c.arg("on")}.resampled(c.t, x, true)
	}
	add(&m.series, "resample", "rule", seriesGroupByType, resample)
	add(&m.frame, "resample", "rule, *, on=", frameGroupByType, resample)
	m.function("Grouper", "*, key=, freq", nil, func(c call) vm.Value { return grouper{ruleNamed(c.t, c.text("freq", "")), c.arg("key")} })
	m.function("date_range", "start=, end=, periods=, freq=", IndexType, dateRange)
	var constructor []vm.Member
	add(&constructor, "DatetimeIndex", "data", datetimeIndexType, func(c call, _ vm.Value) vm.Value {
		s := sequence(c.t, c.arg("data"))
		return asIndex(c.t, s.withValues(dateOptions{format: timetext.Mixed}.convert(c.t, s.rows(), s.Values)))
	})
	m.class(datetimeIndexType, &constructor[0], nil)
}
