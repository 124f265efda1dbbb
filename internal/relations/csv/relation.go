// Package csv is the relation for delimited text, and gives pandas its
// read_csv and read_table, and polars its read_csv and scan_csv. A read returns at once with types guessed from a
// sample. If a scan disproves them, or meets a malformed row, the program
// restarts, and the read then surveys the whole file and is exact.
package csv

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
)

const (
	readCSV   = "pandas.read_csv"
	readTable = "pandas.read_table"
)

// Relation implements relations.Relation.
type Relation struct{}

// Name implements relations.Relation.
func (Relation) Name() string { return "csv" }

// Recognise implements relations.Relation.
func (Relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if call.Name != readCSV && call.Name != readTable && !isPolars(call.Name) {
		return nil, false, nil
	}
	if call.Opened != nil && isPolars(call.Name) {
		return nil, true, relations.Unsupported("pass the path itself", "%s() of an open file is not supported", call.Name)
	}
	o, err := parseOptions(call.Name, call.Path, call.Args)
	if err != nil {
		return nil, true, err
	}
	o.Copied = call.Opened != nil
	encoded, err := json.Marshal(o)
	return encoded, true, err
}

// facts are what the checker learns of a file.
type facts struct {
	// Absent says that there is no file to read.
	Absent bool  `json:"absent,omitempty"`
	Size   int64 `json:"size"`
	// Columns are the names in the header, if it could be read.
	Columns []string `json:"columns,omitempty"`
	// Varied are those of a large file that seem to have many distinct values.
	Varied []string `json:"varied,omitempty"`
}

// factsWindow bounds the header that the checker reads, and how far into the text it starts.
const factsWindow = mem.MiB

// Facts implements relations.Relation. It takes no types from the rows: the VM
// must guard them anyway, and takes its own sample.
func (Relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	var o options
	if err := json.Unmarshal(claim.Options, &o); err != nil {
		return nil, err
	}
	source := &file{inputs: inputs, path: claim.Path}
	if err := source.acquire(); errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDirectory) {
		return json.Marshal(facts{Absent: true})
	} else if err != nil {
		return nil, err
	}
	defer source.release()
	input := source.input(&o)
	f := facts{Size: input.Size}
	memory := arena.New(input.Bound(factsWindow, 1))
	defer memory.Close()
	// What is wrong with the heading is the VM's to raise, at the right line.
	h, _ := readHeading(memory, &input, &o, factsWindow, int64(factsWindow))
	for _, n := range headerNames(h.header) {
		f.Columns = append(f.Columns, n.Text)
	}
	if f.Size >= largeFile {
		for _, i := range variedFields(memory, &input, &o, h) {
			f.Varied = append(f.Varied, f.Columns[i])
		}
	}
	return json.Marshal(f)
}

// Lower implements relations.Relation.
func (r Relation) Lower(claim relations.Claim, encoded json.RawMessage) (relations.Lowered, error) {
	scan := ir.Scan{Relation: r.Name(), Call: claim.Call, Path: claim.Path, Options: claim.Options, Facts: encoded}
	o, f, err := decodeScan(scan)
	for _, l := range o.Names {
		f.Columns = append(f.Columns, l.Text)
	}
	return relations.Lowered{Scan: scan, Attributes: f.Columns, Large: f.Size >= largeFile, Varied: f.Varied}, err
}

func decodeScan(scan ir.Scan) (o options, f facts, err error) {
	err = errors.Join(json.Unmarshal(scan.Options, &o), json.Unmarshal(scan.Facts, &f))
	return o, f, err
}

// mayStream reports whether the text may be other than the file's own bytes.
func (o *options) mayStream() bool {
	input := csv.Input{Gzip: o.Compression == "gzip", Encoding: o.Encoding}
	return input.Sequential() || slices.Contains(o.Open, "encoding") || slices.Contains(o.Open, "compression")
}

// Bound implements relations.Relation.
func (Relation) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	o, f, err := decodeScan(scan)
	if err != nil {
		return relations.Footprint{Windows: mem.Unbounded}
	}
	if f.Absent {
		return relations.Footprint{}
	}
	// Whichever way an open argument turns out must fit.
	direct := csv.Input{Size: f.Size, Gzip: o.mayStream() && o.Open == nil}
	if o.Copied {
		direct = csv.Input{Size: math.MaxInt64 / 2, Encoding: o.Encoding} // decoding or inflating may make it any size
	}
	stream := csv.Input{Gzip: o.mayStream()}
	return relations.Footprint{Windows: direct.Bound(config.Window, config.Threads), Heap: stream.Heap()}
}
