package vm

import "slices"

// typeHint is a value such as list[int] or str | None, which serves in annotations and isinstance.
type typeHint struct{ classes Tuple }

var typeHintType = &Type{Name: "type hint"}

// TypeHint is a hint of which nothing is known.
var TypeHint Value = typeHint{}

func (typeHint) Type() *Type { return typeHintType }

func (typeHint) GetItem(*Thread, Value) Value { return typeHint{} }

func isTypeHint(v Value) bool { return v == None || v.Type() == TypeType || v.Type() == typeHintType }

func subscriptClass(t *Thread, class *Type) Value {
	generic := class.Module == "collections" ||
		slices.Contains([]*Type{ListType, DictType, TupleType, SetType, FrozenSetType, TypeType}, class)
	if !generic {
		t.Abstain("%s[...] is not supported", class)
	}
	return typeHint{}
}

// union is "x | y" for type hints.
func union(x, y Value) Value {
	a, b := UnionClasses(x), UnionClasses(y)
	if a == nil || b == nil || len(a)+len(b) > 64 {
		return typeHint{}
	}
	return typeHint{slices.Concat(a, b)}
}

// UnionClasses lists the classes of a union such as int | None, and is nil for a hint with anything else in it.
func UnionClasses(v Value) Tuple {
	switch v := v.(type) {
	case none:
		return Tuple{NoneType}
	case *Type:
		return Tuple{v}
	case typeHint:
		return v.classes
	}
	return nil
}
