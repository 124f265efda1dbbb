package conformance

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	// unreached holds the audited names that no case with a transcript has used.
	unreached = map[string]bool{}
	// counting is set while such a case runs.
	counting bool
)

// library is the registry's, or its instrumented copy.
func library(instrumented bool) *vm.Library {
	if instrumented && counting {
		return instrumentedLibrary()
	}
	return registry.Library()
}

var instrumentedLibrary = sync.OnceValue(func() *vm.Library {
	var copied vm.Vocabulary
	for n := range registry.Library().All() {
		var members []vm.Member
		for _, m := range n.Members() {
			if m.Class == n.Class {
				members = append(members, *instrument(m))
			}
		}
		if n.Class == nil {
			copied.Modules = append(copied.Modules, vm.Module{Name: n.Name, Members: members})
			continue
		}
		class := vm.Class{Type: n.Class, Members: members, Item: n.Item, Element: n.Element, Dynamic: n.Dynamic}
		if n.New != nil {
			class.New = instrument(n.New)
		}
		copied.Classes = append(copied.Classes, class)
	}
	return vm.NewLibrary(copied)
})

// instrument returns a member that notes its use. A constant becomes a property, so that reading it counts.
func instrument(original *vm.Builtin) *vm.Member {
	m, name := *original.Member, original.Qualified()
	if m.Call != nil {
		name += "()" // which also tells a constructor from its class
		m.Bare = nil // it would go around Call
		unreached[name] = true
		m.Call = func(t *vm.Thread, args vm.Args) vm.Value {
			delete(unreached, name)
			return original.Call(t, args)
		}
		return &m
	}
	unreached[name] = true
	m.Value, m.Get = nil, func(t *vm.Thread, self vm.Value) vm.Value {
		delete(unreached, name)
		if original.Get == nil {
			return original.Value
		}
		return original.Get(t, self)
	}
	return &m
}

// requireEveryName fails if all the cases have run and an audited name was used by none.
func requireEveryName(t *testing.T) {
	if strings.Contains(flag.Lookup("test.run").Value.String(), "/") || flag.Lookup("test.skip").Value.String() != "" {
		return
	}
	instrumentedLibrary()
	if len(unreached) > 0 {
		t.Errorf("no case with a transcript uses these %d names:\n%s", len(unreached), strings.Join(slices.Sorted(maps.Keys(unreached)), "\n"))
	}
}
