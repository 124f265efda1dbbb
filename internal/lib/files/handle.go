package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// ErrDirectory is the error of acquiring a directory.
var ErrDirectory = errors.New("is a directory")

// Handle is an input that is open only while it is being read, so a program may
// hold views of any number of files. Only ReadAt is called from several goroutines.
type Handle struct {
	io.ReaderAt
	Inputs fs.FS
	Path   string
	// Size is set by Acquire.
	Size int64

	opened fs.File
	users  int
}

// NewHandle returns a handle of a file, and raises as open() does if there is none.
func NewHandle(t *vm.Thread, name string) *Handle {
	if MustStat(t, name).IsDir() {
		t.Throw(vm.NewOSError(t, vm.IsADirectoryError, int(syscall.EISDIR), "Is a directory", name))
	}
	return &Handle{Inputs: t.Inputs(), Path: Clean(t, name)}
}

// IsAbsent reports whether Acquire failed because the path names no file.
func IsAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrDirectory) }

// Acquire opens the file, unless it is open already.
func (h *Handle) Acquire() error {
	if h.users == 0 {
		opened, err := h.Inputs.Open(h.Path)
		if err != nil {
			return err
		}
		info, err := opened.Stat()
		readerAt, ok := opened.(io.ReaderAt)
		if err == nil && info.IsDir() {
			err = ErrDirectory
		} else if err == nil && !ok {
			err = fmt.Errorf("%s cannot be read at an offset", h.Path)
		}
		if err != nil {
			return errors.Join(err, opened.Close())
		}
		h.ReaderAt, h.opened, h.Size = readerAt, opened, info.Size()
	}
	h.users++
	return nil
}

// Release undoes an Acquire.
func (h *Handle) Release() {
	if h.users--; h.users == 0 {
		_ = h.opened.Close() // it was only read
	}
}
