package vm

import (
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// ValueSize is what one element adds to a list or a tuple.
const ValueSize = mem.Bytes(16)

// IsIterable reports whether Iter knows v.
func IsIterable(v Value) bool {
	switch Plain(v).(type) {
	case Str, Bytes, Tuple, *List, *Dict, *DictView, *Set, Range, Iterable, Iterator:
		return true
	}
	return false
}

// Iter is iter(v).
func Iter(t *Thread, v Value) Iterator {
	if t.unorderedDepth > 0 {
		t.mustNotBeShared(v)
	}
	switch v := v.(type) {
	case *List:
		return &listIterator{list: v}
	case Tuple:
		return &listIterator{list: NewList(v...)}
	case Range:
		return &rangeIterator{v.Start, v.Step, v.Len()}
	case Str:
		return &strIterator{string(v)}
	case Bytes:
		return NewIterator(IteratorType, func() Value {
			if v == "" {
				return nil
			}
			first := v[0]
			v = v[1:]
			return Int(first)
		})
	case *Dict:
		return v.iterator(DictKeysType)
	case *DictView:
		if v.Class == DictItemsType {
			return itemIterator{v.Dict.iterator(v.Class)}
		}
		return v.Dict.iterator(v.Class)
	case *Set:
		if v.Len() > 1 {
			t.AbstainOrder()
		}
		return v.iterator()
	case Iterable:
		return v.Iter(t)
	case Iterator:
		return v
	case Subclass:
		if plain := v.Plain(); IsIterable(plain) {
			return Iter(t, plain)
		}
	}
	panic(t.lacks(v, "iterating over", "'%s' object is not iterable"))
}

// IterUnordered is Iter for a consumer whose result does not depend on order.
func IterUnordered(t *Thread, v Value) Iterator {
	switch v := v.(type) {
	case *Set:
		return v.iterator()
	case Unordered:
		return v.IterUnordered(t)
	}
	return Iter(t, v)
}

// IsUnordered reports whether IterUnordered(v) may give another order than
// CPython's. A consumer that then meets ties, or sums floats, calls AbstainOrder.
func IsUnordered(v Value) bool {
	switch v := v.(type) {
	case *Set:
		return v.Len() > 1
	case interface{ unordered() bool }:
		return v.unordered()
	case Unordered:
		return true
	}
	return false
}

// Iterate yields the elements of v, under the limits of time and memory.
func Iterate(t *Thread, v Value) iter.Seq[Value] { return drain(t, Iter(t, v)) }

// IterateUnordered is Iterate over IterUnordered.
func IterateUnordered(t *Thread, v Value) iter.Seq[Value] { return drain(t, IterUnordered(t, v)) }

func drain(t *Thread, it Iterator) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := it.Next(t); v != nil && yield(v); v = it.Next(t) {
			t.Tick()
		}
	}
}

// Collect returns the elements of v in a new slice. ListOf, unlike it, stays bounded.
func Collect(t *Thread, v Value) []Value {
	if items, ok := inMemory(v); ok {
		t.Reserve(ValueSize.Times(int64(len(items))))
		return slices.Clone(items)
	}
	list := List{held: true}
	list.Extend(t, v)
	return list.items
}

// Items is Collect without the copy of a list or tuple. The result must not be changed or kept.
func Items(t *Thread, v Value) []Value {
	if items, ok := inMemory(v); ok {
		return items
	}
	return Collect(t, v)
}

func inMemory(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case Tuple:
		return v, true
	case *List:
		return v.items, v.far == nil
	}
	return nil, false
}

// NewIterator returns an iterator that calls next until it returns nil.
func NewIterator(class *Type, next func() Value) Iterator { return &funcIterator{class, next} }

type funcIterator struct {
	class *Type
	next  func() Value
}

func (it *funcIterator) Type() *Type { return it.class }

func (it *funcIterator) Next(t *Thread) Value {
	if it.next == nil {
		return nil
	}
	// Iterators can be wrapped around each other without end.
	t.Descend()
	v := it.next()
	t.Ascend()
	if v == nil {
		it.next = nil
	}
	return v
}

type rangeIterator struct {
	next, step int64
	left       int
}

func (*rangeIterator) Type() *Type { return IteratorType }

func (it *rangeIterator) Next(t *Thread) Value {
	if it.left == 0 {
		return nil
	}
	n := it.next
	it.next += it.step
	it.left--
	return t.int(Int(n))
}

type strIterator struct{ rest string }

func (*strIterator) Type() *Type { return IteratorType }

func (it *strIterator) Next(*Thread) Value {
	if it.rest == "" {
		return nil
	}
	_, size := utf8.DecodeRuneInString(it.rest)
	char := it.rest[:size]
	it.rest = it.rest[size:]
	return character(char)
}

var asciiCharacters = func() (all [utf8.RuneSelf]Value) {
	for i := range all {
		all[i] = Str(rune(i))
	}
	return all
}()

// character boxes a string of one character, without allocating if it is ASCII.
func character(char string) Value {
	if char[0] < utf8.RuneSelf {
		return asciiCharacters[char[0]]
	}
	return Str(char)
}
