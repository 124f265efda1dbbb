package engine

import (
	"math/bits"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/job"
)

// hashAggregation folds groups in a hash table. Once that is full, the rows of
// other groups go to partitions in scratch, which are folded the same way later.
// So a group is never split, and its rows are folded in input order.
type hashAggregation struct {
	session *Session
	keys    int
	folder  *folder
	// spilledTypes are those of the hash key, the keys, the folder's inputs and the position.
	spilledTypes []column.Type
	// out has the keys, the first position, the size and the aggregates.
	out     *tableBuilder
	witness job.GroupWitness
}

// foldFunc takes a batch. Positions is nil when the rows come straight from the input.
type foldFunc func(columns []column.Vector, positions []int64)

// run folds the batches that feed yields, and then whatever overflowed.
func (h *hashAggregation) run(feed func(foldFunc) error) error {
	partitions, err := h.foldLevel(feed)
	for i := 0; i < len(partitions) && err == nil; i++ {
		if blocks := partitions[i].blocks; len(blocks) > 0 {
			partitions[i].blocks = nil
			err = h.run(func(fold foldFunc) error { return h.replay(blocks, fold) })
		}
	}
	return err
}

func (h *hashAggregation) replay(blocks []extent, fold foldFunc) (err error) {
	reader := &runReader{session: h.session, blocks: blocks}
	defer reader.release()
	region := h.session.arena.Region()
	defer region.Release()
	for block := reader.nextBlock(); block != nil; block = reader.nextBlock() {
		region.Reset()
		columns := decodeRecords(region, block, h.spilledTypes).Columns
		fold(columns[:len(columns)-1], columns[len(columns)-1].Ints)
	}
	return nil
}

// level is one table's worth of a hashAggregation.
type level struct {
	*hashAggregation
	table      *hashTable
	region     *arena.Region
	partitions []run
	writers    []*recordWriter
}

func (h *hashAggregation) foldLevel(feed func(foldFunc) error) (partitions []run, err error) {
	defer arena.Recover(&err)
	l := &level{hashAggregation: h, region: h.session.arena.Region()}
	defer l.release()
	if err := feed(l.fold); err != nil {
		return nil, err
	}
	for _, writer := range l.writers {
		writer.flush()
	}
	l.emit()
	return l.partitions, nil
}

func (l *level) release() {
	if l.table != nil {
		l.table.release()
	}
	l.region.Release()
	for _, writer := range l.writers {
		writer.release()
	}
}

// foldRows is how many rows are looked up at a time, so that their keys stay in the nearest cache.
const foldRows = 1024

func (l *level) fold(columns []column.Vector, positions []int64) {
	if l.table == nil {
		// Not sooner: the input may first have run operators that need this memory.
		budget := l.session.operatorBudget()
		l.table = newHashTable(l.session.arena, tableCapacity(budget/2, l.folder.size), l.folder.size, budget/6)
	}
	part := make([]column.Vector, len(columns)+1)
	for start, n := 0, columns[0].Len(); start < n; start += foldRows {
		end := min(start+foldRows, n)
		l.region.Reset()
		for i := range columns {
			part[i] = columns[i].Slice(start, end)
		}
		position := func(row int) int64 { return l.witness.Rows + int64(start+row) }
		if positions != nil {
			position = func(row int) int64 { return positions[start+row] }
		}
		l.foldPart(part, position)
	}
}

// foldPart takes the columns of a few rows, and a spare vector.
func (l *level) foldPart(columns []column.Vector, position func(row int) int64) {
	t, key := l.table, &columns[0]
	packed := pack(l.region, key)
	offsets := arena.Make[uint32](l.region, len(packed))
	overflowed := false
	t.find(offsets, packed, key, func(row int, slot uint64) uint32 {
		offset := t.insert(slot, packed[row], key, row)
		if offset == 0 {
			overflowed = true
			return 0
		}
		for i := range l.keys {
			l.out.columns[i].AppendFrom(&columns[1+i], row)
		}
		l.out.columns[l.keys].appendWord(uint64(position(row)), false)
		return offset
	})
	if overflowed {
		offsets = l.divert(columns, packed, offsets, position)
	}
	for _, offset := range offsets {
		t.entry(offset).rows++
	}
	l.folder.update(placement{t.states(), offsets, t.text}, columns[1+l.keys:])
}

// divert writes the rows without an entry to partitions, and leaves the others in columns.
func (l *level) divert(columns []column.Vector, packed []packedKey, offsets []uint32, position func(int) int64) []uint32 {
	if l.writers == nil {
		const partitions = 32
		l.partitions = make([]run, partitions)
		blockBytes := max(l.session.operatorBudget()/3/partitions&^(minChunkBytes-1), minChunkBytes)
		for i := range l.partitions {
			l.writers = append(l.writers, l.session.runWriter(&l.partitions[i], blockBytes))
		}
	}
	positions := &columns[len(columns)-1]
	*positions = column.Make(l.region, column.Int64, len(offsets))
	staying := arena.Make[int32](l.region, len(offsets))[:0]
	for row, offset := range offsets {
		if offset != 0 {
			offsets[len(staying)] = offset
			staying = append(staying, int32(row))
			continue
		}
		positions.Ints[row] = position(row)
		partition, _ := bits.Mul64(l.table.hash(packed[row]), uint64(len(l.writers)))
		l.writers[partition].next(recordSize(nil, columns, row)).put(nil, columns, row)
	}
	for i := 1 + l.keys; i < len(columns)-1; i++ {
		columns[i] = columns[i].Gather(l.region, staying)
	}
	return offsets[:len(staying)]
}

// emit appends the sizes and aggregates of the table's groups, whose keys are already out.
func (l *level) emit() {
	t := l.table
	if t == nil {
		return
	}
	l.witness.Groups += int64(t.count)
	for i := range t.count {
		size := t.entry(t.offsetOf(i)).rows
		l.out.columns[l.keys+1].appendWord(uint64(size), false)
		l.witness.SizeSum += size
	}
	const groupsAtOnce = 256
	for i, aggregate := range l.folder.aggregates {
		for start := 0; start < t.count; start += groupsAtOnce {
			l.region.Reset()
			w := column.NewWriter(l.region, aggregate.typ, groupsAtOnce)
			for group := start; group < min(start+groupsAtOnce, t.count); group++ {
				aggregate.result(unsafe.Add(t.states(), int(t.offsetOf(group))+l.folder.starts[i]), &w)
			}
			v := w.Vector()
			l.out.columns[l.keys+2+i].AppendVector(&v)
		}
	}
}
