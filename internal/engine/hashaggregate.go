package engine

import (
	"math"
	"slices"
	"sync"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// hashAggregation folds groups in a hash table. Once that is full, the rows of other groups
// go to partitions in scratch, which all threads then fold the same way, each its own.
// So a group is never split, and its rows are folded in input order.
type hashAggregation struct {
	session *Session
	// folder has the aggregates that were asked for, and then the first value of each float key.
	folder     *folder
	aggregates int
	// inputs are the hash key and the folder's inputs.
	inputs []*Expr
	// keyTypes has the type of each key, if they are stored. The hash key encodes them if there are several.
	keyTypes []column.Type

	mu sync.Mutex
	// out has the keys, the first position, the size and the aggregates.
	out             *tableBuilder
	groups, sizeSum int64
	spilled         bool
	// waiting has the partitions that no thread has begun.
	waiting []*run
}

func newHashAggregation(keys []*Expr, keyTypes []column.Type, aggregates []*Aggregate, out *tableBuilder) *hashAggregation {
	h := &hashAggregation{session: keys[0].session, aggregates: len(aggregates), keyTypes: keyTypes, out: out}
	for i, typ := range keyTypes {
		if typ == column.Float64 {
			aggregates = append(slices.Clip(aggregates), firstFloat(keys[i]))
		}
	}
	h.folder = newFolder(aggregates)
	h.inputs = append([]*Expr{OneKey(keys)}, h.folder.inputs...)
	return h
}

// firstFloat is a key as its group's first row has it, since a hash key drops the sign of zero.
func firstFloat(key *Expr) *Aggregate {
	// A state is 0 until then, because it holds the complement, and a NaN with every bit set is NaN all the same.
	return NewAggregate("first float", column.Float64, func(states States[uint64], args []column.Vector) {
		for row, x := range args[0].Floats {
			if s := states.At(row); *s == 0 {
				*s = ^math.Float64bits(x)
			}
		}
	}, func(s *uint64, w *column.Writer) { w.Float(math.Float64frombits(^*s)) }, key)
}

func (h *hashAggregation) foldRows(input *Rows) error {
	if err := h.foldInput(input); err != nil || len(h.waiting) == 0 {
		return err
	}
	h.spilled = true
	budget, restore := h.session.idleBudget()
	defer restore()
	if h.textStates() > 0 {
		budget /= 2 // the text may go on growing in a full table
	}
	threads := min(h.session.config.Threads, len(h.waiting))
	return inParallel(threads, func() error { return h.foldPartitions(budget / threads) }, h.abandon)
}

// takeTallies stands in for foldRows where the groups were counted as their key was stored.
func (h *hashAggregation) takeTallies(words *dictionary) {
	for _, t := range words.tallies {
		for i, value := range []column.Scalar{words.word(t.code), column.OfInt(t.first), column.OfInt(t.count)} {
			h.out.columns[i].Append(value)
		}
		h.groups, h.sizeSum = h.groups+1, h.sizeSum+t.count
	}
}

// minPartitions is how many partitions the input gets even where their blocks are small.
const minPartitions, maxPartitions = 32, 128

// amplePartitions is the memory past which the partitions of the input take no more than its table.
const amplePartitions = 2 << 20

func (h *hashAggregation) foldInput(input *Rows) (err error) {
	defer arena.Recover(&err)
	budget := h.session.operatorBudget()
	// Every row of a group that the table lacks goes through scratch, so it gets what the partitions can spare.
	l := h.newLevel(budget, min(budget/3*2, max(budget/2, amplePartitions)))
	defer l.release()
	l.partitionsWanted = func() int { return min(max(l.partitionBudget/goodBlockBytes, minPartitions), maxPartitions) }
	var position int64
	err = input.Scan(append(slices.Clip(h.inputs), packedKeys(h.inputs[0])), func(batch *column.Batch) error {
		l.fold(batch.Columns[:len(h.inputs)], arena.View[packedKey](batch.Columns[len(h.inputs)].Bytes), nil, position)
		position += int64(batch.Len)
		return nil
	})
	if err == nil {
		l.finish()
	}
	return err
}

// replayDepth is how many blocks of a partition are in memory at once.
const replayDepth = 4

// foldPartitions is one thread's share of the partitions, those that it adds among them.
func (h *hashAggregation) foldPartitions(budget int) (err error) {
	defer arena.Recover(&err)
	reader, region := h.session.newRunReader(replayDepth), h.session.arena.Region()
	defer reader.release()
	defer region.Release()
	l := h.newLevel(max(budget-replayDepth*fetchCost(maxBlockBytes)-h.partBytes(), budget/2), budget/12)
	defer l.release()
	l.partitionsWanted = func() int {
		// What has been read filled one table. Fewer partitions have larger blocks.
		return min(reader.rest.blocks*5/4/reader.taken+1, minPartitions)
	}
	types := append(typesOf(h.inputs), column.Int64)
	var batch column.Batch
	for h.openNext(reader) {
		for block := reader.nextBlock(); block != nil; block = reader.nextBlock() {
			for at := 0; at < len(block); {
				region.Reset()
				at = decodeSegments(&batch, region, block, at, types, l.segmentRows())
				l.fold(batch.Columns[:len(h.inputs)], pack(region, &batch.Columns[0]), batch.Columns[len(h.inputs)].Ints, 0)
			}
		}
		// The next partition is read while this one's groups are stored.
		h.openNext(reader)
		l.finish()
	}
	return nil
}

// openNext starts reader on a waiting partition, unless it has blocks left, and reports whether it has any now.
func (h *hashAggregation) openNext(reader *runReader) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if last := len(h.waiting) - 1; last >= 0 && reader.taken == reader.rest.blocks {
		reader.open(h.waiting[last])
		h.waiting = h.waiting[:last]
	}
	return reader.taken < reader.rest.blocks
}

// abandon leaves the other threads nothing more to begin.
func (h *hashAggregation) abandon() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting = nil
}

// textStates counts the aggregates whose states hold text.
func (h *hashAggregation) textStates() (n int) {
	for _, aggregate := range h.folder.aggregates {
		n += int(asByte(aggregate.typ == column.String))
	}
	return n
}

// partBytes is about the memory of the rows that are folded or stored at a time.
func (h *hashAggregation) partBytes() int {
	return min(max(h.session.operatorBudget()/8, 32<<10), 256<<10)
}
