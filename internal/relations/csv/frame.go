package csv

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func appendMixed(to []byte, value column.Scalar) []byte {
	switch value.Type {
	case column.Bool:
		return pandas.AppendObjectBool(to, value.Bool)
	case column.Int64:
		return pandas.AppendObjectInt(to, value.Int)
	case column.Float64:
		return pandas.AppendObjectFloat(to, value.Float)
	default:
		return pandas.AppendObjectStr(to, []byte(value.Text))
	}
}

func dtypeOf(kind csv.Kind) pandas.Dtype {
	switch kind {
	case csv.Int:
		return numpy.Int64
	case csv.Uint:
		return numpy.Uint64
	case csv.Float:
		return numpy.Float64
	case csv.Bool:
		return numpy.Bool
	case csv.Text:
		return pandas.Str
	default:
		return numpy.Object
	}
}

// frame returns the lazy frame of a read.
func (r *read) frame(t *vm.Thread) vm.Value {
	if r.empty() {
		r.checkEmpty(t)
	}
	rows, exprs := t.Engine().Source(&guarded{r.table, r}, len(r.fields), r.likely(t.Program().Source))
	var labels []vm.Value
	var columns []*pandas.Column
	names, levels := make([]vm.Value, len(r.index)), make([]*pandas.Column, len(r.index))
	for i, f := range r.fields {
		c := r.convert(t, rows, i, pandas.LazyColumn(exprs[i], func() pandas.Dtype { return r.dtype(t, i) }))
		level := slices.Index(r.index, i)
		if level < 0 {
			labels, columns = append(labels, f.value()), append(columns, c)
			continue
		}
		r.checkLevel(t, i, c)
		if names[level], levels[level] = f.value(), c; f.unnamed || r.leading > 0 {
			names[level] = vm.None
		}
	}
	if len(levels) == 1 && r.schema.Exact && r.schema.Account.Rows == 2 && r.schema.Kinds[r.index[0]] == csv.Int {
		r.checkRange(t, rows, exprs[r.index[0]])
	}
	if len(levels) == 0 {
		return pandas.NewFrame(rows, labels, columns)
	}
	return pandas.NewIndexedFrame(rows, names, levels, labels, columns)
}

// dtype is the dtype of a field as it is parsed. A guess from nothing but gaps is
// not given out, since the program might abstain on it before any scan disproves it.
func (r *read) dtype(t *vm.Thread, i int) pandas.Dtype {
	if r.schema.Baseless[i] {
		r.doubt(t)
	}
	return dtypeOf(r.schema.Kinds[i])
}

func (r *read) empty() bool { return r.schema.Exact && r.schema.Account.Rows == 0 }

// checkEmpty abstains where pandas, which builds a frame without rows by other code, might build another.
func (r *read) checkEmpty(t *vm.Thread) {
	o := r.options
	same := r.dates == nil && r.leading == 0 && len(r.index) <= 1 && (r.index == nil || o.UseCols == nil) && (o.Rows > 0 || !o.Whole) && o.dtypesByName()
	for i, f := range r.fields {
		same = same && r.dtypes[i] != "category" && (o.Dtypes == nil || f.label == f.original)
	}
	if !same {
		t.AbstainHint("read it with fewer arguments", "no rows are read from %s, which is not supported with these arguments", r.path)
	}
}

// convert gives a column the dtype that was asked for, where that is not the one it is parsed as.
func (r *read) convert(t *vm.Thread, rows *engine.Rows, i int, c *pandas.Column) *pandas.Column {
	dtype, isDate := r.dtypes[i], slices.Contains(r.dates, i)
	if !isDate && (dtype == "" || dtype == dtypeOf(r.schema.Kinds[i]).String()) {
		return c
	}
	series := &pandas.Series{Index: pandas.NewFrame(rows, nil, nil).Index, Values: c, Name: vm.None}
	if isDate {
		return r.toDates(t, i, series)
	}
	if dtype == "category" {
		r.checkCategories(t, i, series)
	}
	return vm.CallMethod(t, series, "astype", vm.Str(dtype)).(*pandas.Series).Values
}

// toDates parses a column of text, which stays as it is if any value is not a date.
func (r *read) toDates(t *vm.Thread, i int, series *pandas.Series) *pandas.Column {
	parse := vm.Attr(t, t.Library().Module("pandas"), "to_datetime")
	failure := t.Try(func() { series = vm.Call(t, parse, series).(*pandas.Series) })
	if failure != nil && (!failure.Class.Is(vm.ValueError) || slices.Contains(r.index, i)) {
		t.AbstainHint("call pd.to_datetime with a format", "column %s of %s does not parse as dates", r.fields[i], r.path)
	}
	return series.Values
}

// checkCategories abstains unless the categories come out sorted. pandas sorts
// those of the first chunk, and appends any that later chunks add.
func (r *read) checkCategories(t *vm.Thread, i int, series *pandas.Series) {
	chunk := r.table.Layout.ChunkRows
	if r.options.Whole || r.schema.Exact && r.schema.Account.Rows <= chunk {
		return
	}
	first := vm.CallMethod(t, series, "head", vm.Int(chunk))
	if !vm.Equal(t, vm.CallMethod(t, series, "nunique"), vm.CallMethod(t, first, "nunique")) {
		t.AbstainHint("pass low_memory=False", "column %s of %s has categories that its first %d rows lack, which pandas leaves unsorted", r.fields[i], r.path, chunk)
	}
}

// checkLevel abstains where pandas, which infers the type of an index a second
// time and by other rules, might find another.
func (r *read) checkLevel(t *vm.Thread, i int, c *pandas.Column) {
	o := r.options
	same := o.Dtype == "" && o.dtypesByName() && o.MissingIn == nil && o.Missing.Floats == nil && r.dtypes[i] != "object"
	switch {
	case r.empty():
	case r.leading > 0:
		same = c.Dtype() != numpy.Object && c.Dtype() != numpy.Uint64
	case r.dtypes[i] != "" || slices.Contains(r.dates, i):
	case r.schema.Kinds[i] == csv.Text:
		c.Dtype()
		same = same && (o.Decimal == "." && !o.NoDefault && !o.NoFilter || r.startsWithWord(i))
	default:
		same = same && c.Dtype() != numpy.Object && c.Dtype() != numpy.Uint64
	}
	if !same {
		t.AbstainHint("leave out index_col=, and call set_index after reading", "the index of %s is not supported with this type or these arguments", r.path)
	}
}

// checkRange abstains on an index of two integers so large that the range pandas makes of them may overflow.
func (r *read) checkRange(t *vm.Thread, rows *engine.Rows, level *engine.Expr) {
	labels, err := rows.Collect(level)
	t.Check(err)
	if slices.ContainsFunc(labels[0], func(s column.Scalar) bool { return s.Int > 1<<61 || s.Int < -1<<61 }) {
		t.AbstainHint("read the column as text", "the index of %s is too large for the range that pandas makes of it", r.path)
	}
}

// startsWithWord reports whether a field of the first row is text by any rules.
func (r *read) startsWithWord(i int) bool {
	first, at := r.heading.first, r.fields[i].at
	return at < len(first) && strings.ContainsAny(strings.ToLower(first[at]), "bcdghjkmpqvwxz") && !slices.Contains(r.options.Missing.Words, first[at])
}
