package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	// A lookup reads a whole page, so a shelf's pages start at shelfPageItems, and grow to stay near shelfPages in number.
	shelfPageItems = 64
	shelfPages     = 2048
	// patience is how many reads of scratch take less time than another attempt.
	patience = 16 << 10
)

// shelf is the Record of a dict that is too large for the heap. Its items are pairs in a
// spool, found through a directory of the keys' hashes. Adding or removing one fills the dict.
type shelf struct {
	*spool
	// directory is nil for as long as bisecting keys that ascend is cheaper.
	directory *engine.Directory
	// weight is the heap that the items would take.
	weight mem.Bytes
	// latest is the item used last, and inOrder says that the one before it was used just before.
	latest  int
	inOrder bool
	// searches counts the reads of the directory, and rewrites the changed pages that they left.
	searches, rewrites int
}

// repeatedKey is what a run learns of a call of DictOfDistinct whose keys were not.
type repeatedKey struct {
	index int
	key   Value
}

// distinctCall numbers the calls of DictOfDistinct in a run.
type distinctCall int

// DictOfDistinct returns {key(item): item for item in items}, and stays bounded. At the first key that
// repeats it calls refuse, which must raise. A large dict learns of that key late, and restarts to meet it.
// Glances says that key runs no Python, does not raise and does not keep its item.
func DictOfDistinct(t *Thread, items Value, key func(item Value) Value, glances bool, refuse func(key Value)) *Dict {
	calls := Local(t, distinctCall(0), func() *distinctCall { return new(distinctCall) })
	*calls++
	call, site := *calls, t.pos
	known, _ := t.Learned(call).(repeatedKey)
	d, mayShelve := new(Dict), t.env.Scratch != nil && t.Learned(unspooled(site)) == nil
	var w *shelver
	var weight, weighed mem.Bytes
	index := 0
	recycler, _ := items.(Recycler)
	thrown := t.unwindTo(func() {
		for item := range Iterate(t, items) {
			k := key(item)
			if w == nil && d.Get(t, k) != nil || known.key != nil && index == known.index && isShelvable(k) && Equal(t, k, known.key) {
				t.pos = site
				refuse(k)
			}
			index++
			heavy := entrySize + mem.Bytes(weigh(k, 0)+weigh(item, 0))
			if weight += heavy; w != nil {
				if w.add(k, item, heavy); glances && recycler != nil && known.key == nil {
					weight += w.packFrom(recycler, key)
				}
				continue
			}
			d.Set(t, k, item)
			if mayShelve = mayShelve && isShelvable(k); mayShelve && weight > weighed+weighed/2 {
				if weighed = weight; t.mustSpill(weight/2, index) {
					w, d = newShelver(&spool{t: t, site: site}, d, weight), nil
				}
			}
		}
	})
	// A repeated key would have come before what the items raised.
	if _, raised := thrown.(*Exception); w != nil && (thrown == nil || raised) {
		t.pos = site
		d = w.finish(call, weight)
	}
	if thrown != nil {
		panic(thrown)
	}
	return d
}

// isShelvable reports whether a key's copy hashes and compares as the key does.
func isShelvable(key Value) bool {
	switch key := key.(type) {
	case Str, Int:
		return true
	case Tuple:
		return !slices.ContainsFunc(key, func(part Value) bool { _, nested := part.(Tuple); return nested || !isShelvable(part) })
	}
	return false
}

// shelver fills a shelf.
type shelver struct {
	*spool
	// hashes is nil if the first keys ascend. Last is then the latest key, and ascends says that all have.
	hashes  *engine.Builder
	last    string
	ascends bool
	// waiting holds the pairs of the next page, which take heavy of the heap.
	waiting []Value
	heavy   mem.Bytes
}

func newShelver(s *spool, first *Dict, weight mem.Bytes) *shelver {
	w := &shelver{spool: s, ascends: true}
	for key := range first.All() {
		w.note(key)
	}
	if w.last = ""; !w.ascends {
		w.hashes = s.t.Engine().NewBuilder(column.Int64)
	}
	for key, value := range first.All() {
		w.add(key, value, weight/mem.Bytes(first.Len()))
	}
	return w
}

// note takes each key in turn.
func (w *shelver) note(key Value) {
	if !isShelvable(key) {
		w.giveUp()
	}
	if w.hashes != nil {
		w.hashes.Append(column.OfInt(int64(Hash(w.t, key))))
		return
	}
	text, _ := key.(Str)
	w.ascends, w.last = w.ascends && compareIDs(w.last, string(text)) < 0, string(text)
}

func (w *shelver) fillsPage(items, weight int) bool {
	return items >= max(shelfPageItems, w.count/shelfPages) || weight > w.t.pageLimit()/2
}

func (w *shelver) add(key, value Value, weight mem.Bytes) {
	w.note(key)
	if w.waiting, w.heavy = append(w.waiting, NewPair(key, value)), w.heavy+weight; w.fillsPage(len(w.waiting), int(w.heavy)) {
		w.flush()
	}
}

// packFrom adds the items that a source can recycle, and returns their weight.
func (w *shelver) packFrom(source Recycler, key func(Value) Value) (weight mem.Bytes) {
	t := w.t
	item := source.Recycle(t, nil)
	if item == nil {
		return 0
	}
	w.flush()
	for element := item.(Packable); item != nil; t.poll(0) {
		p := w.newPage()
		for ; item != nil && !w.fillsPage(p.count(), p.weight); item = source.Recycle(t, item) {
			k := key(item)
			w.note(k)
			p.tag(packedTuple, int(entrySize))
			p.Int(2)
			p.Value(k)
			p.loaded(element)
			p.copied(nil)
		}
		weight += mem.Bytes(p.weight)
		w.endPage(p)
	}
	return weight
}

func (w *shelver) flush() {
	w.spool.add(w.waiting)
	clear(w.waiting)
	w.waiting, w.heavy = w.waiting[:0], 0
}

func (w *shelver) finish(call distinctCall, weight mem.Bytes) *Dict {
	w.flush()
	s := &shelf{spool: w.spool, weight: weight}
	if !w.ascends {
		if index := s.makeDirectory(w.hashes); index > 0 {
			w.t.Learn(call, repeatedKey{index, s.pair(index)[0]})
			w.t.Restart()
		}
	}
	return new(Dict).Defer(s)
}

// makeDirectory takes the hashes of the keys, or nil to compute them. It returns the first item whose key repeats, or 0.
func (s *shelf) makeDirectory(hashes *engine.Builder) (repeat int) {
	t := s.t
	if hashes == nil {
		hashes = t.Engine().NewBuilder(column.Int64)
		for page := -1; page < len(s.pages); page++ {
			for _, key := range s.keys(page) {
				hashes.Append(column.OfInt(int64(Hash(t, key))))
			}
			t.poll(0)
		}
	}
	defer hashes.Discard()
	directory, err := t.Engine().NewDirectory(hashes)
	t.Check(err)
	s.directory, repeat = directory, int(directory.Repeat)
	if repeat > 0 && !Equal(t, s.pair(repeat)[0], s.pair(int(directory.Original))[0]) { // two keys with one hash
		s.giveUp()
	}
	return repeat
}

// find returns the only item that may have a key, or -1.
func (s *shelf) find(key Value, hash uint64) int {
	if text, ok := key.(Str); ok && s.directory == nil && s.searches <= 1+s.count/itemsPerBisection {
		return s.bisect(string(text))
	} else if s.directory == nil {
		s.makeDirectory(nil)
	}
	i, err := s.directory.Find(int64(hash))
	s.t.Check(err)
	return int(i)
}

// shelved returns nil unless d's items are on a shelf.
func (d *Dict) shelved() *shelf {
	s, _ := d.record.(*shelf)
	return s
}

// IsShelved reports whether v is a dict that is too large to be in memory, or its keys, values or items.
func IsShelved(v Value) bool {
	if view, ok := v.(*DictView); ok {
		v = view.Dict
	}
	d, ok := v.(*Dict)
	return ok && d.shelved() != nil
}

func (s *shelf) pair(i int) Tuple { return s.at(i).(Tuple) }

// use is pair for an item that the program is given.
func (s *shelf) use(i int) Tuple {
	if i != s.latest {
		s.latest, s.inOrder = i, i == s.latest+1
	}
	return s.pair(i)
}

// get returns the value of a key, or nil. It reports false if the dict had better be filled.
func (s *shelf) get(key Value) (v Value, known bool) {
	t, hash := s.t, Hash(s.t, key)
	holds := func(i int) bool {
		own := s.pair(i)[0]
		return Hash(t, own) == hash && SameOrEqual(t, own, key)
	}
	switch {
	case holds(s.latest):
		return s.use(s.latest)[1], true
	case s.inOrder && s.latest+1 < s.count && holds(s.latest+1):
		return s.use(s.latest + 1)[1], true
	case s.belongsInMemory():
		return nil, false
	}
	s.searches++
	i := s.find(key, hash)
	if i < 0 {
		return nil, true
	}
	if o := s.recent; o != nil && o.dirty && uint(i-o.start) >= uint(len(o.values)) {
		if s.rewrites++; s.rewrites > 4*len(s.pages)+1024 {
			s.giveUp()
		}
	}
	if pair := s.use(i); SameOrEqual(t, pair[0], key) {
		return pair[1], true
	}
	return nil, true
}

// belongsInMemory reports whether the searches so far have cost more than filling the dict
// would, either in this heap or in one that the default cap has room for.
func (s *shelf) belongsInMemory() bool {
	if s.searches < s.count/16+shelfPageItems {
		return false
	}
	return 2*s.weight < s.t.heap.capacity-s.t.views.live || s.searches > 2*s.count+patience && s.weight < job.DefaultCap/6
}

// Field implements Record.
func (s *shelf) Field(key *FieldKey) (Value, bool) { return s.get(Str(key.Name)) }

// Glimpse implements Record.
func (*shelf) Glimpse(*FieldKey) Glimpse { return Glimpse{} }

// Fill implements Record.
func (s *shelf) Fill() *Dict {
	s.t.Reserve(s.weight)
	d := NewDict(s.count)
	for i := range s.count {
		pair := s.pair(i)
		d.Set(s.t, pair[0], pair[1])
		s.t.Tick()
	}
	return d
}

// Weight implements Packable.
func (*shelf) Weight() int { return 0 }

// Pack implements Packable.
func (*shelf) Pack(*Packer) Loader { return nil }

// advance is dictIterator.advance for a dict that is still on its shelf.
func (s *shelf) advance(it *dictIterator) *entry {
	if it.next == s.count {
		it.dict = nil
		return nil
	}
	pair := s.use(it.next)
	it.next++
	return &entry{key: pair[0], value: pair[1]}
}
