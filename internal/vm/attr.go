package vm

import "github.com/skilleffect/skilleffect/internal/advice"

// Call is f(args...). The callee may keep args.
func Call(t *Thread, f Value, args ...Value) Value { return CallKeywords(t, f, args, nil) }

// CallKeywords is f(*args, **keywords).
func CallKeywords(t *Thread, f Value, args []Value, keywords []Keyword) Value {
	switch f := f.(type) {
	case *Builtin:
		if f.Class == nil {
			return f.Invoke(t, nil, args, keywords)
		}
		if len(args) == 0 || !IsInstance(args[0], f.Class) {
			t.Abstain("%s() is not supported without a %s as its first argument", f, f.Class.Name)
		}
		return f.Invoke(t, receiver(args[0], f), args[1:], keywords)
	case *Type:
		if constructor := t.constructor(f); constructor != nil {
			return constructor.Invoke(t, f, args, keywords)
		}
		if f.user != nil {
			return t.construct(f, args, keywords)
		}
		if f.Is(BaseException) && len(keywords) == 0 {
			return constructException(t, f, args)
		}
		return t.Abstain("calling %s() is not supported", f)
	case Callable:
		return f.Call(t, args, keywords)
	}
	return t.lacks(f, "calling", "'%s' object is not callable")
}

// IsCallable is callable(v).
func IsCallable(v Value) bool {
	switch v.(type) {
	case *Builtin, *Type, Callable:
		return true
	}
	return false
}

// CallMethod is v.name(args...).
func CallMethod(t *Thread, v Value, name string, args ...Value) Value {
	return Call(t, Attr(t, v, name), args...)
}

// receiver is the self that a member gets: a builtin's methods see only plain values.
func receiver(v Value, member *Builtin) Value {
	if member.Static {
		return v.Type()
	}
	if plain := Plain(v); plain.Type().Is(member.Class) {
		return plain
	}
	return v
}

// Attr is v.name. It abstains if the name is not audited.
func Attr(t *Thread, v Value, name string) Value {
	if found := LookupAttr(t, v, name); found != nil {
		return found
	}
	switch v := v.(type) {
	case *Namespace:
		return t.Abstain("%s.%s is not supported", v.Name, name)
	case *Type:
		return t.Abstain("%s.%s is not supported", v.Name, name)
	}
	if knownToLack(v, name) {
		t.Raise(AttributeError, "'%s' object has no attribute '%s'", v.Type().Name, name)
	}
	return t.AbstainHint(advice.ForName(name), "%s.%s is not supported", v.Type().Name, name)
}

// LookupAttr is v.name, or nil if the name is not audited. CPython may still have it.
func LookupAttr(t *Thread, v Value, name string) Value {
	switch v := v.(type) {
	case *Namespace:
		if member := v.Member(name); member != nil {
			return member.load(t, nil)
		}
		if below := t.Library().Module(v.Name + "." + name); below != nil {
			return below
		}
		return nil
	case *Type:
		return classAttr(t, v, name)
	}
	if name == "__class__" {
		return v.Type()
	}
	// The library outlives the program, so it must not learn of the program's classes.
	if v.Type().user != nil {
		return v.(AttrGetter).GetAttr(t, name)
	}
	if member := t.Library().Class(v.Type()).Member(name); member != nil {
		return member.load(t, receiver(v, member))
	}
	if dynamic, ok := v.(AttrGetter); ok {
		if found := dynamic.GetAttr(t, name); found != nil {
			return found
		}
	}
	if sub, ok := v.(Subclass); ok {
		return LookupAttr(t, sub.Plain(), name)
	}
	return nil
}

func classAttr(t *Thread, class *Type, name string) Value {
	if name == "__name__" {
		class.mustBeNamed(t)
		return Str(class.Name)
	}
	if class.user != nil {
		if attr := class.defined(name); attr != nil {
			return bind(t, attr, class, nil)
		}
		return nil
	}
	switch member := t.Library().Class(class).Member(name); {
	case member == nil:
		return nil
	case member.Static:
		return member.load(t, class)
	case member.Get != nil:
		return nil
	default:
		return member.load(t, nil)
	}
}

func (c *Type) mustBeNamed(t *Thread) {
	if c.Vague || c == BuiltinType || c == IteratorType || c == typeHintType {
		t.Abstain("the name of this object's class is not supported")
	}
}

func (b *Builtin) load(t *Thread, self Value) Value {
	switch {
	case b.Value != nil:
		return b.Value
	case b.Get != nil:
		return b.Get(t, self)
	case self == nil:
		return b
	}
	return &BoundMethod{self, b}
}

// SetAttr is v.name = value.
func SetAttr(t *Thread, v Value, name string, value Value) {
	if setter, ok := v.(AttrSetter); !ok || !setter.SetAttr(t, name, value) {
		t.Abstain("assigning to %s.%s is not supported", v.Type().Name, name)
	}
}
