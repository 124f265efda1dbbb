package checker

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Snapshot is the names, identities and bytes that a program's paths resolve to.
// Paths are clean. A path that may not be used gives a *job.Decline.
type Snapshot interface {
	// Lookup describes what is at a path, following links. Nothing there is ir.Absent.
	Lookup(name string) (ir.Input, error)
	// RealPath is the absolute path without links, or "" if it is not known.
	RealPath(name string) (string, error)
	// ReadDir lists a directory, by name.
	ReadDir(name string) ([]fs.DirEntry, error)
	// Open opens a file, which implements io.ReaderAt.
	Open(name string) (fs.File, error)
}

func outside(name string) error {
	return job.Declinef(job.Abstained, job.CodeOutsidePath, "the path %q leaves the working directory", name).
		WithHint("use a relative path inside it, or allow the directory with --inputs")
}

// Proposed returns the snapshot of a proposal's inputs, whose bytes are in files
// under their paths. They are all there is: any other path is absent.
func Proposed(inputs []ir.Input, files fs.FS) (Snapshot, error) {
	if len(inputs) > maxInputs {
		return nil, job.Declinef(job.Rejected, job.CodeLimit, "the proposal has %d inputs and the limit is %d", len(inputs), maxInputs)
	}
	p := proposed{files, map[string]ir.Input{".": {Path: ".", Kind: ir.Directory}}, map[string][]string{}}
	for _, input := range inputs {
		if err := validate(input); err != nil {
			return nil, err
		}
		if _, twice := p.inputs[input.Path]; twice && input.Path != "." {
			return nil, job.Declinef(job.Rejected, job.CodeMalformed, "the input %q is repeated", input.Path)
		}
		p.inputs[input.Path] = input
	}
	linked := map[string]bool{}
	for _, input := range inputs {
		for name := input.Path; input.Kind != ir.Absent && !linked[name] && name != path.Dir(name) && path.Base(name) != ".."; name = path.Dir(name) {
			if len(linked) >= maxEntries {
				return nil, job.Declinef(job.Rejected, job.CodeLimit, "the inputs' paths hold more than %d files and directories", maxEntries)
			}
			dir := path.Dir(name)
			linked[name], p.entries[dir] = true, append(p.entries[dir], name)
			if parent, known := p.inputs[dir]; !known {
				p.inputs[dir] = ir.Input{Path: dir, Kind: ir.Directory}
			} else if !isDirectory(parent) {
				return nil, job.Declinef(job.Rejected, job.CodeMalformed, "the input %q is below %q, which is not a directory", name, dir)
			}
		}
	}
	return p, nil
}

func validate(input ir.Input) error {
	var problem string
	switch {
	case max(len(input.Path), len(input.SameAs), len(input.Real), len(input.Identity)) > maxPath:
		return job.Declinef(job.Rejected, job.CodeLimit, "the input %.80q has a path or an identity of more than %d bytes", input.Path, maxPath)
	case input.Path != path.Clean(input.Path):
		problem = "is not a clean path"
	case input.Size < 0:
		problem = "has a negative size"
	case !slices.Contains([]ir.InputKind{ir.File, ir.Listed, ir.Directory, ir.Unlisted, ir.Absent, ir.Opaque}, input.Kind):
		problem = `needs a known kind, such as "file"`
	case input.SameAs != "" && (input.Path == "." || !fs.ValidPath(input.SameAs)):
		problem = "is not the same as a clean path inside the working directory"
	case input.Real != "" && (!path.IsAbs(input.Real) || input.Real != path.Clean(input.Real)):
		problem = "has a real path that is not clean and absolute"
	default:
		return nil
	}
	return job.Declinef(job.Rejected, job.CodeMalformed, "the input %q %s", input.Path, problem)
}

type proposed struct {
	fs.FS
	inputs  map[string]ir.Input
	entries map[string][]string
}

func isDirectory(input ir.Input) bool { return input.Kind == ir.Directory || input.Kind == ir.Unlisted }

func isLocal(name string) bool {
	return name != ".." && !strings.HasPrefix(name, "../") && !path.IsAbs(name)
}

func (p proposed) Lookup(name string) (ir.Input, error) {
	if input, known := p.inputs[name]; known {
		return input, nil
	}
	if !isLocal(name) {
		return ir.Input{}, outside(name)
	}
	for end, c := range name {
		if c == '/' && p.inputs[name[:end]].Kind == ir.Opaque { // it may be a link to a directory
			return ir.Input{Path: name, Kind: ir.Opaque}, nil
		}
	}
	return ir.Input{Path: name, Kind: ir.Absent}, nil
}

func (p proposed) RealPath(name string) (string, error) { return p.inputs[name].Real, nil }

func (p proposed) ReadDir(name string) ([]fs.DirEntry, error) {
	if p.inputs[name].Kind != ir.Directory {
		return nil, job.Declinef(job.Abstained, job.CodeUnboundedPath, "the proposal does not list the directory %q", name)
	}
	var entries []fs.DirEntry
	for _, entry := range slices.Sorted(slices.Values(p.entries[name])) {
		entries = append(entries, p.inputs[entry].Entry())
	}
	return entries, nil
}

// recorder is the file system that tables and relations see during a check.
// What they look at becomes the program's inputs.
type recorder struct {
	snapshot Snapshot
	seen     map[string]ir.Input
	// real holds the real paths that the program asks for.
	real map[string]string
	// refused is the first error since it was cleared. A probe would swallow it.
	refused error
}

func (r *recorder) refuse(err error) error {
	if r.refused == nil {
		r.refused = err
	}
	return err
}

// lookup records a path. Only read makes a file's bytes an input.
func (r *recorder) lookup(name string, read bool) (ir.Input, error) {
	return r.record(name, read, r.snapshot.Lookup)
}

// lookupEntry is lookup for a path that a listing has just given.
func (r *recorder) lookupEntry(name string, entry fs.DirEntry, read bool) (ir.Input, error) {
	if direct, ok := entry.(directEntry); ok {
		return r.record(name, read, direct.lookup)
	}
	return r.lookup(name, read)
}

func (r *recorder) record(name string, read bool, find func(name string) (ir.Input, error)) (ir.Input, error) {
	input, known := r.seen[name]
	if known && input.Kind != ir.Opaque && (input.Kind != ir.Listed || !read) {
		return input, nil
	}
	if len(r.seen) >= maxInputs {
		return input, job.Declinef(job.Rejected, job.CodeLimit, "the program looks at more than %d files", maxInputs)
	}
	input, err := find(name)
	switch input.Real = ""; {
	case err != nil:
		return input, err
	case input.Kind == ir.Opaque || input.Kind == ir.Listed && read:
		return input, job.Declinef(job.Abstained, job.CodeUnboundedPath, "%q is not a file that can be read", name).WithHint("use a regular file that is among the inputs")
	case input.Kind == ir.File && !read:
		input.Kind, input.Identity = ir.Listed, ""
	case input.Kind == ir.Directory:
		input.Kind = ir.Unlisted
	}
	r.seen[name] = input
	return input, nil
}

func (r *recorder) Stat(name string) (fs.FileInfo, error) {
	input, err := r.lookup(name, false)
	if err != nil {
		return nil, r.refuse(err)
	}
	return input.Stat()
}

// RealPath returns "" if the snapshot does not say.
func (r *recorder) RealPath(name string) (string, error) {
	_, err := r.lookup(name, false)
	if _, known := r.real[name]; !known && err == nil {
		r.real[name], err = r.snapshot.RealPath(name)
	}
	if err != nil {
		return "", r.refuse(err)
	}
	return r.real[name], nil
}

func (r *recorder) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := r.Stat(name); err != nil {
		return nil, err
	}
	entries, err := r.snapshot.ReadDir(name)
	if err != nil {
		return nil, r.refuse(err)
	}
	for _, entry := range entries {
		below := path.Join(name, entry.Name())
		input, err := r.lookupEntry(below, entry, false)
		if decline, ok := errors.AsType[*job.Decline](err); err != nil && (!ok || decline.Outcome != job.Abstained) {
			return nil, r.refuse(err)
		} else if err != nil || input.Kind == ir.Absent {
			r.seen[below] = ir.Input{Path: below, Kind: ir.Opaque}
		}
	}
	r.seen[name] = ir.Input{Path: name, Kind: ir.Directory, SameAs: r.seen[name].SameAs}
	return entries, nil
}

// maxTreeDepth ends the walk of a tree that links to itself.
const maxTreeDepth = 32

// include makes an input of every file below a directory.
func (r *recorder) include(dir string, depth int) error {
	if depth > maxTreeDepth {
		return job.Declinef(job.Rejected, job.CodeLimit, "%q lies more than %d directories deep in an input", dir, maxTreeDepth)
	}
	entries, err := r.snapshot.ReadDir(dir)
	if err != nil {
		return err
	}
	r.seen[dir] = ir.Input{Path: dir, Kind: ir.Directory, SameAs: r.seen[dir].SameAs}
	for _, entry := range entries {
		input, err := r.lookupEntry(path.Join(dir, entry.Name()), entry, true)
		if err == nil && isDirectory(input) {
			err = r.include(input.Path, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) Open(name string) (fs.File, error) {
	input, err := r.lookup(name, true)
	if err != nil {
		return nil, r.refuse(err)
	}
	if input.Kind != ir.File {
		return input.OpenEmpty()
	}
	return r.snapshot.Open(name)
}
