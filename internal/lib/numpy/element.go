package numpy

import (
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// window caches a run of elements, so that a loop over a[i] does not scan for each.
type window struct {
	start  int64
	values []column.Scalar
	// visits counts the parts of the column that were asked for.
	visits int
}

const windowSize = 256

// at returns the element at a position in memory order.
func (a *Array) at(t *vm.Thread, position int64) column.Scalar {
	a.mustBeCurrent(t)
	if bits, ok := a.writes[position]; ok {
		return scalar{a.Dtype(), bits}.operand().Const
	}
	w := &a.window
	if position < w.start || position >= w.start+int64(len(w.values)) {
		a.visit(t)
		start := position / windowSize * windowSize
		w.start, w.values = start, collect(t, within(a.data, start, start+windowSize))
	}
	return w.values[position-w.start]
}

// visit keeps the column once many parts of it are read, each of which might otherwise scan from the start.
func (a *Array) visit(t *vm.Thread) {
	if a.window.visits++; a.window.visits == 16 && a.backed() == nil {
		t.Check(a.data.Rows.Keep(a.data.Expr))
	}
}

// offset returns the position in memory order of an element.
func (a *Array) offset(index []int64) (position int64) {
	for i := range index {
		if a.fortran {
			i = len(index) - 1 - i
		}
		position = position*a.shape[i] + index[i]
	}
	return position
}

// collect reads a column that is known to be short.
func collect(t *vm.Thread, o Operand) []column.Scalar {
	columns, err := o.Rows.Collect(o.Expr)
	t.Check(err)
	return columns[0]
}

func within(o Operand, start, stop int64) Operand {
	o.Rows = o.Rows.Slice(start, stop)
	return o
}

func positions(rows *engine.Rows) Operand { return Column(rows, Int64, rows.Position()) }

// sortedBy moves each element to the place that target gives its position.
// The name and the parameters stand for target.
func sortedBy(o Operand, name string, parameters any, target func(int64) int64) Operand {
	key := each(fmt.Sprint(name, parameters), Int64, positions(o.Rows), target)
	o.Rows = o.Rows.Sort(engine.SortKey{Expr: key.Expr})
	return o
}

func bitsOf(s column.Scalar) uint64 {
	switch {
	case s.Type == column.Float64:
		return math.Float64bits(s.Float)
	case s.Bool:
		return 1
	}
	return uint64(s.Int)
}

// settle computes the elements, with the pending writes.
func (a *Array) settle(t *vm.Thread) {
	o, position := a.data, int64(0)
	a.data = build(t, o.Dtype, o.Expr.Type(), func(b *engine.Builder) {
		scan(t, o, func(v *column.Vector) {
			for i := range v.Len() {
				if bits, ok := a.writes[position]; ok {
					b.Append(scalar{o.Dtype, bits}.operand().Const)
				} else {
					b.AppendFrom(v, i)
				}
				position++
			}
		})
	})
	a.writes, a.window, a.depth = nil, window{}, 0
}

// scan visits the batches of a column. Visit must not raise or use the engine.
func scan(t *vm.Thread, o Operand, visit func(*column.Vector)) {
	t.Check(o.Rows.Scan([]*engine.Expr{o.Expr}, func(batch *column.Batch) error {
		visit(&batch.Columns[0])
		return nil
	}))
}

// build returns the column that fill appends, on rows of its own.
func build(t *vm.Thread, d Dtype, stored column.Type, fill func(*engine.Builder)) Operand {
	b := t.Engine().NewBuilder(stored)
	defer b.Discard()
	fill(b)
	rows := t.Engine().Range(b.Len())
	e, err := rows.Attach(b)
	t.Check(err)
	return Column(rows, d, e)
}

// gather returns, for each row of index, the element of source at that position.
func gather(source, index Operand) Operand {
	return Column(index.Rows, source.Dtype, index.Rows.Gather(source.Rows, source.Expr, index.Expr))
}

// cursor yields the stored values of a column until it returns false.
func cursor(t *vm.Thread, o Operand) func() (column.Scalar, bool) {
	c, err := o.Rows.Open(o.Expr)
	t.Check(err)
	return func() (column.Scalar, bool) {
		if !c.Next() {
			t.Check(c.Err())
			return column.Scalar{}, false
		}
		t.Tick()
		return c.At(0), true
	}
}
