package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// labelledAmong returns the first Series or frame. Other array-likes wrap results in ways of their own.
func labelledAmong(t *vm.Thread, args ...vm.Value) Labelled {
	var found Labelled
	for _, v := range reversed(args) {
		if labelled, ok := v.(Labelled); ok {
			found = labelled
		} else if _, plain := v.(PlainArrayLike); isArrayLike(v) && !plain {
			t.AbstainHint("convert it with np.asarray", "this numpy function is not supported on %s", v.Type())
		}
	}
	return found
}

func ufunc(name, params string, f func(t *vm.Thread, o []Operand) Operand) vm.Member {
	return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		run := func(o []Operand) Operand { return f(t, o) }
		if labelled := labelledAmong(t, args.At...); labelled != nil {
			return labelled.Elementwise(t, args.At, run)
		}
		return elementwise(t, run, args.At...)
	}}
}

// operatorUfunc is a ufunc that pandas answers with its own operator.
func operatorUfunc(name string, op vm.Op) vm.Member {
	return vm.Member{Name: name, Params: twoOperands, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		if labelledAmong(t, args.At...) != nil {
			return vm.Binary(t, op, args.At[0], args.At[1])
		}
		return elementwise(t, func(o []Operand) Operand {
			switch {
			case op == vm.Pow && o[0].Dtype == Bool:
				t.Abstain("numpy.power is not supported on bools")
			case op == vm.Pow && o[1].Expr == nil && o[1].Const.Float == 0.5: // unlike **, also for a scalar
				return Apply(t, "sqrt", Cast(t, o[0], ResultType(o[0], o[1])))
			}
			return Binary(t, op, o[0], o[1])
		}, args.At...)
	}}
}

// masked adds out= and where= to a ufunc of two operands.
func masked(m vm.Member) vm.Member {
	plain := m.Call
	m.Params += ", out=, *, where="
	m.Call = func(t *vm.Thread, args vm.Args) vm.Value {
		operands := vm.Args{At: args.At[:2]}
		if !args.Has(2) && args.At[3] == nil {
			return plain(t, operands)
		}
		out, isArray := args.At[2].(*Array)
		mask := args.Or(3, vm.True)
		if !isArray || labelledAmong(t, args.At[0], args.At[1], mask) != nil || mask != vm.True && atLeastFlat(t, mask).Dtype() != Bool {
			t.Abstain("out= and where= are supported with arrays, and where= needs out=")
		}
		result := choose(t, mask, plain(t, operands), out).(*Array)
		if !out.Dtype().IsFloat() || !slices.Equal(result.Shape(t), out.Shape(t)) {
			args.Unsupported(t, 2)
		}
		out.SetItem(t, vm.Ellipsis, result)
		return out
	}
	return m
}

// ofDoubles is a ufunc of two operands that is supported in float64.
func ofDoubles(name string, f func(x, y float64) float64) vm.Member {
	return ufunc(name, twoOperands, func(t *vm.Thread, o []Operand) Operand {
		if requireNumeric(t, name, o...); Promote(ResultType(o[0], o[1]), Float32) != Float64 || isSmall(o[0]) && isSmall(o[1]) {
			abstainOnSingles(t, "numpy."+name)
		}
		return zip(name, Float64, Cast(t, o[0], Float64), Cast(t, o[1], Float64), f)
	})
}

// isSmall reports whether float32 holds every value of an operand's dtype.
func isSmall(o Operand) bool { return Promote(o.Dtype, Float32) == Float32 }

const oneOperand, twoOperands = "x, /", "x1, x2, /"

func ufuncs() []vm.Member {
	logical := func(name string, op vm.Op) vm.Member {
		return ufunc(name, twoOperands, func(t *vm.Thread, o []Operand) Operand {
			if o[0].big != nil || o[1].big != nil {
				t.Abstain("numpy.%s is not supported on integers beyond int64", name)
			}
			return Binary(t, op, Cast(t, o[0], Bool), Cast(t, o[1], Bool))
		})
	}
	members := []vm.Member{
		operatorUfunc("add", vm.Add), operatorUfunc("subtract", vm.Sub), operatorUfunc("multiply", vm.Mul),
		masked(operatorUfunc("divide", vm.TrueDiv)), operatorUfunc("floor_divide", vm.FloorDiv),
		operatorUfunc("mod", vm.Mod), operatorUfunc("power", vm.Pow),
		ofDoubles("hypot", func(x, y float64) float64 { return libm.Hypot(x, y) }), ofDoubles("arctan2", libm.Atan2),
		logical("logical_and", vm.And), logical("logical_or", vm.Or),
		ufunc("logical_not", oneOperand, func(t *vm.Thread, o []Operand) Operand { return Unary(t, vm.Invert, Cast(t, o[0], Bool)) }),
		ufunc("abs", oneOperand, func(t *vm.Thread, o []Operand) Operand { return Apply(t, "absolute", o[0]) }),
		ufunc("maximum", twoOperands, func(t *vm.Thread, o []Operand) Operand { return Maximum(t, o[0], o[1]) }),
		ufunc("minimum", twoOperands, func(t *vm.Thread, o []Operand) Operand { return Minimum(t, o[0], o[1]) }),
	}
	for i := range unaries {
		u := &unaries[i]
		members = append(members, ufunc(u.name, oneOperand, func(t *vm.Thread, o []Operand) Operand { return u.apply(t, o[0]) }))
	}
	return members
}

func where(t *vm.Thread, args vm.Args) vm.Value {
	if args.At[1] == nil && args.At[2] == nil {
		return indicesOfNonzero(t, AsArray(t, args.At[0]))
	}
	if !args.Has(1) || !args.Has(2) || !slices.ContainsFunc(args.At, isAdvanced) {
		t.AbstainHint("for single values write x if condition else y", "where is supported with an array and without None")
	}
	return choose(t, args.At[0], args.At[1], args.At[2])
}

// choose is numpy.where. Strings beside objects that are strings become such objects.
func choose(t *vm.Thread, condition, then, otherwise vm.Value) vm.Value {
	values := []vm.Value{condition, then, otherwise}
	var objects *Array
	for i, v := range values[1:] {
		if isAdvanced(v) {
			a := AsArray(t, v)
			if values[i+1] = a; a.Dtype() == Object {
				objects = a
			}
		}
	}
	if objects == nil || !isText(values[1]) || !isText(values[2]) {
		return elementwise(t, func(o []Operand) Operand { return Where(t, o[0], o[1], o[2]) }, values...)
	}
	result := elementwise(t, func(o []Operand) Operand {
		o[1].Dtype, o[2].Dtype = unicode, unicode
		return Where(t, o[0], o[1], o[2])
	}, values...).(*Array)
	result.data.Dtype, result.objects = Object, objects.objects
	return result
}

// selectFirst is numpy.select.
func selectFirst(t *vm.Thread, args vm.Args) vm.Value {
	if !isSequence(args.At[0]) || !isSequence(args.At[1]) {
		t.Abstain("select is supported on lists")
	}
	conditions, choices := arraysOf(t, vm.Items(t, args.At[0])), vm.Items(t, args.At[1])
	if len(conditions) == 0 || len(conditions) != len(choices) || slices.ContainsFunc(conditions, func(a *Array) bool { return a.Dtype() != Bool }) {
		t.Abstain("select is supported with as many bool conditions as choices")
	}
	result := args.Or(2, vm.Int(0))
	// Choosing in pairs could promote narrow dtypes further than numpy does.
	if isNarrow(t, result) || slices.ContainsFunc(choices, func(v vm.Value) bool { return isNarrow(t, v) }) {
		t.Abstain("select is supported on strings, bools, int64 and float64")
	}
	for i := len(conditions) - 1; i >= 0; i-- {
		result = choose(t, conditions[i], choices[i], result)
	}
	return result
}

func isNarrow(t *vm.Thread, v vm.Value) bool {
	var d Dtype
	if o, ok := Constant(v); ok {
		d = o.strong(t).Dtype
	} else if isAdvanced(v) {
		d = AsArray(t, v).Dtype()
	}
	return d.IsNumeric() && d != Bool && d != Int64 && d != Float64
}

func indicesOfNonzero(t *vm.Thread, a *Array) vm.Tuple {
	flat := nonzero(t, a)
	if a.Ndim() == 1 {
		return vm.Tuple{flat}
	}
	var indices vm.Tuple
	for i, stride := range strides(a.shape, false) {
		indices = append(indices, calculate(t, vm.Mod, calculate(t, vm.FloorDiv, flat, vm.Int(stride)), vm.Int(a.shape[i])))
	}
	return indices
}

// clip limits v to bounds that may be None.
func clip(t *vm.Thread, v, low, high vm.Value) vm.Value {
	switch {
	case low == vm.None && high == vm.None:
		return transform(t, v, func(o Operand) Operand { return Unary(t, vm.Pos, o.strong(t)) })
	case high == vm.None:
		return elementwise(t, func(o []Operand) Operand { return Maximum(t, o[0].strong(t), clipBound(t, o[0], o[1])) }, v, low)
	case low == vm.None:
		return elementwise(t, func(o []Operand) Operand { return Minimum(t, o[0].strong(t), clipBound(t, o[0], o[1])) }, v, high)
	}
	return elementwise(t, func(o []Operand) Operand {
		x, low, high := o[0].strong(t), clipBound(t, o[0], o[1]), clipBound(t, o[0], o[2])
		first, second := low, high // a Python number adapts to all the others
		if low.Weak {
			first, second = high, low
		}
		x = Cast(t, x, ResultType(Operand{Dtype: ResultType(x, first)}, second))
		if low.Expr == nil && high.Expr == nil { // numpy's loop for two constants keeps the sign of zero
			return Minimum(t, high, Maximum(t, low, x))
		}
		return Minimum(t, Maximum(t, x, low), high)
	}, v, low, high)
}

func clipBound(t *vm.Thread, x, bound Operand) Operand {
	if bound.Weak && bound.Dtype.IsInteger() && x.Dtype.IsInteger() && !bound.fits(x.Dtype) {
		t.Abstain("clipping to a bound outside %s is not supported", x.Dtype)
	}
	return bound
}

// closeTo is numpy.isclose.
func closeTo(t *vm.Thread, args vm.Args) vm.Value {
	relative, absolute := weakFloat(args.Float(t, 2, 1e-5)), weakFloat(args.Float(t, 3, 1e-8))
	return elementwise(t, func(o []Operand) Operand {
		if o[0].Dtype == Float32 || o[1].Dtype == Float32 {
			abstainOnSingles(t, "isclose")
		}
		x, y := Cast(t, o[0], Float64), Cast(t, o[1], Float64)
		tolerance := Binary(t, vm.Add, absolute, Binary(t, vm.Mul, relative, Unary(t, vm.Abs, y)))
		near := Compare(t, vm.Le, Unary(t, vm.Abs, Binary(t, vm.Sub, x, y)), tolerance)
		return Binary(t, vm.Or, Binary(t, vm.And, near, Apply(t, "isfinite", y)), Compare(t, vm.Eq, x, y))
	}, args.At[0], args.At[1])
}

func nanToNum(t *vm.Thread, args vm.Args) vm.Value {
	refuseBigEndian(t, args.At[0], "nan_to_num")
	replacement := weakFloat(args.Float(t, 1, 0))
	return transform(t, args.At[0], func(o Operand) Operand {
		requireNumeric(t, "nan_to_num", o)
		if o = o.strong(t); !o.Dtype.IsFloat() {
			return o
		}
		largest := math.MaxFloat64
		if o.Dtype == Float32 {
			largest = math.MaxFloat32
		}
		return Where(t, Apply(t, "isnan", o), replacement, Minimum(t, weakFloat(largest), Maximum(t, weakFloat(-largest), o)))
	})
}
