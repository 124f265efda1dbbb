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
	// Record is a builder's plan. The checker derives it again and rejects any difference.
	Record *Record `json:"record,omitempty"`
}

// Record is a checked plan: configuration, facts and IR, with their bound on one platform.
type Record struct {
	IR       ir.Program `json:"ir"`
	Bound    mem.Bytes  `json:"bound_bytes"`
	Platform string     `json:"platform"`
}
