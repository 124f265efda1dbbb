package column

import "sync/atomic"

const (
	// spins is how often a thread looks before it sleeps. Its turn usually
	// comes within microseconds, and waking a thread takes tens of them.
	spins = 20_000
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
	if n := s.misses.Load(); n < maxMisses || n%retryEvery == 0 {
		for range spins {
			if !waiting() {
				s.misses.Store(0)
				return false
			}
		}
	}
	s.misses.Add(1)
	return true
}
