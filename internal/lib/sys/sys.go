// Package sys is the vocabulary of Python's sys module, and of what a program knows of itself.
package sys

import (
	"math"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/syntax"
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
		}}, {Name: "builtins", Members: []vm.Member{
			{Name: "__file__", Returns: vm.StrType, Effect: vm.Inspects, Get: programFile},
			{Name: "__doc__", Effect: vm.Pure, Get: docstring},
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

// programFile is __file__, which Python makes absolute and does not tidy.
func programFile(t *vm.Thread, _ vm.Value) vm.Value {
	switch name := t.Program().Name; {
	case t.Program().Notebook != nil || name == "" || !utf8.ValidString(name):
		return t.AbstainHint("use a path relative to the working directory", "__file__ is not supported in a program that has no file")
	case name == "-":
		return vm.Str("<stdin>")
	default:
		return vm.Str(files.Absolute(t, name))
	}
}

func docstring(t *vm.Thread, _ vm.Value) vm.Value {
	module, err := syntax.Parse(t.Program().Source, syntax.DefaultLimits())
	if err != nil || t.Program().Notebook != nil {
		t.Abstain("__doc__ is not supported in a cell")
	}
	if first, ok := module.Body[0].(*syntax.ExprStmt); ok {
		if text, ok := first.Value.(*syntax.Constant); ok && vm.Literal(text).Type() == vm.StrType {
			return vm.Literal(text)
		}
	}
	return vm.None
}
