// Package relations states the contract between the checker and each kind of
// input. A relation meets five obligations, and the checker, the ledger and the
// stages know it by nothing else.
package relations

import (
	"encoding/json"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Relation covers one kind of input. Its methods are deterministic, and decline
// a job by returning a *job.Decline.
type Relation interface {
	Name() string
	// Vocabulary holds the calls that read this format and the objects they return.
	Vocabulary() vm.Vocabulary

	// Recognise (S) claims a call and returns its canonical options, with every
	// argument accounted for. The VM calls it again to find the call's scan.
	Recognise(call Call) (options json.RawMessage, claimed bool, err error)
	// Facts (I) reads a header and a bounded sample, never the whole input. What
	// the library would raise on, a missing file included, is a fact and not an error.
	Facts(inputs fs.FS, claim Claim) (json.RawMessage, error)
	// Lower (L) builds the canonical scan.
	Lower(claim Claim, facts json.RawMessage) (Lowered, error)
	// Bound (A) is the memory that the scan holds while it runs.
	Bound(scan ir.Scan, config ir.Config) Footprint
	// Verify (G) checks the witness of a scan that the program opened. Raised
	// says that the program ended in an exception, which may have cut the scan short.
	Verify(scan ir.Scan, witness job.ScanWitness, raised bool) error
}

// Call is a call that reads one input.
type Call struct {
	// Name is qualified by module or class: "pandas.read_csv", "builtins.open".
	Name string
	Path string
	// Args holds the other arguments by parameter name. A nil value is one that
	// the checker could not reduce to a constant.
	Args map[string]vm.Value
	// Opened is the call that made the file object being read, or nil if a path was passed.
	Opened *Call
	// HandedTo names the functions that the file, its text or its lines are passed to, such as "json.loads".
	HandedTo []string
}

// Claim is a call that a relation has recognised.
type Claim struct {
	Call    string
	Path    string
	Options json.RawMessage
}

// Lowered is a scan with what the checker needs to know of it.
type Lowered struct {
	Scan ir.Scan
	// Attributes are names that the input defines, such as its columns.
	Attributes []string
	// Large says that the input is a table whose columns would spill if they were kept.
	// Varied lists those that seem to have many distinct values.
	Large  bool
	Varied []string
	// Tree says that the path is a directory, and that every file below it may be read.
	Tree bool
	// Chunked says that the input holds arrays that outgrow their cache, and Singles that some hold float32.
	Chunked, Singles bool
}

// Footprint is a scan's share of the bound.
type Footprint struct {
	// Windows is arena memory held during a pass over the input.
	Windows mem.Bytes
	// Heap is what library buffers, such as a decompressor's, add to the heap.
	Heap mem.Bytes
	// Kept is arena that the scan holds until the run ends. A relation's scans together hold at most MostKept.
	Kept, MostKept mem.Bytes
	// Objects is heap capacity to add or lend to a first attempt, for a program that takes the input row by row.
	Objects mem.Bytes
}

// Unsupported is the error by which a relation abstains, with a way out.
func Unsupported(hint, format string, args ...any) error {
	return job.Declinef(job.Abstained, job.CodeUnsupported, format, args...).WithHint(hint)
}
