package csv

import (
	"errors"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// guarded is a table whose errors mean something to the VM.
type guarded struct {
	*csv.Table
	read *read
}

// fault is an error from a scan. Only the VM's own goroutine acts on it.
type fault struct {
	error
	source *guarded
}

// Throw implements vm.Thrower. Under a guessed schema, the read itself should have
// raised or given other types, so the program starts again.
func (f fault) Throw(t *vm.Thread) {
	_, tooLong := errors.AsType[*csv.WindowError](f.error)
	_, exhausted := errors.AsType[*arena.Exhausted](f.error)
	if !f.source.read.schema.Exact && !tooLong && !exhausted {
		f.source.read.doubt(t)
	}
	f.source.read.throw(t, f.error)
}

func (g *guarded) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fault{err, g}
}

func (g *guarded) Scan(request column.ScanRequest) (column.Scan, error) {
	if err := g.read.file.acquire(); err != nil {
		return nil, err
	}
	scan, err := g.Table.Scan(request)
	if err != nil {
		g.read.file.release()
		return nil, g.wrap(err)
	}
	return guardedScan{scan, g}, nil
}

type guardedScan struct {
	column.Scan
	source *guarded
}

func (s guardedScan) Close(complete bool) error {
	defer s.source.read.file.release()
	return s.source.wrap(s.Scan.Close(complete))
}

func (s guardedScan) Readers() []column.Reader {
	readers := s.Scan.Readers()
	for i, reader := range readers {
		readers[i] = guardedReader{reader, s.source}
	}
	return readers
}

type guardedReader struct {
	column.Reader
	source *guarded
}

func (r guardedReader) Load(n int) (bool, error) {
	ok, err := r.Reader.Load(n)
	return ok, r.source.wrap(err)
}

func (r guardedReader) Next(region *arena.Region) (column.Batch, bool, error) {
	batch, more, err := r.Reader.Next(region)
	return batch, more, r.source.wrap(err)
}
