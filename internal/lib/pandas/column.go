package pandas

import (
	"iter"
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Column is an immutable, lazy run of values with a dtype. The Index of its
// owner says which rows it covers. Bool and integer columns have no nulls.
type Column struct {
	Expr  *engine.Expr
	dtype Dtype
	ask   func() Dtype
	// masked is set for a column of a nullable dtype.
	masked *maskedDtype
	// edits counts the assignments piled up in Expr.
	edits int
	// lists is set if each object is known to be a stored list of str, or NaN.
	lists bool
	// origin is set on a level of a MultiIndex if the order of pandas' codes is known.
	origin *levelOrigin
	// parsed is the rows of the file, for a column that is as it was read.
	parsed *engine.Rows
}

// NewColumn returns the column of e, whose type is d's physical one.
func NewColumn(d Dtype, e *engine.Expr) *Column { return &Column{Expr: e, dtype: d} }

// LazyColumn returns a source's column. Ask is called at most once, and only
// when an answer depends on the dtype.
func LazyColumn(e *engine.Expr, ask func() Dtype) *Column { return &Column{Expr: e, ask: ask} }

// Dtype is the column's dtype. Asking obliges the engine to parse a source's column.
func (c *Column) Dtype() Dtype {
	if c.dtype == nil {
		c.Expr.Type()
		c.dtype = c.ask()
	}
	return c.dtype
}

func bools(e *engine.Expr) *Column  { return NewColumn(numpy.Bool, e) }
func ints(e *engine.Expr) *Column   { return NewColumn(numpy.Int64, e) }
func floats(e *engine.Expr) *Column { return NewColumn(numpy.Float64, e) }

func literal(t *vm.Thread, s column.Scalar) *engine.Expr { return t.Engine().Literal(s) }
func intLiteral(t *vm.Thread, x int64) *engine.Expr      { return literal(t, column.OfInt(x)) }
func floatLiteral(t *vm.Thread, x float64) *engine.Expr  { return literal(t, column.OfFloat(x)) }
func boolLiteral(t *vm.Thread, b bool) *engine.Expr      { return literal(t, column.OfBool(b)) }

// filled is a column with v in every row.
func filled(t *vm.Thread, v vm.Value) *Column {
	if !isScalar(v) || isBig(v) {
		t.Abstain("filling a column with a %s is not supported", v.Type())
	}
	d := dtypeOf(v)
	s, _ := unbox(t, d, v)
	return NewColumn(d, literal(t, s))
}

func (c *Column) operand(rows *engine.Rows) numpy.Operand {
	return numpy.Column(rows, numpyDtype(c.Dtype()), c.Expr)
}

func fromOperand(t *vm.Thread, o numpy.Operand) *Column {
	if o.Expr == nil {
		return NewColumn(o.Dtype, literal(t, o.Const))
	}
	return NewColumn(o.Dtype, o.Expr)
}

// widened converts c to a dtype from commonDtype or withMissing.
func (c *Column) widened(t *vm.Thread, to Dtype) *Column {
	switch {
	case c.Dtype() == to:
		return c
	case to == numpy.Object:
		return toObjects(t, c)
	case !isNumeric(c.Dtype()):
		return widenedExtension(t, c, to)
	}
	return fromOperand(t, numpy.Cast(t, c.operand(nil), numpyDtype(to)))
}

// asFloats is a numeric column as Float64.
func (c *Column) asFloats(t *vm.Thread) *engine.Expr { return c.widened(t, numpy.Float64).Expr }

// present is Expr with every missing value a null, None included.
func (c *Column) present() *engine.Expr {
	if c.masked != nil || c.Dtype() != numpy.Object {
		return c.Expr
	}
	return mapObjects("present objects", column.String, c, (*column.Writer).Text)
}

func (c *Column) missing() *engine.Expr { return engine.IsMissing(c.present()) }

// key is equal where the values are equal and null where they are missing. It
// is in their order too, unless they are objects that Python cannot order.
func (c *Column) key(t *vm.Thread, rows *engine.Rows) *engine.Expr {
	switch c.Dtype() {
	case numpy.Uint64:
		return engine.Map("unsigned order", c.Expr, func(x int64) int64 { return x ^ math.MinInt64 })
	case numpy.Object:
		if kindsIn(t, rows, c)&kindOther != 0 {
			t.Abstain("matching or ordering is not supported on a column of lists, tuples or other objects")
		}
		return mapObjects("object key", column.String, c, func(w *column.Writer, p []byte) {
			var buffer [64]byte
			w.Text(appendObjectKey(buffer[:0], p))
		})
	}
	return c.Expr
}

// keyOf is what key holds for v, if a column of this dtype can hold v.
func keyOf(t *vm.Thread, d Dtype, v vm.Value) (column.Scalar, bool) {
	s, ok := unbox(t, d, v)
	switch {
	case !ok:
	case isMissing(v):
		s = column.Null(d.Physical())
	case d == numpy.Uint64:
		s.Int ^= math.MinInt64
	case d == numpy.Object:
		s.Text = string(appendObjectKey(nil, []byte(s.Text)))
	}
	return s, ok
}

// sortKey is key, for values that Python can put in order.
func (c *Column) sortKey(t *vm.Thread, rows *engine.Rows) *engine.Expr {
	if c.Dtype() == numpy.Object {
		k := kindsIn(t, rows, c) &^ (kindMissing | kindNarrow)
		if !k.within(kindStr) && !k.within(kindNumeric|kindBig) && k != plainDate.kind() {
			t.AbstainHint("convert it with pd.to_numeric or .astype(str)", "ordering a column of mixed types is not supported")
		}
	}
	return c.key(t, rows)
}

// moved is c, a column of from, as a column of as many other rows.
func (c *Column) moved(from, to *engine.Rows) *Column {
	if _, constant := c.Expr.Literal(); constant || from == to {
		return c
	}
	d := c.Dtype()
	return NewColumn(d, to.Deferred("moved", d.Physical(), func(b *engine.Builder) error {
		return from.Scan([]*engine.Expr{c.Expr}, func(batch *column.Batch) error {
			b.AppendVector(&batch.Columns[0])
			return nil
		})
	}, c.Expr, from.Position()))
}

func exprsOf(columns []*Column) []*engine.Expr {
	return mapped(columns, func(c *Column) *engine.Expr {
		c.Dtype()
		return c.Expr
	})
}

func mapped[A, B any](items []A, f func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func picked[T any](items []T, positions []int) []T {
	return mapped(positions, func(i int) T { return items[i] })
}

// positionsWhere lists the numbers below n that pass a test.
func positionsWhere(n int, test func(int) bool) []int {
	positions := []int{}
	for i := range n {
		if test(i) {
			positions = append(positions, i)
		}
	}
	return positions
}

func count(t *vm.Thread, rows *engine.Rows) int64 {
	n, err := rows.Count()
	t.Check(err)
	return n
}

func fold(t *vm.Thread, rows *engine.Rows, aggregate *engine.Aggregate) column.Scalar {
	results, err := rows.Reduce(aggregate)
	t.Check(err)
	return results[0]
}

func anyTrue(t *vm.Thread, rows *engine.Rows, mask *engine.Expr) bool {
	return fold(t, rows, engine.IntSum(mask)).Int > 0
}

// collect copies columns of few rows to the heap.
func collect(t *vm.Thread, rows *engine.Rows, columns ...*Column) [][]column.Scalar {
	values, err := rows.Collect(exprsOf(columns)...)
	t.Check(err)
	return values
}

// boxer is box or boxPlain.
type boxer func(*vm.Thread, Dtype, column.Scalar) vm.Value

// reader returns a function that gives the next row in a new slice, or nil at the end.
func reader(t *vm.Thread, rows *engine.Rows, as boxer, columns ...*Column) func() []vm.Value {
	cursor, err := rows.Open(exprsOf(columns)...)
	t.Check(err)
	return func() []vm.Value {
		if t.Tick(); !cursor.Next() {
			t.Check(cursor.Err())
			return nil
		}
		row := make([]vm.Value, len(columns))
		for i, c := range columns {
			row[i] = as(t, c.dtype, cursor.At(i))
		}
		return row
	}
}

// eachRow yields the rows of some columns as Python's values.
func eachRow(t *vm.Thread, rows *engine.Rows, columns ...*Column) iter.Seq[[]vm.Value] {
	return func(yield func([]vm.Value) bool) {
		next := reader(t, rows, boxPlain, columns...)
		for row := next(); row != nil; row = next() {
			if !yield(row) {
				return
			}
		}
	}
}

// iterator is a Python iterator over rows, each of which shape turns into one value.
func iterator(t *vm.Thread, rows *engine.Rows, columns []*Column, shape func(row []vm.Value) vm.Value) vm.Iterator {
	next := reader(t, rows, boxPlain, mapped(columns, func(c *Column) *Column { return c.iterated(t, rows) })...)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if row := next(); row != nil {
			return shape(row)
		}
		return nil
	})
}

// builder collects Python values in bounded memory.
type builder struct {
	t      *vm.Thread
	values *engine.Builder
	kinds  kinds
}

func newBuilder(t *vm.Thread) *builder {
	return &builder{t: t, values: t.Engine().NewBuilder(column.String)}
}

func (b *builder) add(v vm.Value) {
	switch v.(type) {
	case *Series, *DataFrame:
		b.t.Abstain("a %s as one value of a column is not supported", v.Type().Name)
	}
	s := encodeObject(b.t, v)
	b.kinds |= kindOf([]byte(s.Text[:min(len(s.Text), 10)]))
	b.values.Append(s)
}

// objects finishes the values as an object column of rows.
func (b *builder) objects(rows *engine.Rows) *Column {
	e, err := rows.Attach(b.values)
	b.t.Check(err)
	return NewColumn(numpy.Object, e)
}

// inferred finishes the values as a column of the dtype that pandas would choose.
func (b *builder) inferred(rows *engine.Rows) *Column { return inferred(b.t, b.objects(rows), b.kinds) }

// computed calls f for each row of some columns, and leaves its results in a builder.
func computed(t *vm.Thread, rows *engine.Rows, f func(row []vm.Value) vm.Value, columns ...*Column) *builder {
	b, finished := newBuilder(t), false
	defer func() {
		if !finished {
			b.values.Discard()
		}
	}()
	for row := range eachRow(t, rows, columns...) {
		b.add(f(row))
	}
	finished = true
	return b
}

// columnOf makes a column of rows from one value for each. A nil dtype is
// inferred; any other must be able to hold the values.
func columnOf(t *vm.Thread, rows *engine.Rows, d Dtype, values []vm.Value) *Column {
	if d == nil {
		b := newBuilder(t)
		for _, v := range values {
			b.add(v)
		}
		return b.inferred(rows)
	}
	b := t.Engine().NewBuilder(d.Physical())
	defer b.Discard()
	for _, v := range values {
		b.Append(filledWith(t, d, v))
	}
	e, err := rows.Attach(b)
	t.Check(err)
	return NewColumn(d, e)
}
