package job

import (
	"fmt"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Plan is what a checked program may read and write, and the memory it has for that.
type Plan struct {
	Inputs  []ir.Input `json:"inputs,omitempty"`
	Outputs []string   `json:"outputs,omitempty"`
	Scans   []ir.Scan  `json:"scans,omitempty"`
	Config  ir.Config  `json:"config"`
	Cap     mem.Bytes  `json:"cap_bytes"`
	// Platform is the hash that a builder's record must carry.
	Platform string `json:"platform"`
}

// Checked is the report on a program that was checked and not run. It has a plan if the outcome is accepted.
type Checked struct {
	Report
	Plan *Plan `json:"plan,omitempty"`
}

// Plan describes a record that was checked under a cap.
func (r *Record) Plan(limit mem.Bytes) *Plan {
	return &Plan{r.IR.Inputs, r.IR.Outputs, r.IR.Scans, r.IR.Config, limit, r.Platform}
}

// Accept reports a record that was checked under a cap.
func (r *Record) Accept(limit mem.Bytes) Checked {
	return Checked{NewReport(Accepted, StageChecker, r, nil), r.Plan(limit)}
}

// Describe returns a line for each scan and output, and one for the memory.
func (p *Plan) Describe() (lines []string) {
	for _, scan := range p.Scans {
		size := "missing"
		if input, _ := ir.Tree(p.Inputs).Lookup(scan.Path); input.Kind == ir.File {
			size = mem.Bytes(input.Size).String()
		} else if input.Kind == ir.Directory {
			size = "a directory"
		}
		lines = append(lines, fmt.Sprintf("reads   %s (%s) as %s, by %s", scan.Path, size, scan.Relation, scan.Call))
	}
	for _, path := range p.Outputs {
		lines = append(lines, "writes  "+path)
	}
	c := p.Config
	return append(lines, fmt.Sprintf("memory  heap %v, state %v, window %v, threads %d", c.Heap, c.State, c.Window, c.Threads))
}
