package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// perColumn applies f to each column with an argument. For a frame, a dict or
// a Series gives each column its own, and leaves the other columns as they are.
func perColumn(t *vm.Thread, x table, argument vm.Value, f func(*Column, vm.Value) *Column) table {
	frame, isFrame := x.(*DataFrame)
	if _, isDict := dictOf(argument); !isFrame || !isDict && argument.Type() != SeriesType {
		return mapColumns(x, func(c *Column) *Column { return f(c, argument) })
	}
	frame.Labels.requireFlat(t)
	columns := slices.Clone(frame.Columns)
	for i, label := range frame.Labels.Values {
		if vm.Contains(t, argument, label) {
			columns[i] = f(columns[i], vm.GetItem(t, argument, label))
		}
	}
	return x.with(x.index(), columns)
}

func markMissing(x table, missing bool) table {
	return mapColumns(x, func(c *Column) *Column {
		if missing {
			return bools(c.missing())
		}
		return bools(engine.Not(c.missing()))
	})
}

// isna is pandas.isna, or pandas.notna.
func isna(t *vm.Thread, v vm.Value, missing bool) vm.Value {
	if x, ok := v.(table); ok {
		return markMissing(x, missing)
	}
	if isScalar(v) {
		return vm.Bool(isMissing(v) == missing)
	}
	if !isList(v) {
		t.Abstain("isna and notna are not supported on a %s", v.Type())
	}
	return markMissing(sequence(t, v), missing).(*Series).ToArray(t)
}

func fillna(c call, x table) vm.Value {
	t, ix := c.t, x.index()
	return c.finishSelf(x, perColumn(t, x, c.or("value", vm.None), func(values *Column, v vm.Value) *Column {
		if v == vm.None || !isScalar(v) && v.Type() != SeriesType {
			c.unsupported("value")
		}
		// A category checks the value only if there is something to fill.
		if d := values.Dtype(); withMissing(d) != d || isCategory(d) && !anyTrue(t, ix.Rows, values.missing()) {
			return values
		}
		return blended(t, ix.Rows, values, values.missing(), operandOn(t, ix, v))
	}))
}

// where keeps the values of x where condition equals keep, and takes other elsewhere.
func where(t *vm.Thread, x table, condition, other vm.Value, keep bool) table {
	ix, columns := x.index(), slices.Clone(x.columns())
	if a, ok := condition.(*numpy.Array); ok && isFrame(x) && a.Ndim() == 2 {
		condition = frameOfArray(t, a, ix, toFrame(x).Labels)
	}
	conditions, isFrame := condition.(*DataFrame)
	if f, ok := x.(*DataFrame); ok != isFrame || ok && !isScalar(other) {
		t.Abstain("where and mask on a DataFrame need a DataFrame of bools and one value")
	} else if ok {
		requireSameLabels(t, f.Labels, conditions.Labels)
	}
	for i, c := range columns {
		if isFrame {
			condition = conditions.series(i)
		}
		var mask *engine.Expr
		if t.Try(func() { mask = ix.maskOf(t, condition) }) != nil || mask == nil { // where takes some masks that [] refuses
			t.Abstain("where and mask need a condition of dtype bool")
		}
		if keep {
			mask = engine.Not(mask)
		}
		v := operandOn(t, ix, other)
		if v.column != nil && isInteger(c.Dtype()) && isFloat(v.dtype()) && anyTrue(t, ix.Rows, mask) &&
			overwritten(t, ix.Rows, c, boolLiteral(t, true), v) == nil {
			c = c.widened(t, numpy.Float64) // all of other must fit, not only what is taken
		}
		columns[i] = blended(t, ix.Rows, c, mask, v)
	}
	return x.with(ix, columns)
}

func clip(c call, x table) vm.Value {
	return c.finishSelf(x, x.with(x.index(), mapped(seriesIn(x), func(s *Series) *Column { return c.clipped(x, s) })))
}

// clipped bounds one column of x. With axis=1, a Series gives each column its own bound.
func (c call) clipped(x table, s *Series) *Column {
	t, rows, values, own := c.t, s.rows(), s.Values, 0
	bounds := mapped([]string{"lower", "upper"}, func(name string) vm.Value {
		v := c.or(name, vm.None)
		if each, ok := v.(*Series); ok && isFrame(x) && c.axis(0) == 1 && each.Contains(t, s.Name) {
			v, own = each.GetItem(t, s.Name), own+1
		}
		if isMissing(v) {
			return nil
		} else if !isNumber(dtypeOf(v)) {
			c.unsupported(name)
		}
		return v
	})
	if bounds[0] != nil && bounds[1] != nil && vm.Less(t, bounds[1], bounds[0]) {
		if own > 0 {
			c.unsupported("upper")
		}
		slices.Reverse(bounds)
	}
	if !isNumber(values.Dtype()) || own > 0 && values.Dtype() != numpy.Float64 {
		t.AbstainHint("convert with .astype(float) first", "this clip is not supported on dtype %s", values.Dtype())
	}
	for i, beyond := range []vm.Op{vm.Lt, vm.Gt} {
		if bound := (operand{value: bounds[i]}); bound.value != nil {
			values = blended(t, rows, values, combine(t, rows, beyond, operand{column: values}, bound).Expr, bound)
		}
	}
	return values
}

// Round implements vm.Rounder.
func (s *Series) Round(t *vm.Thread, digits vm.Value) vm.Value { return round(t, s.load(t), digits) }

// Round implements vm.Rounder.
func (f *DataFrame) Round(t *vm.Thread, digits vm.Value) vm.Value { return round(t, f, digits) }

func round(t *vm.Thread, x table, decimals vm.Value) vm.Value {
	if decimals == vm.None {
		decimals = vm.Int(0)
	}
	return perColumn(t, x, decimals, func(c *Column, v vm.Value) *Column {
		n, ok := numpy.Item(v).(vm.Int)
		if !ok || c.Dtype() == numpy.Object && x.Type() == SeriesType {
			t.Abstain("rounding dtype %s to %s decimals is not supported", c.Dtype(), vm.Repr(t, v))
		}
		if !isNumber(c.Dtype()) {
			return c
		}
		return fromOperand(t, numpy.Round(t, c.operand(x.index().Rows), int(n)))
	})
}

// isIn is Series.isin, where True equals 1 as in Python.
func isIn(t *vm.Thread, rows *engine.Rows, c *Column, values vm.Value) *Column {
	d := c.Dtype()
	if _, isText := vm.AsStr(values); isText || !vm.IsIterable(values) || values.Type() == DataFrameType {
		t.Abstain("isin is not supported with a %s", values.Type())
	}
	if isLong(t, values) {
		values = distinct(t, sequence(t, values))
	}
	if s, ok := values.(*Series); ok && isLong(t, s) {
		if d == numpy.Object || s.Values.Dtype() == numpy.Object {
			t.Abstain("isin is not supported with so many values of dtype object")
		}
		if _, found := lookUp(t, nil, asIndex(t, s), flatIndex(rows, c, vm.None)); found != nil {
			return bools(found)
		}
		return bools(boolLiteral(t, true))
	}
	var keys []column.Scalar
	for v := range vm.IterateUnordered(t, values) {
		switch given := dtypeOf(v); {
		case !isScalar(v) || isTemporal(d) && given == Str || isMissing(v) && d != Str && (d == numpy.Object || v != vm.None && !isNumeric(d)):
			t.Abstain("isin is not supported with %s on dtype %s", vm.Repr(t, v), d)
		case v == vm.None && d != Str:
			continue
		case given == numpy.Bool && isNumber(d):
			v = vm.Truncate(t, numpy.Item(v))
		case d == numpy.Bool && isNumber(given) && (vm.Equal(t, v, vm.Int(0)) || vm.Equal(t, v, vm.Int(1))):
			v = vm.Bool(vm.Truth(t, v))
		}
		if key, ok := keyOf(t, d, v); ok {
			keys = append(keys, key)
		}
	}
	return bools(engine.IsIn(c.key(t, rows), keys))
}

// replaced swaps whole values. Each is looked for among the original ones.
func replaced(t *vm.Thread, rows *engine.Rows, c *Column, old, fresh []vm.Value) *Column {
	if d, ok := c.Dtype().(*category); ok {
		if slices.ContainsFunc(old, func(v vm.Value) bool { return isMissing(v) || findLabel(t, d.values(t), v) >= 0 || isTemporal(d.inner) }) {
			t.AbstainHint("use .cat.rename_categories", "replace is not supported on dtype category")
		}
		return c
	}
	result := c
	for i, v := range old {
		if !isScalar(v) || !isScalar(fresh[i]) || v == vm.None || fresh[i] == vm.None {
			t.Abstain("replacing %s by %s is not supported", vm.Repr(t, v), vm.Repr(t, fresh[i]))
		}
		if isTemporal(c.Dtype()) && v == vm.Str("") && isMissing(fresh[i]) { // both stand for NaT
			continue
		}
		if key, ok := keyOf(t, c.Dtype(), v); ok {
			result = blended(t, rows, result, engine.IsIn(c.key(t, rows), []column.Scalar{key}), operand{value: fresh[i]})
		}
	}
	return result
}

func replace(c call, x table) vm.Value {
	t, rows, what, value := c.t, x.index().Rows, c.raw("to_replace"), c.raw("value")
	var old, fresh []vm.Value
	replaced := replaced
	if c.flag("regex", false) {
		replaced = substituted
	}
	switch d, isDict := dictOf(what); {
	case isDict && value == nil:
		old, fresh = itemsOf(d)
	case isDict || value == nil || !isList(what) && isList(value):
		c.unsupported("to_replace")
	case isList(value):
		if old, fresh = listed(t, what), listed(t, value); len(old) != len(fresh) {
			c.unsupported("value")
		}
	default:
		old = listed(t, what)
		fresh = slices.Repeat([]vm.Value{value}, len(old))
	}
	if x.Type() == DataFrameType && len(fresh) > 0 && all(fresh, func(v vm.Value) bool { return v.Type() == vm.DictType }) {
		return c.finishSelf(x, perColumn(t, x, what, func(values *Column, pairs vm.Value) *Column {
			old, fresh := itemsOf(pairs.(*vm.Dict))
			return replaced(t, rows, values, old, fresh)
		}))
	}
	return c.finishSelf(x, mapColumns(x, func(values *Column) *Column { return replaced(t, rows, values, old, fresh) }))
}

func (m *members) elementwise() {
	m.transform("isna isnull", "", func(_ call, x table) vm.Value { return markMissing(x, true) })
	m.transform("notna notnull", "", func(_ call, x table) vm.Value { return markMissing(x, false) })
	m.function("isna isnull", "obj", nil, func(c call) vm.Value { return isna(c.t, c.or("obj", nil), true) })
	m.function("notna notnull", "obj", nil, func(c call) vm.Value { return isna(c.t, c.or("obj", nil), false) })
	m.transform("fillna", "value=, *, inplace=", fillna)
	for _, name := range []string{"where", "mask"} {
		m.transform(name, "cond, other=, *, inplace=", func(c call, x table) vm.Value {
			return c.finishSelf(x, where(c.t, x, called(c.t, c.raw("cond"), x), called(c.t, c.or("other", nan), x), name == "where"))
		})
	}
	m.transform("clip", "lower=, upper=, *, axis=, inplace=", clip)
	m.transform("round", "decimals=", func(c call, x table) vm.Value { return round(c.t, x, c.or("decimals", vm.Int(0))) })
	m.transform("isin", "values", func(c call, x table) vm.Value {
		values := c.or("values", nil)
		if _, isDict := dictOf(values); x.Type() == DataFrameType && (isDict || values.Type() == SeriesType) {
			c.unsupported("values")
		}
		if _, once := values.(vm.Iterator); once {
			values = vm.NewList(vm.Collect(c.t, values)...)
		}
		return mapColumns(x, func(column *Column) *Column { return isIn(c.t, x.index().Rows, column, values) })
	})
	m.transform("replace", "to_replace, value=, *, inplace=, regex=", replace)
}
