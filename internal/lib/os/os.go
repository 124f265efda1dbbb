// Package os is the vocabulary of Python's os and os.path: the text of paths,
// and the names and sizes of inputs. Nothing in it reveals the environment
// or the order of a directory.
package os

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/pathlib"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{
		{Name: "os", Members: []vm.Member{
			{Name: "sep", Returns: vm.StrType, Value: vm.Str("/")},
			{Name: "linesep", Returns: vm.StrType, Value: vm.Str("\n")},
			{Name: "listdir", Params: "path=", Effect: vm.Inspects, Call: listDir},
			{Name: "makedirs", Params: "name, *, exist_ok=", Returns: vm.NoneType, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				return files.MakeDir(t, files.Arg(t, a, 0), true, a.Bool(t, 1, false))
			}},
			{Name: "mkdir", Params: "path", Returns: vm.NoneType, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				return files.MakeDir(t, files.Arg(t, a, 0), false, false)
			}},
			{Name: "getcwd", Returns: vm.StrType, Effect: vm.Inspects, Call: func(t *vm.Thread, _ vm.Args) vm.Value { return vm.Str(files.Real(t, ".")) }},
			{Name: "stat", Params: "path", Returns: pathlib.StatType, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				return pathlib.Stat(t, files.Arg(t, a, 0))
			}},
			{Name: "walk", Params: "top", Effect: vm.Inspects, Call: walk},
			textual("fspath", vm.StrType, func(p string) vm.Value { return vm.Str(p) }),
		}},
		{Name: "os.path", Members: []vm.Member{
			{Name: "sep", Returns: vm.StrType, Value: vm.Str("/")},
			{Name: "join", Params: "a, /, *p", Returns: vm.StrType, Effect: vm.Pure, Call: join},
			textual("basename", vm.StrType, func(p string) vm.Value { return split(p)[1] }),
			textual("dirname", vm.StrType, func(p string) vm.Value { return split(p)[0] }),
			textual("split", vm.TupleType, func(p string) vm.Value { return split(p) }),
			textual("splitext", vm.TupleType, splitExt),
			textual("normpath", vm.StrType, normalise),
			textual("isabs", vm.BoolType, func(p string) vm.Value { return vm.Bool(path.IsAbs(p)) }),
			locating("abspath", func(t *vm.Thread, p string) vm.Value { return normalise(files.Absolute(t, p)) }),
			locating("realpath", func(t *vm.Thread, p string) vm.Value { return vm.Str(files.Real(t, p)) }),
			asking("exists", files.Exists), asking("isfile", files.IsFile), asking("isdir", files.IsDir),
			{Name: "getsize", Params: "filename", Returns: vm.IntType, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				return files.Size(t, files.Arg(t, a, 0))
			}},
		}},
	}}
}

func textual(name string, returns *vm.Type, f func(string) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: "path, /", Returns: returns, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		return f(files.Arg(t, a, 0))
	}}
}

func locating(name string, f func(*vm.Thread, string) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: "path, /", Returns: vm.StrType, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		return f(t, files.Arg(t, a, 0))
	}}
}

func asking(name string, ask func(*vm.Thread, string) bool) vm.Member {
	return vm.Member{Name: name, Params: "path, /", Returns: vm.BoolType, Effect: vm.Inspects, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		return vm.Bool(ask(t, files.Arg(t, a, 0)))
	}}
}

func listDir(t *vm.Thread, a vm.Args) vm.Value {
	dir := "."
	if a.Has(0) {
		dir = files.Arg(t, a, 0)
	}
	var names []vm.Value
	for _, entry := range files.List(t, dir, func(string) bool { return true }) {
		names = append(names, vm.Str(entry.Name()))
	}
	return builtins.UnorderedList(names)
}

// walk is os.walk. It looks ahead, so the lists that would prune it cannot be changed.
func walk(t *vm.Thread, a vm.Args) vm.Value {
	var steps []vm.Value
	forks := false
	listing := func(names []vm.Value) vm.Value { return vm.Shuffle(vm.NewCopiedList(names...)) }
	var visit func(dir string)
	visit = func(dir string) {
		t.Descend()
		defer t.Ascend()
		var dirs, others []vm.Value
		for _, entry := range files.List(t, dir, func(string) bool { return true }) {
			if entry.Type()&fs.ModeSymlink != 0 || entry.IsDir() && files.IsLink(t, files.Join(dir, entry.Name())) {
				t.Abstain("os.walk() over the link %q is not supported", files.Join(dir, entry.Name()))
			} else if entry.IsDir() {
				dirs = append(dirs, vm.Str(entry.Name()))
			} else {
				others = append(others, vm.Str(entry.Name()))
			}
		}
		steps, forks = append(steps, vm.Tuple{vm.Str(dir), listing(slices.Clone(dirs)), listing(others)}), forks || len(dirs) > 1
		for _, below := range dirs {
			visit(files.Join(dir, string(below.(vm.Str))))
		}
	}
	if top := files.Arg(t, a, 0); files.IsDir(t, top) {
		visit(top)
	}
	changes, source := files.Changes(t), vm.Iter(t, vm.Tuple(steps))
	walking := vm.NewIterator(vm.IteratorType, func() vm.Value {
		step := source.Next(t)
		if step != nil && files.Changes(t) != changes {
			t.Abstain("writing files while os.walk() is under way is not supported")
		}
		return step
	})
	if forks {
		return builtins.Unordered(walking)
	}
	return walking
}

func join(t *vm.Thread, a vm.Args) vm.Value {
	return vm.Str(files.JoinAll(t, files.Arg(t, a, 0), a.Rest))
}

func split(p string) vm.Tuple {
	dir, name := path.Split(p)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		dir = trimmed
	}
	return vm.Tuple{vm.Str(dir), vm.Str(name)}
}

func splitExt(p string) vm.Value {
	_, name := path.Split(p)
	ext := path.Ext(strings.TrimLeft(name, "."))
	return vm.Tuple{vm.Str(p[:len(p)-len(ext)]), vm.Str(ext)}
}

func normalise(p string) vm.Value {
	if files.Root(p) == "//" {
		return vm.Str("/" + path.Clean(p))
	}
	return vm.Str(path.Clean(p))
}
