// Package itertools is the vocabulary of Python's itertools module. Each
// iterator takes from its source exactly when CPython's does.
package itertools

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// step gives an iterator's next value, or nil.
type step = func() vm.Value

var chainType = &vm.Type{Module: "itertools", Name: "chain"}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	chain := lazy("chain", "*iterables", func(t *vm.Thread, a vm.Args) step { return flatten(t, vm.Tuple(a.Rest)) })
	fromIterable := lazy("from_iterable", "iterable, /", func(t *vm.Thread, a vm.Args) step { return flatten(t, a.At[0]) })
	fromIterable.Static = true
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "itertools", Members: []vm.Member{
			{Name: "chain", Value: chainType},
			lazy("islice", "iterable, start, stop=, step=, /", islice), lazy("groupby", "iterable, key=", groupBy),
			lazy("count", "start=, step=", count), lazy("repeat", "object, times=", repeat),
			lazy("accumulate", "iterable, func=, *, initial=", accumulate), lazy("pairwise", "iterable, /", pairwise),
			lazy("takewhile", "predicate, iterable, /", takeWhile), lazy("dropwhile", "predicate, iterable, /", dropWhile),
			lazy("zip_longest", "*iterables, fillvalue=", zipLongest), lazy("batched", "iterable, n", batched),
			lazy("product", "*iterables, repeat=", product), lazy("permutations", "iterable, r=", permutations),
			lazy("combinations", "iterable, r", func(t *vm.Thread, a vm.Args) step { return combinations(t, a, 1) }),
			lazy("combinations_with_replacement", "iterable, r", func(t *vm.Thread, a vm.Args) step { return combinations(t, a, 0) }),
		}}},
		Classes: []vm.Class{{Type: chainType, New: &chain, Members: []vm.Member{fromIterable}}},
	}
}

func lazy(name, params string, start func(t *vm.Thread, a vm.Args) step) vm.Member {
	class := vm.IteratorType
	if name == "chain" || name == "from_iterable" {
		class = chainType
	}
	return vm.Member{Name: name, Params: params, Returns: class, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		return vm.NewIterator(class, start(t, a))
	}}
}

// natural reads an optional count.
func natural(t *vm.Thread, a vm.Args, i, fallback int) int {
	if !a.Has(i) {
		return fallback
	}
	if a.Int(t, i, 0) < 0 {
		a.Unsupported(t, i)
	}
	return a.Int(t, i, 0)
}

func flatten(t *vm.Thread, iterables vm.Value) step {
	outer, inner := vm.Iter(t, iterables), vm.Iter(t, vm.Tuple{})
	return func() vm.Value {
		for ; ; t.Tick() {
			if v := inner.Next(t); v != nil {
				return v
			}
			next := outer.Next(t)
			if next == nil {
				return nil
			}
			inner = vm.Iter(t, next)
		}
	}
}

func islice(t *vm.Thread, a vm.Args) step {
	next, stop, stride := 0, natural(t, a, 1, math.MaxInt), natural(t, a, 3, 1)
	if a.At[2] != nil {
		next, stop = natural(t, a, 1, 0), natural(t, a, 2, math.MaxInt)
	}
	if stride == 0 {
		a.Unsupported(t, 3)
	}
	source, taken := vm.Iter(t, a.At[0]), 0
	return func() vm.Value {
		for ; taken < next; taken++ {
			if t.Tick(); source.Next(t) == nil {
				return nil
			}
		}
		if taken >= stop {
			return nil
		}
		taken, next = taken+1, next+min(stride, stop-next)
		return source.Next(t)
	}
}

func groupBy(t *vm.Thread, a vm.Args) step {
	source, groups := vm.Iter(t, a.At[0]), 0
	var target, key, item vm.Value
	advance := func() bool {
		next := source.Next(t)
		if t.Tick(); next != nil {
			key, item = builtins.KeyOf(t, a.At[1], next), next
		}
		return next != nil
	}
	return func() vm.Value {
		groups++
		for key == nil || target != nil && vm.SameOrEqual(t, target, key) {
			if !advance() {
				return nil
			}
		}
		target = key
		group := groups
		return vm.Tuple{key, vm.NewIterator(vm.IteratorType, func() (v vm.Value) {
			if group == groups && (item != nil || advance()) && vm.SameOrEqual(t, target, key) {
				v, key, item = item, nil, nil
			}
			return v
		})}
	}
}

func count(t *vm.Thread, a vm.Args) step {
	next, stride := a.Or(0, vm.Int(0)), a.Or(1, vm.Int(1))
	for i, v := range []vm.Value{next, stride} {
		if v.Type() != vm.IntType && v.Type() != vm.FloatType {
			a.Unsupported(t, i)
		}
	}
	return func() (v vm.Value) {
		v, next = next, vm.Binary(t, vm.Add, next, stride)
		return v
	}
}

func repeat(t *vm.Thread, a vm.Args) step {
	left := max(a.Int(t, 1, math.MaxInt), 0)
	return func() vm.Value {
		if left--; left < 0 {
			return nil
		}
		return a.At[0]
	}
}

func accumulate(t *vm.Thread, a vm.Args) step {
	source := vm.Iter(t, a.At[0])
	var total vm.Value
	return func() vm.Value {
		if total == nil && a.Has(2) {
			total = a.At[2]
			return total
		}
		switch v := source.Next(t); {
		case v == nil || total == nil:
			total = v
		case a.Has(1):
			total = vm.Call(t, a.At[1], total, v)
		default:
			total = vm.Binary(t, vm.Add, total, v)
		}
		return total
	}
}

func pairwise(t *vm.Thread, a vm.Args) step {
	source := vm.Iter(t, a.At[0])
	var last vm.Value
	return func() vm.Value {
		if last == nil {
			if last = source.Next(t); last == nil {
				return nil
			}
		}
		pair := vm.Tuple{last, source.Next(t)}
		if last = pair[1]; last == nil {
			return nil
		}
		return pair
	}
}

func takeWhile(t *vm.Thread, a vm.Args) step {
	source := vm.Iter(t, a.At[1])
	return func() vm.Value {
		if v := source.Next(t); v != nil && vm.Truth(t, vm.Call(t, a.At[0], v)) {
			return v
		}
		return nil
	}
}

func dropWhile(t *vm.Thread, a vm.Args) step {
	source, dropping := vm.Iter(t, a.At[1]), true
	return func() vm.Value {
		v := source.Next(t)
		for ; dropping && v != nil && vm.Truth(t, vm.Call(t, a.At[0], v)); v = source.Next(t) {
			t.Tick()
		}
		dropping = false
		return v
	}
}

func zipLongest(t *vm.Thread, a vm.Args) step {
	sources := builtins.Iterators(t, a.Rest)
	return func() (result vm.Value) {
		row := make(vm.Tuple, len(sources))
		for i, source := range sources {
			if row[i] = source.Next(t); row[i] == nil {
				row[i] = a.Or(0, vm.None)
			} else {
				result = row
			}
		}
		return result
	}
}

func batched(t *vm.Thread, a vm.Args) step {
	size := a.Int(t, 1, 0)
	if size < 1 {
		t.Raise(vm.ValueError, "n must be at least one")
	}
	source := vm.Iter(t, a.At[0])
	return func() vm.Value {
		var batch vm.List
		for v := range vm.Iterate(t, source) {
			if batch.Append(t, v); batch.Len() == size {
				break
			}
		}
		if batch.Len() == 0 {
			return nil
		}
		return vm.Tuple(batch.Items(t))
	}
}
