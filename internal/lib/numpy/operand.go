package numpy

import (
	"math"
	"math/big"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Operand is the input or result of an element-wise operation: a column
// without nulls, or one constant. Operations on constants alone are done at once.
type Operand struct {
	Dtype Dtype
	// Rows and Expr are nil for a constant. Operands that meet have the same Rows.
	Rows  *engine.Rows
	Expr  *engine.Expr
	Const column.Scalar
	// Weak marks a Python int or float, which adopts the dtype of the other operand.
	Weak bool

	big *big.Int // a weak int beyond int64
}

// Column returns the operand for a numeric column.
func Column(rows *engine.Rows, d Dtype, e *engine.Expr) Operand {
	return Operand{Dtype: d, Rows: rows, Expr: e}
}

// Constant returns the operand for a Python or numpy bool, int or float.
func Constant(v vm.Value) (Operand, bool) {
	switch v := v.(type) {
	case vm.Bool:
		return constant(Bool, bool(v)), true
	case vm.Int:
		return weakInt(int64(v)), true
	case *vm.BigInt:
		return Operand{Dtype: Int64, Const: column.OfInt(0), Weak: true, big: v.Big()}, true
	case vm.Float:
		return weakFloat(float64(v)), true
	case numeric:
		return v.operand(), true
	}
	return Operand{}, false
}

func weakInt(x int64) Operand { return Operand{Dtype: Int64, Const: column.OfInt(x), Weak: true} }

func weakFloat(x float64) Operand {
	return Operand{Dtype: Float64, Const: column.OfFloat(x), Weak: true}
}

func constant[T engine.Primitive](d Dtype, x T) Operand {
	switch x := any(x).(type) {
	case bool:
		return Operand{Dtype: d, Const: column.OfBool(x)}
	case int64:
		return Operand{Dtype: d, Const: column.OfInt(x)}
	default:
		return Operand{Dtype: d, Const: column.OfFloat(x.(float64))}
	}
}

// Value returns a constant as a numpy scalar.
func (o Operand) Value() vm.Value { return Box(o.Dtype, o.Const) }

// ResultType is numpy.result_type: a weak operand counts only by its kind.
func ResultType(a, b Operand) Dtype {
	if a.Weak {
		a, b = b, a
	}
	if b.Weak && !a.Weak && (a.Dtype.IsFloat() || a.Dtype.IsInteger() && b.Dtype.IsInteger()) {
		return a.Dtype
	}
	return Promote(a.Dtype, b.Dtype)
}

// fits reports whether a weak int is a value of an integer dtype.
func (o Operand) fits(d Dtype) bool {
	if o.big != nil {
		return d == Uint64 && o.big.IsUint64()
	}
	return d.wrap(o.Const.Int) == o.Const.Int && (d != Uint64 || o.Const.Int >= 0)
}

// strong gives a Python number the dtype that it has alone.
func (o Operand) strong(t *vm.Thread) Operand {
	if o.big != nil {
		if !o.fits(Uint64) {
			t.Abstain("numpy is not supported on integers beyond 64 bits")
		}
		return Cast(t, o, Uint64)
	}
	o.Weak = false
	return o
}

// Cast is astype between numeric dtypes. A Python int that does not fit raises.
func Cast(t *vm.Thread, o Operand, to Dtype) Operand {
	if o.Weak {
		o = o.adopt(t, to)
	}
	from := o.Dtype
	switch {
	case from == to:
		return o
	case !from.IsNumeric() || !to.IsNumeric():
		t.Abstain("converting %s to %s is not supported", from, to)
	case to == Bool:
		return Compare(t, vm.Ne, o, weakInt(0))
	case from.Physical() == to.Physical() && Promote(from, to) == to:
		o.Dtype = to
		return o
	case from.IsFloat() && to.IsFloat():
		return each("narrow", to, o, func(x float64) float64 { return float64(float32(x)) })
	case from.IsFloat():
		if to == Uint32 {
			inside := Binary(t, vm.And, Compare(t, vm.Gt, o, weakInt(-1<<31)), Compare(t, vm.Lt, o, weakInt(1<<32)))
			if anyTrue(t, Unary(t, vm.Invert, inside)) {
				t.Abstain("converting a float outside uint32 to it depends on the processor")
			}
		}
		return each("truncate", to, o, func(x float64) int64 { return truncate(x, to) })
	case from.IsInteger() && to.IsInteger():
		return each("wrap", to, o, to.wrap)
	case from == Uint64 && to == Float32:
		return each("cast", to, o, func(x int64) float64 { return float64(float32(uint64(x))) })
	case from == Uint64:
		return each("cast", to, o, func(x int64) float64 { return float64(uint64(x)) })
	case from.Size() > 2 && to == Float32:
		return each("cast", to, o, func(x int64) float64 { return float64(float32(x)) })
	}
	return widen(o, to)
}

// adopt makes a weak operand strong on its way to a dtype.
func (o Operand) adopt(t *vm.Thread, to Dtype) Operand {
	switch {
	case o.Dtype.IsFloat():
	case to.IsInteger() && o.big != nil && !o.fits(to):
		t.RaiseInexact(vm.OverflowError, "Python int too large to convert to C long")
	case to.IsInteger() && !o.fits(to):
		t.Raise(vm.OverflowError, "Python integer %d out of bounds for %s", o.Const.Int, to)
	case to.IsInteger() && o.big != nil:
		return constant(to, int64(o.big.Uint64()))
	case to.IsInteger():
		return constant(to, o.Const.Int)
	case o.big != nil:
		x, _ := new(big.Float).SetInt(o.big).Float64()
		if math.IsInf(x, 0) {
			t.Raise(vm.OverflowError, "int too large to convert to float")
		}
		return constant(Float64, x)
	default:
		return constant(Float64, float64(o.Const.Int))
	}
	o.Weak = false
	return o
}
