// Package heapq is the vocabulary of Python's heapq and bisect. A heap has
// CPython's layout, since a program can print it.
package heapq

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	top := func(name string, largest bool) vm.Member {
		return vm.Member{Name: name, Params: "n, iterable, key=", Returns: vm.ListType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.NewList(Top(t, a.Int(t, 0, 0), a.At[1], a.At[2], largest)...)
		}}
	}
	return vm.Vocabulary{Modules: []vm.Module{
		{Name: "heapq", Members: []vm.Member{
			top("nlargest", true), top("nsmallest", false),
			onHeap("heapify", "heap, /", func(_ *vm.Thread, h heap, _ vm.Args) vm.Value {
				h.order()
				return vm.None
			}),
			onHeap("heappush", "heap, item, /", func(t *vm.Thread, h heap, a vm.Args) vm.Value {
				h.list.Append(t, a.At[1])
				h.raise(0, h.list.Len()-1)
				return vm.None
			}),
			onHeap("heappop", "heap, /", func(t *vm.Thread, h heap, _ vm.Args) vm.Value {
				h.mustHaveItems(t)
				last := vm.CallMethod(t, h.list, "pop")
				if h.list.Len() == 0 {
					return last
				}
				return h.replace(last)
			}),
			onHeap("heapreplace", "heap, item, /", func(t *vm.Thread, h heap, a vm.Args) vm.Value {
				h.mustHaveItems(t)
				return h.replace(a.At[1])
			}),
			onHeap("heappushpop", "heap, item, /", func(_ *vm.Thread, h heap, a vm.Args) vm.Value {
				if h.list.Len() == 0 || !h.less(h.list.At(h.t, 0), a.At[1]) {
					return a.At[1]
				}
				return h.replace(a.At[1])
			}),
		}},
		{Name: "bisect", Members: []vm.Member{bisect("bisect", true), bisect("bisect_right", true), bisect("bisect_left", false)}},
	}}
}

type heap struct {
	t    *vm.Thread
	list *vm.List
	less func(a, b vm.Value) bool
}

func onHeap(name, params string, f func(t *vm.Thread, h heap, a vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		list, ok := a.At[0].(*vm.List)
		if !ok {
			a.Unsupported(t, 0)
		}
		return f(t, heap{t, list, func(x, y vm.Value) bool { return vm.Less(t, x, y) }}, a)
	}}
}

func (h heap) mustHaveItems(t *vm.Thread) {
	if h.list.Len() == 0 {
		t.Raise(vm.IndexError, "index out of range")
	}
}

// raise moves an item up, no further than root.
func (h heap) raise(root, at int) {
	for items := h.list.Edit(h.t); at > root && h.less(items[at], items[(at-1)/2]); at = (at - 1) / 2 {
		items[at], items[(at-1)/2] = items[(at-1)/2], items[at]
	}
}

// sink takes an item all the way down, and then up to its place.
func (h heap) sink(root int) {
	items, at := h.list.Edit(h.t), root
	for child := 2*at + 1; child < len(items); at, child = child, 2*child+1 {
		if child+1 < len(items) && !h.less(items[child], items[child+1]) {
			child++
		}
		items[at], items[child] = items[child], items[at]
	}
	h.raise(root, at)
}

func (h heap) order() {
	for root := h.list.Len()/2 - 1; root >= 0; root-- {
		h.sink(root)
	}
}

func (h heap) replace(item vm.Value) vm.Value {
	items := h.list.Edit(h.t)
	item, items[0] = items[0], item
	h.sink(0)
	return item
}

// Top is nlargest or nsmallest. It keeps no more than n items, unless they come from a set. Key may be nil.
func Top(t *vm.Thread, n int, iterable, key vm.Value, largest bool) []vm.Value {
	better, step := vm.Lt, 1
	if largest {
		better, step = vm.Gt, -1
	}
	_, sized := iterable.(vm.Sized)
	switch {
	case n <= 0:
		vm.IterUnordered(t, iterable)
		return nil
	case n == 1 && !vm.IsUnordered(iterable):
		return slices.DeleteFunc([]vm.Value{builtins.Extreme(t, iterable, key, better)}, func(v vm.Value) bool { return v == nil })
	case vm.IsUnordered(iterable) || (sized || vm.IsCore(vm.Plain(iterable)) && vm.IsIterable(iterable)) && !vm.LongerThan(t, iterable, n):
		sorted := builtins.Sorted(t, iterable, key, largest)
		return sorted[:min(n, len(sorted))]
	}
	// The root is the worst of those kept. Arrival breaks ties, so items are never compared.
	kept := heap{t, new(vm.List), func(a, b vm.Value) bool { return vm.Less(t, a, b) }}
	if !largest {
		kept.less = func(a, b vm.Value) bool { return vm.Less(t, b, a) }
	}
	kept.list.Edit(t) // a heap stays in memory
	arrival := 0
	var bar vm.Value
	sieve := vm.NewSieve(t, vm.Iter(t, iterable), key, largest)
	for item := sieve.Next(t, nil); item != nil; item = sieve.Next(t, bar) {
		k := builtins.KeyOf(t, key, item)
		if arrival += step; kept.list.Len() < n {
			if kept.list.Append(t, vm.Tuple{k, vm.Int(arrival), item}); kept.list.Len() == n {
				kept.order()
			}
		} else if kept.less(kept.list.At(t, 0).(vm.Tuple)[0], k) {
			kept.replace(vm.Tuple{k, vm.Int(arrival), item})
		}
		if t.Tick(); kept.list.Len() == n {
			bar = kept.list.At(t, 0).(vm.Tuple)[0]
		}
	}
	if kept.list.Len() < n {
		kept.order()
	}
	sorted := builtins.Sorted(t, kept.list, nil, largest)
	for i, entry := range sorted {
		sorted[i] = entry.(vm.Tuple)[2]
	}
	return sorted
}

func bisect(name string, right bool) vm.Member {
	return vm.Member{Name: name, Params: "a, x", Returns: vm.IntType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		if _, mapping := a.At[0].(*vm.Dict); mapping || !vm.IsCore(a.At[0]) {
			a.Unsupported(t, 0)
		}
		low, high := 0, vm.Len(t, a.At[0])
		for low < high {
			middle := (low + high) / 2
			if item := vm.GetItem(t, a.At[0], vm.Int(middle)); right && !vm.Less(t, a.At[1], item) || !right && vm.Less(t, item, a.At[1]) {
				low = middle + 1
			} else {
				high = middle
			}
		}
		return vm.Int(low)
	}}
}
