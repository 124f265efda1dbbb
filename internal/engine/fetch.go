package engine

import (
	"errors"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// extent is a range of scratch.
type extent struct {
	offset int64
	size   int
}

// fetchers is how many reads of scratch a session has in flight. Each holds an
// operating-system thread, which mostly waits.
const fetchers = 3

// scratchPage is the alignment at which scratch is read without a copy.
const scratchPage = 4 << 10

// fetch reads one extent after another into its own buffer, while its owner computes.
// Its methods fail by arena.Must, except release.
type fetch struct {
	session *Session
	buffer  []byte
	from    extent
	// done is nil before the first read. Err is set before it is closed.
	done chan struct{}
	err  error
}

// fetchCost is the most memory that a fetch of size bytes takes.
func fetchCost(size int) int { return costOf(size + 2*scratchPage) }

// start begins a read. The one before must have been waited for.
func (f *fetch) start(from extent) {
	s := f.session
	if need := fetchCost(from.size); need > len(f.buffer) {
		f.release()
		buffer, err := s.arena.Alloc(need)
		arena.Must(err)
		f.buffer = buffer
	}
	s.fetchOnce.Do(func() {
		s.fetches = make(chan *fetch, 256)
		for range fetchers {
			s.fetching.Go(func() {
				for f := range s.fetches {
					f.read()
				}
			})
		}
	})
	s.noteTraffic(from.size)
	f.from, f.done = from, make(chan struct{})
	s.fetches <- f
}

func (f *fetch) read() {
	defer close(f.done)
	skipped := int(f.from.offset % scratchPage)
	pages := f.buffer[:(skipped+f.from.size+scratchPage-1)&^(scratchPage-1)]
	// The last page may reach past the end of scratch.
	if n, err := f.session.scratch.ReadAt(pages, f.from.offset-int64(skipped)); n < skipped+f.from.size {
		f.err = errors.Join(errors.New("read scratch"), err)
	}
}

// wait returns what was read. Several goroutines may call it.
func (f *fetch) wait() []byte {
	<-f.done
	arena.Must(f.err)
	return f.buffer[f.from.offset%scratchPage:][:f.from.size]
}

func (f *fetch) release() {
	if f.done != nil {
		<-f.done
	}
	f.session.arena.Free(f.buffer)
	f.buffer = nil
}

func (s *Session) stopFetching() {
	if s.fetches != nil {
		close(s.fetches)
		s.fetching.Wait()
		s.fetches = nil
	}
}
