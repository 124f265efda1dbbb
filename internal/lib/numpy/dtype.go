// Package numpy is the audited part of numpy 2: dtypes, scalars, and arrays
// that are lazy views over the engine. Results, their dtypes and their text are
// numpy's, and sums follow its order. It also lends pandas its arithmetic.
//
// Every integer dtype is stored as Int64, uint64 as its bits, and float32 as
// the Float64 of the same value.
package numpy

import (
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Dtype is a numpy dtype, and also the Python object for it. Zero is none.
type Dtype int32

// The dtypes. Strings of each width follow them: see Unicode.
const (
	Bool Dtype = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Object
	unicode
)

// Unicode returns the dtype of strings of at most width code points.
func Unicode(width int) Dtype { return unicode + Dtype(width) }

func class(name string, base *vm.Type) *vm.Type {
	return &vm.Type{Module: "numpy", Name: name, Base: base}
}

func dtypeClassNamed(name string) *vm.Type {
	return &vm.Type{Module: "numpy.dtypes", Name: name, Base: DtypeType}
}

// The classes that other packages test for.
var (
	DtypeType           = class("dtype", nil)
	ArrayType           = class("ndarray", nil)
	GenericType         = class("generic", nil)
	NumberType          = class("number", GenericType)
	IntegerType         = class("integer", NumberType)
	SignedIntegerType   = class("signedinteger", IntegerType)
	UnsignedIntegerType = class("unsignedinteger", IntegerType)
	InexactType         = class("inexact", NumberType)
	FloatingType        = class("floating", InexactType)
)

var dtypes = [...]struct {
	name string
	kind byte
	size int
	// class is that of the scalars, and own that of the dtype itself.
	class, own *vm.Type
}{
	Bool:    {"bool", 'b', 1, class("bool", GenericType), dtypeClassNamed("BoolDType")},
	Int8:    {"int8", 'i', 1, class("int8", SignedIntegerType), dtypeClassNamed("Int8DType")},
	Int16:   {"int16", 'i', 2, class("int16", SignedIntegerType), dtypeClassNamed("Int16DType")},
	Int32:   {"int32", 'i', 4, class("int32", SignedIntegerType), dtypeClassNamed("Int32DType")},
	Int64:   {"int64", 'i', 8, class("int64", SignedIntegerType), dtypeClassNamed("Int64DType")},
	Uint8:   {"uint8", 'u', 1, class("uint8", UnsignedIntegerType), dtypeClassNamed("UInt8DType")},
	Uint16:  {"uint16", 'u', 2, class("uint16", UnsignedIntegerType), dtypeClassNamed("UInt16DType")},
	Uint32:  {"uint32", 'u', 4, class("uint32", UnsignedIntegerType), dtypeClassNamed("UInt32DType")},
	Uint64:  {"uint64", 'u', 8, class("uint64", UnsignedIntegerType), dtypeClassNamed("UInt64DType")},
	Float32: {"float32", 'f', 4, class("float32", FloatingType), dtypeClassNamed("Float32DType")},
	Float64: {"float64", 'f', 8, class("float64", FloatingType), dtypeClassNamed("Float64DType")},
	Object:  {"object", 'O', 8, class("object_", GenericType), dtypeClassNamed("ObjectDType")},
	unicode: {"str", 'U', 0, class("str_", GenericType), dtypeClassNamed("StrDType")},
}

// Kind is dtype.kind: b, i, u, f, O or U.
func (d Dtype) Kind() byte { return dtypes[min(d, unicode)].kind }

// Class is dtype.type, the class of the dtype's scalars.
func (d Dtype) Class() *vm.Type { return dtypes[min(d, unicode)].class }

// Size is dtype.itemsize.
func (d Dtype) Size() int {
	if d >= unicode {
		return 4 * int(d-unicode)
	}
	return dtypes[d].size
}

// String is str(dtype).
func (d Dtype) String() string {
	if d >= unicode {
		return "<U" + strconv.Itoa(int(d-unicode))
	}
	return dtypes[d].name
}

// IsInteger reports whether d is a signed or unsigned integer.
func (d Dtype) IsInteger() bool { return Int8 <= d && d <= Uint64 }

// IsFloat reports whether d is float32 or float64.
func (d Dtype) IsFloat() bool { return d == Float32 || d == Float64 }

// IsNumeric reports whether d is bool, an integer or a float.
func (d Dtype) IsNumeric() bool { return Bool <= d && d <= Float64 }

// Physical is the type in which the engine holds values of d.
func (d Dtype) Physical() column.Type {
	switch {
	case d == Bool:
		return column.Bool
	case d.IsInteger():
		return column.Int64
	case d.IsFloat():
		return column.Float64
	}
	return column.String
}

// wrap reduces x to the range of an integer dtype, as C does.
func (d Dtype) wrap(x int64) int64 {
	spare := 64 - 8*dtypes[d].size
	if d >= Uint8 {
		return int64(uint64(x) << spare >> spare)
	}
	return x << spare >> spare
}

func sized(kind byte, size int) Dtype {
	for d := Bool; d <= Float64; d++ {
		if d.Kind() == kind && d.Size() == size {
			return d
		}
	}
	return 0
}

// Promote is numpy.promote_types for numeric dtypes.
func Promote(a, b Dtype) Dtype {
	a, b = min(a, b), max(a, b)
	switch {
	case a == Bool || a.Kind() == b.Kind():
		return b
	case b == Float32 && a.Size() <= 2:
		return Float32
	case b.IsFloat() || b == Uint64:
		return Float64
	}
	return sized('i', max(a.Size(), 2*b.Size()))
}

// ParseDtype reads what a program passes as a dtype: a dtype, a class or a name.
// It reports false for anything that is not audited, whether or not numpy takes it.
func ParseDtype(v vm.Value) (Dtype, bool) {
	var found Dtype
	switch v := v.(type) {
	case Dtype:
		found = v
	case vm.Str:
		found = dtypeNamed(string(v))
	case *vm.Type:
		if d := dtypeNamed(v.Name); d != 0 && (v == d.Class() || v.Module == "") {
			found = d
		}
	}
	return found, found != 0
}

func dtypeNamed(name string) Dtype {
	switch name {
	case "int", "int_", "intp":
		return Int64
	case "float", "double":
		return Float64
	case "bool_", "?":
		return Bool
	case "O", "object_":
		return Object
	case "U", "str_":
		return unicode
	}
	for d := Bool; d <= unicode; d++ {
		if dtypes[d].name == name {
			return d
		}
	}
	code := strings.TrimPrefix(name, "<")
	if len(code) < 2 || code[1] < '1' || code[1] > '9' {
		return 0
	}
	size, err := strconv.Atoi(code[1:])
	switch {
	case err != nil || size > 1<<20:
		return 0
	case code[0] == 'U':
		return Unicode(size)
	}
	return sized(code[0], size)
}

// Type implements vm.Value.
func (d Dtype) Type() *vm.Type { return dtypes[min(d, unicode)].own }

// Str implements vm.Strer.
func (d Dtype) Str(*vm.Thread) string { return d.String() }

// Repr implements vm.Reprer.
func (d Dtype) Repr(*vm.Thread) string {
	if d == Object {
		return "dtype('O')"
	}
	return "dtype('" + d.String() + "')"
}

// Hash implements vm.Hasher.
func (d Dtype) Hash(*vm.Thread) uint64 { return uint64(d) }

// Compare implements vm.Comparer. A dtype equals whatever names it.
func (d Dtype) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	named, ok := ParseDtype(other)
	_, foreign := other.(vm.Comparer)
	switch {
	case op != vm.Eq && op != vm.Ne:
	case ok:
		return vm.Bool((named == d) == (op == vm.Eq))
	case foreign: // one of pandas' own dtypes
		return nil
	case namesNoAuditedDtype(other):
		return vm.Bool(op == vm.Ne)
	}
	return t.Abstain("dtype %s %s is not supported", op, vm.Repr(t, other))
}

// namesNoAuditedDtype knows the usual names that are another dtype, or none at all.
func namesNoAuditedDtype(v vm.Value) bool {
	switch v := v.(type) {
	case *vm.Type:
		return v.Is(GenericType)
	case vm.Str:
		family, _, _ := strings.Cut(string(v), "[")
		switch family {
		case "category", "string", "boolean", "datetime64", "timedelta64", "datetime", "<M8", "<m8", "M8", "m8", "float16",
			"Int8", "Int16", "Int32", "Int64", "Float32", "Float64", "number", "numeric", "complex", "complex128":
			return true
		}
	}
	return false
}

func dtypeClass() vm.Class {
	get := func(name string, returns *vm.Type, read func(Dtype) vm.Value) vm.Member {
		return vm.Member{Name: name, Returns: returns, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return read(self.(Dtype)) }}
	}
	return vm.Class{
		Type: DtypeType,
		New: &vm.Member{Name: "dtype", Params: "dtype", Returns: DtypeType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			if !args.Has(0) {
				return Float64
			}
			return dtypeArg(t, args, 0)
		}},
		Members: []vm.Member{
			get("name", vm.StrType, func(d Dtype) vm.Value {
				if d > unicode {
					return vm.Str("str" + strconv.Itoa(8*d.Size()))
				}
				return vm.Str(dtypes[d].name)
			}),
			get("kind", vm.StrType, func(d Dtype) vm.Value { return vm.Str(rune(d.Kind())) }),
			get("itemsize", vm.IntType, func(d Dtype) vm.Value { return vm.Int(d.Size()) }),
			get("type", nil, func(d Dtype) vm.Value { return d.Class() }),
		},
	}
}

// dtypeArg returns parameter i as a dtype, or zero if it is absent or None.
func dtypeArg(t *vm.Thread, args vm.Args, i int) Dtype {
	if !args.Has(i) {
		return 0
	}
	d, ok := ParseDtype(args.At[i])
	if !ok {
		args.Unsupported(t, i)
	}
	return d
}
