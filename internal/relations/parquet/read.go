package parquet

import (
	"errors"
	"io"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/parquet"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Read is an open file, as lazy columns.
type Read struct {
	*parquet.File
	Rows *engine.Rows
	// Columns has one for each of Fields, with real nulls in all types but floats.
	// Computing that of a field of kind Other abstains.
	Columns []*engine.Expr

	source *source
}

// Open starts a read by the named call, such as "polars.scan_parquet". It raises
// FileNotFoundError as open() does, and abstains on a damaged file.
func Open(t *vm.Thread, call, path string) *Read {
	files.MustBeFile(t, path)
	input := files.Input{Inputs: t.Inputs(), Path: files.Clean(t, path)}
	s := &source{path: path, input: input}
	witness := t.Witness(t.FindScan(call, input.Path, nil))
	file, err := parquet.Open(input, int64(files.Size(t, path)))
	t.Check(s.explain(err))

	s.Table = parquet.Table{File: file, Input: input, Window: t.Program().Config.Window, Scratch: t.Engine()}
	for i := range file.Fields {
		if f := &file.Fields[i]; f.Kind != parquet.Other {
			s.Fields = append(s.Fields, f)
		}
	}
	rows, scanned := t.Engine().Source(s, len(s.Fields), nil)
	r := &Read{File: file, Rows: rows, source: s}
	for i := range file.Fields {
		if f := &file.Fields[i]; f.Kind == parquet.Other {
			r.Columns = append(r.Columns, pandas.RefusedColumn(t, rows, r.Refusal(f, f.Why)).Expr)
		} else {
			r.Columns, scanned = append(r.Columns, scanned[0]), scanned[1:]
		}
	}
	t.Defer(func() { testify(witness, s.Account) })
	return r
}

// Refusal is the reason to abstain on a field that is, say, "nested".
func (r *Read) Refusal(f *parquet.Field, why string) error {
	return relations.Unsupported("leave it out with columns=", "column %q of %s is %s, which is not supported", f.Name, r.source.path, why)
}

// source is a table whose errors mean something to the VM.
type source struct {
	parquet.Table
	path  string
	input files.Input
	// noNaN makes a scan fail on a NaN that is not a null.
	noNaN bool
}

func (s *source) explain(err error) error {
	e, ok := errors.AsType[*parquet.Error](err)
	switch {
	case ok && e.Unsupported:
		return relations.Unsupported("save it again with pyarrow's defaults", "%s is not supported: %v", s.path, err)
	case ok, errors.Is(err, parquet.ErrMagic):
		return relations.Unsupported("check that the file is Parquet, and complete", "%s is damaged: %v", s.path, err)
	}
	return err
}

// Scan keeps the file open, since it makes two reads for every page.
func (s *source) Scan(request column.ScanRequest) (column.Scan, error) {
	file, err := s.input.Inputs.Open(s.input.Path)
	if err != nil {
		return nil, err
	}
	return scan{s.ScanFrom(file.(io.ReaderAt), request), s, file}, nil
}

type scan struct {
	column.Scan
	source *source
	file   io.Closer
}

func (s scan) Close(complete bool) error { return errors.Join(s.Scan.Close(complete), s.file.Close()) }

func (s scan) Readers() []column.Reader {
	readers := s.Scan.Readers()
	for i, inner := range readers {
		readers[i] = reader{inner, s.source}
	}
	return readers
}

type reader struct {
	column.Reader
	source *source
}

func (r reader) Next(region *arena.Region) (column.Batch, bool, error) {
	batch, more, err := r.Reader.Next(region)
	if err == nil && r.source.noNaN {
		err = refuseNaN(r.source.path, &batch)
	}
	return batch, more, r.source.explain(err)
}
