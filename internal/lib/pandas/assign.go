package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxEdits bounds the depth of a column's recipe under a loop of assignments.
const maxEdits = 32

// overwritten is c with v in the rows of mask, if its dtype can hold v, and otherwise nil.
func overwritten(t *vm.Thread, rows *engine.Rows, c *Column, mask *engine.Expr, v operand) *Column {
	d := c.Dtype()
	var e *engine.Expr
	switch {
	case v.column == nil:
		s, ok := unbox(t, d, v.value)
		if !ok && isCategory(d) && count(t, rows) > 0 {
			t.Raise(vm.TypeError, "Cannot setitem on a Categorical with a new category (%s), set the categories first", vm.ToStr(t, v.value))
		}
		if !ok {
			return nil
		}
		e = literal(t, s)
	case v.dtype() != d && (isCategory(d) || isCategory(v.dtype()) || isTemporal(d) && commonDtype(d, v.dtype()) != d):
		t.Abstain("putting values of dtype %s in a column of dtype %s is not supported", v.dtype(), d)
	case commonDtype(d, v.dtype()) == d:
		e = v.column.widened(t, d).Expr
	case d == numpy.Int64 && v.dtype() == numpy.Float64:
		e = engine.Cast(v.column.Expr, d.Physical())
		if anyTrue(t, rows, engine.And(mask, beyondFloats(e))) {
			t.Abstain("mixing floats with integers this large is not supported")
		}
		if anyTrue(t, rows, engine.And(mask, engine.Compare(engine.NotEqual, ints(e).asFloats(t), v.column.Expr))) {
			return nil
		}
	case v.dtype() == numpy.Object || isNumber(d) && isNumber(v.dtype()):
		t.Abstain("putting values of dtype %s in a column of dtype %s is not supported", v.dtype(), d)
	default:
		return nil
	}
	result := &Column{Expr: engine.IfElse(mask, e, c.Expr), dtype: d, edits: c.edits + 1}
	if result.edits > maxEdits {
		t.Check(rows.Keep(result.Expr))
		result = result.moved(rows.Slice(0, engine.End-1), rows)
		t.Check(rows.Keep(result.Expr))
	}
	return result
}

// beyondFloats marks the integers whose sums and differences floats may not hold exactly.
func beyondFloats(e *engine.Expr) *engine.Expr {
	return engine.Map("beyond floats", e, func(x int64) bool { return x > 1<<52 || x < -1<<52 })
}

// blended is overwritten for where and fillna, which widen the dtype if a value needs it.
func blended(t *vm.Thread, rows *engine.Rows, c *Column, mask *engine.Expr, v operand) *Column {
	if isCategory(c.Dtype()) && !anyTrue(t, rows, mask) { // then any value will do
		return c
	}
	if result := overwritten(t, rows, c, mask, v); result != nil {
		return result
	}
	if !anyTrue(t, rows, mask) {
		return c
	}
	d := commonDtype(c.Dtype(), v.dtype())
	if v.column == nil && isMissing(v.value) {
		d = withMissing(c.Dtype())
	}
	result := overwritten(t, rows, c.widened(t, d), mask, v)
	if result == nil {
		t.Abstain("putting a value of dtype %s in a column of dtype %s is not supported", v.dtype(), c.Dtype())
	}
	return result
}

// assigned is overwritten for an assignment, which only widens integers to take NaN.
func assigned(t *vm.Thread, ix *Index, c *Column, rows selection, value vm.Value, positional bool) *Column {
	if rows.mask == nil {
		t.AbstainHint("assign through a mask", "assigning to a slice with a step is not supported")
	}
	if rows.absent != nil && count(t, rows.Rows) == 0 {
		t.Abstain("adding a row by assignment is not supported")
	}
	v := operand{value: value}
	if s, ok := asSeries(t, value); ok && !positional && rows.absent == nil {
		v = operand{column: s.Values}
		// Values computed from the selected rows are usually valid on all of them.
		if !sameLevels(s.Index, ix) || !ix.unique || !rows.Rows.DerivesFrom(s.rows()) || !ix.Rows.Has(s.Values.Expr) {
			if !s.Index.unique && anyTrue(t, ix.Rows, engine.Not(rows.mask)) && !s.Index.isUnique(t) { // pandas may refuse to align them
				t.AbstainHint("call reset_index(drop=True) first", "assigning a Series with repeated labels to some rows is not supported")
			}
			v.column, _ = s.reindexed(t, ix)
		}
	} else if !isScalar(value) {
		t.AbstainHint("assign one value or a Series", "assigning a %s to some rows is not supported", value.Type())
	}
	if result := overwritten(t, ix.Rows, c, rows.mask, v); result != nil {
		return result
	}
	switch {
	case !anyTrue(t, ix.Rows, rows.mask) || v.column != nil && anyTrue(t, rows.Rows, v.column.missing()):
		t.Abstain("assigning values of dtype %s to a column of dtype %s is not supported", v.dtype(), c.Dtype())
	case v.column == nil && isMissing(value) && isInteger(c.Dtype()):
		if !anyTrue(t, ix.Rows, engine.Not(rows.mask)) { // pandas raises if a slice chose them all
			t.AbstainHint("assign to the column itself", "assigning NaN to all rows of an integer column is not supported")
		}
		return blended(t, ix.Rows, c, rows.mask, v)
	}
	e := vm.NewException(vm.TypeError, "Invalid value '%s' for dtype '%s'", vm.ToStr(t, value), c.Dtype())
	e.Inexact, e.Hint = v.column != nil || !isNumeric(c.Dtype()) || value == vm.None, "convert the column first, with .astype(float) or .astype(object)"
	panic(t.Throw(e))
}

// SetItem implements vm.ItemSetter.
func (s *Series) SetItem(t *vm.Thread, key, value vm.Value) {
	if isNewLabel(t, s.load(t).Index, key) {
		addRow(t, s, key, value)
		return
	}
	s.Values = assigned(t, s.Index, s.Values, s.Index.bracketed(t, loaded(t, key)), value, false)
}

// SetItem implements vm.ItemSetter.
func (f *DataFrame) SetItem(t *vm.Thread, key, value vm.Value) {
	if !isList(key) {
		f.setColumn(t, key, f.newColumn(t, value))
		return
	}
	if f.Index.maskOf(t, key) != nil {
		(&indexer{owner: f}).SetItem(t, key, value)
		return
	}
	labels := vm.Collect(t, key)
	if a, ok := value.(*numpy.Array); ok && a.Ndim() == 2 {
		value = frameOfArray(t, a, f.Index, nil)
	}
	other, isFrame := value.(*DataFrame)
	if isFrame && len(other.Columns) != len(labels) {
		t.Raise(vm.ValueError, "Columns must be same length as key")
	} else if !isFrame && !isScalar(value) {
		t.Abstain("assigning a %s to several columns is not supported", value.Type())
	}
	for i, label := range labels {
		if isFrame {
			value = other.series(i)
		}
		f.setColumn(t, label, f.newColumn(t, value))
	}
}

func (f *DataFrame) setColumn(t *vm.Thread, label vm.Value, c *Column) {
	if i := f.Labels.find(t, label); i >= 0 {
		f.replace(i, c)
	} else {
		f.insert(t, len(f.Columns), label, c)
	}
}

// newColumn makes a column of f from a value. A frame without rows takes those of the value.
func (f *DataFrame) newColumn(t *vm.Thread, value vm.Value) *Column {
	if other, ok := value.(*DataFrame); ok && len(other.Columns) == 1 {
		value = other.series(0)
	}
	if isScalar(value) {
		return filled(t, value)
	}
	s := sequence(t, value)
	if s.rows() != f.Index.Rows && count(t, f.Index.Rows.Slice(0, 1)) == 0 && count(t, s.rows()) > 0 {
		if len(f.Columns) > 0 || f.Index.Names[0] != vm.None {
			t.Abstain("assigning values to a frame that has columns but no rows is not supported")
		}
		f.Index = s.Index
	}
	if value.Type() == SeriesType {
		values, _ := s.reindexed(t, f.Index)
		return values
	}
	return s.byPosition(t, f.Index)
}

// byPosition pairs the values with the rows of ix, whatever their labels.
func (s *Series) byPosition(t *vm.Thread, ix *Index) *Column {
	if s.rows() != ix.Rows && count(t, s.rows()) != count(t, ix.Rows) {
		t.Raise(vm.ValueError, "Length of values (%d) does not match length of index (%d)", count(t, s.rows()), count(t, ix.Rows))
	}
	return s.Values.moved(s.rows(), ix.Rows)
}

// DelItem implements vm.ItemDeleter.
func (f *DataFrame) DelItem(t *vm.Thread, label vm.Value) {
	f.become(f.without(t, []int{f.Labels.position(t, label)}))
}

func (x *indexer) SetItem(t *vm.Thread, key, value vm.Value) {
	rowKey, columnKey := x.split(t, key)
	if !x.positional && isNewLabel(t, x.owner.index(), rowKey) {
		if columnKey == nil {
			addRow(t, x.owner, rowKey, loaded(t, value))
			return
		}
		addRow(t, x.owner, rowKey, nil)
	}
	rows := x.rowsToAssign(t, rowKey)
	f, ok := x.owner.(*DataFrame)
	if !ok {
		s := x.owner.(*Series)
		s.Values = assigned(t, s.Index, s.Values, rows, value, x.positional)
		return
	}
	if columnKey == nil {
		columnKey = &vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.None}
	}
	switch {
	case !isScalar(columnKey):
		var positions []int
		if !isScalar(value) || t.Try(func() { positions = x.columns(t, f, columnKey) }) != nil {
			t.AbstainHint("assign to one column at a time", "this assignment to several columns is not supported")
		}
		changed := slices.Clone(f.Columns)
		if t.Try(func() {
			for _, i := range positions {
				changed[i] = assigned(t, f.Index, changed[i], rows, value, x.positional)
			}
		}) != nil {
			t.Abstain("the value does not fit the dtype of every column")
		}
		f.Columns = changed
	case x.positional || f.Contains(t, columnKey):
		i := x.column(t, f, columnKey)
		f.replace(i, assigned(t, f.Index, f.Columns[i], rows, value, x.positional))
	case isFullSlice(rowKey):
		f.SetItem(t, columnKey, value)
	default:
		d := dtypeOf(value)
		if s, ok := asSeries(t, value); ok {
			d = s.Values.Dtype()
		}
		if value == vm.None || !anyTrue(t, f.Index.Rows, rows.mask) {
			t.AbstainHint("create the column first", "creating a column by assigning None, or to no rows, is not supported")
		}
		blank := filled(t, nan)
		if !isNumber(d) {
			blank = blankColumn(t, withMissing(d))
		}
		f.setColumn(t, columnKey, assigned(t, f.Index, blank, rows, value, false))
	}
}

// rowsToAssign abstains where reading would raise, since assigning may add rows instead.
func (x *indexer) rowsToAssign(t *vm.Thread, key vm.Value) (rows selection) {
	if t.Try(func() { rows = x.rows(t, key) }) != nil || rows.mask == nil {
		t.AbstainHint("assign through a mask", "assigning to these rows is not supported")
	}
	return rows
}

func blankColumn(t *vm.Thread, d Dtype) *Column {
	s, _ := unbox(t, d, nan)
	return NewColumn(d, literal(t, s))
}

func (m *members) assignment() {
	m.transform("copy", "deep=", func(_ call, x table) vm.Value { return onRows(x, x.index()) })
	m.onFrame("assign", "**kwargs", DataFrameType, func(c call, f *DataFrame) vm.Value {
		result := *f
		for _, keyword := range c.Keywords {
			result.SetItem(c.t, vm.Str(keyword.Name), called(c.t, keyword.Value, &result))
		}
		return &result
	})
	m.onFrame("insert", "loc, column, value", vm.NoneType, func(c call, f *DataFrame) vm.Value {
		position, label := c.integer("loc", 0), c.raw("column")
		if f.Contains(c.t, label) {
			c.t.Raise(vm.ValueError, "cannot insert %s, already exists", vm.ToStr(c.t, label))
		} else if position < 0 || position > len(f.Columns) {
			c.unsupported("loc")
		}
		f.insert(c.t, position, label, f.newColumn(c.t, c.raw("value")))
		return vm.None
	})
	m.onFrame("pop", "item", SeriesType, func(c call, f *DataFrame) vm.Value {
		s := f.series(f.Labels.position(c.t, c.raw("item")))
		f.DelItem(c.t, c.raw("item"))
		return s
	})
}
