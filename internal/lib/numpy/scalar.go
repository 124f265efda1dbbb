package numpy

import (
	"math"
	"math/big"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// scalar is what all numeric scalars share. The types around it add the
// protocols that only some have: a bool is no index, and only float64 is a float.
type scalar struct {
	dtype Dtype
	bits  uint64
}

type (
	boolScalar    struct{ scalar }
	intScalar     struct{ scalar }
	float32Scalar struct{ scalar }
	float64Scalar struct{ scalar }
	strScalar     struct{ text vm.Str }
)

type numeric interface{ operand() Operand }

// NewBool returns a numpy.bool.
func NewBool(b bool) vm.Value {
	if b {
		return boolScalar{scalar{Bool, 1}}
	}
	return boolScalar{scalar{Bool, 0}}
}

// NewInt64 returns a numpy.int64.
func NewInt64(x int64) vm.Value { return intScalar{scalar{Int64, uint64(x)}} }

// NewFloat64 returns a numpy.float64.
func NewFloat64(x float64) vm.Value { return float64Scalar{scalar{Float64, math.Float64bits(x)}} }

// Box returns the numpy scalar for a stored value of a numeric or string dtype.
func Box(d Dtype, s column.Scalar) vm.Value {
	switch {
	case d == Bool:
		return NewBool(s.Bool)
	case d == Float64:
		return NewFloat64(s.Float)
	case d == Float32:
		return float32Scalar{scalar{d, math.Float64bits(s.Float)}}
	case d.IsInteger():
		return intScalar{scalar{d, uint64(s.Int)}}
	}
	return strScalar{vm.Str(s.Text)}
}

// BoxPlain is Box(d, s).item().
func BoxPlain(d Dtype, s column.Scalar) vm.Value {
	switch {
	case d == Bool:
		return vm.Bool(s.Bool)
	case d.IsFloat():
		return vm.Float(s.Float)
	case d == Uint64 && s.Int < 0:
		return vm.NewBigInt(new(big.Int).SetUint64(uint64(s.Int)))
	case d.IsInteger():
		return vm.Int(s.Int)
	}
	return vm.Str(s.Text)
}

// Item returns the Python value of a numpy scalar, and any other value as it is.
func Item(v vm.Value) vm.Value {
	switch v := v.(type) {
	case numeric:
		o := v.operand()
		return BoxPlain(o.Dtype, o.Const)
	case strScalar:
		return v.text
	}
	return v
}

// DtypeOf returns the dtype of a numeric numpy scalar, and zero for any other value.
func DtypeOf(v vm.Value) Dtype {
	if n, ok := v.(numeric); ok {
		return n.operand().Dtype
	}
	return 0
}

func (s scalar) operand() Operand {
	switch {
	case s.dtype == Bool:
		return Operand{Dtype: Bool, Const: column.OfBool(s.bits != 0)}
	case s.dtype.IsFloat():
		return Operand{Dtype: s.dtype, Const: column.OfFloat(math.Float64frombits(s.bits))}
	}
	return Operand{Dtype: s.dtype, Const: column.OfInt(int64(s.bits))}
}

func (s scalar) item() vm.Value { return BoxPlain(s.dtype, s.operand().Const) }

func (s scalar) Type() *vm.Type { return s.dtype.Class() }

func (s scalar) Truth(t *vm.Thread) bool { return s.Float(t) != 0 }

func (s scalar) IsNaN() bool { return s.dtype.IsFloat() && math.IsNaN(math.Float64frombits(s.bits)) }

func (s scalar) Hash(t *vm.Thread) uint64 { return vm.Hash(t, s.item()) }

func (s scalar) Float(*vm.Thread) float64 {
	switch {
	case s.dtype.IsFloat():
		return math.Float64frombits(s.bits)
	case s.dtype == Uint64:
		return float64(s.bits)
	}
	return float64(int64(s.bits))
}

func (s scalar) Int(t *vm.Thread) vm.Value {
	switch {
	case s.dtype.IsFloat():
		return vm.FloatToInt(t, s.Float(t))
	case s.dtype == Bool:
		return vm.Int(s.bits)
	}
	return s.item()
}

func (s intScalar) Index(*vm.Thread) vm.Value { return s.item() }

func (s float64Scalar) Plain() vm.Value { return vm.Float(math.Float64frombits(s.bits)) }

func (s scalar) Str(t *vm.Thread) string {
	if s.dtype.IsFloat() {
		return FloatStr(t, s.dtype, s.Float(t))
	}
	return vm.Repr(t, s.item())
}

func (s scalar) Repr(t *vm.Thread) string {
	if s.dtype == Bool {
		return "np." + s.Str(t) + "_"
	}
	return "np." + s.dtype.String() + "(" + s.Str(t) + ")"
}

func (s scalar) Format(t *vm.Thread, spec string) string { return vm.Format(t, s.item(), spec) }

func (s scalar) Round(t *vm.Thread, digits vm.Value) vm.Value {
	if s.dtype == Bool {
		t.Raise(vm.TypeError, "type numpy.bool doesn't define __round__ method")
	}
	if digits == vm.None {
		return Round(t, s.operand(), 0).Value().(vm.Inter).Int(t)
	}
	decimals, ok := vm.AsInt(t, digits)
	if !ok || decimals != int64(int32(decimals)) {
		t.Abstain("round() is not supported with these digits")
	}
	return Round(t, s.operand(), int(decimals)).Value()
}

func (s scalar) Unary(t *vm.Thread, op vm.Op) vm.Value { return Unary(t, op, s.operand()).Value() }

// doubles returns both operands if s is a float64 and the other a common number.
// Loops over rows spend their time on this case, which needs no promotion.
func (s scalar) doubles(other vm.Value) (x, y float64, ok bool) {
	switch other := other.(type) {
	case vm.Float:
		y = float64(other)
	case vm.Int:
		y = float64(other)
	case float64Scalar:
		y = math.Float64frombits(other.bits)
	default:
		return 0, 0, false
	}
	return math.Float64frombits(s.bits), y, s.dtype == Float64
}

func (s scalar) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if x, y, ok := s.doubles(other); ok && op <= vm.TrueDiv {
		if reflected {
			x, y = y, x
		}
		return NewFloat64(operators[op].floats(x, y))
	}
	a := s.operand()
	if b, ok := Constant(other); ok {
		if reflected {
			a, b = b, a
		}
		return Binary(t, op, a, b).Value()
	}
	switch other.(type) {
	case vm.Str, vm.Tuple, *vm.List:
		if op == vm.Mul && s.dtype.IsInteger() {
			return vm.Binary(t, op, other, s.item())
		}
	}
	if isSequence(other) && op != vm.Mul {
		return operate(t, op, s.operand().Value(), other, reflected)
	}
	if vm.IsCore(other) {
		t.Abstain("%s between %s and %s is not supported", op, s.Type(), other.Type())
	}
	return nil
}

func (s scalar) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if x, y, ok := s.doubles(other); ok {
		return NewBool(compareFloats(op, x, y))
	}
	if b, ok := Constant(other); ok {
		return NewBool(Compare(t, op, s.operand(), b).Const.Bool)
	}
	_, text := vm.Plain(other).(vm.Str)
	switch equality := op == vm.Eq || op == vm.Ne; {
	case equality && text:
		return NewBool(op == vm.Ne)
	case other == vm.None && equality:
		return vm.Bool(op == vm.Ne)
	case other == vm.None:
		t.RaiseInexact(vm.TypeError, "'%s' not supported between a number and None", op)
	case vm.IsCore(vm.Plain(other)):
		t.Abstain("comparing %s with %s is not supported", s.Type(), other.Type())
	}
	return nil
}

func (strScalar) Type() *vm.Type { return unicode.Class() }

func (s strScalar) Plain() vm.Value { return s.text }

func (s strScalar) Str(*vm.Thread) string { return string(s.text) }

func (s strScalar) Repr(t *vm.Thread) string { return "np.str_(" + vm.Repr(t, s.text) + ")" }

func (s strScalar) Format(t *vm.Thread, spec string) string { return vm.Format(t, s.text, spec) }

func scalarClasses() []vm.Class {
	item := func(_ *vm.Thread, args vm.Args) vm.Value { return Item(args.Self) }
	classes := []vm.Class{{Type: GenericType, Members: []vm.Member{
		{Name: "item", Call: item},
		{Name: "tolist", Call: item},
		{Name: "dtype", Returns: DtypeType, Get: func(t *vm.Thread, self vm.Value) vm.Value { return scalarOperand(t, self).Dtype }},
		{Name: "ndim", Value: vm.Int(0)},
		{Name: "size", Value: vm.Int(1)},
		{Name: "shape", Value: vm.Tuple{}},
		{Name: "round", Params: "decimals=", Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return Round(t, scalarOperand(t, args.Self), args.Int(t, 0, 0)).Value()
		}},
		{Name: "astype", Params: "dtype", Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return Cast(t, scalarOperand(t, args.Self), dtypeArg(t, args, 0)).Value()
		}},
	}}}
	for d := Bool; d <= Float64; d++ {
		classes = append(classes, vm.Class{Type: d.Class(), New: &vm.Member{
			Name: d.String(), Params: "value=, /",
			Call: func(t *vm.Thread, args vm.Args) vm.Value { return convert(t, args.Or(0, vm.Int(0)), d).Value() },
		}})
	}
	return classes
}

func scalarOperand(t *vm.Thread, v vm.Value) Operand {
	o, ok := Constant(v)
	if !ok {
		t.Abstain("this is not supported on %s", v.Type())
	}
	return o
}
