package local

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
)

var errModified = errors.New("it was modified or replaced")

// inputs gives a worker the files of the directory that was checked.
type inputs struct{ files *checker.Local }

func (in inputs) Open(_ context.Context, input ir.Input) (*os.File, error) {
	file, err := in.files.OpenFile(input.Path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && fileio.Identity(info) != input.Identity {
		err = errModified
	}
	if err == nil {
		err = syscall.SetNonblock(int(file.Fd()), false)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Verify looks only at files whose bytes may have been read. The program saw
// names and sizes as they were checked, whatever has become of them.
func (in inputs) Verify(input ir.Input) error {
	if input.Kind != ir.File || in.files.Unchanged(input) {
		return nil
	}
	now, err := in.files.Lookup(input.Path)
	switch now.Real = input.Real; {
	case err != nil || now.Kind == ir.Absent:
		return errors.New("it is gone")
	case now != input:
		return errModified
	}
	return nil
}
