package builtins

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/vm"
)

func sequenceClasses() []vm.Class {
	return []vm.Class{
		{Type: vm.ListType, Members: append(listMethods(), searches("list")...), New: constructor(vm.ListType, "iterable=, /", func(t *vm.Thread, a vm.Args) vm.Value {
			return newList(t, a.Or(0, vm.Tuple{}))
		})},
		{Type: vm.TupleType, Members: searches("tuple"), New: constructor(vm.TupleType, "iterable=, /", func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Tuple(vm.Collect(t, vm.InOrder(t, a.Or(0, vm.Tuple{}))))
		})},
		{Type: vm.RangeType, Element: vm.IntType, New: constructor(vm.RangeType, "start, stop=, step=, /", newRange)},
		{Type: vm.SliceType, New: constructor(vm.SliceType, "start, stop=, step=, /", func(_ *vm.Thread, a vm.Args) vm.Value {
			if a.At[1] == nil {
				return &vm.Slice{Start: vm.None, Stop: a.At[0], Step: vm.None}
			}
			return &vm.Slice{Start: a.At[0], Stop: a.At[1], Step: a.Or(2, vm.None)}
		})},
	}
}

func newRange(t *vm.Thread, a vm.Args) vm.Value {
	bounds := [3]int64{2: 1}
	for i, v := range a.At {
		if v == nil {
			break
		}
		// The limit keeps the length within an int.
		if bounds[i] = int64(vm.ToIndex(t, v)); bounds[i] >= 1<<62 || bounds[i] <= -1<<62 {
			a.Unsupported(t, i)
		}
	}
	if a.At[1] == nil {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	if bounds[2] == 0 {
		t.Raise(vm.ValueError, "range() arg 3 must not be zero")
	}
	return vm.Range{Start: bounds[0], Stop: bounds[1], Step: bounds[2]}
}

// clamp resolves a position as a slice does.
func clamp(i, length int) int {
	if i < 0 {
		return max(i+length, 0)
	}
	return min(i, length)
}

// find returns the first position in [start, stop) of a list or tuple that holds wanted, or -1.
func find(t *vm.Thread, sequence, wanted vm.Value, start, stop int) int {
	list, ok := sequence.(*vm.List)
	if !ok {
		list = vm.NewList(vm.Items(t, sequence)...)
	}
	for i := start; i < min(stop, list.Len()); i++ {
		if t.Tick(); vm.SameOrEqual(t, list.At(t, i), wanted) {
			return i
		}
	}
	return -1
}

func searches(class string) []vm.Member {
	return []vm.Member{
		pure("count", "value, /", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value {
			var count vm.Int
			for item := range vm.Iterate(t, a.Self) {
				if vm.SameOrEqual(t, item, a.At[0]) {
					count++
				}
			}
			return count
		}),
		pure("index", "value, start=, stop=, /", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value {
			n := vm.Len(t, a.Self)
			if i := find(t, a.Self, a.At[0], clamp(a.Int(t, 1, 0), n), clamp(a.Int(t, 2, math.MaxInt), n)); i >= 0 {
				return vm.Int(i)
			}
			if class == "tuple" {
				t.Raise(vm.ValueError, "tuple.index(x): x not in tuple")
			}
			return t.Raise(vm.ValueError, "%s is not in list", vm.Repr(t, a.At[0]))
		}),
	}
}

// changing makes a method that changes its receiver and returns None.
func changing[T vm.Value](name, params string, change func(t *vm.Thread, self T, a vm.Args)) vm.Member {
	return opaque(name, params, vm.NoneType, func(t *vm.Thread, a vm.Args) vm.Value {
		change(t, a.Self.(T), a)
		return vm.None
	})
}

func listMethods() []vm.Member {
	return []vm.Member{
		changing("append", "object, /", func(t *vm.Thread, l *vm.List, a vm.Args) { l.Append(t, a.At[0]) }),
		changing("extend", "iterable, /", func(t *vm.Thread, l *vm.List, a vm.Args) { l.Extend(t, a.At[0]) }),
		changing("clear", "", func(_ *vm.Thread, l *vm.List, _ vm.Args) { l.Replace(nil) }),
		changing("reverse", "", func(t *vm.Thread, l *vm.List, _ vm.Args) { l.Reverse(t) }),
		changing("insert", "index, object, /", func(t *vm.Thread, l *vm.List, a vm.Args) {
			at := clamp(vm.ToIndex(t, a.At[0]), len(l.Edit(t)))
			l.Append(t, nil)
			items := l.Edit(t)
			copy(items[at+1:], items[at:])
			items[at] = a.At[1]
		}),
		changing("remove", "value, /", func(t *vm.Thread, l *vm.List, a vm.Args) {
			i := find(t, l, a.At[0], 0, l.Len())
			if i < 0 {
				t.Raise(vm.ValueError, "list.remove(x): x not in list")
			}
			l.Pop(t, i)
		}),
		changing("sort", "*, key=, reverse=", sortList),
		opaque("pop", "index=, /", nil, popList),
		pure("copy", "", vm.ListType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.ListOf(t, a.Self) }),
	}
}

func sortList(t *vm.Thread, l *vm.List, a vm.Args) {
	// As in CPython, the key function sees an empty list.
	sorted, caught := new(vm.List), t.InTry()
	sorted.Become(l)
	l.Replace(nil)
	raised := t.Try(func() { sorted = sortOwned(t, sorted, a.At[0], flag(t, a.At[1])) })
	touched := l.Len() > 0
	l.Become(sorted)
	switch {
	case raised != nil && caught && l.Len() > 2:
		t.AbstainHint("use sorted(...)", "the order that a failed list.sort() leaves behind is not supported")
	case raised != nil:
		panic(raised)
	case touched:
		t.Raise(vm.ValueError, "list modified during sort")
	}
}

func popList(t *vm.Thread, a vm.Args) vm.Value {
	l, i := a.Self.(*vm.List), vm.ToIndex(t, a.Or(0, vm.Int(-1)))
	if l.Len() == 0 {
		t.Raise(vm.IndexError, "pop from empty list")
	}
	if i < 0 {
		i += l.Len()
	}
	if i < 0 || i >= l.Len() {
		t.Raise(vm.IndexError, "pop index out of range")
	}
	return l.Pop(t, i)
}
