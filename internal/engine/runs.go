package engine

import "github.com/skilleffect/skilleffect/internal/arena"

// run is a sequence of blocks in scratch. Its index is there too, in pages, so
// that the heap does not grow with what is spilled.
type run struct {
	pages []extent
	// latest has the blocks after those that the pages list.
	latest []extent
	blocks int
}

const indexPageBlocks = 64

// spillIndex moves the latest blocks to a page.
func (r *run) spillIndex(s *Session) error {
	page := arena.Raw(r.latest)
	offset, err := s.spill(page)
	r.pages, r.latest = append(r.pages, extent{offset, len(page)}), nil
	return err
}

func (s *Session) runWriter(into *run, blockBytes int) *recordWriter {
	return &recordWriter{arena: s.arena, size: blockBytes, emit: func(block []byte) error {
		offset, err := s.spill(block)
		into.latest = append(into.latest, extent{offset, len(block)})
		if into.blocks++; err != nil || len(into.latest) < indexPageBlocks {
			return err
		}
		return into.spillIndex(s)
	}}
}

// runReader reads the blocks of a run ahead of their use. It fails by arena.Must.
type runReader struct {
	session *Session
	// rest is what has not been asked for, and listed the rest of the page being gone through.
	rest   run
	listed []extent
	// Block n is read by fetches[n % len(fetches)].
	fetches        []fetch
	started, taken int
	unread         []byte
}

// newRunReader returns a reader that holds up to depth blocks.
func (s *Session) newRunReader(depth int) *runReader {
	r := &runReader{session: s, fetches: make([]fetch, depth)}
	for i := range r.fetches {
		r.fetches[i].session = s
	}
	return r
}

// open starts on a run, once the one before is read to its end.
func (r *runReader) open(from *run) {
	r.rest, r.started, r.taken = *from, 0, 0
	r.readAhead()
}

func (r *runReader) readAhead() {
	for ; r.started < min(r.taken+len(r.fetches), r.rest.blocks); r.started++ {
		if len(r.listed) == 0 {
			r.turnPage()
		}
		r.fetches[r.started%len(r.fetches)].start(r.listed[0])
		r.listed = r.listed[1:]
	}
}

func (r *runReader) turnPage() {
	if len(r.rest.pages) == 0 {
		r.listed = r.rest.latest
		return
	}
	page := make([]byte, r.rest.pages[0].size)
	arena.Must(r.session.unspill(page, r.rest.pages[0].offset))
	r.listed, r.rest.pages = arena.View[extent](page), r.rest.pages[1:]
}

// nextBlock returns nil at the end. A block is valid until the next call.
func (r *runReader) nextBlock() []byte {
	if r.taken == r.rest.blocks {
		return nil
	}
	arena.Must(r.session.ctx.Err())
	r.readAhead()
	r.taken++
	return r.fetches[(r.taken-1)%len(r.fetches)].wait()
}

// next returns nil at the end. A record is valid until the next call.
func (r *runReader) next() record {
	if len(r.unread) == 0 {
		if r.unread = r.nextBlock(); r.unread == nil {
			return nil
		}
	}
	rec := recordAt(r.unread)
	r.unread = r.unread[len(rec):]
	return rec
}

func (r *runReader) release() {
	for i := range r.fetches {
		r.fetches[i].release()
	}
}
