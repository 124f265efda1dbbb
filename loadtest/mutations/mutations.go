// Package mutations offers the checker builders' records, as an admitter
// receives them: legal ones, which it must accept, and altered ones, which it
// must reject.
package mutations

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
)

// roomy is a cap that no record here is declined for.
const roomy = 1024 * mem.GiB

// Legal names the records that were not altered, beside the names of Kinds.
const Legal = "legal"

// Tally counts the records of one kind for one relation.
type Tally struct {
	Relation string `json:"relation"`
	Kind     string `json:"kind"`
	Offered  int    `json:"offered"`
	// Right counts legal records that were accepted as they stood, and altered ones that were rejected.
	Right int `json:"right"`
}

// Result is what the checker did with every record.
type Result struct {
	Tallies []Tally `json:"tallies"`
	// Wrong describes each record that was not treated rightly.
	Wrong []string `json:"wrong,omitempty"`
}

// Check is the checker's entry.
type Check func(context.Context, *job.Proposal, checker.Snapshot) (*job.Record, error)

type trial struct {
	Result
	builder *checker.Checker
	check   Check
	random  *rand.Rand
}

// Run offers check the given number of configurations of each program, and
// several alterations of each kind to each. It writes the inputs below dir.
func Run(ctx context.Context, check Check, dir string, seed uint64, configurations int) (Result, error) {
	t := &trial{builder: checker.New(registry.Relations(), registry.Library()), check: check, random: rand.New(rand.NewPCG(seed, 0))}
	subjects, err := makeSubjects(dir, seed)
	for i := 0; err == nil && i < len(subjects); i++ {
		err = t.try(ctx, subjects[i], configurations)
	}
	for _, relation := range registry.Relations() {
		if err == nil && !slices.ContainsFunc(t.Tallies, func(tally Tally) bool { return tally.Relation == relation.Name() }) {
			err = fmt.Errorf("no program here reads the relation %s", relation.Name())
		}
	}
	return t.Result, err
}

func (t *trial) try(ctx context.Context, s subject, configurations int) error {
	const perKind = 4
	files, err := checker.NewLocal(s.dir)
	if err != nil {
		return err
	}
	chosen, err := t.builder.Check(ctx, &job.Proposal{Source: s.source, Cap: roomy}, files)
	if err != nil {
		return fmt.Errorf("%w, in\n%s", err, s.source)
	}
	relation := chosen.IR.Scans[0].Relation
	for range configurations {
		legal := encode(job.Proposal{Version: job.Version, Source: s.source, Cap: roomy, Record: t.builder.Reconfigure(chosen, t.configuration(), roomy)})
		offered, record, err := t.offer(ctx, legal, files)
		t.count(relation, Legal, err == nil && bytes.Equal(encode(record), encode(offered.Record)), legal, err)
		for _, kind := range Kinds {
			for range perKind {
				altered, err := t.alter(kind, legal)
				if err != nil {
					return err
				}
				_, _, err = t.offer(ctx, altered, files)
				decline, declined := errors.AsType[*job.Decline](err)
				t.count(relation, kind.Name, declined && decline.Diagnostics[0].Code == job.CodeRecordMismatch, altered, err)
			}
		}
	}
	return nil
}

func (t *trial) configuration() ir.Config {
	size := func(least mem.Bytes) mem.Bytes {
		return least + mem.Bytes(t.random.Int64N(int64(least)<<t.random.IntN(7)))
	}
	return ir.Config{
		Window: size(64 * mem.KiB), Threads: 1 + t.random.IntN(8), Heap: size(mem.MiB), State: size(mem.MiB), Output: size(2 * mem.MiB),
	}
}

// alter returns a proposal that is known to differ from the legal one.
func (t *trial) alter(kind Kind, legal []byte) ([]byte, error) {
	proposal, err := job.DecodeProposal(legal)
	if err != nil {
		return nil, err
	}
	kind.ways[t.random.IntN(len(kind.ways))](proposal, t.random)
	altered := encode(proposal)
	if bytes.Equal(altered, legal) {
		return nil, fmt.Errorf("an alteration of kind %s changed nothing in %s", kind.Name, legal)
	}
	return altered, nil
}

func (t *trial) offer(ctx context.Context, message []byte, files checker.Snapshot) (*job.Proposal, *job.Record, error) {
	proposal, err := job.DecodeProposal(message)
	if err != nil {
		return nil, nil, err
	}
	record, err := t.check(ctx, proposal, files)
	return proposal, record, err
}

func (t *trial) count(relation, kind string, right bool, message []byte, verdict error) {
	i := slices.IndexFunc(t.Tallies, func(tally Tally) bool { return tally.Relation == relation && tally.Kind == kind })
	if i < 0 {
		i, t.Tallies = len(t.Tallies), append(t.Tallies, Tally{Relation: relation, Kind: kind})
	}
	if t.Tallies[i].Offered++; right {
		t.Tallies[i].Right++
	} else {
		t.Wrong = append(t.Wrong, fmt.Sprintf("%s, %s: the checker said %v to %s", relation, kind, verdict, message))
	}
}

// encode is for values that are plain data.
func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
