package engine

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"sort"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// hashTable maps keys to zeroed states, up to a capacity. Once it is full it
// takes no new key, ever. It fails by arena.Must.
type hashTable struct {
	arena      *arena.Arena
	textBudget int
	block      []byte
	// slots hold the offset of an entry in block with its tag, or 0. They grow in place at its start.
	slots      []uint32
	seed       [2]uint64
	firstEntry int
	entrySize  int
	count      int
	capacity   int
	full       bool
	// text holds long keys and whatever text the states keep.
	text *arena.Region
}

// tableEntry is followed by the state.
type tableEntry struct {
	key  packedKey
	long *byte
	rows int64
}

const (
	tableEntrySize = int(unsafe.Sizeof(tableEntry{}))
	initialSlots   = 256
	// maxTableBytes keeps offsets within 32 bits.
	maxTableBytes = 1 << 31
)

// newHashTable returns a table for up to capacity keys.
func newHashTable(a *arena.Arena, capacity, stateSize, textBudget int) *hashTable {
	t := &hashTable{arena: a, capacity: capacity, textBudget: textBudget, entrySize: tableEntrySize + stateSize, text: a.Region()}
	// Each table has its own hash, so keys that one sent to a partition spread out in the next.
	t.seed = [2]uint64{rand.Uint64(), rand.Uint64()}
	t.firstEntry = slotsFor(capacity) * 4
	block, err := a.Alloc(tableBytes(capacity, stateSize))
	arena.Must(err)
	t.block = block
	t.resize(initialSlots)
	return t
}

func slotsFor(capacity int) int { return max(1<<bits.Len(uint(capacity*3/2)), initialSlots) }

func tableBytes(capacity, stateSize int) int {
	return slotsFor(capacity)*4 + (capacity+1)*(tableEntrySize+stateSize)
}

// tableCapacity is the most keys whose table fits in budget, and at least one.
func tableCapacity(budget, stateSize int) int {
	budget = min(budget, maxTableBytes)
	return max(sort.Search(budget, func(n int) bool { return tableBytes(n+1, stateSize) > budget }), 1)
}

func (t *hashTable) release() {
	t.arena.Free(t.block)
	t.block = nil
	t.text.Release()
}

func (t *hashTable) hash(key packedKey) uint64 { return key.hash(t.seed[0], t.seed[1]) }

func (k packedKey) hash(lowSeed, highSeed uint64) uint64 {
	high, low := bits.Mul64(k.low^lowSeed, k.high^highSeed)
	high, low = bits.Mul64(high^low, 0x9E3779B97F4A7C15)
	return high ^ low
}

// tagBits of a slot are free because entries are aligned. They hold more of the
// hash, which spares most searches a look at the entries of other keys.
const tagBits = 7

func tagOf(hash uint64) uint32 { return uint32(hash>>32) & tagBits }

func (t *hashTable) entry(offset uint32) *tableEntry {
	return (*tableEntry)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(t.block)), offset))
}

func (t *hashTable) offsetOf(index int) uint32 { return uint32(t.firstEntry + index*t.entrySize) }

// states is the base that, added to an entry's offset, gives its state.
func (t *hashTable) states() unsafe.Pointer { return unsafe.Pointer(&t.block[tableEntrySize]) }

func (t *hashTable) resize(slots int) {
	t.slots = arena.View[uint32](t.block)[:slots]
	clear(t.slots)
	for i := range t.count {
		offset := t.offsetOf(i)
		hash := t.hash(t.entry(offset).key)
		slot := hash & uint64(slots-1)
		for t.slots[slot] != 0 {
			slot = (slot + 1) & uint64(slots-1)
		}
		t.slots[slot] = offset | tagOf(hash)
	}
}

// keysOf returns the keys of n entries from the first on, as values of a type. A float has no negative zero.
func (t *hashTable) keysOf(r *arena.Region, typ column.Type, first, n int) column.Vector {
	w := column.NewWriter(r, typ, n)
	for i := range n {
		switch e := t.entry(t.offsetOf(first + i)); {
		case e.key.high == packedMissing:
			w.Null()
		case typ != column.String:
			writeWord(&w, typ, e.key.low)
		case e.key.isLong():
			w.Text(unsafe.Slice(e.long, e.key.high-packedLong))
		default:
			var short [16]byte
			binary.LittleEndian.PutUint64(short[:], e.key.low)
			binary.LittleEndian.PutUint64(short[8:], e.key.high)
			w.Text(short[:short[15]])
		}
	}
	return w.Vector()
}

// find sets offsets[row] to the entry of each key. For a key that is not there
// it calls absent, with the slot where the key belongs.
func (t *hashTable) find(offsets []uint32, packed []packedKey, keys *column.Vector, absent func(row int, slot uint64) uint32) {
	var rest [256]uint8
	for first := 0; first < len(packed); first += len(rest) {
		block := packed[first:min(first+len(rest), len(packed))]
		for _, i := range rest[:t.findAtHome(offsets[first:], block, &rest)] {
			row := first + int(i)
			offset, slot := t.search(block[i], keys, row)
			if offset == 0 {
				offset = absent(row, slot)
			}
			offsets[row] = offset
		}
	}
}

// findAtHome finds the short keys that are in the first slot where they could be, and lists the others in rest.
// It has no branch that depends on the data, so the processor overlaps its cache misses.
func (t *hashTable) findAtHome(offsets []uint32, packed []packedKey, rest *[256]uint8) (others int) {
	slots, mask, seed, base := unsafe.Pointer(&t.slots[0]), uint64(len(t.slots)-1), t.seed, unsafe.Pointer(&t.block[0])
	offsets = offsets[:len(packed)]
	for i, key := range packed {
		offset := *(*uint32)(unsafe.Add(slots, key.hash(seed[0], seed[1])&mask*4)) &^ tagBits
		found := (*packedKey)(unsafe.Add(base, offset))
		differs := (found.low ^ key.low) | (found.high ^ key.high) | uint64(asByte(offset == 0)|asByte(key.isLong()))
		offsets[i], rest[uint8(others)] = offset, uint8(i)
		others += int(asByte(differs != 0))
	}
	return others
}

// wordMemo has, for each place in the text of a vector of few words, what was found for the string that starts there.
type wordMemo []struct{ afterEnd, offset uint32 }

// newWordMemo has one more entry for a string at the very end, and a last for missing ones.
func newWordMemo(r *arena.Region, keys *column.Vector) wordMemo {
	return arena.Zeroed[struct{ afterEnd, offset uint32 }](r, len(keys.Bytes)+2)
}

// findWords is find for a vector of few words, each of which it searches for once.
func (t *hashTable) findWords(offsets []uint32, keys *column.Vector, memo wordMemo, absent func(key packedKey, row int, slot uint64) uint32) {
	nulls, missing := keys.Nulls, column.Span{Start: uint32(len(memo) - 1)}
	for row, span := range keys.Spans {
		if nulls != nil && nulls[row] {
			span = missing
		}
		known := &memo[span.Start]
		if known.afterEnd != span.End+1 {
			key := packedKey{high: packedMissing}
			if span != missing {
				key = packText(keys.Bytes, span)
			}
			offset, slot := t.search(key, keys, row)
			if offset == 0 {
				offset = absent(key, row, slot)
			}
			known.afterEnd, known.offset = span.End+1, offset
		}
		offsets[row] = known.offset
	}
}

// search returns the entry of a row's key, or else 0 and the slot where the key belongs.
func (t *hashTable) search(key packedKey, keys *column.Vector, row int) (offset uint32, slot uint64) {
	hash, mask := t.hash(key), uint64(len(t.slots)-1)
	for slot = hash & mask; t.slots[slot] != 0; slot = (slot + 1) & mask {
		if offset = t.slots[slot] ^ tagOf(hash); offset&tagBits != 0 {
			continue
		}
		if e := t.entry(offset); e.key == key && (!key.isLong() || e.holds(keys.Text(row))) {
			return offset, slot
		}
	}
	return 0, slot
}

func (e *tableEntry) holds(text []byte) bool {
	return bytes.Equal(unsafe.Slice(e.long, len(text)), text)
}

// insert adds the key of a row at the slot that find gave, or returns 0 if the table is full.
func (t *hashTable) insert(slot uint64, key packedKey, keys *column.Vector, row int) uint32 {
	if t.full = t.full || t.count == t.capacity || (t.count > 0 && t.text.Size() > t.textBudget); t.full {
		return 0
	}
	offset := t.offsetOf(t.count)
	clear(t.block[offset:][:t.entrySize])
	e := t.entry(offset)
	if e.key = key; key.isLong() {
		e.long = unsafe.SliceData(append(t.text.Bytes(len(keys.Text(row)))[:0], keys.Text(row)...))
	}
	t.slots[slot] = offset | tagOf(t.hash(key))
	// In a sparse table most keys are at home, and while it is small that costs nothing.
	t.count++
	if crowded := t.count*4 > len(t.slots) || len(t.slots) < 16<<10 && t.count*16 > len(t.slots); crowded && len(t.slots)*4 < t.firstEntry {
		t.resize(len(t.slots) * 2)
	}
	return offset
}
