package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func equals(c call, x table) vm.Value {
	t := c.t
	other, ok := c.or("other", nil).(table)
	if !ok || other.Type() != x.Type() || len(other.columns()) != len(x.columns()) || !sameIndex(t, x.index(), other.index()) ||
		isFrame(x) && !sameIndex(t, toFrame(x).Labels.Index(t), toFrame(other).Labels.Index(t)) {
		return vm.False
	}
	rows := x.index().Rows
	for i, a := range x.columns() {
		b := other.columns()[i]
		if d := a.Dtype(); d == numpy.Object || isCategory(d) {
			t.Abstain("equals is not supported on dtype %s", d)
		}
		if a.Dtype() != b.Dtype() || !sameIndex(t, flatIndex(rows, a, vm.None), flatIndex(other.index().Rows, b, vm.None)) {
			return vm.False
		}
	}
	return vm.True
}

func correlateWith(c call, f *DataFrame) vm.Value {
	f = c.numericOnly(f)
	if len(f.Columns) == 0 || isEmpty(c.t, f) {
		c.t.Abstain("corrwith is not supported on an empty frame")
	}
	keep(c.t, f.Index.Rows, f.Columns)
	return seriesOf(c.t, f.Labels.Index(c.t), numpy.Float64, mapped(seriesIn(f), func(s *Series) vm.Value { return relate(c, s, "corrcoef") }), vm.None)
}

func modes(c call, f *DataFrame) vm.Value {
	if f = c.numericOnly(f); isEmpty(c.t, f) {
		c.t.Abstain("mode is not supported on an empty frame")
	}
	keep(c.t, f.Index.Rows, f.Columns)
	each := mapped(seriesIn(f), func(s *Series) *Series { return mode(c, s).(*Series) })
	longest := slices.MaxFunc(each, func(a, b *Series) int { return a.Len(c.t) - b.Len(c.t) }).Index
	return f.with(longest, mapped(each, func(s *Series) *Column {
		values, _ := s.reindexed(c.t, longest)
		return values
	}))
}

// dot multiplies as numpy does, once the labels that are summed over agree.
func dot(t *vm.Thread, x table, other vm.Value) vm.Value {
	y, ok := loaded(t, other).(table)
	inner := x.index()
	if f, ok := x.(*DataFrame); ok {
		inner = f.Labels.Index(t)
	}
	if !ok || !sameIndex(t, inner, y.index()) || !isNumber(toFrame(x).rowDtype()) || !isNumber(toFrame(y).rowDtype()) {
		t.Abstain("dot is supported between numbers whose labels are in the same order")
	}
	product := callNumpy(t, "dot", x.(numpy.ArrayLike).ToArray(t), y.(numpy.ArrayLike).ToArray(t))
	switch {
	case isFrame(x) && isFrame(y):
		return frameOfArray(t, product.(*numpy.Array), x.index(), toFrame(y).Labels)
	case isFrame(x):
		return newSeries(x.index(), sequence(t, product).byPosition(t, x.index()), vm.None)
	case isFrame(y):
		ix := toFrame(y).Labels.Index(t)
		return newSeries(ix, sequence(t, product).byPosition(t, ix), vm.None)
	}
	return product
}

// frameOfArray makes a frame from a matrix of numbers. The index and the labels may be nil.
func frameOfArray(t *vm.Thread, a *numpy.Array, ix *Index, labels *Labels) *DataFrame {
	a.MustBeNative(t, "pandas")
	if a.Ndim() == 1 {
		a = vm.CallMethod(t, a, "reshape", vm.Int(-1), vm.Int(1)).(*numpy.Array)
	}
	shape := a.Shape(t)
	if ix == nil {
		ix = defaultIndex(t.Engine().Range(shape[0]))
	}
	if labels == nil && len(shape) == 2 && shape[1] <= maxTransposed {
		labels = numberedLabels(int(shape[1]))
	}
	if len(shape) != 2 || labels == nil || !a.Dtype().IsNumeric() || shape[0] != count(t, ix.Rows) || shape[1] != int64(len(labels.Values)) {
		t.Abstain("a frame can be made from a matrix of numbers with one label for each row and column")
	}
	f := &DataFrame{Index: ix, Labels: labels}
	// The columns of a stored matrix are read where they lie.
	for i := int64(0); i < shape[1] && !a.Fortran(); i++ {
		o := a.Flat(t)
		rows, e, ok := o.Rows.Stride(o.Expr, i, shape[1], shape[0])
		if !ok {
			break
		}
		f.Columns = append(f.Columns, NewColumn(a.Dtype(), numpy.NewArray(numpy.Column(rows, a.Dtype(), e)).On(t, ix.Rows).Expr))
	}
	if len(f.Columns) > 0 {
		return f
	}
	byColumn := a.T(t).Flat(t)
	t.Check(byColumn.Rows.Keep(byColumn.Expr))
	for i := range shape[1] {
		f.Columns = append(f.Columns, NewColumn(a.Dtype(), byColumn.Expr).moved(byColumn.Rows.Slice(i*shape[0], (i+1)*shape[0]), ix.Rows))
	}
	return f
}

// frameOfSeries makes one row of each Series. They have the same labels and dtype, and without an index, names.
func frameOfSeries(t *vm.Thread, rows []vm.Value, ix *Index) *DataFrame {
	series := mapped(rows, func(v vm.Value) *Series {
		s, ok := asSeries(t, v)
		if !ok {
			t.Abstain("the rows of a new frame cannot mix Series with a %s", v.Type())
		}
		return s
	})
	first := series[0]
	if !all(series, func(s *Series) bool {
		return s.Values.Dtype() == first.Values.Dtype() && sameIndex(t, first.Index, s.Index) && vm.Equal(t, vm.Tuple(first.Index.Names), vm.Tuple(s.Index.Names)) &&
			isScalar(s.Name) && (s.Name == vm.None) == (first.Name == vm.None)
	}) || !isPlainNumber(first.Values.Dtype()) && first.Values.Dtype() != numpy.Object || ix != nil && ix.Len(t) != len(rows) {
		t.AbstainHint("use pd.concat(..., axis=1).T", "a frame can be made from Series with the same labels and dtype")
	}
	f := frameOfRows(t, vm.NewList(mapped(series, func(s *Series) vm.Value { return listOf(t, s) })...), labelsOf(t, first.Index))
	if ix == nil && first.Name != vm.None {
		ix = asIndex(t, vm.NewList(mapped(series, func(s *Series) vm.Value { return s.Name })...)).perhapsRange()
	}
	if ix != nil {
		f.Index = ix.moved(f.Index.Rows)
	}
	return f
}

// expanded is what apply gives when a function makes a Series of each row. They must all have the labels of the first.
type expanded struct {
	labels  *Labels
	dtype   Dtype
	columns []*builder
}

func (x *expanded) add(t *vm.Thread, v vm.Value) {
	s, ok := asSeries(t, v)
	if ok && x.labels == nil {
		x.labels, x.dtype = labelsOf(t, s.Index), s.Values.Dtype()
		x.columns = mapped(x.labels.Values, func(vm.Value) *builder { return newBuilder(t) })
	}
	if !ok || len(x.columns) == 0 || !vm.Equal(t, vm.Tuple(vm.Collect(t, s.Index)), vm.Tuple(x.labels.Values)) {
		t.Abstain("the function must give a Series with the same labels for every row")
	}
	if d := s.Values.Dtype(); d != x.dtype && (!isPlainNumber(d) || !isPlainNumber(x.dtype)) && d != numpy.Object && x.dtype != numpy.Object || numpyDtype(d) == 0 && d != Str {
		t.Abstain("the function gives Series of dtypes %s and %s, which is not supported", x.dtype, d)
	}
	x.dtype = commonDtype(x.dtype, s.Values.Dtype())
	for i, value := range vm.Collect(t, s) {
		x.columns[i].add(value)
	}
}

func (x *expanded) frame(ix *Index) *DataFrame {
	return &DataFrame{ix, x.labels, mapped(x.columns, func(b *builder) *Column {
		if x.dtype == numpy.Object {
			return b.inferred(ix.Rows)
		}
		return fromObjects(b.objects(ix.Rows), x.dtype)
	})}
}

func frameFromDict(c call, _ vm.Value) vm.Value {
	t := c.t
	d, ok := dictOf(c.raw("data"))
	if !ok || d.Len() == 0 {
		c.unsupported("data")
	}
	keys, values := itemsOf(d)
	if c.choice("orient", "columns", "index") == "columns" {
		if c.arg("columns") != nil {
			c.unsupported("columns")
		}
		return frameOfColumns(t, keys, values, nil)
	}
	var labels *Labels
	if c.arg("columns") != nil {
		labels = labelsOf(t, asIndex(t, c.arg("columns")))
	}
	// With dicts that differ in their keys, the order of the rows follows those keys.
	if _, nested := dictOf(values[0]); nested && (labels != nil || !all(values, func(v vm.Value) bool {
		return v.Type() == vm.DictType && vm.Len(t, v) > 0 && vm.Equal(t, listOf(t, v), listOf(t, values[0]))
	})) {
		c.unsupported("data")
	}
	f := frameOfRows(t, vm.NewList(values...), labels)
	f.Index = asIndex(t, vm.NewList(keys...)).perhapsRange().moved(f.Index.Rows)
	return f
}

func squeeze(c call, x table) vm.Value {
	t := c.t
	if f, ok := x.(*DataFrame); ok && len(f.Columns) == 1 {
		x = f.series(0)
	}
	if count(t, x.index().Rows.Slice(0, 2)) == 1 {
		return (&indexer{owner: x, positional: true}).GetItem(t, vm.Int(0))
	}
	return onRows(x, x.index())
}

func (m *members) combining() {
	m.onBoth("equals", "other", vm.BoolType, equals)
	m.onBoth("squeeze", "", nil, squeeze)
	m.onBoth("dot", "other", nil, func(c call, x table) vm.Value { return dot(c.t, x, c.raw("other")) })
	m.onFrame("corrwith", "other, *, method=, numeric_only=", SeriesType, correlateWith)
	m.onFrame("mode", "*, numeric_only=", DataFrameType, modes)
	m.onSeries("T", property, SeriesType, func(_ call, s *Series) vm.Value { return s })
	m.onSeries("combine_first", "other", SeriesType, func(c call, s *Series) vm.Value {
		other, ok := asSeries(c.t, c.raw("other"))
		if !ok || other.Values.Dtype() != s.Values.Dtype() || !sameIndex(c.t, s.Index, other.Index) {
			c.t.AbstainHint("use fillna", "combine_first is supported for Series with the same rows and dtype")
		}
		return vm.CallMethod(c.t, s, "fillna", other)
	})
	m.onSeries("autocorr", "lag=", nil, func(c call, s *Series) vm.Value {
		return vm.CallMethod(c.t, s, "corr", vm.CallMethod(c.t, s, "shift", c.or("lag", vm.Int(1))))
	})
	add(&m.frame, "from_dict", "data, orient=, *, columns=", DataFrameType, frameFromDict)
	m.frame[len(m.frame)-1].Static = true
	add(&m.frame, "from_records", "data, *, columns=", DataFrameType, frameFromRecords)
	m.frame[len(m.frame)-1].Static = true
}
