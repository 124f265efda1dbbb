package builtins

import "github.com/skilleffect/skilleffect/internal/vm"

func setClasses() []vm.Class {
	class := func(class *vm.Type, members []vm.Member) vm.Class {
		return vm.Class{Type: class, Members: append(members, setQueries(class)...), New: constructor(class, "iterable=, /", func(t *vm.Thread, a vm.Args) vm.Value {
			s := vm.NewSet(t, a.At[0])
			s.Frozen = class == vm.FrozenSetType
			return s
		})}
	}
	return []vm.Class{class(vm.SetType, setChanges()), class(vm.FrozenSetType, nil)}
}

func asSet(t *vm.Thread, iterable vm.Value) *vm.Set {
	if s, ok := iterable.(*vm.Set); ok {
		return s
	}
	return vm.NewSet(t, iterable)
}

func isDisjoint() vm.Member {
	return opaque("isdisjoint", "other, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
		for v := range vm.IterateUnordered(t, a.At[0]) {
			if vm.Contains(t, a.Self, v) {
				return vm.False
			}
		}
		return vm.True
	})
}

// combine applies op with each iterable in turn.
func combine(t *vm.Thread, s *vm.Set, op vm.Op, iterables []vm.Value) *vm.Set {
	for _, iterable := range iterables {
		_, isSet := iterable.(*vm.Set)
		switch {
		case op == vm.Or:
			s.Update(t, iterable)
		case op == vm.And && !isSet:
			// Of equal elements, the iterable's is kept.
			common := new(vm.Set)
			for v := range vm.IterateUnordered(t, iterable) {
				if s.Has(t, v) {
					common.Add(t, v)
				}
			}
			s.Clear()
			s.Update(t, common)
		default:
			s.CombineInPlace(t, op, asSet(t, iterable))
		}
	}
	return s
}

func setQueries(class *vm.Type) []vm.Member {
	combined := func(name, params string, op vm.Op) vm.Member {
		return opaque(name, params, class, func(t *vm.Thread, a vm.Args) vm.Value {
			return combine(t, a.Self.(*vm.Set).Copy(t), op, append(a.Rest, a.At...))
		})
	}
	return []vm.Member{
		combined("copy", "", vm.Or), combined("union", "*others", vm.Or), combined("intersection", "*others", vm.And),
		combined("difference", "*others", vm.Sub), combined("symmetric_difference", "other, /", vm.Xor), isDisjoint(),
		opaque("issubset", "other, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Bool(a.Self.(*vm.Set).SubsetOf(t, asSet(t, a.At[0])))
		}),
		opaque("issuperset", "other, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Bool(asSet(t, a.At[0]).SubsetOf(t, a.Self.(*vm.Set)))
		}),
	}
}

func setChanges() []vm.Member {
	updating := func(name, params string, op vm.Op) vm.Member {
		return changing(name, params, func(t *vm.Thread, s *vm.Set, a vm.Args) { combine(t, s, op, append(a.Rest, a.At...)) })
	}
	return []vm.Member{
		updating("update", "*others", vm.Or), updating("intersection_update", "*others", vm.And),
		updating("difference_update", "*others", vm.Sub), updating("symmetric_difference_update", "other, /", vm.Xor),
		changing("add", "element, /", func(t *vm.Thread, s *vm.Set, a vm.Args) { s.Add(t, a.At[0]) }),
		changing("discard", "element, /", func(t *vm.Thread, s *vm.Set, a vm.Args) { s.Discard(t, a.At[0]) }),
		changing("clear", "", func(_ *vm.Thread, s *vm.Set, _ vm.Args) { s.Clear() }),
		changing("remove", "element, /", func(t *vm.Thread, s *vm.Set, a vm.Args) {
			if !s.Discard(t, a.At[0]) {
				t.RaiseKey(a.At[0])
			}
		}),
		opaque("pop", "", nil, func(t *vm.Thread, a vm.Args) vm.Value {
			v := vm.Iter(t, a.Self).Next(t)
			if v == nil {
				t.Raise(vm.KeyError, "pop from an empty set")
			}
			a.Self.(*vm.Set).Discard(t, v)
			return v
		}),
	}
}
