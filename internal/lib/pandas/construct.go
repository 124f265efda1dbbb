package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func numbered(rows *engine.Rows, values *Column) *Series {
	return newSeries(defaultIndex(rows), values, vm.None)
}

// sequence is pandas.Series(v) for a collection of one dimension. It copies no column.
func sequence(t *vm.Thread, v vm.Value) *Series {
	switch v := loaded(t, v).(type) {
	case *Series:
		return v
	case *stringArray:
		return numbered(v.rows(), v.Values)
	case *Index:
		return newSeries(defaultIndex(v.Rows), v.level(t), v.Names[0])
	case vm.Range:
		rows := t.Engine().Range(int64(v.Len()))
		return numbered(rows, ints(engine.Add(intLiteral(t, v.Start), engine.Multiply(rows.Position(), intLiteral(t, v.Step)))))
	case *numpy.Array:
		return fromArray(t, v)
	case *vm.List, vm.Tuple, *vm.DictView:
		return fromValues(t, v)
	}
	panic(t.Abstain("a %s is not supported as the values of a column", v.Type()))
}

func fromValues(t *vm.Thread, iterable vm.Value) *Series {
	b := newBuilder(t)
	defer b.values.Discard()
	for v := range vm.Iterate(t, iterable) {
		b.add(v)
	}
	rows := t.Engine().Range(b.values.Len())
	return numbered(rows, b.inferred(rows))
}

// asIndex is pandas.Index(v).
func asIndex(t *vm.Thread, v vm.Value) *Index {
	if ix, ok := v.(*Index); ok {
		return ix.clone()
	}
	s := sequence(t, v)
	if s.Values.Dtype() == numpy.Object && kindsIn(t, s.rows(), s.Values)&kindOther != 0 {
		t.Abstain("labels that are tuples or other objects are not supported")
	}
	ix := flatIndex(s.rows(), s.Values, s.Name)
	if r, ok := v.(vm.Range); ok {
		ix.span = func(*vm.Thread) (vm.Range, bool) { return r, true }
	}
	return ix
}

func keysIndex(t *vm.Thread, keys []vm.Value) *Index {
	if len(keys) == 0 {
		return defaultIndex(t.Engine().Range(0))
	}
	return asIndex(t, vm.NewList(keys...)).compacted()
}

func newSeriesFrom(c call, _ vm.Value) vm.Value {
	t, data := c.t, c.arg("data")
	var ix *Index
	if c.arg("index") != nil {
		ix = asIndex(t, c.arg("index"))
	}
	var s *Series
	switch d, isDict := dictOf(c.or("data", vm.None)); {
	case data == nil && ix == nil:
		s = fromValues(t, vm.Tuple{})
	case data == nil:
		c.unsupported("data")
	case isDict:
		keys, values := itemsOf(d)
		s = seriesOf(t, keysIndex(t, keys), nil, values, vm.None)
	case isScalar(data) && ix != nil:
		s = newSeries(ix, filled(t, data), vm.None)
	case isScalar(data):
		s = fromValues(t, vm.Tuple{data})
	default:
		if s = sequence(t, data); ix != nil && data.Type() != SeriesType {
			if count(t, s.rows()) == 1 && count(t, ix.Rows) != 1 {
				c.unsupported("index")
			}
			s = newSeries(ix, s.byPosition(t, ix), s.Name)
		}
	}
	if s = s.withValues(s.Values); ix != nil {
		s.Values, _ = s.reindexed(t, ix)
		s.Index = ix
	}
	if name := c.arg("name"); name != nil {
		if s.Name = name; !isScalar(name) {
			c.unsupported("name")
		}
	}
	if c.arg("dtype") != nil {
		// The values have been through inference, which only some conversions undo.
		to, from := dtypeIn(t, c.arg("dtype")), s.Values.Dtype()
		if to != from && count(t, s.rows()) > 0 && (from != numpy.Int64 || to != numpy.Float64) {
			c.unsupported("dtype")
		}
		s.Values = astype(t, s.rows(), s.Values, to)
	}
	return s
}

// nestedAsSeries converts dicts that have the same keys in the same order, and leaves anything else.
func nestedAsSeries(t *vm.Thread, columns []vm.Value) []vm.Value {
	if !all(columns, func(v vm.Value) bool {
		return v.Type() == vm.DictType && vm.Len(t, v) > 0 && vm.Equal(t, listOf(t, v), listOf(t, columns[0]))
	}) {
		return columns
	}
	var ix *Index
	return mapped(columns, func(v vm.Value) vm.Value {
		keys, values := itemsOf(v.(*vm.Dict))
		if ix == nil {
			ix = asIndex(t, vm.NewList(keys...))
		}
		return seriesOf(t, ix, nil, values, vm.None)
	})
}

// frameOfColumns makes a frame from a dict's values, on the given index if it is not nil.
func frameOfColumns(t *vm.Thread, labels, values []vm.Value, ix *Index) *DataFrame {
	if !all(labels, isScalar) {
		t.Abstain("labels that are tuples or other objects are not supported")
	}
	values = nestedAsSeries(t, values)
	var byLabel, byPosition *Index
	for _, v := range values {
		if s, ok := asSeries(t, v); ok && byLabel == nil {
			byLabel = s.Index
		} else if ok && !vm.Equal(t, vm.Tuple(byLabel.Names), vm.Tuple(s.Index.Names)) {
			t.AbstainHint("call rename_axis first", "Series whose indexes have different names are not supported in one frame")
		} else if ok && ix == nil && !sameIndex(t, byLabel, s.Index) {
			byLabel = union(t, byLabel, s.Index)
		} else if !ok && !isScalar(v) {
			own := sequence(t, v).Index
			if byPosition != nil && ix == nil && count(t, own.Rows) != count(t, byPosition.Rows) {
				t.Raise(vm.ValueError, "All arrays must be of the same length")
			}
			byPosition = own
		}
	}
	switch {
	case ix != nil:
	case byLabel != nil:
		ix = byLabel
	case byPosition != nil:
		ix = byPosition
	case len(values) > 0:
		t.Raise(vm.ValueError, "If using all scalar values, you must pass an index")
	default:
		return &DataFrame{keysIndex(t, nil), numberedLabels(0), nil}
	}
	return &DataFrame{ix, newLabels(mapped(labels, numpy.Item)...), mapped(values, func(v vm.Value) *Column {
		switch {
		case isScalar(v):
			return filled(t, v)
		case v.Type() == vm.ListType && vm.Len(t, v) == 0 && count(t, ix.Rows) == 0:
			return filled(t, nan)
		}
		return operandOn(t, ix, v).column
	})}
}

// frameOfRows makes a frame from dicts, or from lists or tuples of one length. Labels may be nil.
func frameOfRows(t *vm.Thread, rows *vm.List, labels *Labels) *DataFrame {
	every := func(holds func(row vm.Value) bool) bool {
		for row := range vm.Iterate(t, rows) {
			if !holds(row) {
				return false
			}
		}
		return true
	}
	var cell func(row vm.Value, i int) vm.Value
	switch {
	case rows.Len() == 0 && labels == nil:
		labels = numberedLabels(0)
	case every(func(row vm.Value) bool { return row.Type() == vm.DictType }):
		if labels == nil {
			seen := vm.NewDict(0)
			for row := range vm.Iterate(t, rows) {
				seen.Update(t, row)
			}
			keys, _ := itemsOf(seen)
			labels = labelsOf(t, asIndex(t, vm.NewList(keys...)))
		}
		cell = func(row vm.Value, i int) vm.Value {
			if v := row.(*vm.Dict).Get(t, labels.Values[i]); v != nil {
				return v
			}
			return nan
		}
	case every(isScalar):
		tuples := vm.NewList()
		for v := range vm.Iterate(t, rows) {
			tuples.Append(t, vm.Tuple{v})
		}
		return frameOfRows(t, tuples, labels)
	default:
		if labels == nil && isListOrTuple(rows.At(t, 0)) {
			labels = numberedLabels(vm.Len(t, rows.At(t, 0)))
		}
		if !every(func(row vm.Value) bool { return isListOrTuple(row) && vm.Len(t, row) == len(labels.Values) }) {
			t.Abstain("the rows of a new frame must all be dicts, or lists or tuples with one value for each column")
		}
		cell = func(row vm.Value, i int) vm.Value { return vm.Items(t, row)[i] }
	}
	f := &DataFrame{Index: defaultIndex(t.Engine().Range(int64(rows.Len()))), Labels: labels}
	for i := range labels.Values {
		b := newBuilder(t)
		for row := range vm.Iterate(t, rows) {
			b.add(cell(row, i))
		}
		f.Columns = append(f.Columns, b.inferred(f.Index.Rows))
	}
	return f
}

func newFrameFrom(c call, _ vm.Value) vm.Value {
	t, data := c.t, c.or("data", vm.None)
	var ix *Index
	var labels *Labels
	if c.arg("index") != nil {
		ix = asIndex(t, c.arg("index"))
	}
	if c.arg("columns") != nil {
		labels = labelsOf(t, asIndex(t, c.arg("columns")))
	}
	d, isDict := dictOf(data)
	x, isTable := data.(table)
	switch _, isIterator := data.(vm.Iterator); {
	case isDict && labels == nil:
		keys, values := itemsOf(d)
		return frameOfColumns(t, keys, values, ix)
	case isTable && ix == nil && labels == nil:
		return onRows(toFrame(x), x.index())
	case data.Type() == numpy.ArrayType:
		return frameOfArray(t, data.(*numpy.Array), ix, labels)
	case data == vm.None && ix == nil:
		return frameOfRows(t, vm.NewList(), labels)
	case isScalar(data) && ix != nil && labels != nil:
		c := NewColumn(numpy.Object, literal(t, column.Null(column.String)))
		if data != vm.None {
			c = filled(t, data)
		}
		return &DataFrame{ix, labels, slices.Repeat([]*Column{c}, len(labels.Values))}
	case isListOrTuple(data) && vm.Len(t, data) > 0 && labels == nil && vm.GetItem(t, data, vm.Int(0)).Type() == SeriesType:
		return frameOfSeries(t, vm.Collect(t, data), ix)
	case isListOrTuple(data) || isIterator || data.Type() == vm.DictItemsType:
		f := frameOfRows(t, vm.ListOf(t, data), labels)
		if ix != nil {
			if count(t, ix.Rows) != count(t, f.Index.Rows) {
				c.unsupported("index")
			}
			f.Index = ix.moved(f.Index.Rows)
		}
		return f
	}
	return c.unsupported("data")
}
