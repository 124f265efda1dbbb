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
	column.Source
	file *file
	// fail raises, stops or restarts for an error from a scan.
	fail func(t *vm.Thread, err error)
}

// fault is an error from a scan. Only the VM's own goroutine acts on it.
type fault struct {
	error
	source *guarded
}

// Throw implements vm.Thrower.
func (f fault) Throw(t *vm.Thread) { f.source.fail(t, f.error) }

// fail starts the program again under a guessed schema, because the read itself
// should have raised or given other types.
func (r *read) fail(t *vm.Thread, err error) {
	_, tooLong := errors.AsType[*csv.WindowError](err)
	_, exhausted := errors.AsType[*arena.Exhausted](err)
	if !r.schema.Exact && !tooLong && !exhausted {
		r.doubt(t)
	}
	r.throw(t, err)
}

func (g *guarded) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fault{err, g}
}

func (g *guarded) Scan(request column.ScanRequest) (column.Scan, error) {
	if err := g.file.acquire(); err != nil {
		return nil, err
	}
	scan, err := g.Source.Scan(request)
	if err != nil {
		g.file.release()
		return nil, g.wrap(err)
	}
	return guardedScan{scan, g}, nil
}

type guardedScan struct {
	column.Scan
	source *guarded
}

func (s guardedScan) Close(complete bool) error {
	defer s.source.file.release()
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
