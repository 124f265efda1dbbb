package stored

import (
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Mapping is a library's mapping that cannot be changed, and finds its values when they are asked for.
type Mapping struct {
	Class *vm.Type
	Keys  []vm.Value
	// Lookup returns the value of a key, or nil.
	Lookup func(t *vm.Thread, key vm.Value) vm.Value
	// Missing, if set, raises in place of KeyError(key).
	Missing func(t *vm.Thread, key vm.Value)
	// Guard, if set, comes before every use.
	Guard func(t *vm.Thread)
	// Text is the repr, and KeysText that of keys(). Either is empty if it is not reproduced.
	Text, KeysText string
}

// Type implements vm.Value.
func (m *Mapping) Type() *vm.Type { return m.Class }

// Len implements vm.Sized.
func (m *Mapping) Len(t *vm.Thread) int { return len(m.usable(t).Keys) }

func (m *Mapping) usable(t *vm.Thread) *Mapping {
	if m.Guard != nil {
		m.Guard(t)
	}
	return m
}

// Iter implements vm.Iterable.
func (m *Mapping) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, vm.Tuple(m.usable(t).Keys)) }

func (m *Mapping) find(t *vm.Thread, key vm.Value) vm.Value {
	if text, ok := vm.AsStr(key); ok {
		key = vm.Str(text)
	} else if key != vm.None {
		t.Abstain("a key of type %s in %s is not supported", key.Type(), m.Class.Name)
	}
	return m.usable(t).Lookup(t, key)
}

// Contains implements vm.Container.
func (m *Mapping) Contains(t *vm.Thread, key vm.Value) bool {
	return vm.Contains(t, vm.Tuple(m.usable(t).Keys), key) || m.find(t, key) != nil
}

// GetItem implements vm.ItemGetter.
func (m *Mapping) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if value := m.find(t, key); value != nil {
		return value
	}
	if m.Missing != nil {
		m.Missing(t, key)
	}
	return t.RaiseKey(key)
}

// Repr implements vm.Reprer.
func (m *Mapping) Repr(t *vm.Thread) string { return known(t, m.usable(t).Text, m.Class) }

// Compare implements vm.Comparer.
func (m *Mapping) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value {
	return t.AbstainHint("compare a dict(...) of it", "comparing %s is not supported", m.Class.Name)
}

func known(t *vm.Thread, text string, class *vm.Type) string {
	if text == "" {
		t.AbstainHint("print a list(...) or a dict(...) of it", "the text of this %s is not supported", class.Name)
	}
	return text
}

// view is what keys(), values() and items() return. Its elements are made as they are reached.
type view struct {
	m       *Mapping
	element func(t *vm.Thread, key vm.Value) vm.Value
}

var viewType = &vm.Type{Module: "collections.abc", Name: "MappingView", Vague: true}

func (*view) Type() *vm.Type         { return viewType }
func (v *view) Len(t *vm.Thread) int { return v.m.Len(t) }

func (v *view) Repr(t *vm.Thread) string {
	if v.element != nil {
		return known(t, "", viewType)
	}
	return known(t, v.m.usable(t).KeysText, viewType)
}

func (v *view) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return v.m.Compare(t, op, other)
}

func (v *view) Contains(t *vm.Thread, item vm.Value) bool {
	if v.element != nil {
		t.Abstain("looking for a value in %s is not supported", v.m.Class.Name)
	}
	return v.m.Contains(t, item)
}

func (v *view) Iter(t *vm.Thread) vm.Iterator {
	if v.element == nil {
		return v.m.Iter(t)
	}
	rest := v.m.usable(t).Keys
	return vm.NewIterator(vm.IteratorType, func() (element vm.Value) {
		if len(rest) > 0 {
			element, rest = v.element(t, rest[0]), rest[1:]
		}
		return element
	})
}

// Holder is a value that is a Mapping, or embeds one.
type Holder interface {
	vm.Value
	mapping() *Mapping
}

func (m *Mapping) mapping() *Mapping { return m }

// MappingMembers returns the methods of a class whose instances are Holders.
func MappingMembers() []vm.Member {
	return []vm.Member{
		Method("keys", "", nil, func(_ *vm.Thread, h Holder, _ vm.Args) vm.Value { return &view{m: h.mapping()} }),
		Method("values", "", nil, func(_ *vm.Thread, h Holder, _ vm.Args) vm.Value { return &view{h.mapping(), h.mapping().GetItem} }),
		Method("items", "", nil, func(_ *vm.Thread, h Holder, _ vm.Args) vm.Value {
			return &view{h.mapping(), func(t *vm.Thread, key vm.Value) vm.Value { return vm.Tuple{key, h.mapping().GetItem(t, key)} }}
		}),
		Method("get", "key, default=, /", nil, func(t *vm.Thread, h Holder, args vm.Args) vm.Value {
			if value := h.mapping().find(t, args.At[0]); value != nil {
				return value
			}
			return args.Or(1, vm.None)
		}),
	}
}

// Strs returns names as values.
func Strs(names []string) []vm.Value {
	values := make([]vm.Value, len(names))
	for i, name := range names {
		values[i] = vm.Str(name)
	}
	return values
}
