// Package vm interprets the audited subset of Python.
//
// Inside the VM and its vocabularies, a Python exception or a stop (abstain,
// restart, out of capacity, out of time) travels as a panic, and becomes a
// result at the entry point. An except clause sees exceptions only.
package vm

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
}

// TypeType is the class of classes.
var TypeType = &Type{Name: "type"}

// Type makes a class a value.
func (*Type) Type() *Type { return TypeType }
