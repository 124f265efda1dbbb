package csv

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
)

var errDirectory = errors.New("is a directory")

// file is open only while it is being read, so a program may hold frames of
// any number of files. Only ReadAt is called from several goroutines.
type file struct {
	io.ReaderAt
	inputs fs.FS
	path   string
	opened fs.File
	size   int64
	// cut is how many bytes at the end are left out.
	cut   int64
	users int
}

func (f *file) acquire() error {
	if f.users == 0 {
		opened, err := f.inputs.Open(f.path)
		if err != nil {
			return err
		}
		info, err := opened.Stat()
		readerAt, ok := opened.(io.ReaderAt)
		if err == nil && info.IsDir() {
			err = errDirectory
		} else if err == nil && !ok {
			err = fmt.Errorf("%s cannot be read at an offset", f.path)
		}
		if err != nil {
			return errors.Join(err, opened.Close())
		}
		f.ReaderAt, f.opened, f.size = readerAt, opened, info.Size()
	}
	f.users++
	return nil
}

func (f *file) release() {
	if f.users--; f.users == 0 {
		_ = f.opened.Close() // it was only read
	}
}

func (f *file) input(o *options) csv.Input {
	return csv.Input{File: f, Size: f.size - f.cut, Gzip: o.Compression == "gzip", Encoding: o.Encoding}
}
