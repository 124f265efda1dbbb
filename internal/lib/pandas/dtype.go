package pandas

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Dtype is the type of a column, and the Python object for it. It is a numeric
// numpy.Dtype, numpy.Object or an Extension. Equal dtypes are == in Go.
type Dtype interface {
	vm.Value
	String() string
	Physical() column.Type
}

// Extension is a dtype of pandas' own. Its missing values are nulls, and its
// values sort and compare as their physical form does.
type Extension interface {
	Dtype
	// Box returns the Python object for a stored value, which may be null.
	Box(t *vm.Thread, s column.Scalar) vm.Value
	// Unbox stores a value that is not missing, if the dtype can hold it.
	Unbox(t *vm.Thread, v vm.Value) (column.Scalar, bool)
	// Display describes the dtype for printing.
	Display(t *vm.Thread) render.Dtype
}

// Str is pandas' default dtype for text: UTF-8, with NaN for a missing value.
var Str Extension = strDtype{}

type strDtype struct{}

var nan = vm.Float(math.NaN())

func (strDtype) Type() *vm.Type         { return stringDtypeType }
func (strDtype) String() string         { return "str" }
func (strDtype) Physical() column.Type  { return column.String }
func (strDtype) Str(*vm.Thread) string  { return "str" }
func (strDtype) Repr(*vm.Thread) string { return "<StringDtype(na_value=nan)>" }
func (strDtype) Hash(*vm.Thread) uint64 { return 0 }

func (strDtype) Box(_ *vm.Thread, s column.Scalar) vm.Value {
	if s.Null {
		return nan
	}
	return vm.Str(s.Text)
}

func (strDtype) Unbox(_ *vm.Thread, v vm.Value) (column.Scalar, bool) {
	text, ok := vm.AsStr(v)
	return column.OfText(text), ok
}

func (strDtype) Display(*vm.Thread) render.Dtype { return render.Dtype{Kind: render.Str, Name: "str"} }

func (d strDtype) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if op != vm.Eq && op != vm.Ne {
		return t.Abstain("%s is not supported on dtypes", op)
	}
	name, _ := vm.AsStr(other)
	_, same := other.(strDtype)
	return vm.Bool((same || name == "str" || name == "string") == (op == vm.Eq))
}

// ParseDtype reads what a program passes as a dtype. It reports false for one that is not audited.
func ParseDtype(v vm.Value) (Dtype, bool) {
	if d, ok := v.(Extension); ok {
		return d, true
	}
	if d, ok := temporalNamed(v); ok {
		return d, true
	}
	d, ok := numpy.ParseDtype(v)
	switch {
	case !ok:
		return nil, false
	case d == numpy.Unicode(0):
		return Str, true
	}
	return d, d.IsNumeric() || d == numpy.Object
}

// numpyDtype returns d if it is one of numpy's, and otherwise zero.
func numpyDtype(d Dtype) numpy.Dtype {
	n, _ := d.(numpy.Dtype)
	return n
}

// isNumeric counts bool as numeric, and isNumber does not.
func isNumeric(d Dtype) bool { return numpyDtype(d).IsNumeric() }
func isNumber(d Dtype) bool  { return isNumeric(d) && d != numpy.Bool }
func isInteger(d Dtype) bool { return numpyDtype(d).IsInteger() }
func isFloat(d Dtype) bool   { return numpyDtype(d).IsFloat() }

// commonDtype is the dtype that holds the values of both.
func commonDtype(a, b Dtype) Dtype {
	switch {
	case a == b:
		return a
	case isNumber(a) && isNumber(b):
		return numpy.Promote(numpyDtype(a), numpyDtype(b))
	}
	return commonExtension(a, b)
}

// withMissing is the dtype that d becomes when a value goes missing.
func withMissing(d Dtype) Dtype {
	switch {
	case isInteger(d):
		return numpy.Float64
	case d == numpy.Bool:
		return numpy.Object
	}
	return d
}

// dtypeOf is the dtype of a column filled with v.
func dtypeOf(v vm.Value) Dtype {
	if d := numpy.DtypeOf(v); d != 0 {
		return d
	}
	switch vm.Plain(v).(type) {
	case vm.Bool:
		return numpy.Bool
	case vm.Int:
		return numpy.Int64
	case vm.Float:
		return numpy.Float64
	case vm.Str:
		return Str
	}
	return extensionOf(v)
}

// isScalar reports whether v is known to be one value, rather than a collection or a function.
func isScalar(v vm.Value) bool {
	return v == vm.None || dtypeOf(v) != numpy.Object || isBig(v) || v.Type() == datetime.DateType
}

func isBig(v vm.Value) bool {
	_, ok := v.(*vm.BigInt)
	return ok
}

// isMissing is pandas.isna of one value.
func isMissing(v vm.Value) bool {
	x, ok := numpy.Item(v).(vm.Float)
	return v == vm.None || v == NaT || ok && math.IsNaN(float64(x))
}

// box returns a stored value as indexing gives it: a number is a numpy scalar.
func box(t *vm.Thread, d Dtype, s column.Scalar) vm.Value {
	if isNumeric(d) {
		return numpy.Box(numpyDtype(d), s)
	}
	return boxPlain(t, d, s)
}

// boxPlain returns a stored value as iteration gives it: a number is Python's.
func boxPlain(t *vm.Thread, d Dtype, s column.Scalar) vm.Value {
	if e, ok := d.(Extension); ok {
		return e.Box(t, s)
	}
	if d == numpy.Object {
		return decodeObject(t, s)
	}
	return numpy.BoxPlain(numpyDtype(d), s)
}

// unbox stores v in a dtype, if that loses nothing. A bool is not a number here.
func unbox(t *vm.Thread, d Dtype, v vm.Value) (column.Scalar, bool) {
	if d == numpy.Object {
		return encodeObject(t, v), true
	}
	if v == NaT && !isTemporal(d) {
		t.Abstain("NaT is not supported in a column of dtype %s", d)
	}
	if isMissing(v) {
		return column.Null(d.Physical()), withMissing(d) == d
	}
	if e, ok := d.(Extension); ok {
		return e.Unbox(t, v)
	}
	o, ok := numpy.Constant(numpy.Item(v))
	if !ok || (o.Dtype == numpy.Bool) != (d == numpy.Bool) {
		return column.Scalar{}, false
	}
	if d == numpy.Float32 && numpy.DtypeOf(v) != d && v != vm.Int(0) {
		t.AbstainHint("convert with .astype(float) first", "this is not supported on float32")
	}
	var stored numpy.Operand
	if t.Try(func() { stored = numpy.Cast(t, o, numpyDtype(d)) }) != nil {
		return column.Scalar{}, false
	}
	return stored.Const, isFloat(d) || vm.Equal(t, numpy.BoxPlain(stored.Dtype, stored.Const), numpy.Item(v))
}

// filledWith is unbox for a value that the dtype is known to hold.
func filledWith(t *vm.Thread, d Dtype, v vm.Value) column.Scalar {
	s, ok := unbox(t, d, v)
	if !ok {
		t.Abstain("a %s in a column of dtype %s is not supported", v.Type(), d)
	}
	return s
}
