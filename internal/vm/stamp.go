package vm

import (
	"runtime"
	"slices"
	"weak"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Stamp keeps a mutable object exact while a view holds it. Unpacking makes copies,
// which no program can tell from the original until one is changed or compared
// with "is". A change is therefore allowed only when the collector shows that no
// other copy is alive, and is then written back. Failing that, the program starts
// again with that list in memory.
//
// A mutable Packable embeds a Stamp, and calls Changing before each change.
type Stamp struct {
	visit *visit
	// element is one more than the object's place in its page, or 0 if it is part of an element.
	element int32
	// copied marks a copy of what a library stores, to which a change would be lost.
	copied bool
}

type stamped interface{ stamp() *Stamp }

func (s *Stamp) stamp() *Stamp { return s }

// Changing comes just before self, which embeds s, is changed. It may restart the program.
func (s *Stamp) Changing(self Value) {
	if s.visit != nil || s.copied {
		s.allow(self)
	}
}

// NewCopiedList is NewList for a list that is stored elsewhere. Changing it abstains.
func NewCopiedList(items ...Value) *List { return &List{items: items, Stamp: Stamp{copied: true}} }

// Adopt marks part, which is made on demand, as something that the object has always held.
func (s *Stamp) Adopt(part Value) Value {
	if s.visit == nil {
		return part
	}
	switch v := part.(type) {
	case Tuple:
		for _, item := range v {
			s.Adopt(item)
		}
	case *List:
		if v.far != nil {
			s.visit.spool.giveUp()
		}
		s.Adopt(Tuple(v.items))
	case *Dict:
		for _, e := range v.entries {
			s.Adopt(e.value)
		}
	}
	if object, ok := part.(stamped); ok && object.stamp().visit == nil {
		*object.stamp() = Stamp{visit: s.visit}
	}
	return part
}

// visit stands for the objects of one packing or one opening of a page. It lives as long as any of them.
type visit struct {
	spool *spool
	// page is negative for objects that were packed before their page was known.
	page int
	open *openPage
	// writable says that the page is open and will be written back.
	writable bool
}

// visits lists those of a spool that may be alive.
type visits struct {
	all   []pageVisit
	limit int
}

type pageVisit struct {
	page  int
	visit weak.Pointer[visit]
}

func (s *spool) newVisit(page int, open *openPage) *visit {
	v, known := &visit{spool: s, page: page, open: open}, &s.visits
	if len(known.all) >= known.limit {
		known.all = slices.DeleteFunc(known.all, func(old pageVisit) bool { return old.visit.Value() == nil })
		known.limit = 2*len(known.all) + 4
	}
	known.all = append(known.all, pageVisit{page, weak.Make(v)})
	return v
}

func (v *visit) shared() bool { return v.page < 0 || v.spool.pages[v.page].shared }

// share notes that one of the visit's objects is packed in two places.
func (v *visit) share() {
	if v.shared() {
		return
	}
	v.spool.pages[v.page].shared = true
	if o := v.spool.opened(v.page); o != nil && o.visit != nil {
		o.visit.writable = false
	}
}

func (v *visit) alone() bool {
	return !slices.ContainsFunc(v.spool.visits.all, func(other pageVisit) bool {
		return other.page == v.page && other.visit.Value() != nil && other.visit.Value() != v
	})
}

func (s *Stamp) allow(self Value) {
	if s.copied {
		panic(&Stop{Outcome: job.Abstained, Diagnostic: job.Diagnostic{
			Code: job.CodeUnsupported, Cause: "changing a list that a column holds is not supported", Hint: "change a copy, made with list()",
		}})
	}
	v := s.visit
	if v.writable {
		return
	}
	spool := v.spool
	if v.shared() {
		spool.giveUp()
	}
	index := spool.pages[v.page].start + int(s.element) - 1
	if s.element > 0 && spool.pinned[index] == self {
		return
	}
	if v.open == nil && (s.element == 0 || spool.pages[v.page].replaced) {
		spool.giveUp()
	}
	if o := spool.opened(v.page); o != nil && o != v.open {
		o.close()
	}
	if !v.alone() {
		spool.t.dropCaches()
		if runtime.GC(); !v.alone() {
			spool.giveUp()
		}
	}
	if v.open != nil {
		v.open.dirty, v.writable = true, true
		return
	}
	if spool.pinned == nil {
		spool.pinned = map[int]Value{}
	}
	spool.pinned[index] = self
}

// mayBeCopies returns the spool to blame if two distinct objects could stand for one, or nil.
func mayBeCopies(x, y Value) *spool {
	a, ok := x.(stamped)
	b, both := y.(stamped)
	if !ok || !both || a.stamp().visit == nil || b.stamp().visit == nil {
		return nil
	}
	v, w := a.stamp().visit, b.stamp().visit
	samePage := v.spool == w.spool && v.page == w.page
	if v.shared() && w.shared() || samePage && v != w && (a.stamp().element == b.stamp().element || v.spool.pages[v.page].replaced) {
		return v.spool
	}
	return nil
}

// mustNotBeCopies comes before two distinct objects are taken to be different.
func mustNotBeCopies(x, y Value) {
	if s := mayBeCopies(x, y); s != nil {
		s.giveUp()
	}
}
