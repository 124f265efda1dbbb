package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// Sizes in blocks.
const (
	maxRequest   = 16
	maxReadAhead = 8 * maxRequest
)

// fetchTries is how often one read asks the store for a block.
const fetchTries = 3

type blockState byte

const (
	absent blockState = iota
	coming
	present
)

// A sparseCopy is a file of an input's size that holds only some of its blocks.
// Which ones is known to this process alone, so no crash can pass a hole off as
// data. A block never changes once it is present.
type sparseCopy struct {
	path, wholePath string
	size            int64
	users           int // guarded by the cache

	mu      sync.Mutex
	changed sync.Cond
	blocks  []blockState
	claimed int // the blocks that are coming or present
	arrived int
	fault   error // why the last fetch failed
}

// A Filler fetches the parts of an input that one reader needs.
type Filler struct {
	*sparseCopy
	cache   *Cache
	key     string
	file    *os.File
	list    blockList
	ctx     context.Context
	stop    context.CancelFunc
	fetches sync.WaitGroup
}

// OpenSparse is Open for a reader that may need little of an input. If it also
// returns a Filler, only the ranges that it has filled may be read, and ctx
// bounds its work. An input that is small or has no block list comes whole.
func (c *Cache) OpenSparse(ctx context.Context, tenant, sum string, size int64) (*os.File, *Filler, error) {
	key := InputKey(tenant, sum)
	if _, inPlace := c.store.(*Directory); !inPlace && size > maxWhole && !exists(c.path(key)) {
		var reader *os.File
		f := &Filler{cache: c, key: key}
		var err error
		if f.list, err = readBlockList(ctx, c.store, tenant, sum, size); err == nil {
			reader, err = f.attach(size)
		}
		if err == nil {
			f.ctx, f.stop = context.WithCancel(ctx)
			return reader, f, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, err
		}
	}
	file, err := c.Open(ctx, tenant, sum)
	return file, nil, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// attach joins the input's sparse copy, or starts one, and opens it for the reader.
func (f *Filler) attach(size int64) (reader *os.File, err error) {
	c := f.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	// A copy that has lost its name was evicted, perhaps by another process.
	if f.sparseCopy = c.sparse[f.key]; f.sparseCopy == nil || f.size != size || os.Chtimes(f.path, time.Time{}, time.Now()) != nil {
		if f.sparseCopy, err = c.newSparseCopy(f.key, size); err != nil {
			return nil, err
		}
		c.sparse[f.key] = f.sparseCopy
	}
	if f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0); err != nil {
		return nil, err
	}
	if reader, err = os.Open(f.path); err != nil {
		f.file.Close()
		return nil, err
	}
	f.users++
	return reader, nil
}

func (c *Cache) newSparseCopy(key string, size int64) (*sparseCopy, error) {
	file, err := c.create(sparseSuffix)
	if err != nil {
		return nil, err
	}
	s := &sparseCopy{path: file.Name(), wholePath: c.path(key), size: size, blocks: make([]blockState, blockCount(size))}
	s.changed.L = &s.mu
	return s, errors.Join(file.Truncate(size), file.Close())
}

// Fill returns once the bytes from start to end are in the file, with a range
// around them that is there too. It is safe for concurrent use.
func (f *Filler) Fill(start, end int64) (from, to int64, err error) {
	if start < 0 || start >= end || end > f.size {
		return 0, 0, fs.ErrInvalid
	}
	first, last := int(start/blockSize), blockCount(end)
	f.mu.Lock()
	defer f.mu.Unlock()
	needed := f.blocks[first:last]
	for try := 0; try == 0 || slices.Contains(needed, absent); try++ {
		if try == fetchTries {
			return 0, 0, f.fault
		}
		if !f.request(first, max(last, f.horizon(first, last))) && slices.Contains(needed, absent) {
			_ = os.Remove(f.path) // other jobs' blocks may be what fills it, so the next attempt starts afresh
			return 0, 0, f.cache.errTooLarge(f.size)
		}
		for slices.Contains(needed, coming) {
			f.changed.Wait()
		}
	}
	if f.arrived == len(f.blocks) {
		return 0, f.size, nil
	}
	// A short answer brings a scan back in time to keep the read-ahead going.
	for limit := min(last+maxRequest, len(f.blocks)); last < limit && f.blocks[last] == present; {
		last++
	}
	return int64(first) * blockSize, min(int64(last)*blockSize, f.size), nil
}

// horizon is where the read-ahead of a read ends. It reaches as far forward as
// the fetched blocks reach back, so a scan speeds up and a seek wastes nothing.
func (f *Filler) horizon(first, last int) int {
	behind := 0
	for behind < min(first, maxReadAhead) && f.blocks[first-behind-1] != absent {
		behind++
	}
	horizon := last + behind - 1
	if behind >= maxRequest { // or each step of a scan would ask for one block more
		horizon -= horizon % maxRequest
	}
	return min(horizon, len(f.blocks))
}

// request starts to fetch the absent blocks of a range, and reports whether the cache has room for all.
func (f *Filler) request(first, last int) bool {
	for block := first; block < last; {
		start := block
		for block < min(last, start+maxRequest) && f.blocks[block] == absent && int64(f.claimed)*blockSize < f.cache.limit {
			f.blocks[block] = coming
			block, f.claimed = block+1, f.claimed+1
		}
		switch end := block; {
		case end > start:
			f.fetches.Go(func() { f.fetch(start, end) })
		case f.blocks[block] == absent:
			return false
		default:
			block++
		}
	}
	return true
}

// fetch settles each block of a range as present, or as absent again.
func (f *Filler) fetch(first, last int) {
	next, complete := first, false
	err := f.download(first, last, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.blocks[next] = present
		next, f.arrived = next+1, f.arrived+1
		complete = f.arrived == len(f.blocks)
		f.changed.Broadcast()
	})
	if err != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		clear(f.blocks[next:last])
		f.claimed, f.fault = f.claimed-(last-next), err
		f.changed.Broadcast()
	} else if complete && f.file.Sync() == nil { // a whole copy is trusted by its name
		_ = os.Rename(f.path, f.wholePath) // it may have been evicted
	}
}

func (f *Filler) download(first, last int, arrived func()) error {
	offset, end := int64(first)*blockSize, min(int64(last)*blockSize, f.size)
	done, err := f.cache.reserve(end - offset)
	if err != nil {
		return err
	}
	defer done()
	body, err := f.cache.store.Read(f.ctx, f.key, offset, end-offset)
	if err != nil {
		return err
	}
	defer body.Close()
	buffer := make([]byte, blockSize)
	for block := first; block < last; block, offset = block+1, offset+blockSize {
		data := buffer[:min(blockSize, end-offset)]
		if _, err := io.ReadFull(body, data); err != nil {
			return err
		}
		if err := f.list.verify(block, data); err != nil {
			return err
		}
		// This process pays for the pages, and the job finds them warm.
		if _, err := f.file.WriteAt(data, offset); err != nil {
			return err
		}
		arrived()
	}
	return nil
}

// Close stops the read-ahead. What was fetched stays for later readers. No Fill may be in progress.
func (f *Filler) Close() {
	f.stop()
	f.fetches.Wait()
	f.file.Close()
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	f.users--
}
