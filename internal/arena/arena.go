// Package arena hands out memory from outside the Go heap and counts every
// page of it. The pages an arena holds never exceed its capacity.
//
// The collector does not look inside this memory, so it must hold no pointers.
package arena

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Exhausted is the error of an allocation that does not fit.
type Exhausted struct {
	// Needed is the capacity at which it would have fitted.
	Needed, Capacity mem.Bytes
}

func (e *Exhausted) Error() string {
	return fmt.Sprintf("needs %v of working memory and has %v", e.Needed, e.Capacity)
}

// Arena is safe for concurrent use.
type Arena struct {
	// Growing, if set, hears what the arena is about to hold before it maps more. It must not use the arena.
	Growing func(held mem.Bytes)

	mu       sync.Mutex
	capacity mem.Bytes
	used     mem.Bytes // in blocks that are handed out
	held     mem.Bytes // used, and in idle blocks
	peak     mem.Bytes
	blocks   map[*byte][]byte // handed out
	idle     [][]byte         // kept, because a fresh page costs a fault
}

// New returns an arena that holds nothing yet.
func New(capacity mem.Bytes) *Arena {
	return &Arena{capacity: capacity, blocks: map[*byte][]byte{}}
}

// Cost is what an allocation of size bytes takes from the capacity.
func Cost(size mem.Bytes) mem.Bytes {
	page := mem.Bytes(os.Getpagesize())
	if size = mem.Sum(max(size, 1), page-1); size == mem.Unbounded {
		return size
	}
	return size &^ (page - 1)
}

// Alloc returns size page-aligned bytes with arbitrary contents.
func (a *Arena) Alloc(size int) ([]byte, error) {
	cost := Cost(mem.Bytes(size))
	a.mu.Lock()
	defer a.mu.Unlock()
	if needed := mem.Sum(a.used, cost); needed > a.capacity {
		return nil, &Exhausted{Needed: needed, Capacity: a.capacity}
	}
	block := a.takeIdle(int(cost))
	if block == nil {
		if a.trim(a.capacity - cost); a.Growing != nil {
			a.Growing(a.held + cost)
		}
		var err error
		block, err = unix.Mmap(-1, 0, int(cost), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			return nil, fmt.Errorf("map %v: %w", cost, err)
		}
		a.held += cost
	}
	a.blocks[unsafe.SliceData(block)] = block
	a.used += cost
	a.peak = max(a.peak, a.used)
	return block[:size], nil
}

func (a *Arena) takeIdle(size int) []byte {
	for i := len(a.idle) - 1; i >= 0; i-- {
		if block := a.idle[i]; len(block) == size {
			a.idle = append(a.idle[:i], a.idle[i+1:]...)
			return block
		}
	}
	return nil
}

// trim unmaps idle blocks, oldest first, until at most limit is held.
func (a *Arena) trim(limit mem.Bytes) {
	for a.held > limit && len(a.idle) > 0 {
		a.held -= mem.Bytes(len(a.idle[0]))
		_ = unix.Munmap(a.idle[0]) // cannot fail on a whole mapping
		a.idle = a.idle[1:]
	}
}

// Free takes back a slice that starts where one from Alloc did. It ignores a
// nil slice, and any slice once the arena is closed.
func (a *Arena) Free(p []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p == nil || a.blocks == nil {
		return
	}
	block, ok := a.blocks[unsafe.SliceData(p)]
	if !ok {
		panic("arena: free of a block that is not handed out")
	}
	delete(a.blocks, unsafe.SliceData(p))
	a.used -= mem.Bytes(len(block))
	a.idle = append(a.idle, block)
}

// Used is the memory handed out now.
func (a *Arena) Used() mem.Bytes {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}

// Available is the memory that can still be handed out.
func (a *Arena) Available() mem.Bytes {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.capacity - a.used
}

// Peak is the most that was handed out at once.
func (a *Arena) Peak() mem.Bytes {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.peak
}

// Close unmaps everything, handed out or not.
func (a *Arena) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, block := range a.blocks {
		a.idle = append(a.idle, block)
	}
	a.trim(0)
	a.blocks, a.used, a.capacity = nil, 0, 0
}
