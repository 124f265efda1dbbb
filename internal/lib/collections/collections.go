// Package collections is the vocabulary of Python's collections module.
package collections

import "github.com/skilleffect/skilleffect/internal/vm"

type call = func(t *vm.Thread, a vm.Args) vm.Value

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	classes := []vm.Class{counterClass(), defaultDictClass(), orderedDictClass(), dequeClass()}
	members := []vm.Member{{Name: "namedtuple", Params: "typename, field_names, *, defaults=", Call: newNamedTuple}}
	for _, class := range classes {
		members = append(members, vm.Member{Name: class.Type.Name, Value: class.Type})
	}
	return vm.Vocabulary{Modules: []vm.Module{{Name: "collections", Members: members}}, Classes: append(classes, namedTupleClass())}
}

func method(name, params string, returns *vm.Type, f call) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: f}
}

// changing makes a method that returns None.
func changing[T vm.Value](name, params string, change func(t *vm.Thread, self T, a vm.Args)) vm.Member {
	return method(name, params, vm.NoneType, func(t *vm.Thread, a vm.Args) vm.Value {
		change(t, a.Self.(T), a)
		return vm.None
	})
}

func constructor(class *vm.Type, params string, f call) *vm.Member {
	member := method(class.Name, params, class, f)
	return &member
}
