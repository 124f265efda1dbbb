package builtins

import (
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// TextFileType is the class of sys.stdout and of what open returns in text mode.
var TextFileType = &vm.Type{Module: "_io", Name: "TextIOWrapper"}

// TextWriter is what every value of TextFileType implements.
type TextWriter interface {
	WriteText(t *vm.Thread, text string)
}

// Writer returns file.write as a Go function.
func Writer(t *vm.Thread, file vm.Value) func(text string) {
	if w, ok := file.(TextWriter); ok {
		return func(text string) { w.WriteText(t, text) }
	}
	write := vm.Attr(t, file, "write")
	return func(text string) { vm.Call(t, write, vm.Str(text)) }
}

func textWriterClass() vm.Class {
	write := func(t *vm.Thread, file, v vm.Value) vm.Value {
		text, ok := vm.AsStr(v)
		if !ok {
			e := vm.NewException(vm.TypeError, "write() argument must be str, not %s", v.Type().Name)
			e.Inexact = !vm.IsCore(v) || v == vm.None
			t.Throw(e)
		}
		file.(TextWriter).WriteText(t, text)
		return vm.Int(utf8.RuneCountInString(text))
	}
	return vm.Class{Type: TextFileType, Element: vm.StrType, Members: []vm.Member{
		opaque("write", "text, /", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value { return write(t, a.Self, a.At[0]) }),
		changing("writelines", "lines, /", func(t *vm.Thread, file vm.Value, a vm.Args) {
			for line := range vm.Iterate(t, a.At[0]) {
				write(t, file, line)
			}
		}),
	}}
}

func printValues(t *vm.Thread, a vm.Args) vm.Value {
	sep, end, write := " ", "\n", t.Print
	if a.Has(0) {
		sep = a.Str(t, 0, "")
	}
	if a.Has(1) {
		end = a.Str(t, 1, "")
	}
	if a.Has(2) {
		write = Writer(t, a.At[2])
	}
	for i, v := range a.Rest {
		if i > 0 {
			write(sep)
		}
		write(vm.ToStr(t, v))
	}
	write(end)
	if a.Has(2) && flag(t, a.At[3]) {
		vm.CallMethod(t, a.At[2], "flush")
	}
	return vm.None
}
