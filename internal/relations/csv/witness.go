package csv

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

// The counts of a witness. Bytes are those of the text, once it is decompressed and decoded.
const (
	// refusedCount is 1 if the read raised, and so gave the program no rows.
	refusedCount = "refused"
	headBytes    = "head_bytes"   // before the first row
	pieceBytes   = "piece_bytes"  // summed over the pieces that threads read
	textBytes    = "text_bytes"   // where the last piece ended
	footerBytes  = "footer_bytes" // after the last row, with skipfooter=
	// recordCount is the tokeniser's count, where Rows sums the batches.
	recordCount = "records"
	// limitCount is the value of nrows=, if that stopped the read.
	limitCount = "limit"
)

// testify fills in a witness from the account of a whole pass.
func testify(w *job.ScanWitness, table *csv.Table, a *csv.Account) {
	w.Rows = a.Rows
	w.Ranges = [][2]int64{{0, a.End.Offset}}
	if table.Input.Sequential() {
		w.Ranges[0][1] = table.Input.Size
	}
	w.Counts = map[string]int64{headBytes: a.Start.Offset, pieceBytes: a.Bytes, textBytes: a.End.Offset, recordCount: a.End.Rows}
	if a.End.Rows == table.Layout.Limit {
		w.Counts[limitCount] = table.Layout.Limit
	}
}

// Verify implements relations.Relation. It accounts for every byte even if the
// program raised, because the file is proven well formed before that is final.
func (Relation) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	o, f, err := decodeScan(scan)
	if err != nil {
		return err
	}
	if w.Counts[refusedCount] != 0 {
		if w.Rows != 0 {
			return fmt.Errorf("a read that raised gave %d rows", w.Rows)
		}
		return nil
	}
	text := w.Counts[textBytes]
	limit, limited := w.Counts[limitCount]
	switch {
	case f.Absent:
		return errors.New("rows were read from a file that is not there")
	case len(w.Ranges) != 1 || w.Ranges[0][0] != 0:
		return fmt.Errorf("the bytes read, %v, are not one run from the start", w.Ranges)
	case w.Ranges[0][1] > f.Size, w.Ranges[0][1] < f.Size && !limited:
		return fmt.Errorf("%d bytes of %d were read", w.Ranges[0][1], f.Size)
	case text+w.Counts[footerBytes] != w.Ranges[0][1] && !o.mayStream():
		return fmt.Errorf("the rows end at byte %d and the reading at %d", text, w.Ranges[0][1])
	case w.Counts[headBytes]+w.Counts[pieceBytes] != text:
		return fmt.Errorf("the header's %d bytes and the pieces' %d do not make %d", w.Counts[headBytes], w.Counts[pieceBytes], text)
	case w.Rows != w.Counts[recordCount]:
		return fmt.Errorf("%d rows were delivered of %d records", w.Rows, w.Counts[recordCount])
	case w.Rows < 0 || w.Rows > w.Counts[pieceBytes]:
		return fmt.Errorf("%d rows cannot come from %d bytes", w.Rows, w.Counts[pieceBytes])
	case w.Rows > o.Rows, limited && (w.Rows != limit || limit != o.Rows && !slices.Contains(o.Open, "nrows")):
		return fmt.Errorf("%d rows are not what nrows= allows", w.Rows)
	}
	return nil
}
