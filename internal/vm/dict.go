package vm

import (
	"iter"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Dict is a dict, in insertion order. The zero value is empty.
type Dict struct {
	// entries has holes, with a nil key, where items were deleted.
	entries []entry
	// slots is an open-addressed index into entries, counting from 1. A small dict may have none.
	slots []int32
	size  int
	// first is a lower bound on the first entry that is not a hole.
	first int
	// changes counts insertions and deletions, for iterators to notice.
	changes uint32
	// lent says that one variable refers to it, and nothing else.
	lent bool
	// record, if set, stands for entries that have not been decoded.
	record Record
	Stamp
}

type entry struct {
	hash       uint64
	key, value Value
}

const (
	smallDict = 8
	entrySize = mem.Bytes(40)
)

// NewDict returns an empty dict with room for size items.
func NewDict(size int) *Dict { return &Dict{entries: make([]entry, 0, size)} }

// Type implements Value.
func (*Dict) Type() *Type { return DictType }

// Len is the number of items.
func (d *Dict) Len() int {
	if s := d.shelved(); s != nil {
		return s.count
	}
	return d.whole().size
}

func (e *entry) holds(t *Thread, hash uint64, key Value) bool {
	if e.hash != hash || e.key == nil {
		return false
	}
	switch a := key.(type) {
	case Str:
		if b, ok := e.key.(Str); ok {
			return a == b
		}
	case Int:
		if b, ok := e.key.(Int); ok {
			return a == b
		}
	}
	return SameOrEqual(t, e.key, key)
}

func (d *Dict) find(t *Thread, hash uint64, key Value) *entry {
	if d.whole().slots == nil {
		for i := range d.entries {
			if e := &d.entries[i]; e.hash == hash && e.holds(t, hash, key) {
				return e
			}
		}
		return nil
	}
	mask := uint64(len(d.slots) - 1)
	for i := hash & mask; d.slots[i] != 0; i = (i + 1) & mask {
		if e := &d.entries[d.slots[i]-1]; e.hash == hash && e.holds(t, hash, key) {
			return e
		}
	}
	return nil
}

// glimpsed returns the entry whose key is the very str that is glimpsed. It returns nil if it cannot tell, as when d or glimpse is nil.
func (d *Dict) glimpsed(f *frame, glimpse glimpser) *entry {
	if d == nil || glimpse == nil || d.record != nil {
		return nil
	}
	g := glimpse(f)
	if g.kind != seenText {
		return nil
	}
	if d.slots == nil { // a search along the entries would be mispredicted for each row
		d.reindex()
	}
	hash, mask := hashText(g.text), uint64(len(d.slots)-1)
	for i := hash & mask; d.slots[i] != 0; i = (i + 1) & mask {
		if e := &d.entries[d.slots[i]-1]; e.hash == hash {
			key, ok := e.key.(Str)
			return choose(ok && string(key) == g.text, e, nil)
		}
	}
	return nil
}

// Get returns the value of key, or nil.
func (d *Dict) Get(t *Thread, key Value) Value {
	if d.record != nil {
		if name, ok := key.(Str); ok {
			t.views.key = FieldKey{Name: string(name)}
			if v, known := d.record.Field(&t.views.key); known {
				return v
			}
		} else if s := d.shelved(); s != nil {
			if v, known := s.get(key); known {
				return v
			}
		}
	}
	if e := d.find(t, Hash(t, key), key); e != nil {
		return e.value
	}
	return nil
}

// Set is d[key] = value.
func (d *Dict) Set(t *Thread, key, value Value) { d.put(t, Hash(t, key), key, value) }

func (d *Dict) put(t *Thread, hash uint64, key, value Value) {
	e := d.find(t, hash, key)
	if d.Changing(d); e != nil {
		e.value = value
		return
	}
	if len(d.entries) == cap(d.entries) {
		d.grow(t)
	}
	d.entries = append(d.entries, entry{hash, key, value})
	d.size++
	d.changes++
	if d.slots != nil {
		d.link(len(d.entries) - 1)
	} else if len(d.entries) > smallDict {
		d.reindex()
	}
}

func (d *Dict) grow(t *Thread) {
	room := max(4, d.size+d.size/2+1)
	if room > math.MaxInt32/4 {
		t.Reserve(mem.Unbounded)
	}
	t.Reserve((entrySize + 16).Times(int64(room)))
	entries := make([]entry, 0, room)
	for _, e := range d.entries {
		if e.key != nil {
			entries = append(entries, e)
		}
	}
	d.entries, d.slots, d.first = entries, nil, 0
}

func (d *Dict) reindex() {
	size := 2 * smallDict
	for size < cap(d.entries)*3/2 {
		size *= 2
	}
	d.slots = make([]int32, size)
	for i := range d.entries {
		d.link(i)
	}
}

func (d *Dict) link(index int) {
	mask := uint64(len(d.slots) - 1)
	i := d.entries[index].hash & mask
	for d.slots[i] != 0 {
		i = (i + 1) & mask
	}
	d.slots[i] = int32(index + 1)
}

// Delete removes key and returns its value, or nil if it was absent.
func (d *Dict) Delete(t *Thread, key Value) Value {
	e := d.find(t, Hash(t, key), key)
	if e == nil {
		return nil
	}
	d.Changing(d)
	value := e.value
	*e = entry{hash: e.hash}
	d.size--
	d.changes++
	for d.first < len(d.entries) && d.entries[d.first].key == nil {
		d.first++
	}
	d.dropTrailingHoles()
	return value
}

// dropTrailingHoles keeps popitem constant in time. The last entry ends its
// probe sequence, so its slot can be freed.
func (d *Dict) dropTrailingHoles() {
	for n := len(d.entries); n > 0 && d.entries[n-1].key == nil; n-- {
		if d.slots != nil {
			mask := uint64(len(d.slots) - 1)
			i := d.entries[n-1].hash & mask
			for d.slots[i] != int32(n) {
				i = (i + 1) & mask
			}
			d.slots[i] = 0
		}
		d.entries = d.entries[:n-1]
	}
	d.first = min(d.first, len(d.entries))
}

// Last returns the newest item, or nils.
func (d *Dict) Last() (key, value Value) {
	if d.Len() == 0 {
		return nil, nil
	}
	e := d.entries[len(d.entries)-1]
	return e.key, e.value
}

// Clear removes every item.
func (d *Dict) Clear() {
	d.Changing(d)
	*d = Dict{changes: d.changes + 1, Stamp: d.Stamp}
}

// Copy returns a shallow copy.
func (d *Dict) Copy(t *Thread) *Dict {
	t.Reserve(entrySize.Times(int64(len(d.whole().entries))) + sizeOf(4*len(d.slots)))
	c := &Dict{entries: make([]entry, len(d.entries)), slots: slices.Clone(d.slots), size: d.size, first: d.first}
	copy(c.entries, d.entries)
	return c
}

// All yields the items. The loop must not add or delete keys; if it may, use Iterate.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := d.whole().first; i < len(d.entries); i++ {
			if e := &d.entries[i]; e.key != nil && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Update is d.update(source), for a dict or an iterable of pairs.
func (d *Dict) Update(t *Thread, source Value) {
	if other, ok := Plain(source).(*Dict); ok {
		for _, e := range other.whole().entries {
			if e.key != nil {
				d.put(t, e.hash, e.key, e.value)
			}
		}
		return
	}
	if keys := LookupAttr(t, source, "keys"); keys != nil {
		for key := range Iterate(t, Call(t, keys)) {
			d.Set(t, key, GetItem(t, source, key))
		}
		return
	}
	if _, indexed := source.(ItemGetter); indexed && !IsInstance(source, ListType) && !IsInstance(source, TupleType) {
		t.Abstain("making a dict from a %s is not supported", source.Type().Name)
	}
	n := 0
	for item := range Iterate(t, source) {
		if IsCore(item) && !IsIterable(item) {
			t.Raise(TypeError, "cannot convert dictionary update sequence element #%d to a sequence", n)
		}
		pair := Items(t, item)
		if len(pair) != 2 {
			t.Raise(ValueError, "dictionary update sequence element #%d has length %d; 2 is required", n, len(pair))
		}
		d.Set(t, pair[0], pair[1])
		n++
	}
}

// DictView is what keys(), values() or items() returns.
type DictView struct {
	Dict *Dict
	// Class is DictKeysType, DictValuesType or DictItemsType.
	Class *Type
}

// Type implements Value.
func (v *DictView) Type() *Type { return v.Class }

type dictIterator struct {
	dict       *Dict
	view       *Type
	next, size int
	changes    uint32
	// resized is the message for a change of size.
	resized string
}

func (d *Dict) iterator(view *Type) *dictIterator {
	size := d.Len()
	return &dictIterator{d, view, d.first, size, d.changes, "dictionary changed size during iteration"}
}

func (*dictIterator) Type() *Type { return IteratorType }

func (it *dictIterator) Next(t *Thread) Value {
	e := it.advance(t)
	switch {
	case e == nil:
		return nil
	case it.view == DictKeysType:
		return e.key
	case it.view == DictValuesType:
		return e.value
	}
	return Tuple{e.key, e.value}
}

// itemIterator is the dictIterator of items().
type itemIterator struct{ *dictIterator }

func (it itemIterator) NextPair(t *Thread) (key, value Value) {
	if e := it.advance(t); e != nil {
		return e.key, e.value
	}
	return nil, nil
}

func (it *dictIterator) advance(t *Thread) *entry {
	d := it.dict
	if d == nil {
		return nil
	}
	if s := d.shelved(); s != nil {
		return s.advance(it)
	}
	if d.changes != it.changes {
		if d.size != it.size {
			t.Raise(RuntimeError, "%s", it.resized)
		}
		t.AbstainHint("loop over a copy, such as list(d)", "replacing keys during iteration is not supported")
	}
	for it.next < len(d.entries) {
		it.next++
		if e := &d.entries[it.next-1]; e.key != nil {
			return e
		}
	}
	it.dict = nil
	return nil
}

// Defaulting is a dict's subclass whose indexing differs from a dict's only for a missing key.
type Defaulting interface{ Entries() *Dict }

// entriesOf returns the dict that holds v[key] for each key it has, or nil.
func entriesOf(v Value) *Dict {
	switch v := v.(type) {
	case *Dict:
		return v
	case *List:
		return nil // sooner than asking for an interface
	case Defaulting:
		return v.Entries()
	}
	return nil
}

// CountEach adds one to d[key] for each key of an iterable, for as long as that is an int. It leaves other keys to add.
func (d *Dict) CountEach(t *Thread, iterable Value, add func(key Value)) {
	bump := func(e *entry) bool {
		if e == nil {
			return false
		}
		n, ok := e.value.(Int)
		if ok = ok && n < math.MaxInt64 && d.visit == nil; ok {
			e.value = t.int(n + 1)
		}
		return ok
	}
	it := Iter(t, iterable)
	next := it.Next
	if g, ok := it.(*generator); ok && g.loop != nil && len(g.loop.code.key.parts) == 1 && !g.loop.code.key.isTuple {
		glimpse := g.loop.code.key.parts[0]
		counted := func(f *frame) bool { return bump(d.glimpsed(f, glimpse)) }
		next = func(t *Thread) Value { return g.step(t, Loan{}, counted, nil) }
	}
	for key := next(t); key != nil; key = next(t) {
		if t.Tick(); !bump(d.find(t, Hash(t, key), key)) {
			add(key)
		}
	}
}
