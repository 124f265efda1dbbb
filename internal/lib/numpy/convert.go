package numpy

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxDimensions is numpy's own limit.
const maxDimensions = 64

func isSequence(v vm.Value) bool {
	return vm.IsInstance(v, vm.ListType) || vm.IsInstance(v, vm.TupleType) || v.Type() == vm.RangeType
}

func isArrayLike(v vm.Value) bool {
	_, ok := v.(ArrayLike)
	return ok
}

// AsArray is numpy.asarray for an array-like or nested sequences. It abstains on a lone value.
func AsArray(t *vm.Thread, v vm.Value) *Array { return asArray(t, v, 0) }

// asArray converts to a dtype, or finds one if that is zero.
func asArray(t *vm.Thread, v vm.Value, d Dtype) *Array {
	if like, ok := v.(ArrayLike); ok {
		a := like.ToArray(t)
		if d == 0 || d == a.Dtype() && a.guise == nil {
			return a
		}
		return a.astype(t, d)
	}
	if !isSequence(v) {
		t.AbstainHint("pass a list", "making an array from %s is not supported", v.Type())
	}
	if list, ok := v.(*vm.List); ok && list.IsView() {
		if a := fromView(t, list, d); a != nil {
			return a
		}
	}
	items := vm.Items(t, v)
	if len(items) > 0 && isArrayLike(items[0]) {
		return asArray(t, stack(t, items), d)
	}
	shape := nestedShape(t, items)
	if len(shape) > 1 {
		var leaves vm.List
		flatten(t, items, shape, &leaves)
		items = leaves.Items(t)
	}
	if slices.ContainsFunc(items, func(v vm.Value) bool { return isSequence(v) || isArrayLike(v) }) {
		t.Abstain("making an array from sequences of unequal shape is not supported")
	}
	a := fromValues(t, items, d)
	a.shape = shape
	return a
}

func nestedShape(t *vm.Thread, items []vm.Value) []int64 {
	shape := []int64{int64(len(items))}
	for len(items) > 0 && isSequence(items[0]) {
		items = vm.Items(t, items[0])
		if shape = append(shape, int64(len(items))); len(shape) > maxDimensions {
			t.Abstain("an array of more than %d dimensions is not supported", maxDimensions)
		}
	}
	return shape
}

func flatten(t *vm.Thread, items []vm.Value, shape []int64, leaves *vm.List) {
	for _, item := range items {
		t.Tick()
		switch {
		case len(shape) == 1:
			leaves.Append(t, item)
		case !isSequence(item) || int64(vm.Len(t, item)) != shape[1]:
			t.Abstain("making an array from sequences of unequal shape is not supported")
		default:
			flatten(t, vm.Items(t, item), shape[1:], leaves)
		}
	}
}

func fromValues(t *vm.Thread, values []vm.Value, d Dtype) *Array {
	if d != Object && slices.ContainsFunc(values, isZeroDim) {
		values = slices.Clone(values)
		for i, v := range values {
			values[i] = unwrapped(v)
		}
	}
	if d == 0 || d == unicode {
		found := commonDtype(t, values)
		if d == unicode && found < unicode {
			t.Abstain("converting %s to str is not supported", found)
		}
		d = found
	}
	if d == Object {
		t.Reserve(vm.ValueSize.Times(int64(len(values))))
		values = slices.Clone(values)
		a := fresh(Operand{}, nil)
		a.data = positions(t.Engine().Range(int64(len(values))))
		a.data.Dtype, a.objects.Box = Object, func(s column.Scalar) vm.Value { return values[s.Int] }
		return a
	}
	return fresh(build(t, d, d.Physical(), func(b *engine.Builder) {
		for _, v := range values {
			b.Append(convert(t, v, d).Const)
		}
	}), nil)
}

func commonDtype(t *vm.Thread, values []vm.Value) Dtype {
	var numbers, texts Dtype
	for _, v := range values {
		if o, ok := Constant(v); ok {
			numbers = Promote(max(numbers, Bool), o.strong(t).Dtype)
		} else if s, ok := vm.AsStr(v); ok {
			texts = max(texts, textOperand(t, s).Dtype)
		} else if v == vm.None {
			return Object
		} else {
			t.Abstain("making an array of %s is not supported", v.Type())
		}
	}
	switch {
	case numbers != 0 && texts != 0:
		t.Abstain("making an array of both numbers and strings is not supported")
	case len(values) == 0:
		return Float64
	}
	return max(numbers, texts)
}

func textOperand(t *vm.Thread, s string) Operand {
	if strings.HasSuffix(s, "\x00") {
		t.Abstain("numpy is not supported on strings that end in NUL")
	}
	return Operand{Dtype: Unicode(max(utf8.RuneCountInString(s), 1)), Const: column.OfText(s)}
}

// convert stores one Python or numpy value as a dtype, as calling its class does.
func convert(t *vm.Thread, v vm.Value, to Dtype) Operand {
	text, isText := vm.AsStr(v)
	switch {
	case isText && to > unicode:
		if o := textOperand(t, text); o.Dtype <= to {
			return o
		}
	case !to.IsNumeric():
	case isText && to.IsInteger():
		v = vm.Call(t, vm.IntType, v)
	case isText && to.IsFloat():
		v = vm.Call(t, vm.FloatType, v)
	case v == vm.None && to.IsFloat():
		v = vm.Float(math.NaN())
	case to.IsInteger() && v.Type() == vm.FloatType:
		v = vm.FloatToInt(t, float64(v.(vm.Float)))
	case to.IsInteger() && DtypeOf(v) != 0:
		// Whether a numpy scalar that does not fit wraps or raises depends on the caller.
		if o, _ := Constant(v); isFinite(o.Const.Float) {
			if whole, _ := Constant(v.(vm.Inter).Int(t)); whole.fits(to) {
				return Cast(t, whole, to)
			}
		}
		t.Abstain("storing %s as %s is not supported", vm.Repr(t, v), to)
	}
	o, ok := Constant(v)
	if !ok {
		t.Abstain("storing this %s as %s is not supported", v.Type(), to)
	}
	return Cast(t, o, to)
}

func (a *Array) astype(t *vm.Thread, d Dtype) *Array { return a.converted(t, d).undisguised() }

func (a *Array) converted(t *vm.Thread, d Dtype) *Array {
	o := a.stored(t)
	switch from := o.Dtype; {
	case from == d || from > unicode && d == unicode:
		return a.with(o)
	case d == Object:
		b := a.with(Column(o.Rows, Object, o.Expr))
		b.objects = Objects{Box: func(s column.Scalar) vm.Value { return BoxPlain(from, s) }, Text: from > unicode}
		return b
	case from == Object && d.IsNumeric():
		next := cursor(t, o)
		return a.with(build(t, d, d.Physical(), func(b *engine.Builder) {
			for s, ok := next(); ok; s, ok = next() {
				b.Append(convert(t, a.Box(s), d).Const)
			}
		}))
	}
	return a.with(Cast(t, o, d))
}

// plain returns an element as tolist gives it.
func (a *Array) plain(s column.Scalar) vm.Value {
	if a.Dtype() == Object {
		return a.objects.Box(s)
	}
	return BoxPlain(a.Dtype(), s)
}

// ToList is a.tolist().
func (a *Array) ToList(t *vm.Thread) *vm.List {
	next := cursor(t, a.Flat(t))
	var nest func(shape []int64) *vm.List
	nest = func(shape []int64) *vm.List {
		t.Reserve(vm.ValueSize.Times(shape[0]))
		items := make([]vm.Value, shape[0])
		for i := range items {
			if len(shape) > 1 {
				items[i] = nest(shape[1:])
			} else {
				s, _ := next()
				items[i] = a.plain(s)
			}
		}
		return vm.NewList(items...)
	}
	return nest(a.Shape(t))
}

// Iter implements vm.Iterable. It sees assignments made while it runs, as numpy's does.
func (a *Array) Iter(t *vm.Thread) vm.Iterator {
	if a.Ndim() == 1 && a.memory.readOnly {
		next := cursor(t, a.stored(t))
		return vm.NewIterator(vm.IteratorType, func() vm.Value {
			if s, ok := next(); ok {
				return a.Box(s)
			}
			return nil
		})
	}
	i, n := -1, a.Len(t)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if i++; i >= n {
			return nil
		}
		return a.GetItem(t, vm.Int(i))
	})
}

// Reversed is reversed(a).
func (a *Array) Reversed(t *vm.Thread) vm.Iterator {
	return vm.Iter(t, a.GetItem(t, &vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.Int(-1)}))
}
