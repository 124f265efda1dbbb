package vm

import encoding "encoding/binary"

// TakeInts offers take the next elements of an iterator over a view, for as long as they are ints
// of the open page and it accepts them. It spares a reduction the boxing of each. Take runs no Python.
func TakeInts(t *Thread, it Iterator, take func(Int) bool) {
	list, ok := it.(*listIterator)
	if !ok {
		return
	}
	o, i := list.packedNext()
	if o == nil {
		return
	}
	for end := min(len(o.values), list.list.far.to-o.start); i < end && o.values[i] == nil; i++ {
		packed := o.packed(i)
		if packed[0] != packedInt {
			return
		}
		if n, _ := encoding.Varint(packed[1:]); !take(Int(n)) {
			return
		}
		list.next++
		t.ticks--
	}
}

// packedNext returns the open page and the place in it of the next element, if that is there and only packed.
func (it *listIterator) packedNext() (*openPage, int) {
	if l := it.list; l != nil && l.far != nil && l.far.spool != nil {
		far, i := l.far, l.far.from+it.next
		if s, o := far.spool, far.spool.recent; o != nil && o.data != nil && s.pinned == nil && i >= len(s.head) && i < far.to {
			if i -= o.start; uint(i) < uint(len(o.values)) && o.values[i] == nil {
				return o, i
			}
		}
	}
	return nil, 0
}
