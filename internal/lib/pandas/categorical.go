package pandas

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// combineCategories is combine where an operand is categorical.
func combineCategories(t *vm.Thread, rows *engine.Rows, op vm.Op, a, b operand) *Column {
	if !isComparison(op) {
		t.AbstainHint("convert with .astype first", "%s is not supported on dtype category", op)
	}
	if !isCategory(a.dtype()) {
		op, a, b = op.Swapped(), b, a
	}
	d, orders := a.dtype().(*category), op != vm.Eq && op != vm.Ne
	if orders && !d.ordered {
		t.Raise(vm.TypeError, "Unordered Categoricals can only compare equality or not")
	}
	switch other, encoded := b.dtype().(*category); {
	case encoded && d.equals(other):
		return bools(engine.Compare(comparisons[op], a.column.Expr, d.recoded(t, b.column).Expr))
	case encoded || b.column != nil && orders || b.column == nil && !isScalar(b.value):
		t.Abstain("%s is not supported between a category and values of another dtype", op)
	case b.column != nil:
		return combine(t, rows, op, operand{column: a.column.decoded(t, rows)}, b)
	case !isMissing(b.value):
		if code, ok := d.Unbox(t, b.value); ok {
			return bools(engine.Compare(comparisons[op], a.column.Expr, literal(t, code)))
		}
	}
	if orders {
		t.RaiseInexact(vm.TypeError, "Invalid comparison between dtype=category and %s", b.value.Type().Name)
	}
	return bools(boolLiteral(t, op == vm.Ne))
}

// counts is value_counts before sorting: every category in order, and then NaN if it occurs.
func (d *category) counts(t *vm.Thread, s *Series, dropna bool) *Series {
	g := s.rows().GroupBy(s.Values.Expr)
	seen := collect(t, g.Rows(), ints(g.Key(0)), ints(g.Size()))
	codes, sizes := make([]column.Scalar, len(d.stored)), slices.Repeat([]column.Scalar{column.OfInt(0)}, len(d.stored))
	for i := range codes {
		codes[i] = column.OfInt(int64(i))
	}
	for i, code := range seen[0] {
		if !code.Null {
			sizes[code.Int] = seen[1][i]
		} else if !dropna {
			codes, sizes = append(codes, code), append(sizes, seen[1][i])
		}
	}
	rows, exprs, err := t.Engine().Values([]column.Type{column.Int64, column.Int64}, codes, sizes)
	t.Check(err)
	ix := flatIndex(rows, NewColumn(d, exprs[0]), s.Name)
	ix.unique = true
	return newSeries(ix, ints(exprs[1]), vm.Str("count"))
}

// mapped is Series.map by a function, which pandas calls once for each category.
func (d *category) mapped(t *vm.Thread, rows *engine.Rows, c *Column, skipMissing bool, f func(vm.Value) vm.Value) *Column {
	ix := d.index(t)
	results := mapValues(t, ix, ix.Levels[0], false, f)
	if skipMissing || !anyTrue(t, rows, c.missing()) {
		return d.relabelled(t, rows, c, ix.Rows, results)
	}
	gap := f(nan)
	if isMissing(gap) || dtypeOf(gap) != results.Dtype() {
		t.AbstainHint("pass na_action='ignore' to map", "a function that gives %s for NaN is not supported on dtype category", vm.Repr(t, gap))
	}
	values := d.column(results.Dtype(), collect(t, ix.Rows, results)[0], c)
	return NewColumn(results.Dtype(), engine.IfElse(c.missing(), filled(t, gap).Expr, values.Expr))
}

// lookedUp is Series.map by a dict or a Series.
func (d *category) lookedUp(t *vm.Thread, rows *engine.Rows, c *Column, table *Series) *Column {
	if anyTrue(t, table.rows(), table.Index.Levels[0].missing()) {
		t.Abstain("mapping NaN is not supported on dtype category")
	}
	ix := d.index(t)
	results, _ := lookUp(t, table.columns(), table.Index, ix)
	return d.relabelled(t, rows, c, ix.Rows, results[0])
}

// relabelled gives c one new value for each category. They are its new categories if they are distinct.
func (d *category) relabelled(t *vm.Thread, rows *engine.Rows, c *Column, of *engine.Rows, values *Column) *Column {
	refuseCategories(t, "mapping to categories", values)
	if flatIndex(of, values, vm.None).isUnique(t) && !anyTrue(t, of, values.missing()) {
		return NewColumn(categoryOf(t, of, values, d.ordered), c.Expr)
	}
	if anyTrue(t, rows, c.missing()) {
		values = values.widened(t, withMissing(values.Dtype()))
	}
	return d.column(values.Dtype(), collect(t, of, values)[0], c)
}

// codesOf is .codes, in the narrowest dtype.
func codesOf(t *vm.Thread, c *Column) *Column {
	d, n := numpy.Int32, len(c.Dtype().(*category).stored)
	if n < math.MaxInt8 {
		d = numpy.Int8
	} else if n < math.MaxInt16 {
		d = numpy.Int16
	}
	return NewColumn(d, engine.Coalesce(c.Expr, intLiteral(t, -1)))
}

// categoriesIn reads a list of categories.
func categoriesIn(t *vm.Thread, v vm.Value, ordered bool) *category {
	s := sequence(t, v)
	return categoryOf(t, s.rows(), s.Values, ordered)
}

// newCategoryDtype is CategoricalDtype(categories, ordered).
func newCategoryDtype(c call) *category {
	if c.arg("categories") == nil {
		return &category{ordered: c.flag("ordered", false)}
	}
	return categoriesIn(c.t, c.arg("categories"), c.flag("ordered", false))
}

func newCategorical(c call, _ vm.Value) vm.Value {
	s := sequence(c.t, c.arg("values"))
	values := s.Values
	if d, ok := values.Dtype().(*category); ok {
		ordered := c.flag("ordered", d.ordered)
		if c.arg("categories") != nil {
			d = categoriesIn(c.t, c.arg("categories"), ordered)
		}
		return arrayIn(s.withValues(newCategory(c.t, d.inner, d.stored, ordered).recoded(c.t, values)))
	}
	if values.Dtype() == numpy.Object {
		values = inferred(c.t, values, kindsIn(c.t, s.rows(), values))
	} else if isFloat(values.Dtype()) && isListOrTuple(c.arg("values")) && c.arg("categories") == nil && anyTrue(c.t, s.rows(), values.missing()) {
		c.unsupported("values") // pandas infers the dtype without the gaps
	}
	return arrayIn(s.withValues(convertCategories(c.t, s.rows(), values, newCategoryDtype(c))))
}

var catAccessorType = &vm.Type{Module: "pandas.core.arrays.categorical", Name: "CategoricalAccessor"}

// catAccessor has none of a Series' protocols.
type catAccessor struct{ series *Series }

func (catAccessor) Type() *vm.Type { return catAccessorType }

// categoryEdit is a method of .cat, which gives the new column.
type categoryEdit func(c call, s *Series, d *category) *Column

func setCategories(c call, s *Series, d *category) *Column {
	to := categoriesIn(c.t, c.raw("new_categories"), c.flag("ordered", d.ordered))
	if c.Callee().Name == "reorder_categories" && !newCategory(c.t, d.inner, d.stored, false).equals(newCategory(c.t, to.inner, to.stored, false)) {
		if to.inner != d.inner {
			c.unsupported("new_categories")
		}
		c.t.Raise(vm.ValueError, "items in new_categories are not the same as in old categories")
	}
	return to.recoded(c.t, s.Values)
}

func renameCategories(c call, s *Series, d *category) *Column {
	names := c.arg("new_categories")
	if !isList(names) {
		names = vm.NewList(mapped(d.values(c.t), renamer(c.t, names))...)
	} else if vm.Len(c.t, names) != len(d.stored) {
		c.t.Raise(vm.ValueError, "new categories need to have the same number of items as the old categories!")
	}
	return NewColumn(categoriesIn(c.t, names, d.ordered), s.Values.Expr)
}

func addCategories(c call, s *Series, d *category) *Column {
	added := mapped(listed(c.t, c.arg("new_categories")), func(v vm.Value) column.Scalar {
		if _, present := d.Unbox(c.t, v); present || dtypeOf(v) != d.inner {
			c.unsupported("new_categories")
		}
		return filledWith(c.t, d.inner, v)
	})
	return NewColumn(newCategory(c.t, d.inner, slices.Concat(d.stored, added), d.ordered), s.Values.Expr)
}

func removeUnused(c call, s *Series, d *category) *Column {
	used := divide(c.t, s.rows(), s.columns(), []vm.Value{vm.None}, true, true).index
	return categoryOf(c.t, used.Rows, used.Levels[0], d.ordered).recoded(c.t, s.Values)
}

func (m *members) categories() {
	var cat, array, dtype, constructors []vm.Member
	dtypeOf := func(s *Series) *category { return s.Values.Dtype().(*category) }
	m.onSeries("cat", property, catAccessorType, func(c call, s *Series) vm.Value {
		if !isCategory(s.Values.Dtype()) {
			c.t.Raise(vm.AttributeError, "Can only use .cat accessor with a 'category' dtype")
		}
		return catAccessor{s.withValues(s.Values)}
	})
	describe := func(name string, get func(*vm.Thread, *category) vm.Value) {
		add(&dtype, name, property, nil, func(c call, d *category) vm.Value { return get(c.t, d) })
		add(&cat, name, property, nil, func(c call, a catAccessor) vm.Value { return get(c.t, dtypeOf(a.series)) })
		add(&array, name, property, nil, func(c call, a *stringArray) vm.Value { return get(c.t, dtypeOf(sequence(c.t, a))) })
	}
	describe("categories", func(t *vm.Thread, d *category) vm.Value { return d.index(t) })
	describe("ordered", func(_ *vm.Thread, d *category) vm.Value { return vm.Bool(d.ordered) })
	add(&cat, "codes", property, SeriesType, func(c call, a catAccessor) vm.Value {
		return newSeries(a.series.Index, codesOf(c.t, a.series.Values), vm.None)
	})
	add(&array, "codes", property, numpy.ArrayType, func(c call, a *stringArray) vm.Value { return arrayOf(c.t, a.rows(), codesOf(c.t, a.Values)) })
	edit := func(names, params string, f categoryEdit) {
		add(&cat, names, params, SeriesType, func(c call, a catAccessor) vm.Value { return a.series.withValues(f(c, a.series, dtypeOf(a.series))) })
	}
	edit("set_categories reorder_categories", "new_categories, ordered=", setCategories)
	edit("rename_categories", "new_categories", renameCategories)
	edit("add_categories", "new_categories", addCategories)
	edit("remove_unused_categories", "", removeUnused)
	edit("as_ordered as_unordered", "", func(c call, s *Series, d *category) *Column {
		return NewColumn(newCategory(c.t, d.inner, d.stored, c.Callee().Name == "as_ordered"), s.Values.Expr)
	})
	add(&constructors, "Categorical", "values, categories=, ordered=", categoricalType, newCategorical)
	add(&constructors, "CategoricalDtype", "categories=, ordered=", categoryDtypeType, func(c call, _ vm.Value) vm.Value { return newCategoryDtype(c) })
	m.types = append(m.types, vm.Member{Name: "CategoricalDtype", Value: categoryDtypeType})
	m.class(categoricalType, &constructors[0], append(array, m.strings...))
	m.class(categoryDtypeType, &constructors[1], append(dtype, vm.Member{Name: "name", Value: vm.Str("category")}, vm.Member{Name: "kind", Value: vm.Str("O")}))
	m.classes = append(m.classes, vm.Class{Type: catAccessorType, Members: cat}, vm.Class{Type: timeArrayType, Members: m.strings})
	m.binning()
}
