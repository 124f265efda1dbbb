// Package sys is the vocabulary of Python's sys module.
package sys

import (
	"math"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Stream is sys.stdout or sys.stderr.
type Stream struct{ isStderr bool }

// Type implements vm.Value.
func (Stream) Type() *vm.Type { return builtins.TextFileType }

// WriteText implements builtins.TextWriter.
func (s Stream) WriteText(t *vm.Thread, text string) {
	if s.isStderr {
		t.PrintError(text)
	} else {
		t.Print(text)
	}
}

type argvKey struct{}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "sys", Members: []vm.Member{
			{Name: "argv", Returns: vm.ListType, Effect: vm.Pure, Get: argv},
			{Name: "stdout", Returns: builtins.TextFileType, Value: Stream{}},
			{Name: "stderr", Returns: builtins.TextFileType, Value: Stream{isStderr: true}},
			{Name: "maxsize", Returns: vm.IntType, Value: vm.Int(math.MaxInt64)},
			{Name: "exit", Params: "status=, /", Call: builtins.Exit},
			{Name: "getrecursionlimit", Returns: vm.IntType, Call: func(t *vm.Thread, _ vm.Args) vm.Value { return vm.Int(t.RecursionLimit()) }},
			{Name: "setrecursionlimit", Params: "limit, /", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				if a.Int(t, 0, 0) > math.MaxInt32 {
					a.Unsupported(t, 0)
				}
				t.SetRecursionLimit(a.Int(t, 0, 0))
				return vm.None
			}},
		}}},
	}
}

func argv(t *vm.Thread, _ vm.Value) vm.Value {
	return vm.Local(t, argvKey{}, func() *vm.List {
		list := vm.NewList()
		for _, arg := range append([]string{t.Program().Name}, t.Program().Args...) {
			if !utf8.ValidString(arg) {
				t.Abstain("an argument that is not UTF-8 is not supported")
			}
			list.Append(t, vm.Str(arg))
		}
		return list
	})
}
