package pathlib

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// StatType is the class of what os.stat returns.
var StatType = &vm.Type{Module: "os", Name: "stat_result"}

// stat is the part of a stat_result that does not depend on the machine.
type stat struct{ size vm.Int }

func (stat) Type() *vm.Type { return StatType }

// Stat is os.stat.
func Stat(t *vm.Thread, name string) vm.Value { return stat{files.Size(t, name)} }

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "pathlib", Members: []vm.Member{{Name: "Path", Value: PathType}}}},
		Classes: []vm.Class{
			{Type: PathType, Members: append(textual(), inspecting()...), New: &vm.Member{
				Name: "Path", Params: "*args", Returns: PosixPathType, Effect: vm.Pure,
				Call: func(t *vm.Thread, a vm.Args) vm.Value { return New(files.JoinAll(t, "", a.Rest)) },
			}},
			{Type: StatType, Members: []vm.Member{{Name: "st_size", Returns: vm.IntType, Effect: vm.Pure, Get: func(_ *vm.Thread, self vm.Value) vm.Value {
				return self.(stat).size
			}}}},
		},
	}
}

func property(name string, returns *vm.Type, get func(Path) vm.Value) vm.Member {
	return vm.Member{Name: name, Returns: returns, Effect: vm.Pure, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return get(self.(Path)) }}
}

func method(name, params string, returns *vm.Type, effect vm.Effect, f func(t *vm.Thread, p Path, a vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Effect: effect, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		return f(t, a.Self.(Path), a)
	}}
}

func textual() []vm.Member {
	renaming := func(name, params string, rename func(p Path, text string) string) vm.Member {
		return method(name, params, PosixPathType, vm.Pure, func(t *vm.Thread, p Path, a vm.Args) vm.Value {
			renamed := rename(p, a.Str(t, 0, ""))
			if p.name() == "" || renamed == "" || renamed == "." || strings.Contains(renamed, "/") {
				t.RaiseInexact(vm.ValueError, "Invalid %s %s", params, vm.Repr(t, a.At[0]))
			}
			return New(files.Join(string(p.parent()), renamed))
		})
	}
	return []vm.Member{
		property("name", vm.StrType, func(p Path) vm.Value { return vm.Str(p.name()) }),
		property("stem", vm.StrType, func(p Path) vm.Value { return vm.Str(p.stem()) }),
		property("suffix", vm.StrType, func(p Path) vm.Value { return vm.Str(p.suffix()) }),
		property("parent", PosixPathType, func(p Path) vm.Value { return p.parent() }),
		property("suffixes", vm.ListType, suffixes), property("parts", vm.TupleType, parts),
		renaming("with_name", "name", func(_ Path, name string) string { return name }),
		renaming("with_stem", "stem", func(p Path, stem string) string { return stem + p.suffix() }),
		renaming("with_suffix", "suffix", func(p Path, suffix string) string {
			if suffix == "." || suffix != "" && suffix[0] != '.' {
				return ""
			}
			return p.stem() + suffix
		}),
		method("as_posix", "", vm.StrType, vm.Pure, func(_ *vm.Thread, p Path, _ vm.Args) vm.Value { return vm.Str(p) }),
		method("is_absolute", "", vm.BoolType, vm.Pure, func(_ *vm.Thread, p Path, _ vm.Args) vm.Value { return vm.Bool(p[0] == '/') }),
		method("joinpath", "*other", PosixPathType, vm.Pure, func(t *vm.Thread, p Path, a vm.Args) vm.Value {
			return New(files.JoinAll(t, string(p), a.Rest))
		}),
		method("relative_to", "other, /", PosixPathType, vm.Pure, relativeTo),
	}
}

func parts(p Path) vm.Value {
	all := vm.Tuple{}
	if root := files.Root(string(p)); root != "" {
		all = append(all, vm.Str(root))
	}
	for _, name := range p.names() {
		all = append(all, vm.Str(name))
	}
	return all
}

func suffixes(p Path) vm.Value {
	var list []vm.Value
	if !strings.HasSuffix(p.name(), ".") {
		for _, suffix := range strings.Split(strings.TrimLeft(p.name(), "."), ".")[1:] {
			list = append(list, vm.Str("."+suffix))
		}
	}
	return vm.NewList(list...)
}

func relativeTo(t *vm.Thread, p Path, a vm.Args) vm.Value {
	base := New(files.Arg(t, a, 0))
	for above := p; above != base; above = above.parent() {
		if t.Tick(); above.name() == "" {
			t.Raise(vm.ValueError, "%s is not in the subpath of %s", vm.Repr(t, vm.Str(p)), vm.Repr(t, vm.Str(base)))
		}
	}
	return New(strings.Join(p.names()[len(base.names()):], "/"))
}

func inspecting() []vm.Member {
	asking := func(name string, ask func(*vm.Thread, string) bool) vm.Member {
		return method(name, "", vm.BoolType, vm.Inspects, func(t *vm.Thread, p Path, _ vm.Args) vm.Value { return vm.Bool(ask(t, string(p))) })
	}
	globbing := func(name, prefix string) vm.Member {
		return method(name, "pattern", nil, vm.Inspects, func(t *vm.Thread, p Path, a vm.Args) vm.Value {
			var paths []vm.Value
			for _, found := range (files.Glob{Hidden: true, Recursive: true}).Find(t, string(p), prefix+a.Str(t, 0, "")) {
				paths = append(paths, New(found))
			}
			if New(a.Str(t, 0, "")) == "." {
				a.Unsupported(t, 0)
			}
			return builtins.UnorderedIterator(t, paths)
		})
	}
	return []vm.Member{
		asking("exists", files.Exists), asking("is_file", files.IsFile), asking("is_dir", files.IsDir),
		globbing("glob", ""), globbing("rglob", "**/"),
		method("mkdir", "*, parents=, exist_ok=", vm.NoneType, vm.Inspects, func(t *vm.Thread, p Path, a vm.Args) vm.Value {
			return files.MakeDir(t, string(p), a.Bool(t, 0, false), a.Bool(t, 1, false))
		}),
		method("resolve", "", PosixPathType, vm.Inspects, func(t *vm.Thread, p Path, _ vm.Args) vm.Value { return New(files.Real(t, string(p))) }),
		method("absolute", "", PosixPathType, vm.Inspects, func(t *vm.Thread, p Path, _ vm.Args) vm.Value { return New(files.Absolute(t, string(p))) }),
		{Name: "cwd", Static: true, Returns: PosixPathType, Effect: vm.Inspects, Call: func(t *vm.Thread, _ vm.Args) vm.Value { return New(files.Real(t, ".")) }},
		method("stat", "", StatType, vm.Inspects, func(t *vm.Thread, p Path, _ vm.Args) vm.Value { return Stat(t, string(p)) }),
		method("iterdir", "", nil, vm.Inspects, func(t *vm.Thread, p Path, _ vm.Args) vm.Value {
			var paths []vm.Value
			if !files.IsDir(t, string(p)) {
				// This is a generator, so it raises when it is first advanced.
				return vm.NewIterator(vm.IteratorType, func() vm.Value { files.List(t, string(p), nil); return nil })
			}
			for _, entry := range files.List(t, string(p), func(string) bool { return true }) {
				paths = append(paths, New(files.Join(string(p), entry.Name())))
			}
			return builtins.UnorderedIterator(t, paths)
		}),
	}
}
