package engine

import (
	"errors"
	"maps"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Limits on the rows in a batch. Larger batches would fall out of the CPU's cache.
const (
	minBatchRows = 16
	maxBatchRows = 16 << 10
)

// ErrStop, returned by a sink, ends a scan early and without error.
var ErrStop = errors.New("scan stopped")

// pass is a compiled pipeline at work.
type pass struct {
	*pipeline
	outputs []int
	sink    func(*column.Batch) error
	// inputs has the slot of each vector that the source yields.
	inputs []int
	// Source columns that are stored on the way, with their slots.
	keeping     []*Expr
	keepingFrom []int
	keeper      *tableBuilder
	// satisfied is the first stage of a slice that has all its rows, if the pass ended for that reason.
	satisfied int
}

func (p *pipeline) run(exprs []*Expr, sink func(*column.Batch) error) (err error) {
	defer arena.Recover(&err)
	defer p.session.allowOverlap()()
	defer p.release()
	p.compileStages()
	run := &pass{pipeline: p, sink: sink}
	for _, e := range exprs {
		run.outputs = append(run.outputs, p.compile(e, len(p.stages)-1))
	}
	scan, err := run.open()
	if run.keeper != nil {
		defer run.keeper.discard()
	}
	if err != nil {
		return err
	}
	complete := false
	defer func() {
		if closeErr := scan.Close(complete); err == nil {
			err = closeErr
		}
		if err == nil {
			run.finish(complete)
		}
	}()
	err = run.read(scan)
	if complete = err == nil; errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

func (p *pipeline) release() {
	for _, release := range p.releases {
		release()
	}
}

func (p *pass) read(scan column.Scan) (err error) {
	defer arena.Recover(&err)
	if kept, ok := scan.(*keptScan); ok {
		p.startFeeds(kept.start, kept.stop)
	} else {
		p.startFeeds(0, End)
	}
	return p.readPieces(scan.Readers())
}

func (p *pass) open() (column.Scan, error) {
	if !p.fromSource {
		return p.openKept(), nil
	}
	rows := p.stages[0].rows
	if !p.mayStopEarly() {
		// Whatever is parsed now needs no pass of its own to be proven.
		for _, index := range rows.source.unproven() {
			p.compile(rows.source.columns[index], 0)
		}
	}
	if !p.proving && !slices.ContainsFunc(p.stages, func(s *stage) bool { return s.rows.bounds != nil }) {
		p.keeping = slices.DeleteFunc(rows.source.worthKeeping(rows), func(e *Expr) bool { return slices.Contains(p.sunk, e) })
		for _, e := range p.keeping {
			p.keepingFrom = append(p.keepingFrom, p.compile(e, 0))
		}
		p.keeper = p.session.newTableBuilder(typesOf(p.keeping))
	}
	columns := slices.Sorted(maps.Keys(p.decoded))
	for _, index := range columns {
		p.inputs = append(p.inputs, p.decoded[index])
	}
	return rows.source.Scan(column.ScanRequest{Columns: columns, Threads: p.session.config.Threads, MaxRows: p.batchRows(), Arena: p.session.arena})
}

func (p *pipeline) batchRows() int {
	return min(max(int(batchBudget(p.session.config))/max(p.rowBytes, 1), minBatchRows), maxBatchRows)
}

// stopsAt returns how many rows the stage before a slice must yield, or End if all.
func (s *stage) stopsAt() int64 {
	if s.rows.bounds == nil {
		return End
	}
	if n, counted := s.rows.parent.KnownCount(); counted && s.rows.bounds.stop >= n {
		return End
	}
	return s.rows.bounds.stop
}

func (p *pipeline) mayStopEarly() bool {
	return slices.ContainsFunc(p.stages[1:], func(s *stage) bool { return s.stop != End })
}

// prepare does the work on a batch that needs no earlier batch.
func (p *pass) prepare(f *frame, reader column.Reader) (more bool, err error) {
	defer arena.Recover(&err)
	f.region.Reset()
	batch, more, err := reader.Next(f.region)
	if err != nil {
		return false, err
	}
	f.stages[0].rows = batch.Len
	if kept, ok := reader.(*keptReader); ok {
		f.stages[0].position = kept.position
	}
	for i, slot := range p.inputs {
		if batch.Len == 0 {
			f.vectors[slot] = column.Vector{Type: p.slots[slot].typ}
		} else {
			f.vectors[slot] = batch.Columns[i]
		}
	}
	for _, step := range p.parallel {
		step(f)
	}
	if p.anyOrder != nil && len(p.ordered) == 0 {
		p.anyOrder(f.thread, f.collect(len(p.stages)-1, p.outputs))
	}
	return more, nil
}

// fold finishes a batch, after all earlier ones.
func (p *pass) fold(f *frame) (err error) {
	defer arena.Recover(&err)
	for i, s := range p.stages {
		if !p.knowsPosition(i) {
			f.stages[i].position = s.seen
		}
	}
	for _, step := range p.ordered {
		step(f)
	}
	for i, s := range p.stages {
		s.seen += int64(f.stages[i].rows)
		s.dropped += int64(f.stages[i].dropped)
	}
	// Keeping only spares a later pass, so a lack of scratch must not fail this one.
	if len(p.keeping) > 0 && p.keeper.append(f.collect(0, p.keepingFrom)) != nil {
		p.keeping = nil
		p.keeper.discard()
	}
	if batch := f.collect(len(p.stages)-1, p.outputs); batch.Len > 0 && p.anyOrder == nil {
		if err := p.sink(batch); err != nil {
			return err
		}
	} else if batch.Len > 0 && len(p.ordered) > 0 {
		p.anyOrder(f.thread, batch)
	}
	for i := len(p.stages) - 1; i > 0; i-- {
		if before := f.stages[i-1]; before.position+int64(before.rows) >= p.stages[i].stop {
			p.satisfied = i
			return ErrStop
		}
	}
	return p.session.ctx.Err()
}

func (f *frame) collect(stage int, slots []int) *column.Batch {
	f.batch.Len, f.batch.Columns = f.stages[stage].rows, f.batch.Columns[:0]
	for _, slot := range slots {
		f.batch.Columns = append(f.batch.Columns, f.vectors[slot])
	}
	return &f.batch
}

// finish records what a pass has learned.
func (p *pass) finish(complete bool) {
	for i, s := range p.stages {
		if s.rows.count == unknownCount && (complete || (p.satisfied > 0 && i >= p.satisfied)) {
			s.rows.count = s.seen
		}
		if i > 0 && s.rows.mask != nil {
			p.session.witnessFilter(job.FilterWitness{Read: p.stages[i-1].seen, Kept: s.seen, Dropped: s.dropped})
		}
	}
	if !complete || !p.fromSource {
		return
	}
	rows := p.stages[0].rows
	rows.source.passes++
	if len(p.keeping) > 0 {
		_ = p.keeper.keep(rows, p.keeping) // what is not kept is read again
	}
}

// keptScan cuts the rows of a stage with kept columns into pieces of one batch.
type keptScan struct {
	start, stop int64
	batchRows   int64
	threads     int
}

func (p *pass) openKept() column.Scan {
	scan := &keptScan{stop: p.stages[0].rows.count, batchRows: int64(p.batchRows())}
	if len(p.stages) > 1 && p.stages[1].rows.bounds != nil {
		b := p.stages[1].rows.bounds
		scan.start, scan.stop = min(b.start, scan.stop), min(b.stop, scan.stop)
	}
	scan.threads = int(min(int64(p.session.config.Threads), (scan.stop-scan.start)/(4*scan.batchRows)+1))
	return scan
}

func (s *keptScan) Readers() []column.Reader {
	readers := make([]column.Reader, s.threads)
	for i := range readers {
		readers[i] = &keptReader{scan: s}
	}
	return readers
}

func (*keptScan) Close(bool) error { return nil }

type keptReader struct {
	scan     *keptScan
	position int64
}

func (r *keptReader) Load(n int) (bool, error) {
	r.position = r.scan.start + int64(n)*r.scan.batchRows
	return r.position < r.scan.stop, nil
}

func (r *keptReader) Next(*arena.Region) (column.Batch, bool, error) {
	return column.Batch{Len: int(min(r.scan.batchRows, r.scan.stop-r.position))}, false, nil
}
