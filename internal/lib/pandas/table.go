package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Series is a column with an index. Take one from a vm.Value by asSeries.
type Series struct {
	Index  *Index
	Values *Column
	Name   vm.Value

	// record stands in for Index and Values in a frame's row, until more than
	// a value by its label is asked of it. Loops over rows rarely do.
	record *record
}

// record is one row of a frame, with its values as indexing gives them.
type record struct {
	labels *Labels
	dtype  Dtype
	values []vm.Value
}

// DataFrame is labelled columns with an index. A change replaces its fields and
// never alters what they point to, which is all that copy-on-write needs.
type DataFrame struct {
	Index   *Index
	Labels  *Labels
	Columns []*Column
}

// table is what a Series and a frame have in common, so that their shared methods are written once.
type table interface {
	vm.Value
	index() *Index
	columns() []*Column
	// with returns a new object of the same class and labels.
	with(ix *Index, columns []*Column) table
	// become is how a method works in place.
	become(other table)
}

// NewFrame returns a frame of rows, numbered from 0, with one label for each column.
func NewFrame(rows *engine.Rows, labels []vm.Value, columns []*Column) *DataFrame {
	return &DataFrame{defaultIndex(rows), newLabels(labels...), columns}
}

// NewIndexedFrame is NewFrame with an index of one or more levels, whose names may be None.
func NewIndexedFrame(rows *engine.Rows, names []vm.Value, levels []*Column, labels []vm.Value, columns []*Column) *DataFrame {
	return &DataFrame{(&Index{Rows: rows, Levels: levels, Names: names}).compacted(), newLabels(labels...), columns}
}

func newSeries(ix *Index, values *Column, name vm.Value) *Series {
	return &Series{Index: ix, Values: values, Name: name}
}

// seriesOf makes a Series from one value for each label. A nil dtype is inferred.
func seriesOf(t *vm.Thread, ix *Index, d Dtype, values []vm.Value, name vm.Value) *Series {
	return newSeries(ix, columnOf(t, ix.Rows, d, values), name)
}

// Type implements vm.Value.
func (*Series) Type() *vm.Type { return SeriesType }

// Type implements vm.Value.
func (*DataFrame) Type() *vm.Type { return DataFrameType }

// Type implements vm.Value.
func (ix *Index) Type() *vm.Type {
	switch {
	case ix.multi():
		return multiIndexType
	case ix.typedClass() != nil:
		return ix.typedClass()
	case ix.span != nil:
		return maybeRangeType
	}
	return IndexType
}

func (s *Series) load(t *vm.Thread) *Series {
	if r := s.record; r != nil {
		*s = *seriesOf(t, r.labels.Index(t), r.dtype, r.values, s.Name)
	}
	return s
}

// loaded makes v ready for use, if it is a Series.
func loaded(t *vm.Thread, v vm.Value) vm.Value {
	if s, ok := v.(*Series); ok {
		s.load(t)
	}
	return v
}

func asSeries(t *vm.Thread, v vm.Value) (*Series, bool) {
	s, ok := loaded(t, v).(*Series)
	return s, ok
}

func (s *Series) index() *Index      { return s.Index }
func (s *Series) columns() []*Column { return []*Column{s.Values} }
func (s *Series) become(other table) { *s = *other.(*Series) }
func (s *Series) rows() *engine.Rows { return s.Index.Rows }

func (s *Series) with(ix *Index, columns []*Column) table { return newSeries(ix, columns[0], s.Name) }

func (s *Series) withValues(values *Column) *Series { return newSeries(s.Index, values, s.Name) }

func (f *DataFrame) index() *Index      { return f.Index }
func (f *DataFrame) columns() []*Column { return f.Columns }
func (f *DataFrame) become(other table) { *f = *other.(*DataFrame) }

func (f *DataFrame) with(ix *Index, columns []*Column) table {
	return &DataFrame{ix, f.Labels, columns}
}

func (f *DataFrame) series(i int) *Series {
	return newSeries(f.Index, f.Columns[i], f.Labels.Values[i])
}

func (f *DataFrame) pick(t *vm.Thread, positions []int) *DataFrame {
	return &DataFrame{f.Index, f.Labels.pick(t, positions), picked(f.Columns, positions)}
}

// pickDtypes keeps the columns whose dtype passes a test.
func (f *DataFrame) pickDtypes(t *vm.Thread, test func(Dtype) bool) *DataFrame {
	return f.pick(t, positionsWhere(len(f.Columns), func(i int) bool { return test(f.Columns[i].Dtype()) }))
}

func (f *DataFrame) without(t *vm.Thread, positions []int) *DataFrame {
	return f.pick(t, positionsWhere(len(f.Columns), func(i int) bool { return !slices.Contains(positions, i) }))
}

func (f *DataFrame) insert(t *vm.Thread, position int, label vm.Value, c *Column) {
	f.Labels = f.Labels.inserted(t, position, label)
	f.Columns = slices.Insert(slices.Clone(f.Columns), position, c)
}

func (f *DataFrame) replace(position int, c *Column) {
	f.Columns = slices.Clone(f.Columns)
	f.Columns[position] = c
}

// rowDtype is the dtype of a row taken across all columns.
func (f *DataFrame) rowDtype() Dtype {
	if len(f.Columns) == 0 {
		return numpy.Float64
	}
	d := f.Columns[0].Dtype()
	for _, c := range f.Columns[1:] {
		d = commonDtype(d, c.Dtype())
	}
	return d
}

// row makes a Series of one row's values, which become numpy scalars of a numeric dtype.
func (f *DataFrame) row(t *vm.Thread, d Dtype, values []vm.Value, name vm.Value) *Series {
	if slices.ContainsFunc(f.Columns, func(c *Column) bool { return c.dtype == calendarDtype{} }) {
		refuseCalendar(t, "taking a row", calendarDtype{})
	}
	if isNumeric(d) {
		for i, v := range values {
			o, _ := numpy.Constant(v)
			values[i] = numpy.Cast(t, o, numpyDtype(d)).Value()
		}
	}
	return &Series{Name: name, record: &record{f.Labels, d, values}}
}

// onRows is x with another index over the same rows, or over rows derived from them.
func onRows(x table, ix *Index) table { return x.with(ix, x.columns()) }

// mapColumns is x with f applied to each column.
func mapColumns(x table, f func(*Column) *Column) table {
	return x.with(x.index(), mapped(x.columns(), f))
}

// seriesIn lists the columns of x as Series.
func seriesIn(x table) []*Series {
	f, ok := x.(*DataFrame)
	if !ok {
		return []*Series{x.(*Series)}
	}
	all := make([]*Series, len(f.Columns))
	for i := range all {
		all[i] = f.series(i)
	}
	return all
}
