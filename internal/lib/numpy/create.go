package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxElements is far more than could be scanned in a job's time, and keeps positions from overflowing.
const maxElements = 1 << 44

func checkedShape(t *vm.Thread, shape []int64) []int64 {
	size := 1.0
	for _, length := range shape {
		if length < 0 {
			t.Raise(vm.ValueError, "negative dimensions are not allowed")
		}
		size *= float64(max(length, 1))
	}
	if len(shape) == 0 || len(shape) > maxDimensions || size > maxElements {
		t.Abstain("an array of shape %s is not supported", compactShape(shape))
	}
	return shape
}

// lengths reads a shape, which may be one integer.
func lengths(t *vm.Thread, v vm.Value) []int64 {
	items := []vm.Value{v}
	if isSequence(v) {
		items = vm.Items(t, v)
	}
	shape := make([]int64, len(items))
	for i, item := range items {
		length, ok := vm.AsInt(t, item)
		if !ok || item.Type() == vm.BoolType {
			t.Abstain("%s in a shape is not supported", item.Type())
		}
		shape[i] = length
	}
	return shape
}

// counting is numpy.arange(n).
func counting(t *vm.Thread, n int64) *Array {
	return fresh(positions(t.Engine().Range(n)), checkedShape(t, []int64{n}))
}

func full(t *vm.Thread, shape []int64, value vm.Value, d Dtype) *Array {
	if d == 0 {
		d = commonDtype(t, []vm.Value{value})
	}
	return fresh(literal(t.Engine().Range(product(checkedShape(t, shape))), d, convert(t, value, d).Const), shape)
}

func arange(t *vm.Thread, args vm.Args) vm.Value {
	bounds := []vm.Value{args.At[0], args.Or(1, vm.None), args.Or(2, vm.Int(1))}
	if bounds[1] == vm.None {
		bounds[0], bounds[1] = vm.Int(0), bounds[0]
	}
	d := Int64
	for _, v := range bounds {
		o, ok := Constant(v)
		if !ok || o.big != nil || o.Dtype != Int64 && o.Dtype != Float64 {
			t.Abstain("arange is not supported on %s", v.Type())
		}
		d = max(d, o.Dtype)
	}
	// numpy does this arithmetic on the Python objects.
	start, step := Item(bounds[0]), Item(bounds[2])
	if !vm.Truth(t, step) {
		t.Abstain("arange with a step of zero is not supported")
	}
	n := math.Ceil(vm.ToFloat(t, vm.Binary(t, vm.TrueDiv, vm.Binary(t, vm.Sub, Item(bounds[1]), start), step)))
	if !(math.Abs(n) < maxElements) || !isFinite(vm.ToFloat(t, step)) {
		t.Abstain("arange of this length is not supported")
	}
	first, second := convert(t, start, d), convert(t, vm.Binary(t, vm.Add, start, step), d)
	a := counting(t, int64(max(n, 0)))
	filled := Binary(t, vm.Add, first, Binary(t, vm.Mul, a.data, Binary(t, vm.Sub, second, first)))
	if d == Float64 {
		filled = Where(t, Compare(t, vm.Gt, a.data, weakInt(1)), filled, Where(t, a.data, second, first))
	}
	wanted := dtypeArg(t, args, 3)
	if wanted != 0 && wanted != d && (d != Int64 || wanted != Float64) {
		args.Unsupported(t, 3)
	}
	return a.with(Cast(t, filled, max(wanted, d)))
}

// linspace returns n points from start to stop, computed in their float dtype.
func linspace(t *vm.Thread, start, stop Operand, n int64, endpoint bool) *Array {
	d := ResultType(start, stop)
	if !d.IsFloat() {
		d = Float64
	}
	start, stop = Cast(t, start, d), Cast(t, stop, d)
	intervals := n
	if endpoint {
		intervals--
	}
	a := counting(t, n)
	points, delta := Cast(t, a.data, d), Binary(t, vm.Sub, stop, start)
	if intervals > 0 {
		if step := Binary(t, vm.TrueDiv, delta, weakInt(intervals)); step.Const.Float != 0 {
			delta = step
		} else {
			points = Binary(t, vm.TrueDiv, points, weakInt(intervals))
		}
	}
	points = Binary(t, vm.Add, Binary(t, vm.Mul, points, delta), start)
	if endpoint && n > 1 {
		points = Where(t, Compare(t, vm.Eq, a.data, weakInt(n-1)), stop, points)
	}
	return a.with(points)
}

// reshaped gives a another shape of the same size.
func (a *Array) reshaped(t *vm.Thread, shape []int64) *Array {
	long := func(shape []int64) []int64 {
		return slices.DeleteFunc(slices.Clone(shape), func(length int64) bool { return length == 1 })
	}
	b := a.viewOf(a.stored(t), shape)
	if b.fortran = a.fortran && slices.Equal(long(a.shape), long(shape)); a.fortran && !b.fortran {
		if len(shape) > a.Ndim() || a.Ndim() > 2 && len(shape) > 1 { // numpy may find a view in neither order
			t.AbstainHint("reshape a .copy()", "this reshape of a transposed array is not supported")
		}
		b.data = a.Flat(t)
	}
	b.gapped = a.gapped && spans(shape) > 1
	return b
}

func (a *Array) reshape(t *vm.Thread, wanted vm.Value) *Array {
	shape, size := lengths(t, wanted), a.Size(t)
	if i := slices.Index(shape, -1); i >= 0 {
		shape[i] = 1
		if slices.Contains(shape, -1) {
			t.Raise(vm.ValueError, "can only specify one unknown dimension")
		}
		if slices.Min(shape) <= 0 {
			t.Abstain("reshaping to %s is not supported", vm.Repr(t, wanted))
		}
		rest := product(checkedShape(t, shape))
		if size%rest != 0 {
			t.RaiseInexact(vm.ValueError, "cannot reshape array of size %d into shape %s", size, vm.Repr(t, wanted))
		}
		shape[i] = size / rest
	} else if len(shape) > 0 && slices.Min(shape) < 0 {
		t.Abstain("reshaping to %s is not supported", vm.Repr(t, wanted))
	}
	if product(checkedShape(t, shape)) != size {
		t.Raise(vm.ValueError, "cannot reshape array of size %d into shape %s", size, compactShape(shape))
	}
	return a.reshaped(t, shape)
}

// concatenate joins arrays along their first axis.
func concatenate(t *vm.Thread, arrays []*Array) *Array {
	if len(arrays) == 0 {
		t.Raise(vm.ValueError, "need at least one array to concatenate")
	}
	first, d, length := arrays[0], arrays[0].Dtype(), int64(0)
	for _, a := range arrays {
		if !slices.Equal(a.Shape(t)[1:], first.Shape(t)[1:]) || a.fortran {
			t.Abstain("joining arrays that are transposed or of unequal shape is not supported")
		}
		if length += a.shape[0]; d > unicode && a.Dtype() > unicode {
			d = max(d, a.Dtype())
			continue
		}
		requireNumeric(t, "joining", first.data, a.data)
		d = Promote(d, a.Dtype())
	}
	return fresh(build(t, d, d.Physical(), func(b *engine.Builder) {
		for _, a := range arrays {
			o := a.stored(t)
			if d < unicode {
				o = Cast(t, o, d)
			}
			scan(t, o, func(v *column.Vector) { b.AppendVector(v) })
		}
	}), slices.Concat([]int64{length}, first.shape[1:]))
}

func arraysOf(t *vm.Thread, values []vm.Value) []*Array {
	arrays := make([]*Array, len(values))
	for i, v := range values {
		arrays[i] = AsArray(t, v)
	}
	return arrays
}

// stack joins arrays of one shape along a new first axis.
func stack(t *vm.Thread, values []vm.Value) *Array {
	arrays := arraysOf(t, values)
	for i, a := range arrays {
		arrays[i] = a.copyOf(a.Flat(t), slices.Concat([]int64{1}, a.Shape(t)))
	}
	return concatenate(t, arrays)
}

func columnStack(t *vm.Thread, values []vm.Value) *Array {
	rows := stack(t, values)
	if rows.Ndim() != 2 {
		t.Abstain("column_stack is supported only on arrays of one dimension")
	}
	columns := rows.T(t)
	return fresh(columns.Flat(t), columns.shape)
}

// atLeastFlat is AsArray, with a number as an array of one.
func atLeastFlat(t *vm.Thread, v vm.Value) *Array {
	if _, ok := Constant(unwrapped(v)); ok {
		v = vm.Tuple{v}
	}
	return AsArray(t, v)
}

func (a *Array) flatten(t *vm.Thread) *Array {
	if a.Ndim() == 1 {
		return a.with(a.stored(t))
	}
	return a.copyOf(a.Flat(t), []int64{a.Size(t)})
}

func unravelIndex(t *vm.Thread, args vm.Args) vm.Value {
	position, shape := int64(args.Int(t, 0, 0)), checkedShape(t, lengths(t, args.At[1]))
	if position < 0 || position >= product(shape) {
		t.RaiseInexact(vm.ValueError, "index %d is out of bounds for array with size %d", position, product(shape))
	}
	index := make(vm.Tuple, len(shape))
	for i, stride := range strides(shape, false) {
		index[i] = NewInt64(position / stride % shape[i])
	}
	return index
}
