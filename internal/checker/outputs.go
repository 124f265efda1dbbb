package checker

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

// checkOutputs requires that each output can be made in the working directory,
// and that the program knows it by one name. The VM tells files apart by name,
// so under a second one it would see the file as it was before the write.
func (a *analysis) checkOutputs() {
	read := map[string]bool{}
	for _, r := range a.reads {
		input := a.files.seen[r.call.Path]
		read[cmp.Or(input.SameAs, r.call.Path)] = true
		if strings.HasPrefix(input.Identity, "local:") { // a hard link has only this in common
			read["\x00"+input.Identity] = true
		}
	}
	seen, listed := spellings{}, spellings{}
	for name, input := range a.files.seen {
		if seen.add(input.SameAs, name); input.Kind == ir.Directory {
			listed.add(input.SameAs, name)
		}
	}
	for _, name := range a.program.Outputs {
		pos := a.outputs[name]
		existing, err := a.destination(name)
		if a.failed(pos, err) {
			continue
		}
		file := cmp.Or(existing.SameAs, existing.Path)
		inTree := slices.ContainsFunc(a.trees, func(dir string) bool { return dir == "./" || strings.HasPrefix(file, dir) })
		if inTree || read[file] || read["\x00"+existing.Identity] {
			a.abstain(pos, job.CodeWritesInput, "write to a new file, and do not read it back", "the program both reads and writes %q", name)
		} else if other := cmp.Or(seen.other(file, name), listed.other(path.Dir(file), path.Dir(name))); other != "" {
			a.abstain(pos, job.CodeUnboundedPath, "spell the path the same way everywhere", "the output %q is also reached through %q", name, other)
		}
		seen.add(file, name)
	}
}

// spellings holds the names that a program has for each path of the working directory.
type spellings map[string][]string

func (s spellings) add(sameAs, name string) {
	key := cmp.Or(sameAs, name)
	s[key] = append(s[key], name)
}

// other returns the first in order of a path's names but the given one, or "".
func (s spellings) other(key, given string) (other string) {
	for _, name := range s[key] {
		if name != given && (other == "" || name < other) {
			other = name
		}
	}
	return other
}

// destination describes what is now where an output will go. That is inside
// the working directory, whatever other roots may be read.
func (a *analysis) destination(name string) (ir.Input, error) {
	escapes := job.Declinef(job.Abstained, job.CodeOutsidePath, "the output %q is not inside the working directory", name).
		WithHint("write to a relative path inside it")
	if local, ok := a.files.snapshot.(*Local); ok && (!local.holds(name) || !local.holds(path.Dir(name))) {
		return ir.Input{}, escapes
	}
	parent, err := ir.Input{Kind: ir.Directory}, error(nil)
	if dir := path.Dir(name); dir != "." {
		parent, err = a.files.lookup(dir, false)
	}
	place := parent.Place(name)
	if !isLocal(place) {
		return ir.Input{}, escapes
	} else if err != nil {
		return ir.Input{}, err
	}
	existing, err := a.files.snapshot.Lookup(place)
	if err == nil && (!isDirectory(parent) && (parent.Kind != ir.Absent || !a.makesDirectories) || isDirectory(existing)) {
		err = job.Declinef(job.Abstained, job.CodeUnsupported, "%q cannot be created", name).WithHint("write to a file in a directory that exists, or that the program makes")
	}
	return existing, err
}
