package vm

import "github.com/skilleffect/skilleffect/internal/syntax"

// Recycler is an iterator that can fill one object again, for a consumer that packs each element or only glances at it.
type Recycler interface {
	Iterator
	// Allows is as for a Reloader.
	Allows(attribute string, kept bool) bool
	// Recycle returns the next element, a Packable that packs, in old if that is not nil. It
	// returns nil if Next must do the work. It raises only if Python has run since the last element.
	Recycle(t *Thread, old Value) Value
}

// recycling is an iterator whose element is valid until it takes the next.
type recycling struct {
	source Recycler
	value  Value
}

func (r *recycling) Type() *Type { return r.source.Type() }

func (r *recycling) Next(t *Thread) Value {
	if v := r.source.Recycle(t, r.value); v != nil {
		r.value = v
		return v
	}
	return r.source.Next(t)
}

// recyclingFor returns source as it is, unless the program only glances at a variable in ways that it allows.
func (t *Thread) recyclingFor(source Recycler, variable *syntax.Symbol) Iterator {
	if glances := t.glancesAt(variable); len(glances) > 0 && allowed(glances, source.Allows) {
		return &recycling{source: source}
	}
	return source
}

// packFrom appends the elements that source can recycle, if the list ends in a spool that they can go straight to.
func (l *List) packFrom(t *Thread, source Recycler) {
	far := l.far
	if far == nil || far.spool == nil || far.order != nil || far.open || far.to != far.spool.count || l.visit != nil {
		return
	}
	v := source.Recycle(t, nil)
	if v == nil {
		return
	}
	s := far.spool
	s.add(l.items)
	l.items, far.to = nil, s.count
	for element := v.(Packable); v != nil; t.poll(0) {
		p := s.newPage()
		for ; v != nil && !p.full(); v = source.Recycle(t, v) {
			p.loaded(element)
			p.copied(nil)
		}
		s.endPage(p)
		far.to = s.count
	}
}
