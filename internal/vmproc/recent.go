package vmproc

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

// recentCount inputs stay open before their first use or after their last.
const recentCount = 8 + wire.MaxPaths

// recentFiles shares descriptors among the uses of an input. Opening one is a
// round trip to the worker, which costs more than reading a window.
type recentFiles struct {
	open func(paths ...string) ([]wire.Received, error)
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
	if r.find(path) == nil {
		if err := r.add(path); err != nil {
			return nil, err
		}
	}
	f := r.find(path)
	f.users++
	return f, nil
}

// expect opens some inputs in one round trip. A failure shows when one of them is acquired.
func (r *recentFiles) expect(paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if paths = slices.DeleteFunc(paths, func(path string) bool { return r.find(path) != nil }); len(paths) > 0 {
		_ = r.add(paths[:min(len(paths), wire.MaxPaths)]...)
	}
}

func (r *recentFiles) find(path string) *sharedFile {
	if i := slices.IndexFunc(r.files, func(f *sharedFile) bool { return f.path == path }); i >= 0 {
		return r.files[i]
	}
	return nil
}

func (r *recentFiles) add(paths ...string) error {
	received, err := r.open(paths...)
	for i, opened := range received {
		file, failure := fileio.NewFile(opened.File)
		if failure != nil {
			err = failure
			continue
		}
		if len(r.files) == recentCount {
			r.files[0].leave()
			r.files = slices.Delete(r.files, 0, 1)
		}
		shared := &sharedFile{File: file, path: paths[i], users: 1}
		if opened.Supply != nil {
			shared.supply = wire.NewSupply(opened.Supply, file.Size())
		}
		r.files = append(r.files, shared)
	}
	return err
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
