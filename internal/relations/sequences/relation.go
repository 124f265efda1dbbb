// Package sequences is the relation for FASTA and FASTQ, and gives programs
// Biopython's SeqIO, Seq and SeqRecord. A record is a place in its file, whose
// title and letters are read when they are used, so neither the number of
// records nor the length of one adds to the bound.
package sequences

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/text"
)

// The options of a scan. The format changes neither the bytes that are read nor the bound.
const (
	plainOptions = "{}"
	gzipOptions  = `{"gzip":true}`
)

// The counts of a witness, whose Rows are the records that were found.
const (
	passesCount   = "passes"
	finishedCount = "finished"       // passes that met the end
	finishedBytes = "finished_bytes" // summed over their records, and what came before the first
	recordBytes   = "record_bytes"   // summed over all records, once inflated
	letterCount   = "letters"
)

// recordObjects is room for the garbage of a loop over records, without which collecting it takes most of the time.
const recordObjects = 2 * mem.MiB

// Relation implements relations.Relation.
type Relation struct{}

// Name implements relations.Relation.
func (Relation) Name() string { return "sequences" }

// Recognise implements relations.Relation.
func (Relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	claimed := []string{seqIO + ".parse", seqIO + ".read", seqIO + ".index", seqIO + ".convert", fastaIO + ".SimpleFastaParser", qualityIO + ".FastqGeneralIterator"}
	if !slices.Contains(claimed, call.Name) {
		return nil, false, nil
	}
	if name := call.Args["format"]; name != nil {
		if _, err := parseFormat(name); err != nil {
			return nil, true, err
		}
	}
	if text.IsGzip(call) {
		return json.RawMessage(gzipOptions), true, nil
	}
	return json.RawMessage(plainOptions), true, nil
}

// Facts implements relations.Relation. Neither format has a header.
func (Relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	return relations.SizeFacts(inputs, claim)
}

// Lower implements relations.Relation.
func (r Relation) Lower(claim relations.Claim, facts json.RawMessage) (relations.Lowered, error) {
	return claim.Lower(r.Name(), facts), nil
}

// Bound implements relations.Relation. All files share one set of windows, and the last few sequences used.
func (Relation) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	facts, err := relations.SizeOf(scan)
	if err != nil {
		return relations.Footprint{Heap: mem.Unbounded}
	}
	footprint := relations.Footprint{
		Objects: min(mem.Bytes(facts.Size), recordObjects),
		Windows: arena.Cost(mem.Bytes(windowSize(config))).Times(windowCount),
		Heap:    mem.Bytes(shortLength(config)).Times(recentCount + 1),
	}
	if string(scan.Options) == gzipOptions {
		footprint.Heap = mem.Sum(footprint.Heap, inflater, mem.Bytes(inflatedSize(config)))
	}
	if _, whole := aheadSize(config); config.Threads > 1 {
		footprint.Windows = mem.Sum(footprint.Windows, arena.Cost(mem.Bytes(whole)))
	}
	return footprint
}

// Verify implements relations.Relation. A program may stop when it likes, but
// the records of a pass that met the end cover the file with no gap or overlap.
func (Relation) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	facts, err := relations.SizeOf(scan)
	if err != nil {
		return err
	}
	var reached int64
	if len(w.Ranges) == 1 && w.Ranges[0][0] == 0 {
		reached = w.Ranges[0][1]
	}
	passes, finished, inRecords := w.Counts[passesCount], w.Counts[finishedCount], w.Counts[recordBytes]
	switch plain := string(scan.Options) == plainOptions; {
	case facts.Absent:
		return errors.New("a file that is absent was read")
	case len(w.Ranges) > 0 && reached <= 0:
		return fmt.Errorf("the bytes read, %v, are not one run from the start", w.Ranges)
	case reached > facts.Size, finished > 0 && reached < facts.Size:
		return fmt.Errorf("%d bytes were read of a file that has %d", reached, facts.Size)
	case finished < 0 || finished > passes:
		return fmt.Errorf("%d of %d passes met the end", finished, passes)
	case plain && mem.Bytes(w.Counts[finishedBytes]) != mem.Bytes(facts.Size).Times(finished):
		return fmt.Errorf("the records of %d whole passes cover %d bytes, and the file has %d", finished, w.Counts[finishedBytes], facts.Size)
	case plain && mem.Bytes(inRecords) > mem.Bytes(reached).Times(passes):
		return fmt.Errorf("%d passes over %d bytes gave records of %d", passes, reached, inRecords)
	case w.Rows < 0 || w.Counts[letterCount] < 0 || w.Counts[letterCount] > inRecords-w.Rows:
		return fmt.Errorf("%d records and %d letters came from %d bytes", w.Rows, w.Counts[letterCount], inRecords)
	}
	return nil
}
