//go:build !linux

package fileio

import (
	"errors"
	"io"
	"os"
)

// Only Linux charges the page cache to a job, so plain reads and writes do elsewhere.

// InMemory reports whether files in dir are held in memory.
func InMemory(string) bool { return false }

func (f *File) readPiece(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func disableReadAhead(int)                      {}
func evictRead(int, int64, int64)               {}
func startWriteback(*os.File, int64, int64)     {}
func evictWritten(*os.File, int64, int64) error { return nil }
func bypassCache(*os.File) bool                 { return true }
