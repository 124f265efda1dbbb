package collections

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// namedTupleType is the base of every named tuple's class, and holds their methods.
var namedTupleType = &vm.Type{Module: "collections", Name: "namedtuple", Base: vm.TupleType}

const keywords = "False None True and as assert async await break class continue def del elif else except finally for " +
	"from global if import in is lambda nonlocal not or pass raise return try while with yield"

// shape is what namedtuple returns. It makes instances, but is no class to isinstance, which abstains.
type shape struct {
	class     *vm.Type
	fields    []string
	defaults  []vm.Value
	signature *vm.Signature
}

type namedTuple struct {
	shape *shape
	items vm.Tuple
}

func newNamedTuple(t *vm.Thread, a vm.Args) vm.Value {
	var fields []string
	var defaults []vm.Value
	if text, ok := vm.AsStr(a.At[1]); ok {
		fields = strings.Fields(strings.ReplaceAll(text, ",", " "))
	} else {
		for field := range vm.Iterate(t, a.At[1]) {
			fields = append(fields, vm.ToStr(t, field))
		}
	}
	if a.Has(2) {
		defaults = vm.Collect(t, a.At[2])
	}
	return NamedTuple(t, a.Str(t, 0, ""), fields, defaults)
}

// NamedTuple is collections.namedtuple.
func NamedTuple(t *vm.Thread, name string, fields []string, defaults []vm.Value) vm.Value {
	s := &shape{class: &vm.Type{Module: "__main__", Name: name, Base: namedTupleType}, fields: fields, defaults: defaults}
	if !plainName(s.class.Name) || len(s.defaults) > len(s.fields) {
		t.Abstain("namedtuple() is not supported with this name or these defaults")
	}
	s.signature = &vm.Signature{Positional: len(s.fields)}
	for i, field := range s.fields {
		// The methods of tuple would be found before a field of the same name.
		if !plainName(field) || slices.Index(s.fields, field) < i || field == "count" || field == "index" {
			t.Abstain("a named tuple with the field %q is not supported", field)
		}
		s.signature.Params = append(s.signature.Params, vm.Param{Name: field, Optional: i >= len(s.fields)-len(s.defaults)})
	}
	return s
}

func plainName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789_") == "" && !slices.Contains(strings.Fields(keywords), name)
}

func (*shape) Type() *vm.Type { return vm.BuiltinType }

func (s *shape) Call(t *vm.Thread, args []vm.Value, keywords []vm.Keyword) vm.Value {
	bound, err := s.signature.Bind(args, keywords)
	if err != nil {
		t.RaiseInexact(vm.TypeError, "%s() was given the wrong arguments for its fields %v", s.class.Name, s.fields)
	}
	items := slices.Clone(bound.At)
	for i, item := range items {
		if item == nil {
			items[i] = s.defaults[i-len(items)+len(s.defaults)]
		}
	}
	return &namedTuple{s, items}
}

func (s *shape) names() vm.Tuple {
	names := vm.Tuple{}
	for _, field := range s.fields {
		names = append(names, vm.Str(field))
	}
	return names
}

func (s *shape) GetAttr(_ *vm.Thread, name string) vm.Value {
	if name == "_fields" {
		return s.names()
	}
	return nil
}

func namedTupleClass() vm.Class {
	return vm.Class{Type: namedTupleType, Dynamic: true, Members: []vm.Member{
		{Name: "_fields", Returns: vm.TupleType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*namedTuple).shape.names() }},
		method("_asdict", "", vm.DictType, func(t *vm.Thread, a vm.Args) vm.Value {
			n, d := a.Self.(*namedTuple), new(vm.Dict)
			for i, field := range n.shape.fields {
				d.Set(t, vm.Str(field), n.items[i])
			}
			return d
		}),
		method("_replace", "**kwargs", nil, func(t *vm.Thread, a vm.Args) vm.Value {
			n := a.Self.(*namedTuple)
			items := slices.Clone(n.items)
			for _, keyword := range a.Keywords {
				i := slices.Index(n.shape.fields, keyword.Name)
				if i < 0 {
					t.RaiseInexact(vm.ValueError, "Got unexpected field names: ['%s']", keyword.Name)
				}
				items[i] = keyword.Value
			}
			return &namedTuple{n.shape, items}
		}),
	}}
}

func (n *namedTuple) Type() *vm.Type  { return n.shape.class }
func (n *namedTuple) Plain() vm.Value { return n.items }

func (n *namedTuple) GetAttr(_ *vm.Thread, name string) vm.Value {
	if i := slices.Index(n.shape.fields, name); i >= 0 {
		return n.items[i]
	}
	return nil
}

func (n *namedTuple) Repr(t *vm.Thread) string {
	var text builtins.Text
	for i, field := range n.shape.fields {
		text.Add(t, ", "+field+"="+vm.Repr(t, n.items[i]))
	}
	return n.shape.class.Name + "(" + strings.TrimPrefix(text.String(), ", ") + ")"
}

// Weight implements vm.Packable.
func (n *namedTuple) Weight() int { return 48 + vm.Weigh(n.items) }

// Pack implements vm.Packable.
func (n *namedTuple) Pack(p *vm.Packer) vm.Loader {
	p.Value(n.items)
	return n.shape
}

// Load implements vm.Loader.
func (s *shape) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	return &namedTuple{s, u.Value().(vm.Tuple)}
}
