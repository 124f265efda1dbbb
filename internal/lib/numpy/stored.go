package numpy

import (
	"errors"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// backing ties a column to the box of a stored array that it reads. While an
// array has that very column, its slices and whole reductions go to the chunks directly.
type backing struct {
	view    *chunked.View
	rows    *engine.Rows
	expr    *engine.Expr
	summary *column.Summary
}

// StoreError makes a damaged or unsupported store abstain, and passes any other error on.
func StoreError(err error) error {
	if _, ok := errors.AsType[*chunked.Error](err); ok {
		return vm.Abstainf("%v", err)
	}
	return err
}

// StoredColumn returns the items of a view as a column of rows, which must be as many.
func StoredColumn(rows *engine.Rows, view *chunked.View) *engine.Expr {
	return rows.Stored(view.Array.Item.Physical(), func(r *arena.Region, start int64, n int) column.Vector {
		v, err := view.Read(r, start, n)
		arena.Must(StoreError(err))
		return v
	})
}

// StoredDtype is the dtype of stored numbers, byte order aside.
func StoredDtype(item chunked.Item) Dtype { return sized(byte(item.Kind), item.Size) }

func newBacking(t *vm.Thread, view *chunked.View) *backing {
	rows := t.Engine().Range(view.Size())
	return &backing{view: view, rows: rows, expr: StoredColumn(rows, view)}
}

// Stored returns a new array with the items of a view, which it reads when they
// are needed. An object dtype stands for str. Guise may be nil.
func Stored(t *vm.Thread, view *chunked.View, d Dtype, guise *Guise) *Array {
	b := newBacking(t, view)
	a := fresh(Column(b.rows, d, b.expr), view.Shape())
	if a.backing, a.guise = b, guise; d == Object {
		a.objects = TextObjects()
	}
	return a
}

// TextObjects describes objects that are all str.
func TextObjects() Objects {
	return Objects{Box: func(s column.Scalar) vm.Value { return vm.Str(s.Text) }, Text: true}
}

// NewWritable is NewShaped for elements that nothing else holds, so that they can be assigned to.
func NewWritable(o Operand, shape ...int64) *Array { return fresh(o, shape) }

// Detached returns the elements of a in memory of their own, without gaps and in the same order.
func (a *Array) Detached(t *vm.Thread) *Array { return a.with(a.stored(t)) }

// Boxed returns an array of objects whose stored values stand for other objects.
func (a *Array) Boxed(t *vm.Thread, objects Objects) *Array {
	b := a.Detached(t)
	b.objects = objects
	return b
}

// Fortran reports whether the first axis varies fastest in memory.
func (a *Array) Fortran() bool { return a.fortran }

func (a *Array) backed() *backing {
	if b := a.backing; b != nil && b.expr == a.data.Expr && b.rows == a.data.Rows && len(a.writes) == 0 {
		return b
	}
	return nil
}

// storedPart returns a selection as a smaller box of the stored array, or nil if it is none.
func (a *Array) storedPart(t *vm.Thread, s selection) *Array {
	a.mustBeCurrent(t)
	b := a.backed()
	if b == nil || product(s.shape) == 0 {
		return nil
	}
	// Axes of length one come and go by indexing, and take no part.
	rest := slices.DeleteFunc(slices.Clone(s.picks), func(p pick) bool { return p.length == 1 })
	picks := slices.Repeat([]chunked.Pick{{Step: 1, Count: 1}}, len(b.view.Picks))
	for axis, length := range b.view.Shape() {
		if length == 1 {
			continue
		}
		if len(rest) == 0 || rest[0].length != length || rest[0].step < 0 {
			return nil
		}
		picks[axis], rest = chunked.Pick{Start: rest[0].start, Step: rest[0].step, Count: rest[0].count}, rest[1:]
	}
	if product(s.shape) < b.view.Size() {
		b = newBacking(t, b.view.Select(picks))
	}
	part := a.viewOf(Column(b.rows, a.Dtype(), b.expr), s.shape)
	part.backing, part.depth = b, 0
	return part
}

// Along indexes one axis by a vector of bools or integers. The result is in C order.
func (a *Array) Along(t *vm.Thread, axis int, index *Array) *Array {
	index.mustBeFlat(t, "indexing along an axis")
	o, shape := a.Flat(t), slices.Clone(a.Shape(t))
	length, inner := shape[axis], weakInt(max(product(shape[axis+1:]), 1))
	if index.Dtype() == Bool {
		if index.Size(t) != length {
			t.RaiseInexact(vm.IndexError, "boolean index did not match indexed array along axis %d", axis)
		}
		place := Binary(t, vm.Mod, Binary(t, vm.FloorDiv, positions(o.Rows), inner), weakInt(max(length, 1)))
		o.Rows = o.Rows.Filter(gather(index.stored(t), place).Expr)
		shape[axis] = nonzero(t, index).Size(t)
		return a.copyOf(o, shape)
	}
	at := fresh(counting(t, length).checkedIndices(t, index, axis), nil)
	shape[axis] = at.Size(t)
	targets := positions(t.Engine().Range(product(shape)))
	row, count := Binary(t, vm.FloorDiv, targets, inner), weakInt(max(shape[axis], 1))
	place := Binary(t, vm.Add, Binary(t, vm.Mul, Binary(t, vm.FloorDiv, row, count), weakInt(length)), gather(at.data, Binary(t, vm.Mod, row, count)))
	return a.copyOf(gather(o, Binary(t, vm.Add, Binary(t, vm.Mul, place, inner), Binary(t, vm.Mod, targets, inner))), shape)
}

// IndexArray returns a key as an array of bools or integers, or nil if it is not a sequence or an array.
func IndexArray(t *vm.Thread, key vm.Value) *Array {
	if !isAdvanced(key) {
		return nil
	}
	return indexArray(t, key)
}
