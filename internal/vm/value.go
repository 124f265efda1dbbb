// Package vm interprets the audited subset of Python.
//
// Inside the VM and its vocabularies, a Python exception or a stop (abstain,
// restart, out of capacity, out of time) travels as a panic, and becomes a
// result at the entry point. An except clause sees exceptions only.
package vm

import "math/big"

// Value is a Python object. What else it can do, it says by implementing the
// protocol interfaces of this package. An operation that no protocol covers
// abstains, unless CPython is known to raise.
type Value interface {
	Type() *Type
}

// Type identifies a Python class, and is the checker's kind. It holds no
// methods: vocabularies attach those, so that each package can add to a class.
type Type struct {
	// Module is "" for a builtin.
	Module string
	Name   string
	Base   *Type
	// Vague marks a stand-in for several classes. Reading its name or comparing it abstains.
	Vague bool
	// EntersSelf says that "with x as y" binds y to x.
	EntersSelf bool

	// user is set for a class that the program defines.
	user *userClass
}

// TypeType is the class of classes.
var TypeType = &Type{Name: "type"}

// Type makes a class a value.
func (*Type) Type() *Type { return TypeType }

// String is the name as CPython qualifies it: "int", "decimal.Decimal".
func (c *Type) String() string {
	if c.Module == "" {
		return c.Name
	}
	if c.user != nil {
		return c.Module + "." + c.user.qualified
	}
	return c.Module + "." + c.Name
}

// Is reports whether c is class or derives from it.
func (c *Type) Is(class *Type) bool {
	for ; c != nil; c = c.Base {
		if c == class {
			return true
		}
	}
	return class == ObjectType
}

// The builtin classes.
var (
	ObjectType     = &Type{Name: "object"}
	NoneType       = &Type{Name: "NoneType"}
	EllipsisType   = &Type{Name: "ellipsis"}
	IntType        = &Type{Name: "int"}
	BoolType       = &Type{Name: "bool", Base: IntType}
	FloatType      = &Type{Name: "float"}
	StrType        = &Type{Name: "str"}
	BytesType      = &Type{Name: "bytes"}
	TupleType      = &Type{Name: "tuple"}
	ListType       = &Type{Name: "list"}
	DictType       = &Type{Name: "dict"}
	DictKeysType   = &Type{Name: "dict_keys"}
	DictValuesType = &Type{Name: "dict_values"}
	DictItemsType  = &Type{Name: "dict_items"}
	SetType        = &Type{Name: "set"}
	FrozenSetType  = &Type{Name: "frozenset"}
	RangeType      = &Type{Name: "range"}
	SliceType      = &Type{Name: "slice"}
	ModuleType     = &Type{Name: "module"}
	FunctionType   = &Type{Name: "function"}
	GeneratorType  = &Type{Name: "generator"}
	// BuiltinType stands for every audited function and method, and IteratorType
	// for every iterator without a class of its own. Their names are not CPython's.
	BuiltinType  = &Type{Name: "builtin_function_or_method"}
	IteratorType = &Type{Name: "iterator"}
)

type (
	none     struct{}
	ellipsis struct{}

	// Bool is a bool.
	Bool bool
	// Int is an int that fits in 64 bits.
	Int int64
	// BigInt is an int that does not. It is immutable; NewBigInt makes one.
	BigInt big.Int
	// Float is a float.
	Float float64
	// Str is a str, as valid UTF-8.
	Str string
	// Bytes is a bytes.
	Bytes string
	// Tuple is a tuple. Go's == panics on two of them: use Equal or Identical.
	Tuple []Value
	// Range is a range. Step is never zero, and the length fits in an int.
	Range struct{ Start, Stop, Step int64 }
	// Slice is a slice. An absent part is None.
	Slice struct{ Start, Stop, Step Value }
)

// The singletons. Test for them with ==.
var (
	None     Value = none{}
	Ellipsis Value = ellipsis{}
)

// The two bools.
const (
	True  Bool = true
	False Bool = false
)

func (none) Type() *Type     { return NoneType }
func (ellipsis) Type() *Type { return EllipsisType }

// Type implements Value.
func (Bool) Type() *Type { return BoolType }

// Type implements Value.
func (Int) Type() *Type { return IntType }

// Type implements Value.
func (*BigInt) Type() *Type { return IntType }

// Type implements Value.
func (Float) Type() *Type { return FloatType }

// Type implements Value.
func (Str) Type() *Type { return StrType }

// Type implements Value.
func (Bytes) Type() *Type { return BytesType }

// Type implements Value.
func (Tuple) Type() *Type { return TupleType }

// Type implements Value.
func (Range) Type() *Type { return RangeType }

// Type implements Value.
func (*Slice) Type() *Type { return SliceType }

// NewBigInt returns n as an Int if it fits, and otherwise as a *BigInt that owns n.
func NewBigInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return (*BigInt)(n)
}

// Big returns the number, which must not be changed.
func (n *BigInt) Big() *big.Int { return (*big.Int)(n) }

// Plain returns the builtin value inside an instance of a Subclass, and any other value as it is.
func Plain(v Value) Value {
	if sub, ok := v.(Subclass); ok {
		return sub.Plain()
	}
	return v
}

// IsInstance is isinstance(v, class).
func IsInstance(v Value, class *Type) bool {
	return v.Type().Is(class) || Plain(v).Type().Is(class)
}

// IsCore reports whether this package defines all that v can do, so that an
// operation it lacks is known to raise.
func IsCore(v Value) bool {
	switch v.(type) {
	case none, ellipsis, Bool, Int, *BigInt, Float, Str, Bytes, Tuple, *List, *Dict, *DictView, *Set, Range:
		return true
	}
	return false
}
