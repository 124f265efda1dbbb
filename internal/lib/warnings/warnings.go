// Package warnings is the vocabulary of Python's warnings module. Warnings go to
// standard error, which is no part of a job's output, so a filter has no effect
// unless it turns them into exceptions, and that abstains.
package warnings

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var scopeType = &vm.Type{Module: "warnings", Name: "catch_warnings"}

type scope struct{}

func (scope) Type() *vm.Type                      { return scopeType }
func (scope) Enter(*vm.Thread) vm.Value           { return vm.None }
func (scope) Exit(*vm.Thread, *vm.Exception) bool { return false }

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "warnings", Members: []vm.Member{
		{Name: "filterwarnings", Params: "action, message=, category=, module=", Returns: vm.NoneType, Call: filter},
		{Name: "simplefilter", Params: "action, category=", Returns: vm.NoneType, Call: filter},
		{Name: "catch_warnings", Returns: scopeType, Call: func(*vm.Thread, vm.Args) vm.Value { return scope{} }},
		{Name: "warn", Params: "message, category=", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			a.Str(t, 0, "")
			checkCategory(t, a)
			return vm.None
		}},
	}}}}
}

func filter(t *vm.Thread, a vm.Args) vm.Value {
	if !slices.Contains([]string{"ignore", "default", "always", "once", "module"}, a.Str(t, 0, "")) {
		a.Unsupported(t, 0)
	}
	for _, name := range []string{"message", "module"} {
		if i := a.Callee().Signature().Index(name); i >= 0 {
			if _, err := pyre.Compile(a.Str(t, i, ""), 0); err != nil {
				a.Unsupported(t, i)
			}
		}
	}
	checkCategory(t, a)
	return vm.None
}

func checkCategory(t *vm.Thread, a vm.Args) {
	i := a.Callee().Signature().Index("category")
	if class, ok := a.Or(i, vm.Warning).(*vm.Type); !ok || !class.Is(vm.Warning) {
		a.Unsupported(t, i)
	}
}
