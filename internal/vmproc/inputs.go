package vmproc

import (
	"io/fs"
	"os"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
)

// inputFS opens the inputs whose bytes may be read. Names, sizes and listings are in the IR itself.
type inputFS struct {
	inputs []ir.Input
	open   func(path string) (*os.File, error)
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
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	safe, err := fileio.NewFile(file)
	if err != nil {
		return nil, err
	}
	if f.progress != nil {
		return watchedFile{safe, f.progress}, nil
	}
	return safe, nil
}

type watchedFile struct {
	*fileio.File
	progress func(done, total int64)
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	f.progress(offset+int64(n), f.Size())
	return n, err
}

func (f inputFS) Stat(name string) (fs.FileInfo, error) { return ir.Tree(f.inputs).Stat(name) }

func (f inputFS) ReadDir(name string) ([]fs.DirEntry, error) { return ir.Tree(f.inputs).ReadDir(name) }
