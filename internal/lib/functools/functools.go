// Package functools is the vocabulary of Python's functools module.
package functools

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "functools", Members: []vm.Member{
		{Name: "reduce", Params: "function, iterable, initial=, /", Call: reduce},
		{Name: "lru_cache", Params: "maxsize=", Call: lruCache},
		{Name: "cache", Params: "user_function, /", Call: func(t *vm.Thread, a vm.Args) vm.Value { return cache(t, a, -1) }},
		{Name: "partial", Params: "func, /, *args, **keywords", Call: partial},
	}}}}
}

func reduce(t *vm.Thread, a vm.Args) vm.Value {
	if !vm.IsIterable(a.At[1]) {
		a.Unsupported(t, 1)
	}
	result := a.At[2]
	for v := range vm.Iterate(t, a.At[1]) {
		if result != nil {
			v = vm.Call(t, a.At[0], result, v)
		}
		result = v
	}
	if result == nil {
		t.Raise(vm.TypeError, "reduce() of empty iterable with no initial value")
	}
	return result
}

func partial(t *vm.Thread, fixed vm.Args) vm.Value {
	if !vm.IsCallable(fixed.At[0]) {
		fixed.Unsupported(t, 0)
	}
	return vm.NewFunction("partial", "*args, **keywords", func(t *vm.Thread, a vm.Args) vm.Value {
		keywords := slices.Clone(fixed.Keywords)
		for _, keyword := range a.Keywords {
			if i := slices.IndexFunc(keywords, func(k vm.Keyword) bool { return k.Name == keyword.Name }); i >= 0 {
				keywords[i] = keyword
			} else {
				keywords = append(keywords, keyword)
			}
		}
		t.Descend()
		defer t.Ascend()
		return vm.CallKeywords(t, fixed.At[0], slices.Concat(fixed.Rest, a.Rest), keywords)
	})
}
