package checker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Local is the snapshot of a working directory. No path leaves it, by ".." or
// by a link, except into one of the other roots.
type Local struct {
	// roots are absolute and free of links. The first is the working directory.
	roots []string
}

// NewLocal returns the snapshot of dir, in which the other roots may be read too.
func NewLocal(dir string, others ...string) (*Local, error) {
	l := &Local{}
	for _, root := range append([]string{dir}, others...) {
		resolved, err := filepath.Abs(root)
		if err == nil {
			resolved, err = filepath.EvalSymlinks(resolved)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot use the directory %s: %w", root, err)
		}
		l.roots = append(l.roots, resolved)
	}
	return l, nil
}

// holds reports whether a path leads into the working directory, as an output's must.
func (l *Local) holds(name string) bool {
	_, err := l.locate(name, l.roots[:1])
	return err == nil
}

func (l *Local) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.roots[0], name)
}

// locate returns where a path leads below one of the roots, as an absolute path without links.
func (l *Local) locate(name string, roots []string) (string, error) {
	full, missing := l.absolute(name), ""
	resolved, err := filepath.EvalSymlinks(full)
	for err != nil && full != filepath.Dir(full) {
		if _, err := os.Readlink(full); err == nil {
			return "", unusable(name, errors.New("it passes through a broken link"))
		}
		full, missing = filepath.Dir(full), filepath.Join(filepath.Base(full), missing)
		resolved, err = filepath.EvalSymlinks(full)
	}
	resolved = filepath.Join(resolved, missing)
	for _, root := range roots {
		if inside, err := filepath.Rel(root, resolved); err == nil && isLocal(inside) {
			return resolved, nil
		}
	}
	return "", outside(name)
}

func unusable(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return job.Declinef(job.Abstained, job.CodeUnboundedPath, "%q cannot be used: %v", name, err).WithHint("name a regular file that may be read")
}

// Lookup implements Snapshot.
func (l *Local) Lookup(name string) (ir.Input, error) {
	resolved, err := l.locate(name, l.roots)
	if err != nil {
		return ir.Input{Path: name, Kind: ir.Opaque}, err
	}
	info, err := os.Stat(resolved)
	input, err := inputOf(name, info, err)
	if direct, outside := filepath.Rel(l.roots[0], resolved); outside == nil && isLocal(direct) && direct != name {
		input.SameAs = direct
	}
	return input, err
}

// inputOf turns the result of a stat into an input.
func inputOf(name string, info fs.FileInfo, err error) (ir.Input, error) {
	input := ir.Input{Path: name, Kind: ir.Opaque}
	switch {
	case errors.Is(err, syscall.ENOENT):
		input.Kind = ir.Absent
	case err != nil:
		return input, unusable(name, err)
	case info.IsDir():
		input.Kind = ir.Directory
	case info.Mode().IsRegular():
		input.Kind, input.Size, input.Identity = ir.File, info.Size(), fileio.Identity(info)
	}
	return input, nil
}

// Unchanged reports whether the path of a file still leads to the bytes that were checked. It opens nothing.
func (l *Local) Unchanged(input ir.Input) bool {
	info, err := os.Stat(l.absolute(input.Path))
	return err == nil && fileio.Identity(info) == input.Identity
}

// RealPath implements Snapshot.
func (l *Local) RealPath(name string) (string, error) { return l.locate(name, l.roots) }

// ReadDir implements Snapshot.
func (l *Local) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := l.open(name, syscall.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return nil, unusable(name, err)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	if isLocal(name) && dir.Name() == l.absolute(name) {
		for i, entry := range entries {
			entries[i] = directEntry{entry, l}
		}
	}
	return entries, nil
}

// directEntry is an entry of a directory that is reached from the working directory by no link.
type directEntry struct {
	fs.DirEntry
	local *Local
}

// lookup is Lookup of the entry's path, with at most one stat unless it is a link itself.
func (e directEntry) lookup(name string) (ir.Input, error) {
	if e.IsDir() {
		return ir.Input{Path: name, Kind: ir.Directory}, nil
	}
	info, err := e.Info()
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return e.local.Lookup(name)
	}
	return inputOf(name, info, err)
}

// Open implements Snapshot.
func (l *Local) Open(name string) (fs.File, error) {
	file, err := l.OpenFile(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// OpenFile opens an input. If a pipe has taken its place, that does not wait for a writer.
func (l *Local) OpenFile(name string) (*os.File, error) { return l.open(name, syscall.O_NONBLOCK) }

// open returns a file whose name is absolute and free of links.
func (l *Local) open(name string, flags int) (*os.File, error) {
	if fs.ValidPath(name) {
		if file := openDirect(l.absolute(name), flags); file != nil {
			return file, nil
		}
	}
	resolved, err := l.locate(name, l.roots)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(resolved, os.O_RDONLY|flags, 0)
	if err != nil {
		return nil, unusable(name, err)
	}
	return file, nil
}
