// Package os is the vocabulary of Python's os and os.path: the text of paths,
// and the names and sizes of inputs. Nothing in it reveals the working directory,
// the environment or the order of a directory.
package os

import (
	"path"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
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
				return files.MakeDir(t, files.Arg(t, a, 0), a.Bool(t, 1, false))
			}},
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
