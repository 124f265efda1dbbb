// Package relationstest runs a program on one input, for the tests of a relation.
package relationstest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"testing"
	"testing/fstest"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Job is a program that makes one read.
type Job struct {
	Relation relations.Relation
	Library  *vm.Library
	Call     relations.Call
	Source   string
	// ListWeight is as in vm.Env.
	ListWeight mem.Bytes
}

// Outcome is what a Job did.
type Outcome struct {
	job.Result
	Output string
	Scan   ir.Scan
}

type staging struct{ bytes.Buffer }

func (s *staging) Stdout() io.Writer                   { return &s.Buffer }
func (*staging) Create(string) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }

func (s *staging) Reset() error {
	s.Buffer.Reset()
	return nil
}

// Run runs the job on data. It fails the test if the run breaks or its witness is refused.
func (j Job) Run(t testing.TB, data []byte) Outcome {
	t.Helper()
	inputs := fstest.MapFS{j.Call.Path: {Data: data}}
	options, _, recogniseErr := j.Relation.Recognise(j.Call)
	claim := relations.Claim{Call: j.Call.Name, Path: j.Call.Path, Options: options}
	facts, factsErr := j.Relation.Facts(inputs, claim)
	lowered, lowerErr := j.Relation.Lower(claim, facts)
	if err := errors.Join(recogniseErr, factsErr, lowerErr); err != nil {
		t.Fatal(err)
	}
	// The heap that is measured is shared with the test.
	config := ir.Config{Window: 64 * mem.KiB, Threads: 2, Heap: mem.GiB, State: mem.MiB, Arena: 8 * mem.MiB}
	scratch, out := fileio.OpenScratch("", mem.GiB), new(staging)
	defer scratch.Close()
	program := &ir.Program{Source: j.Source, Scans: []ir.Scan{lowered.Scan}, Config: config}
	result := vm.Run(context.Background(), &vm.Env{Program: program, Library: j.Library, Inputs: inputs, Staging: out, Scratch: scratch, ListWeight: j.ListWeight})
	if result.Outcome != job.Published && result.Outcome != job.Raised && result.Outcome != job.Abstained {
		t.Fatalf("%s: %v", result.Outcome, result.Diagnostics)
	}
	for _, witness := range result.Witness.Scans {
		if err := j.Relation.Verify(lowered.Scan, witness, result.Outcome == job.Raised); err != nil && result.Outcome != job.Abstained {
			t.Fatal(err)
		}
	}
	return Outcome{result, out.String(), lowered.Scan}
}

// Refusal returns what the postcondition says of the outcome's witness once it is spoilt, or "" if it passes.
func (j Job) Refusal(o Outcome, spoil func(scan *ir.Scan, w *job.ScanWitness)) string {
	w := o.Witness.Scans[0]
	w.Counts = maps.Clone(w.Counts)
	spoil(&o.Scan, &w)
	if err := j.Relation.Verify(o.Scan, w, false); err != nil {
		return err.Error()
	}
	return ""
}
