package functools

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

func lruCache(t *vm.Thread, a vm.Args) vm.Value {
	if function, bare := a.At[0].(*vm.Function); bare {
		return cached(function, 128)
	}
	limit := -1
	if a.At[0] != vm.None {
		limit = max(a.Int(t, 0, 128), 0)
	}
	return vm.NewFunction("decorating_function", "user_function", func(t *vm.Thread, a vm.Args) vm.Value { return cache(t, a, limit) })
}

func cache(t *vm.Thread, a vm.Args, limit int) vm.Value {
	function, ok := a.At[0].(*vm.Function)
	if !ok {
		a.Unsupported(t, 0)
	}
	return cached(function, limit)
}

// memo is a function that remembers its last results, or all of them if limit is negative.
type memo struct {
	function *vm.Function
	limit    int
	// results is in the order of last use.
	results vm.Dict
}

func cached(function *vm.Function, limit int) vm.Value {
	return &memo{function: function, limit: limit}
}

func (*memo) Type() *vm.Type { return vm.BuiltinType }

// Call implements vm.Callable.
func (m *memo) Call(t *vm.Thread, args []vm.Value, keywords []vm.Keyword) vm.Value {
	if t.Effect(); m.limit == 0 {
		return m.function.Call(t, args, keywords)
	}
	parts := vm.Tuple(slices.Clone(args))
	for _, keyword := range keywords {
		parts = append(parts, m.function, vm.Str(keyword.Name), keyword.Value)
	}
	// CPython keys a lone int or str by itself, so that f(1) and f(1.0) are apart.
	key := vm.Value(parts)
	if len(parts) == 1 && (parts[0].Type() == vm.IntType || parts[0].Type() == vm.StrType) {
		key = parts[0]
	}
	result := m.results.Get(t, key)
	if result == nil {
		if result = m.function.Call(t, args, keywords); m.limit > 0 && m.results.Get(t, key) != nil {
			return result
		}
	} else if m.limit > 0 {
		m.results.Delete(t, key)
	}
	if m.results.Set(t, key, result); m.limit > 0 && m.results.Len() > m.limit {
		m.results.Delete(t, vm.Iter(t, &m.results).Next(t))
	}
	return result
}
