package engine

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// hashAggregation folds groups in a hash table. Once that is full, the rows of
// other groups go to partitions in scratch, which are folded the same way later.
// So a group is never split, and its rows are folded in input order.
type hashAggregation struct {
	session *Session
	folder  *folder
	// inputs are the hash key, the keys from firstKey on, and the folder's inputs from firstArg on.
	inputs             []*Expr
	firstKey, firstArg int
	// out has the keys, the first position, the size and the aggregates.
	out  *tableBuilder
	keys int

	rows, groups, sizeSum int64
	spilled               bool
	// Of the partition being replayed, if any, so many blocks have been read.
	blocks, blocksRead int
}

func newHashAggregation(keys []*Expr, aggregates []*Aggregate, out *tableBuilder) *hashAggregation {
	h := &hashAggregation{session: keys[0].session, folder: newFolder(aggregates), out: out, keys: len(keys), inputs: keys}
	if len(keys) > 1 {
		h.inputs, h.firstKey = append([]*Expr{OneKey(keys)}, keys...), 1
	}
	h.inputs, h.firstArg = slices.Concat(h.inputs, h.folder.inputs), len(h.inputs)
	return h
}

// foldFunc takes a batch. Positions is nil when the rows come straight from the input.
type foldFunc func(columns []column.Vector, positions []int64)

func (h *hashAggregation) foldRows(input *Rows) error {
	return h.run(h.session.operatorBudget(), func(fold foldFunc) error {
		return input.Scan(h.inputs, func(batch *column.Batch) error {
			fold(batch.Columns, nil)
			h.rows += int64(batch.Len)
			return nil
		})
	})
}

// run folds the batches that feed yields, and then whatever overflowed.
func (h *hashAggregation) run(budget int, feed func(foldFunc) error) error {
	partitions, err := h.foldLevel(budget, feed)
	// No scan runs during a replay, so its table can have the memory of the scans' batches.
	budget = h.session.operatorBudget() + int(batchBudget(h.session.config))*h.session.config.Threads
	for i := 0; i < len(partitions) && err == nil; i++ {
		if blocks := partitions[i].blocks; len(blocks) > 0 {
			partitions[i].blocks, h.spilled = nil, true
			err = h.run(budget, func(fold foldFunc) error { return h.replay(blocks, fold) })
		}
	}
	return err
}

func (h *hashAggregation) replay(blocks []extent, fold foldFunc) error {
	region := h.session.arena.Region()
	defer region.Release()
	types := append(typesOf(h.inputs), column.Int64)
	var batch column.Batch
	h.blocks, h.blocksRead = len(blocks), 0
	return h.session.readAhead(blocks, func(block []byte) {
		h.blocksRead++
		region.Reset()
		columns := decodeRecords(&batch, region, block, types).Columns
		fold(columns[:len(h.inputs)], columns[len(h.inputs)].Ints)
	})
}

// level is one table's worth of a hashAggregation.
type level struct {
	*hashAggregation
	budget     int
	table      *hashTable
	region     *arena.Region
	partitions []run
	writers    []*recordWriter
	part       []column.Vector
}

func (h *hashAggregation) foldLevel(budget int, feed func(foldFunc) error) (partitions []run, err error) {
	defer arena.Recover(&err)
	l := &level{hashAggregation: h, budget: budget, region: h.session.arena.Region()}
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

const maxPartitions = 32

func (l *level) partitionBudget() int { return l.session.operatorBudget() / 3 * 2 }

// lookupRows is how many rows are looked up at a time, so that their keys stay in the nearest cache.
const lookupRows = 1024

func (l *level) fold(columns []column.Vector, positions []int64) {
	if l.table == nil {
		// Not sooner: the input may first have run operators that need this memory.
		budget := l.budget - l.partitionBudget()
		text := longTextPerRow(&columns[0])
		capacity := tableCapacity(budget/8*7, l.folder.size+text)
		l.table = newHashTable(l.session.arena, capacity, l.folder.size, budget/8+capacity*text)
	}
	if l.part == nil {
		l.part = make([]column.Vector, len(columns)+1)
	}
	part := l.part
	for start, n := 0, columns[0].Len(); start < n; start += lookupRows {
		end := min(start+lookupRows, n)
		l.region.Reset()
		for i := range columns {
			part[i] = columns[i].Slice(start, end)
		}
		position := func(row int) int64 { return l.rows + int64(start+row) }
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
			l.out.columns[i].AppendFrom(&columns[l.firstKey+i], row)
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
	l.folder.update(placement{t.states(), offsets, t.text}, columns[l.firstArg:])
}

// divert writes the rows without an entry to partitions, and leaves the others in columns.
func (l *level) divert(columns []column.Vector, packed []packedKey, offsets []uint32, position func(int) int64) []uint32 {
	if l.writers == nil {
		partitions := maxPartitions
		if l.blocksRead > 0 {
			// What has been read filled one table. Fewer partitions have larger blocks.
			partitions = min(l.blocks*5/4/l.blocksRead+1, partitions)
		}
		l.partitions = make([]run, partitions)
		blockBytes := max(min(l.partitionBudget()/partitions, maxChunkBytes/2)&^(minChunkBytes-1), minChunkBytes)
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
	for i := l.firstArg; i < len(columns)-1; i++ {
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
	l.groups += int64(t.count)
	for i := range t.count {
		size := t.entry(t.offsetOf(i)).rows
		l.out.columns[l.keys+1].appendWord(uint64(size), false)
		l.sizeSum += size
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

// longTextPerRow is the mean room that keys take outside their entries.
func longTextPerRow(keys *column.Vector) int {
	total := 0
	for _, span := range keys.Spans {
		if size := int(span.End - span.Start); size > maxShortKey {
			total += size + 4 // for alignment
		}
	}
	return total / max(len(keys.Spans), 1)
}
