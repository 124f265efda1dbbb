// Package text is the relation for plain text and bytes: open, gzip.open and the
// reading methods of Path. A file is streamed through one window, whatever its
// size, and decoded in CPython's chunks so that an error comes at the same line.
// The same calls write a program's small outputs. A file that goes to a JSON parser is the JSON relation's.
package text

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/records"
)

// The calls that the relation claims.
const (
	builtinOpen = "builtins.open"
	gzipOpen    = "gzip.open"
	readJSON    = "pandas.read_json"
	pathOpen    = "pathlib.Path.open"
	readText    = "pathlib.Path.read_text"
	readBytes   = "pathlib.Path.read_bytes"
)

const (
	// window is how much of a file one read fetches.
	window = 64 << 10
	// chunk is how much CPython decodes at a time.
	chunk = 8192
	// rowObjects is room for the tallies of a loop over a large file, and to collect its garbage less often.
	rowObjects = 4 * mem.MiB
	// inflater covers the history and the tables of a gzip reader.
	inflater = 96 * mem.KiB
)

// The counts of a witness.
const (
	passesCount    = "passes"    // times the file was read from its start
	finishedCount  = "finished"  // passes that met the end
	fetchedCount   = "fetched"   // bytes read from the file, over all passes
	deliveredCount = "delivered" // bytes taken from the passes, after inflating
)

// Relation is the plain text relation.
type Relation struct{}

// noOptions is every scan's options: the mode, the encoding and the newline
// change neither the bytes that are read nor the bound.
const noOptions = "{}"

type facts = relations.Sized

// Name implements relations.Relation.
func (Relation) Name() string { return "text" }

// Recognise implements relations.Relation. The VM checks an argument that is not a constant.
func (Relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if goesToJSON(call) {
		return nil, false, nil
	}
	return recogniseOpen(call)
}

func recogniseOpen(call relations.Call) (json.RawMessage, bool, error) {
	if !slices.Contains([]string{builtinOpen, gzipOpen, pathOpen, readText, readBytes}, call.Name) {
		return nil, false, nil
	}
	if _, err := parseMode(call); err != nil {
		return nil, true, job.Declinef(job.Abstained, job.CodeUnsupported, "%v", err).
			WithHint(`use the mode "r" or "rb", and UTF-8, UTF-16, Latin-1 or cp1252`)
	}
	return json.RawMessage(noOptions), true, nil
}

// Facts implements relations.Relation. Plain text has no header.
func (Relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	return relations.SizeFacts(inputs, claim)
}

// Lower implements relations.Relation.
func (r Relation) Lower(claim relations.Claim, found json.RawMessage) (relations.Lowered, error) {
	return claim.Lower(r.Name(), found), nil
}

// Bound implements relations.Relation. Lines and whole texts are the program's
// own objects, and count against the heap's capacity.
func (Relation) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	var f facts
	if json.Unmarshal(scan.Facts, &f) != nil {
		return relations.Footprint{Heap: mem.Unbounded}
	}
	footprint := relations.Footprint{Heap: buffers(f.Size, inflates(scan.Call, scan.Path)), Objects: min(mem.Bytes(f.Size), rowObjects)}
	if config.Threads > 1 && f.Size >= splitFrom {
		footprint.Windows = records.FeedWindows
	}
	return footprint
}

// buffers is what one open file holds: its window, and a chunk as bytes, as text
// and with its newlines translated.
func buffers(size int64, compressed bool) mem.Bytes {
	const copies = 2 + 2*codec.Expansion
	if compressed {
		return mem.Sum(window, inflater, copies*chunk)
	}
	return mem.Sum(mem.Bytes(min(size, window)), mem.Bytes(min(size, chunk)).Times(copies))
}

// Verify implements relations.Relation.
func (Relation) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	if records.Viewed(w) {
		return errors.New("plain text was read as JSON records")
	}
	return JSON{}.Verify(scan, w, false)
}

// verifyPasses lets a program stop reading when it likes, if it reads from the start without gaps, and meets the end only where it is.
func verifyPasses(scan ir.Scan, w job.ScanWitness) error {
	var f facts
	if err := json.Unmarshal(scan.Facts, &f); err != nil {
		return err
	}
	var reached int64
	if len(w.Ranges) > 1 || len(w.Ranges) == 1 && w.Ranges[0][0] != 0 {
		return fmt.Errorf("the bytes read, %v, are not one run from the start", w.Ranges)
	} else if len(w.Ranges) == 1 {
		reached = w.Ranges[0][1]
	}
	passes, finished, fetched, delivered := w.Counts[passesCount], w.Counts[finishedCount], w.Counts[fetchedCount], w.Counts[deliveredCount]
	times := func(size, n int64) int64 { return int64(mem.Bytes(size).Times(n)) }
	switch {
	case f.Absent && passes != 0:
		return errors.New("a file that is absent was read")
	case reached < 0 || reached > f.Size:
		return fmt.Errorf("%d bytes were read of a file that has %d", reached, f.Size)
	case finished < 0 || finished > passes:
		return fmt.Errorf("%d of %d passes met the end", finished, passes)
	case finished > 0 && reached != f.Size:
		return fmt.Errorf("the end was met at byte %d of %d", reached, f.Size)
	case fetched < max(reached, times(f.Size, finished)) || fetched > times(reached, passes):
		return fmt.Errorf("%d bytes fetched do not fit %d passes, %d of them whole", fetched, passes, finished)
	case !inflates(scan.Call, scan.Path) && (delivered > fetched || delivered < times(f.Size, finished)):
		return fmt.Errorf("%d bytes were delivered of %d fetched", delivered, fetched)
	case w.Rows < 0 || w.Rows > delivered:
		return fmt.Errorf("%d lines came from %d bytes", w.Rows, delivered)
	}
	return nil
}
