// Package typing is the vocabulary of typing and __future__. Its names serve in
// annotations, and any other use of one abstains.
package typing

import (
	"strings"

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

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	members := []vm.Member{{Name: "TYPE_CHECKING", Returns: vm.BoolType, Value: vm.False}}
	for name := range strings.FieldsSeq("Any Callable DefaultDict Deque Dict Final FrozenSet Generator IO Iterable Iterator " +
		"List Literal Mapping Optional Sequence Set TextIO Tuple Type Union") {
		members = append(members, vm.Member{Name: name, Value: hint{}})
	}
	return vm.Vocabulary{Modules: []vm.Module{
		{Name: "typing", Members: members},
		{Name: "__future__", Members: []vm.Member{
			{Name: "annotations", Value: hint{}}, {Name: "division", Value: hint{}}, {Name: "print_function", Value: hint{}},
		}},
	}}
}
