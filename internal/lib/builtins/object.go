package builtins

import (
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/vm"
)

func objectFunctions() []vm.Member {
	return []vm.Member{
		opaque("print", "*objects, sep=, end=, file=, flush=", vm.NoneType, printValues),
		{
			Name: "len", Params: "obj, /", Returns: vm.IntType, Effect: vm.Pure,
			Call:  func(t *vm.Thread, a vm.Args) vm.Value { return vm.Int(vm.Len(t, a.At[0])) },
			Quick: func(t *vm.Thread, _, v vm.Value) vm.Value { return t.Int(vm.Len(t, v)) },
		},
		pure("repr", "obj, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Str(vm.Repr(t, a.At[0])) }),
		pure("ascii", "obj, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value { return vm.Convert(t, a.At[0], 'a') }),
		pure("format", "value, format_spec=, /", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Str(vm.Format(t, a.At[0], a.Str(t, 1, "")))
		}),
		opaque("isinstance", "obj, class_or_tuple, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.Bool(isInstance(t, a.At[0], a.At[1]))
		}),
		opaque("callable", "obj, /", vm.BoolType, func(t *vm.Thread, a vm.Args) vm.Value {
			if !vm.IsCallable(a.At[0]) && !vm.IsCore(vm.Plain(a.At[0])) {
				a.Unsupported(t, 0)
			}
			return vm.Bool(vm.IsCallable(a.At[0]))
		}),
		opaque("hasattr", "obj, name, /", vm.BoolType, hasAttr),
		opaque("getattr", "obj, name, default=, /", nil, getAttr),
		pure("ord", "c, /", vm.IntType, ord),
		pure("chr", "i, /", vm.StrType, chr),
		opaque("exit", "code=", nil, Exit),
		opaque("quit", "code=", nil, Exit),
	}
}

// Exit is exit, quit and sys.exit.
func Exit(t *vm.Thread, a vm.Args) vm.Value {
	e := &vm.Exception{Class: vm.SystemExit, Attrs: []vm.Keyword{{Name: "code", Value: a.Or(0, vm.None)}}}
	if _, spread := a.At[0].(vm.Tuple); spread {
		a.Unsupported(t, 0)
	}
	if a.Has(0) || a.Callee().Qualified() != "sys.exit" {
		e.Args = vm.Tuple{a.Or(0, vm.None)}
	}
	return t.Throw(e)
}

func isInstance(t *vm.Thread, v, classes vm.Value) bool {
	switch classes := classes.(type) {
	case *vm.Type:
		if classes == vm.IteratorType || classes == vm.BuiltinType || classes == vm.TypeType && v.Type() == vm.BuiltinType {
			break
		}
		return vm.IsInstance(v, classes) || vm.ClassOf(v).Is(classes)
	case vm.Tuple:
		t.Descend()
		defer t.Ascend()
		for _, class := range classes {
			if isInstance(t, v, class) {
				return true
			}
		}
		return false
	}
	if vm.IsCore(classes) {
		t.Raise(vm.TypeError, "isinstance() arg 2 must be a type, a tuple of types, or a union")
	}
	if union := vm.UnionClasses(classes); len(union) > 1 {
		return isInstance(t, v, union)
	}
	panic(t.AbstainHint("pass a class or a tuple of classes", "isinstance() is not supported with this second argument"))
}

// hasAttr abstains where the attribute itself would.
func hasAttr(t *vm.Thread, a vm.Args) vm.Value {
	raised := t.Try(func() { vm.Attr(t, a.At[0], a.Str(t, 1, "")) })
	if raised != nil && !raised.Class.Is(vm.AttributeError) {
		panic(raised)
	}
	return vm.Bool(raised == nil)
}

func getAttr(t *vm.Thread, a vm.Args) (v vm.Value) {
	raised := t.Try(func() { v = vm.Attr(t, a.At[0], a.Str(t, 1, "")) })
	if raised == nil {
		return v
	} else if a.At[2] == nil || !raised.Class.Is(vm.AttributeError) {
		panic(raised)
	}
	return a.At[2]
}

func ord(t *vm.Thread, a vm.Args) vm.Value {
	switch c := vm.Plain(a.At[0]).(type) {
	case vm.Str:
		if r, size := utf8.DecodeRuneInString(string(c)); size > 0 && size == len(c) {
			return vm.Int(r)
		}
	case vm.Bytes:
		if len(c) == 1 {
			return vm.Int(c[0])
		}
	default:
		return wrongType(t, a, 0, "ord() expected string of length 1, but %s found")
	}
	return t.Raise(vm.TypeError, "ord() expected a character, but string of length %d found", vm.Len(t, a.At[0]))
}

func chr(t *vm.Thread, a vm.Args) vm.Value {
	switch n := vm.ToIndex(t, a.At[0]); {
	case n != int(rune(n)):
	case n < 0 || n > utf8.MaxRune:
		t.Raise(vm.ValueError, "chr() arg not in range(0x110000)")
	case utf8.ValidRune(rune(n)):
		return vm.Str(rune(n))
	}
	return a.Unsupported(t, 0)
}
