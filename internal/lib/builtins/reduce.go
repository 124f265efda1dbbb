package builtins

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/builtins/timsort"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func reducers() []vm.Member {
	return []vm.Member{
		pure("sorted", "iterable, /, *, key=, reverse=", vm.ListType, func(t *vm.Thread, a vm.Args) vm.Value {
			return SortedList(t, a.At[0], a.At[1], flag(t, a.At[2]))
		}),
		extreme("min", vm.Lt), extreme("max", vm.Gt),
		opaque("sum", "iterable, /, start=", nil, func(t *vm.Thread, a vm.Args) vm.Value { return Sum(t, a.At[0], a.Or(1, vm.Int(0))) }),
		quantifier("any", true), quantifier("all", false),
	}
}

// KeyOf applies a key function, which may be absent or None.
func KeyOf(t *vm.Thread, key, v vm.Value) vm.Value {
	if key == nil || key == vm.None {
		return v
	}
	return vm.Call1(t, key, v)
}

// inAnyOrder runs f over source, which may be a set.
func inAnyOrder(t *vm.Thread, source vm.Value, f func()) {
	if vm.IsUnordered(source) {
		t.Shuffled(f)
	} else {
		f()
	}
}

// Sorted is SortedList in memory.
func Sorted(t *vm.Thread, iterable, key vm.Value, reverse bool) []vm.Value {
	var items []vm.Value
	anyOrder := vm.IsUnordered(iterable)
	inAnyOrder(t, iterable, func() {
		list := new(vm.List)
		list.Edit(t) // it stays in memory
		for v := range vm.IterateUnordered(t, iterable) {
			list.Append(t, v)
		}
		items = list.Edit(t)
		sortItems(t, items, key, reverse, anyOrder)
	})
	return items
}

// SortedList is sorted(iterable, key=key, reverse=reverse), which stays bounded. Key may be nil.
func SortedList(t *vm.Thread, iterable, key vm.Value, reverse bool) *vm.List {
	// The elements of a set, and of most dicts, are in memory already.
	switch vm.Plain(iterable).(type) {
	case *vm.Dict, *vm.DictView:
		if vm.IsShelved(iterable) {
			return sortOwned(t, vm.ListOf(t, iterable), key, reverse)
		}
	case *vm.List:
		if list, ok := iterable.(*vm.List); ok {
			return sortOwned(t, vm.ListOf(t, list), key, reverse)
		}
	default:
		if !vm.IsUnordered(iterable) {
			return sortOwned(t, vm.ListOf(t, iterable), key, reverse)
		}
	}
	return vm.NewList(Sorted(t, iterable, key, reverse)...)
}

// sortOwned sorts a list that the program cannot reach, or leaves it as it was and raises.
func sortOwned(t *vm.Thread, list *vm.List, key vm.Value, reverse bool) *vm.List {
	if view := list.SortedView(t, key, reverse); view != nil {
		return view
	}
	sortItems(t, list.Edit(t), key, reverse, false)
	return list
}

type keyed struct{ key, item vm.Value }

// sortItems leaves items as they were if it raises. With distinct, it abstains
// unless the keys alone decide the order.
func sortItems(t *vm.Thread, items []vm.Value, key vm.Value, reverse, distinct bool) {
	t.Reserve(vm.ValueSize.Times(3 * int64(len(items))))
	pairs := make([]keyed, len(items))
	for i, item := range items {
		pairs[i] = keyed{KeyOf(t, key, item), item}
	}
	if reverse {
		slices.Reverse(pairs)
	}
	timsort.Sort(pairs, func(a, b keyed) bool {
		t.Tick()
		return vm.Less(t, a.key, b.key)
	})
	for i, pair := range pairs {
		if distinct && i > 0 && !vm.Less(t, pairs[i-1].key, pair.key) && !sameText(pairs[i-1].item, pair.item) {
			t.AbstainOrder()
		}
		items[i] = pair.item
	}
	if reverse {
		slices.Reverse(items)
	}
}

// sameText reports whether no program could tell a from b.
func sameText(a, b vm.Value) bool {
	switch a := a.(type) {
	case vm.Str, vm.Int, vm.Bool:
		return a == b
	case vm.Tuple:
		other, ok := b.(vm.Tuple)
		return ok && slices.EqualFunc(a, other, sameText)
	}
	return false
}

func extreme(name string, better vm.Op) vm.Member {
	member := pure(name, "first, /, *others, key=, default=", nil, func(t *vm.Thread, a vm.Args) vm.Value {
		source, fallback := a.At[0], a.At[2]
		if len(a.Rest) > 0 {
			if source = append(vm.Tuple{source}, a.Rest...); fallback != nil {
				t.Raise(vm.TypeError, "Cannot specify a default for %s() with multiple positional arguments", name)
			}
		}
		var best vm.Value
		inAnyOrder(t, source, func() { best = Extreme(t, source, a.At[1], better) })
		switch {
		case best != nil:
			return best
		case fallback != nil:
			return fallback
		}
		return t.Raise(vm.ValueError, "%s() iterable argument is empty", name)
	})
	member.Pair = func(t *vm.Thread, x, y vm.Value) vm.Value {
		if vm.Holds(t, better, y, x) {
			return y
		}
		return x
	}
	return member
}

// Extreme is min for vm.Lt and max for vm.Gt, or nil if there is nothing. The
// first of equal values wins.
func Extreme(t *vm.Thread, iterable, key vm.Value, better vm.Op) vm.Value {
	var best keyed
	anyOrder, tied := vm.IsUnordered(iterable), false
	source := vm.IterUnordered(t, iterable)
	sieve := vm.NewSieve(t, source, key, better == vm.Gt)
	for item := sieve.Next(t, nil); item != nil; item = sieve.Next(t, best.key) {
		switch k := KeyOf(t, key, item); {
		case best.item == nil || vm.Holds(t, better, k, best.key):
			best, tied = keyed{k, item}, false
		case anyOrder && !vm.Holds(t, better, best.key, k) && !sameText(item, best.item):
			if tied = true; !vm.Equal(t, k, best.key) {
				t.AbstainOrder()
			}
		}
		if limit, ok := best.key.(vm.Int); ok && !anyOrder && (key == nil || key == vm.None) {
			vm.TakeInts(t, source, func(n vm.Int) bool { return better == vm.Gt && n <= limit || better == vm.Lt && n >= limit })
		}
		t.Tick()
	}
	if tied {
		t.AbstainOrder()
	}
	return best.item
}

func quantifier(name string, decisive bool) vm.Member {
	return opaque(name, "iterable, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
		anyOrder, found := vm.IsUnordered(a.At[0]), false
		inAnyOrder(t, a.At[0], func() {
			for v := range vm.IterateUnordered(t, a.At[0]) {
				// In another order, a later element could have raised first.
				if found = vm.Truth(t, v) == decisive || found; found && !anyOrder {
					return
				}
			}
		})
		return vm.Bool(found == decisive)
	})
}

// Sum has CPython's three phases: machine integers, then compensated floats,
// then plain addition. It never goes back to an earlier one.
func Sum(t *vm.Thread, iterable, total vm.Value) vm.Value {
	switch vm.Plain(total).(type) {
	case vm.Str:
		t.Raise(vm.TypeError, "sum() can't sum strings [use ''.join(seq) instead]")
	case vm.Bytes:
		t.Raise(vm.TypeError, "sum() can't sum bytes [use b''.join(seq) instead]")
	}
	anyOrder := vm.IsUnordered(iterable)
	inAnyOrder(t, iterable, func() {
		source := vm.IterUnordered(t, iterable)
		next := func() vm.Value {
			t.Tick()
			return source.Next(t)
		}
		more := true
		if n, ok := total.(vm.Int); ok {
			total, more = sumInts(t, n, source)
		}
		if f, ok := total.(vm.Float); ok && more {
			total, more = sumFloats(t, float64(f), next)
		}
		for more {
			v := next()
			if more = v != nil; more {
				total = vm.Binary(t, vm.Add, total, v)
			}
		}
	})
	if anyOrder && vm.AsIndex(t, total) == nil {
		t.AbstainOrder()
	}
	return total
}

func machineInt(v vm.Value) (vm.Int, bool) {
	switch v := v.(type) {
	case vm.Int:
		return v, true
	case vm.Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func sumInts(t *vm.Thread, total vm.Int, source vm.Iterator) (_ vm.Value, more bool) {
	add := func(n vm.Int) (fits bool) {
		if fits = total+n < total == (n < 0); fits {
			total += n
		}
		return fits
	}
	for v := vm.NextUntaken(t, source, add); v != nil; v = vm.NextUntaken(t, source, add) {
		if n, ok := machineInt(v); !ok || !add(n) {
			return vm.Binary(t, vm.Add, total, v), true
		}
		t.Tick()
	}
	return total, false
}

func sumFloats(t *vm.Thread, total float64, next func() vm.Value) (_ vm.Value, more bool) {
	lost := 0.0
	v := next()
	for ; v != nil; v = next() {
		if f, ok := v.(vm.Float); ok {
			large, small := total, float64(f)
			if math.Abs(large) < math.Abs(small) {
				large, small = small, large
			}
			total += float64(f)
			lost += (large - total) + small
		} else if n, ok := machineInt(v); ok {
			total += float64(n)
		} else {
			break
		}
	}
	if lost != 0 && math.Abs(lost) <= math.MaxFloat64 {
		total += lost
	}
	if v == nil {
		return vm.Float(total), false
	}
	return vm.Binary(t, vm.Add, vm.Float(total), v), true
}
