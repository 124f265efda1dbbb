package builtins

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// unordered is an iterator that only a consumer that ignores order may have.
type unordered struct{ source vm.Iterator }

func (unordered) Type() *vm.Type                         { return vm.IteratorType }
func (unordered) Iter(t *vm.Thread) vm.Iterator          { panic(abstainOrder(t)) }
func (unordered) Next(t *vm.Thread) vm.Value             { return abstainOrder(t) }
func (u unordered) IterUnordered(*vm.Thread) vm.Iterator { return u.source }

func abstainOrder(t *vm.Thread) vm.Value {
	return t.AbstainCode(job.CodeUnspecifiedOrder, "wrap it in sorted(...)", "the order of a directory or a set could reach the output, and CPython does not fix it")
}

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
func UnorderedList(items []vm.Value) vm.Value {
	if len(items) < 2 {
		return vm.NewList(items...)
	}
	return &unorderedList{list: vm.NewList(items...)}
}

// UnorderedListType is the class of such a list. To the program it is list.
var UnorderedListType = &vm.Type{Name: "list"}

type unorderedList struct {
	list   *vm.List
	sorted bool
}

func (l *unorderedList) ordered(t *vm.Thread) *vm.List {
	if !l.sorted {
		abstainOrder(t)
	}
	return l.list
}

func (*unorderedList) Type() *vm.Type                           { return UnorderedListType }
func (l *unorderedList) Len(*vm.Thread) int                     { return l.list.Len() }
func (l *unorderedList) Contains(t *vm.Thread, v vm.Value) bool { return vm.Contains(t, l.list, v) }
func (l *unorderedList) IterUnordered(t *vm.Thread) vm.Iterator { return vm.Iter(t, l.list) }
func (l *unorderedList) Iter(t *vm.Thread) vm.Iterator          { return vm.Iter(t, l.ordered(t)) }
func (l *unorderedList) Repr(t *vm.Thread) string               { return vm.Repr(t, l.ordered(t)) }

func (l *unorderedList) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	return vm.GetItem(t, l.ordered(t), key)
}

// Binary lets two listings be joined on their way to sorted.
func (l *unorderedList) Binary(t *vm.Thread, op vm.Op, other vm.Value, _ bool) vm.Value {
	if op != vm.Add || classOf(other) != vm.ListType || l.sorted {
		return nil
	}
	return UnorderedList(slices.Concat(l.list.Items(t), vm.Collect(t, vm.IterUnordered(t, other))))
}

// InPlace abstains, since falling back on Binary would not change an alias.
func (l *unorderedList) InPlace(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value { return abstainOrder(t) }

func unorderedListClass() vm.Class {
	return vm.Class{Type: UnorderedListType, Members: []vm.Member{
		changing("sort", "*, key=, reverse=", func(t *vm.Thread, l *unorderedList, a vm.Args) {
			l.list.Replace(Sorted(t, l, a.At[0], flag(t, a.At[1])))
			l.sorted = true
		}),
	}}
}

// classOf is type(v).
func classOf(v vm.Value) *vm.Type {
	if v.Type() == UnorderedListType {
		return vm.ListType
	}
	return v.Type()
}
