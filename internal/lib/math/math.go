// Package math is the vocabulary of Python's math module, on package libm.
package math

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	constant := func(name string, f float64) vm.Member {
		return vm.Member{Name: name, Returns: vm.FloatType, Value: vm.Float(f)}
	}
	pi := math.Pi // a variable, so that each step is rounded as in C
	return vm.Vocabulary{Modules: []vm.Module{{Name: "math", Members: slices.Concat(integerFunctions(), []vm.Member{
		constant("pi", pi), constant("tau", 2*pi), constant("e", math.E), constant("inf", math.Inf(1)), constant("nan", math.NaN()),
		unary("sqrt", math.Sqrt), unary("fabs", math.Abs), unary("exp", libm.Exp), unary("expm1", libm.Expm1), unary("log1p", libm.Log1p),
		unary("sin", libm.Sin), unary("cos", libm.Cos), unary("tan", libm.Tan), unary("tanh", libm.Tanh),
		unary("asin", libm.Asin), unary("acos", libm.Acos), unary("atan", libm.Atan), unary("erf", math.Erf), unary("erfc", math.Erfc),
		scaling("degrees", 180/pi), scaling("radians", pi/180),
		binary("atan2", libm.Atan2), binary("copysign", math.Copysign), binary("fmod", math.Mod), binary("pow", libm.Pow),
		test("isnan", math.IsNaN), test("isfinite", finite), test("isinf", func(x float64) bool { return math.IsInf(x, 0) }),
		rounding("floor", math.Floor), rounding("ceil", math.Ceil), rounding("trunc", math.Trunc),
		function("log", "x, base=, /", vm.FloatType, log),
		function("log2", "x, /", vm.FloatType, func(t *vm.Thread, a vm.Args) vm.Value { return logarithm(t, a.At[0], libm.Log2) }),
		function("log10", "x, /", vm.FloatType, func(t *vm.Thread, a vm.Args) vm.Value { return logarithm(t, a.At[0], libm.Log10) }),
		function("isclose", "a, b, *, rel_tol=, abs_tol=", vm.BoolType, isClose),
		function("hypot", "*coordinates", vm.FloatType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Float(libm.Hypot(floats(t, a.Rest)...)) }),
		function("dist", "p, q, /", vm.FloatType, distance),
		function("modf", "x, /", vm.TupleType, func(t *vm.Thread, a vm.Args) vm.Value {
			whole, fraction := math.Modf(vm.ToFloat(t, a.At[0]))
			if math.IsInf(whole, 0) {
				fraction = math.Copysign(0, whole)
			}
			return vm.Tuple{vm.Float(fraction), vm.Float(whole)}
		}),
		{Name: "fsum", Params: "seq, /", Returns: vm.FloatType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			total, _ := Fsum(t, a.At[0])
			return vm.Float(total)
		}},
		{Name: "prod", Params: "iterable, /, *, start=", Call: func(t *vm.Thread, a vm.Args) vm.Value {
			product := a.Or(1, vm.Int(1))
			for v := range vm.Iterate(t, a.At[0]) {
				product = vm.Binary(t, vm.Mul, product, v)
			}
			return product
		}},
	})}}}
}

func function(name, params string, returns *vm.Type, call func(*vm.Thread, vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Effect: vm.Pure, Call: call}
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func floats(t *vm.Thread, values []vm.Value) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = vm.ToFloat(t, v)
	}
	return result
}

// checked raises where C would set errno. An infinity at a pole is no overflow.
func checked(t *vm.Thread, result, x, y float64, pole bool) vm.Value {
	infinite := math.IsInf(result, 0) && finite(x) && finite(y)
	switch {
	case infinite && pole, math.IsNaN(result) && !math.IsNaN(x) && !math.IsNaN(y):
		t.Raise(vm.ValueError, "math domain error")
	case infinite:
		t.Raise(vm.OverflowError, "math range error")
	}
	return vm.Float(result)
}

func unary(name string, f func(float64) float64) vm.Member {
	return function(name, "x, /", vm.FloatType, func(t *vm.Thread, a vm.Args) vm.Value {
		x := vm.ToFloat(t, a.At[0])
		return checked(t, f(x), x, x, x < 0)
	})
}

func binary(name string, f func(x, y float64) float64) vm.Member {
	return function(name, "x, y, /", vm.FloatType, func(t *vm.Thread, a vm.Args) vm.Value {
		x, y := vm.ToFloat(t, a.At[0]), vm.ToFloat(t, a.At[1])
		if name == "copysign" && math.IsNaN(y) {
			a.Unsupported(t, 1) // the sign of a NaN is not followed
		}
		return checked(t, f(x, y), x, y, x == 0)
	})
}

func scaling(name string, factor float64) vm.Member {
	return function(name, "x, /", vm.FloatType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Float(vm.ToFloat(t, a.At[0]) * factor) })
}

func test(name string, holds func(float64) bool) vm.Member {
	return function(name, "x, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Bool(holds(vm.ToFloat(t, a.At[0]))) })
}

func rounding(name string, round func(float64) float64) vm.Member {
	return function(name, "x, /", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value {
		switch x := vm.Plain(a.At[0]).(type) {
		case vm.Int, vm.Bool, *vm.BigInt:
			return vm.AsIndex(t, x)
		case vm.Float:
		default:
			// numpy's other scalars go through __float__, which trunc does not.
			if name == "trunc" || !vm.IsCore(x) && x.Type().Module != "numpy" {
				a.Unsupported(t, 0)
			}
		}
		return vm.FloatToInt(t, round(vm.ToFloat(t, a.At[0])))
	})
}

func logarithm(t *vm.Thread, v vm.Value, log func(float64) float64) vm.Float {
	if n, ok := v.(*vm.BigInt); ok && n.Big().BitLen() >= 1024 {
		t.Abstain("the logarithm of an integer this large is not supported")
	}
	x := vm.ToFloat(t, v)
	if x <= 0 {
		t.Raise(vm.ValueError, "math domain error")
	}
	return vm.Float(log(x))
}

func log(t *vm.Thread, a vm.Args) vm.Value {
	natural := logarithm(t, a.At[0], libm.Log)
	if a.At[1] == nil {
		return natural
	}
	return vm.Binary(t, vm.TrueDiv, natural, logarithm(t, a.At[1], libm.Log))
}

func isClose(t *vm.Thread, a vm.Args) vm.Value {
	x, y := vm.ToFloat(t, a.At[0]), vm.ToFloat(t, a.At[1])
	relative, absolute := a.Float(t, 2, 1e-9), a.Float(t, 3, 0)
	if relative < 0 || absolute < 0 {
		t.Raise(vm.ValueError, "tolerances must be non-negative")
	}
	gap := math.Abs(x - y)
	return vm.Bool(x == y || finite(x) && finite(y) && (gap <= relative*max(math.Abs(x), math.Abs(y)) || gap <= absolute))
}

func distance(t *vm.Thread, a vm.Args) vm.Value {
	p, q := vm.Collect(t, a.At[0]), vm.Collect(t, a.At[1])
	if len(p) != len(q) {
		t.Raise(vm.ValueError, "both points must have the same number of dimensions")
	}
	gaps := make([]float64, len(p))
	for i := range gaps {
		gaps[i] = vm.ToFloat(t, p[i]) - vm.ToFloat(t, q[i])
	}
	return vm.Float(libm.Hypot(gaps...))
}
