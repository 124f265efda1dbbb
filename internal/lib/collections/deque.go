package collections

import (
	"fmt"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var dequeType = &vm.Type{Module: "collections", Name: "deque"}

type deque struct {
	ring        []vm.Value
	first, size int
	// limit is maxlen, or negative.
	limit   int
	changes int
}

func dequeClass() vm.Class {
	members := []vm.Member{
		changing("clear", "", func(_ *vm.Thread, d *deque, _ vm.Args) { *d = deque{limit: d.limit, changes: d.changes + 1} }),
		{Name: "maxlen", Get: func(_ *vm.Thread, self vm.Value) vm.Value {
			if limit := self.(*deque).limit; limit >= 0 {
				return vm.Int(limit)
			}
			return vm.None
		}},
	}
	for _, side := range []string{"", "left"} {
		left := side != ""
		members = append(members,
			changing("append"+side, "x, /", func(t *vm.Thread, d *deque, a vm.Args) { d.push(t, a.At[0], left) }),
			changing("extend"+side, "iterable, /", func(t *vm.Thread, d *deque, a vm.Args) { d.extend(t, a.At[0], left) }),
			method("pop"+side, "", nil, func(t *vm.Thread, a vm.Args) vm.Value { return a.Self.(*deque).pop(t, left) }))
	}
	return vm.Class{Type: dequeType, Members: members, New: constructor(dequeType, "iterable=, maxlen=", func(t *vm.Thread, a vm.Args) vm.Value {
		d := &deque{limit: -1}
		if a.Has(1) {
			if d.limit = a.Int(t, 1, 0); d.limit < 0 || !vm.IsCore(a.At[1]) {
				a.Unsupported(t, 1)
			}
		}
		d.extend(t, a.Or(0, vm.Tuple{}), false)
		return d
	})}
}

func (d *deque) at(i int) *vm.Value { return &d.ring[(d.first+i)%len(d.ring)] }

func (d *deque) push(t *vm.Thread, v vm.Value, left bool) {
	if d.size == len(d.ring) {
		t.Reserve(vm.ValueSize.Times(2 * int64(d.size)))
		ring := make([]vm.Value, max(2*d.size, 8))
		for i := range d.size {
			ring[i] = *d.at(i)
		}
		d.ring, d.first = ring, 0
	}
	place := d.size
	if left {
		d.first, place = (d.first+len(d.ring)-1)%len(d.ring), 0
	}
	*d.at(place) = v
	d.changes++
	if d.size++; d.limit >= 0 && d.size > d.limit {
		d.pop(t, !left)
	}
}

func (d *deque) extend(t *vm.Thread, iterable vm.Value, left bool) {
	if same, _ := iterable.(*deque); same == d {
		iterable = vm.Tuple(vm.Collect(t, d))
	}
	for v := range vm.Iterate(t, iterable) {
		d.push(t, v, left)
	}
}

func (d *deque) pop(t *vm.Thread, left bool) (v vm.Value) {
	if d.size == 0 {
		t.Raise(vm.IndexError, "pop from an empty deque")
	}
	slot := d.at(d.size - 1)
	if left {
		slot, d.first = d.at(0), (d.first+1)%len(d.ring)
	}
	v, *slot = *slot, nil
	d.size--
	d.changes++
	return v
}

func (*deque) Type() *vm.Type       { return dequeType }
func (d *deque) Len(*vm.Thread) int { return d.size }

func (d *deque) Iter(t *vm.Thread) vm.Iterator {
	next, changes := 0, d.changes
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if changes != d.changes {
			t.Raise(vm.RuntimeError, "deque mutated during iteration")
		}
		if next++; next > d.size {
			return nil
		}
		return *d.at(next - 1)
	})
}

func (d *deque) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	i, ok := vm.AsInt(t, key)
	if !ok {
		t.Abstain("indexing a deque by a %s is not supported", key.Type().Name)
	}
	if i < int64(-d.size) || i >= int64(d.size) {
		t.Raise(vm.IndexError, "deque index out of range")
	}
	return *d.at((int(i) + d.size) % d.size)
}

func (d *deque) Repr(t *vm.Thread) string {
	text := vm.Repr(t, vm.NewList(vm.Collect(t, d)...))
	if d.limit >= 0 {
		return fmt.Sprintf("deque(%s, maxlen=%d)", text, d.limit)
	}
	return "deque(" + text + ")"
}
