package checker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// locate returns where a path leads below one of the roots, as an absolute path without links.
func (l *Local) locate(name string, roots []string) (string, error) {
	full, missing := name, ""
	if !filepath.IsAbs(name) {
		full = filepath.Join(l.roots[0], name)
	}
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
	input := ir.Input{Path: name, Kind: ir.Opaque}
	resolved, err := l.locate(name, l.roots)
	if err != nil {
		return input, err
	}
	if direct, err := filepath.Rel(l.roots[0], resolved); err == nil && isLocal(direct) && direct != name {
		input.SameAs = direct
	}
	info, err := os.Stat(resolved)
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

// RealPath implements Snapshot.
func (l *Local) RealPath(name string) (string, error) { return l.locate(name, l.roots) }

// ReadDir implements Snapshot.
func (l *Local) ReadDir(name string) ([]fs.DirEntry, error) { return located(l, name, os.ReadDir) }

// Open implements Snapshot.
func (l *Local) Open(name string) (fs.File, error) {
	file, err := l.OpenFile(name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// OpenFile opens an input. If a pipe has taken its place, that does not wait for a writer.
func (l *Local) OpenFile(name string) (*os.File, error) {
	return located(l, name, func(resolved string) (*os.File, error) {
		return os.OpenFile(resolved, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	})
}

func located[T any](l *Local, name string, use func(resolved string) (T, error)) (T, error) {
	var none T
	resolved, err := l.locate(name, l.roots)
	if err != nil {
		return none, err
	}
	result, err := use(resolved)
	if err != nil {
		return none, unusable(name, err)
	}
	return result, nil
}
