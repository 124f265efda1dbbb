// Package chunked reads n-dimensional arrays that are stored in chunks, as
// Zarr and HDF5 store them. It gives any strided box of an array in C order,
// or reduces one chunk by chunk on all threads, in memory that does not grow
// with the array. A chunk that decodes to other than its declared size is an error.
package chunked

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Limits on what a header may declare, far above real use.
const (
	MaxRank       = 32
	maxItems      = 1 << 44
	MaxChunkBytes = 1 << 31
)

// Error is damage in a store, or a feature of its format that is not read.
type Error struct{ Cause string }

func (e *Error) Error() string { return e.Cause }

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }

// Kind is a family of item types. The numeric ones have numpy's letters.
type Kind byte

// The kinds of item.
const (
	Bool  Kind = 'b'
	Int   Kind = 'i'
	Uint  Kind = 'u'
	Float Kind = 'f'
	// Text items have a fixed size, and Array.Text finds their strings.
	Text Kind = 'S'
	// Varying items are spans into the text that follows them in the chunk.
	Varying Kind = 'T'
)

// Item is the type of an array's items.
type Item struct {
	Kind Kind
	Size int
	// BigEndian tells how they are stored. Decoded chunks are little-endian.
	BigEndian bool
}

// IsNumber reports whether the item is a bool, an integer or a float of a size that is read.
func (i Item) IsNumber() bool {
	switch i.Kind {
	case Bool:
		return i.Size == 1
	case Int, Uint:
		return i.Size == 1 || i.Size == 2 || i.Size == 4 || i.Size == 8
	}
	return i.Kind == Float && (i.Size == 4 || i.Size == 8)
}

// Physical is the type in which the engine holds such items.
func (i Item) Physical() column.Type {
	switch i.Kind {
	case Bool:
		return column.Bool
	case Int, Uint:
		return column.Int64
	case Float:
		return column.Float64
	}
	return column.String
}

// TextReader returns the string of item i of a decoded chunk, valid until the next call.
type TextReader func(chunk []byte, i int) ([]byte, error)

// Array is a stored array. One of no dimensions has the shape [1].
type Array struct {
	Name         string
	Shape, Chunk []int64
	Item         Item
	// Contiguous says that the chunks are only the reader's way to cut up one run of bytes.
	Contiguous bool
	// Blosc says that it is among the codecs, and so that decoding takes a third buffer.
	Blosc bool
	// Fill is a decoded chunk of one item, which stands for all of an absent chunk.
	Fill []byte
	// Load decodes the chunk at an index of the grid into w, or returns nil if it
	// is absent. It gives every item of the chunk, in C order.
	Load func(w *Workspace, index []int64) ([]byte, error)
	// Expect, if set, hears the indexes of the chunks that will be loaded next.
	Expect func(indexes [][]int64)
	// Text returns a reader for one goroutine. It is set unless the items are numbers.
	Text func(r *arena.Region) TextReader
}

// Validate checks what a header declared, so that no size overflows.
func (a *Array) Validate() error {
	if len(a.Shape) != len(a.Chunk) || len(a.Shape) == 0 || len(a.Shape) > MaxRank {
		return Errorf("%s has the shape %v and chunks of %v", a.Name, a.Shape, a.Chunk)
	}
	items, bytes := 1.0, float64(a.Item.Size)
	for axis, length := range a.Shape {
		if length < 0 || a.Chunk[axis] < 1 {
			return Errorf("%s has the shape %v and chunks of %v", a.Name, a.Shape, a.Chunk)
		}
		items, bytes = items*float64(max(length, 1)), bytes*float64(a.Chunk[axis])
	}
	switch {
	case items > maxItems:
		return Errorf("%s declares the shape %v, and the limit is %d items", a.Name, a.Shape, int64(maxItems))
	case bytes > MaxChunkBytes || a.Item.Size < 1:
		return Errorf("%s declares chunks of %.0f bytes, and the limit is %v", a.Name, bytes, mem.Bytes(MaxChunkBytes))
	}
	return nil
}

// Product multiplies the lengths of a shape.
func Product(shape []int64) int64 {
	n := int64(1)
	for _, length := range shape {
		n *= length
	}
	return n
}

// Strides returns how many items apart neighbours along each axis lie, in C order.
func Strides(shape []int64) []int64 {
	strides := make([]int64, len(shape))
	for axis := range shape {
		strides[axis] = Product(shape[axis+1:])
	}
	return strides
}

// Grid counts the chunks along each axis.
func Grid(shape, chunk []int64) []int64 {
	grid := slices.Clone(shape)
	for axis := range grid {
		grid[axis] = (grid[axis] + chunk[axis] - 1) / chunk[axis]
	}
	return grid
}

// ChunkBytes is the size of a decoded chunk, without the text of varying items.
func (a *Array) ChunkBytes() int { return int(Product(a.Chunk)) * a.Item.Size }

// assumedText is the room planned for a varying item. Longer text takes it from the state capacity.
const assumedText = 56

// Room is the size of the buffers in which a chunk is decoded. No codec expands its input by more.
func (a *Array) Room() int {
	n := a.ChunkBytes()
	if a.Item.Kind == Varying {
		n += int(Product(a.Chunk)) * assumedText
	}
	return n + n/16 + 4096
}

// Needs is what reading some arrays takes. The zero value stands for none.
type Needs struct {
	// Room is the largest Room, and Decoded what all chunks would take in the cache.
	Room    mem.Bytes `json:"room_bytes"`
	Decoded mem.Bytes `json:"decoded_bytes"`
	// Heap is the most that one thread holds on the heap to find a chunk.
	Heap mem.Bytes `json:"heap_bytes,omitempty"`
	// Block is the largest block of Blosc, and Singles says that an array holds float32.
	Block   mem.Bytes `json:"block_bytes,omitempty"`
	Singles bool      `json:"singles,omitempty"`
}

// Add takes in one more array.
func (n *Needs) Add(a *Array) {
	n.Room = max(n.Room, mem.Bytes(a.Room()))
	n.Decoded = mem.Sum(n.Decoded, arena.Cost(mem.Bytes(a.Room())).Times(Product(Grid(a.Shape, a.Chunk))))
	n.Singles = n.Singles || a.Item.Kind == Float && a.Item.Size == 4
	if a.Blosc {
		n.Block = max(n.Block, mem.Bytes(min(a.Room(), usualBlock)))
	}
}

// cacheWindows is the size of the cache of decoded chunks, in windows.
const cacheWindows = 36

// Cache is the capacity of the cache.
func (n Needs) Cache(window mem.Bytes) mem.Bytes { return min(n.Decoded, window.Times(cacheWindows)) }

// Workspaces is the arena memory of a pool besides its cache: the buffers of each thread.
func (n Needs) Workspaces(threads int) mem.Bytes {
	each := arena.Cost(n.Room).Times(2)
	if n.Block > 0 {
		each = mem.Sum(each, arena.Cost(n.Block))
	}
	return each.Times(int64(threads))
}

// decoderHeap covers the tables and buffers of one thread's decompressors.
const decoderHeap = 384 * mem.KiB

// Buffers is the heap memory of a pool.
func (n Needs) Buffers(threads int) mem.Bytes {
	return mem.Sum(decoderHeap, n.Heap).Times(int64(threads))
}
