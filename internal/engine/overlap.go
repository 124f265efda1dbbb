package engine

import (
	"sync"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// overlap lends processors to the goroutines that read and write scratch. One keeps its processor through
// a short system call, so the disk would otherwise never work while all threads compute. The loan lasts
// only while an operator moves much data, because idle processors make a busy collector busier.
type overlap struct {
	mu sync.Mutex
	// operators counts those that are running, and traffic is the bytes that they have moved.
	operators, traffic int
	lent               bool
}

// OverlapReserve is the Go runtime's memory for the lent processors. It is 0 where the state is too small to justify them.
func OverlapReserve(config ir.Config) mem.Bytes {
	if config.State < 6*mem.MiB {
		return 0
	}
	return mem.MiB
}

// overlapTraffic is how much is moved before a loan is worth the pause that it causes.
const overlapTraffic = 512 << 10

// allowOverlap marks the start of work during which no program code runs, and returns what marks its end.
func (s *Session) allowOverlap() (end func()) {
	o := &s.overlap
	o.mu.Lock()
	defer o.mu.Unlock()
	o.operators++
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.operators--; o.operators > 0 {
			return
		}
		if o.lent {
			s.ExtraThreads(0)
		}
		o.traffic, o.lent = 0, false
	}
}

func (s *Session) noteTraffic(bytes int) {
	o := &s.overlap
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.operators == 0 || o.lent || s.ExtraThreads == nil || OverlapReserve(s.config) == 0 {
		return
	}
	if o.traffic += bytes; o.traffic >= overlapTraffic {
		o.lent = true
		s.ExtraThreads(fetchers)
	}
}
