package engine

import "sync"

// feed reads the chunks of a spilled column ahead of a pass that reads each row of a range once.
type feed struct {
	values      *spool
	stage       int
	start, stop int64

	mu sync.Mutex
	// Chunk n is held, if at all, by slots[n % len(slots)].
	slots []feedSlot
	// next is the first chunk that has been neither asked for nor passed over.
	next int
}

type feedSlot struct {
	fetch
	chunk int
	// unread counts the rows of the chunk that the pass has yet to read. The slot is free at 0.
	unread int64
}

const maxFeedDepth = 6

// newFeed returns nil for a column that is in memory.
func (p *pipeline) newFeed(values *spool, stage int) *feed {
	if values.resident != nil {
		return nil
	}
	p.feeds = append(p.feeds, &feed{values: values, stage: stage, stop: values.rows})
	return p.feeds[len(p.feeds)-1]
}

// startFeeds shares out the memory that a pass has to spare, and starts reading. The pass reads a range of its first stage.
func (p *pipeline) startFeeds(start, stop int64) {
	var feeds []*feed
	cost := 0
	for _, f := range p.feeds {
		if f.stage == 0 {
			f.start, f.stop = start, min(stop, f.stop)
		}
		// What fits a batch or two is read faster on the spot.
		if f.next = f.values.chunkAt(f.start); f.stop-f.start > 2*int64(p.batchRows()) {
			feeds, cost = append(feeds, f), cost+fetchCost(f.values.largestChunk)
		}
	}
	if cost == 0 {
		return
	}
	s, own := p.session, 0
	if !p.fromSource {
		own = s.bufferBudget() // which a source would use for the columns that it keeps
	}
	borrowed, restore := s.borrowResident(min(max(cost*maxFeedDepth-own, 0), s.residentBudget()/8*7))
	p.releases = append(p.releases, restore)
	// Lookups may have taken some of that already.
	unclaimed := int(s.arena.Available()-Windows(s.config)) - s.operatorBudget() - s.bufferBudget()
	depth := min(max(min(own+borrowed, unclaimed), 0)/cost, maxFeedDepth)
	for _, f := range feeds {
		f.slots = make([]feedSlot, depth)
		for i := range f.slots {
			f.slots[i] = feedSlot{fetch: fetch{session: s}, chunk: -1}
			p.releases = append(p.releases, f.slots[i].release)
		}
		f.take(-1)
	}
}

// take returns the slot with a chunk, or nil if the caller must read it itself.
// It never waits for a free slot, so no thread depends on another.
func (f *feed) take(chunk int) *feedSlot {
	if f == nil || len(f.slots) == 0 {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.readAhead()
	f.next = max(f.next, chunk+1)
	if slot := &f.slots[max(chunk, 0)%len(f.slots)]; slot.chunk == chunk {
		return slot
	}
	return nil
}

// done says that some rows of a slot's chunk have been read.
func (f *feed) done(slot *feedSlot, rows int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	slot.unread -= int64(rows)
	f.readAhead()
}

func (f *feed) readAhead() {
	for chunks := f.values.chunks; f.next < len(chunks); f.next++ {
		slot, c := &f.slots[f.next%len(f.slots)], &chunks[f.next]
		rows := min(c.end, f.stop) - max(f.values.chunkStart(f.next), f.start)
		if slot.unread > 0 || rows <= 0 {
			return
		}
		slot.start(extent{c.offset, int(c.size)})
		slot.chunk, slot.unread = f.next, rows
	}
}
