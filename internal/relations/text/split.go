package text

import (
	"iter"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// unread stands for the text of a large file in f.read().strip().splitlines() and the
// like, so that the text is never whole. The program cannot keep one: see vm.Thread.IsSplit.
type unread struct {
	*reader
	file *File
	// begun says that a view has taken the first lines.
	stripped, begun bool
}

var unreadType = &vm.Type{Name: "str", Vague: true}

// undecodable is the key under which a run learns that a file must be read whole, to raise as CPython does.
type undecodable string

// whole is read().
func (f *File) whole(t *vm.Thread) vm.Value {
	r := f.reader(t)
	if !f.binary && t.IsSplit() && (r.compressed || t.MayView(r.size)) && t.Learned(undecodable(r.path)) == nil {
		return &unread{reader: r, file: f}
	}
	return f.value(r.rest(t))
}

func (*unread) Type() *vm.Type { return unreadType }

// GetAttr implements vm.AttrGetter.
func (u *unread) GetAttr(_ *vm.Thread, name string) vm.Value {
	return vm.NewFunction(name, "sep=, /", func(t *vm.Thread, a vm.Args) vm.Value {
		switch sep := a.Str(t, 0, ""); {
		case name == "strip":
			return &unread{reader: u.reader, file: u.file, stripped: true}
		case t.IsParsed() && (name == "splitlines" || sep == "\n"):
			return &unreadLines{unread: u, method: name, sep: sep}
		default:
			return u.list(t, name, sep)
		}
	})
}

// list is what splitlines or split returns.
func (u *unread) list(t *vm.Thread, method, sep string) vm.Value {
	switch {
	case method == "splitlines":
		return u.split(t, func(text string) iter.Seq[string] { return pystr.Lines(text, false) }, func(text string) int {
			return strings.LastIndexByte(text, '\n') + 1
		}, 0)
	case sep == "":
		return u.split(t, func(text string) iter.Seq[string] { return pystr.Split(text, "", -1) }, func(text string) int {
			return strings.LastIndexAny(text, " \n") + 1
		}, 0)
	default:
		return u.split(t, func(text string) iter.Seq[string] { return pystr.Split(text, sep, -1) }, func(text string) int {
			return strings.LastIndexByte(text, sep[0]) + 1
		}, 1)
	}
}

// unreadLines stands for the list of lines in a loop that only parses them. Those that
// no view takes are read when the first is asked for, which is before any Python runs.
type unreadLines struct {
	unread      *unread
	method, sep string
	rest        vm.Iterator
}

func (*unreadLines) Type() *vm.Type { return vm.IteratorType }

// ParseLines implements vm.LineParser.
func (l *unreadLines) ParseLines(t *vm.Thread, parse *vm.Builtin, skipBlanks bool) *vm.List {
	view := l.unread.file.parseLines(t, parse, skipBlanks, l.method == "splitlines")
	l.unread.begun = view != nil
	return view
}

// Next implements vm.Iterator.
func (l *unreadLines) Next(t *vm.Thread) vm.Value {
	if l.rest == nil {
		l.rest = vm.Iter(t, l.unread.list(t, l.method, l.sep))
	}
	return l.rest.Next(t)
}

// split lists the parts of the text, piece by piece. Cut finds the end of the last
// separator in a piece, and parts is not shown the last trim bytes of that.
func (u *unread) split(t *vm.Thread, parts func(string) iter.Seq[string], cut func(string) int, trim int) vm.Value {
	list, rest, starting := new(vm.List), "", u.stripped && !u.begun
	for {
		// Reading as much again as is left over keeps a long part linear.
		var piece builtins.Text
		piece.Add(t, rest)
		more := true
		if t.Try(func() {
			for more && piece.Len() <= 2*len(rest) {
				more = u.fill(t)
				piece.Add(t, u.take(len(u.ready)))
			}
		}) != nil {
			t.Learn(undecodable(u.path), true)
			t.Restart()
		}
		text := piece.String()
		if starting {
			text = pystr.Strip(text, pystr.Left)
			starting = text == ""
		}
		sure := text
		if u.stripped {
			sure = pystr.Strip(text, pystr.Right)
		}
		if more {
			end := cut(sure)
			if rest = text[end:]; end == 0 {
				continue
			}
			sure = sure[:end-trim]
		}
		for part := range parts(sure) {
			list.Append(t, t.Word(part))
		}
		if !more {
			return list
		}
	}
}
