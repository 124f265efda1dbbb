package parquet

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Table is some fields of a file, as a column.Source. None is of kind Other.
// A null float is math.NaN(), whose bits are not those of any NaN that writers produce.
type Table struct {
	File   *File
	Input  io.ReaderAt
	Fields []*Field
	Window mem.Bytes
	// Scratch takes the decoded values of columns whose pages do not fit together.
	Scratch column.Scratch
	Account Account
}

// Account sums the scans that read every row.
type Account struct {
	Passes, Rows int64
	// Cells and ChunkBytes are what the footer promised, and PageValues and PageBytes what the pages held.
	Cells, PageValues     int64
	ChunkBytes, PageBytes int64
}

// Type implements column.Source.
func (t *Table) Type(i int) column.Type { return t.Fields[i].Type() }

// Proven implements column.Source. The types are facts.
func (*Table) Proven([]int) bool { return true }

// Count implements column.Counted.
func (t *Table) Count() int64 { return t.File.Rows }

// scan makes a piece of each batch. The threads share one cursor for each column
// and take it in turn, so one decodes a column while another decodes the next.
type scan struct {
	table     *Table
	arena     *arena.Arena
	batchRows int64
	lanes     []lane
	readers   []*reader
	held      atomic.Int64 // by the cursors
	rows      atomic.Int64

	mu      sync.Mutex
	changed sync.Cond
	spinner column.Spinner
	// failed is the earliest piece that failed. No later one has its turn.
	failed atomic.Int64
}

// lane is a cursor, and the piece whose turn it is.
type lane struct {
	cursor
	staging
	turn atomic.Int64
}

// Scan implements column.Source.
func (t *Table) Scan(request column.ScanRequest) (column.Scan, error) {
	return t.ScanFrom(t.Input, request), nil
}

// ScanFrom is Scan through another reader of the same file.
func (t *Table) ScanFrom(input io.ReaderAt, request column.ScanRequest) column.Scan {
	s := &scan{table: t, arena: request.Arena, lanes: make([]lane, len(request.Columns))}
	s.changed.L = &s.mu
	s.failed.Store(1 << 62)
	var text int64 // in a row, at a guess
	for i, index := range request.Columns {
		f := t.Fields[index]
		s.lanes[i].cursor = cursor{field: f, group: -1}
		if f.Type() == column.String {
			text += f.bytesPerValue()
		}
	}
	s.batchRows = max(1, min(int64(request.MaxRows), int64(t.Window)/2/max(text, 1)))
	for range min(int64(request.Threads), t.File.Rows/(4*s.batchRows)+1) {
		s.readers = append(s.readers, &reader{scan: s, loader: newLoader(input, s.arena), spare: s.arena.Region()})
	}
	return s
}

func (f *Field) bytesPerValue() (most int64) {
	for _, c := range f.chunks {
		most = max(most, min(c.inflated/max(c.values, 1), 1<<30))
	}
	return most
}

func (s *scan) Readers() []column.Reader {
	readers := make([]column.Reader, len(s.readers))
	for i, r := range s.readers {
		readers[i] = r
	}
	return readers
}

func (s *scan) Close(complete bool) error {
	for _, r := range s.readers {
		r.loader.close()
		r.spare.Release()
	}
	for i := range s.lanes {
		s.lanes[i].release(s.arena)
	}
	if !complete {
		return nil
	}
	a := &s.table.Account
	a.Passes, a.Rows = a.Passes+1, a.Rows+s.rows.Load()
	for i := range s.lanes {
		c := &s.lanes[i].cursor
		a.PageValues, a.PageBytes = a.PageValues+c.pageValues, a.PageBytes+c.pageBytes
		for _, chunk := range c.field.chunks {
			a.Cells, a.ChunkBytes = a.Cells+chunk.values, a.ChunkBytes+chunk.size
		}
	}
	return nil
}

// rowsIn is the length of a piece, and not positive past the end.
func (s *scan) rowsIn(piece int64) int {
	return int(min(s.batchRows, s.table.File.Rows-piece*s.batchRows))
}

var errEarlier = errors.New("an earlier piece failed")

// await blocks until a lane is a piece's.
func (s *scan) await(l *lane, piece int64) {
	waiting := func() bool { return l.turn.Load() != piece && s.failed.Load() > piece }
	if s.spinner.While(waiting) {
		s.mu.Lock()
		for waiting() {
			s.changed.Wait()
		}
		s.mu.Unlock()
	}
	if l.turn.Load() != piece {
		arena.Must(errEarlier)
	}
}

func (s *scan) announce(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.changed.Broadcast()
}

type reader struct {
	scan    *scan
	loader  *loader
	spare   *arena.Region
	piece   int64
	vectors []column.Vector
}

func (r *reader) Load(n int) (bool, error) {
	r.piece = int64(n)
	return r.scan.rowsIn(r.piece) > 0, nil
}

func (r *reader) Next(region *arena.Region) (batch column.Batch, more bool, err error) {
	s := r.scan
	defer arena.Recover(&err)
	r.vectors = r.vectors[:0]
	defer func() {
		if len(r.vectors) < len(s.lanes) {
			s.announce(func() { s.failed.Store(min(s.failed.Load(), r.piece)) })
		}
	}()
	for i := range s.lanes {
		l := &s.lanes[i]
		s.await(l, r.piece)
		r.vectors = append(r.vectors, r.read(l, region))
		s.announce(func() { l.turn.Add(1) })
	}
	s.rows.Add(int64(s.rowsIn(r.piece)))
	return column.Batch{Len: s.rowsIn(r.piece), Columns: r.vectors}, false, nil
}

func (r *reader) read(l *lane, region *arena.Region) column.Vector {
	s := r.scan
	if len(l.staged) > 0 {
		return l.unstage(s.table.Scratch, region, l.field.Type(), s.rowsIn(r.piece))
	}
	before := l.held()
	if l.released {
		l.resume(r.loader, r.spare, int(s.batchRows))
		l.released = false
	}
	v := l.read(r.loader, region, s.rowsIn(r.piece))
	if s.held.Add(int64(l.held()-before)) > int64(resident(s.table.Window)) && len(s.lanes) > 1 && s.table.Scratch != nil {
		s.held.Add(-int64(l.held()))
		r.stage(l)
	}
	return v
}
