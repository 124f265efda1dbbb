package numpy

import (
	"cmp"
	"math"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// unary is a ufunc of one operand. With test it gives bools, with ints it keeps
// an integer dtype, and otherwise it converts integers to floats.
type unary struct {
	name   string
	floats func(float64) float64
	ints   func(x int64, d Dtype) int64
	test   func(float64) bool
	// exact marks a function that is correctly rounded, so float32 can follow from float64.
	exact bool
	// keepsBools marks a function that leaves bools as they are.
	keepsBools bool
}

func same(x int64, _ Dtype) int64 { return x }

var unaries = []unary{
	{name: "absolute", floats: math.Abs, exact: true, keepsBools: true, ints: func(x int64, d Dtype) int64 {
		if x < 0 && d != Uint64 {
			return -x
		}
		return x
	}},
	{name: "negative", floats: func(x float64) float64 { return -x }, exact: true, ints: func(x int64, _ Dtype) int64 { return -x }},
	{name: "square", floats: func(x float64) float64 { return x * x }, exact: true, ints: func(x int64, _ Dtype) int64 { return x * x }},
	{name: "sign", floats: sign, exact: true, ints: func(x int64, d Dtype) int64 {
		if d == Uint64 {
			return int64(min(uint64(x), 1))
		}
		return int64(cmp.Compare(x, 0))
	}},
	{name: "floor", floats: math.Floor, ints: same, exact: true, keepsBools: true},
	{name: "ceil", floats: math.Ceil, ints: same, exact: true, keepsBools: true},
	{name: "trunc", floats: math.Trunc, ints: same, exact: true, keepsBools: true},
	{name: "rint", floats: math.RoundToEven, exact: true},
	{name: "fabs", floats: math.Abs, exact: true},
	{name: "sqrt", floats: math.Sqrt, exact: true},
	{name: "exp", floats: libm.Exp},
	{name: "expm1", floats: libm.Expm1},
	{name: "log", floats: libm.Log},
	{name: "log2", floats: libm.Log2},
	{name: "log10", floats: libm.Log10},
	{name: "log1p", floats: libm.Log1p},
	{name: "sin", floats: libm.Sin},
	{name: "cos", floats: libm.Cos},
	{name: "tan", floats: libm.Tan},
	{name: "arcsin", floats: libm.Asin},
	{name: "arccos", floats: libm.Acos},
	{name: "arctan", floats: libm.Atan},
	{name: "tanh", floats: libm.Tanh},
	{name: "arcsinh", floats: math.Asinh},
	{name: "radians", floats: func(x float64) float64 { return x * (math.Pi / 180) }},
	{name: "degrees", floats: func(x float64) float64 { return x * (180 / math.Pi) }},
	{name: "deg2rad", floats: func(x float64) float64 { return x * (math.Pi / 180) }},
	{name: "rad2deg", floats: func(x float64) float64 { return x * (180 / math.Pi) }},
	{name: "isnan", test: math.IsNaN},
	{name: "isinf", test: func(x float64) bool { return math.IsInf(x, 0) }},
	{name: "isfinite", test: isFinite},
}

// Apply runs the one-operand ufunc of that name, such as "sqrt" or "isnan".
func Apply(t *vm.Thread, name string, o Operand) Operand {
	for i := range unaries {
		if unaries[i].name == name {
			return unaries[i].apply(t, o)
		}
	}
	panic(t.Abstain("numpy.%s is not supported", name))
}

func (u *unary) apply(t *vm.Thread, o Operand) Operand {
	requireNumeric(t, u.name, o)
	o = o.strong(t)
	d := o.Dtype
	switch {
	case u.name == "isnan" && o.Expr != nil && d.IsFloat():
		return Column(o.Rows, Bool, engine.Compare(engine.NotEqual, o.Expr, o.Expr))
	case u.name == "absolute" && o.Expr != nil && d.IsFloat():
		return Column(o.Rows, d, engine.Unary("absolute", o.Expr, func(out, a []float64) {
			for i, x := range a {
				out[i] = math.Abs(x)
			}
		}))
	case u.test != nil:
		return each(u.name, Bool, Cast(t, o, Float64), u.test)
	case d == Bool && u.keepsBools:
		return o
	case d == Bool && u.name == "negative":
		t.Raise(vm.TypeError, "The numpy boolean negative, the `-` operator, is not supported, use the `~` operator "+
			"or the logical_not function instead.")
	case d.IsInteger() && u.ints != nil:
		return each(u.name, d, o, func(x int64) int64 { return d.wrap(u.ints(x, d)) })
	case d.Size() == 1:
		t.AbstainHint("convert with .astype(float) first", "numpy.%s is not supported on %s", u.name, d)
	case Promote(d, Float32) == Float64:
		return each(u.name, Float64, Cast(t, o, Float64), u.floats)
	case !u.exact:
		abstainOnSingles(t, "numpy."+u.name)
	}
	return each(u.name, Float32, Cast(t, o, Float32), func(x float64) float64 { return float64(float32(u.floats(x))) })
}

// Unary is -o, +o, ~o or abs(o).
func Unary(t *vm.Thread, op vm.Op, o Operand) Operand {
	requireNumeric(t, op.String(), o)
	switch d := o.Dtype; {
	case op == vm.Neg:
		return Apply(t, "negative", o)
	case op == vm.Abs:
		return Apply(t, "absolute", o)
	case op == vm.Pos && d != Bool:
		return o
	case op == vm.Invert && d == Bool && o.Expr != nil:
		return Column(o.Rows, d, engine.Not(o.Expr))
	case op == vm.Invert && d == Bool:
		return constant(d, !o.Const.Bool)
	case op == vm.Invert && d.IsInteger():
		return each("invert", d, o, func(x int64) int64 { return d.wrap(^x) })
	case op == vm.Invert:
		t.RaiseInexact(vm.TypeError, "ufunc 'invert' not supported for the input types")
	}
	panic(t.Abstain("unary %s is not supported on numpy's bool", op))
}

// Round is numpy.round, which scales in floating point and so differs from Python's round.
func Round(t *vm.Thread, o Operand, decimals int) Operand {
	o = o.strong(t)
	d := o.Dtype
	switch {
	case !d.IsInteger() && !d.IsFloat():
		t.Abstain("rounding is not supported on dtype %s", d)
	case d.IsInteger() && decimals >= 0:
		return o
	case decimals == 0:
		return Apply(t, "rint", o)
	}
	up, down := vm.Mul, vm.TrueDiv
	if decimals < 0 {
		up, down, decimals = down, up, -max(decimals, -math.MaxInt32)
	}
	scale := weakFloat(powerOfTen(decimals))
	return Cast(t, Binary(t, down, Apply(t, "rint", Binary(t, up, o, scale)), scale), d)
}
