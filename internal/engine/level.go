package engine

import (
	"math/bits"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// level is one thread's table in a hashAggregation, with the partitions for what does not fit it.
// The state of an entry is the position of the group's first row, and then the folder's. It fails by arena.Must.
type level struct {
	*hashAggregation
	folder                       *folder
	tableBudget, partitionBudget int
	partitionsWanted             func() int

	table *hashTable
	// slots is how many the last table came to have.
	slots int
	// sieve has a bit set for each key of a full table. It spares most absent keys a search.
	sieve      []uint64
	partitions *partitioner
	// region lasts for a part, and words for a batch.
	region, words *arena.Region
	part          []column.Vector
	writer        column.Writer
}

const (
	positionSize = 8
	// assumedStateText is the room planned for each string that a group's state holds.
	assumedStateText = 32
)

// newLevel returns a level of so much memory, some of which is for partitions.
func (h *hashAggregation) newLevel(budget, forPartitions int) *level {
	return &level{
		hashAggregation: h, folder: h.folder.forThread(), region: h.session.arena.Region(), words: h.session.arena.Region(),
		part:        make([]column.Vector, len(h.inputs)+1),
		tableBudget: max(budget-forPartitions-h.partBytes(), budget/4), partitionBudget: forPartitions,
	}
}

func (l *level) release() {
	l.releaseTable()
	l.region.Release()
	l.words.Release()
}

func (l *level) releaseTable() {
	if l.table != nil {
		l.slots = len(l.table.slots)
		l.table.release()
	}
	if l.partitions != nil {
		l.partitions.release()
	}
	l.session.arena.Free(arena.Raw(l.sieve))
	l.table, l.partitions, l.sieve = nil, nil, nil
}

// lookupRows is how many rows are looked up at a time, so that their keys stay in the nearest cache.
const lookupRows = 1024

// partRows is how many rows are dealt out to partitions at a time. Each column is gathered and packed.
func (l *level) partRows() int { return max(l.partBytes()/(13+14*len(l.part)), 16) }

func (l *level) segmentRows() int { return min(l.partRows()/2, lookupRows/2) }

// fold takes a batch of the inputs, with its packed keys unless those are few words. Its rows
// have the given positions or, without any, those from first on.
func (l *level) fold(columns []column.Vector, packed []packedKey, positions []int64, first int64) {
	if l.table == nil {
		// Not sooner: the input may first have run operators that need this memory.
		text, size := longTextPerRow(&columns[0])+assumedStateText*l.textStates(), positionSize+l.folder.size
		capacity := tableCapacity(l.tableBudget/32*29, size+text)
		l.table = newHashTable(l.session.arena, capacity, size, max(l.tableBudget/16+capacity*text, arena.RegionBlock))
		l.table.resize(min(max(l.slots, initialSlots), slotsFor(capacity)))
	}
	var memo wordMemo
	if packed == nil {
		l.words.Reset()
		memo = newWordMemo(l.words, &columns[0])
	}
	for start, end, n := 0, 0, columns[0].Len(); start < n; start = end {
		if end = min(start+l.partRows(), n); !l.table.full {
			end = min(end, start+lookupRows)
		}
		l.region.Reset()
		for i := range columns {
			l.part[i] = columns[i].Slice(start, end)
		}
		at := rowPositions{first: first + int64(start)}
		if positions != nil {
			at.listed = positions[start:end]
		}
		if memo != nil {
			l.foldPart(nil, memo, at)
		} else {
			l.foldPart(packed[start:end], nil, at)
		}
	}
}

// rowPositions are those listed, or else consecutive.
type rowPositions struct {
	listed []int64
	first  int64
}

func (p rowPositions) of(row int) int64 {
	if p.listed != nil {
		return p.listed[row]
	}
	return p.first + int64(row)
}

func (l *level) foldPart(packed []packedKey, memo wordMemo, positions rowPositions) {
	t, key := l.table, &l.part[0]
	offsets := arena.Make[uint32](l.region, key.Len())
	insert := func(packed packedKey, row int, slot uint64) uint32 {
		offset := t.insert(slot, packed, key, row)
		if offset != 0 {
			*(*int64)(unsafe.Add(t.states(), offset)) = positions.of(row)
		}
		return offset
	}
	if !t.full && memo != nil {
		t.findWords(offsets, key, memo, insert)
	} else if !t.full {
		t.find(offsets, packed, key, func(row int, slot uint64) uint32 { return insert(packed[row], row, slot) })
	}
	if t.full {
		if memo != nil {
			packed = pack(l.region, key)
		}
		offsets = l.divert(packed, offsets, positions)
	}
	for _, offset := range offsets {
		t.entry(offset).rows++
	}
	l.folder.update(placement{unsafe.Add(t.states(), positionSize), offsets, t.text, false}, l.part[1:])
}

// divert deals the rows that a full table lacks out to partitions. It leaves the others in l.part, and returns their entries.
func (l *level) divert(packed []packedKey, offsets []uint32, positions rowPositions) []uint32 {
	if l.partitions == nil {
		l.partitions = l.session.newPartitioner(l.partitionsWanted(), l.partitionBudget, l.segmentRows())
		l.fillSieve()
	}
	partitions := l.region.Bytes(len(packed))
	staying := l.findPresent(packed, partitions, offsets)
	if len(staying) == len(packed) {
		return offsets
	}
	leaving, all := arena.Make[int32](l.region, len(packed)+1), column.Make(l.region, column.Int64, len(packed))
	n := 0
	for row, offset := range offsets {
		leaving[n], all.Ints[row] = int32(row), positions.of(row)
		n += int(asByte(offset == 0))
	}
	l.part[len(l.part)-1] = all
	l.partitions.add(l.region, l.part, leaving[:n], partitions)
	for i, row := range staying {
		offsets[i] = offsets[row]
	}
	for i := 1; i < len(l.part)-1; i++ {
		l.part[i] = l.part[i].Gather(l.region, staying)
	}
	return offsets[:len(staying)]
}

func (l *level) fillSieve() {
	t := l.table
	memory, err := l.session.arena.Alloc(1 << bits.Len(uint(t.count)) * 2) // 16 to 32 bits a key
	arena.Must(err)
	l.sieve = arena.View[uint64](memory[:cap(memory)])
	clear(l.sieve)
	for i := range t.count {
		word, bit := l.inSieve(t.hash(t.entry(t.offsetOf(i)).key))
		*word |= 1 << bit
	}
}

func (l *level) inSieve(hash uint64) (word *uint64, bit uint64) {
	return &l.sieve[hash>>6&uint64(len(l.sieve)-1)], hash & 63
}

// findPresent fills partitions with that of each key, and offsets with
// its entry or 0. It returns the rows that have one.
func (l *level) findPresent(packed []packedKey, partitions []uint8, offsets []uint32) []int32 {
	t, rows, n := l.table, arena.Make[int32](l.region, len(packed)+1), 0
	count := uint64(len(l.partitions.runs))
	for row, key := range packed {
		hash := t.hash(key)
		partitions[row], rows[n] = uint8(hash>>40*count>>24), int32(row)
		word, bit := l.inSieve(hash)
		n += int(*word >> bit & 1)
	}
	clear(offsets)
	rows = rows[:n]
	candidates, found, keys := arena.Make[packedKey](l.region, n), arena.Make[uint32](l.region, n), l.part[0].Gather(l.region, rows)
	for i, row := range rows {
		candidates[i] = packed[row]
	}
	t.find(found, candidates, &keys, func(int, uint64) uint32 { return 0 })
	n = 0
	for i, row := range rows {
		offsets[row], rows[n] = found[i], row
		n += int(asByte(found[i] != 0))
	}
	return rows[:n]
}

// finish stores the table's groups and hands on its partitions. The level can then fold other groups.
func (l *level) finish() {
	if l.table == nil {
		return
	}
	var partitions []*run
	if l.partitions != nil {
		partitions = l.partitions.finish()
	}
	t := l.table
	atOnce := min(max(l.partBytes()/(24*len(l.out.columns)+4*t.text.Size()/max(t.count, 1)), 1), lookupRows)
	batch := column.Batch{}
	for first := 0; first < t.count; first += atOnce {
		l.region.Reset()
		l.results(&batch, first, min(atOnce, t.count-first))
		l.store(&batch)
	}
	l.releaseTable()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, partitions...)
}

// results fills batch with the columns of n groups from the first on.
func (l *level) results(batch *column.Batch, first, n int) {
	t := l.table
	result := func(i int) column.Vector {
		aggregate := l.folder.aggregates[i]
		l.writer = column.NewWriter(l.region, aggregate.typ, n)
		states := unsafe.Add(t.states(), positionSize+l.folder.starts[i])
		for group := first; group < first+n; group++ {
			aggregate.result(unsafe.Add(states, t.offsetOf(group)), &l.writer)
		}
		return l.writer.Vector()
	}
	batch.Len, batch.Columns = n, batch.Columns[:0]
	var keys column.Vector
	if len(l.keyTypes) > 0 {
		keys = t.keysOf(l.region, l.inputs[0].typ, first, n)
	}
	floatKey := l.aggregates
	for _, typ := range l.keyTypes {
		key := keys
		if len(l.keyTypes) > 1 {
			key = decodeKey(l.region, &keys, typ)
		}
		if typ == column.Float64 {
			key = result(floatKey)
			floatKey++
		}
		batch.Columns = append(batch.Columns, key)
	}
	positions, sizes := column.Make(l.region, column.Int64, n), column.Make(l.region, column.Int64, n)
	for i := range n {
		offset := t.offsetOf(first + i)
		positions.Ints[i], sizes.Ints[i] = *(*int64)(unsafe.Add(t.states(), offset)), t.entry(offset).rows
	}
	batch.Columns = append(batch.Columns, positions, sizes)
	for i := range l.aggregates {
		batch.Columns = append(batch.Columns, result(i))
	}
}

func (l *level) store(batch *column.Batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.groups += int64(batch.Len)
	for _, size := range batch.Columns[len(l.keyTypes)+1].Ints {
		l.sizeSum += size
	}
	arena.Must(l.out.append(batch))
}

// longTextPerRow is about the mean room that keys take outside their entries.
func longTextPerRow(keys *column.Vector) int {
	total := 0
	for _, span := range keys.Spans {
		if size := int(span.End - span.Start); size > maxShortKey {
			total += size + 4 // for alignment
		}
	}
	// Rounded, so that one table after another has the same size and the same pages.
	return (total/max(len(keys.Spans), 1) + 15) &^ 15
}
