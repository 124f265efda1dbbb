package admitter

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"sync"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// readAhead is the least that one request to the store fetches.
const readAhead = 256 << 10

// Check checks a proposal against the bytes that its tenant has uploaded.
func (s *Service) Check(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Record, error) {
	files := &uploads{ctx: ctx, store: s.Store, tenant: tenant, inputs: map[string]ir.Input{}}
	snapshot, err := checker.Proposed(proposal.Inputs, files)
	if err == nil {
		err = files.bind(proposal.Inputs)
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

	mu    sync.Mutex
	fault error
}

// bind accepts the files that are in the store as the proposal describes them.
func (u *uploads) bind(inputs []ir.Input) error {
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
	sizes, err := store.InputSizes(u.ctx, u.store, u.tenant, digests)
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
	return upload{io.NewSectionReader(&ranges{uploads: u, input: input}, 0, input.Size), input}, nil
}

type upload struct {
	*io.SectionReader
	input ir.Input
}

func (u upload) Stat() (fs.FileInfo, error) { return u.input.Stat() }
func (upload) Close() error                 { return nil }

// ranges keeps the last range that it fetched, to serve small reads in a row.
type ranges struct {
	*uploads
	input ir.Input
	start int64
	data  []byte
}

// ReadAt is called only within the input.
func (r *ranges) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if offset < r.start || offset+int64(len(p)) > r.start+int64(len(r.data)) {
		data := make([]byte, min(int64(max(len(p), readAhead)), r.input.Size-offset))
		body, err := r.store.Read(r.ctx, store.InputKey(r.tenant, r.input.Identity), offset, int64(len(data)))
		if err == nil {
			_, err = io.ReadFull(body, data)
			body.Close()
		}
		if err != nil {
			r.fault = cmp.Or(r.fault, err)
			return 0, err
		}
		r.start, r.data = offset, data
	}
	return copy(p, r.data[offset-r.start:]), nil
}
