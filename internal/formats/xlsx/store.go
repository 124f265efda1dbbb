package xlsx

import (
	"context"
	"encoding/binary"
	"sort"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Store holds what has been read of any number of workbooks, within one bound.
type Store struct {
	Context context.Context
	Arena   *arena.Arena
	Threads int
	// Window sets how much stays in memory.
	Window mem.Bytes
	// Without Scratch and NewOverflow, what does not fit is an error.
	Scratch     column.Scratch
	NewOverflow func() Overflow
	// Reserve, if set, comes before the heap grows with a sheet's merged ranges or shared formulas. It may panic.
	Reserve func(mem.Bytes)
	// Strings is the memory for shared strings. Those that do not fit go to scratch.
	Strings mem.Bytes
	// Budget, if it is not 0, is how much XML may still be inflated.
	Budget int64

	// rows and strings are what is left of the memory for each.
	rows, strings []byte
	// recent holds the spilled blocks that were read last, the latest first.
	recent [4]loaded
	// page is the block of strings that was read last.
	page loaded
	// last is the row that was asked for last.
	last struct {
		sheet  *Sheet
		number int
		row    Row
		// rows is its block.
		rows Block
	}
}

type loaded struct {
	block  *block
	buffer Buffer
	rows   Block
}

const (
	blockSize = 32 << 10
	// maxBlock bounds one row.
	maxBlock = 64 << 20
)

func residentRows(window mem.Bytes) mem.Bytes { return window.Times(4) }

// MostStrings is the most memory for the shared strings of all books.
func MostStrings(window mem.Bytes) mem.Bytes { return window.Times(12) }

// Bound is the arena memory of a store, besides its Strings.
func Bound(window mem.Bytes, threads int) mem.Bytes {
	// Blocks are held by the store, by each thread of a scan, and three by a load.
	blocks := mem.Bytes(2 * blockSize).Times(int64(len(Store{}.recent) + 1 + threads + 3))
	return mem.Sum(residentRows(window), blocks, chunks*chunkSize, 5*64*mem.KiB)
}

func (s *Store) reserve(memory *[]byte, size mem.Bytes) {
	if *memory == nil {
		var err error
		*memory, err = s.Arena.Alloc(int(size))
		arena.Must(err)
	}
}

func (s *Store) growHeap(size int) {
	if s.Reserve != nil {
		s.Reserve(mem.Bytes(size))
	}
}

// Buffer is arena memory that grows as needed. Its owner frees it.
type Buffer struct{ memory []byte }

// grow makes room for size bytes, and keeps the first ones.
func (b *Buffer) grow(a *arena.Arena, size, keep int) {
	if size > len(b.memory) {
		grown, err := a.Alloc(max(2*blockSize, size+size/2))
		arena.Must(err)
		copy(grown, b.memory[:keep])
		a.Free(b.memory)
		b.memory = grown
	}
}

// Free returns the memory.
func (b *Buffer) Free(a *arena.Arena) {
	a.Free(b.memory)
	b.memory = nil
}

// block is where some consecutive rows are.
type block struct {
	resident    []byte
	offset      int64
	size        int32
	count       int32
	first, last int32 // row numbers
}

// Block is some rows: their cells, and then the number and the start of each.
type Block struct{ cells, index []byte }

// Len is the number of rows, of which the file may leave out those that are empty.
func (b Block) Len() int { return len(b.index) / 8 }

// Number is the sheet's number for row i.
func (b Block) Number(i int) int { return int(binary.LittleEndian.Uint32(b.index[8*i:])) }

// Row is the cells of row i.
func (b Block) Row(i int) Row {
	cells := b.cells
	if i+1 < b.Len() {
		cells = cells[:binary.LittleEndian.Uint32(b.index[8*i+12:])]
	}
	return cells[binary.LittleEndian.Uint32(b.index[8*i+4:]):]
}

// Search returns the first row whose number is at least the given one.
func (b Block) Search(number int) int {
	if i := number - b.Number(0); i >= 0 && i < b.Len() && b.Number(i) == number {
		return i
	}
	return sort.Search(b.Len(), func(i int) bool { return b.Number(i) >= number })
}

func (s *Store) load(b *block, into *Buffer) Block {
	data := b.resident
	if data == nil {
		into.grow(s.Arena, int(b.size), 0)
		data = into.memory[:b.size]
		arena.Must(s.Scratch.Unspill(data, b.offset))
	}
	split := len(data) - 8*int(b.count)
	return Block{data[:split], data[split:]}
}

// cached is load for the store's own goroutine. The result lasts until the next call.
func (s *Store) cached(b *block) Block {
	if b.resident != nil {
		return s.load(b, nil)
	}
	i := 0
	for i < len(s.recent)-1 && s.recent[i].block != b {
		i++
	}
	if slot := &s.recent[i]; slot.block != b {
		slot.block = nil
		slot.rows = s.load(b, &slot.buffer)
		slot.block = b
	}
	for ; i > 0; i-- {
		s.recent[i], s.recent[i-1] = s.recent[i-1], s.recent[i]
	}
	return s.recent[0].rows
}

// writer packs rows into blocks.
type writer struct {
	store  *Store
	buffer Buffer
	size   int
	index  []byte
	blocks []block
	cells  int64
	// spills keeps its blocks out of the memory for rows.
	spills bool
}

func (w *writer) startRow(number int) {
	if w.size+len(w.index) >= blockSize {
		w.flush()
	}
	w.index = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(w.index, uint32(number)), uint32(w.size))
}

func (w *writer) add(c *Cell) {
	need := w.size + 32
	if c.Kind >= Text {
		need += len(c.Text)
	}
	if need > len(w.buffer.memory) {
		if need > maxBlock {
			fail("a row is longer than %d bytes", maxBlock)
		}
		w.buffer.grow(w.store.Arena, need, w.size)
	}
	w.size = len(c.pack(w.buffer.memory[:w.size]))
	w.cells++
}

func (w *writer) flush() {
	if len(w.index) == 0 {
		return
	}
	s, rows := w.store, Block{index: w.index}
	w.buffer.grow(s.Arena, w.size+len(w.index), w.size)
	data := append(w.buffer.memory[:w.size], w.index...)
	b := block{size: int32(len(data)), count: int32(rows.Len()), first: int32(rows.Number(0)), last: int32(rows.Number(rows.Len() - 1))}
	switch s.reserve(&s.rows, residentRows(s.Window)); {
	case len(data) <= len(s.rows) && !w.spills:
		b.resident, s.rows = s.rows[:copy(s.rows, data)], s.rows[len(data):]
	case s.Scratch == nil:
		fail("its rows do not fit in memory")
	default:
		var err error
		b.offset, err = s.Scratch.Spill(data)
		arena.Must(err)
	}
	w.blocks, w.size, w.index = append(w.blocks, b), 0, w.index[:0]
}
