package vm

import "slices"

// history says how much is known of the way CPython's table of a set was filled.
type history uint8

const (
	// added elements came one by one, in the order of the set's entries.
	added history = iota
	// merged elements came in another order, or into a table that was sized ahead.
	merged
	// thinned says that some were removed, which leaves others out of place.
	thinned
)

// maxOrdered is the largest set whose order is worked out.
const maxOrdered = 10_000

// hashModulus is where an int stops being its own hash.
const hashModulus = 1<<61 - 1

type hashed struct {
	hash  int64
	value Value
}

// inOrder returns the elements as CPython lists them, or nil if that is not
// known. An int is its own hash, so no seed moves a set of them.
func (s *Set) inOrder(t *Thread) []Value {
	if s.history == thinned || s.Len() > maxOrdered {
		return nil
	}
	var elements []hashed
	for v := range s.All() {
		if _, isInt := v.(Int); !isInt && v.Type() != BoolType && v.Type().Module != "numpy" {
			return nil
		}
		n, ok := AsInt(t, v)
		if !ok || n >= hashModulus || n <= -hashModulus {
			return nil
		}
		elements = append(elements, hashed{choose(n == -1, -2, n), v})
	}
	table := filled(elements)
	if s.history != added {
		// Whatever the table's size, an int below it has its own slot.
		least := int64(8)
		for int64(len(elements))*5 >= (least-1)*3 {
			least *= 2
		}
		if slices.ContainsFunc(elements, func(e hashed) bool { return e.hash < 0 || e.hash >= least }) {
			return nil
		}
	}
	var values []Value
	for _, e := range table {
		if e.value != nil {
			values = append(values, e.value)
		}
	}
	return values
}

// filled is CPython's table after these are added to an empty set.
func filled(elements []hashed) []hashed {
	table := make([]hashed, 8)
	for i, e := range elements {
		seat(table, e)
		if used := i + 1; used*5 >= (len(table)-1)*3 {
			size := 8
			for size <= 4*used {
				size *= 2
			}
			larger := make([]hashed, size)
			for _, e := range table {
				if e.value != nil {
					seat(larger, e)
				}
			}
			table = larger
		}
	}
	return table
}

// seat puts e in the first free slot of its probe sequence.
func seat(table []hashed, e hashed) {
	const linearProbes = 9
	mask, perturb := uint64(len(table)-1), uint64(e.hash)
	for i := perturb & mask; ; i = (i*5 + 1 + perturb) & mask {
		for j := i; j <= choose(i+linearProbes <= mask, i+linearProbes, i); j++ {
			if table[j].value == nil {
				table[j] = e
				return
			}
		}
		perturb >>= 5
	}
}

// InOrder returns an iterator over v if IsUnordered(v) and yet its order is known, and otherwise v.
// Only the language and the builtins ask, since many libraries refuse a set.
func InOrder(t *Thread, v Value) Value {
	if !IsUnordered(v) {
		return v
	}
	// A library's value may know its order after all, and abstains if it does not.
	if iterable, ok := v.(Iterable); ok {
		var it Iterator
		if t.Protect(func() { it = iterable.Iter(t) }) == nil {
			return it
		}
	}
	s, ok := v.(*Set)
	if !ok {
		return v
	}
	values := s.inOrder(t)
	if values == nil {
		return v
	}
	ordered, watching := Iter(t, Tuple(values)), s.iterator()
	return NewIterator(IteratorType, func() Value {
		watching.Next(t) // notices elements that come or go
		return ordered.Next(t)
	})
}
