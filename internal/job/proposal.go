package job

import (
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Version is the format of every message, manifest and report.
const Version = 1

// DefaultCap applies to a proposal that names no cap.
const DefaultCap = 128 * mem.MiB

// Proposal asks for a program to be run. Nothing in it is trusted.
type Proposal struct {
	Version int        `json:"version"`
	Name    string     `json:"name,omitempty"`
	Source  string     `json:"source"`
	Args    []string   `json:"args,omitempty"`
	Inputs  []ir.Input `json:"inputs,omitempty"`
	Cap     mem.Bytes  `json:"cap_bytes,omitempty"`
	Deadlines
	// Notebook makes the source a cell: the repr of a bare last expression is printed. Cells imply it.
	Notebook bool `json:"notebook,omitempty"`
	// Cells are the sources of the earlier cells that ran, oldest first. They are replayed silently.
	Cells []string `json:"cells,omitempty"`
	// After is the id of the job that ran the last of the cells. With it, statements that the source does not need are skipped.
	After string `json:"after,omitempty"`
	// Trail is from the verdict that After names. It is never read from a message.
	Trail *ir.Trail `json:"-"`
	// Record is a builder's plan. The checker derives it again and rejects any difference.
	Record *Record `json:"record,omitempty"`
}

// Record is a checked plan: configuration, facts and IR, with their bound on one platform.
type Record struct {
	IR       ir.Program `json:"ir"`
	Bound    mem.Bytes  `json:"bound_bytes"`
	Platform string     `json:"platform"`
}
