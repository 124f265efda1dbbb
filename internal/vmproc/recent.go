package vmproc

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

// recentCount inputs stay open after their last use.
const recentCount = 8

// recentFiles shares descriptors among the uses of an input. Opening one is a
// round trip to the worker, which costs more than reading a window.
type recentFiles struct {
	open func(path string) (file, supply *os.File, err error)
	mu   sync.Mutex
	// files is in the order of opening, and counts as one user of each.
	files []*sharedFile
}

type sharedFile struct {
	*fileio.File
	path  string
	users int
	// supply is set if the file has holes.
	supply *wire.Supply
}

func (f *sharedFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.supply != nil {
		if err := f.supply.Await(offset, len(p)); err != nil {
			// The program could catch an error, and go on to print what Python would not.
			fmt.Fprintf(os.Stderr, "the worker did not supply %s: %v\n", f.path, err)
			os.Exit(1)
		}
	}
	return f.File.ReadAt(p, offset)
}

func (r *recentFiles) acquire(path string) (*sharedFile, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.files, func(f *sharedFile) bool { return f.path == path }); i >= 0 {
		r.files[i].users++
		return r.files[i], nil
	}
	opened, line, err := r.open(path)
	if err != nil {
		return nil, err
	}
	file, err := fileio.NewFile(opened)
	if err != nil {
		return nil, err
	}
	if len(r.files) == recentCount {
		r.files[0].leave()
		r.files = slices.Delete(r.files, 0, 1)
	}
	shared := &sharedFile{File: file, path: path, users: 2}
	if line != nil {
		shared.supply = wire.NewSupply(line, file.Size())
	}
	r.files = append(r.files, shared)
	return shared, nil
}

func (r *recentFiles) release(f *sharedFile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.leave()
}

func (f *sharedFile) leave() {
	if f.users--; f.users == 0 {
		_ = f.Close() // it was only read
		if f.supply != nil {
			_ = f.supply.Close()
		}
	}
}
