package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// oneLabel is an index of one row with the levels of like. The label is padded with empty text.
func oneLabel(t *vm.Thread, like *Index, label vm.Value) *Index {
	parts := slices.Concat([]vm.Value{label}, slices.Repeat(strs(""), len(like.Levels)-1))
	return &Index{Rows: t.Engine().Range(1), Names: like.Names, Levels: mapped(parts, func(v vm.Value) *Column { return filled(t, v) })}
}

// appended is x followed by the rows of more, which has the same columns. A nil column is missing.
func appended(t *vm.Thread, x, more table) table {
	first := x.index().clone()
	first.Levels = slices.Clone(first.Levels)
	for i, level := range first.Levels {
		if d := level.Dtype(); d != more.index().Levels[i].Dtype() && d != Str && numpyDtype(d) == 0 {
			first.Levels[i] = level.widened(t, numpy.Object)
		}
	}
	indexes := []*Index{first, more.index()}
	ix := stackedIndex(t, stackOf(indexes), indexes)
	columns := make([]*Column, len(x.columns()))
	for i, c := range x.columns() {
		pieces := []*Column{c, more.columns()[i]}
		columns[i] = lazily(ix.Rows, func() *Column { return stackedColumn(t, ix.Rows, pieces) })
	}
	return x.with(ix, columns)
}

// maxAdded bounds the rows that a program may add one by one, each of which copies all before it.
const maxAdded = 512

// isNewLabel reports whether assigning to a label adds a row.
func isNewLabel(t *vm.Thread, ix *Index, label vm.Value) bool {
	if ix.multi() || label.Type() != vm.StrType && dtypeOf(label) != numpy.Int64 {
		return false
	}
	d := ix.Levels[0].Dtype()
	return (d == Str || d == numpy.Int64 || d == numpy.Object) && !ix.Contains(t, label)
}

// addRow is x.loc[label] = value for a new label. With a nil value, the row is missing.
func addRow(t *vm.Thread, x table, label, value vm.Value) {
	added := vm.Local(t, "rows added", func() *int { return new(int) })
	if *added++; *added > maxAdded {
		t.AbstainHint("collect the rows in a list, and make a frame of that", "adding more than %d rows one at a time is not supported", maxAdded)
	}
	row := x.with(oneLabel(t, x.index(), label), make([]*Column, len(x.columns())))
	f, isFrame := x.(*DataFrame)
	empty := count(t, x.index().Rows) == 0
	switch {
	case isFrame && value != nil && len(f.Columns) > 0:
		row = f.with(row.index(), rowFor(t, f, value))
	case !isFrame && isScalar(value) && value != vm.None && !empty:
		c := filled(t, value)
		if d := x.columns()[0].Dtype(); d != c.Dtype() && (d != numpy.Float64 || c.Dtype() != numpy.Int64) && (d != numpy.Int64 || c.Dtype() != numpy.Float64) {
			t.Abstain("adding a %s to a Series of dtype %s is not supported", value.Type(), d)
		}
		row = x.with(row.index(), []*Column{c})
	case value != nil || empty || len(x.columns()) == 0:
		t.Abstain("adding this row by assignment is not supported")
	}
	if empty {
		row.index().perhapsRange()
		x.become(row)
		return
	}
	x.become(appended(t, x, row))
	// Computing now lets go of the rows before, which a loop would otherwise pile up.
	if *added > 1 {
		keep(t, x.index().Rows, slices.Concat(x.index().Levels, x.columns()))
	}
}

// rowFor makes one constant column for each of f. The values pass through a Series, which gives numbers one dtype.
func rowFor(t *vm.Thread, f *DataFrame, value vm.Value) []*Column {
	labels := f.Labels.Index(t)
	var values *Column
	switch {
	case value.Type() == vm.DictType || value.Type() == SeriesType:
		values, _ = vm.Call(t, SeriesType, value).(*Series).reindexed(t, labels)
	case isListOrTuple(value) && vm.Len(t, value) != len(f.Columns):
		t.Raise(vm.ValueError, "cannot set a row with mismatched columns")
	case isScalar(value):
		values = filled(t, value)
	default:
		values = operandOn(t, labels, value).column
	}
	return mapped(vm.Collect(t, newSeries(labels, values, vm.None)), func(v vm.Value) *Column {
		if values.Dtype() == Str && isMissing(v) {
			return blankColumn(t, Str)
		}
		return filled(t, v)
	})
}
