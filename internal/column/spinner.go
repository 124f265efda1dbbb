package column

import (
	"sync/atomic"
	"time"
)

const (
	// patience is how long a thread looks before it sleeps. Its turn usually
	// comes within microseconds, and waking a thread takes tens of them.
	patience      = 200 * time.Microsecond
	looksPerYield = 2000
	// After maxMisses spins in vain, only one wait in retryEvery spins.
	maxMisses, retryEvery = 2, 32
)

// Spinner lets the threads of a scan wait for their turns without sleeping. On a busy machine the thread
// that they wait for is often not running, so it spins only while that pays. It is safe for concurrent use.
type Spinner struct{ misses atomic.Uint32 }

// While spins for a moment, or not at all, and reports whether the caller is still waiting.
func (s *Spinner) While(waiting func() bool) bool {
	if !waiting() {
		return false
	}
	if n := s.misses.Load(); (n < maxMisses || n%retryEvery == 0) && outlast(waiting) {
		s.misses.Store(0)
		return false
	}
	s.misses.Add(1)
	return waiting()
}

// outlast reports whether the wait ended within patience. It yields as it goes, because two threads that
// sleep in turn on one core stay there, while the kernel moves one of two that are both ready to run.
func outlast(waiting func() bool) bool {
	for start := time.Now(); ; {
		for range looksPerYield {
			if !waiting() {
				return true
			}
		}
		if yieldCore(); time.Since(start) > patience {
			return false
		}
	}
}
