package chunked

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Scratch takes decoded chunks that would otherwise be decoded again and again.
type Scratch interface {
	Spill(p []byte) (offset int64, err error)
	Unspill(p []byte, offset int64) error
}

// Settings are a pool's resources. Cache is from Needs.Cache.
type Settings struct {
	Arena         *arena.Arena
	Scratch       Scratch
	Threads       int
	Window, Cache mem.Bytes
}

// Pool holds the workspaces and the cache that views share. It is safe for concurrent use.
type Pool struct {
	Settings
	ctx context.Context

	mu     sync.Mutex
	loaded sync.Cond
	idle   []*Workspace
	parts  map[partKey]*part
	// recent holds the parts that nobody is using, the least recently used first.
	recent list.List
	used   mem.Bytes
	// history has the chunks that were decoded for only a part of them.
	history map[chunkKey]history
}

type chunkKey struct {
	array  *Array
	number int64
}

// partKey names the items [from, from+items) of a chunk.
type partKey struct {
	chunkKey
	from, items int
}

// part is an entry of the cache. Its data is nil if the chunk is absent.
type part struct {
	key     partKey
	data    []byte
	err     error
	ready   bool
	users   int
	element *list.Element
}

type history struct {
	decodes int
	spilled bool
	offset  int64
}

const (
	// maxDecodes is how often a chunk is decoded for its parts before it goes to scratch.
	maxDecodes = 3
	// maxParts bounds the heap that the entries of absent chunks take.
	maxParts = 2048
)

// NewPool returns an empty pool, whose work stops once ctx is done.
func NewPool(ctx context.Context, settings Settings) *Pool {
	p := &Pool{Settings: settings, ctx: ctx, parts: map[partKey]*part{}, history: map[chunkKey]history{}}
	p.loaded.L = &p.mu
	return p
}

// Account counts the work on one input. Items delivered must equal items wanted.
type Account struct {
	Wanted, Delivered atomic.Int64
	// Chunks counts the loads, of which Absent found nothing. The rest gave Bytes.
	Chunks, Absent, Bytes atomic.Int64
}

func (p *Pool) borrow() *Workspace {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle) - 1; n >= 0 {
		w := p.idle[n]
		p.idle = p.idle[:n]
		return w
	}
	return NewWorkspace(p.Arena)
}

func (p *Pool) giveBack(w *Workspace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Close frees the workspaces and the files that they hold. The pool stays usable.
func (p *Pool) Close() {
	for _, w := range p.idle {
		w.Close()
	}
}

// decode loads a whole chunk, and names it in any error.
func (v *View) decode(w *Workspace, number int64) ([]byte, error) {
	if err := v.pool.ctx.Err(); err != nil {
		return nil, err
	}
	index := v.indexOf(number)
	v.announce(number)
	data, err := v.Array.Load(w, index)
	if _, ok := errors.AsType[*Error](err); ok {
		return nil, &Error{fmt.Sprintf("chunk %v of %s cannot be read: %v", index, v.Array.Name, err)}
	}
	v.account.Chunks.Add(1)
	v.account.Bytes.Add(int64(len(data)))
	if data == nil {
		v.account.Absent.Add(1)
	}
	return data, err
}

func (v *View) indexOf(number int64) []int64 {
	index := make([]int64, len(v.gridStrides))
	for axis, stride := range v.gridStrides {
		index[axis], number = number/stride, number%stride
	}
	return index
}

// announced is how many chunks the array is told of at a time.
const announced = 32

// announce counts the load of a chunk, and tells the array what comes next while the loads follow the grid.
func (v *View) announce(number int64) {
	loads := v.loads.Add(1)
	if loads%announced != 0 || v.Array.Expect == nil {
		return
	}
	counts := v.chunkCounts()
	chunks, slack := Product(counts), int64(2*v.pool.Threads)
	at := (loads - 1) % chunks // each pass goes over them again
	numberOf := func(i int64) int64 { return v.keyOf(v.segmentsOf(counts, min(max(i, 0), chunks-1))).number }
	if number < numberOf(at-slack) || number > numberOf(at+slack) {
		return
	}
	var indexes [][]int64
	for i := at + 1; i < min(at+1+announced, chunks); i++ {
		indexes = append(indexes, v.indexOf(numberOf(i)))
	}
	v.Array.Expect(indexes)
}

// acquire returns a part, to be released. If another thread is loading it,
// this one meanwhile loads what ahead names, which will be wanted next.
func (v *View) acquire(key partKey, ahead func(steps int) (partKey, bool)) *part {
	p := v.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	wanted := v.use(key)
	for steps := 1; !wanted.ready && steps < p.Threads; steps++ {
		if next, ok := ahead(steps); ok && p.parts[next] == nil {
			p.leave(v.use(next))
			break
		}
	}
	for !wanted.ready {
		p.loaded.Wait()
	}
	return wanted
}

func (p *Pool) release(entry *part) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leave(entry)
}

func (p *Pool) leave(entry *part) {
	if entry.users--; entry.users == 0 {
		entry.element = p.recent.PushBack(entry)
	}
}

// use pins a part, and loads it if nobody has begun to. It is called with the lock held.
func (v *View) use(key partKey) *part {
	p := v.pool
	entry := p.parts[key]
	if entry != nil {
		if entry.users++; entry.users == 1 {
			p.recent.Remove(entry.element)
		}
		return entry
	}
	p.evict(0)
	entry = &part{key: key, users: 1, err: errInterrupted}
	p.parts[key] = entry
	p.mu.Unlock()
	defer func() { // even after a panic, or the other threads would wait for ever
		p.mu.Lock()
		entry.ready = true
		p.loaded.Broadcast()
	}()
	entry.err = v.fill(entry)
	return entry
}

var errInterrupted = errors.New("loading a chunk was interrupted")

func (v *View) fill(entry *part) error {
	p, key, size := v.pool, entry.key, v.Array.Item.Size
	from, to := key.from*size, (key.from+key.items)*size
	whole := to-from == v.Array.ChunkBytes()
	p.mu.Lock()
	past := p.history[key.chunkKey]
	p.mu.Unlock()
	if past.spilled {
		if err := p.allot(entry, to-from); err != nil {
			return err
		}
		return p.Scratch.Unspill(entry.data, past.offset+int64(from))
	}
	w := p.borrow()
	defer p.giveBack(w)
	chunk, err := v.decode(w, key.number)
	if err != nil || chunk == nil {
		return err
	}
	if !whole {
		if past.decodes++; past.decodes >= maxDecodes && v.thin {
			if past.offset, err = p.Scratch.Spill(chunk); err != nil {
				return err
			}
			past.spilled = true
		}
		p.mu.Lock()
		p.history[key.chunkKey] = past
		p.mu.Unlock()
		chunk = chunk[from:to]
	}
	err = p.allot(entry, len(chunk))
	copy(entry.data, chunk)
	return err
}

// allot gives a part its memory, and drops idle parts to stay within the cache.
func (p *Pool) allot(entry *part, size int) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	cost := arena.Cost(mem.Bytes(size))
	p.evict(cost)
	if entry.data, err = p.Arena.Alloc(size); err == nil {
		p.used += cost
	}
	return err
}

func (p *Pool) evict(room mem.Bytes) {
	for p.recent.Len() > 0 && (p.used+room > p.Cache || len(p.parts) > maxParts) {
		old := p.recent.Remove(p.recent.Front()).(*part)
		delete(p.parts, old.key)
		if old.data != nil {
			p.used -= arena.Cost(mem.Bytes(len(old.data)))
			p.Arena.Free(old.data)
		}
	}
}
