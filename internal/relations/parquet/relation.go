// Package parquet is the relation for Parquet files. It gives pandas its
// read_parquet, and any dialect the lazy columns of a file, by Open. Types come
// from the footer, so a read touches only the pages of the columns that are used.
package parquet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/formats/parquet"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
)

const readParquet = "pandas.read_parquet"

// Relation implements relations.Relation.
type Relation struct{}

// Name implements relations.Relation.
func (Relation) Name() string { return "parquet" }

// Recognise implements relations.Relation. A scan has no options: arguments
// only choose among the columns and rows that its bound already covers.
func (Relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if !slices.Contains([]string{readParquet, "polars.read_parquet", "polars.scan_parquet", "polars.read_parquet_schema"}, call.Name) {
		return nil, false, nil
	}
	if call.Opened != nil {
		return nil, true, relations.Unsupported("pass the path itself", "%s() of an open file is not supported", call.Name)
	}
	return nil, true, checkEngine(call.Args["engine"])
}

// facts are what the checker learns from the footer and a few page headers.
type facts struct {
	// Readable is false for a file that is absent or has no valid footer.
	Readable bool          `json:"readable"`
	Size     int64         `json:"size"`
	Rows     int64         `json:"rows"`
	Columns  []string      `json:"columns,omitempty"`
	Footer   mem.Bytes     `json:"footer"`
	Pages    parquet.Needs `json:"pages"`
}

// Facts implements relations.Relation.
func (Relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	info, err := fs.Stat(inputs, claim.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return json.Marshal(facts{})
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, relations.Unsupported("read each file, and concatenate them", "%q is a directory, and partitioned datasets are not supported", claim.Path)
	}
	f, input := facts{Size: info.Size()}, files.Input{Inputs: inputs, Path: claim.Path}
	file, err := parquet.Open(input, f.Size)
	if _, damaged := errors.AsType[*parquet.Error](err); damaged || errors.Is(err, parquet.ErrMagic) {
		return json.Marshal(f) // the VM reports it, if the program gets that far
	} else if err != nil {
		return nil, err
	}
	f.Readable, f.Rows, f.Footer, f.Pages = true, file.Rows, file.Heap(), file.Measure(input)
	for i := range file.Fields {
		f.Columns = append(f.Columns, file.Fields[i].Name)
	}
	return json.Marshal(f)
}

// Lower implements relations.Relation.
func (r Relation) Lower(claim relations.Claim, encoded json.RawMessage) (relations.Lowered, error) {
	var f facts
	err := json.Unmarshal(encoded, &f)
	lowered := claim.Lower(r.Name(), encoded)
	const largeRows = 250_000
	lowered.Attributes, lowered.Large = f.Columns, f.Rows >= largeRows
	return lowered, err
}

// Bound implements relations.Relation.
func (Relation) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	var f facts
	if err := json.Unmarshal(scan.Facts, &f); err != nil {
		return relations.Footprint{Windows: mem.Unbounded}
	}
	return relations.Footprint{
		Windows: f.Pages.Bound(config.Window, config.Threads),
		Heap:    mem.Sum(f.Footer, f.Pages.Decoder.Times(int64(config.Threads))),
	}
}

// The counts of a witness, each summed over the passes that read every row.
const (
	passCount  = "passes"
	cellCount  = "cells"       // rows times columns, by the footer
	valueCount = "page_values" // by the headers of the pages that were decoded
	chunkBytes = "chunk_bytes"
	pageBytes  = "page_bytes"
)

func testify(w *job.ScanWitness, a parquet.Account) {
	if w.Counts == nil {
		w.Counts = map[string]int64{}
	}
	w.Rows += a.Rows
	w.Counts[passCount] += a.Passes
	w.Counts[cellCount] += a.Cells
	w.Counts[valueCount] += a.PageValues
	w.Counts[chunkBytes] += a.ChunkBytes
	w.Counts[pageBytes] += a.PageBytes
}

// Verify implements relations.Relation.
func (Relation) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	var f facts
	if err := json.Unmarshal(scan.Facts, &f); err != nil {
		return err
	}
	passes, cells := w.Counts[passCount], w.Counts[cellCount]
	switch {
	case !f.Readable && passes != 0:
		return errors.New("rows were read from a file that has no footer")
	case w.Rows != passes*f.Rows:
		return fmt.Errorf("%d passes over %d rows delivered %d", passes, f.Rows, w.Rows)
	case f.Rows > 0 && cells%f.Rows != 0:
		return fmt.Errorf("%d cells are not whole columns of %d rows", cells, f.Rows)
	case w.Counts[valueCount] != cells:
		return fmt.Errorf("the pages held %d values for %d cells", w.Counts[valueCount], cells)
	case w.Counts[pageBytes] > w.Counts[chunkBytes], cells > 0 && w.Counts[pageBytes] <= 0:
		return fmt.Errorf("%d bytes of pages were read from chunks of %d", w.Counts[pageBytes], w.Counts[chunkBytes])
	}
	return nil
}
