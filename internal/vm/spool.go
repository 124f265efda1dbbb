package vm

import (
	"cmp"
	encoding "encoding/binary"
	"runtime"
	"slices"
	"sort"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// A large list is a view: its elements are packed into pages in scratch, and
// unpacked again as they are asked for. An element that is a record of an input
// packs as its place there. The program runs exactly as written, once, so effects
// and exceptions need no care; what does is the identity of elements (stamp.go).

const (
	// A page ends at this many elements, or when they would take this much of the heap.
	pageItems  = 2048
	pageWeight = 128 << 10
	// fewItems are not worth a page, or a view, of their own.
	fewItems = 16
	// openPages is the most that are unpacked at a time.
	openPages = 8
)

// spool holds the packed elements of a list and of its slices.
type spool struct {
	t *Thread
	// site is where the list outgrew the heap.
	site  syntax.Pos
	pages []page
	count int
	// source, if set, has the pages that have no size, and unfinished says that it may have more.
	source     Source
	unfinished bool
	// sourced is how many of the elements are the source's.
	sourced int
	// head holds the first elements as they are, since programs keep those at hand.
	head []Value
	// kept holds the values that cannot be packed.
	kept []Value
	// pinned holds elements that were changed while their page was closed.
	pinned map[int]Value
	visits visits
	// sliced says that more than one list uses it.
	sliced bool

	recent *openPage
	// last is the page opened last, and misses counts the jumps from one to a distant one.
	last, misses int
}

// page is the elements from start on, followed by where each one ends.
type page struct {
	offset int64
	start  int
	size   uint32
	// shared says that one of its objects may also be packed somewhere else, and
	// replaced that one of its elements has been assigned to.
	shared, replaced bool
}

// openPage is a page in memory, with the elements that have been asked for.
type openPage struct {
	spool        *spool
	index, start int
	data, ends   []byte
	source       Page
	lender       Lender
	sketches     SketchPage
	loan         loan
	values       []Value
	visit        *visit
	dirty        bool
}

// views is what the spools of a thread share.
type views struct {
	// open is in the order of opening.
	open                   []*openPage
	buffer                 []byte
	values                 []Value
	packer                 Packer
	unpacker               Unpacker
	tables                 packTables
	key                    FieldKey
	usedWhole              map[variableKey]bool
	glances                map[variableKey][]glance
	topOnly, split, parsed map[syntax.Pos]bool
	sorts                  []job.TopKWitness
	// pressed says that the heap is over half full, and pressure counts the times that was seen.
	pressed  bool
	pressure int
	// grown is what lists have gained since the heap was measured as live.
	grown, live mem.Bytes
}

// unspooled is the key under which a run learns that the lists of a site must stay in memory.
type unspooled syntax.Pos

func (t *Thread) newSpool() *spool { return &spool{t: t, site: t.pos} }

func (t *Thread) pageLimit() int { return int(cmp.Or(t.env.ListWeight, pageWeight)) }

// giveUp runs the program again with this list in memory.
func (s *spool) giveUp() {
	if s.t.Learned(unspooled(s.site)) != nil {
		s.t.AbstainHint("build a new list in place of changing this one's elements", "changing an object that two large lists share is not supported")
	}
	s.t.Learn(unspooled(s.site), true)
	s.t.Restart()
}

// mustSpill reports whether a list of this weight and length should become a view.
func (t *Thread) mustSpill(weight mem.Bytes, length int) bool {
	v, capacity := &t.views, t.heap.capacity
	if weight > cmp.Or(t.env.ListWeight, capacity/8) {
		return true
	}
	if length < fewItems || weight == 0 {
		return false
	}
	// Many lists can fill the heap between two collections.
	if v.grown += weight / 2; v.grown > capacity/4 {
		runtime.GC()
		v.grown = 0
		t.gauge(t.heap.live())
	}
	return v.pressed && weight > mem.KiB
}

// gauge notes a measure of the live heap.
func (t *Thread) gauge(live mem.Bytes) {
	v := &t.views
	if live == v.live {
		return
	}
	if v.grown, v.live, v.pressed = 0, live, live > t.heap.capacity/2; v.pressed {
		v.pressure++
	}
}

// add packs items at the end, and returns their weight, which is positive.
func (s *spool) add(items []Value) (weight int) {
	t := s.t
	if s.count == 0 && !t.views.pressed {
		for light := t.pageLimit() / 8; s.count < min(len(items), fewItems); s.count++ {
			if light -= weigh(items[s.count], 0); light < 0 {
				break
			}
		}
		s.head, items = slices.Clone(items[:s.count]), items[s.count:]
		weight = t.pageLimit() / 8
	}
	for len(items) > 0 {
		p := s.newPage()
		for ; len(items) > 0 && !p.full(); items = items[1:] {
			p.element(items[0])
		}
		weight += p.weight
		s.endPage(p)
	}
	return weight + 1
}

func (s *spool) newPage() *Packer {
	s.pages = append(s.pages, page{start: s.count})
	return s.startPage(len(s.pages)-1, nil)
}

func (s *spool) endPage(p *Packer) {
	s.count += p.count()
	s.write(p)
}

func (s *spool) write(p *Packer) { s.t.Check(s.store(p)) }

func (s *spool) store(p *Packer) error {
	p.data = append(p.data, p.ends...)
	offset, err := s.t.env.Scratch.Append(p.data)
	s.pages[p.page].offset, s.pages[p.page].size = offset, uint32(len(p.data))
	p.release()
	return err
}

// thrashing reports whether the list is read in no order, so that it had better be in memory.
func (s *spool) thrashing() bool { return s.misses > 4*len(s.pages)+1024 }

func (s *spool) at(i int) Value {
	if i < len(s.head) {
		return s.head[i]
	}
	if s.pinned != nil && s.pinned[i] != nil {
		return s.pinned[i]
	}
	o := s.holding(i)
	if i -= o.start; o.values[i] == nil {
		// An int is quicker to read again than to keep.
		if o.data != nil {
			if packed := o.packed(i); packed[0] == packedInt {
				return s.t.int(intOf(packed))
			}
		}
		o.values[i] = o.unpack(i)
	}
	return o.values[i]
}

func (s *spool) set(i int, v Value) {
	if i < len(s.head) {
		s.head[i] = v
		return
	}
	o := s.holding(i)
	delete(s.pinned, i)
	o.values[i-o.start], o.dirty, s.pages[o.index].replaced = v, true, true
}

func (s *spool) holding(i int) *openPage {
	if o := s.recent; o == nil || uint(i-o.start) >= uint(len(o.values)) {
		s.recent = s.open(sort.Search(len(s.pages), func(p int) bool { return s.pages[p].start > i }) - 1)
	}
	s.recent.recall()
	return s.recent
}

func (s *spool) opened(index int) *openPage {
	for _, o := range s.t.views.open {
		if o.spool == s && o.index == index {
			return o
		}
	}
	return nil
}

func (s *spool) open(index int) *openPage {
	if o := s.opened(index); o != nil {
		return o
	}
	if index > s.last+1 || index < s.last-1 {
		s.misses++
	}
	follows := index == s.last+1
	s.last = index
	s.makeRoom()
	o := s.opening(index, s.length(index))
	if s.pages[index].size == 0 {
		o.read(s.source.Page(index))
	} else {
		o.data, o.ends = s.fetch(index)
		if follows {
			s.t.env.Scratch.ReadAhead(s.pages[index].offset + int64(len(o.data)) - 1)
		}
	}
	return o
}

// length is the number of elements in a page.
func (s *spool) length(index int) int {
	if index+1 < len(s.pages) {
		return s.pages[index+1].start - s.pages[index].start
	}
	return s.count - s.pages[index].start
}

// fetch reads a page from scratch.
func (s *spool) fetch(index int) (data, ends []byte) {
	t, v, size := s.t, &s.t.views, int(s.pages[index].size)
	t.Reserve(mem.Bytes(size))
	data, v.buffer = slices.Grow(v.buffer[:0], size)[:size], nil
	_, err := t.env.Scratch.ReadAt(data, s.pages[index].offset)
	t.Check(err)
	return data, data[size-4*s.length(index):]
}

// spareBuffer keeps the memory of a page for the next.
func (v *views) spareBuffer(data []byte) {
	if data != nil && cap(data) <= 2*pageWeight {
		v.buffer = data
	}
}

// makeRoom closes pages before another opens. A list keeps one, for a loop that looks back.
func (s *spool) makeRoom() {
	v := &s.t.views
	for _, o := range slices.Clone(v.open) {
		if o.spool == s && o != s.recent || len(v.open) >= openPages || v.pressed && o.spool != s && o != o.spool.recent {
			o.close()
		}
	}
}

func (s *spool) opening(index, count int) *openPage {
	v := &s.t.views
	o := &openPage{spool: s, index: index, start: s.pages[index].start, values: slices.Grow(v.values[:0], count)[:count]}
	v.open, v.values = append(v.open, o), nil
	return o
}

func (o *openPage) read(source Page) {
	o.source = source
	o.lender, _ = source.(Lender)
	o.sketches, _ = source.(SketchPage)
}

// packed is the bytes of element i.
func (o *openPage) packed(i int) []byte {
	var from uint32
	if i > 0 {
		from = encoding.LittleEndian.Uint32(o.ends[4*i-4:])
	}
	return o.data[from:encoding.LittleEndian.Uint32(o.ends[4*i:])]
}

// close writes the page again if it was changed, and forgets it.
func (o *openPage) close() {
	s, v := o.spool, &o.spool.t.views
	v.open = slices.DeleteFunc(v.open, func(other *openPage) bool { return other == o })
	if s.recent == o {
		s.recent = nil
	}
	if o.recall(); o.source != nil {
		defer o.source.Close()
		for i, value := range choose(o.dirty, o.values, nil) {
			if value == nil {
				o.values[i] = o.source.At(i)
			}
		}
	}
	if o.visit != nil {
		o.visit.open, o.visit.writable = nil, false
	}
	if o.dirty {
		p := s.startPage(o.index, o.visit)
		for i, value := range o.values {
			if value == nil {
				p.copied(o.packed(i))
			} else {
				p.element(value)
			}
		}
		s.write(p)
	}
	v.spareBuffer(o.data)
	clear(o.values)
	v.values, o.values = o.values, nil
}
