package vm

import "iter"

// Set is a set or a frozenset. The zero value is an empty set. Iterate abstains
// on a set of two or more: only InOrder knows the order of some.
type Set struct {
	Frozen  bool
	table   Dict
	history history
}

// NewSet returns set(iterable), or an empty set if iterable is nil.
func NewSet(t *Thread, iterable Value) *Set {
	s := new(Set)
	if iterable != nil {
		s.Update(t, iterable)
	}
	return s
}

// Type implements Value.
func (s *Set) Type() *Type {
	if s.Frozen {
		return FrozenSetType
	}
	return SetType
}

// Len is the number of elements.
func (s *Set) Len() int { return s.table.size }

// Add inserts v.
func (s *Set) Add(t *Thread, v Value) {
	if t.unorderedDepth > 0 {
		s.expectInAnyOrder(t, v)
	}
	s.table.Set(t, v, None)
}

// expectInAnyOrder comes before adding an element that CPython may add sooner or later.
func (s *Set) expectInAnyOrder(t *Thread, v Value) {
	s.history = max(s.history, merged)
	s.table.mustHoldAlike(t, v)
}

// Update inserts the elements of an iterable.
func (s *Set) Update(t *Thread, iterable Value) {
	anyOrder := IsUnordered(iterable)
	if other, ok := iterable.(*Set); ok {
		s.history, anyOrder = max(s.history, other.history, merged), false
	} else if _, sized := Plain(iterable).(*Dict); sized || anyOrder {
		s.history = max(s.history, merged)
	}
	for v := range IterateUnordered(t, iterable) {
		if anyOrder {
			s.expectInAnyOrder(t, v)
		}
		s.Add(t, v)
	}
}

// lookupKey lets a set be looked for as the frozenset it equals, as in CPython.
func lookupKey(v Value) Value {
	if s, ok := v.(*Set); ok && !s.Frozen {
		return &Set{Frozen: true, table: s.table}
	}
	return v
}

// Has is "v in s".
func (s *Set) Has(t *Thread, v Value) bool { return s.table.Get(t, lookupKey(v)) != nil }

// Discard removes v and reports whether it was there.
func (s *Set) Discard(t *Thread, v Value) bool {
	found := s.table.Delete(t, lookupKey(v)) != nil
	if found {
		s.history = thinned
	}
	return found
}

// Clear removes every element.
func (s *Set) Clear() {
	s.table.Clear()
	s.history = max(s.history, merged)
}

// Copy returns a set of the same class and elements.
func (s *Set) Copy(t *Thread) *Set { return &Set{s.Frozen, *s.table.Copy(t), max(s.history, merged)} }

// All yields the elements in an order that must not reach the output.
func (s *Set) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for v := range s.table.All() {
			if !yield(v) {
				return
			}
		}
	}
}

// SubsetOf is s <= other.
func (s *Set) SubsetOf(t *Thread, other *Set) bool {
	if s.Len() > other.Len() {
		return false
	}
	for v := range s.All() {
		if !other.Has(t, v) {
			return false
		}
	}
	return true
}

// Combine returns s op other as a new set of s's class, for Or, And, Sub and Xor.
func (s *Set) Combine(t *Thread, op Op, other *Set) *Set {
	if op != And {
		result := s.Copy(t)
		result.CombineInPlace(t, op, other)
		return result
	}
	// Of two equal elements, such as 1 and 1.0, CPython keeps the smaller set's.
	result, walked, probed := &Set{Frozen: s.Frozen, history: max(s.history, merged)}, other, s
	if other.Len() > s.Len() {
		walked, probed = s, other
	}
	for v := range walked.All() {
		if probed.Has(t, v) {
			result.Add(t, v)
		}
	}
	return result
}

// CombineInPlace is s op= other.
func (s *Set) CombineInPlace(t *Thread, op Op, other *Set) {
	if s.history = max(s.history, other.history, merged); op == And {
		changes := s.table.changes
		s.table = s.Combine(t, And, other).table
		s.table.changes = changes + 1
		return
	}
	if other == s {
		other = s.Copy(t)
	}
	for v := range other.All() {
		if op == Or || !s.Discard(t, v) && op == Xor {
			s.Add(t, v)
		}
	}
}

func (s *Set) iterator() Iterator {
	it := s.table.iterator(DictKeysType)
	it.resized = "Set changed size during iteration"
	return it
}
