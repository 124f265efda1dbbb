package vm

import (
	"slices"
	"strings"
)

// ClassVocabulary lists the builtins and the parts of dataclasses that a program's own classes use.
func ClassVocabulary() Vocabulary {
	decorator := func(kind *Type) Member {
		return Member{Name: kind.Name, Params: "function, /", Call: func(_ *Thread, a Args) Value { return &descriptor{kind, a.At[0]} }}
	}
	return Vocabulary{Modules: []Module{
		{Name: "builtins", Members: []Member{
			decorator(propertyType), decorator(staticMethodType), decorator(classMethodType),
		}},
		{Name: "dataclasses", Members: []Member{
			{Name: "dataclass", Params: "cls=, /, *, order=, frozen=", Call: dataclass},
			{Name: "field", Params: "*, default=, default_factory=", Call: newField},
			{Name: "asdict", Params: "obj", Returns: DictType, Call: func(t *Thread, a Args) Value {
				if a.At[0].Type().recordOf() == nil {
					t.Raise(TypeError, "asdict() should be called on dataclass instances")
				}
				return asPlainData(t, a.At[0])
			}},
		}},
	}}
}

// record is what dataclass learned of a class.
type record struct {
	fields []field
	frozen bool
}

// field is also what dataclasses.field returns, before it has a name.
type field struct {
	name              string
	fallback, factory Value
}

var fieldType = &Type{Module: "dataclasses", Name: "Field"}

func (*field) Type() *Type { return fieldType }

func (f field) optional() bool { return f.fallback != nil || f.factory != nil }

func newField(t *Thread, a Args) Value {
	if a.At[0] != nil && a.At[1] != nil {
		t.Raise(ValueError, "cannot specify both default and default_factory")
	}
	return &field{fallback: a.At[0], factory: a.At[1]}
}

func (c *Type) recordOf() *record {
	for ; c != nil && c.user != nil; c = c.Base {
		if c.user.record != nil {
			return c.user.record
		}
	}
	return nil
}

func dataclass(t *Thread, a Args) Value {
	order, frozen := a.Bool(t, 1, false), a.Bool(t, 2, false)
	apply := func(t *Thread, a Args) Value {
		class, ok := a.At[0].(*Type)
		if !ok || class.user == nil || class.Base != nil || class.user.record != nil || !class.user.plainAnnotations {
			t.Abstain("dataclass is supported on a class with no base and only plain fields")
		}
		makeRecord(t, class, order, frozen)
		return class
	}
	if a.Has(0) {
		return apply(t, a)
	}
	return NewFunction("dataclass", "cls", apply)
}

func makeRecord(t *Thread, class *Type, order, frozen bool) {
	attrs, r := class.user.attrs, &record{frozen: frozen}
	for _, name := range class.user.annotated {
		r.fields = append(r.fields, takeField(t, attrs, name))
		if n := len(r.fields); n > 1 && r.fields[n-2].optional() && !r.fields[n-1].optional() {
			t.RaiseInexact(TypeError, "non-default argument '%s' follows default argument", name)
		}
	}
	for name, attr := range attrs {
		if attr.Type() == fieldType || name == "__init__" || name == "__eq__" || name == "__lt__" && order {
			t.Abstain("a dataclass with its own __init__ or comparisons, or a field without a type, is not supported")
		}
	}
	class.user.record = r
	attrs["__init__"] = r.initializer(class)
	if attrs["__repr__"] == nil {
		attrs["__repr__"] = generated(r.repr)
	}
	attrs["__eq__"] = r.comparison(Eq)
	for op := Lt; order && op <= Ge; op++ {
		attrs[comparisonNames[op]] = r.comparison(op)
	}
}

func takeField(t *Thread, attrs map[string]Value, name string) field {
	f := field{fallback: attrs[name]}
	if spelled, ok := f.fallback.(*field); ok {
		f = *spelled
		if attrs[name] = f.fallback; f.fallback == nil {
			delete(attrs, name)
		}
	}
	switch v := f.fallback; {
	case name == "self" || v != nil && !IsCore(v):
		t.Abstain("this default or name of a dataclass's field is not supported")
	case v != nil && (v.Type() == ListType || v.Type() == DictType || v.Type() == SetType):
		t.Raise(ValueError, "mutable default %s for field %s is not allowed: use default_factory", Repr(t, v.Type()), name)
	}
	f.name = name
	return f
}

// initializer binds its arguments as a def with the fields for parameters would.
func (r *record) initializer(class *Type) generated {
	p := &parameters{names: []string{"self"}, positional: len(r.fields) + 1}
	signature := &Function{code: &code{name: "__init__", qualified: class.user.qualified + ".__init__", params: p}, defaults: []Value{nil}}
	for _, f := range r.fields {
		p.names = append(p.names, f.name)
		signature.defaults = append(signature.defaults, choose[Value](f.factory != nil, notImplemented{}, f.fallback))
	}
	return func(t *Thread, self Value, args []Value, keywords []Keyword) Value {
		object, ok := self.(*instance)
		if !ok {
			t.Abstain("calling __init__ on this object is not supported")
		}
		vars := make([]Value, len(p.names))
		signature.bind(t, vars, append(Tuple{self}, args...), keywords)
		object.Changing(object)
		object.attrs = slices.Grow(object.attrs, len(r.fields))
		for i, f := range r.fields {
			v := vars[i+1]
			if v.Type() == notImplementedType {
				v = Call(t, f.factory)
			}
			if !setUserAttr(object, &object.attrs, f.name, v) {
				t.Abstain("a field named %s is not supported here", f.name)
			}
		}
		if class.defined("__post_init__") != nil {
			special(t, object, "__post_init__")
		}
		return None
	}
}

func (r *record) values(t *Thread, object Value) Tuple {
	values := make(Tuple, len(r.fields))
	for i, f := range r.fields {
		values[i] = Attr(t, object, f.name)
	}
	return values
}

func (r *record) repr(t *Thread, self Value, _ []Value, _ []Keyword) Value {
	p := printer{t: t}
	p.write(self.Type().user.qualified + "(")
	for i, v := range r.values(t, self) {
		p.write(strings.Repeat(", ", min(i, 1)) + r.fields[i].name + "=")
		p.value(v)
	}
	return Str(append(p.text, ')'))
}

func (r *record) comparison(op Op) generated {
	return func(t *Thread, self Value, args []Value, _ []Keyword) Value {
		if len(args) != 1 || args[0].Type() != self.Type() {
			return notImplemented{}
		}
		return Compare(t, op, r.values(t, self), r.values(t, args[0]))
	}
}

// asPlainData is the deep copy that asdict makes.
func asPlainData(t *Thread, v Value) Value {
	t.Descend()
	defer t.Ascend()
	d := new(Dict)
	switch x := v.(type) {
	case none, Bool, Int, *BigInt, Float, Str, Bytes:
		return v
	case Tuple, *List:
		items := Collect(t, v)
		for i, item := range items {
			items[i] = asPlainData(t, item)
		}
		return sequenceLike(v, items)
	case *Dict:
		for key, value := range x.All() {
			d.Set(t, asPlainData(t, key), asPlainData(t, value))
		}
		return d
	}
	r := v.Type().recordOf()
	if r == nil {
		switch Plain(v).(type) {
		case Float, Str:
			return v
		}
		t.Abstain("asdict() is not supported with a field of type %s", v.Type().Name)
	}
	for i, value := range r.values(t, v) {
		d.Set(t, Str(r.fields[i].name), asPlainData(t, value))
	}
	return d
}
