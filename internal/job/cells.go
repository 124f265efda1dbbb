package job

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// MaxCells is the most earlier cells that a proposal may carry.
const MaxCells = 1000

// StaleCell says that an earlier cell cannot be replayed, because what it saw at a path is gone.
func StaleCell(path string) Diagnostic {
	return Diagnostic{
		Code: CodeInputChanged, Cause: fmt.Sprintf("%s has changed since an earlier cell used it, so that cell's variables cannot be made again", path),
		Hint: "assign those variables again before using them, or start a new session",
	}
}

// Follow makes a proposal come after the cell that has a verdict, with the files that it wrote as inputs.
func (p *Proposal) Follow(verdict *Verdict) {
	p.After = verdict.Job.ID
	written := map[string]bool{}
	for _, file := range verdict.Report.Files {
		written[file.Path] = true
	}
	p.Inputs = slices.DeleteFunc(p.Inputs, func(input ir.Input) bool { return written[input.Path] })
	for _, file := range verdict.Report.Files {
		p.Inputs = append(p.Inputs, ir.Input{Path: file.Path, Kind: ir.File, Size: file.Size, Identity: file.Digest})
	}
}

// ProposalOf asks for a checked program to be checked again.
func ProposalOf(program *ir.Program, limit mem.Bytes) *Proposal {
	proposal := &Proposal{Version: Version, Name: program.Name, Source: program.Source, Args: program.Args, Inputs: program.Inputs, Cap: limit}
	if program.Notebook != nil {
		proposal.Notebook, proposal.Cells = true, program.Notebook.Cells
	}
	if past := program.Past(); past != nil {
		proposal.Trail = program.Trail(past.Completed)
	}
	return proposal
}
