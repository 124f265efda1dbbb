// Package hdf5 is the relation for HDF5 files, and the audited part of h5py.
// Indexing a dataset reads nothing until the values are used.
package hdf5

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/formats/hdf5"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	obligations = stored.Obligations("hdf5")
	openCall    = "h5py._hl.files.File"
)

type relation struct{ stored.Obligations }

// Relation returns the relation.
func Relation() relations.Relation { return relation{obligations} }

func (relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if call.Name != openCall {
		return nil, false, nil
	}
	if mode, passed := call.Args["mode"]; call.Opened != nil || passed && mode != vm.Str("r") {
		return nil, true, job.Declinef(job.Abstained, job.CodeUnsupported, "h5py.File() is supported only for reading a path").WithHint(`pass the path, and "r"`)
	}
	return nil, true, nil
}

func (relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	return Facts(inputs, claim.Path)
}

func openFile(inputs fs.FS, name string) (*hdf5.File, io.Closer, error) {
	opened, err := inputs.Open(name)
	if err != nil {
		return nil, nil, err
	}
	var file *hdf5.File
	info, err := opened.Stat()
	if reader, ok := opened.(io.ReaderAt); err == nil && ok && !info.IsDir() {
		file, err = hdf5.Open(reader, info.Size())
	} else if err == nil {
		err = chunked.Errorf("it is not a file")
	}
	if err != nil {
		_ = opened.Close() // it was only read
		return nil, nil, err
	}
	return file, opened, nil
}

// Facts returns the stored.Facts of a file, from the headers of its objects.
// Its columns are the children of the named groups. What is wrong with the file
// is the VM's to report, at the right line.
func Facts(inputs fs.FS, name string, tables ...string) (json.RawMessage, error) {
	var f stored.Facts
	file, opened, err := openFile(inputs, name)
	if _, unusable := errors.AsType[*chunked.Error](err); unusable || errors.Is(err, fs.ErrNotExist) {
		return json.Marshal(f)
	} else if err != nil {
		return nil, err
	}
	defer opened.Close()
	if f.Needs, err = file.Survey(); err != nil {
		if _, unusable := errors.AsType[*chunked.Error](err); unusable {
			err = job.Declinef(job.Rejected, job.CodeLimit, "%s cannot be read: %v", name, err)
		}
		return nil, err
	}
	for _, table := range tables {
		if group, _ := file.Root.Child(table); group != nil && group.Dataset == nil {
			names, _ := group.Names()
			f.Columns = append(f.Columns, names...)
		}
	}
	return json.Marshal(f)
}

// Source is a file that a program has opened.
type Source struct {
	*stored.Input
	Root *hdf5.Object
	// Path is as the program wrote it.
	Path   string
	closed bool
}

type fileKey string

// Open opens the file that a checked call names, and raises as h5py does.
func Open(t *vm.Thread, o stored.Obligations, call, written string) *Source {
	name := files.Clean(t, written)
	in := o.Open(t, call, name)
	if !files.Exists(t, written) {
		reason := "Unable to synchronously open file (unable to open file: name = '" + written +
			"', errno = 2, error message = 'No such file or directory', flags = 0, o_flags = 0)"
		t.Throw(&vm.Exception{
			Class: vm.FileNotFoundError, Args: vm.Tuple{vm.Int(syscall.ENOENT), vm.Str(reason)}, Message: "[Errno 2] " + reason,
			Attrs: []vm.Keyword{{Name: "errno", Value: vm.Int(syscall.ENOENT)}},
		})
	}
	// The file stays open, since arrays that were read from it outlive its closing.
	file := vm.Local(t, fileKey(name), func() *hdf5.File {
		file, _, err := openFile(t.Inputs(), name)
		if errors.Is(err, hdf5.ErrTruncated) {
			t.RaiseInexact(vm.OSError, "Unable to synchronously open file (%s is truncated)", written)
		} else if _, unusable := errors.AsType[*chunked.Error](err); unusable {
			t.Abstain("%s cannot be read as HDF5: %v", written, err)
		}
		t.Check(err)
		return file
	})
	return &Source{Input: in, Root: file.Root, Path: written}
}

func (s *Source) mustBeOpen(t *vm.Thread) {
	if s.closed {
		t.AbstainHint("read the values inside the with block", "using %s after it is closed is not supported", s.Path)
	}
}

// Values returns a new array of all a dataset's items, in which strings are str objects. A scalar gets the shape (1,).
func (s *Source) Values(t *vm.Thread, d *hdf5.Dataset) *numpy.Array {
	t.Check(numpy.StoreError(d.Err))
	view, item := s.View(&d.Data), d.Data.Item
	switch {
	case d.Class == hdf5.Reference:
		t.Abstain("%s holds references, which are not supported", d.Data.Name)
	case d.Class != hdf5.Number:
		return numpy.Stored(t, view, numpy.Object, nil)
	case item.BigEndian:
		return numpy.Stored(t, view, numpy.StoredDtype(item), numpy.BigEndian(numpy.StoredDtype(item)))
	}
	return numpy.Stored(t, view, numpy.StoredDtype(item), nil)
}

func (relation) Vocabulary() vm.Vocabulary {
	open := &vm.Member{Name: "File", Params: "name, mode=", Returns: fileType, Effect: vm.Reads, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		s := Open(t, obligations, openCall, files.Arg(t, args, 0))
		root := newGroup(t, s, s.Root)
		root.Class, root.Text = fileType, `<HDF5 file "`+path.Base(s.Path)+`" (mode r)>`
		return &file{root}
	}}
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "h5py", Members: []vm.Member{
			{Name: "File", Value: fileType}, {Name: "Group", Value: groupType}, {Name: "Dataset", Value: datasetType},
		}}},
		Classes: append(groupClasses(open), datasetClasses()...),
	}
}
