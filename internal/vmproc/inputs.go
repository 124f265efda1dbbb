package vmproc

import (
	"io"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
)

// inputFS opens the inputs whose bytes may be read. Names, sizes and listings are in the IR itself.
type inputFS struct {
	inputs []ir.Input
	recent *recentFiles
	// progress, if set, hears where each read ends.
	progress func(done, total int64)
}

func (f inputFS) Open(name string) (fs.File, error) {
	input, err := ir.Tree(f.inputs).Lookup(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	if input.Kind != ir.File {
		return input.OpenEmpty()
	}
	shared, err := f.recent.acquire(name)
	if err != nil {
		return nil, err
	}
	file := &inputFile{shared: shared, recent: f.recent, progress: f.progress}
	file.SectionReader = io.NewSectionReader(shared, 0, shared.Size())
	return file, nil
}

// Expect hears which files will be opened next, and may change the list.
func (f inputFS) Expect(names []string) {
	f.recent.expect(slices.DeleteFunc(names, func(name string) bool {
		input, _ := ir.Tree(f.inputs).Lookup(name)
		return input.Kind != ir.File
	}))
}

// inputFile is one use of a shared descriptor, with a position of its own.
type inputFile struct {
	*io.SectionReader
	shared   *sharedFile
	recent   *recentFiles
	progress func(done, total int64)
	closed   bool
}

func (f *inputFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.shared.ReadAt(p, offset)
	if f.progress != nil {
		f.progress(offset+int64(n), f.Size())
	}
	return n, err
}

func (f *inputFile) Stat() (fs.FileInfo, error) { return f.shared.Stat() }

func (f *inputFile) Close() error {
	if f.closed {
		return fs.ErrClosed
	}
	f.closed = true
	f.recent.release(f.shared)
	return nil
}

func (f inputFS) Stat(name string) (fs.FileInfo, error) { return ir.Tree(f.inputs).Stat(name) }

func (f inputFS) ReadDir(name string) ([]fs.DirEntry, error) { return ir.Tree(f.inputs).ReadDir(name) }
