package csv

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// scan is a pass that decodes some columns, and checks the guesses about them.
type scan struct {
	table *Table
	pass  *pass
	// columns are those asked for, and then those that are only checked.
	columns []int
	asked   int
	maxRows int
	// tally is nil if there is nothing to prove.
	tally *tally
}

// Scan implements column.Source.
func (t *Table) Scan(request column.ScanRequest) (column.Scan, error) {
	s := &scan{table: t, columns: slices.Clone(request.Columns), asked: len(request.Columns), maxRows: request.MaxRows}
	for _, i := range request.Columns {
		if err := t.unsupported(i); err != nil {
			return nil, err
		}
	}
	// A declared type that does not fit is an error even in a column that is not used.
	for i, c := range t.Columns {
		if c.Declared != Unknown && c.Declared != Text && !t.Proven([]int{i}) && !slices.Contains(request.Columns, i) {
			s.columns = append(s.columns, i)
		}
	}
	if !t.Proven(s.columns) {
		s.tally = newTally(len(s.columns), t.Layout.ChunkRows)
	}
	piece, alone := t.pieceSize(request.MaxRows)
	if alone {
		request.Threads = 1
	}
	var err error
	if s.pass, err = t.newPass(request.Arena, request.Threads, piece); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *scan) Readers() []column.Reader {
	readers := make([]column.Reader, len(s.pass.cursors))
	for i, c := range s.pass.cursors {
		readers[i] = &reader{scan: s, cursor: c, vectors: make([]column.Vector, len(s.columns))}
	}
	return readers
}

func (s *scan) Close(complete bool) error {
	s.pass.close()
	if !complete || s.tally == nil {
		return nil
	}
	t := s.table
	for k, v := range s.tally.finish() {
		c := &t.Columns[s.columns[k]]
		if c.Declared == Unknown && (v.kind() != t.schema.Kinds[s.columns[k]] || v.byChunk()) || c.Declared != Unknown && c.checkDeclared(&v) != nil {
			return ErrWrongGuess
		}
	}
	t.prove(s.pass, s.columns)
	return nil
}

// prove records that a whole pass found these columns to fit their kinds.
func (t *Table) prove(p *pass, columns []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	account := p.account(t.Layout.Start)
	t.account = &account
	for _, i := range columns {
		t.proven[i] = true
	}
}

// reader is one thread of a scan.
type reader struct {
	scan    *scan
	cursor  *cursor
	vectors []column.Vector
	// found has the evidence for each column, in each chunk that a batch touches.
	found []evidence
}

func (r *reader) Load(n int) (bool, error) {
	ok, err := r.cursor.load(n)
	if err == nil {
		err = r.cursor.invalid
	}
	return ok && err == nil, err
}

func (r *reader) Next(region *arena.Region) (column.Batch, bool, error) {
	s, t := r.scan, r.scan.table
	rows, more, err := r.cursor.take(s.maxRows)
	if err != nil {
		return column.Batch{}, false, err
	}
	n := rows.rows()
	d := decoder{
		table: t, region: region, guarded: s.tally != nil,
		parser: parser{Numbers: t.Numbers, rows: &rows},
	}
	r.found = r.found[:0]
	for range d.runs() {
		r.found = append(r.found, make([]evidence, len(s.columns))...)
	}
	for k, i := range s.columns {
		note := func(run int, e evidence) { r.found[run*len(s.columns)+k] = e }
		if r.vectors[k], err = d.decode(i, note); err != nil {
			return column.Batch{}, false, err
		}
	}
	if s.tally != nil {
		for run := range d.runs() {
			s.tally.add(rows.first+int64(run.from), run.to-run.from, r.found[run.number*len(s.columns):][:len(s.columns)])
		}
	}
	return column.Batch{Len: n, Columns: r.vectors[:s.asked]}, more, nil
}
