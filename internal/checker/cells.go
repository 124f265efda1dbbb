package checker

import (
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/replay"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// parse fills in the program's notebook, if it has one, and reads all of its cells.
func parse(program *ir.Program, proposal *job.Proposal) (*syntax.Module, error) {
	if len(proposal.Cells) > job.MaxCells {
		return nil, job.Declinef(job.Rejected, job.CodeLimit, "the session has %d earlier cells and the limit is %d", len(proposal.Cells), job.MaxCells).
			WithHint("start a new session")
	}
	if proposal.Notebook || len(proposal.Cells) > 0 {
		program.Notebook = &ir.Notebook{Cells: proposal.Cells}
	}
	module, err := syntax.ParseCells(program.Sources(), syntax.DefaultLimits())
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		d := job.Diagnostic{Code: job.CodeSyntax, Line: int(wrong.Line), Column: int(wrong.Col), Cause: wrong.Msg}
		if program.Notebook != nil {
			d.Cell = wrong.Cell
		}
		if wrong.Limit {
			d.Code, d.Hint = job.CodeLimit, "simplify the program, and keep data in a file that it reads"
		}
		if wrong.Limit && len(proposal.Cells) > 0 {
			d.Hint += ", or start a new session, since the earlier cells count too"
		}
		return nil, &job.Decline{Outcome: job.Rejected, Diagnostics: []job.Diagnostic{d}}
	}
	if trail, n := proposal.Trail, len(proposal.Cells); trail != nil {
		if n == 0 || len(trail.Completed) != n || trail.Digest != program.SessionDigest(n) {
			return nil, job.Declinef(job.Rejected, job.CodeRecordMismatch, "the job that after names ran other cells, or had another name or arguments").
				WithHint("send that job's cells and then its source as the cells, or leave after out")
		}
		program.Notebook.Past = &ir.Past{Completed: trail.Completed}
	}
	return module, err
}

// cells walks the statements that will run. What cells with a known past wrote has been delivered, so it is not an output.
func (a *analysis) cells() {
	past := a.program.Past()
	for i, cell := range a.module.Cells {
		if past == nil || i == len(past.Completed) {
			a.block(cell.Body)
			continue
		}
		done := past.Completed[i]
		a.block(cell.Body[:done])
		a.maybe(func() { a.block(replay.Reached(cell, done)[done:]) })
		maps.Copy(a.delivered, a.outputs)
		clear(a.outputs)
	}
	for name := range a.delivered {
		_, _ = a.destination(name) // for the directory, which a replayed write may look at
	}
}

// requireDelivered abstains on reading what an earlier cell may have written, if it is not among the inputs.
func (a *analysis) requireDelivered(r *read) {
	if _, written := a.delivered[r.call.Path]; written && a.files.seen[r.call.Path].Kind == ir.Absent {
		a.abstain(r.pos, job.CodeWritesInput, "write it again, or add it to the inputs", "an earlier cell writes %q, and it is not there now", r.call.Path)
	}
}

// noteChanges records the paths at which the earlier cells may have seen something else.
// If that is why an earlier cell no longer passes, it says so in place of the verdict.
func noteChanges(program *ir.Program, trail *ir.Trail, verdict error) error {
	cells, changed := len(trail.Completed), map[string]int{}
	maps.Copy(changed, trail.Changed)
	then, now := ir.Tree(trail.Inputs), ir.Tree(program.Inputs)
	for _, input := range slices.Concat(then, now) {
		was, unseen := then.Lookup(input.Path)
		if is, err := now.Lookup(input.Path); unseen == nil && (err != nil || !stillHolds(was, is)) {
			changed[input.Path] = cells
		}
	}
	if len(changed) > maxEntries {
		return &job.Decline{Outcome: job.Failed, Diagnostics: []job.Diagnostic{job.StaleCell(path.Dir(slices.Min(slices.Collect(maps.Keys(changed)))))}}
	}
	program.Notebook.Past.Changed = changed
	decline, declined := errors.AsType[*job.Decline](verdict)
	if !declined || decline.Diagnostics[0].Cell > cells {
		return verdict
	}
	for _, was := range then {
		if changed[was.Path] == cells && was.Kind == ir.File {
			return &job.Decline{Outcome: job.Failed, Diagnostics: []job.Diagnostic{job.StaleCell(was.Path)}}
		}
	}
	return verdict
}

// stillHolds reports whether all that was seen at a path is so now. More of it may be seen than was.
func stillHolds(was, is ir.Input) bool {
	switch was.Kind {
	case ir.Listed:
		return (is.Kind == ir.Listed || is.Kind == ir.File) && was.Size == is.Size
	case ir.Unlisted:
		return isDirectory(is)
	default:
		return was.Kind == is.Kind && was.Size == is.Size && was.Identity == is.Identity
	}
}

// sourceBytes is the size of a program's text, and of what it carries about earlier cells.
func sourceBytes(program *ir.Program) int {
	size := len(program.Source)
	if program.Notebook != nil {
		size += int(textBytes(program.Notebook.Cells...))
	}
	if past := program.Past(); past != nil {
		size += int(textBytes(slices.Collect(maps.Keys(past.Changed))...)) / 8
	}
	return size
}
