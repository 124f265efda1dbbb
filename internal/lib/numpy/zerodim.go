package numpy

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// zeroDim is an array of no dimensions. It computes as its one element does.
type zeroDim struct {
	// whole has that element, in one dimension.
	whole   *Array
	element vm.Value
}

var zeroDimType = &vm.Type{Module: "numpy", Name: "ndarray", Base: ArrayType, Vague: true}

// ZeroDim returns an array of one element without its dimensions.
func ZeroDim(t *vm.Thread, a *Array) vm.Value {
	return &zeroDim{a.reshaped(t, []int64{1}), a.Box(a.at(t, 0))}
}

func isZeroDim(v vm.Value) bool { return v.Type() == zeroDimType }

// unwrapped returns the element of an array of no dimensions, and any other value as it is.
func unwrapped(v vm.Value) vm.Value {
	if z, ok := v.(*zeroDim); ok {
		return z.element
	}
	return v
}

func (*zeroDim) Type() *vm.Type            { return zeroDimType }
func (z *zeroDim) Str(t *vm.Thread) string { return vm.ToStr(t, z.element) }
func (z *zeroDim) Truth(t *vm.Thread) bool { return vm.Truth(t, z.element) }

func (z *zeroDim) Repr(t *vm.Thread) string {
	inside, rest, _ := strings.Cut(strings.TrimPrefix(z.whole.Repr(t), "array(["), "]")
	if !z.whole.Dtype().IsNumeric() {
		t.Abstain("the repr of a string in an array of no dimensions is not supported")
	}
	return "array(" + strings.TrimSpace(inside) + rest
}

func (z *zeroDim) Format(t *vm.Thread, spec string) string { return vm.Format(t, z.element, spec) }

func (z *zeroDim) Hash(t *vm.Thread) uint64 {
	panic(t.Raise(vm.TypeError, "unhashable type: 'numpy.ndarray'"))
}

func (z *zeroDim) number(t *vm.Thread) vm.Value {
	requireNumeric(t, "arithmetic", z.whole.data)
	return z.element
}

func (z *zeroDim) Float(t *vm.Thread) float64 { return z.number(t).(vm.Floater).Float(t) }
func (z *zeroDim) Int(t *vm.Thread) vm.Value  { return z.number(t).(vm.Inter).Int(t) }

func (z *zeroDim) Unary(t *vm.Thread, op vm.Op) vm.Value { return vm.Unary(t, op, z.number(t)) }

func (z *zeroDim) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if !isPartner(other) {
		return nil
	}
	return operate(t, op, z.number(t), other, reflected)
}

// InPlace abstains, since another name may hold the same array.
func (z *zeroDim) InPlace(t *vm.Thread, op vm.Op, _ vm.Value) vm.Value {
	return t.AbstainHint("take its .item() first", "%s= on an array of no dimensions is not supported", op)
}

func (z *zeroDim) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if !isPartner(other) {
		t.Abstain("comparing an array with %s is not supported", other.Type())
	}
	return calculate(t, op, z.number(t), other)
}

func (z *zeroDim) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if keys, ok := key.(vm.Tuple); !ok || len(keys) > 0 {
		t.Abstain("indexing an array of no dimensions is supported only with ()")
	}
	return z.element
}

func (z *zeroDim) attribute(t *vm.Thread, name string, get func(*vm.Thread, vm.Value) vm.Value) vm.Value {
	switch name {
	case "shape":
		return vm.Tuple{}
	case "ndim":
		return vm.Int(0)
	case "dtype", "size", "itemsize", "nbytes":
		return get(t, z.whole)
	}
	return t.Abstain("%s of an array of no dimensions is not supported", name)
}

func (z *zeroDim) method(t *vm.Thread, name string, call func(*vm.Thread, vm.Args) vm.Value, args vm.Args) vm.Value {
	args.Self = z.whole

	switch {
	case name == "item" || name == "tolist":
		return Item(z.element)
	case name == "astype":
		return ZeroDim(t, call(t, args).(*Array))
	case reducesWhole(name, args.At):
		return call(t, args)
	}
	return t.AbstainHint("take its .item() first", "%s() of an array of no dimensions is not supported", name)
}
