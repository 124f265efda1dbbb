// Package fcs is the relation for flow cytometry files, and gives programs
// flowio. Opening a file reads its HEADER and TEXT, and raises all that a full
// load would. Events stay in the file, and are read where they are used.
package fcs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/text"
)

// noOptions is every scan's options, since no argument changes the bound.
const noOptions = "{}"

// The counts of a witness, whose Rows are the values that were decoded.
const (
	setsCount     = "data_sets"  // that were opened
	metadataBytes = "text_bytes" // read of HEADER, TEXT and ANALYSIS
	dataBytes     = "data_bytes" // read of DATA, over all passes
	dataEnd       = "data_end"   // where the furthest DATA segment ends
	furthestRead  = "read_end"   // where the furthest read of DATA ended
)

// Relation implements relations.Relation.
type Relation struct{}

// Name implements relations.Relation.
func (Relation) Name() string { return "fcs" }

// Recognise implements relations.Relation. The VM checks the other arguments.
func (Relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if call.Name != "flowio.flowdata.FlowData" && call.Name != "flowio.read_multiple_data_sets" {
		return nil, false, nil
	}
	if text.IsGzip(call) {
		return nil, true, job.Declinef(job.Abstained, job.CodeUnsupported, "reading an FCS file through gzip is not supported").WithHint("decompress it first")
	}
	return json.RawMessage(noOptions), true, nil
}

// Facts implements relations.Relation.
func (Relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	return relations.SizeFacts(inputs, claim)
}

// Lower implements relations.Relation.
func (r Relation) Lower(claim relations.Claim, facts json.RawMessage) (relations.Lowered, error) {
	return claim.Lower(r.Name(), facts), nil
}

// Bound implements relations.Relation. Keywords are the program's own objects.
func (Relation) Bound(_ ir.Scan, config ir.Config) relations.Footprint {
	return relations.Footprint{Windows: mem.Sum(readBuffer, arena.Cost(windowSize(config))).Times(int64(config.Threads)), Heap: runHeap}
}

// Verify implements relations.Relation. A program reads what events it likes, but only from inside DATA.
func (Relation) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	facts, err := relations.SizeOf(scan)
	if err != nil {
		return err
	}
	switch sets, data := w.Counts[setsCount], w.Counts[dataBytes]; {
	case facts.Absent:
		return errors.New("a file that is absent was read")
	case sets < 0 || w.Counts[metadataBytes]/requiredHeader < sets:
		return fmt.Errorf("%d data sets came from %d bytes of metadata", sets, w.Counts[metadataBytes])
	case sets == 0 && data != 0:
		return errors.New("events were read of no data set")
	case w.Counts[dataEnd] > facts.Size:
		return fmt.Errorf("DATA ends at byte %d of a file that has %d", w.Counts[dataEnd], facts.Size)
	case w.Counts[furthestRead] > w.Counts[dataEnd]:
		return fmt.Errorf("events were read up to byte %d, and DATA ends at %d", w.Counts[furthestRead], w.Counts[dataEnd])
	case w.Rows < 0 || w.Rows > data:
		return fmt.Errorf("%d values came from %d bytes", w.Rows, data)
	}
	return nil
}
