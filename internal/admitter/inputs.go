package admitter

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	// A request to the store fetches at least minPiece. That doubles, up to maxPiece, while reads follow each other.
	minPiece = 32 << 10
	maxPiece = 256 << 10
	// A check keeps its latest pieces, because a reader of HDF5 or Parquet goes back and forth.
	maxPieces = 128
	maxHeld   = 8 << 20
)

// Check checks a proposal against the bytes that its tenant has uploaded.
func (s *Service) Check(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Record, error) {
	files := &uploads{ctx: ctx, store: s.Store, tenant: tenant, inputs: map[string]ir.Input{}}
	snapshot, err := checker.Proposed(proposal.Inputs, files)
	if err == nil {
		err = files.bind(proposal.Inputs, &s.sightings)
	}
	if err == nil {
		err = Recall(ctx, s.Store, tenant, proposal)
	}
	if err != nil {
		return nil, err
	}
	record, err := s.Checker.Check(ctx, proposal, snapshot)
	if files.fault != nil { // a relation may have taken it for a fact about the input
		return nil, files.fault
	}
	return record, err
}

// uploads reads a proposal's files by ranges, so a check downloads only what it samples.
type uploads struct {
	ctx    context.Context
	store  store.Store
	tenant string
	inputs map[string]ir.Input

	mu     sync.Mutex
	fault  error
	pieces []piece
	held   int
}

// bind accepts the files that are in the store as the proposal describes them.
func (u *uploads) bind(inputs []ir.Input, sightings *store.Sightings) error {
	var digests []string
	for _, input := range inputs {
		if input.Kind != ir.File {
			continue
		}
		if err := job.ValidateDigest(input.Identity); err != nil {
			return job.Declinef(job.Rejected, job.CodeMalformed, "the identity of the input %q: %v", input.Path, err)
		}
		u.inputs[input.Path], digests = input, append(digests, input.Identity)
	}
	sizes, err := sightings.InputSizes(u.ctx, u.store, u.tenant, digests)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		switch size, present := sizes[input.Identity]; {
		case input.Kind != ir.File:
		case !present:
			return job.Declinef(job.Rejected, job.CodeMalformed, "the input %q is not in the store", input.Path).WithHint("upload it first")
		case size != input.Size:
			return job.Declinef(job.Rejected, job.CodeMalformed, "the input %q has %d bytes, not %d", input.Path, size, input.Size)
		}
	}
	return nil
}

func (u *uploads) Open(name string) (fs.File, error) {
	input, known := u.inputs[name]
	if !known {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return upload{io.NewSectionReader(ranges{u, input}, 0, input.Size), input}, nil
}

type upload struct {
	*io.SectionReader
	input ir.Input
}

func (u upload) Stat() (fs.FileInfo, error) { return u.input.Stat() }
func (upload) Close() error                 { return nil }

// ranges reads one input through the pieces that its check has fetched.
type ranges struct {
	*uploads
	input ir.Input
}

// A piece is part of the input with a digest.
type piece struct {
	identity string
	start    int64
	data     []byte
}

// ReadAt is called only within the input.
func (r ranges) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	end, length := offset+int64(len(p)), int64(minPiece)
	for _, held := range r.pieces {
		switch size := int64(len(held.data)); {
		case held.identity != r.input.Identity || offset < held.start:
		case end <= held.start+size:
			return copy(p, held.data[offset-held.start:]), nil
		case offset <= held.start+size:
			length = max(length, min(2*size, maxPiece))
		}
	}
	start := offset - offset%(minPiece/2)
	data := make([]byte, min(max(end, start+length), r.input.Size)-start)
	body, err := r.store.Read(r.ctx, store.InputKey(r.tenant, r.input.Identity), start, int64(len(data)))
	if err == nil {
		_, err = io.ReadFull(body, data)
		body.Close()
	}
	if err != nil {
		r.fault = cmp.Or(r.fault, err)
		return 0, err
	}
	for r.held += len(data); r.held > maxHeld && len(r.pieces) > 0 || len(r.pieces) == maxPieces; r.pieces = slices.Delete(r.pieces, 0, 1) {
		r.held -= len(r.pieces[0].data)
	}
	r.pieces = append(r.pieces, piece{r.input.Identity, start, data})
	return copy(p, data[offset-start:]), nil
}
