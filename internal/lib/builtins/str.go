package builtins

import (
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func self(a vm.Args) string { return string(a.Self.(vm.Str)) }

func strClass() vm.Class {
	makeTrans := opaque("maketrans", "x, y=, z=, /", vm.DictType, makeTable)
	makeTrans.Static = true
	return vm.Class{Type: vm.StrType, Item: vm.StrType, Element: vm.StrType, New: strConstructor(), Members: []vm.Member{
		flipping("lower", 'A', pystr.Lower), flipping("upper", 'a', pystr.Upper), recasing("title", pystr.Title),
		recasing("capitalize", pystr.Capitalize), flipping("casefold", 'A', pystr.Casefold), recasing("swapcase", pystr.Swapcase),
		predicate("isalnum", pystr.IsAlnum), predicate("isalpha", pystr.IsAlpha), predicate("isascii", pystr.IsASCII),
		predicate("isdecimal", pystr.IsDecimal), predicate("isdigit", pystr.IsDigit), predicate("islower", pystr.IsLower),
		predicate("isnumeric", pystr.IsNumeric), predicate("isprintable", pystr.IsPrintable), predicate("isspace", pystr.IsSpace),
		predicate("istitle", pystr.IsTitle), predicate("isupper", pystr.IsUpper),
		stripping("strip", pystr.Both), stripping("lstrip", pystr.Left), stripping("rstrip", pystr.Right),
		padding("center", pystr.Both), padding("rjust", pystr.Left), padding("ljust", pystr.Right),
		finding("find", pystr.Left), finding("rfind", pystr.Right), finding("index", pystr.Left), finding("rindex", pystr.Right),
		affix("startswith", strings.HasPrefix), affix("endswith", strings.HasSuffix),
		trimming("removeprefix", strings.TrimPrefix), trimming("removesuffix", strings.TrimSuffix),
		partitioning("partition", pystr.Left), partitioning("rpartition", pystr.Right), makeTrans,
		pure("split", "sep=, maxsplit=", vm.ListType, func(t *vm.Thread, a vm.Args) vm.Value {
			return listOf[vm.Str](t, pystr.Split(self(a), separator(t, a), a.Int(t, 1, -1)))
		}),
		pure("rsplit", "sep=, maxsplit=", vm.ListType, func(t *vm.Thread, a vm.Args) vm.Value {
			parts := listOf[vm.Str](t, pystr.SplitBackwards(self(a), separator(t, a), a.Int(t, 1, -1)))
			parts.Reverse(t)
			return parts
		}),
		pure("splitlines", "keepends=", vm.ListType, func(t *vm.Thread, a vm.Args) vm.Value {
			return listOf[vm.Str](t, pystr.Lines(self(a), flag(t, a.At[0])))
		}),
		counting(),
		pure("replace", "old, new, count=, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Str(replace(t, self(a), a.Str(t, 0, ""), a.Str(t, 1, ""), a.Int(t, 2, -1)))
		}),
		pure("expandtabs", "tabsize=", vm.StrType, expandTabs),
		pure("zfill", "width, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Str(pystr.Zfill(self(a), width(t, a, 1))) }),
		pure("join", "iterable, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Str(join(t, self(a), a.At[0], vm.AsStr, "str instance"))
		}),
		pure("format", "*args, **kwargs", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Str(vm.StrFormat(t, self(a), a.Rest, a.Keywords))
		}),
		opaque("format_map", "mapping, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Str(vm.StrFormatMap(t, self(a), a.At[0]))
		}),
		encoding(),
		opaque("translate", "table, /", vm.StrType, translate),
	}}
}

// quickOnStr gives a method of str a Quick for an argument that is a str.
func quickOnStr(member vm.Member, quick func(t *vm.Thread, self, arg string) vm.Value) vm.Member {
	member.Quick = func(t *vm.Thread, self, arg vm.Value) vm.Value {
		if text, ok := arg.(vm.Str); ok {
			return quick(t, string(self.(vm.Str)), string(text))
		}
		return nil
	}
	return member
}

func counting() vm.Member {
	return quickOnStr(pure("count", "sub, start=, end=, /", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value {
		sub := a.Str(t, 0, "")
		if s, _, ok := window(t, a); ok {
			return vm.Int(pystr.Count(s, sub))
		}
		return vm.Int(0)
	}), func(t *vm.Thread, s, sub string) vm.Value { return t.Int(pystr.Count(s, sub)) })
}

func encoding() vm.Member {
	member := pure("encode", "encoding=, errors=", vm.BytesType, func(t *vm.Thread, a vm.Args) vm.Value {
		if a.At[0] == nil && a.At[1] == nil {
			return vm.Encoded(a.Self)
		}
		return vm.Bytes(codecOf(t, a, 0).Encode(t, self(a)))
	})
	member.Bare = func(_ *vm.Thread, self vm.Value) vm.Value { return vm.Encoded(self) }
	return member
}

func strConstructor() *vm.Member {
	member := constructor(vm.StrType, "object=, encoding=, errors=", newStr)
	member.Quick = func(t *vm.Thread, _, object vm.Value) vm.Value {
		if textual, ok := object.(vm.Textual); ok {
			return textual.BoxedStr(t, vm.Loan{})
		}
		return nil
	}
	return member
}

func newStr(t *vm.Thread, a vm.Args) vm.Value {
	if a.At[1] == nil && a.At[2] == nil {
		return vm.Str(vm.ToStr(t, a.Or(0, vm.Str(""))))
	}
	text, _ := codecOf(t, a, 1).Decode(t, bytesArg(t, a, 0), true)
	return vm.Str(text)
}

// codecOf reads the parameters encoding and errors, from position i.
func codecOf(t *vm.Thread, a vm.Args, i int) *codec.Codec {
	return codec.Must(t, a.Str(t, i, codec.UTF8), a.Str(t, i+1, "strict"))
}

func listOf[T interface {
	~string
	vm.Value
}](t *vm.Thread, parts iter.Seq[string]) *vm.List {
	list := vm.NewList(make([]vm.Value, 0, 8)...)
	for part := range parts {
		list.Append(t, T(part))
	}
	return list
}

func recasing(name string, change func(string) string) vm.Member {
	return pure(name, "", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
		t.Reserve(mem.Bytes(len(self(a))))
		return vm.Str(change(self(a)))
	})
}

// flipping is recasing for a change that, in ASCII, only flips the 26 letters from first on.
func flipping(name string, first byte, change func(string) string) vm.Member {
	member := recasing(name, change)
	general := member.Call
	member.Call = func(t *vm.Thread, a vm.Args) vm.Value {
		if s := self(a); pystr.IsASCII(s) {
			return a.Fill(t, vm.StrType, len(s), func(room []byte) []byte { return pystr.AppendRecased(room, s, first) })
		}
		return general(t, a)
	}
	return member
}

func predicate(name string, test func(string) bool) vm.Member {
	return pure(name, "", vm.BoolType, func(_ *vm.Thread, a vm.Args) vm.Value { return vm.Bool(test(self(a))) })
}

func stripping(name string, side pystr.Side) vm.Member {
	bare := func(_ *vm.Thread, self vm.Value) vm.Value {
		if stripped := pystr.Strip(string(self.(vm.Str)), side); len(stripped) < len(self.(vm.Str)) {
			return vm.Str(stripped)
		}
		return self
	}
	member := pure(name, "chars=, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
		if a.Has(0) {
			return vm.Str(pystr.StripChars(self(a), a.Str(t, 0, ""), side))
		}
		return bare(t, a.Self)
	})
	member.Bare = bare
	return member
}

func trimming(name string, trim func(s, affix string) string) vm.Member {
	return pure(name, "affix, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Str(trim(self(a), a.Str(t, 0, ""))) })
}

// width reads the first parameter, and makes room for that many fills.
func width(t *vm.Thread, a vm.Args, fillBytes int) int {
	n := max(vm.ToIndex(t, a.At[0]), 0)
	t.Reserve(mem.Bytes(n).Times(2 * int64(fillBytes)))
	return n
}

func expandTabs(t *vm.Thread, a vm.Args) vm.Value {
	size, column := a.Int(t, 0, 8), 0
	if size < 1 || size > 1024 {
		a.Unsupported(t, 0)
	}
	var out Text
	for _, c := range self(a) {
		piece := string(c)
		if c == '\t' {
			piece = strings.Repeat(" ", size-column%size)
		}
		if column += utf8.RuneCountInString(piece); c == '\n' || c == '\r' {
			column = 0
		}
		out.Add(t, piece)
	}
	return vm.Str(out.String())
}

func padding(name string, side pystr.Side) vm.Member {
	return pure(name, "width, fillchar=, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
		fill := a.Str(t, 1, " ")
		n := width(t, a, len(fill))
		if utf8.RuneCountInString(fill) != 1 {
			t.Raise(vm.TypeError, "The fill character must be exactly one character long")
		}
		return vm.Str(pystr.Pad(self(a), n, fill, side))
	})
}

// window applies the parameters start and end, which follow the first. It is not ok if start lies past end.
func window(t *vm.Thread, a vm.Args) (s string, first int, ok bool) {
	if !a.Has(1) && !a.Has(2) {
		return self(a), 0, true
	}
	start, end := 0, math.MaxInt
	if a.Has(1) {
		start = a.Int(t, 1, 0)
	}
	if a.Has(2) {
		end = a.Int(t, 2, 0)
	}
	s = self(a)
	length := vm.Len(t, a.Self)
	if end = clamp(end, length); start > length || clamp(start, length) > end {
		return "", 0, false
	}
	first = clamp(start, length)
	from, to := t.ByteOffset(s, first), len(s)
	if end < length {
		to = t.ByteOffset(s, end)
	}
	return s[from:to], first, true
}

func finding(name string, from pystr.Side) vm.Member {
	return pure(name, "sub, start=, end=, /", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value {
		s, first, ok := window(t, a)
		if at := pystr.Find(s, a.Str(t, 0, ""), from); ok && at >= 0 {
			return vm.Int(first + at)
		}
		if strings.HasSuffix(name, "index") {
			t.Raise(vm.ValueError, "substring not found")
		}
		return vm.Int(-1)
	})
}

// anyAffix tests s against the first argument, which is one text or a tuple of them.
func anyAffix(t *vm.Thread, a vm.Args, s string, text func(vm.Value) (string, bool), has func(s, affix string) bool) vm.Bool {
	options, ok := a.At[0].(vm.Tuple)
	if !ok {
		options = a.At[:1]
	}
	for _, option := range options {
		affix, ok := text(option)
		if !ok {
			a.Unsupported(t, 0)
		}
		if has(s, affix) {
			return true
		}
	}
	return false
}

func affix(name string, has func(s, affix string) bool) vm.Member {
	return quickOnStr(pure(name, "affix, start=, end=, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
		s, _, ok := window(t, a)
		return anyAffix(t, a, s, vm.AsStr, has) && vm.Bool(ok)
	}), func(_ *vm.Thread, s, affix string) vm.Value { return vm.Bool(has(s, affix)) })
}

// separator is the first argument, or "" for None.
func separator(t *vm.Thread, a vm.Args) string {
	if !a.Has(0) {
		return ""
	}
	sep := a.Str(t, 0, "")
	if sep == "" {
		t.Raise(vm.ValueError, "empty separator")
	}
	return sep
}

func partitioning(name string, from pystr.Side) vm.Member {
	return pure(name, "sep, /", vm.TupleType, func(t *vm.Thread, a vm.Args) vm.Value {
		if !a.Has(0) {
			a.Unsupported(t, 0)
		}
		parts := pystr.Partition(self(a), separator(t, a), from)
		return vm.Tuple{vm.Str(parts[0]), vm.Str(parts[1]), vm.Str(parts[2])}
	})
}

func replace(t *vm.Thread, s, old, replacement string, limit int) string {
	size := mem.Bytes(len(s))
	if growth := len(replacement) - len(old); growth > 0 {
		count := strings.Count(s, old)
		if limit >= 0 {
			count = min(count, limit)
		}
		size = mem.Sum(size, mem.Bytes(growth).Times(int64(count)))
	}
	t.Reserve(size)
	return strings.Replace(s, old, replacement, limit)
}

func join(t *vm.Thread, sep string, iterable vm.Value, text func(vm.Value) (string, bool), wanted string) string {
	if vm.IsCore(iterable) && !vm.IsIterable(iterable) {
		t.Raise(vm.TypeError, "can only join an iterable")
	}
	var out Text
	var wrong *vm.Exception
	i := 0
	// CPython exhausts the iterable before it looks at the items.
	for item := range vm.Iterate(t, iterable) {
		part, ok := text(item)
		if !ok && wrong == nil {
			wrong = vm.NewException(vm.TypeError, "sequence item %d: expected %s, %s found", i, wanted, item.Type().Name)
			wrong.Inexact = !vm.IsCore(item)
		}
		if i++; i > 1 {
			out.Add(t, sep)
		}
		out.Add(t, part)
	}
	if wrong != nil {
		t.Throw(wrong)
	}
	return out.String()
}

// Text builds a string within the heap's capacity.
type Text struct{ strings.Builder }

// Add appends s.
func (b *Text) Add(t *vm.Thread, s string) {
	if size := b.Len() + len(s); size > b.Cap() {
		t.Reserve(mem.Bytes(size + size/4))
	}
	b.WriteString(s)
}

func makeTable(t *vm.Thread, a vm.Args) vm.Value {
	table := new(vm.Dict)
	if source, ok := a.At[0].(*vm.Dict); ok && a.At[1] == nil {
		for key, value := range source.All() {
			if s, ok := key.(vm.Str); ok && vm.Len(t, s) == 1 {
				key = vm.Int([]rune(s)[0])
			} else if key.Type() != vm.IntType {
				a.Unsupported(t, 0)
			}
			table.Set(t, key, value)
		}
		return table
	}
	from, to := []rune(a.Str(t, 0, "")), []rune(a.Str(t, 1, ""))
	if a.At[1] == nil {
		a.Unsupported(t, 1)
	}
	if len(from) != len(to) {
		t.Raise(vm.ValueError, "the first two maketrans arguments must have equal length")
	}
	for i, r := range from {
		table.Set(t, vm.Int(r), vm.Int(to[i]))
	}
	for _, r := range a.Str(t, 2, "") {
		table.Set(t, vm.Int(r), vm.None)
	}
	return table
}

func translate(t *vm.Thread, a vm.Args) vm.Value {
	table, ok := a.At[0].(*vm.Dict)
	if !ok {
		a.Unsupported(t, 0)
	}
	var out Text
	for _, r := range self(a) {
		switch to := table.Get(t, vm.Int(r)).(type) {
		case nil:
			out.Add(t, string(r))
		case vm.Str:
			out.Add(t, string(to))
		case vm.Int:
			if to != vm.Int(rune(to)) || !utf8.ValidRune(rune(to)) {
				a.Unsupported(t, 0)
			}
			out.Add(t, string(rune(to)))
		default:
			if to != vm.None {
				a.Unsupported(t, 0)
			}
		}
	}
	return vm.Str(out.String())
}
