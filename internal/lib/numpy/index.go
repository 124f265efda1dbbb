package numpy

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pick is what a key takes along one axis, of the given length.
type pick struct{ length, start, step, count int64 }

// selection is a key made of integers, slices, None and Ellipsis.
type selection struct {
	// picks follow the memory order, slowest axis first.
	picks []pick
	// shape is empty if the key names one element.
	shape []int64
}

func whole() *vm.Slice { return &vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.None} }

func keysOf(key vm.Value) []vm.Value {
	if keys, ok := key.(vm.Tuple); ok {
		return keys
	}
	return []vm.Value{key}
}

func isAdvanced(key vm.Value) bool { return isSequence(key) || isArrayLike(key) }

// expand returns keys with a slice for each axis that they leave out.
func (a *Array) expand(t *vm.Thread, keys []vm.Value) []vm.Value {
	named, at := 0, len(keys)
	for i, key := range keys {
		switch {
		case key == vm.Ellipsis && at < len(keys):
			t.Raise(vm.IndexError, "an index can only have a single ellipsis ('...')")
		case key == vm.Ellipsis:
			at = i
		case key.Type() == vm.BoolType || DtypeOf(key) == Bool:
			t.Abstain("indexing an array with a single bool is not supported")
		case key != vm.None:
			named++
		}
	}
	if named > a.Ndim() {
		t.Raise(vm.IndexError, "too many indices for array: array is %d-dimensional, but %d were indexed", a.Ndim(), named)
	}
	return slices.Concat(keys[:at], slices.Repeat([]vm.Value{whole()}, a.Ndim()-named), keys[min(at+1, len(keys)):])
}

func checkedIndex(t *vm.Thread, i int64, axis int, length int64) int64 {
	if i < -length || i >= length {
		t.Raise(vm.IndexError, "index %d is out of bounds for axis %d with size %d", i, axis, length)
	}
	return (i + length) % length
}

func (a *Array) selection(t *vm.Thread, keys []vm.Value) (s selection) {
	for _, key := range a.expand(t, keys) {
		if key == vm.None {
			s.shape = append(s.shape, 1)
			continue
		}
		p := pick{length: a.Shape(t)[len(s.picks)], step: 1, count: 1}
		if slice, ok := key.(*vm.Slice); ok {
			start, step, count := slice.Indices(t, int(p.length))
			p.start, p.step, p.count = int64(start), int64(step), int64(count)
			s.shape = append(s.shape, p.count)
		} else if i, ok := vm.AsInt(t, key); ok {
			p.start = checkedIndex(t, i, len(s.picks), p.length)
		} else {
			t.Abstain("indexing an array with %s is not supported", key.Type())
		}
		s.picks = append(s.picks, p)
	}
	if s.shape == nil && slices.ContainsFunc(keys, func(key vm.Value) bool { return key == vm.Ellipsis }) {
		t.Abstain("an array of no dimensions is not supported")
	}
	if a.fortran {
		slices.Reverse(s.picks)
	}
	return s
}

// bounds returns the least and the greatest position selected.
func (s selection) bounds() (first, last int64) {
	for _, p := range s.picks {
		end := p.start + (p.count-1)*p.step
		first, last = first*p.length+min(p.start, end), last*p.length+max(p.start, end)
	}
	return first, last
}

// targets gives each element its position in the selection, or -1.
func (s selection) targets(rows *engine.Rows) Operand {
	picks := reversed(s.picks)
	return each(fmt.Sprint("select", picks), Int64, positions(rows), func(position int64) (target int64) {
		stride := int64(1)
		for _, p := range picks {
			offset := position%p.length - p.start
			i := offset / p.step
			if i*p.step != offset || i < 0 || i >= p.count {
				return -1
			}
			target, stride, position = target+i*stride, stride*p.count, position/p.length
		}
		return target
	})
}

// source is the inverse of targets, for one element.
func (s selection) source(target int64) (position int64) {
	stride := int64(1)
	for _, p := range slices.Backward(s.picks) {
		position += (p.start + target%p.count*p.step) * stride
		target, stride = target/p.count, stride*p.length
	}
	return position
}

// runs returns the lengths of the fewest loops that walk the selection, innermost first.
func (s selection) runs() (runs []int64) {
	stride, next := int64(1), int64(0)
	for _, p := range reversed(s.picks) {
		if p.count > 1 {
			if p.step*stride != next {
				runs = append(runs, 1)
			}
			runs[len(runs)-1] *= p.count
			next = p.step * stride * p.count
		}
		stride *= p.length
	}
	return runs
}

// selected returns the elements of a selection.
func (a *Array) selected(t *vm.Thread, s selection) Operand {
	o := a.stored(t)
	if runs := s.runs(); len(runs) == 1 && product(s.shape) > 0 {
		first := s.source(0)
		if rows, e, ok := o.Rows.Stride(o.Expr, first, s.source(1)-first, runs[0]); ok {
			return Column(rows, o.Dtype, e)
		}
	}
	a.visit(t)
	targets, size := s.targets(o.Rows), product(s.shape)
	if first, last := s.bounds(); size == 0 {
		o = within(o, 0, 0)
	} else if o = within(o, first, last+1); last+1-first > size {
		o.Rows = o.Rows.Filter(Compare(t, vm.Ge, targets, weakInt(0)).Expr)
	}
	if size > 0 && slices.ContainsFunc(s.picks, func(p pick) bool { return p.step < 0 && p.count > 1 }) {
		o.Rows = o.Rows.Sort(engine.SortKey{Expr: targets.Expr})
	}
	return o
}

func (a *Array) view(t *vm.Thread, s selection) *Array {
	b := a.storedPart(t, s)
	if b == nil {
		b = a.viewOf(a.selected(t, s), s.shape)
	}
	if a.parent == nil && !a.memory.readOnly {
		b.parent, b.part = a, s
	}
	if spans(s.shape) > 1 {
		runs := s.runs()
		if b.fortran, b.gapped = a.fortran, a.gapped || len(runs) > 1; !a.gapped {
			b.runs = runs
		}
	}
	return b
}

// GetItem implements vm.ItemGetter.
func (a *Array) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if i, ok := key.(vm.Int); ok && a.Ndim() == 1 {
		return a.Box(a.at(t, checkedIndex(t, int64(i), 0, a.Size(t))))
	}
	if slice, ok := key.(*vm.Slice); ok && a.shape == nil && a.memory.readOnly && slice.Start == vm.None && slice.Step == vm.None {
		if stop, ok := slice.Stop.(vm.Int); ok && stop >= 0 { // a head needs no count
			return a.viewOf(within(a.stored(t), 0, int64(stop)), nil)
		}
	}
	keys := keysOf(key)
	if slices.ContainsFunc(keys, isAdvanced) {
		return a.advanced(t, keys)
	}
	s := a.selection(t, keys)
	if s.shape == nil {
		return a.Box(a.at(t, s.source(0)))
	}
	return a.view(t, s)
}

// advanced indexes by one array of bools or integers, beside which there may be one integer or slice.
func (a *Array) advanced(t *vm.Thread, keys []vm.Value) *Array {
	axis := slices.IndexFunc(keys, isAdvanced)
	index := indexArray(t, keys[axis])
	if len(keys) == 1 {
		return a.take(t, index, 0)
	}
	other := keys[max(1-axis, 0)]
	if len(keys) != 2 || a.Ndim() != 2 || index.Ndim() != 1 || isAdvanced(other) || other == vm.None || other == vm.Ellipsis {
		t.Abstain("this combination of array indices is not supported")
	}
	keys = slices.Clone(keys)
	keys[axis] = whole()
	rest := a.view(t, a.selection(t, keys))
	if axis == 0 || rest.Ndim() == 1 {
		return rest.take(t, index, axis)
	}
	return rest.T(t).take(t, index, axis).T(t)
}

func indexArray(t *vm.Thread, key vm.Value) *Array {
	if isSequence(key) && vm.Len(t, key) == 0 {
		return asArray(t, key, Int64)
	}
	index := AsArray(t, key)
	if d := index.Dtype(); d != Bool && (!d.IsInteger() || d == Uint64) {
		t.Abstain("indexing with an array of %s is not supported", d)
	}
	return index
}

func (a *Array) checkMask(t *vm.Thread, mask *Array, axis int) {
	if mask.pairsWith(a) {
		return
	}
	if mask.Ndim() != 1 && mask.Ndim() != a.Ndim() {
		t.Abstain("a mask of %d dimensions on an array of %d is not supported", mask.Ndim(), a.Ndim())
	}
	for i, length := range mask.Shape(t) {
		if own := a.Shape(t)[i]; length == 0 && own != 0 {
			t.Abstain("an empty mask is not supported")
		} else if length != own {
			t.Raise(vm.IndexError, "boolean index did not match indexed array along axis %d; size of axis is %d "+
				"but size of corresponding boolean axis is %d", axis+i, own, length)
		}
	}
}

// take indexes the first axis, which errors call by the given number.
func (a *Array) take(t *vm.Thread, index *Array, axis int) *Array {
	o := a.Flat(t)
	if index.Dtype() == Bool {
		a.checkMask(t, index, axis)
		if index.Ndim() == a.Ndim() {
			o.Rows = o.Rows.Filter(index.On(t, o.Rows).Expr)
			return a.copyOf(o, nil)
		}
		if !a.fortran {
			return a.Along(t, 0, index)
		}
		index = nonzero(t, index)
	}
	if index.fortran || a.Ndim() > 2 && a.fortran {
		t.Abstain("indexing this transposed array with an array is not supported")
	}
	at, inner := a.checkedIndices(t, index, axis), a.shape[1:]
	if len(inner) == 0 {
		return a.copyOf(gather(o, at), index.shape)
	}
	starts := fresh(Binary(t, vm.Mul, at, weakInt(product(inner))), []int64{index.Size(t), 1})
	offsets := calculate(t, vm.Add, starts, counting(t, product(inner))).(*Array)
	return a.copyOf(gather(o, offsets.data), slices.Concat(index.shape, inner))
}

// checkedIndices raises for the first index out of bounds, and makes the negative ones positive.
func (a *Array) checkedIndices(t *vm.Thread, index *Array, axis int) Operand {
	at, length := Cast(t, index.stored(t), Int64), a.Shape(t)[0]
	outside := Binary(t, vm.Or, Compare(t, vm.Lt, at, weakInt(-length)), Compare(t, vm.Ge, at, weakInt(length)))
	for _, i := range collect(t, Column(at.Rows.Filter(outside.Expr).Slice(0, 1), Int64, at.Expr)) {
		checkedIndex(t, i.Int, axis, length)
	}
	return Binary(t, vm.Mod, at, weakInt(length))
}

// nonzero is numpy.flatnonzero.
func nonzero(t *vm.Thread, a *Array) *Array {
	o := Cast(t, a.Flat(t), Bool)
	return fresh(Column(o.Rows.Filter(o.Expr), Int64, o.Rows.Position()), nil)
}
