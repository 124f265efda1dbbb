package builtins

import "github.com/skilleffect/skilleffect/internal/vm"

// unordered is an iterator that only a consumer that ignores order may have.
type unordered struct{ source vm.Iterator }

func (unordered) Type() *vm.Type                         { return vm.IteratorType }
func (unordered) Iter(t *vm.Thread) vm.Iterator          { panic(t.AbstainOrder()) }
func (unordered) Next(t *vm.Thread) vm.Value             { return t.AbstainOrder() }
func (u unordered) IterUnordered(*vm.Thread) vm.Iterator { return u.source }

// Unordered hides the order of an iterator.
func Unordered(source vm.Iterator) vm.Value { return unordered{source} }

// UnorderedIterator returns an iterator over items that CPython may give in any order.
func UnorderedIterator(t *vm.Thread, items []vm.Value) vm.Value {
	source := vm.Iter(t, vm.Tuple(items))
	if len(items) < 2 {
		return source
	}
	return unordered{source}
}

// UnorderedList returns a list of items that CPython may give in any order. Until
// its sort method is called, whatever would show the order abstains.
func UnorderedList(items []vm.Value) vm.Value { return vm.Shuffle(vm.NewList(items...)) }

// unorderedView is keys(), values() or items() of a dict whose order must not show.
type unorderedView struct{ view vm.Value }

var unorderedViewType = &vm.Type{Name: "dict_view", Vague: true}

func (unorderedView) Type() *vm.Type         { return unorderedViewType }
func (u unorderedView) Len(t *vm.Thread) int { return vm.Len(t, u.view) }
func (u unorderedView) Contains(t *vm.Thread, item vm.Value) bool {
	return vm.Contains(t, u.view, item)
}
func (unorderedView) Iter(t *vm.Thread) vm.Iterator            { panic(t.AbstainOrder()) }
func (u unorderedView) IterUnordered(t *vm.Thread) vm.Iterator { return vm.Iter(t, u.view) }

func unorderedClasses() []vm.Class {
	view := func(name string) vm.Member {
		return opaque(name, "", nil, func(t *vm.Thread, a vm.Args) vm.Value {
			return unorderedView{vm.CallMethod(t, a.Self.(*vm.UnorderedDict).Dict, name)}
		})
	}
	return []vm.Class{
		{Type: vm.UnorderedListType, Members: []vm.Member{
			changing("append", "object, /", func(t *vm.Thread, l *vm.UnorderedList, a vm.Args) { l.List.Append(t, a.At[0]) }),
			changing("sort", "*, key=, reverse=", func(t *vm.Thread, l *vm.UnorderedList, a vm.Args) {
				l.List.Replace(Sorted(t, l, a.At[0], flag(t, a.At[1])))
				l.Sorted = true
			}),
		}},
		{Type: vm.UnorderedDictType, Members: []vm.Member{
			view("keys"), view("values"), view("items"),
			opaque("most_common", "n=", vm.ListType, mostCommon),
			opaque("get", "key, default=, /", nil, func(t *vm.Thread, a vm.Args) vm.Value {
				return vm.CallMethod(t, a.Self.(*vm.UnorderedDict).Dict, "get", a.At[0], a.Or(1, vm.None))
			}),
		}},
	}
}

// mostCommon abstains on a tie among the counts that it returns, or with the next.
func mostCommon(t *vm.Thread, a vm.Args) vm.Value {
	ranked := vm.Collect(t, vm.CallMethod(t, a.Self.(*vm.UnorderedDict).Dict, "most_common"))
	n := len(ranked)
	if a.Has(0) {
		n = min(max(a.Int(t, 0, 0), 0), n)
	}
	for i := range min(n, len(ranked)-1) {
		if !vm.Less(t, ranked[i+1].(vm.Tuple)[1], ranked[i].(vm.Tuple)[1]) {
			t.AbstainOrder()
		}
	}
	return vm.NewList(ranked[:n:n]...)
}

// newList is list(iterable).
func newList(t *vm.Thread, iterable vm.Value) (list vm.Value) {
	if iterable = vm.InOrder(t, iterable); !vm.IsUnordered(iterable) {
		return vm.ListOf(t, iterable)
	}
	t.Shuffled(func() {
		filled := vm.NewList()
		for v := range vm.IterateUnordered(t, iterable) {
			filled.Append(t, v)
		}
		list = vm.Shuffle(filled)
	})
	return list
}
