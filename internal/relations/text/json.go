package text

import (
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/records"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// JSON is the relation for JSON records: the files that go to json or to a reader of frames.
// The program may read such a file as text too, so it has all the obligations of plain text, and its own.
type JSON struct{}

// Name implements relations.Relation.
func (JSON) Name() string { return "json" }

// Vocabulary implements relations.Relation. The json module is a shared one, since it also parses the program's own strings.
func (JSON) Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "pandas", Members: []vm.Member{{
		Name: "read_json", Params: "path_or_buf, *, orient=, convert_dates=, encoding=, lines=", Returns: pandas.DataFrameType, Effect: vm.Reads, Call: readFrame,
	}}}, polarsModule()}}
}

func goesToJSON(call relations.Call) bool {
	return slices.Contains(call.HandedTo, "json.load") || slices.Contains(call.HandedTo, "json.loads")
}

// Recognise implements relations.Relation.
func (JSON) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	switch {
	case isFrameReader(call.Name):
		return json.RawMessage(noOptions), true, nil
	case goesToJSON(call):
		return recogniseOpen(call)
	}
	return nil, false, nil
}

// Facts implements relations.Relation. Records have no header.
func (JSON) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	return relations.SizeFacts(inputs, claim)
}

// Lower implements relations.Relation.
func (j JSON) Lower(claim relations.Claim, found json.RawMessage) (relations.Lowered, error) {
	return claim.Lower(j.Name(), found), nil
}

// Bound implements relations.Relation.
func (JSON) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	footprint := Relation{}.Bound(scan, config)
	f, err := relations.SizeOf(scan)
	if err != nil {
		return footprint
	}
	if isFrameReader(scan.Call) {
		footprint.Objects /= 4 // the columns are the engine's, and take its memory instead
	}
	compressed := inflates(scan.Call, scan.Path)
	footprint.Windows = 0
	if !compressed && !isFrameReader(scan.Call) {
		footprint.Windows = records.Windows(f.Size)
	}
	if config.Threads > 1 && (compressed || f.Size >= feedAfter) {
		footprint.Windows = mem.Sum(footprint.Windows, records.FeedWindows)
	}
	return footprint
}

// Verify implements relations.Relation.
func (JSON) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	if err := verifyPasses(scan, w); err != nil {
		return err
	}
	return records.Verify(w, w.Counts[deliveredCount])
}
