package files

import (
	"cmp"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxResumable is how many closed outputs can still be appended to. Each holds a descriptor.
const maxResumable = 32

// changes is what a program has done to the working directory.
type changes struct {
	// made holds the directories that it made, and bases their last names.
	made, bases map[string]bool
	// writers has the outputs that are open, and resumable those closed last, whose files still are.
	writers   map[string]*writer
	resumable []*writer
}

type changesKey struct{}

func changesOf(t *vm.Thread) *changes {
	return vm.Local(t, changesKey{}, func() *changes {
		return &changes{made: map[string]bool{}, bases: map[string]bool{}, writers: map[string]*writer{}}
	})
}

// Changes grows whenever the program makes a file or a directory.
func Changes(t *vm.Thread) int { return len(t.Created()) + len(changesOf(t).made) }

func isWritten(t *vm.Thread, name string) bool {
	return path.Base(name) != "." && !strings.HasSuffix(name, "/") && slices.Contains(t.Created(), Clean(t, name))
}

// place is the direct path of a directory in the working directory, if it has one.
func place(t *vm.Thread, dir string) string {
	input, _ := ir.Tree(t.Program().Inputs).Lookup(dir)
	return cmp.Or(input.SameAs, dir)
}

// mustNotBeMade abstains if a path that was absent may be another name of a directory that the program made.
func mustNotBeMade(t *vm.Thread, clean string) {
	c := changesOf(t)
	if !c.bases[path.Base(clean)] {
		return
	}
	input, _ := ir.Tree(t.Program().Inputs).Lookup(clean)
	_, checked := slices.BinarySearchFunc(t.Program().Inputs, clean, ir.ComparePath)
	for made := range c.made {
		if path.Base(made) == path.Base(clean) && (!checked && len(t.Program().Inputs) > 0 || place(t, made) == cmp.Or(input.SameAs, clean)) {
			t.AbstainHint("spell the path the same way everywhere", "the directory %q may also be reached through %q", made, clean)
		}
	}
}

// MakeDir is mkdir. A result holds files only, so the directory appears with the first that is written in it.
func MakeDir(t *vm.Thread, name string, parents, mayExist bool) vm.Value {
	t.Effect()
	if info := Stat(t, name); info != nil && info.IsDir() && mayExist {
		return vm.None
	} else if info != nil {
		t.Throw(vm.NewOSError(t, vm.FileExistsError, 17, "File exists", name))
	}
	clean, c := Clean(t, name), changesOf(t)
	if strings.HasSuffix(strings.TrimRight(name, "/"), "/.") || t.Program().Notebook != nil {
		t.AbstainHint("create it before the job", "making the directory %q is not supported in a cell, or under this name", name)
	}
	switch above := Stat(t, path.Dir(clean)); {
	case above != nil && !above.IsDir():
		t.Abstain("making a directory below the file %q is not supported", path.Dir(clean))
	case name == "" || above == nil && !parents:
		t.Throw(vm.NewOSError(t, vm.FileNotFoundError, 2, "No such file or directory", name))
	case above == nil:
		MakeDir(t, path.Dir(clean), true, true)
	}
	if len(c.made) == 0 {
		t.Defer(func() { c.mustBeFilled(t) })
	}
	c.made[clean], c.bases[path.Base(clean)] = true, true
	return vm.None
}

func (c *changes) mustBeFilled(t *vm.Thread) {
	empty := maps.Clone(c.made)
	for _, output := range t.Created() {
		for dir := path.Dir(output); empty[dir]; dir = path.Dir(dir) {
			delete(empty, dir)
		}
	}
	if len(empty) > 0 && t.Publishing() {
		t.AbstainHint("write a file in it, or do not make it", "the directory %q would be left empty, and a result holds only files", slices.Min(slices.Collect(maps.Keys(empty))))
	}
}

// writer is one use of an output. Closing it leaves the file open for a while, so that it can be appended to.
type writer struct {
	io.WriteCloser
	changes *changes
	name    string
	// final says that it cannot be resumed. A cell's outputs are delivered, or muted, as they are closed.
	final bool
}

// Create starts an output, or with appending goes on with one that the program has written.
func Create(t *vm.Thread, name string, appending bool) io.WriteCloser {
	t.Effect()
	clean, c := Clean(t, name), changesOf(t)
	if c.writers[clean] != nil {
		t.AbstainHint("close it first, or use a with statement", "opening %q while it is open for writing is not supported", name)
	}
	if dir := path.Dir(clean); c.made[clean] || dir != "." && slices.Contains(t.Program().Outputs, clean) && !IsDir(t, dir) {
		t.AbstainHint("write to a file in a directory that exists by then", "%q cannot be created", name)
	}
	w := &writer{changes: c, name: clean, final: t.Program().Notebook != nil}
	if i := slices.IndexFunc(c.resumable, func(w *writer) bool { return w.name == clean }); i >= 0 {
		w.WriteCloser = c.resumable[i].WriteCloser
		c.resumable = slices.Delete(c.resumable, i, i+1)
	}
	switch {
	case appending && w.WriteCloser != nil:
	case appending && isWritten(t, clean):
		t.AbstainHint("keep the file open", "appending to %q is not supported in a cell, or after %d other files were written", name, maxResumable)
	case appending && Exists(t, name):
		t.AbstainHint("write to a new file", "appending to %q is not supported: it was there before the job", name)
	default:
		if w.WriteCloser != nil {
			t.Check(w.WriteCloser.Close())
		}
		w.WriteCloser = t.Create(clean)
	}
	c.writers[clean] = w
	return w
}

// MustBeWritable abstains on an output from Create that an earlier cell opened.
func MustBeWritable(t *vm.Thread, output io.Closer) { t.MustBeWritable(output.(*writer).WriteCloser) }

func (w *writer) Close() (err error) {
	c := w.changes
	if c.writers[w.name] != w {
		return nil
	}
	if delete(c.writers, w.name); w.final {
		return w.WriteCloser.Close()
	}
	if c.resumable = append(c.resumable, w); len(c.resumable) > maxResumable {
		err, c.resumable = c.resumable[0].WriteCloser.Close(), c.resumable[1:]
	}
	return err
}
