// Package builtins is the vocabulary of Python's builtins module and of the
// methods of its classes. Everything goes through the VM's protocols, so it
// works on a library's values too. open belongs to the plain text relation.
package builtins

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

type call = func(t *vm.Thread, a vm.Args) vm.Value

func pure(name, params string, returns *vm.Type, f call) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Effect: vm.Pure, Call: f}
}

// opaque is for a member that changes or consumes something, or may be slow.
func opaque(name, params string, returns *vm.Type, f call) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: f}
}

func constructor(class *vm.Type, params string, f call) *vm.Member {
	member := pure(class.Name, params, class, f)
	return &member
}

// Vocabulary lists the audited builtins.
func Vocabulary() vm.Vocabulary {
	classes := slices.Concat(numberClasses(), sequenceClasses(), dictClasses(), setClasses(), unorderedClasses(), []vm.Class{
		strClass(), bytesClass(), textWriterClass(),
		ExceptionClass(vm.SystemExit, "code"), ExceptionClass(vm.OSError, "errno", "strerror", "filename"),
		ExceptionClass(vm.UnicodeDecodeError, "reason", "start"),
		{Type: vm.TypeType, New: constructor(vm.TypeType, "object, /", func(_ *vm.Thread, a vm.Args) vm.Value { return vm.ClassOf(a.At[0]) })},
	})
	members := slices.Concat(objectFunctions(), numberFunctions(), iteratorFunctions(), reducers())
	named := append(vm.Exceptions(), vm.ObjectType)
	for _, class := range classes {
		if class.New != nil {
			named = append(named, class.Type)
		}
	}
	for _, class := range named {
		members = append(members, vm.Member{Name: class.Name, Value: class})
	}
	members = append(members, vm.Member{Name: "IOError", Value: vm.OSError})
	return vm.Vocabulary{Modules: []vm.Module{{Name: "builtins", Members: members}}, Classes: classes}
}

// flag is the truth of an optional argument.
func flag(t *vm.Thread, v vm.Value) bool { return v != nil && vm.Truth(t, v) }

// wrongType raises CPython's TypeError, whose message ends in the type's name,
// for a core value. What a library's value would do is not known.
func wrongType(t *vm.Thread, a vm.Args, i int, message string) vm.Value {
	if vm.IsCore(a.At[i]) {
		t.Raise(vm.TypeError, message, a.At[i].Type().Name)
	}
	return a.Unsupported(t, i)
}
