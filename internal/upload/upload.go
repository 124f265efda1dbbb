// Package upload turns the local files that a program reads into inputs named
// by their digest. It reads a large file again only if the file has changed.
package upload

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

const (
	// worthRemembering is the size from which a look-up beats hashing.
	worthRemembering = 64 << 10
	// settled is the coarsest clock of a file system. Within it, a file can change and keep its times.
	settled = 2 * time.Second
)

// Files reads the inputs of one snapshot.
type Files struct {
	Local *checker.Local
	// Total is the size of the files opened so far, and Done how much of them was read.
	Total, Done atomic.Int64
}

// Open reads an input, counting its bytes, until ctx ends.
func (f *Files) Open(ctx context.Context, input ir.Input) (fs.File, error) {
	file, err := f.Local.Open(input.Path)
	if err != nil {
		return nil, err
	}
	f.Total.Add(input.Size)
	return counted{file, ctx, &f.Done}, nil
}

type counted struct {
	fs.File
	ctx  context.Context
	done *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := c.File.Read(p)
	c.done.Add(int64(n))
	return n, err
}

// Name replaces the local identity of each file among inputs with its digest.
func (f *Files) Name(ctx context.Context, inputs []ir.Input) error {
	var known memo
	if cache, err := os.UserCacheDir(); err == nil {
		known.dir = filepath.Join(cache, "skilleffect", "digests")
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, input := range inputs {
		if input.Kind != ir.File {
			continue
		}
		if sum, found := known.recall(input.Identity); found {
			inputs[i].Identity = sum
			continue
		}
		group.Go(func() (err error) {
			inputs[i].Identity, err = f.hash(ctx, input, known)
			return err
		})
	}
	return group.Wait()
}

func (f *Files) hash(ctx context.Context, input ir.Input, known memo) (string, error) {
	started := time.Now()
	file, err := f.Open(ctx, input)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum, size, err := digest.Read(io.LimitReader(file, input.Size+1))
	if err != nil {
		return "", err
	}
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if size != input.Size || fileio.Identity(info) != input.Identity {
		return "", Changed(input.Path)
	}
	if size >= worthRemembering && started.Sub(info.ModTime()) > settled {
		known.remember(input.Identity, sum)
	}
	return sum, nil
}

// Changed is the verdict on a job whose input changed while it was being sent.
func Changed(what string) error {
	return job.Declinef(job.Failed, job.CodeInputChanged, "%s changed while it was being read", what).
		WithHint("submit the job again when nothing is writing to it")
}
