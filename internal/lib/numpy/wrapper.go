package numpy

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// wrapper is an instance of ndarray that is not an Array. It is given ndarray's own code for each member.
type wrapper interface {
	attribute(t *vm.Thread, name string, get func(*vm.Thread, vm.Value) vm.Value) vm.Value
	method(t *vm.Thread, name string, call func(*vm.Thread, vm.Args) vm.Value, args vm.Args) vm.Value
}

// wrapperClass overrides every member of ndarray.
func wrapperClass(class *vm.Type, members []vm.Member) vm.Class {
	c := vm.Class{Type: class}
	for _, m := range members {
		name, get, call := m.Name, m.Get, m.Call
		if m.Returns = nil; get != nil {
			m.Get = func(t *vm.Thread, self vm.Value) vm.Value { return self.(wrapper).attribute(t, name, get) }
		} else {
			m.Call = func(t *vm.Thread, args vm.Args) vm.Value { return args.Self.(wrapper).method(t, name, call, args) }
		}
		c.Members = append(c.Members, m)
	}
	return c
}

// reducesWhole reports whether a call is a reduction of all elements, which is the same for any wrapper.
func reducesWhole(name string, args []vm.Value) bool {
	return slices.Contains([]string{"sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "any", "all"}, name) &&
		!slices.ContainsFunc(args, func(v vm.Value) bool { return v != nil })
}

// unread is an array that we cannot give.
type unread struct{ cause error }

var unreadType = &vm.Type{Module: "numpy", Name: "ndarray", Base: ArrayType, Vague: true}

// Unread returns an array that a program may hold and pass on. Any use of it abstains with the cause.
func Unread(cause error) vm.Value { return &unread{cause} }

func (u *unread) refuse(t *vm.Thread) vm.Value { return t.Abstain("%v", u.cause) }

func (*unread) Type() *vm.Type                                       { return unreadType }
func (u *unread) Repr(t *vm.Thread) string                           { panic(u.refuse(t)) }
func (u *unread) Truth(t *vm.Thread) bool                            { panic(u.refuse(t)) }
func (u *unread) GetItem(t *vm.Thread, _ vm.Value) vm.Value          { return u.refuse(t) }
func (u *unread) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value { return u.refuse(t) }

func (u *unread) attribute(t *vm.Thread, _ string, _ func(*vm.Thread, vm.Value) vm.Value) vm.Value {
	return u.refuse(t)
}

func (u *unread) method(t *vm.Thread, _ string, _ func(*vm.Thread, vm.Args) vm.Value, _ vm.Args) vm.Value {
	return u.refuse(t)
}

// baseOf returns an instance of a subclass of ndarray as a plain array, and any other value as it is.
func baseOf(t *vm.Thread, v vm.Value) vm.Value {
	switch v := v.(type) {
	case *Matrix:
		return v.a
	case *Array:
		if v.Type() == subclassType {
			return v.AsSubclass(t).undisguised()
		}
	}
	return v
}

func squeeze(t *vm.Thread, a *Array, _ vm.Args) vm.Value {
	shape := slices.DeleteFunc(slices.Clone(a.Shape(t)), func(length int64) bool { return length == 1 })
	if len(shape) == 0 {
		return ZeroDim(t, a)
	}
	b := a.reshaped(t, shape)
	b.runs = a.runs
	return b
}

func ndindex(t *vm.Thread, args vm.Args) vm.Value {
	var wanted vm.Value = vm.Tuple(args.Rest)
	if len(args.Rest) == 1 {
		wanted = args.Rest[0]
	}
	shape := checkedShape(t, lengths(t, wanted))
	steps, next := strides(shape, false), int64(0)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if next == product(shape) {
			return nil
		}
		index := make(vm.Tuple, len(shape))
		for axis, step := range steps {
			index[axis] = vm.Int(next / step % shape[axis])
		}
		next++
		return index
	})
}

// GetAttr implements vm.AttrGetter, for what programs probe to tell an array from a sparse matrix or a frame.
func (a *Array) GetAttr(t *vm.Thread, name string) vm.Value {
	if a.Type() != ArrayType && name == "toarray" {
		return nil // anndata's views have it
	}
	if slices.Contains([]string{"toarray", "todense", "tocsr", "nnz", "getnnz", "A", "A1", "values", "columns", "to_numpy"}, name) {
		e := vm.NewException(vm.AttributeError, "'numpy.ndarray' object has no attribute '%s'", name)
		e.Inexact = a.Type() != ArrayType
		t.Throw(e)
	}
	return nil
}
