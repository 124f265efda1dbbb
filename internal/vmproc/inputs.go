package vmproc

import (
	"io/fs"
	"os"
	"slices"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
)

// inputFS opens the inputs whose bytes may be read. Names, sizes and listings are in the IR itself.
type inputFS struct {
	inputs []ir.Input
	open   func(path string) (*os.File, error)
}

func (f inputFS) Open(name string) (fs.File, error) {
	i, found := slices.BinarySearchFunc(f.inputs, name, ir.ComparePath)
	if !found || f.inputs[i].Kind == ir.Absent {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if f.inputs[i].Kind != ir.File {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	file, err := f.open(name)
	if err != nil {
		return nil, err
	}
	safe, err := fileio.NewFile(file)
	if err != nil {
		return nil, err
	}
	return safe, nil
}
