package builtins

import (
	"errors"
	"math"
	"math/big"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func numberFunctions() []vm.Member {
	return []vm.Member{
		pure("abs", "x, /", nil, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Unary(t, vm.Abs, a.At[0]) }),
		pure("round", "number, ndigits=", nil, round),
		pure("divmod", "x, y, /", vm.TupleType, divmod),
		opaque("pow", "base, exp, mod=", nil, pow),
		inBase("bin", "0b", 2), inBase("oct", "0o", 8), inBase("hex", "0x", 16),
	}
}

func numberClasses() []vm.Class {
	return []vm.Class{
		{Type: vm.BoolType, New: constructor(vm.BoolType, "x=, /", func(t *vm.Thread, a vm.Args) vm.Value { return vm.Bool(flag(t, a.At[0])) })},
		{Type: vm.IntType, New: constructor(vm.IntType, "x=, /, base=", newInt), Members: []vm.Member{
			pure("bit_length", "", vm.IntType, func(_ *vm.Thread, a vm.Args) vm.Value { return vm.Int(vm.ToBig(a.Self).BitLen()) }),
			pure("is_integer", "", vm.BoolType, func(*vm.Thread, vm.Args) vm.Value { return vm.True }),
		}},
		{Type: vm.FloatType, New: constructor(vm.FloatType, "x=, /", newFloat), Members: []vm.Member{
			pure("is_integer", "", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
				_, fraction := math.Modf(vm.ToFloat(t, a.Self))
				return vm.Bool(fraction == 0)
			}),
		}},
	}
}

// numeral returns the text of a str, or of bytes with anything outside ASCII made invalid.
func numeral(v vm.Value) (string, bool) {
	if b, ok := v.(vm.Bytes); ok {
		if !pystr.IsASCII(string(b)) {
			return "?", true
		}
		return string(b), true
	}
	return vm.AsStr(v)
}

func newInt(t *vm.Thread, a vm.Args) vm.Value {
	text, isText := numeral(a.At[0])
	base := a.Int(t, 1, 10)
	switch {
	case a.At[1] != nil && (!isText || base < 0 || base == 1 || base > 36):
		return a.Unsupported(t, 1)
	case a.At[0] == nil:
		return vm.Int(0)
	case !isText:
		if n := vm.Truncate(t, a.At[0]); n != nil {
			return n
		}
		return wrongType(t, a, 0, "int() argument must be a string, a bytes-like object or a real number, not '%s'")
	}
	small, large, err := pystr.ParseInt(text, base)
	switch {
	case errors.Is(err, pystr.ErrTooLong):
		t.Abstain("int() of more than %d digits is not supported", pystr.MaxDigits)
	case err != nil:
		t.Raise(vm.ValueError, "invalid literal for int() with base %d: %.200s", base, vm.Repr(t, a.At[0]))
	case large != nil:
		return vm.NewBigInt(large)
	}
	return t.BoxInt(small)
}

func newFloat(t *vm.Thread, a vm.Args) vm.Value {
	x := a.Or(0, vm.Float(0))
	if text, isText := numeral(x); isText {
		f, ok := pystr.ParseFloat(text)
		if !ok {
			t.Raise(vm.ValueError, "could not convert string to float: %s", vm.Repr(t, x))
		}
		return t.BoxFloat(f)
	}
	if f, ok := vm.AsFloat(t, x); ok {
		return vm.Float(f)
	}
	return wrongType(t, a, 0, "float() argument must be a string or a real number, not '%s'")
}

func round(t *vm.Thread, a vm.Args) vm.Value {
	if rounder, ok := a.At[0].(vm.Rounder); ok {
		return rounder.Round(t, a.Or(1, vm.None))
	}
	switch x := vm.Plain(a.At[0]).(type) {
	case vm.Float:
		if !a.Has(1) {
			return vm.FloatToInt(t, math.RoundToEven(float64(x)))
		}
		rounded := pystr.Round(float64(x), vm.ToIndex(t, a.At[1]))
		if math.IsInf(rounded, 0) && !math.IsInf(float64(x), 0) {
			t.Raise(vm.OverflowError, "rounded value too large to represent")
		}
		return vm.Float(rounded)
	case vm.Int, vm.Bool, *vm.BigInt:
		if !a.Has(1) || vm.ToIndex(t, a.At[1]) >= 0 {
			return vm.AsIndex(t, x)
		}
		unit := vm.ToBig(vm.Binary(t, vm.Pow, vm.Int(10), vm.Unary(t, vm.Neg, vm.AsIndex(t, a.At[1]))))
		units := pystr.DivideToEven(vm.ToBig(x), unit)
		return vm.NewBigInt(units.Mul(units, unit))
	}
	return wrongType(t, a, 0, "type %s doesn't define __round__ method")
}

func divmod(t *vm.Thread, a vm.Args) vm.Value {
	x, y := a.At[0], a.At[1]
	for i, v := range a.At {
		// Only for these is divmod known to be // and %.
		if class := v.Type(); class != vm.IntType && class != vm.BoolType && class != vm.FloatType && class.Module != "numpy" {
			a.Unsupported(t, i)
		}
	}
	if vm.IsCore(x) && vm.IsCore(y) && !vm.Truth(t, y) && (x.Type() == vm.FloatType || y.Type() == vm.FloatType) {
		t.Raise(vm.ZeroDivisionError, "float divmod()")
	}
	return vm.Tuple{vm.Binary(t, vm.FloorDiv, x, y), vm.Binary(t, vm.Mod, x, y)}
}

// maxModularBits keeps one modular power, which cannot be interrupted, short.
const maxModularBits = 1 << 13

func pow(t *vm.Thread, a vm.Args) vm.Value {
	if !a.Has(2) {
		return vm.Binary(t, vm.Pow, a.At[0], a.At[1])
	}
	var n [3]*big.Int
	for i, v := range a.At {
		if !v.Type().Is(vm.IntType) || !vm.IsCore(v) {
			a.Unsupported(t, i)
		}
		if n[i] = vm.ToBig(v); n[i].BitLen() > maxModularBits || i == 1 && n[i].Sign() < 0 || i == 2 && n[i].Sign() <= 0 {
			a.Unsupported(t, i)
		}
	}
	return vm.NewBigInt(new(big.Int).Exp(n[0], n[1], n[2]))
}

func inBase(name, prefix string, base int) vm.Member {
	return pure(name, "number, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
		n := vm.AsIndex(t, a.At[0])
		if n == nil {
			wrongType(t, a, 0, "'%s' object cannot be interpreted as an integer")
		}
		digits := vm.ToBig(n).Text(base)
		if digits[0] == '-' {
			return vm.Str("-" + prefix + digits[1:])
		}
		return vm.Str(prefix + digits)
	})
}
