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
	stripped bool
}

var unreadType = &vm.Type{Name: "str", Vague: true}

// undecodable is the key under which a run learns that a file must be read whole, to raise as CPython does.
type undecodable string

// whole is read().
func (f *File) whole(t *vm.Thread) vm.Value {
	r := f.reader(t)
	if !f.binary && t.IsSplit() && (r.compressed || t.MayView(r.size)) && t.Learned(undecodable(r.path)) == nil {
		return &unread{reader: r}
	}
	return f.value(r.rest(t))
}

func (*unread) Type() *vm.Type { return unreadType }

// GetAttr implements vm.AttrGetter.
func (u *unread) GetAttr(_ *vm.Thread, name string) vm.Value {
	return vm.NewFunction(name, "sep=, /", func(t *vm.Thread, a vm.Args) vm.Value {
		switch sep := a.Str(t, 0, ""); {
		case name == "strip":
			return &unread{u.reader, true}
		case name == "splitlines":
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
	})
}

// split lists the parts of the text, piece by piece. Cut finds the end of the last
// separator in a piece, and parts is not shown the last trim bytes of that.
func (u *unread) split(t *vm.Thread, parts func(string) iter.Seq[string], cut func(string) int, trim int) vm.Value {
	list, rest, starting := new(vm.List), "", u.stripped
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
