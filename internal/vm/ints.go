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
	taken := 0
	for _, unpacked := range o.values[i:min(len(o.values), list.list.far.to-o.start)] {
		if packed := o.packed(i + taken); unpacked != nil || packed[0] != packedInt || !take(intOf(packed)) {
			break
		}
		taken++
	}
	list.next += taken
	t.ticks -= taken
}

// NextUntaken is it.Next, but may first pass over ints that take accepts. Take runs no Python.
func NextUntaken(t *Thread, it Iterator, take func(Int) bool) Value {
	if g, ok := it.(*generator); ok && g.coroutine == nil {
		return g.step(t, Loan{}, nil, take)
	}
	TakeInts(t, it, take)
	return it.Next(t)
}

// intOf reads a packed int that is a whole element. It loads a word, for which the page's
// ends leave room, since a loop over bytes is mispredicted whenever the sizes of numbers vary.
func intOf(packed []byte) Int {
	size := uint(len(packed) - 1)
	if size > 4 {
		n, _ := encoding.Varint(packed[1:])
		return Int(n)
	}
	w := uint64(encoding.LittleEndian.Uint32(packed[1:5])) & (1<<(8*size&63) - 1)
	w = w&0x7f | w>>1&(0x7f<<7) | w>>2&(0x7f<<14) | w>>3&(0x7f<<21)
	return Int(w>>1) ^ -Int(w&1)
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
