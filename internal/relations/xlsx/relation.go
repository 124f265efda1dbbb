// Package xlsx is the relation for Excel workbooks. It gives programs openpyxl's
// load_workbook, and pandas' read_excel and ExcelFile. A sheet is read when it is
// first used, and nothing in a workbook can be changed.
package xlsx

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	loadWorkbook = "openpyxl.load_workbook"
	readExcel    = "pandas.read_excel"
	excelFile    = "pandas.ExcelFile"
)

// Relation implements relations.Relation.
type Relation struct{}

// Name implements relations.Relation.
func (Relation) Name() string { return "xlsx" }

// Vocabulary implements relations.Relation.
func (Relation) Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: slices.Concat(openpyxlModules(), utilityModules(), pandasModules()),
		Classes: slices.Concat(workbookClasses(), worksheetClasses(), cellClasses(), rangeClasses(), pandasClasses()),
	}
}

// Recognise implements relations.Relation. A scan has no options: arguments only
// choose among the sheets and cells that its bound already covers.
func (Relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if call.Name != loadWorkbook && call.Name != readExcel && call.Name != excelFile {
		return nil, false, nil
	}
	if call.Opened != nil {
		return nil, true, relations.Unsupported("pass the path itself", "%s() of an open file is not supported", call.Name)
	}
	return nil, true, checkEngine(call.Args["engine"])
}

// facts are what the checker learns without reading a sheet past its first rows.
type facts struct {
	// Readable is false for a file that is absent or is no workbook.
	Readable bool      `json:"readable"`
	Size     int64     `json:"size"`
	Heap     mem.Bytes `json:"heap"`
	Strings  mem.Bytes `json:"strings"`
	// Names are words in the first rows, which a program may use as attributes of a frame.
	Names []string `json:"names,omitempty"`
}

// The sample that names come from.
const (
	sampleSheets  = 32
	sampleRows    = 12
	sampleNames   = 2048
	sampleWindow  = 64 * mem.KiB
	sampleStrings = 768 * mem.KiB
	// sampleBytes bounds the XML that is inflated for it, however far apart its rows lie.
	sampleBytes = 16 << 20
)

// Facts implements relations.Relation.
func (Relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	info, err := fs.Stat(inputs, claim.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return json.Marshal(facts{})
	} else if err != nil {
		return nil, err
	}
	store := &xlsx.Store{Context: context.Background(), Arena: arena.New(2 * (xlsx.Bound(sampleWindow, 1) + sampleStrings)), Window: sampleWindow, Strings: sampleStrings}
	defer store.Arena.Close()
	f := facts{Size: info.Size()}
	file := io.NewSectionReader(files.Input{Inputs: inputs, Path: claim.Path}, 0, f.Size)
	book, err := xlsx.Open(store, file, f.Size)
	if _, damaged := errors.AsType[*xlsx.Error](err); damaged || errors.Is(err, xlsx.ErrNotZip) {
		return json.Marshal(f) // the VM reports it, if the program gets that far
	} else if err != nil {
		return nil, err
	}
	if f.Readable, f.Heap, f.Strings, store.Budget = true, book.Heap(), book.StringsRoom(), sampleBytes; claim.Call != loadWorkbook {
		f.Names = sampleWords(book)
	}
	return json.Marshal(f)
}

func sampleWords(book *xlsx.Book) (words []string) {
	for tab := range min(len(book.Tabs), sampleSheets) {
		sheet, err := book.Load(tab, false, sampleRows)
		for number := 1; err == nil && number <= sampleRows; number++ {
			var row xlsx.Row
			var c xlsx.Cell
			for row, err = sheet.Row(number); row.Next(&c); {
				if text, ok := book.TextOf(&c); ok && len(words) < sampleNames && isName(string(text)) && !slices.Contains(words, string(text)) {
					words = append(words, string(text))
				}
			}
		}
	}
	return words
}

func isName(text string) bool {
	for _, r := range text {
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return false
		}
	}
	return text != "" && len(text) <= 64
}

// Lower implements relations.Relation.
func (r Relation) Lower(claim relations.Claim, encoded json.RawMessage) (relations.Lowered, error) {
	var f facts
	err := json.Unmarshal(encoded, &f)
	lowered := claim.Lower(r.Name(), encoded)
	lowered.Attributes = f.Names
	return lowered, err
}

// Bound implements relations.Relation. All workbooks of a run share one store.
func (Relation) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	var f facts
	if err := json.Unmarshal(scan.Facts, &f); err != nil {
		return relations.Footprint{Windows: mem.Unbounded}
	}
	return relations.Footprint{Windows: xlsx.Bound(config.Window, config.Threads), Heap: f.Heap, Kept: f.Strings, MostKept: xlsx.MostStrings(config.Window)}
}

// stringsRoom is what the bound of a program pays for its shared strings.
func stringsRoom(program *ir.Program) (room mem.Bytes) {
	for _, scan := range program.Scans {
		if r := (Relation{}); scan.Relation == r.Name() {
			room = mem.Sum(room, r.Bound(scan, program.Config).Kept)
		}
	}
	return min(room, xlsx.MostStrings(program.Config.Window))
}

// The counts of a witness, summed over the sheets that were loaded.
const (
	// wholeBytes is the XML of the sheets that were read to their end, and claimedBytes their size in the archive's list.
	wholeBytes   = "whole_bytes"
	claimedBytes = "claimed_bytes"
	partialBytes = "partial_bytes"
	cellCount    = "cells"
	storedCells  = "stored_cells"
	storedRows   = "stored_rows"
	// frameRows is what the complete scans of frames should give, and deliveredRows what they gave.
	frameRows     = "frame_rows"
	deliveredRows = "delivered_rows"
)

func testify(w *job.ScanWitness, sheet *xlsx.Sheet) {
	a := sheet.Account
	if w.Rows += a.Rows; sheet.Complete {
		w.Counts[wholeBytes] += a.Bytes
		w.Counts[claimedBytes] += a.Claimed
	} else {
		w.Counts[partialBytes] += a.Bytes
	}
	w.Counts[cellCount] += a.Cells
	w.Counts[storedCells] += a.StoredCells
	w.Counts[storedRows] += a.StoredRows
}

// Verify implements relations.Relation.
func (Relation) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	var f facts
	if err := json.Unmarshal(scan.Facts, &f); err != nil {
		return err
	}
	switch n := w.Counts; {
	case !f.Readable && w.Rows != 0:
		return errors.New("rows were read from a file that is no workbook")
	case n[wholeBytes] != n[claimedBytes]:
		return fmt.Errorf("%d bytes of %d were read", n[wholeBytes], n[claimedBytes])
	case w.Rows != n[storedRows] || n[cellCount] != n[storedCells]:
		return fmt.Errorf("%d rows with %d cells were parsed, and %d with %d stored", w.Rows, n[cellCount], n[storedRows], n[storedCells])
	case int64(len("<c/>"))*(w.Rows+n[cellCount]) > n[wholeBytes]+n[partialBytes]:
		return fmt.Errorf("%d rows with %d cells cannot come from %d bytes", w.Rows, n[cellCount], n[wholeBytes]+n[partialBytes])
	case n[deliveredRows] != n[frameRows]:
		return fmt.Errorf("%d rows were delivered of %d in frames", n[deliveredRows], n[frameRows])
	}
	return nil
}
