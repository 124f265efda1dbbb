package vmproc

import (
	"io"
	"maps"
	"os"
	"slices"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// The shares of fileio.StagingFootprint, and the limit on output.
const (
	openCache   = fileio.WriterFootprint - 2*step
	closedCache = fileio.StagingFootprint - fileio.WriterFootprint
	// step is the most that is written between two looks at the page cache.
	step = 64 << 10
	// maxOutput keeps a loop that never ends from filling the disk.
	maxOutput = 16 * mem.GiB
)

// staging writes outputs to the worker's files, and keeps their sizes and digests.
type staging struct {
	create func(path string) (*os.File, error)
	// inMemory says that the files are on tmpfs, from which nothing can be evicted.
	inMemory bool

	outputs map[string]*output
	open    []*output
	// leftCached is what closed outputs left in the page cache, and written counts all bytes.
	leftCached, written int64
}

func newStaging(create func(path string) (*os.File, error)) *staging {
	return &staging{create: create, outputs: map[string]*output{}}
}

type output struct {
	staging *staging
	path    string
	file    *os.File
	writer  *fileio.Writer
	sum     digest.Sum
	size    int64
	closed  bool
}

func (s *staging) Stdout() io.Writer {
	if s.outputs[""] == nil {
		s.outputs[""] = &output{staging: s, sum: digest.NewSum()}
	}
	return s.outputs[""]
}

func (s *staging) Create(path string) (io.WriteCloser, error) {
	if earlier := s.outputs[path]; earlier != nil {
		if err := earlier.Close(); err != nil {
			return nil, err
		}
	}
	o := &output{staging: s, path: path, sum: digest.NewSum()}
	s.outputs[path] = o
	return o, o.start()
}

func (s *staging) Reset() error {
	for len(s.open) > 0 {
		if err := s.open[0].Close(); err != nil {
			return err
		}
	}
	if s.outputs[""] != nil && s.outputs[""].file != nil {
		// The next run may print nothing, and so never replace this file.
		emptied, err := s.create("")
		if err != nil {
			return err
		}
		emptied.Close()
	}
	clear(s.outputs)
	return nil
}

func (s *staging) artifacts() (stdout job.Artifact, files []job.Artifact) {
	s.Stdout()
	for _, path := range slices.Sorted(maps.Keys(s.outputs)) {
		o := s.outputs[path]
		files = append(files, job.Artifact{Path: path, Size: o.size, Digest: o.sum.String()})
	}
	return files[0], files[1:]
}

func (o *output) start() (err error) {
	if o.file, err = o.staging.create(o.path); err != nil {
		return err
	}
	o.writer = fileio.NewWriter(o.file)
	o.staging.open = append(o.staging.open, o)
	return nil
}

func (o *output) Write(p []byte) (n int, err error) {
	if o.closed {
		return 0, vm.Abstainf("%s is open for writing twice at once", o.path)
	}
	if err := o.staging.charge(len(p)); err != nil {
		return 0, err
	}
	if o.file == nil {
		if err := o.start(); err != nil {
			return 0, err
		}
	}
	for part := range slices.Chunk(p, step) {
		if _, err := o.writer.Write(part); err != nil {
			return n, err
		}
		o.sum.Write(part)
		o.size += int64(len(part))
		n += len(part)
		if err := o.staging.trim(); err != nil {
			return n, err
		}
	}
	return n, nil
}

func (s *staging) charge(n int) error {
	s.written += int64(n)
	if s.inMemory && s.written > openCache {
		return job.Declinef(job.Failed, job.CodeInfrastructure, "the output is larger than %v and %v", mem.Bytes(openCache), fileio.ErrInMemory)
	}
	if mem.Bytes(s.written) > maxOutput {
		return job.Declinef(job.Failed, job.CodeCapacity, "the program wrote more than %v", maxOutput).WithHint("look for a loop that does not end")
	}
	return nil
}

// trim evicts the open outputs if together they hold more than one alone may.
func (s *staging) trim() error {
	var cached int64
	for _, o := range s.open {
		cached += o.writer.Cached()
	}
	if cached <= openCache {
		return nil
	}
	for _, o := range s.open {
		if err := o.writer.Evict(); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) Close() error {
	if o.closed || o.file == nil {
		return nil
	}
	s := o.staging
	o.closed, s.open = true, slices.DeleteFunc(s.open, func(other *output) bool { return other == o })
	defer o.file.Close()
	// Waiting for the disk would be most of a small job's time, so a little may stay cached.
	if held := o.writer.Cached() + int64(os.Getpagesize()); s.leftCached+held <= closedCache {
		s.leftCached += held
		return nil
	}
	return o.writer.Evict()
}
