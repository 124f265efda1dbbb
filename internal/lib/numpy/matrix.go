package numpy

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Matrix is a numpy.matrix, which sparse matrices give for their sums. What is
// audited is mostly the ways to get an array out of it.
type Matrix struct{ a *Array }

var matrixType = class("matrix", ArrayType)

// NewMatrix returns the matrix of an array of two dimensions.
func NewMatrix(a *Array) *Matrix { return &Matrix{a} }

// Type implements vm.Value.
func (*Matrix) Type() *vm.Type { return matrixType }

// Str implements vm.Strer.
func (m *Matrix) Str(t *vm.Thread) string { return m.a.Str(t) }

// Repr implements vm.Reprer.
func (*Matrix) Repr(t *vm.Thread) string { panic(abstainOnMatrix(t, "repr")) }

// Len implements vm.Sized.
func (m *Matrix) Len(t *vm.Thread) int { return m.a.Len(t) }

// Truth implements vm.Truther.
func (m *Matrix) Truth(t *vm.Thread) bool { return m.a.Truth(t) }

func abstainOnMatrix(t *vm.Thread, what string) vm.Value {
	return t.AbstainHint("convert it with np.asarray(m).ravel()", "%s is not supported on a numpy.matrix", what)
}

func asMatrix(v vm.Value) vm.Value {
	if a, ok := v.(*Array); ok {
		return &Matrix{a}
	}
	return v
}

// Binary implements vm.BinaryOperand, for what is element by element on a matrix too.
func (m *Matrix) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	twin, isMatrix := other.(*Matrix)
	_, number := Constant(other)
	if !number && (!isMatrix || op == vm.Mul) || op == vm.Pow || op == vm.MatMul {
		abstainOnMatrix(t, op.String()+" with "+other.Type().Name)
	} else if isMatrix {
		other = twin.a
	}
	return asMatrix(operate(t, op, m.a, other, reflected))
}

// InPlace implements vm.InPlaceOperand.
func (*Matrix) InPlace(t *vm.Thread, op vm.Op, _ vm.Value) vm.Value {
	return abstainOnMatrix(t, op.String()+"=")
}

// Compare implements vm.Comparer.
func (m *Matrix) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return m.Binary(t, op, other, false)
}

// GetItem implements vm.ItemGetter, for one element.
func (m *Matrix) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	item := m.a.GetItem(t, key)
	if isArrayLike(item) {
		abstainOnMatrix(t, "taking more than one element")
	}
	return item
}

// Reduce implements Reducer.
func (m *Matrix) Reduce(t *vm.Thread, name string, args vm.Args) vm.Value {
	if !reducesWhole(name, args.At[1:]) {
		abstainOnMatrix(t, "this use of "+name)
	}
	return vm.CallMethod(t, m.a, name)
}

func (m *Matrix) attribute(t *vm.Thread, _ string, get func(*vm.Thread, vm.Value) vm.Value) vm.Value {
	return asMatrix(get(t, m.a))
}

func (m *Matrix) method(t *vm.Thread, name string, call func(*vm.Thread, vm.Args) vm.Value, args vm.Args) vm.Value {
	switch args.Self = m.a; {
	case name == "flatten" || name == "ravel" || name == "squeeze" && spans(m.a.shape) == 1:
		return &Matrix{call(t, args).(*Array).reshaped(t, []int64{1, m.a.Size(t)})}
	case name == "tolist" || name == "item" || name == "astype" || name == "round" || name == "copy" || reducesWhole(name, args.At):
		return asMatrix(call(t, args))
	}
	return abstainOnMatrix(t, "this use of "+name)
}

func matrixClass(members []vm.Member) vm.Class {
	const without = "argsort clip cumprod cumsum dot nonzero prod reshape sort trace transpose"
	c := wrapperClass(matrixType, slices.DeleteFunc(slices.Clone(members), func(m vm.Member) bool { return slices.Contains(strings.Fields(without), m.Name) }))
	c.Without = without
	c.Members = append(c.Members,
		vm.Member{Name: "A", Returns: ArrayType, Get: baseOf},
		vm.Member{Name: "A1", Returns: ArrayType, Get: func(t *vm.Thread, self vm.Value) vm.Value { return ravel(t, self.(*Matrix).a, vm.Args{}) }},
	)
	return c
}
