// Package skill turns an Agent Skill into a contract: the relations and access
// modes that it calls for, with its own lines as evidence, and the checker's
// verdict on each example. A contract is only a report. Nothing in a skill
// reaches the checker but the source of its examples, and no file is opened.
package skill

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Limits on one skill. The format itself advises fewer than 500 lines.
const (
	MaxBytes    = 512 * mem.KiB
	maxExamples = 1000
	maxBorrowed = 50_000 // lines, over all examples
	maxNesting  = 100
	maxTime     = 30 * time.Second
)

// CodeUnrelated is the diagnostic of a skill that calls for no relation.
const CodeUnrelated job.Code = "unrelated-skill"

// Contract is what a skill calls for.
type Contract struct {
	Version int `json:"version"`
	// Outcome is accepted if the skill calls for some relation, whatever becomes of its examples.
	Outcome     job.Outcome      `json:"outcome"`
	Diagnostics []job.Diagnostic `json:"diagnostics"`
	Relations   []Demand         `json:"relations"`
	Examples    []Example        `json:"examples"`
}

// Demand is one relation that a skill calls for.
type Demand struct {
	Relation string     `json:"relation"`
	Evidence []Evidence `json:"evidence"`
	Modes    []Access   `json:"modes"`
}

// Access is one way in which a skill uses a relation.
type Access struct {
	Mode     Mode       `json:"mode"`
	Evidence []Evidence `json:"evidence"`
}

// Evidence is a line of the skill, and the mark that was found in it.
type Evidence struct {
	Line int    `json:"line"`
	Mark string `json:"mark"`
	Text string `json:"text"`
}

// Read makes the contract of a SKILL.md. An error is one of ctx or of the checker itself.
func Read(ctx context.Context, raw []byte, known []relations.Relation, library *vm.Library) (Contract, error) {
	timed, cancel := context.WithTimeoutCause(ctx, maxTime, overLimit("checking the examples takes more than %v", maxTime))
	defer cancel()
	contract := Contract{Version: job.Version, Outcome: job.Accepted, Diagnostics: []job.Diagnostic{}, Relations: []Demand{}, Examples: []Example{}}
	err := contract.fill(timed, raw, known, library)
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		contract.Outcome, contract.Diagnostics, err = decline.Outcome, decline.Diagnostics, nil
	}
	return contract, err
}

func (c *Contract) fill(ctx context.Context, raw []byte, known []relations.Relation, library *vm.Library) error {
	document, err := parse(raw)
	if err != nil {
		return err
	}
	examples := examiner{checker: checker.New(known, library), definitions: map[string]*statement{}}
	found := newFindings(known, library)
	borrowed := 0
	for _, block := range document.examples {
		example, err := examples.examine(ctx, block)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return err
		}
		if borrowed += len(example.borrowed); borrowed > maxBorrowed {
			return overLimit("the examples borrow more than %d lines of earlier ones", maxBorrowed)
		}
		c.Examples = append(c.Examples, example.Example)
		found.inExample(example)
	}
	found.inProse(document.prose)
	if c.Relations = found.demands(); len(c.Relations) > 0 {
		return nil
	}
	var names []string
	for _, relation := range known {
		names = append(names, relation.Name())
	}
	slices.Sort(names)
	return job.Declinef(job.Abstained, CodeUnrelated, "the skill reads none of the relations %v", names).WithHint("run its programs elsewhere")
}

func overLimit(format string, args ...any) error {
	return job.Declinef(job.Rejected, job.CodeLimit, format, args...).WithHint("move detail to files that the skill refers to")
}
