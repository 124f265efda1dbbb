package vmproc

import (
	"os"
	"slices"
	"sync"

	"github.com/skilleffect/skilleffect/internal/fileio"
)

// recentCount inputs stay open after their last use.
const recentCount = 8

// recentFiles shares descriptors among the uses of an input. Opening one is a
// round trip to the worker, which costs more than reading a window.
type recentFiles struct {
	open func(path string) (*os.File, error)
	mu   sync.Mutex
	// files is in the order of opening, and counts as one user of each.
	files []*sharedFile
}

type sharedFile struct {
	*fileio.File
	path  string
	users int
}

func (r *recentFiles) acquire(path string) (*sharedFile, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.files, func(f *sharedFile) bool { return f.path == path }); i >= 0 {
		r.files[i].users++
		return r.files[i], nil
	}
	opened, err := r.open(path)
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
	r.files = append(r.files, &sharedFile{File: file, path: path, users: 2})
	return r.files[len(r.files)-1], nil
}

func (r *recentFiles) release(f *sharedFile) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.leave()
}

func (f *sharedFile) leave() {
	if f.users--; f.users == 0 {
		_ = f.Close() // it was only read
	}
}
