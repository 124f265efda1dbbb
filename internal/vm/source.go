package vm

// Source gives the elements of a list straight from an input, page by page, so that
// nothing is packed and the first pass over the list is the first over the input. It
// never raises: on meeting what would have, it restarts the program and declines then.
type Source interface {
	// Page returns a page, which may be empty, or nil past the last. Each is first asked for after the one before.
	Page(index int) Page
}

// Page is a run of a Source's elements. At makes a new object each time.
type Page interface {
	Len() int
	At(i int) Value
	Close()
}

// ViewOf returns the list of a source's elements. What the program leaves unread is read when it ends.
func ViewOf(t *Thread, source Source) *List {
	s := t.newSpool()
	s.source, s.unfinished = source, true
	t.Defer(s.finish)
	if s.discover() {
		page := s.recent.source
		for i, light := 0, t.pageLimit()/8; i < min(page.Len(), fewItems) && light > 0; i++ {
			s.head = append(s.head, page.At(i))
			light -= weigh(s.head[i], 0)
		}
	}
	return &List{far: &extent{spool: s, open: true, limit: pageItems}}
}

// MayView reports whether ViewOf may be called here, for an input of this many bytes.
func (t *Thread) MayView(size int64) bool {
	return t.env.Scratch != nil && t.unorderedDepth == 0 && size > int64(t.pageLimit()) && t.Learned(unspooled(t.pos)) == nil
}

// discover opens the next page of the source, and reports whether there was one.
func (s *spool) discover() bool {
	if !s.unfinished {
		return false
	}
	s.makeRoom()
	found := s.source.Page(len(s.pages))
	if s.unfinished = found != nil; s.unfinished {
		s.last, s.pages = len(s.pages), append(s.pages, page{start: s.count})
		s.recent = s.opening(s.last, found.Len())
		s.recent.read(found)
		s.count += found.Len()
		s.sourced = s.count
		s.t.poll(0)
	}
	return s.unfinished
}

func (s *spool) finish() {
	for s.discover() {
	}
}

// stored is the number of elements that are not among the list's items.
func (e *extent) stored() int {
	if e.open {
		e.spool.finish()
		e.to, e.open = e.spool.sourced, false
	}
	return e.to - e.from
}

// has reports whether l has an element i, and reads no further than it must.
func (l *List) has(i int) bool {
	if far := l.far; far != nil && far.open {
		for i >= far.spool.sourced && far.spool.discover() {
		}
		if i < far.spool.sourced {
			return true
		}
	}
	return i < l.Len()
}

// LongerThan is len(v) > n, which takes no pass over a view.
func LongerThan(t *Thread, v Value, n int) bool {
	if l, ok := v.(*List); ok {
		return l.has(n)
	}
	return Len(t, v) > n
}
