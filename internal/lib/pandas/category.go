package pandas

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// category is a categorical dtype. A column stores Int64 codes, with a null for NaN.
// One without inner is the bare "category", whose values the data decides.
type category struct {
	inner   Dtype
	stored  []column.Scalar
	ordered bool
	// codes finds a stored value.
	codes map[column.Scalar]int64
	// digest stands for the values in the names of kernels.
	digest string
}

// maxCategories bounds a dtype, whose categories stay on the heap.
const maxCategories = 1 << 17

// categoryBytes is about what one category takes on the heap, its text aside.
const categoryBytes = 192

var categoryDtypeType = class("CategoricalDtype", nil)

// Category returns the categorical dtype whose categories are the values of c on rows, in
// their order. A column of it holds Int64 positions among them, with a null for NaN.
func Category(t *vm.Thread, rows *engine.Rows, c *Column, ordered bool) Extension {
	return categoryOf(t, rows, c, ordered)
}

func categoryOf(t *vm.Thread, rows *engine.Rows, c *Column, ordered bool) *category {
	if n := count(t, rows); n > maxCategories {
		t.AbstainHint("leave the column as it is", "%d categories are more than the %d that are supported", n, maxCategories)
	}
	if c = c.decoded(t, rows); c.Dtype() == numpy.Object {
		if c = inferred(t, c, kindsIn(t, rows, c)); c.Dtype() == numpy.Object {
			t.AbstainHint("convert with .astype(str) first", "categories of dtype object are not supported")
		}
	}
	cursor, err := rows.Open(c.Expr)
	t.Check(err)
	t.Reserve(mem.Bytes(count(t, rows)) * categoryBytes)
	var stored []column.Scalar
	for cursor.Next() {
		t.Tick()
		stored = append(stored, cursor.At(0))
	}
	t.Check(cursor.Err())
	return newCategory(t, c.Dtype(), stored, ordered)
}

// newCategory returns the same pointer for the same arguments.
func newCategory(t *vm.Thread, inner Dtype, stored []column.Scalar, ordered bool) *category {
	d := &category{inner: inner, stored: stored, ordered: ordered, digest: digestOf(inner, stored)}
	known := vm.Local(t, (*category)(nil), func() map[string]*category { return map[string]*category{} })
	key := d.digest + strconv.FormatBool(ordered)
	if known[key] != nil {
		return known[key]
	}
	d.codes = make(map[column.Scalar]int64, len(stored))
	for i, s := range stored {
		if s.Null {
			t.Raise(vm.ValueError, "Categorical categories cannot be null")
		}
		d.codes[s] = int64(i)
	}
	if len(d.codes) < len(stored) {
		t.Raise(vm.ValueError, "Categorical categories must be unique")
	}
	known[key] = d
	return d
}

func digestOf(d Dtype, stored []column.Scalar) string {
	hash := sha256.New()
	var p []byte
	for _, s := range stored {
		p = fmt.Appendf(p[:0], "%t %t %d %x %q", s.Null, s.Bool, s.Int, s.Float, s.Text)
		hash.Write(p)
	}
	return d.String() + string(hash.Sum(nil))
}

func isCategory(d Dtype) bool {
	_, ok := d.(*category)
	return ok
}

func refuseCategories(t *vm.Thread, what string, columns ...*Column) {
	if slices.ContainsFunc(columns, func(c *Column) bool { return isCategory(c.Dtype()) }) {
		t.AbstainHint("convert with .astype(str) first", "%s is not supported on dtype category", what)
	}
}

func (*category) Type() *vm.Type         { return categoryDtypeType }
func (*category) String() string         { return "category" }
func (*category) Physical() column.Type  { return column.Int64 }
func (*category) Str(*vm.Thread) string  { return "category" }
func (*category) Hash(*vm.Thread) uint64 { return 0 }

func (d *category) Repr(t *vm.Thread) string {
	return shown(t)(displayOf(t).CategoricalDtypeRepr(d.known(t).Display(t).Categories))
}

func (d *category) known(t *vm.Thread) *category {
	if d.inner == nil {
		t.Abstain("a categorical dtype without categories is supported by astype only")
	}
	return d
}

// equals is ==, for which the order of unordered categories does not count.
func (d *category) equals(other *category) bool {
	return d == other || !d.ordered && !other.ordered && d.inner == other.inner && len(d.stored) == len(other.stored) &&
		all(d.stored, func(s column.Scalar) bool { _, ok := other.codes[s]; return ok })
}

func (d *category) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if op != vm.Eq && op != vm.Ne {
		return t.Abstain("%s is not supported on dtypes", op)
	}
	e, ok := other.(*category)
	return vm.Bool((other == vm.Str("category") || ok && d.known(t).equals(e.known(t))) == (op == vm.Eq))
}

func (d *category) Box(t *vm.Thread, s column.Scalar) vm.Value {
	if s.Null && !isTemporal(d.inner) {
		return nan
	}
	if !s.Null {
		s = d.stored[s.Int]
	}
	return boxPlain(t, d.inner, s)
}

func (d *category) Unbox(t *vm.Thread, v vm.Value) (column.Scalar, bool) {
	if _, binned := d.inner.(intervalDtype); binned && isNumber(dtypeOf(v)) || isNumeric(d.inner) && isNumeric(dtypeOf(v)) && isNumber(d.inner) != isNumber(dtypeOf(v)) {
		t.Abstain("looking for %s among categories of dtype %s is not supported", vm.Repr(t, v), d.inner)
	}
	s, ok := unbox(t, d.inner, v)
	code, found := d.codes[s]
	return column.OfInt(code), ok && found
}

func (d *category) Display(t *vm.Thread) render.Dtype {
	const ends = 5
	stored := d.stored
	if len(stored) > 2*ends {
		stored = slices.Concat(stored[:ends], stored[len(stored)-ends:])
	}
	values := render.Column{Dtype: displayDtype(t, d.inner), Cells: mapped(stored, func(s column.Scalar) render.Cell { return storedCell(t, d.inner, s) })}
	return render.Dtype{Kind: render.Category, Name: "category", Categories: &render.Categories{Len: int64(len(d.stored)), Values: values, Ordered: d.ordered}}
}

func (d *category) values(t *vm.Thread) []vm.Value {
	return mapped(d.stored, func(s column.Scalar) vm.Value { return boxPlain(t, d.inner, s) })
}

// every has each category once, in order.
func (d *category) every(t *vm.Thread, name vm.Value) *Index {
	rows := t.Engine().Range(int64(len(d.stored)))
	ix := flatIndex(rows, NewColumn(d, rows.Position()), name)
	ix.unique = true
	return ix
}

// index is .categories.
func (d *category) index(t *vm.Thread) *Index {
	ix := d.known(t).every(t, vm.None)
	ix.Levels[0] = d.column(d.inner, d.stored, ix.Levels[0])
	return ix
}

// column gives each row of c the entry of a table, with one for each category, that its code picks.
func (d *category) column(to Dtype, entries []column.Scalar, c *Column) *Column {
	physical, digest := to.Physical(), d.digest
	if to != d.inner || len(entries) > 0 && &entries[0] != &d.stored[0] {
		digest = digestOf(to, entries)
	}
	return NewColumn(to, engine.MapRows("entries "+digest, physical, func(w *column.Writer, args []column.Vector, row int) {
		if code := args[0].Ints[row]; args[0].Missing(row) || uint64(code) >= uint64(len(entries)) {
			w.Null()
		} else {
			writeScalar(w, &entries[code])
		}
	}, c.Expr))
}

// decoded is the values of a categorical column in a dtype of their own, and any other column as it is.
func (c *Column) decoded(t *vm.Thread, rows *engine.Rows) *Column {
	if !isCategory(c.Dtype()) {
		return c
	}
	c = c.iterated(t, rows)
	d := c.Dtype().(*category)
	if withMissing(d.inner) != d.inner && anyTrue(t, rows, c.missing()) {
		return c.widened(t, withMissing(d.inner))
	}
	return d.column(d.inner, d.stored, c)
}

// encoded finds the values of c, which has the dtype of the categories. Others become NaN.
func (d *category) encoded(c *Column) *Column {
	write := func(w *column.Writer, value column.Scalar) {
		if code, found := d.codes[value]; found {
			w.Int(code)
		} else {
			w.Null()
		}
	}
	name := "codes " + d.digest
	if c.Expr.Type() == column.String {
		return NewColumn(d, mapTexts(name, column.Int64, c.Expr, func(w *column.Writer, text string) { write(w, column.OfText(text)) }))
	}
	return NewColumn(d, engine.MapRows(name, column.Int64, func(w *column.Writer, args []column.Vector, row int) { write(w, args[0].At(row)) }, c.Expr))
}

// recoded converts a column of other categories. Those that d lacks become NaN.
func (d *category) recoded(t *vm.Thread, c *Column) *Column {
	from := c.Dtype().(*category)
	if from.digest == d.digest {
		return NewColumn(d, c.Expr)
	}
	return from.column(d, mapped(from.values(t), func(v vm.Value) column.Scalar {
		if code, ok := d.Unbox(t, v); ok {
			return code
		}
		return column.Null(column.Int64)
	}), c)
}

// Categorize is astype("category") on the rows of c. If chunk is not 0, the categories are
// sorted within each run of so many rows, and each run adds its new ones after the earlier.
func Categorize(t *vm.Thread, rows *engine.Rows, c *Column, chunk int64) *Column {
	if c.Dtype() == numpy.Object {
		t.AbstainHint("convert with .astype(str) first", "categories of dtype object are not supported")
	}
	keep(t, rows, []*Column{c})
	gs := divide(t, rows, []*Column{c}, []vm.Value{vm.None}, true, true)
	order := gs.index.Rows
	// One run that has values needs no order of its own.
	if chunk != 0 && (count(t, rows) > chunk || count(t, order) == 0) {
		runs := rows.GroupBy(engine.Map2("quotient", rows.Position(), intLiteral(t, chunk), floorDiv))
		if fold(t, runs.Rows(), engine.Min(runs.Aggregate(engine.Count(c.Expr)))).Int == 0 {
			t.AbstainHint("call .astype('category') after reading", "reading a category with no values in some chunk of rows is not supported")
		}
		order = order.Sort(engine.SortKey{Expr: engine.Map2("quotient", gs.FirstPosition(), intLiteral(t, chunk), floorDiv)})
	}
	return categoryOf(t, order, gs.index.Levels[0], false).encoded(c)
}

// convertCategories is astype from or to a category.
func convertCategories(t *vm.Thread, rows *engine.Rows, c *Column, to Dtype) *Column {
	from, isEncoded := c.Dtype().(*category)
	d, encodes := to.(*category)
	switch {
	case !encodes && to == numpy.Object:
		return toObjects(t, c.iterated(t, rows))
	case !encodes:
		return from.converted(t, rows, c, to)
	case d.inner == nil:
		if !isEncoded {
			c = Categorize(t, rows, c, 0)
		}
		if from = c.Dtype().(*category); d.ordered {
			return NewColumn(newCategory(t, from.inner, from.stored, true), c.Expr)
		}
		return c
	case isEncoded && from.equals(d):
		return c
	case isEncoded:
		return d.recoded(t, c)
	case c.Dtype() == d.inner:
		return d.encoded(c)
	case c.Dtype() == numpy.Object:
		return convertCategories(t, rows, Categorize(t, rows, inferred(t, c, kindsIn(t, rows, c)), 0), d)
	}
	return d.recoded(t, Categorize(t, rows, c, 0))
}

// converted is astype to a plain dtype, which pandas applies to all categories, used or not.
func (d *category) converted(t *vm.Thread, rows *engine.Rows, c *Column, to Dtype) *Column {
	gaps := anyTrue(t, rows, c.missing())
	if gaps && isInteger(to) {
		t.Raise(vm.ValueError, "Cannot convert float NaN to integer")
	}
	if _, binned := d.inner.(intervalDtype); binned && to == Str {
		c = c.iterated(t, rows)
		d = c.Dtype().(*category)
		return d.column(Str, mapped(d.values(t), func(v vm.Value) column.Scalar { return column.OfText(vm.ToStr(t, v)) }), c)
	}
	if gaps && (to == numpy.Bool || to == Str && withMissing(d.inner) != d.inner) || to == Str && isTemporal(d.inner) {
		t.Abstain("converting these categories to %s is not supported", to)
	}
	ix := d.index(t)
	var entries *Column
	if raised := t.Try(func() { entries = astype(t, ix.Rows, ix.Levels[0], to) }); raised != nil {
		t.RaiseInexact(vm.ValueError, "Cannot cast %s dtype to %s", d.inner, to)
	}
	return d.column(to, collect(t, ix.Rows, entries)[0], c)
}

// IsCategorical reports whether a column has a categorical dtype.
func IsCategorical(c *Column) bool { return c.masked == nil && isCategory(c.Dtype()) }
