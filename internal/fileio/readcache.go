package fileio

import "sync"

const (
	readSlots = 4
	slotBytes = 192 << 10
	// block satisfies the alignment that direct I/O asks of offsets and lengths.
	block = 4096
)

// readCache turns reads of any size and place into aligned ones. A read that
// continues an earlier one fills a whole slot; any other fetches only what it
// needs, so a merge of many runs wastes nothing.
type readCache struct {
	mu    sync.Mutex
	freed sync.Cond
	clock int64
	slots [readSlots]slot
}

type slot struct {
	data    []byte
	start   int64
	used    int64
	loading bool
	// followed says that what comes after it has been asked for.
	followed bool
}

func (s *slot) end() int64 { return s.start + int64(len(s.data)) }

func (c *readCache) reset(memory []byte) {
	c.freed.L = &c.mu
	for i := range c.slots {
		c.slots[i] = slot{data: memory[i*slotBytes : i*slotBytes : (i+1)*slotBytes]}
	}
}

// read copies a prefix of p from a file whose size is a multiple of block.
func (c *readCache) read(p []byte, offset, size int64, load func([]byte, int64) error) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, sequential := c.choose(offset)
	for s == nil || s.loading {
		c.freed.Wait()
		s, sequential = c.choose(offset)
	}
	c.clock++
	s.used = c.clock
	if offset < s.start || offset >= s.end() {
		s.start = offset - offset%block
		length := int64(slotBytes)
		if !sequential {
			length = min(length, (offset-s.start+int64(len(p))+block-1)/block*block)
		}
		s.data, s.loading, s.followed = s.data[:min(length, size-s.start)], true, false
		c.mu.Unlock()
		err := load(s.data, s.start)
		c.mu.Lock()
		s.loading = false
		c.freed.Broadcast()
		if err != nil {
			s.data = s.data[:0]
			return 0, err
		}
	}
	return copy(p, s.data[offset-s.start:]), nil
}

// choose returns the slot that holds offset, or else the idle one used longest
// ago, and whether offset follows what some slot holds.
func (c *readCache) choose(offset int64) (chosen *slot, sequential bool) {
	for i := range c.slots {
		s := &c.slots[i]
		if s.start <= offset && offset < s.end() {
			return s, false
		}
		sequential = sequential || len(s.data) > 0 && offset == s.end()
		if !s.loading && (chosen == nil || s.used < chosen.used) {
			chosen = s
		}
	}
	return chosen, sequential
}

// after returns the end of the slot that holds offset, the first time that it is asked.
func (c *readCache) after(offset int64) (end int64, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, _ := c.choose(offset)
	if s == nil || s.followed || offset < s.start || offset >= s.end() {
		return 0, false
	}
	s.followed = true
	return s.end(), true
}
