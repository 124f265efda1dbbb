package fileio

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrInMemory is returned for scratch space on tmpfs, where a spill frees nothing.
var ErrInMemory = errors.New("the scratch directory is in memory (tmpfs); set TMPDIR to a directory on a disk")

// DefaultDir is where scratch files and staged outputs go: the first writable
// directory on a disk among TMPDIR, /var/tmp, /tmp and the user's cache. If there
// is none it is TMPDIR, which serves every job that neither spills nor writes much.
func DefaultDir() string {
	cache, _ := os.UserCacheDir()
	for _, dir := range []string{os.Getenv("TMPDIR"), "/var/tmp", "/tmp", cache} {
		if dir != "" && unix.Access(dir, unix.W_OK|unix.X_OK) == nil && !InMemory(dir) {
			return dir
		}
	}
	return os.TempDir()
}

// CreateScratch is CreateAnonymous for a spill: it refuses a directory that is in memory.
func CreateScratch(dir string) (*os.File, error) {
	if InMemory(dir) {
		return nil, ErrInMemory
	}
	return CreateAnonymous(dir)
}

const scratchPrefix = ".skilleffect-scratch-"

// SweepScratch removes the names left in dir by processes that were killed inside CreateAnonymous.
func SweepScratch(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), scratchPrefix) {
			_ = os.Remove(dir + "/" + entry.Name()) // it may be another user's
		}
	}
}

// CreateAnonymous makes a file in dir that has no name, so it cannot outlive its descriptor.
func CreateAnonymous(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, scratchPrefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil && !errors.Is(err, os.ErrNotExist) { // a sweep may be first
		file.Close()
		return nil, err
	}
	return file, nil
}
