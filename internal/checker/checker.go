// Package checker turns a proposal into a record: the program's scans, its
// configuration and its memory bound. It trusts nothing in the proposal and runs
// none of it. What it accepts uses only audited names, and can touch only the
// files that the record lists.
package checker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Limits on one check. The parser has its own.
const (
	maxTime        = 10 * time.Second
	maxSteps       = 2_000_000
	maxValues      = 4096     // constants that one expression may stand for
	maxNumbers     = 256      // the same for numbers, which seldom name files
	maxSize        = 64 << 10 // bytes of one constant
	maxFolded      = 32 << 20 // bytes of all constants, past which values are unknown
	maxInputs      = job.MaxInputs
	maxEntries     = 2 * maxInputs // proposed inputs, with the directories above them
	maxPath        = 4096
	maxArgs        = 2 * mem.MiB // what Linux allows a command line
	maxDiagnostics = 50
)

// Checker checks proposals against a set of relations. It is safe for concurrent use.
type Checker struct {
	relations []relations.Relation
	library   *vm.Library
}

// New returns a checker. The library must hold the relations' vocabularies.
func New(known []relations.Relation, library *vm.Library) *Checker {
	return &Checker{known, library}
}

// Check derives a proposal's record. A verdict on the proposal is a
// *job.Decline; any other error is a fault of the snapshot or of ctx.
func (c *Checker) Check(ctx context.Context, proposal *job.Proposal, snapshot Snapshot) (*job.Record, error) {
	program, err := c.derive(ctx, proposal, snapshot)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(proposal.Cap, job.DefaultCap)
	if proposal.Record != nil {
		return c.rebuild(program, proposal.Record, limit)
	}
	return c.choose(program, limit)
}

// Resolve lists what a program can see of the snapshot, which is what a proposal
// sent elsewhere must carry. It declines what Check declines, the cap aside.
func (c *Checker) Resolve(ctx context.Context, proposal *job.Proposal, snapshot Snapshot) ([]ir.Input, error) {
	program, err := c.derive(ctx, proposal, snapshot)
	return program.Inputs, err
}

// derive builds all of the IR but its configuration, of which it sets only what the program would like.
func (c *Checker) derive(ctx context.Context, proposal *job.Proposal, snapshot Snapshot) (program ir.Program, err error) {
	// One program must not take down the service that checks them all.
	defer func() {
		if fault := recover(); fault != nil {
			err = job.Declinef(job.Failed, job.CodeInternal, "checking failed: %v", fault).
				WithHint("this is a fault in SkillEffect; please report it with the program")
		}
	}()
	program = ir.Program{Version: ir.Version, Name: proposal.Name, Source: proposal.Source, Args: proposal.Args}
	if size := textBytes(proposal.Args...) + textBytes(proposal.Name); size > maxArgs {
		return program, job.Declinef(job.Rejected, job.CodeLimit, "the program's name and arguments take %v and the limit is %v", size, maxArgs).
			WithHint("keep data in a file that the program reads")
	}
	module, err := parse(&program, proposal)
	if err != nil {
		return program, err
	}
	timed, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	a := newAnalysis(timed, c, module, &program, snapshot)
	a.run()
	switch {
	case ctx.Err() != nil:
		return program, ctx.Err()
	case a.exhausted():
		return program, job.Declinef(job.Rejected, job.CodeLimit, "checking the program takes more than %d steps or %v", maxSteps, maxTime).
			WithHint("simplify the program, or name fewer files")
	case a.fault != nil:
		return program, fmt.Errorf("reading the inputs: %w", a.fault)
	}
	if a.large.keptBy(module) {
		program.Config.State = ampleState
	}
	if objects := c.objects(program.Scans); objects > 0 && streams(module) {
		program.Config.Loan = objects.Times(platform.Alpha)
	}
	program.Config.Uncached = a.chunked > 0 && a.chunked == len(program.Scans) && reducesByChunk(module, a.singles)
	if proposal.Trail != nil {
		err = noteChanges(&program, proposal.Trail, a.verdict())
		return program, err
	}
	return program, a.verdict()
}
