package vm

import (
	"cmp"
	"slices"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// List is a list. The zero value is empty. One that Append makes large moves its
// elements to a spool, so it takes little memory however long it is: see spool.go.
type List struct {
	// items holds the elements that follow those of far, and so all of them if far is nil.
	items []Value
	far   *extent
	Stamp
	// held marks a list that is used in ways that a spool cannot serve.
	held bool
}

// extent is the part of a list that is not in memory.
type extent struct {
	spool    *spool
	from, to int
	// open says that to is the end of a source, which may not have been reached.
	open bool
	// order, in place of a spool, is a sort that has not been carried out.
	order *ordering
	// limit is how many items wait to be packed, and pressure the last one that was answered.
	limit, pressure int
}

// Type implements Value.
func (*List) Type() *Type { return ListType }

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{items: items} }

// ListOf is list(iterable), which stays bounded.
func ListOf(t *Thread, iterable Value) *List {
	if source, ok := iterable.(*List); ok {
		return source.copy(t)
	}
	l := new(List)
	if viewer, ok := iterable.(Viewer); ok {
		l = cmp.Or(viewer.View(t), l)
	}
	l.Extend(t, iterable)
	return l
}

// Len is the number of elements.
func (l *List) Len() int {
	if l.far == nil {
		return len(l.items)
	}
	return l.far.stored() + len(l.items)
}

// IsView reports whether the list is too large to be in memory, so that Items is best avoided.
func (l *List) IsView() bool { return l.far != nil }

// At is element i, which must exist.
func (l *List) At(t *Thread, i int) Value {
	far := l.far
	switch {
	case far == nil:
		return l.items[i]
	case (!far.open || i >= far.spool.sourced) && i >= far.stored():
		return l.items[i-far.stored()]
	case far.order != nil:
		if v := far.order.at(t, i); v != nil {
			return v
		}
		l.settle(t)
		return l.At(t, i)
	case far.spool.thrashing():
		return l.Items(t)[i]
	}
	return far.spool.at(far.from + i)
}

// Items returns the elements, which must not be changed. It brings a view into memory for good.
func (l *List) Items(t *Thread) []Value {
	if l.far != nil {
		l.settle(t)
		if l.far != nil {
			l.far.spool.misses = 0
		}
		l.items, l.far, l.held = Collect(t, l), nil, true
	}
	return l.items
}

// Edit is Items for a caller that changes them in place.
func (l *List) Edit(t *Thread) []Value {
	items := l.Items(t)
	l.Changing(l)
	l.held = true
	return items
}

// Replace makes items the list's elements.
func (l *List) Replace(items []Value) {
	l.Changing(l)
	l.items, l.far = items, nil
}

// Become moves the elements of other, which is not used again, to l.
func (l *List) Become(other *List) {
	l.Changing(l)
	l.items, l.far = other.items, other.far
}

// Append is l.append(v), within the heap's capacity.
func (l *List) Append(t *Thread, v Value) {
	if n := len(l.items); l.far != nil {
		if n >= l.far.limit || l.far.pressure != t.views.pressure && n >= fewItems {
			l.spill(t)
		}
		if d, ok := v.(*Dict); ok {
			if passing, ok := d.record.(PassingRecord); ok {
				passing.Retain()
			}
		}
	} else if n == cap(l.items) && n > 0 {
		l.grow(t, v)
	}
	l.Changing(l)
	l.items = append(l.items, v)
}

// grow decides whether a full list takes more of the heap, or becomes a view.
func (l *List) grow(t *Thread, next Value) {
	n := len(l.items)
	if !l.held && l.visit == nil && t.env.Scratch != nil {
		each := (weigh(next, 0) + weigh(l.items[n/2], 0)) / 2
		if t.mustSpill(mem.Bytes(each).Times(int64(n)), n) {
			if l.held = t.Learned(unspooled(t.pos)) != nil; !l.held {
				l.far = &extent{spool: t.newSpool()}
				l.spill(t)
				return
			}
		}
	}
	t.Reserve(ValueSize.Times(int64(n + n/4)))
}

// spill packs the items but the last, which the program is likely to go on changing.
func (l *List) spill(t *Thread) {
	if l.settle(t); l.far == nil {
		return
	}
	if l.far.stored(); l.far.to != l.far.spool.count {
		own := &List{far: &extent{spool: t.newSpool(), limit: 2}}
		own.Extend(t, Iter(t, l))
		l.items, l.far = own.items, own.far
		return
	}
	far, last := l.far, len(l.items)-1
	far.pressure = t.views.pressure
	if last < 1 {
		far.limit = 2
		return
	}
	weight := far.spool.add(l.items[:last])
	far.to, far.limit = far.spool.count, min(max(last*t.pageLimit()/weight*7/8, 1), pageItems)+1
	kept := l.items[last]
	if clear(l.items); cap(l.items) > 2*far.limit || t.views.pressed {
		l.items = nil
	}
	l.items = append(l.items[:0], kept)
}

// Extend is l.extend(iterable), within the heap's capacity.
func (l *List) Extend(t *Thread, iterable Value) {
	switch source := iterable.(type) {
	case Tuple:
		for _, item := range source {
			l.Append(t, item)
		}
	case *List:
		for i := range source.Len() {
			l.Append(t, source.At(t, i))
			t.Tick()
		}
	default:
		recycler, _ := iterable.(Recycler)
		for item := range Iterate(t, iterable) {
			if l.Append(t, item); recycler != nil {
				l.packFrom(t, recycler)
			}
		}
	}
}

// Pop removes element i, which must exist.
func (l *List) Pop(t *Thread, i int) Value {
	l.settle(t)
	item, first := l.At(t, i), l.Len()-len(l.items)
	switch l.Changing(l); {
	case i >= first:
		l.items = slices.Delete(l.items, i-first, i-first+1)
	case i == 0:
		l.far.from++
	default:
		l.items = slices.Delete(l.Edit(t), i, i+1)
	}
	return item
}

// Reverse is l.reverse().
func (l *List) Reverse(t *Thread) {
	if l.far != nil {
		l.Become(l.slice(t, l.Len()-1, -1, l.Len()))
		return
	}
	l.Changing(l)
	slices.Reverse(l.items)
}

// set is l[i] = v, for an i that exists.
func (l *List) set(t *Thread, i int, v Value) {
	l.settle(t)
	l.Changing(l)
	switch first := l.Len() - len(l.items); {
	case i >= first:
		l.items[i-first] = v
	case l.far.spool.sliced || l.far.spool.thrashing():
		l.Edit(t)[i] = v
	default:
		l.far.spool.set(l.far.from+i, v)
	}
}

// slice returns the elements start + i*step for i below count. A long run of a view shares its spool.
func (l *List) slice(t *Thread, start, step, count int) *List {
	if l.far == nil {
		t.Reserve(ValueSize.Times(int64(count)))
		return NewList(pick(l.items, start, step, count)...)
	}
	if order := l.far.order; order != nil && count > 0 && order.load(t, max(start, start+(count-1)*step)+1) {
		return NewList(pick(order.loaded, start, step, count)...)
	} else if order != nil && count > 0 {
		l.settle(t)
		return l.slice(t, start, step, count)
	}
	if first := l.Len() - len(l.items); step == 1 && count > fewItems && start < first {
		l.far.spool.sliced = true
		return &List{
			far:   &extent{spool: l.far.spool, from: l.far.from + start, to: l.far.from + min(start+count, first)},
			items: slices.Clone(l.items[:max(start+count-first, 0)]),
		}
	}
	part := new(List)
	for i := range count {
		part.Append(t, l.At(t, start+i*step))
		t.Tick()
	}
	return part
}

func (l *List) copy(t *Thread) *List {
	if far := l.far; far != nil && far.open {
		far.spool.sliced = true
		return &List{far: &extent{spool: far.spool, open: true, limit: far.limit}, items: slices.Clone(l.items)}
	}
	return l.slice(t, 0, 1, l.Len())
}

func (l *List) setSlice(t *Thread, s *Slice, value Value) {
	if IsCore(value) && !IsIterable(value) {
		t.RaiseInexact(TypeError, "can only assign an iterable")
	}
	items := Collect(t, value)
	start, step, count := s.Indices(t, len(l.Edit(t)))
	if step == 1 {
		l.items = slices.Replace(l.items, start, start+count, items...)
		return
	}
	if len(items) != count {
		t.Raise(ValueError, "attempt to assign sequence of size %d to extended slice of size %d", len(items), count)
	}
	for i, item := range items {
		l.items[start+i*step] = item
	}
}

func (l *List) deleteSlice(t *Thread, s *Slice) {
	n := l.Len()
	start, step, count := s.Indices(t, n)
	switch {
	case l.far != nil && step == 1 && start == 0:
		l.Become(l.slice(t, count, 1, n-count))
	case l.far != nil && step == 1 && start+count == n:
		l.Become(l.slice(t, 0, 1, start))
	default:
		items := l.Edit(t)
		for i := range count {
			items[start+i*step] = nil
		}
		l.items = slices.DeleteFunc(items, func(item Value) bool { return item == nil })
	}
}

type listIterator struct {
	list *List
	next int
}

func (*listIterator) Type() *Type { return IteratorType }

func (it *listIterator) Next(t *Thread) Value {
	l := it.list
	if l != nil && l.far == nil && it.next < len(l.items) {
		it.next++
		return l.items[it.next-1]
	}
	if l == nil || !l.has(it.next) {
		it.list = nil
		return nil
	}
	it.next++
	return l.At(t, it.next-1)
}

// Elements is Items for code that has no Thread at hand.
func (l *List) Elements() []Value {
	if l.far == nil {
		return l.items
	}
	return l.Items(l.far.thread())
}

func (e *extent) thread() *Thread {
	if e.order != nil {
		return e.order.t
	}
	return e.spool.t
}
