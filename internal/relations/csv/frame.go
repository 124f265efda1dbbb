package csv

import (
	"math/big"
	"slices"
	"strings"
	"sync/atomic"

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
		if value.Text == "" {
			return pandas.AppendObjectInt(to, value.Int)
		}
		huge, _ := new(big.Int).SetString(value.Text, 10)
		return pandas.AppendObjectBig(to, huge)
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

// scanned is a table as the engine has it, which asks for the type of a column once something is built on it.
type scanned struct {
	column.Source
	rows  *engine.Rows
	exprs []*engine.Expr
	typed []atomic.Bool
}

func (s *scanned) Type(i int) column.Type {
	s.typed[i].Store(true)
	return s.Source.Type(i)
}

func (s *scanned) inUse() (used []*engine.Expr) {
	for i, e := range s.exprs {
		if s.typed[i].Load() {
			used = append(used, e)
		}
	}
	return used
}

// frame returns the lazy frame of a read.
func (r *read) frame(t *vm.Thread) vm.Value {
	if r.empty() {
		r.checkEmpty(t)
	}
	r.scanned = &scanned{Source: &guarded{r.table, r.file, r.fail}, typed: make([]atomic.Bool, len(r.fields))}
	rows, exprs := t.Engine().Source(r.scanned, len(r.fields), r.likely(t.Program().Source))
	r.scanned.rows, r.scanned.exprs = rows, exprs
	var labels []vm.Value
	var columns []*pandas.Column
	names, levels := make([]vm.Value, len(r.index)), make([]*pandas.Column, len(r.index))
	for i, f := range r.fields {
		c := r.convert(t, rows, i, pandas.LazyColumn(exprs[i], func() pandas.Dtype { return r.dtype(t, i) }).Parsed(rows))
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
	same := r.leading == 0 && len(r.index) <= 1 && (r.index == nil || o.UseCols == nil) && (o.Rows > 0 || !o.Whole) && o.dtypesByName() && !slices.Contains(r.dtypes, dates)
	for _, f := range r.fields {
		same = same && (o.Dtypes == nil || f.label == f.original)
	}
	if !same {
		t.AbstainHint("read it with fewer arguments", "no rows are read from %s, which is not supported with these arguments", r.path)
	}
}

// convert gives a column the dtype that was asked for, where that is not the one it is parsed as.
func (r *read) convert(t *vm.Thread, rows *engine.Rows, i int, c *pandas.Column) *pandas.Column {
	dtype := r.dtypes[i]
	if dtype == "" || dtype == dtypeOf(r.schema.Kinds[i]).String() {
		return c
	}
	switch dtype {
	case category:
		return pandas.Categorize(t, rows, c, r.table.Layout.ChunkRows)
	case dates:
		return pandas.ParseDates(t, rows, c, r.options.DateFormat, r.options.DayFirst)
	}
	series := &pandas.Series{Index: pandas.NewFrame(rows, nil, nil).Index, Values: c, Name: vm.None}
	return vm.CallMethod(t, series, "astype", vm.Str(dtype)).(*pandas.Series).Values
}

// checkLevel abstains where pandas, which infers the type of an index a second
// time and by other rules, might find another.
func (r *read) checkLevel(t *vm.Thread, i int, c *pandas.Column) {
	o := r.options
	same := o.Dtype == "" && o.dtypesByName() && o.MissingIn == nil && o.Missing.Floats == nil && r.dtypes[i] != "object"
	switch {
	case r.dtypes[i] == dates || r.dtypes[i] == category:
		same = r.dtypes[i] == dates && c.Dtype().Physical() == column.Int64 && o.MissingIn == nil
	case r.empty():
	case r.leading > 0:
		same = c.Dtype() != numpy.Object && c.Dtype() != numpy.Uint64
	case r.dtypes[i] != "":
	case r.schema.Kinds[i] == csv.Text:
		c.Dtype()
		same = same && (o.Decimal == "." && !o.NoDefault && !o.NoFilter && !r.schema.ByChunk(i) || r.startsWithWord(i))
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
