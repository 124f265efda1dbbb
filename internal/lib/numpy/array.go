package numpy

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Array is an ndarray of one or more dimensions: a lazy column that holds its
// elements in memory order, and a shape.
type Array struct {
	data Operand
	// shape is nil for one dimension whose length the rows know or will count.
	shape []int64
	// fortran says that the first axis varies fastest, as in the transpose of a new array.
	fortran bool
	// gapped marks a view of several dimensions that numpy cannot walk with one stride.
	gapped bool
	// runs has the lengths of a gapped view's loops, innermost first, if they are known.
	runs []int64
	// backing and guise are set for elements that came from a stored array.
	backing *backing
	guise   *Guise
	objects Objects
	// depth counts the operations since the elements were last computed.
	depth int

	// memory is shared with the arrays that numpy would share memory with, and
	// version is the last write to it that this array reflects.
	memory  *memory
	version int
	// frozen marks a view that cannot be assigned to, though its memory can.
	frozen bool
	// parent is the array of which this one is a part.
	parent *Array
	part   selection
	// writes holds single assignments until the column is next needed.
	writes map[int64]uint64
	window window
}

type memory struct {
	version  int
	readOnly bool
}

// Objects says what the stored values of an array of dtype object stand for.
type Objects struct {
	Box func(column.Scalar) vm.Value
	// Text says that each value is a str, stored as itself, or is null and equals nothing.
	Text bool
}

// ArrayLike is a value with __array__, such as an Index.
type ArrayLike interface {
	ToArray(t *vm.Thread) *Array
}

// PlainArrayLike is an ArrayLike that numpy's functions simply convert.
type PlainArrayLike interface {
	ArrayLike
	ConvertsPlainly()
}

// ConvertsPlainly implements PlainArrayLike.
func (*Array) ConvertsPlainly() {}

// Labelled is a Series or a frame. numpy hands it its ufuncs, and calls its methods
// for sum, mean, std, var, min, max, any, all, argmin, argmax, cumsum, round and clip.
type Labelled interface {
	ArrayLike
	// Elementwise runs a ufunc on args, one of which is the receiver, and labels the result.
	Elementwise(t *vm.Thread, args []vm.Value, ufunc func(operands []Operand) Operand) vm.Value
}

// NewArray returns a one-dimensional array over a column of a numeric or string dtype.
// Assigning to it abstains, since its owner may share it.
func NewArray(o Operand) *Array { return &Array{data: o, memory: &memory{readOnly: true}} }

// NewObjectArray is NewArray for dtype object.
func NewObjectArray(rows *engine.Rows, e *engine.Expr, objects Objects) *Array {
	a := NewArray(Column(rows, Object, e))
	a.objects = objects
	return a
}

// NewShaped is NewArray for a column that holds the elements of a shape in C order.
// The transpose of the result, a.T(), stands for data in Fortran order.
func NewShaped(o Operand, shape ...int64) *Array {
	a := NewArray(o)
	a.shape = shape
	return a
}

// fresh returns an array that shares memory with none.
func fresh(o Operand, shape []int64) *Array { return &Array{data: o, shape: shape, memory: &memory{}} }

// copyOf returns a new array of elements like a's.
func (a *Array) copyOf(o Operand, shape []int64) *Array {
	b := fresh(o, shape)
	b.objects, b.depth, b.backing = a.objects, a.depth+1, a.backing
	if o.Dtype == a.Dtype() {
		b.guise = a.guise
	}
	return b
}

// viewOf is copyOf for a result that shares a's memory.
func (a *Array) viewOf(o Operand, shape []int64) *Array {
	b := a.copyOf(o, shape)
	b.memory, b.version, b.frozen = a.memory, a.version, a.frozen
	return b
}

// with returns a new array of a's shape and order.
func (a *Array) with(o Operand) *Array {
	b := a.copyOf(o, a.shape)
	b.fortran = a.fortran
	return b
}

// Type implements vm.Value.
func (a *Array) Type() *vm.Type {
	if a.guise != nil && a.guise.of == 0 {
		return subclassType
	}
	return ArrayType
}

// ToArray implements ArrayLike.
func (a *Array) ToArray(*vm.Thread) *Array { return a }

// Dtype is a.dtype.
func (a *Array) Dtype() Dtype { return a.data.Dtype }

// Objects describes the elements if the dtype is object.
func (a *Array) Objects() Objects { return a.objects }

// Ndim is a.ndim.
func (a *Array) Ndim() int { return max(len(a.shape), 1) }

// Shape is a.shape, which must not be changed. It may have to count the rows.
func (a *Array) Shape(t *vm.Thread) []int64 {
	if a.shape == nil {
		n, err := a.data.Rows.Count()
		t.Check(err)
		a.shape = []int64{n}
	}
	return a.shape
}

// Size is a.size.
func (a *Array) Size(t *vm.Thread) int64 { return product(a.Shape(t)) }

// Len implements vm.Sized.
func (a *Array) Len(t *vm.Thread) int { return int(a.Shape(t)[0]) }

func product(shape []int64) int64 {
	n := int64(1)
	for _, length := range shape {
		n *= length
	}
	return n
}

// spans counts the axes that are longer than one. With fewer than two, order is moot.
func spans(shape []int64) (n int) {
	for _, length := range shape {
		if length > 1 {
			n++
		}
	}
	return n
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func (a *Array) mustBeCurrent(t *vm.Thread) {
	if a.version != a.memory.version {
		t.AbstainHint("slice again after assigning, or take a .copy()",
			"using an array after assigning to another view of it is not supported")
	}
}

// maxDepth keeps a loop such as total = total + x from growing one expression without end.
const maxDepth = 32

// stored returns the elements in memory order.
func (a *Array) stored(t *vm.Thread) Operand {
	a.mustBeCurrent(t)
	if len(a.writes) > 0 || a.depth > maxDepth {
		a.settle(t)
	}
	return a.data
}

// Flat returns the elements in C order.
func (a *Array) Flat(t *vm.Thread) Operand {
	o := a.stored(t)
	if !a.fortran {
		return o
	}
	shape := a.shape
	return sortedBy(o, "transposed", shape, func(position int64) (target int64) {
		for _, length := range shape {
			target, position = target*length+position%length, position/length
		}
		return target
	})
}

// T is a.T.
func (a *Array) T(t *vm.Thread) *Array {
	b := a.viewOf(a.stored(t), reversed(a.shape))
	b.fortran, b.gapped, b.runs = !a.fortran && spans(a.shape) > 1, a.gapped, a.runs
	return b
}

// On returns the elements in C order as a column of rows, which must be as many.
func (a *Array) On(t *vm.Thread, rows *engine.Rows) Operand { return moved(a.Flat(t), rows) }

// moved pairs the values of a column, by position, with as many other rows.
func moved(o Operand, rows *engine.Rows) Operand {
	if o.Rows == rows {
		return o
	}
	if e, ok := rows.Carry(o.Rows, o.Expr); ok {
		return Column(rows, o.Dtype, e)
	}
	return Column(rows, o.Dtype, rows.Deferred("numpy copy", o.Expr.Type(), func(b *engine.Builder) error {
		return o.Rows.Scan([]*engine.Expr{o.Expr}, func(batch *column.Batch) error {
			b.AppendVector(&batch.Columns[0])
			return nil
		})
	}, o.Expr, o.Rows.Position()))
}

// Box returns the element that a stored value stands for.
func (a *Array) Box(s column.Scalar) vm.Value {
	if a.Dtype() == Object {
		return a.objects.Box(s)
	}
	return Box(a.Dtype(), s)
}
