// Package glob is the vocabulary of Python's glob module. Its results have no
// order until they are sorted.
package glob

import (
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	const params = "pathname, *, recursive="
	return vm.Vocabulary{Modules: []vm.Module{{Name: "glob", Members: []vm.Member{
		{Name: "glob", Params: params, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return builtins.UnorderedList(find(t, a))
		}},
		{Name: "iglob", Params: params, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return builtins.UnorderedIterator(t, find(t, a))
		}},
	}}}}
}

func find(t *vm.Thread, a vm.Args) (paths []vm.Value) {
	for _, name := range (files.Glob{Recursive: a.Bool(t, 1, false)}).Find(t, "", a.Str(t, 0, "")) {
		paths = append(paths, vm.Str(name))
	}
	return paths
}
