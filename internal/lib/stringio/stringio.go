// Package stringio is the vocabulary of io.StringIO: text in memory that is read
// from the start, or written at the end. Writing over text abstains.
package stringio

import (
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var bufferType = &vm.Type{Module: "_io", Name: "StringIO", EntersSelf: true}

type buffer struct {
	text builtins.Text
	at   int
	// anyNewline says that "\r" ends a line too.
	anyNewline, closed, spent bool
}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	method := func(name, params string, returns *vm.Type, f func(t *vm.Thread, b *buffer, a vm.Args) vm.Value) vm.Member {
		return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return f(t, a.Self.(*buffer), a) }}
	}
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "io", Members: []vm.Member{{Name: "StringIO", Value: bufferType}}}},
		Classes: []vm.Class{{
			Type: bufferType, Element: vm.StrType,
			New: &vm.Member{Name: "StringIO", Params: "initial_value=, newline=", Returns: bufferType, Call: newBuffer},
			Members: []vm.Member{
				method("getvalue", "", vm.StrType, func(t *vm.Thread, b *buffer, _ vm.Args) vm.Value {
					b.mustBeOpen(t)
					return vm.Str(b.text.String())
				}),
				method("write", "s, /", vm.IntType, func(t *vm.Thread, b *buffer, a vm.Args) vm.Value {
					b.WriteText(t, a.Str(t, 0, ""))
					return vm.Int(utf8.RuneCountInString(a.Str(t, 0, "")))
				}),
				method("read", "size=, /", vm.StrType, func(t *vm.Thread, b *buffer, a vm.Args) vm.Value {
					if a.Has(0) && a.Int(t, 0, 0) >= 0 {
						return b.take(t, pystr.Offset(b.rest(t), a.Int(t, 0, 0)))
					}
					return b.take(t, len(b.rest(t)))
				}),
				method("readline", "", vm.StrType, func(t *vm.Thread, b *buffer, _ vm.Args) vm.Value { return b.line(t) }),
				method("readlines", "", vm.ListType, func(t *vm.Thread, b *buffer, _ vm.Args) vm.Value { return vm.ListOf(t, b) }),
				method("seek", "pos, /", vm.IntType, func(t *vm.Thread, b *buffer, a vm.Args) vm.Value {
					if b.mustBeOpen(t); a.At[0] != vm.Int(0) {
						a.Unsupported(t, 0)
					}
					b.at, b.spent = 0, false
					return vm.Int(0)
				}),
				method("close", "", vm.NoneType, func(t *vm.Thread, b *buffer, _ vm.Args) vm.Value {
					b.Exit(t, nil)
					return vm.None
				}),
			},
		}},
	}
}

func newBuffer(t *vm.Thread, a vm.Args) vm.Value {
	newline := a.Str(t, 1, "\n")
	if newline != "" && newline != "\n" {
		a.Unsupported(t, 1)
	}
	b := &buffer{anyNewline: newline == ""}
	if a.Has(0) {
		b.text.Add(t, a.Str(t, 0, ""))
	}
	return b
}

func (b *buffer) mustBeOpen(t *vm.Thread) {
	if b.closed {
		t.RaiseInexact(vm.ValueError, "I/O operation on closed file")
	}
}

func (b *buffer) rest(t *vm.Thread) string {
	if b.mustBeOpen(t); b.spent {
		t.AbstainHint("call seek(0) first", "using a StringIO after a parser has read it is not supported")
	}
	t.Effect()
	return b.text.String()[b.at:]
}

func (b *buffer) take(t *vm.Thread, n int) vm.Str {
	text := b.rest(t)[:n]
	b.at += n
	return vm.Str(text)
}

func (b *buffer) line(t *vm.Thread) vm.Str {
	rest, ends := b.rest(t), "\n"
	if b.anyNewline {
		ends = "\r\n"
	}
	switch end := strings.IndexAny(rest, ends); {
	case end < 0:
		return b.take(t, len(rest))
	case strings.HasPrefix(rest[end:], "\r\n"):
		return b.take(t, end+2)
	default:
		return b.take(t, end+1)
	}
}

func (*buffer) Type() *vm.Type { return bufferType }

// Spend notes that a parser has left the position where it is not followed.
func (b *buffer) Spend() { b.spent = true }

// Next implements vm.Iterator.
func (b *buffer) Next(t *vm.Thread) vm.Value {
	if line := b.line(t); line != "" {
		return line
	}
	return nil
}

// Iter implements vm.Iterable.
func (b *buffer) Iter(t *vm.Thread) vm.Iterator {
	b.mustBeOpen(t)
	return b
}

// WriteText implements builtins.TextWriter.
func (b *buffer) WriteText(t *vm.Thread, text string) {
	if b.rest(t) != "" {
		t.Abstain("writing over the text of a StringIO is not supported")
	}
	b.text.Add(t, text)
	b.at += len(text)
}

// Enter implements vm.ContextManager.
func (b *buffer) Enter(t *vm.Thread) vm.Value { return b.Iter(t) }

// Exit implements vm.ContextManager.
func (b *buffer) Exit(t *vm.Thread, _ *vm.Exception) bool {
	t.Effect()
	b.closed = true
	return false
}
