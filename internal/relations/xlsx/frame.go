package xlsx

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/csv"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// frame is one sheet of a read_excel.
type frame struct {
	table
	t      *vm.Thread
	opened *book
	name   string
	// labels, unnamed and dtypes have an entry for each field.
	labels  []vm.Value
	unnamed []bool
	dtypes  []pandas.Dtype
}

func (x *excel) frame(t *vm.Thread, tab int, o *options) vm.Value {
	until := xlsx.MaxRow
	if o.limit >= 0 {
		until = min(o.nth(max(o.header, 0)+1+o.limit), until)
	}
	f := &frame{t: t, opened: x.book, name: x.Tabs[tab].Name}
	f.table = table{classifier: classifier{x.Book, o.missing}, sheet: x.inlined(t, x.load(t, tab, false, until)), options: o, witness: x.witness}
	last, width, err := f.measure(until)
	if x.check(t, err); last == 0 {
		return vm.Call(t, pandas.DataFrameType)
	}
	f.findRows(last)
	f.findColumns(width)
	x.check(t, f.survey())
	index, dates := f.positions(o.index, "index_col"), f.positions(o.dates, "parse_dates")
	f.decide(dates)
	rows, exprs := t.Engine().Source(&f.table, len(f.fields), nil)

	var labels []vm.Value
	var columns []*pandas.Column
	names, levels := make([]vm.Value, len(index)), make([]*pandas.Column, len(index))
	for i, label := range f.labels {
		c, level := f.column(rows, exprs[i], i, slices.Contains(dates, i)), slices.Index(index, i)
		if level < 0 {
			labels, columns = append(labels, label), append(columns, c)
			continue
		}
		if f.dtypes[i] != nil || o.indexList && f.fields[i].filled < f.count {
			f.abstain("an index that has gaps or a dtype")
		}
		if names[level], levels[level] = label, c; f.unnamed[i] {
			names[level] = vm.None
		}
	}
	if len(index) > 0 {
		return pandas.NewIndexedFrame(rows, names, levels, labels, columns)
	}
	return pandas.NewFrame(rows, labels, columns)
}

func (f *frame) abstain(what string) {
	f.t.Abstain("read_excel() of sheet %q of %s is not supported with %s", f.name, f.opened.path, what)
}

func (f *frame) findRows(last int) {
	o := f.options
	if o.nth(max(o.header, 0)+1) > last {
		f.abstain("a header or skiprows= past its last row")
	}
	f.first, f.last = o.nth(o.header+2), last
	if o.limit >= 0 {
		// pandas counts the rows that it skips here against the limit, or some of them.
		if f.last = min(last, o.nth(o.header+1+o.limit)); len(o.skips) > 0 && o.skips[len(o.skips)-1] > f.first {
			f.abstain("nrows= and a skiprows= that names rows after the first")
		}
	}
	for dropped := 0; dropped < o.footer && f.last >= f.first; f.last-- {
		if !o.skip(f.last) {
			dropped++
		}
	}
	for row := f.first; row <= f.last; row++ {
		if !o.skip(row) {
			f.count++
		}
	}
	if f.count == 0 && (o.index != nil || o.dates != nil || o.dtype != nil || o.header < 0) {
		f.abstain("these arguments, since it has no rows")
	}
}

// header reads the labels of all columns.
func (f *frame) header(width int) (labels []vm.Value, unnamed []bool) {
	labels, unnamed = make([]vm.Value, width), make([]bool, width)
	number := 1
	if f.options.header >= 0 {
		number = f.options.nth(f.options.header + 1)
	}
	row, err := f.sheet.Row(number)
	f.opened.check(f.t, err)
	// A label that is not text goes by a spelling that no text has, in case it repeats.
	const mark = "\x00"
	texts := make([]string, width)
	for c := new(xlsx.Cell); row.Next(c) && c.Column <= width; {
		text, isText := f.book.TextOf(c)
		if strings.HasPrefix(string(text), "\ufeff") {
			f.abstain("a byte order mark in a cell")
		}
		if texts[c.Column-1] = string(text); !isText && f.options.header >= 0 {
			texts[c.Column-1] = ""
			if c.Kind != xlsx.Blank {
				labels[c.Column-1] = f.label(c)
				texts[c.Column-1] = mark + vm.ToStr(f.t, labels[c.Column-1])
			}
		}
	}
	for i, name := range csv.HeaderNames(texts) {
		if unnamed[i] = texts[i] == ""; f.options.header < 0 {
			labels[i], unnamed[i] = vm.Int(i), false
		} else if labels[i] == nil || name != texts[i] {
			labels[i] = vm.Str(strings.TrimPrefix(name, mark))
		}
	}
	return labels, unnamed
}

func (f *frame) label(c *xlsx.Cell) vm.Value {
	if c.Kind == xlsx.Bool || c.Kind == xlsx.Failure {
		f.abstain("TRUE, FALSE or an error in its header")
	}
	if whole := c.Kind == xlsx.Float && c.Float() == float64(int64(c.Float())); whole {
		return vm.FloatToInt(f.t, c.Float())
	}
	return f.opened.value(f.t, c)
}

func (f *frame) findColumns(width int) {
	o := f.options
	labels, unnamed := f.header(width)
	if len(o.names) == width {
		labels, unnamed = o.names, make([]bool, width)
	}
	f.labels = labels
	used := f.positions(o.use, "usecols")
	f.labels = nil
	for i, label := range labels {
		if o.use == nil || slices.Contains(used, i) {
			f.fields, f.labels, f.unnamed = append(f.fields, field{column: i + 1}), append(f.labels, label), append(f.unnamed, unnamed[i])
		}
	}
	if o.names != nil && len(o.names) != width {
		if len(o.names) != len(f.fields) || o.use[0].Type() != vm.IntType {
			f.abstain("names= that are not one for each column")
		}
		f.labels, f.unnamed = o.names, make([]bool, len(o.names))
	}
	if vm.NewSet(f.t, vm.Tuple(f.labels)).Len() != len(f.labels) {
		f.abstain("two columns of one name")
	}
}

// positions finds names or positions among the labels.
func (f *frame) positions(wanted []vm.Value, argument string) (found []int) {
	for _, v := range wanted {
		i := slices.IndexFunc(f.labels, func(label vm.Value) bool { return label == v })
		if n, isPosition := v.(vm.Int); isPosition && (i < 0 || argument != "parse_dates") {
			i = int(min(n, xlsx.MaxColumn))
		} else if i < 0 && argument == "usecols" {
			f.t.RaiseInexact(vm.ValueError, "Usecols do not match columns, columns expected but not found: [%s] (sheet: %s)", vm.Repr(f.t, v), f.name)
		}
		if i < 0 || i >= len(f.labels) || slices.Contains(found, i) {
			f.abstain(argument + "=" + vm.Repr(f.t, v) + ", which is not a column or is repeated")
		}
		found = append(found, i)
	}
	return found
}

// category stands for dtype="category", whose categories are not known yet.
const category = numpy.Dtype(0)

// declared is the dtype= of a field, or nil.
func (f *frame) declared(i int) pandas.Dtype {
	v := f.options.dtype
	if each, ok := v.(*vm.Dict); ok {
		for key := range each.All() {
			// A repeated name takes the dtype of the first.
			if name, isText := key.(vm.Str); !isText || strings.HasPrefix(vm.ToStr(f.t, f.labels[i]), string(name)+".") {
				f.abstain("a dtype= for a position or a repeated name")
			}
		}
		v = each.Get(f.t, f.labels[i])
	}
	if v == nil {
		return nil
	}
	if v == vm.Str("category") {
		return category
	}
	d, ok := pandas.ParseDtype(v)
	if !ok {
		f.abstain("dtype=" + vm.Repr(f.t, v))
	}
	return d
}

// maxObjects bounds the distinct times of day, and the like, that a sheet's object columns hold on the heap.
const maxObjects = 1 << 17

// decide gives each field its form.
func (f *frame) decide(dates []int) {
	needsObjects := false
	for i := range f.fields {
		c, d := &f.fields[i], f.declared(i)
		if c.categorical = d == category; c.categorical {
			d = pandas.Str
		}
		f.dtypes, c.form = append(f.dtypes, d), infer(c.all, c.first)
		number, _ := d.(numpy.Dtype)
		switch parse := slices.Contains(dates, i); {
		case f.count == 0:
			c.form = asObjects
		case parse && d == nil && c.form == asDateTimes && c.all&isFractional == 0:
		case (parse && d == nil || !parse && d == pandas.Str) && c.all.only(anyText) && (!parse || c.form == asText):
			c.form = asText
		case parse, c.categorical:
			c.form = refused
		case d == pandas.Str, d == numpy.Object:
			c.form = unconverted(c.all)
		case d == nil, number.IsFloat() && (c.form == asInts || c.form == asFloats), number.IsInteger() && c.form == asInts, number == numpy.Bool && c.form == asBools:
		default:
			c.form = refused
		}
		needsObjects = needsObjects || c.form == asObjects && c.all&(isOther|isDuration) != 0
	}
	if needsObjects {
		f.objects = map[objectKey][]byte{}
		f.opened.check(f.t, f.cells(f.makeObject))
	}
}

func (f *frame) makeObject(of *field, _ int, c *xlsx.Cell) {
	key := objectKey{c.Kind, c.Number}
	if of.form != asObjects || c.Kind != xlsx.Date && c.Kind != xlsx.Time && c.Kind != xlsx.Duration || f.objects[key] != nil {
		return
	}
	if f.t.Tick(); len(f.objects) == maxObjects {
		of.form = refused
		return
	}
	f.objects[key] = pandas.EncodeObject(f.t, f.opened.value(f.t, c))
}

func (f *frame) column(rows *engine.Rows, e *engine.Expr, i int, parse bool) *pandas.Column {
	var stored pandas.Dtype
	switch f.fields[i].form {
	case refused:
		return pandas.RefusedColumn(f.t, rows, relations.Unsupported("leave it out with usecols=, or convert it after reading",
			"column %s of sheet %q of %s is not supported with its values or its dtype=", vm.Repr(f.t, f.labels[i]), f.name, f.opened.path))
	case asText:
		stored = pandas.Str
	case asDateTimes:
		stored = pandas.Datetime(pandas.Microseconds)
	case asDurations:
		stored = pandas.Timedelta(pandas.Microseconds)
	default:
		stored = map[column.Type]numpy.Dtype{column.Int64: numpy.Int64, column.Float64: numpy.Float64, column.Bool: numpy.Bool, column.String: numpy.Object}[f.Type(i)]
	}
	c := pandas.LazyColumn(e, func() pandas.Dtype { return stored })
	switch d := f.dtypes[i]; {
	case f.fields[i].categorical:
		return pandas.Categorize(f.t, rows, c, 0)
	case parse && stored == pandas.Str:
		return pandas.ParseDates(f.t, rows, c, "", false)
	case d != nil && d != stored:
		series := &pandas.Series{Index: pandas.NewFrame(rows, nil, nil).Index, Values: c, Name: vm.None}
		return vm.CallMethod(f.t, series, "astype", d).(*pandas.Series).Values
	}
	return c
}
