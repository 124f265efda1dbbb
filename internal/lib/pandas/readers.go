package pandas

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// NewRangeIndex labels rows by a range of their length.
func NewRangeIndex(rows *engine.Rows, span vm.Range, name vm.Value) *Index {
	constant := func(x int64) *engine.Expr { return rows.Session().Literal(column.OfInt(x)) }
	ix := flatIndex(rows, ints(engine.Add(engine.Multiply(rows.Position(), constant(span.Step)), constant(span.Start))), name)
	ix.unique, ix.span = true, func(*vm.Thread) (vm.Range, bool) { return span, true }
	return ix
}

// NumberedFrom labels rows from first on, and counts them only if the program asks.
func NumberedFrom(rows *engine.Rows, first int64) *Index {
	ix := NewRangeIndex(rows, vm.Range{Start: first, Step: 1}, vm.None)
	ix.span = func(t *vm.Thread) (vm.Range, bool) {
		return vm.Range{Start: first, Stop: first + count(t, rows), Step: 1}, true
	}
	return ix
}

// AppendObjectNone appends None as an object column stores it.
func AppendObjectNone(dst []byte) []byte { return append(dst, tagNone) }

// EncodeObject returns any value as an object column stores it. One that has no form as bytes stays on the heap.
func EncodeObject(t *vm.Thread, v vm.Value) []byte { return []byte(encodeObject(t, v).Text) }

// RefusedColumn is a column of an input that stops the run with an error if it is used.
func RefusedColumn(t *vm.Thread, rows *engine.Rows, refusal error) *Column {
	e := rows.Deferred("refused: "+refusal.Error(), column.Int64, func(*engine.Builder) error { return refusal })
	return LazyColumn(e, func() Dtype {
		t.Check(refusal)
		return nil
	})
}
