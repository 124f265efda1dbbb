package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// This file is where the general code hands over to the temporal, category and interval dtypes.

var (
	categoricalIndexType = class("CategoricalIndex", IndexType)
	datetimeIndexType    = class("DatetimeIndex", IndexType)
	timedeltaIndexType   = class("TimedeltaIndex", IndexType)
	periodIndexType      = class("PeriodIndex", IndexType)
	intervalIndexType    = class("IntervalIndex", IndexType)
	categoricalType      = class("Categorical", nil)
	timeArrayType        = &vm.Type{Module: "pandas.arrays", Name: "DatetimeArray", Vague: true}
)

// extensionOf is dtypeOf for a value that is no number and no str.
func extensionOf(v vm.Value) Dtype {
	if x, ok := tickOf(v); ok && x.dtype != plainDate {
		return x.dtype.stored()
	}
	if x, ok := v.(interval); ok {
		return x.dtype
	}
	if v == NaT {
		return datetimes.in(Nanoseconds)
	}
	return numpy.Object
}

// commonExtension is commonDtype for different dtypes that are not both numbers.
func commonExtension(a, b Dtype) Dtype {
	x, xCategory := a.(*category)
	y, yCategory := b.(*category)
	switch {
	case xCategory && yCategory && x.equals(y):
		return x
	case xCategory:
		return commonDtype(x.inner, b)
	case yCategory:
		return commonDtype(a, y.inner)
	}
	if d, ok := a.(temporal); ok && d.family() != periods && inFamily(b, d.family()) {
		return max(d, b.(temporal))
	}
	return numpy.Object
}

// widenedExtension converts a column that is not numeric to a dtype from commonDtype.
func widenedExtension(t *vm.Thread, c *Column, to Dtype) *Column {
	switch d := c.Dtype().(type) {
	case temporal:
		if inFamily(to, d.family()) {
			return inUnit(c, to.(temporal))
		}
	case *category:
		if other, ok := to.(*category); ok {
			return other.recoded(t, c)
		}
		values := d.column(d.inner, d.stored, c)
		if withMissing(to) != to {
			values.Expr = withoutNulls(values.Expr)
		}
		if isNumber(d.inner) && isFloat(to) {
			return NewColumn(to, engine.Cast(values.Expr, column.Float64))
		}
		return values.widened(t, to)
	}
	panic(t.Abstain("converting dtype %s to %s is not supported", c.Dtype(), to))
}

// withoutNulls abstains when it is computed, if a value is missing.
func withoutNulls(e *engine.Expr) *engine.Expr {
	return engine.Apply("without nulls", e.Type(), func(_ *arena.Region, args []column.Vector) column.Vector {
		if slices.Contains(args[0].Nulls, true) {
			arena.Must(vm.Abstainf("mixing integer categories that have missing values with other dtypes is not supported"))
		}
		return args[0]
	}, e)
}

// extensionObjects is toObjects for a temporal or a category.
func extensionObjects(t *vm.Thread, c *Column) *Column {
	switch d := c.Dtype().(type) {
	case temporal:
		return NewColumn(numpy.Object, timeObjects(t, mapTicks("objects", column.String, c, func(w *column.Writer, x tick) {
			var buffer [16]byte
			w.Text(x.appendObject(buffer[:0]))
		})))
	case *category:
		if isTemporal(d.inner) {
			return toObjects(t, d.column(d.inner, d.stored, c))
		}
		return d.column(numpy.Object, mapped(d.values(t), func(v vm.Value) column.Scalar { return encodeObject(t, v) }), c)
	}
	panic(t.Abstain("converting dtype %s to object is not supported", c.Dtype()))
}

// timeObjects puts NaT where stored objects are missing.
func timeObjects(t *vm.Thread, e *engine.Expr) *engine.Expr {
	return engine.Coalesce(e, literal(t, encodeObject(t, NaT)))
}

// storedCell is how a stored value is handed over for printing.
func storedCell(t *vm.Thread, d Dtype, s column.Scalar) render.Cell {
	if masked, ok := d.(*maskedDtype); ok && s.Null {
		return render.Cell{Kind: render.NACell}
	} else if ok {
		d = masked.of
	}
	if c, ok := d.(*category); ok && !s.Null {
		d, s = c.inner, c.stored[s.Int]
	} else if ok && isTemporal(c.inner) {
		d = c.inner
	}
	if isTemporal(d) && !inFamily(d, periods) && !s.Null {
		return render.OfInt(s.Int)
	}
	return cellOf(t, boxPlain(t, d, s))
}

// csvChunkCells is how many cells to_csv formats at a time.
const csvChunkCells = 100_000

// forCSV is a column or a level of f, as one whose values to_csv may write one by one.
func (c *Column) forCSV(t *vm.Thread, f *DataFrame) *Column {
	rows := f.Index.Rows
	if d, ok := c.Dtype().(*category); ok && (isFloat(d.inner) || isTemporal(d.inner)) {
		c = c.decoded(t, rows)
	}
	if !isTemporal(c.Dtype()) {
		return c
	}
	size := int64(max(csvChunkCells/len(f.Columns), 1))
	if count(t, rows) <= size {
		return NewColumn(Str, timesAsText(t, rows, c, nil))
	}
	return NewColumn(Str, timesAsText(t, rows, c, engine.Map2("quotient", rows.Position(), intLiteral(t, size), floorDiv)))
}

// typedClass is the class of an index that has one for its dtype, or nil. It reads nothing.
func (ix *Index) typedClass() *vm.Type {
	if ix.multi() {
		return nil
	}
	switch d := ix.Levels[0].dtype.(type) {
	case *category:
		return categoricalIndexType
	case intervalDtype:
		return intervalIndexType
	case temporal:
		return [...]*vm.Type{datetimeIndexType, datetimeIndexType, timedeltaIndexType, periodIndexType}[d>>3]
	}
	return nil
}

// quotedTimes fetches temporal values as the text that a repr quotes.
func quotedTimes(t *vm.Thread, rows *engine.Rows, c *Column, wholeDays bool) func(render.Window) render.Column {
	text := timesAsText(t, rows, c, nil)
	if !wholeDays {
		text = mapTicks("text alone", column.String, c, func(w *column.Writer, x tick) {
			alone, err := x.appendText(nil, render.Alone)
			arena.Must(err)
			w.Text(alone)
		})
	}
	values := NewColumn(Str, engine.Coalesce(text, literal(t, column.OfText("NaT"))))
	return func(w render.Window) render.Column { return fetch(t, rows, w, values)[0] }
}

func allWholeDays(t *vm.Thread, rows *engine.Rows, c *Column) bool {
	d := c.Dtype().(temporal)
	return d.family() == periods || !anyTrue(t, rows, mapTicks("time of day", column.Bool, c, func(w *column.Writer, x tick) { w.Bool(x.n%d.unit().perDay() != 0) }))
}

func (ix *Index) typedRepr(t *vm.Thread, class *vm.Type) string {
	level, last := ix.Levels[0], ""
	cells := func(w render.Window) render.Column { return fetch(t, ix.Rows, w, level)[0] }
	if class == timedeltaIndexType && anyTrue(t, ix.Rows, level.missing()) {
		t.Abstain("printing a TimedeltaIndex with NaT is not supported")
	}
	if class != intervalIndexType {
		cells = quotedTimes(t, ix.Rows, level, allWholeDays(t, ix.Rows, level))
	}
	if class == datetimeIndexType || class == timedeltaIndexType {
		if last = ", freq=None"; ix.frequency(t) != "" {
			last = ", freq='" + ix.frequency(t) + "'"
		}
	}
	return shown(t)(displayOf(t).TypedIndexRepr(class.Name, level.Dtype().String(), cellOf(t, ix.Names[0]), last, count(t, ix.Rows), cells))
}

func (a *stringArray) typedRepr(t *vm.Thread) string {
	n := int64(a.Len(t))
	d, ok := a.Values.Dtype().(temporal)
	switch {
	case !ok:
		return shown(t)(displayOf(t).CategoricalRepr(n, func(w render.Window) render.Column { return fetch(t, a.rows(), w, a.Values)[0] }))
	case d.family() == timedeltas:
		t.AbstainHint("print its tolist()", "printing an array of timedeltas is not supported")
	case d.family() == periods:
		return shown(t)(displayOf(t).ArrayRepr("PeriodArray", d.String(), n, quotedTimes(t, a.rows(), a.Values, false)))
	}
	return shown(t)(displayOf(t).ArrayRepr("DatetimeArray", d.String(), n, quotedTimes(t, a.rows(), a.Values, false)))
}

// frequency is freqstr, or "" for an index that has none.
func (ix *Index) frequency(t *vm.Thread) string {
	switch {
	case ix.typedClass() == periodIndexType:
		return ix.Levels[0].Dtype().(temporal).frequency()
	case ix.freq == nil:
		return ""
	}
	return ix.freq(t)
}

func unknownFrequency(t *vm.Thread) string {
	panic(t.AbstainHint("print it as a frame, with to_frame()", "the frequency that pandas would show for these dates is not known"))
}

// freqOn is the freq of rows selected from ix. A run keeps it, and uneven picks lose it.
func (ix *Index) freqOn(rows *engine.Rows) func(*vm.Thread) string {
	if ix.freq == nil {
		return nil
	}
	return func(t *vm.Thread) string {
		freq := ix.freq(t)
		r, even := progression(t, rows, ints(ix.Rows.Position()), 1)
		if !even || freq == "" {
			return ""
		}
		if r.Step != 1 { // a mask loses it, and positions multiply it
			unknownFrequency(t)
		}
		return freq
	}
}
