// Package typing is the vocabulary of typing and __future__. Its names serve in
// annotations, NamedTuple aside, and any other use of one abstains.
package typing

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/collections"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var hintType = &vm.Type{Module: "typing", Name: "_GenericAlias"}

type hint struct{}

func (hint) Type() *vm.Type                          { return hintType }
func (h hint) GetItem(*vm.Thread, vm.Value) vm.Value { return h }

func (h hint) Binary(_ *vm.Thread, op vm.Op, _ vm.Value, _ bool) vm.Value {
	if op == vm.Or {
		return h
	}
	return nil
}

// namedTuple serves as the base of a class.
type namedTuple struct{ hint }

func (namedTuple) MakeClass(t *vm.Thread, name string, fields []string, defaults []vm.Value) vm.Value {
	return collections.NamedTuple(t, name, fields, defaults)
}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	members := []vm.Member{{Name: "TYPE_CHECKING", Returns: vm.BoolType, Value: vm.False}, {Name: "NamedTuple", Value: namedTuple{}}}
	for name := range strings.FieldsSeq("Any Callable DefaultDict Deque Dict Final FrozenSet Generator IO Iterable Iterator " +
		"List Literal Mapping Optional Sequence Set TextIO Tuple Type Union") {
		members = append(members, vm.Member{Name: name, Value: hint{}})
	}
	return vm.Vocabulary{Modules: []vm.Module{
		{Name: "typing", Members: members},
		{Name: "__future__"}, // the compiler deals with its names
	}}
}
