package vm

import (
	"hash/maphash"
	"strings"
)

// instance is an object of a class of the program's, unless that is an exception.
type instance struct {
	class *Type
	attrs []Keyword
	Stamp
}

func (o *instance) Type() *Type { return o.class }

func (o *instance) GetAttr(t *Thread, name string) Value {
	found := userAttr(t, o, o.attrs, name)
	if found == nil && name == "__dict__" {
		t.AbstainHint("name the attributes, or use dataclasses.asdict", "__dict__ is not supported")
	}
	return found
}

func (o *instance) SetAttr(t *Thread, name string, value Value) bool {
	if r := o.class.recordOf(); r != nil && r.frozen {
		t.Abstain("assigning to a frozen dataclass is not supported")
	}
	o.Changing(o)
	return setUserAttr(o, &o.attrs, name, value)
}

func (o *instance) Truth(t *Thread) bool { return o.class.defined("__len__") == nil || o.Len(t) > 0 }

func (o *instance) Len(t *Thread) int {
	result := special(t, o, "__len__")
	if result == nil {
		t.Raise(TypeError, "object of type '%s' has no len()", o.class.Name)
	}
	n := ToIndex(t, result)
	if n < 0 {
		t.Raise(ValueError, "__len__() should return >= 0")
	}
	return n
}

func (o *instance) Repr(t *Thread) string {
	text, defined := specialText(t, o, "__repr__")
	if !defined {
		t.AbstainHint("define __repr__", "the text of a %s holds its address", o.class.Name)
	}
	return text
}

func (o *instance) Str(t *Thread) string {
	if text, defined := specialText(t, o, "__str__"); defined {
		return text
	}
	return o.Repr(t)
}

// notImplemented is what a generated comparison returns for another class.
type notImplemented struct{}

var notImplementedType = &Type{Name: "NotImplementedType"}

func (notImplemented) Type() *Type { return notImplementedType }

var comparisonNames = [...]string{Eq: "__eq__", Ne: "__eq__", Lt: "__lt__", Le: "__le__", Gt: "__gt__", Ge: "__ge__"}

func (o *instance) Compare(t *Thread, op Op, other Value) Value {
	// CPython asks the right operand first if its class derives from the left one's.
	if class := other.Type(); class != o.class && class.Is(o.class) {
		if _, written := class.defined(comparisonNames[op.Swapped()]).(*Function); written {
			t.Abstain("comparing an object with one of a derived class is not supported")
		}
	}
	switch result := special(t, o, comparisonNames[op], other); {
	case result == nil || result.Type() == notImplementedType:
		return nil
	case op == Ne:
		return Bool(!Truth(t, result))
	default:
		return result
	}
}

func (o *instance) Hash(t *Thread) uint64 {
	for c := o.class; c != nil; c = c.Base {
		if r := c.user.record; r != nil && r.frozen {
			return Hash(t, r.values(t, o))
		}
		if c.user.attrs["__eq__"] != nil {
			t.Raise(TypeError, "unhashable type: '%s'", o.class.Name)
		}
	}
	if o.visit != nil {
		o.visit.spool.giveUp()
	}
	return maphash.Comparable(hashSeed, o)
}

// instanceLacks reports whether CPython raises AttributeError for a name that v did not have.
func instanceLacks(v Value, name string) bool {
	_, ok := v.(*instance)
	return ok && !strings.HasPrefix(name, "__")
}
