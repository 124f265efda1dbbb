package numpy

import (
	"cmp"
	"math"

	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// loops holds a binary function for each kind of dtype. Unsigned falls back on
// ints, singles on floats, and bools on int8.
type loops struct {
	name     string
	bools    func(a, b bool) bool
	ints     func(a, b int64) int64
	unsigned func(a, b uint64) uint64
	floats   func(a, b float64) float64
	singles  func(a, b float32) float32
}

func or(a, b bool) bool  { return a || b }
func and(a, b bool) bool { return a && b }

var operators = [...]loops{
	vm.Add:     {name: "add", bools: or, ints: func(a, b int64) int64 { return a + b }, floats: func(a, b float64) float64 { return a + b }},
	vm.Sub:     {name: "subtract", ints: func(a, b int64) int64 { return a - b }, floats: func(a, b float64) float64 { return a - b }},
	vm.Mul:     {name: "multiply", bools: and, ints: func(a, b int64) int64 { return a * b }, floats: func(a, b float64) float64 { return a * b }},
	vm.TrueDiv: {name: "divide", floats: func(a, b float64) float64 { return a / b }},
	vm.FloorDiv: {
		name: "floor_divide", ints: floorDivideInts, unsigned: floorDivideUints,
		floats:  func(a, b float64) float64 { quotient, _ := divmod(a, b); return quotient },
		singles: func(a, b float32) float32 { quotient, _ := divmod(a, b); return quotient },
	},
	vm.Mod: {
		name: "remainder", ints: remainderInts, unsigned: remainderUints,
		floats: func(a, b float64) float64 { _, rest := divmod(a, b); return rest },
	},
	vm.Pow:    {name: "power", ints: powerInts, floats: libm.Pow},
	vm.And:    {name: "bitwise_and", bools: and, ints: func(a, b int64) int64 { return a & b }},
	vm.Or:     {name: "bitwise_or", bools: or, ints: func(a, b int64) int64 { return a | b }},
	vm.Xor:    {name: "bitwise_xor", bools: func(a, b bool) bool { return a != b }, ints: func(a, b int64) int64 { return a ^ b }},
	vm.LShift: {name: "left_shift", ints: func(a, b int64) int64 { return a << uint64(b) }},
	vm.RShift: {
		name: "right_shift", ints: func(a, b int64) int64 { return a >> uint64(b) },
		unsigned: func(a, b uint64) uint64 { return a >> b },
	},
}

var (
	greater = loops{
		name: "maximum", bools: or, floats: maximum,
		ints: func(a, b int64) int64 { return max(a, b) }, unsigned: func(a, b uint64) uint64 { return max(a, b) },
	}
	lesser = loops{
		name: "minimum", bools: and, floats: minimum,
		ints: func(a, b int64) int64 { return min(a, b) }, unsigned: func(a, b uint64) uint64 { return min(a, b) },
	}
)

// run converts both operands to d and applies the loop for it.
func (l *loops) run(t *vm.Thread, d Dtype, a, b Operand) Operand {
	requireNumeric(t, l.name, a, b)
	if d == Bool && l.bools == nil {
		d = Int8
	}
	a, b = Cast(t, a, d), Cast(t, b, d)
	switch {
	case d == Bool:
		return zip(l.name, d, a, b, l.bools)
	case d == Int64:
		return zip(l.name, d, a, b, l.ints)
	case d == Uint64 && l.unsigned != nil:
		return zip(l.name, d, a, b, func(a, b int64) int64 { return int64(l.unsigned(uint64(a), uint64(b))) })
	case d.IsInteger():
		return zip(l.name, d, a, b, func(a, b int64) int64 { return d.wrap(l.ints(a, b)) })
	case l.floats == nil:
		t.Raise(vm.TypeError, "ufunc '%s' not supported for the input types, and the inputs could not be safely "+
			"coerced to any supported types according to the casting rule ''safe''", l.name)
	case d == Float64:
		return zip(l.name, d, a, b, l.floats)
	case l.singles != nil:
		return zip(l.name, d, a, b, func(a, b float64) float64 { return float64(l.singles(float32(a), float32(b))) })
	}
	return zip(l.name, d, a, b, func(a, b float64) float64 { return float64(float32(l.floats(a, b))) })
}

// Binary is "a op b" for an arithmetic, bitwise or comparison operator, with
// numpy's promotion. Integers divided by zero give 0, as in numpy but not pandas.
func Binary(t *vm.Thread, op vm.Op, a, b Operand) Operand {
	if op >= vm.Eq {
		return Compare(t, op, a, b)
	}
	requireNumeric(t, op.String(), a, b)
	d := ResultType(a, b)
	switch {
	case op == vm.MatMul:
		t.Abstain("@ is not supported on these operands")
	case op == vm.Sub && d == Bool:
		t.Raise(vm.TypeError, "numpy boolean subtract, the `-` operator, is not supported, use the bitwise_xor, "+
			"the `^` operator, or the logical_xor function instead.")
	case op == vm.TrueDiv && !d.IsFloat():
		d = Float64
	case op == vm.Pow:
		return power(t, d, a, b)
	}
	if result, ok := native(t, op, d, a, b); ok {
		return result
	}
	return operators[op].run(t, d, a, b)
}

func requireNumeric(t *vm.Thread, name string, operands ...Operand) {
	for _, o := range operands {
		if !o.Dtype.IsNumeric() {
			t.Abstain("%s is not supported on an array of dtype %s", name, o.Dtype)
		}
	}
}

func power(t *vm.Thread, d Dtype, a, b Operand) Operand {
	if !d.IsFloat() {
		if b.Dtype.Kind() == 'i' && d.Kind() == 'i' && anyTrue(t, Compare(t, vm.Lt, Cast(t, b, d), weakInt(0))) && !isEmpty(t, a) {
			t.Raise(vm.ValueError, "Integers to negative integer powers are not allowed.")
		}
		if a.Dtype == Bool && a.Expr != nil && b.Weak && b.Const.Int == 2 {
			d = Int8 // the operator calls square
		}
		return operators[vm.Pow].run(t, d, a, b)
	}
	a, b = Cast(t, a, d), Cast(t, b, d)
	// An array's loop has shortcuts, which round differently from pow.
	if a.Expr != nil && b.Expr == nil {
		switch b.Const.Float {
		case -1:
			return Binary(t, vm.TrueDiv, weakInt(1), a)
		case 0.5:
			return Apply(t, "sqrt", a)
		case 1:
			return a
		case 2:
			return Binary(t, vm.Mul, a, a)
		}
	}
	if d == Float32 {
		abstainOnSingles(t, "this power")
	}
	return operators[vm.Pow].run(t, d, a, b)
}

// abstainOnSingles refuses a function whose last float32 bit depends on the processor.
func abstainOnSingles(t *vm.Thread, name string) {
	t.AbstainHint("convert with .astype(float) first", "%s is not supported on float32 or small integers", name)
}

// Compare is "a op b" for a comparison. Integers of any two dtypes compare exactly.
func Compare(t *vm.Thread, op vm.Op, a, b Operand) Operand {
	requireNumeric(t, op.String(), a, b)
	if a.Weak && !b.Weak || a.Dtype.Kind() == 'i' && !a.Weak && b.Dtype == Uint64 {
		op, a, b = op.Swapped(), b, a
	}
	d := ResultType(a, b)
	switch {
	case a.Dtype.IsInteger() && b.Dtype.IsInteger() && b.Weak && !b.fits(d):
		order := -cmp.Compare(b.Const.Int, 0)
		if b.big != nil {
			order = -b.big.Sign()
		}
		return each("always "+vm.Repr(t, vm.Bool(op.Holds(order))), Bool, a, func(int64) bool { return op.Holds(order) })
	case a.Dtype == Uint64 && b.Dtype.Kind() == 'i' && !b.Weak:
		return zip(op.String(), Bool, a, b, func(a, b int64) bool {
			return b < 0 && op.Holds(1) || b >= 0 && op.Holds(cmp.Compare(uint64(a), uint64(b)))
		})
	case d == Bool:
		d = Int8
	}
	if result, ok := native(t, op, d, a, b); ok {
		return result
	}
	a, b = Cast(t, a, d), Cast(t, b, d)
	switch {
	case d == Uint64:
		return zip(op.String(), Bool, a, b, func(a, b int64) bool { return op.Holds(cmp.Compare(uint64(a), uint64(b))) })
	case d.IsInteger():
		return zip(op.String(), Bool, a, b, func(a, b int64) bool { return op.Holds(cmp.Compare(a, b)) })
	}
	return zip(op.String(), Bool, a, b, func(a, b float64) bool { return compareFloats(op, a, b) })
}

func compareFloats(op vm.Op, a, b float64) bool {
	if math.IsNaN(a) || math.IsNaN(b) {
		return op == vm.Ne
	}
	return op.Holds(cmp.Compare(a, b))
}

// Maximum is numpy.maximum.
func Maximum(t *vm.Thread, a, b Operand) Operand { return greater.run(t, ResultType(a, b), a, b) }

// Minimum is numpy.minimum.
func Minimum(t *vm.Thread, a, b Operand) Operand { return lesser.run(t, ResultType(a, b), a, b) }
