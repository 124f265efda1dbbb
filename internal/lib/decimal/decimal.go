// Package decimal is the vocabulary of Python's decimal module, for finite numbers and
// the four operations, with CPython's digits, exponents and rounding.
package decimal

import (
	"math"
	"math/big"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	decimalType = &vm.Type{Module: "decimal", Name: "Decimal"}
	contextType = &vm.Type{Module: "decimal", Name: "Context"}

	decimalException  = &vm.Type{Module: "decimal", Name: "DecimalException", Base: vm.ArithmeticError}
	invalidOperation  = &vm.Type{Module: "decimal", Name: "InvalidOperation", Base: decimalException}
	conversionSyntax  = &vm.Type{Module: "decimal", Name: "ConversionSyntax", Base: invalidOperation}
	divisionUndefined = &vm.Type{Module: "decimal", Name: "DivisionUndefined", Base: invalidOperation}
	// CPython's also derives from DecimalException, which is why that name is not audited.
	divisionByZero = &vm.Type{Module: "decimal", Name: "DivisionByZero", Base: vm.ZeroDivisionError}

	roundings = [...]string{"ROUND_HALF_EVEN", "ROUND_HALF_UP", "ROUND_HALF_DOWN", "ROUND_UP", "ROUND_DOWN", "ROUND_CEILING", "ROUND_FLOOR"}
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	members := []vm.Member{
		{Name: "Decimal", Value: decimalType}, {Name: "InvalidOperation", Value: invalidOperation}, {Name: "DivisionByZero", Value: divisionByZero},
		{Name: "getcontext", Returns: contextType, Call: func(t *vm.Thread, _ vm.Args) vm.Value { return contextOf(t) }},
	}
	for _, name := range roundings {
		members = append(members, vm.Member{Name: name, Value: vm.Str(name)})
	}
	return vm.Vocabulary{Modules: []vm.Module{{Name: "decimal", Members: members}}, Classes: []vm.Class{
		builtins.ExceptionClass(invalidOperation), builtins.ExceptionClass(divisionByZero),
		{Type: contextType, Members: []vm.Member{
			{Name: "prec", Returns: vm.IntType, Get: func(t *vm.Thread, _ vm.Value) vm.Value { return vm.Int(contextOf(t).precision) }},
			{Name: "rounding", Returns: vm.StrType, Get: func(t *vm.Thread, _ vm.Value) vm.Value { return vm.Str(contextOf(t).rounding) }},
		}},
		{Type: decimalType, New: &vm.Member{Name: "Decimal", Params: "value=", Returns: decimalType, Call: construct}, Members: []vm.Member{
			{Name: "quantize", Params: "exp, rounding=", Returns: decimalType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				model, ok := operand(t, a.At[0])
				if !ok {
					a.Unsupported(t, 0)
				}
				return a.Self.(number).quantized(t, model.exponent, roundingOf(t, a, 1))
			}},
			{Name: "to_integral_value", Params: "rounding=", Returns: decimalType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				d := a.Self.(number)
				return d.rescaled(max(d.exponent, 0), roundingOf(t, a, 0))
			}},
			{Name: "normalize", Returns: decimalType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				d := contextOf(t).fitted(t, a.Self.(number))
				if d.digits.Sign() == 0 {
					return number{d.negative, d.digits, 0}
				}
				return d.trimmed(math.MaxInt)
			}},
			{Name: "is_zero", Returns: vm.BoolType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return vm.Bool(!vm.Truth(t, a.Self)) }},
		}},
	}}
}

// signal raises class with the condition as CPython lists it.
func signal(t *vm.Thread, class, condition *vm.Type) {
	t.Throw(&vm.Exception{Class: class, Args: vm.Tuple{vm.NewList(condition)}})
}

func construct(t *vm.Thread, a vm.Args) vm.Value {
	switch v := a.Or(0, vm.Int(0)).(type) {
	case vm.Str:
		return parse(t, string(v))
	case vm.Float:
		return fromFloat(t, float64(v))
	default:
		if d, ok := operand(t, v); ok {
			return d
		} else if v == vm.None {
			t.Raise(vm.TypeError, "conversion from NoneType to Decimal is not supported")
		}
	}
	return a.Unsupported(t, 0)
}

func fromFloat(t *vm.Thread, f float64) number {
	exact := new(big.Rat).SetFloat64(math.Abs(f))
	if exact == nil {
		t.Abstain("a Decimal is not supported with %v", f)
	}
	places := exact.Denom().BitLen() - 1
	digits := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(places)), nil)
	return number{math.Signbit(f), digits.Mul(digits, exact.Num()), -places}
}

type context struct {
	precision int
	rounding  string
}

type contextKey struct{}

func contextOf(t *vm.Thread) *context {
	return vm.Local(t, contextKey{}, func() *context { return &context{28, roundings[0]} })
}

func (*context) Type() *vm.Type { return contextType }

// SetAttr implements vm.AttrSetter.
func (c *context) SetAttr(_ *vm.Thread, name string, value vm.Value) bool {
	if n, ok := value.(vm.Int); ok && name == "prec" && n > 0 && n <= maxDigits/4 {
		c.precision = int(n)
	} else if s, _ := vm.AsStr(value); name == "rounding" && slices.Contains(roundings[:], s) {
		c.rounding = s
	} else {
		return false
	}
	return true
}

func roundingOf(t *vm.Thread, a vm.Args, i int) string {
	if !a.Has(i) {
		return contextOf(t).rounding
	}
	if !slices.Contains(roundings[:], a.Str(t, i, "")) {
		a.Unsupported(t, i)
	}
	return a.Str(t, i, "")
}
