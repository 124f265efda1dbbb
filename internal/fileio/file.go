// Package fileio reads and writes files of any size without filling the page
// cache. The kernel charges cached pages to the cgroup that first touches them,
// so a plain read of a cold file, or a plain write, runs a correct job into its
// memory limit. Pages that were cached already are used and left alone.
package fileio

import (
	"io"
	"io/fs"
	"os"
	"sync/atomic"
)

// piece is the most that one system call moves, and so the most page cache it holds.
const piece = 256 << 10

// File reads a regular file. ReadAt is safe for concurrent use. There is no
// read-ahead, so callers should read in windows of 64 KiB or more.
type File struct {
	file *os.File
	fd   int
	*io.SectionReader
	info fs.FileInfo
	// evicting is set once the kernel has refused to drop pages by itself.
	evicting atomic.Bool
}

// NewFile takes over an open file, and closes it on failure.
func NewFile(file *os.File) (*File, error) {
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return newFile(file, info), nil
}

func newFile(file *os.File, info fs.FileInfo) *File {
	f := &File{file: file, fd: int(file.Fd()), info: info}
	f.SectionReader = io.NewSectionReader(f, 0, info.Size())
	disableReadAhead(f.fd)
	return f
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	done := 0
	for done < len(p) {
		n, err := f.readPiece(p[done:min(len(p), done+piece)], offset+int64(done))
		if err != nil {
			return done, &fs.PathError{Op: "read", Path: f.file.Name(), Err: err}
		}
		if n == 0 {
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}

// Stat describes the file as it was when opened.
func (f *File) Stat() (fs.FileInfo, error) { return f.info, nil }

// Close releases the file. No read may be in progress.
func (f *File) Close() error {
	f.fd = -1
	return f.file.Close()
}

// FS makes the regular files of an operating system's file system, such as
// os.DirFS or os.Root.FS, open as *File.
func FS(files fs.FS) fs.FS { return safeFS{files} }

type safeFS struct{ files fs.FS }

func (s safeFS) Open(name string) (fs.File, error) {
	opened, err := s.files.Open(name)
	if err != nil {
		return nil, err
	}
	if file, ok := opened.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return newFile(file, info), nil
		}
	}
	return opened, nil
}

func (s safeFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.files, name) }
