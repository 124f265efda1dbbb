// Package records reads JSON records: JSON Lines, and large arrays in a JSON document.
// A list of them is a view of the file, and a loop over lines is fed. Either way blocks are
// checked and indexed ahead on a second thread, and a record decodes only the fields that are read.
package records

import (
	"errors"
	"fmt"
	"io"
	"slices"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// The counts that views and the feed add to a scan's witness.
const (
	viewedCount   = "viewed"  // bytes that the program never read as text
	checkedCount  = "checked" // bytes of those that were found valid
	recordsCount  = "records" // values in the views
	blanksCount   = "blanks"  // lines skipped
	fedCount      = "fed"     // bytes of the lines that the feed gave
	fedLinesCount = "fed_lines"
)

// Windows is the arena that views of a file of this size may hold.
func Windows(size int64) mem.Bytes {
	if size == 0 {
		return 0
	}
	return mem.Bytes(format.BlockSize).Times(min(size/format.BlockText+1, maxBlocks))
}

// Viewed reports whether a witness tells of views.
func Viewed(w job.ScanWitness) bool {
	return slices.ContainsFunc([]string{viewedCount, checkedCount, recordsCount, blanksCount}, func(count string) bool { return w.Counts[count] != 0 })
}

// Verify checks that every byte given to a view was found valid, even if the program never looked,
// and that views and the feed together took no more than the file delivered.
func Verify(w job.ScanWitness, delivered int64) error {
	viewed, checked, records, blanks := w.Counts[viewedCount], w.Counts[checkedCount], w.Counts[recordsCount], w.Counts[blanksCount]
	switch fed, lines := w.Counts[fedCount], w.Counts[fedLinesCount]; {
	case checked != viewed:
		return fmt.Errorf("%d bytes of records were checked, of %d", checked, viewed)
	case records < 0 || blanks < 0 || records > checked/2 || blanks > checked-2*records:
		return fmt.Errorf("%d records and %d blank lines do not fit in %d bytes", records, blanks, checked)
	case lines < 0 || lines > fed || fed > int64(mem.Bytes(format.BlockText).Times(lines)):
		return fmt.Errorf("%d bytes were read ahead as %d lines", fed, lines)
	case lines > w.Rows:
		return fmt.Errorf("%d lines were read ahead, and the program got %d", lines, w.Rows)
	case fed > delivered-viewed:
		return fmt.Errorf("records took %d bytes in views and %d as lines, of %d delivered", viewed, fed, delivered)
	}
	return nil
}

// Input is an open file of UTF-8 text that is not compressed.
type Input struct {
	Path    string
	File    io.ReaderAt
	Size    int64
	Witness *job.ScanWitness
}

// refusedKey is the key under which a run learns that a file must be parsed as the program says.
type refusedKey string

// MayView reports whether a file is worth a view, and is not known to need a full decoder.
func MayView(t *vm.Thread, path string, size int64) bool {
	return t.MayView(size) && t.Learned(refusedKey(path)) == nil
}

// check restarts the program on a record that the scanner refuses, so that json raises where it would.
func (in *Input) check(t *vm.Thread, err error, whole bool) {
	const tooLarge = 32 << 20
	if _, ok := errors.AsType[*format.Refusal](err); ok && whole && in.Size > tooLarge {
		t.AbstainHint("check the file with a JSON validator, or save it as JSON Lines", "in %s, %v", in.Path, err)
	} else if ok {
		t.Learn(refusedKey(in.Path), true)
		t.Restart()
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = job.Declinef(job.Failed, job.CodeInputChanged, "%s became shorter while it was read", in.Path)
	}
	t.Check(err)
}

func (in *Input) read(t *vm.Thread, p []byte, offset int64) []byte {
	if n, err := in.File.ReadAt(p, offset); n < len(p) {
		in.check(t, err, false)
	}
	return p
}

// Lines returns a view of json.loads of each line in [start, end), which ends in a newline.
// AllBreaks says that the lines are those of str.splitlines.
func Lines(t *vm.Thread, in *Input, start, end int64, skipBlanks, allBreaks bool) *vm.List {
	in.Witness.Counts[viewedCount] += end - start
	s := newSource(t, in, start)
	s.Lines, s.End, s.SkipBlanks, s.AllBreaks = true, end, skipBlanks, allBreaks
	return vm.ViewOf(t, s)
}
