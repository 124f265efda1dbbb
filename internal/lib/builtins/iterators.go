package builtins

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Reversible is __reversed__, for a library's value.
type Reversible interface {
	Reversed(t *vm.Thread) vm.Iterator
}

func iteratorFunctions() []vm.Member {
	return []vm.Member{
		opaque("iter", "iterable, sentinel=, /", nil, newIter),
		opaque("next", "iterator, default=, /", nil, next),
		pure("enumerate", "iterable, start=", vm.IteratorType, enumerate),
		pure("zip", "*iterables, strict=", vm.IteratorType, zip),
		opaque("map", "function, iterable, /, *iterables", vm.IteratorType, mapValues),
		opaque("filter", "function, iterable, /", vm.IteratorType, filter),
		pure("reversed", "sequence, /", vm.IteratorType, reversed),
	}
}

func iterator(next func() vm.Value) vm.Iterator { return vm.NewIterator(vm.IteratorType, next) }

func newIter(t *vm.Thread, a vm.Args) vm.Value {
	if a.At[1] == nil {
		return vm.Iter(t, a.At[0])
	}
	if !vm.IsCallable(a.At[0]) {
		a.Unsupported(t, 0)
	}
	return iterator(func() vm.Value {
		if v := vm.Call(t, a.At[0]); !vm.SameOrEqual(t, a.At[1], v) {
			return v
		}
		return nil
	})
}

func next(t *vm.Thread, a vm.Args) vm.Value {
	if _, ok := a.At[0].(vm.Iterator); !ok {
		return wrongType(t, a, 0, "'%s' object is not an iterator")
	}
	if v := vm.Iter(t, a.At[0]).Next(t); v != nil {
		return v
	}
	if a.At[1] == nil {
		t.Throw(&vm.Exception{Class: vm.StopIteration})
	}
	return a.At[1]
}

func enumerate(t *vm.Thread, a vm.Args) vm.Value {
	count := vm.ToIndex(t, a.Or(1, vm.Int(0)))
	if count > 1<<62 {
		a.Unsupported(t, 1)
	}
	return &enumeration{vm.Iter(t, vm.InOrder(t, a.At[0])), count}
}

// Iterators calls iter on each value.
func Iterators(t *vm.Thread, iterables []vm.Value) []vm.Iterator {
	sources := make([]vm.Iterator, len(iterables))
	for i, iterable := range iterables {
		sources[i] = vm.Iter(t, vm.InOrder(t, iterable))
	}
	return sources
}

// across takes a value from each source, and stops at the first that has none.
func across(t *vm.Thread, sources []vm.Iterator) vm.Tuple {
	row := make(vm.Tuple, len(sources))
	for i, source := range sources {
		if row[i] = source.Next(t); row[i] == nil {
			return row[:i]
		}
	}
	return row
}

func zip(t *vm.Thread, a vm.Args) vm.Value {
	sources, strict := Iterators(t, a.Rest), flag(t, a.At[0])
	uneven := func(i int, how string) {
		if i == 1 {
			t.Raise(vm.ValueError, "zip() argument 2 is %s than argument 1", how)
		}
		t.Raise(vm.ValueError, "zip() argument %d is %s than arguments 1-%d", i+1, how, i)
	}
	return iterator(func() vm.Value {
		row := across(t, sources)
		switch {
		case len(row) == len(sources) && len(row) > 0:
			return row
		case strict && len(row) > 0:
			uneven(len(row), "shorter")
		case strict:
			for i := 1; i < len(sources); i++ {
				if sources[i].Next(t) != nil {
					uneven(i, "longer")
				}
			}
		}
		return nil
	})
}

func mapValues(t *vm.Thread, a vm.Args) vm.Value {
	if _, converts := a.At[0].(*vm.Type); converts && len(a.Rest) == 0 && a.At[1].Type() == vm.SetType && vm.IsUnordered(vm.InOrder(t, a.At[1])) {
		source := vm.IterUnordered(t, a.At[1])
		return unordered{iterator(func() (v vm.Value) {
			if v = source.Next(t); v != nil {
				t.Shuffled(func() { v = vm.Call(t, a.At[0], v) })
			}
			return v
		})}
	}
	sources := Iterators(t, slices.Concat(a.At[1:], a.Rest))
	if len(sources) == 1 {
		return newMapped(t, a.At[0], sources[0])
	}
	return iterator(func() vm.Value {
		if row := across(t, sources); len(row) == len(sources) {
			return vm.Call(t, a.At[0], row...)
		}
		return nil
	})
}

func filter(t *vm.Thread, a vm.Args) vm.Value {
	source := vm.Iter(t, a.At[1])
	return iterator(func() vm.Value {
		for v := source.Next(t); v != nil; v = source.Next(t) {
			if t.Tick(); vm.Truth(t, KeyOf(t, a.At[0], v)) {
				return v
			}
		}
		return nil
	})
}

func reversed(t *vm.Thread, a vm.Args) vm.Value {
	if reversible, ok := a.At[0].(Reversible); ok {
		return reversible.Reversed(t)
	}
	switch sequence := vm.Plain(a.At[0]).(type) {
	case *vm.List, vm.Tuple, vm.Range, vm.Bytes:
		return backwards(t, sequence)
	case vm.Str:
		return backwards(t, vm.Tuple(vm.Collect(t, sequence)))
	case *vm.Dict:
		return dictBackwards(t, sequence, vm.DictKeysType)
	case *vm.DictView:
		return dictBackwards(t, sequence.Dict, sequence.Class)
	}
	return wrongType(t, a, 0, "'%s' object is not reversible")
}

func backwards(t *vm.Thread, sequence vm.Value) vm.Iterator {
	at := vm.Len(t, sequence)
	return iterator(func() vm.Value {
		if at--; at < 0 || at >= vm.Len(t, sequence) {
			return nil
		}
		return vm.GetItem(t, sequence, vm.Int(at))
	})
}

func dictBackwards(t *vm.Thread, d *vm.Dict, view *vm.Type) vm.Iterator {
	keys, forwards := backwards(t, vm.Tuple(vm.Collect(t, d))), vm.Iter(t, d)
	return iterator(func() vm.Value {
		forwards.Next(t) // notices keys that come or go
		switch key := keys.Next(t); {
		case key == nil || view == vm.DictKeysType:
			return key
		case view == vm.DictValuesType:
			return d.Get(t, key)
		default:
			return vm.Tuple{key, d.Get(t, key)}
		}
	})
}
