package ir

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"
)

// The kinds of input of which less is seen.
const (
	Unlisted InputKind = "unlisted" // a directory whose entries are not seen
	Opaque   InputKind = "opaque"   // an entry of which only the name is seen, such as a socket
)

// ErrUnchecked is the error for asking what a program's inputs do not say.
var ErrUnchecked = errors.New("it is not among the inputs that were checked")

// Tree answers questions about names and sizes from inputs sorted by path. It
// says that a path does not exist only if the inputs prove so.
type Tree []Input

// Lookup returns the input at a clean path.
func (t Tree) Lookup(name string) (Input, error) {
	for above := name; ; above = path.Dir(above) {
		i, found := slices.BinarySearchFunc(t, above, ComparePath)
		switch {
		case found && above == name:
			return t[i], nil
		case found && (t[i].Kind == Directory || t[i].Kind == Absent):
			return Input{Path: name, Kind: Absent}, nil
		case found || above == path.Dir(above) || path.Base(above) == "..":
			return Input{}, ErrUnchecked
		}
	}
}

// Stat implements fs.StatFS.
func (t Tree) Stat(name string) (fs.FileInfo, error) {
	input, err := t.Lookup(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return input.Stat()
}

// ReadDir implements fs.ReadDirFS.
func (t Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if input, _ := t.Lookup(name); input.Kind != Directory {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: ErrUnchecked}
	}
	var entries []fs.DirEntry
	if name != "." && name != "/" { // what lies below a directory is one run of the inputs
		first, _ := slices.BinarySearchFunc(t, name+"/", ComparePath)
		end, _ := slices.BinarySearchFunc(t, name+"0", ComparePath)
		t = t[first:end]
	}
	for _, input := range t {
		if input.Kind != Absent && input.Path != name && path.Dir(input.Path) == name && path.Base(input.Path) != ".." {
			entries = append(entries, input.Entry())
		}
	}
	return entries, nil
}

// Stat describes the input as fs.Stat would.
func (in Input) Stat() (fs.FileInfo, error) {
	switch in.Kind {
	case Absent:
		return nil, &fs.PathError{Op: "stat", Path: in.Path, Err: fs.ErrNotExist}
	case Opaque:
		return nil, &fs.PathError{Op: "stat", Path: in.Path, Err: ErrUnchecked}
	default:
		return info{in}, nil
	}
}

// Info describes an input that is there.
func (in Input) Info() fs.FileInfo { return info{in} }

// Entry describes the input as a listing would.
func (in Input) Entry() fs.DirEntry { return fs.FileInfoToDirEntry(info{in}) }

type info struct{ input Input }

func (i info) Name() string     { return path.Base(i.input.Path) }
func (i info) Size() int64      { return i.input.Size }
func (i info) IsDir() bool      { return i.input.Kind == Directory || i.input.Kind == Unlisted }
func (info) ModTime() time.Time { return time.Time{} }
func (info) Sys() any           { return nil }

func (i info) Mode() fs.FileMode {
	switch {
	case i.IsDir():
		return fs.ModeDir | 0o555
	case i.input.Kind == Opaque:
		return fs.ModeSymlink
	}
	return 0o444
}

// OpenEmpty opens an input that has no bytes to read. A directory opens, so that it can be seen to be one.
func (in Input) OpenEmpty() (fs.File, error) {
	if _, err := in.Stat(); err != nil {
		return nil, err
	}
	if !(info{in}).IsDir() {
		return nil, &fs.PathError{Op: "open", Path: in.Path, Err: ErrUnchecked}
	}
	return info{in}, nil
}

func (i info) Stat() (fs.FileInfo, error) { return i, nil }
func (info) Read([]byte) (int, error)     { return 0, fs.ErrInvalid }
func (info) Close() error                 { return nil }
