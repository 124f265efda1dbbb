package builtins

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const asciiSpace = " \t\n\r\v\f"

func asBytes(v vm.Value) (string, bool) {
	b, ok := v.(vm.Bytes)
	return string(b), ok
}

func bytesArg(t *vm.Thread, a vm.Args, i int) string {
	b, ok := asBytes(a.At[i])
	if !ok {
		a.Unsupported(t, i)
	}
	return b
}

// needle is the first argument. Go would match an empty one by code points.
func needle(t *vm.Thread, a vm.Args) string {
	b := bytesArg(t, a, 0)
	if b == "" {
		a.Unsupported(t, 0)
	}
	return b
}

func bytesMethod(name, params string, returns *vm.Type, f func(t *vm.Thread, b string, a vm.Args) vm.Value) vm.Member {
	return pure(name, params, returns, func(t *vm.Thread, a vm.Args) vm.Value { return f(t, string(a.Self.(vm.Bytes)), a) })
}

func bytesClass() vm.Class {
	searching := func(name string, search func(s, sub string) int) vm.Member {
		return bytesMethod(name, "sub, /", vm.IntType, func(t *vm.Thread, b string, a vm.Args) vm.Value { return vm.Int(search(b, needle(t, a))) })
	}
	affix := func(name string, has func(s, affix string) bool) vm.Member {
		return bytesMethod(name, "affix, /", vm.BoolType, func(t *vm.Thread, b string, a vm.Args) vm.Value { return anyAffix(t, a, b, asBytes, has) })
	}
	return vm.Class{Type: vm.BytesType, Element: vm.IntType, New: constructor(vm.BytesType, "source, encoding, errors=", func(t *vm.Thread, a vm.Args) vm.Value {
		return vm.Bytes(codecOf(t, a, 1).Encode(t, a.Str(t, 0, "")))
	}), Members: []vm.Member{
		searching("count", pystr.Count), searching("find", pystr.Index), searching("rfind", strings.LastIndex),
		affix("startswith", strings.HasPrefix), affix("endswith", strings.HasSuffix),
		strippingBytes("strip", pystr.Both), strippingBytes("lstrip", pystr.Left), strippingBytes("rstrip", pystr.Right),
		recasingBytes("lower", 'A'), recasingBytes("upper", 'a'),
		bytesMethod("split", "sep=, maxsplit=", vm.ListType, splitBytes),
		bytesMethod("splitlines", "", vm.ListType, func(t *vm.Thread, b string, _ vm.Args) vm.Value {
			b = replace(t, replace(t, b, "\r\n", "\n", -1), "\r", "\n", -1)
			if b == "" {
				return vm.NewList()
			}
			return listOf[vm.Bytes](t, strings.SplitSeq(strings.TrimSuffix(b, "\n"), "\n"))
		}),
		bytesMethod("decode", "encoding=, errors=", vm.StrType, func(t *vm.Thread, b string, a vm.Args) vm.Value {
			text, _ := codecOf(t, a, 0).Decode(t, b, true)
			return vm.Str(text)
		}),
		bytesMethod("replace", "old, new, count=, /", vm.BytesType, func(t *vm.Thread, b string, a vm.Args) vm.Value {
			return vm.Bytes(replace(t, b, needle(t, a), bytesArg(t, a, 1), a.Int(t, 2, -1)))
		}),
		bytesMethod("translate", "table, /, delete=", vm.BytesType, translateBytes),
		bytesMethod("join", "iterable, /", vm.BytesType, func(t *vm.Thread, b string, a vm.Args) vm.Value {
			return vm.Bytes(join(t, b, a.At[0], func(v vm.Value) (string, bool) {
				if !vm.IsCore(v) {
					a.Unsupported(t, 0) // it may have a buffer
				}
				return asBytes(v)
			}, "a bytes-like object"))
		}),
		bytesMethod("isascii", "", vm.BoolType, func(_ *vm.Thread, b string, _ vm.Args) vm.Value { return vm.Bool(pystr.IsASCII(b)) }),
		bytesMethod("hex", "", vm.StrType, func(t *vm.Thread, b string, _ vm.Args) vm.Value {
			t.Reserve(mem.Bytes(len(b)).Times(5))
			return vm.Str(hex.EncodeToString([]byte(b)))
		}),
	}}
}

func strippingBytes(name string, side pystr.Side) vm.Member {
	return bytesMethod(name, "bytes=, /", vm.BytesType, func(t *vm.Thread, b string, a vm.Args) vm.Value {
		set := asciiSpace
		if a.Has(0) {
			set = bytesArg(t, a, 0)
		}
		if !pystr.IsASCII(set) {
			a.Unsupported(t, 0)
		}
		return vm.Bytes(pystr.StripChars(b, set, side))
	})
}

func recasingBytes(name string, first byte) vm.Member {
	return bytesMethod(name, "", vm.BytesType, func(t *vm.Thread, b string, a vm.Args) vm.Value {
		return a.Fill(t, vm.BytesType, len(b), func(room []byte) []byte { return pystr.AppendRecased(room, b, first) })
	})
}

func splitBytes(t *vm.Thread, b string, a vm.Args) vm.Value {
	if a.Has(0) {
		return listOf[vm.Bytes](t, pystr.Split(b, needle(t, a), a.Int(t, 1, -1)))
	}
	if a.At[1] != nil {
		a.Unsupported(t, 1)
	}
	return listOf[vm.Bytes](t, strings.FieldsFuncSeq(b, func(r rune) bool { return strings.ContainsRune(asciiSpace, r) }))
}

func translateBytes(t *vm.Thread, b string, a vm.Args) vm.Value {
	var dropped, table string
	if a.At[1] != nil {
		dropped = bytesArg(t, a, 1)
	}
	if a.Has(0) {
		if table = bytesArg(t, a, 0); len(table) != 256 {
			t.Raise(vm.ValueError, "translation table must be 256 characters long")
		}
	}
	return a.Fill(t, vm.BytesType, len(b)+asciiset.Slack, func(room []byte) []byte {
		set := asciiset.Of(dropped)
		out := set.AppendOthers(room, b)
		if !pystr.IsASCII(dropped) {
			out = slices.DeleteFunc(out, func(c byte) bool { return strings.IndexByte(dropped, c) >= 0 })
		}
		if table != "" {
			for i, c := range out {
				out[i] = table[c]
			}
		}
		return out
	})
}
