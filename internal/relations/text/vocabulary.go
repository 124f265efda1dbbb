package text

import (
	"maps"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/pathlib"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary implements relations.Relation.
func (Relation) Vocabulary() vm.Vocabulary {
	const modeParams = "mode=, buffering=, encoding=, errors=, newline="
	open := func(params string) []vm.Member {
		return []vm.Member{{Name: "open", Params: params, Effect: vm.Opens, Call: func(t *vm.Thread, a vm.Args) vm.Value { return opened(t, a, nil) }}}
	}
	return vm.Vocabulary{
		Modules: []vm.Module{
			{Name: "builtins", Members: open("file, " + modeParams)},
			{Name: "gzip", Members: open("filename, mode=, *, encoding=, errors=, newline=")},
		},
		Classes: []vm.Class{
			{Type: pathlib.PathType, Members: append(open(modeParams),
				vm.Member{Name: "read_text", Params: "encoding=, errors=", Returns: vm.StrType, Effect: vm.Reads, Call: readWhole},
				vm.Member{Name: "read_bytes", Returns: vm.BytesType, Effect: vm.Reads, Call: readWhole},
				writeWhole("write_text", "data, encoding=, errors=, newline=", "w", vm.StrType),
				writeWhole("write_bytes", "data", "wb", vm.BytesType),
			)},
			{Type: builtins.TextFileType, Members: fileMembers(vm.StrType)},
			{Type: binaryFileType, Element: vm.BytesType, Members: append(fileMembers(vm.BytesType), method("write", "buffer, /", vm.IntType, writeBytes))},
		},
	}
}

// opened opens the file that a call names, with its arguments and those implied.
func opened(t *vm.Thread, a vm.Args, implied map[string]vm.Value) *File {
	call := relations.Call{Name: a.Callee().Qualified(), Args: map[string]vm.Value{}}
	maps.Copy(call.Args, implied)
	name, isMethod := "", a.Self != nil
	if isMethod {
		name, _ = vm.AsPath(a.Self)
	}
	for i, param := range a.Callee().Signature().Params {
		if i == 0 && !isMethod {
			name = files.Arg(t, a, 0)
		} else if a.At[i] != nil {
			call.Args[param.Name] = a.At[i]
		}
	}
	return openFile(t, call, name)
}

func readWhole(t *vm.Thread, a vm.Args) vm.Value {
	f := opened(t, a, nil)
	return f.whole(t)
}

func writeWhole(name, params string, mode vm.Str, class *vm.Type) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: vm.IntType, Effect: vm.Writes, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		if !vm.IsInstance(a.At[0], class) {
			a.Unsupported(t, 0)
		}
		f := opened(t, a, map[string]vm.Value{"mode": mode})
		written := vm.CallMethod(t, f, "write", a.At[0])
		f.close(t)
		return written
	}}
}

// asFile abstains on the standard streams, which share the class of text files.
func asFile(t *vm.Thread, self vm.Value, name string) *File {
	f, ok := self.(*File)
	if !ok {
		t.Abstain("%s is not supported on a standard stream", name)
	}
	return f
}

func method(name, params string, returns *vm.Type, call func(t *vm.Thread, f *File, a vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		return call(t, asFile(t, a.Self, name), a)
	}}
}

func fileMembers(data *vm.Type) []vm.Member {
	return []vm.Member{
		method("read", "size=, /", data, read),
		method("readline", "", data, func(t *vm.Thread, f *File, _ vm.Args) vm.Value { return f.copied(t, f.reader(t).line(t)) }),
		method("readlines", "", vm.ListType, func(t *vm.Thread, f *File, _ vm.Args) vm.Value { return vm.ListOf(t, f) }),
		method("seek", "offset, /", vm.IntType, rewind),
		method("close", "", vm.NoneType, func(t *vm.Thread, f *File, _ vm.Args) vm.Value {
			f.close(t)
			return vm.None
		}),
		{Name: "flush", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			// Nothing is visible before the job is published, so there is nothing to do.
			if f, ok := a.Self.(*File); ok {
				f.mustBeOpen(t)
			}
			return vm.None
		}},
		{Name: "closed", Returns: vm.BoolType, Get: func(t *vm.Thread, self vm.Value) vm.Value { return vm.Bool(asFile(t, self, "closed").closed) }},
		{Name: "name", Returns: vm.StrType, Get: func(t *vm.Thread, self vm.Value) vm.Value { return vm.Str(asFile(t, self, "name").name) }},
	}
}

func read(t *vm.Thread, f *File, a vm.Args) vm.Value {
	if !a.Has(0) || a.Int(t, 0, 0) == -1 {
		return f.whole(t)
	}
	if a.Int(t, 0, 0) < 0 {
		a.Unsupported(t, 0)
	}
	return f.value(f.reader(t).some(t, a.Int(t, 0, 0)))
}

func rewind(t *vm.Thread, f *File, a vm.Args) vm.Value {
	if a.At[0] != vm.Int(0) {
		a.Unsupported(t, 0)
	}
	f.consumed, f.rewinds = false, f.rewinds+1
	f.ready(t, false)
	f.in.stopFeed()
	f.in = nil
	return vm.Int(0)
}

func writeBytes(t *vm.Thread, f *File, a vm.Args) vm.Value {
	if text, ok := a.At[0].(vm.Str); ok {
		f.WriteText(t, string(text)) // raises
	}
	data, ok := a.At[0].(vm.Bytes)
	if !ok {
		a.Unsupported(t, 0)
	}
	f.ready(t, true)
	f.write(t, string(data))
	return vm.Int(len(data))
}
