package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func displayOf(t *vm.Thread) *render.Options {
	return vm.Local(t, (*render.Options)(nil), func() *render.Options {
		options := render.Defaults()
		return &options
	})
}

// shown passes on the text of the render package, and abstains on what that refuses.
func shown(t *vm.Thread) func(string, error) string {
	return func(text string, err error) string {
		if err != nil {
			t.Abstain("%v", err)
		}
		return text
	}
}

func displayDtype(t *vm.Thread, d Dtype) render.Dtype {
	kind := render.Object
	switch e, isExtension := d.(Extension); {
	case isMasked(d):
		kind = render.Extension
	case isExtension:
		return e.Display(t)
	case d == numpy.Bool:
		kind = render.Bool
	case isInteger(d):
		kind = render.Int
	case isFloat(d):
		kind = render.Float
	}
	return render.Dtype{Kind: kind, Name: d.String()}
}

func cellOf(t *vm.Thread, v vm.Value) render.Cell {
	collection := func(kind render.CellKind) render.Cell {
		t.Descend()
		defer t.Ascend()
		return render.Cell{Kind: kind, Items: mapped(vm.Collect(t, v), func(item vm.Value) render.Cell { return cellOf(t, item) })}
	}
	switch x := numpy.Item(v).(type) {
	case vm.Bool:
		return render.OfBool(bool(x))
	case vm.Int:
		return render.OfInt(int64(x))
	case vm.Float:
		return render.OfFloat(float64(x))
	case vm.Str:
		return render.OfStr(string(x))
	case *vm.BigInt:
		if x.Big().IsUint64() {
			return render.Cell{Kind: render.UintCell, Int: int64(x.Big().Uint64())}
		}
	case vm.Tuple:
		return collection(render.TupleCell)
	case *vm.List:
		return collection(render.ListCell)
	case natType:
		return render.Cell{Kind: render.NaTCell}
	case Dtype, tick, interval:
	default:
		if _, isTime := tickOf(v); isTime || v.Type() == datetime.TimeType {
			break
		}
		if v != vm.None {
			t.Abstain("printing a %s in a Series or frame is not supported", v.Type())
		}
		return render.Cell{}
	}
	return render.Cell{Kind: render.OtherCell, Text: vm.ToStr(t, v)}
}

// cellBytes is about what one printed cell takes on the heap, from its fetching to its text.
const cellBytes = 256

// fetch reads the rows that will be shown.
func fetch(t *vm.Thread, rows *engine.Rows, w render.Window, columns ...*Column) []render.Column {
	t.Reserve(mem.Bytes(w.Head+w.Tail) * mem.Bytes(len(columns)) * cellBytes)
	n := count(t, rows)
	parts := []*engine.Rows{rows}
	if w.Head < n {
		parts = []*engine.Rows{rows.Slice(0, w.Head), rows.Slice(n-w.Tail, n)}
	}
	columns = mapped(columns, func(c *Column) *Column { return NewColumn(c.shownDtype(), c.Expr) })
	dtypes := mapped(columns, (*Column).Dtype)
	out := mapped(dtypes, func(d Dtype) render.Column { return render.Column{Dtype: displayDtype(t, d)} })
	for _, part := range parts {
		for i, values := range collect(t, part, columns...) {
			out[i].Cells = append(out[i].Cells, mapped(values, func(s column.Scalar) render.Cell { return storedCell(t, dtypes[i], s) })...)
		}
	}
	for i, d := range dtypes {
		refitIntervals(t, d, out[i].Cells)
	}
	return out
}

// fetch reads the labels that will be shown, and some columns beside them.
func (ix *Index) fetch(t *vm.Thread, w render.Window, columns ...*Column) (labels render.Index, _ []render.Column) {
	fetched := fetch(t, ix.Rows, w, slices.Concat(ix.Levels, columns)...)
	for i, name := range ix.Names {
		labels.Levels = append(labels.Levels, render.Level{Name: cellOf(t, name), Column: fetched[i]})
		for _, cell := range fetched[i].Cells {
			if missing := cell.Kind == render.NoneCell || cell.Kind == render.NaTCell || isMissing(vm.Float(cell.Float)); missing && ix.multi() && !ix.grouped {
				t.Abstain("printing a MultiIndex with missing labels is not supported")
			}
		}
	}
	// Finding out costs a pass, and it only shows in how negative labels are aligned.
	if ix.labels != nil || slices.ContainsFunc(fetched[0].Cells, func(c render.Cell) bool { return c.Int < 0 }) {
		_, labels.Range = ix.Range(t)
	}
	return labels, fetched[len(ix.Levels):]
}

func (s *Series) printable(t *vm.Thread) render.Series {
	return render.Series{Name: cellOf(t, s.Name), Len: int64(s.Len(t)), Fetch: func(w render.Window) (render.Index, render.Column) {
		labels, values := s.Index.fetch(t, w, s.Values)
		labels.Freq = s.Index.frequency(t)
		return labels, values[0]
	}}
}

func (f *DataFrame) printable(t *vm.Thread) render.Frame {
	labels, _ := f.Labels.Index(t).fetch(t, render.Window{Head: int64(len(f.Columns))})
	return render.Frame{Len: int64(f.Len(t)), Columns: labels, Fetch: func(w render.Window, columns []int) (render.Index, []render.Column) {
		return f.Index.fetch(t, w, picked(f.Columns, columns)...)
	}}
}

// Repr implements vm.Reprer.
func (s *Series) Repr(t *vm.Thread) string { return shown(t)(displayOf(t).SeriesRepr(s.printable(t))) }

// Repr implements vm.Reprer.
func (f *DataFrame) Repr(t *vm.Thread) string {
	return shown(t)(displayOf(t).FrameRepr(f.printable(t)))
}

// Repr implements vm.Reprer.
func (ix *Index) Repr(t *vm.Thread) string {
	if r, ok := ix.Range(t); ok {
		return shown(t)(displayOf(t).RangeRepr(r.Start, r.Stop, r.Step, cellOf(t, ix.Names[0])))
	}
	if class := ix.typedClass(); class != nil && class != categoricalIndexType {
		return ix.typedRepr(t, class)
	}
	return shown(t)(displayOf(t).IndexRepr(count(t, ix.Rows), func(w render.Window) render.Index {
		labels, _ := ix.fetch(t, w)
		return labels
	}))
}

func formatTable(t *vm.Thread, x table, spec string) string {
	if spec != "" {
		t.Raise(vm.TypeError, "unsupported format string passed to %s.__format__", x.Type().Name)
	}
	return vm.Repr(t, x)
}

// Format implements vm.Formatter.
func (s *Series) Format(t *vm.Thread, spec string) string { return formatTable(t, s, spec) }

// Format implements vm.Formatter.
func (f *DataFrame) Format(t *vm.Thread, spec string) string { return formatTable(t, f, spec) }

// floatFormat reads a function or a % format for floats. It is nil if there is none.
func (c call) floatFormat(name string) func(float64) string {
	v := c.arg(name)
	if v == nil {
		return nil
	}
	format, isText := v.(vm.Str)
	return func(x float64) string {
		if isText {
			return vm.Percent(c.t, string(format), vm.Float(x))
		}
		text, ok := vm.Call(c.t, v, numpy.NewFloat64(x)).(vm.Str)
		if !ok {
			c.unsupported(name)
		}
		return string(text)
	}
}

// limit reads a positive number, or None for no limit.
func (c call) limit(name string, fallback int) int {
	if c.raw(name) == nil {
		return fallback
	} else if c.raw(name) == vm.None {
		return render.Unlimited
	}
	n := c.integer(name, 0)
	if n < 1 {
		c.unsupported(name)
	}
	return n
}

func toString(c call, x table) vm.Value {
	t, l := c.t, render.DefaultLayout()
	l.Index, l.Header, l.NaRep = c.flag("index", l.Index), c.flag("header", l.Header), c.text("na_rep", l.NaRep)
	l.Name, l.Length, l.Dtype = c.flag("name", l.Name), c.flag("length", l.Length), c.flag("dtype", l.Dtype)
	l.FloatFormat, l.MaxRows = c.floatFormat("float_format"), c.limit("max_rows", l.MaxRows)
	f, isFrame := x.(*DataFrame)
	if !isFrame {
		return vm.Str(shown(t)(displayOf(t).SeriesString(x.(*Series).printable(t), l)))
	}
	if columns := c.arg("columns"); columns != nil {
		f = f.pickLabels(t, columns)
	}
	if ix := f.Index; !l.Index && !ix.multi() && ix.Names[0] == vm.None && len(f.Columns) > 0 {
		// Labels that are not shown may be costly: after reset_index they take a sort of all rows.
		unlabelled := *f
		unlabelled.Index = defaultIndex(ix.Rows)
		f = &unlabelled
	}
	return vm.Str(shown(t)(displayOf(t).FrameString(f.printable(t), l)))
}

func setOption(c call) vm.Value {
	options := displayOf(c.t)
	name := c.text("pat", "")
	limits := map[string]*int{
		"display.max_rows": &options.MaxRows, "display.max_columns": &options.MaxColumns,
		"display.width": &options.Width, "display.max_colwidth": &options.MaxColWidth,
	}
	switch {
	case limits[name] != nil:
		*limits[name] = c.limit("value", 0)
	case name == "display.precision" && c.integer("value", 0) >= 0:
		options.Precision = c.integer("value", 0)
	case name == "display.expand_frame_repr":
		options.ExpandFrameRepr = c.flag("value", true)
	case name == "display.float_format" && c.raw("value").Type() != vm.StrType:
		options.FloatFormat = c.floatFormat("value")
	default:
		c.unsupported("pat")
	}
	return vm.None
}

func (m *members) printing() {
	add(&m.series, "to_string", "*, na_rep=, float_format=, header=, index=, length=, dtype=, name=, max_rows=", vm.StrType, toString)
	add(&m.frame, "to_string", "*, columns=, header=, index=, na_rep=, float_format=, max_rows=", vm.StrType, toString)
	m.function("set_option", "pat, value, /", vm.NoneType, setOption)
}
