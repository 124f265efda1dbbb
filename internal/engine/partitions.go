package engine

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// partitioner deals rows out to runs of segments and keeps their order. It fails by arena.Must.
type partitioner struct {
	runs    []run
	writers []*recordWriter
	// early is, for each writer, the size at which it passes on its first block, or 0 once it has.
	// Writers fill at one pace, and would otherwise all wait for the disk at once.
	early []int
	// segmentRows is the most rows in a segment.
	segmentRows int
	packings    []packing
	strips      []strip
}

// The size of a partition's blocks. Smaller ones are slow to read.
const (
	goodBlockBytes = 48 << 10
	maxBlockBytes  = 64 << 10
)

func (s *Session) newPartitioner(partitions, budget, segmentRows int) *partitioner {
	p := &partitioner{runs: make([]run, partitions), segmentRows: segmentRows}
	blockBytes := max(min(budget/partitions, maxBlockBytes)&^(minChunkBytes-1), minChunkBytes)
	for i := range p.runs {
		p.writers = append(p.writers, s.runWriter(&p.runs[i], blockBytes))
		p.early = append(p.early, blockBytes*(i+1)/partitions)
	}
	return p
}

// byPartition returns rows in the order of their partitions, and where each partition ends there.
// Partitions has a value for each row that rows can name.
func byPartition(r *arena.Region, rows []int32, partitions []uint8, count int) (order, ends []int32) {
	ends, order = arena.Zeroed[int32](r, count+1), arena.Make[int32](r, len(rows))
	for _, row := range rows {
		ends[int(partitions[row])+1]++
	}
	for i := range count {
		ends[i+1] += ends[i]
	}
	for _, row := range rows {
		end := &ends[partitions[row]]
		order[*end] = row
		*end++
	}
	return order, ends[:count]
}

// add takes the given rows of some columns, each to its partition.
func (p *partitioner) add(r *arena.Region, columns []column.Vector, rows []int32, partitions []uint8) {
	order, ends := byPartition(r, rows, partitions, len(p.writers))
	if p.strips == nil {
		p.strips, p.packings = make([]strip, len(columns)), make([]packing, len(columns))
	}
	for i := range columns {
		p.strips[i] = newStrip(r, columns[i].Gather(r, order), &p.packings[i])
	}
	from := 0
	for i := range p.writers {
		p.write(i, from, int(ends[i]))
		from = int(ends[i])
	}
}

func (p *partitioner) write(partition, from, end int) {
	w := p.writers[partition]
	for from < end {
		// Several segments fit a block, so that little of it stays empty.
		to := min(end, from+p.segmentRows)
		size := segmentSize(p.strips, from, to)
		for ; size > w.size/4 && to-from > 1; size = segmentSize(p.strips, from, to) {
			to = from + (to-from)/2
		}
		putSegment(w.next(size), p.strips, from, to)
		from = to
	}
	if early := &p.early[partition]; *early > 0 && w.used >= *early {
		w.flush()
		*early = 0
	}
}

// finish returns the runs that have rows.
func (p *partitioner) finish() (runs []*run) {
	for i, w := range p.writers {
		if w.flush(); p.runs[i].blocks > 0 {
			runs = append(runs, &p.runs[i])
		}
	}
	return runs
}

func (p *partitioner) release() {
	for _, w := range p.writers {
		w.release()
	}
}
