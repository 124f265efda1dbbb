package json

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf16"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// encoder writes pieces in CPython's order, so the same text precedes an exception.
type encoder struct {
	t     *vm.Thread
	write func(string)

	skipKeys, ascii, allowNaN, sortKeys bool
	streaming, indented                 bool
	indent, comma, colon                string
	fallback                            vm.Value
}

// newEncoder reads the keywords, which start at parameter first.
func newEncoder(t *vm.Thread, a vm.Args, first int, write func(string)) *encoder {
	indent, separators := first+3, first+4
	e := &encoder{
		t: t, write: write, comma: ", ", colon: ": ",
		skipKeys: a.Bool(t, first, false), ascii: a.Bool(t, first+1, true), allowNaN: a.Bool(t, first+2, true),
		indented: a.Has(indent), fallback: optional(a, first+5), sortKeys: a.Bool(t, first+6, false),
	}
	if e.indented {
		text := a.At[indent]
		if text.Type() == vm.IntType {
			text = vm.Binary(t, vm.Mul, vm.Str(" "), text)
		} else if text.Type() != vm.StrType {
			a.Unsupported(t, indent)
		}
		e.indent, e.comma = string(text.(vm.Str)), ","
	}
	if a.Has(separators) {
		pair := vm.Items(t, a.At[separators])
		if len(pair) != 2 || pair[0].Type() != vm.StrType || pair[1].Type() != vm.StrType {
			a.Unsupported(t, separators)
		}
		e.comma, e.colon = string(pair[0].(vm.Str)), string(pair[1].(vm.Str))
	}
	return e
}

// scalar is the text of None, a bool or a number.
func (e *encoder) scalar(v vm.Value) (string, bool) {
	switch v := v.(type) {
	case vm.Bool:
		if v {
			return "true", true
		}
		return "false", true
	case vm.Int, *vm.BigInt:
		return vm.Repr(e.t, v), true
	case vm.Float:
		text := vm.Repr(e.t, v)
		switch {
		case math.Abs(float64(v)) <= math.MaxFloat64:
			return text, true
		case e.allowNaN:
			return strings.NewReplacer("nan", "NaN", "inf", "Infinity").Replace(text), true
		case e.streaming:
			e.t.Abstain("json.dump() of %s with allow_nan=False is not supported", text)
		}
		e.t.Raise(vm.ValueError, "Out of range float values are not JSON compliant: %s", text)
	}
	return "null", v == vm.None
}

func (e *encoder) value(v vm.Value, level int) {
	e.t.Descend()
	switch plain := vm.Plain(v).(type) {
	case vm.Str:
		e.quote(string(plain))
	case vm.Tuple, *vm.List:
		e.array(plain, level)
	case *vm.Dict:
		e.object(plain, level)
	case *vm.UnorderedDict:
		if !e.sortKeys {
			e.t.AbstainOrder()
		}
		e.value(plain.Dict, level)
	default:
		switch text, ok := e.scalar(plain); {
		case ok:
			e.write(text)
		case v.Type() == vm.UnorderedListType:
			e.array(v, level)
		case e.fallback != nil:
			e.value(vm.Call(e.t, e.fallback, v), level)
		default:
			e.t.Raise(vm.TypeError, "Object of type %s is not JSON serializable", vm.Attr(e.t, v.Type(), "__name__"))
		}
	}
	e.t.Ascend()
}

func (e *encoder) newline(level int) {
	if e.indented {
		e.write("\n")
		for range level {
			e.write(e.indent)
		}
	}
}

func (e *encoder) array(items vm.Value, level int) {
	e.write("[")
	first := true
	for item := range vm.Iterate(e.t, items) {
		if !first {
			e.write(e.comma)
		}
		e.newline(level + 1)
		e.value(item, level+1)
		first = false
	}
	if !first {
		e.newline(level)
	}
	e.write("]")
}

func (e *encoder) object(dict *vm.Dict, level int) {
	if dict.Len() == 0 {
		e.write("{}")
		return
	}
	e.write("{")
	e.newline(level + 1)
	var items vm.Value = &vm.DictView{Dict: dict, Class: vm.DictItemsType}
	if e.sortKeys {
		items = vm.Tuple(builtins.Sorted(e.t, items, nil, false))
	}
	first := true
	for item := range vm.Iterate(e.t, items) {
		pair := item.(vm.Tuple)
		key, ok := e.key(pair[0])
		if !ok {
			continue
		}
		if !first {
			e.write(e.comma)
			e.newline(level + 1)
		}
		e.quote(key)
		e.write(e.colon)
		e.value(pair[1], level+1)
		first = false
	}
	e.newline(level)
	e.write("}")
}

func (e *encoder) key(key vm.Value) (string, bool) {
	text, ok := vm.AsStr(key)
	if !ok {
		text, ok = e.scalar(vm.Plain(key))
	}
	if !ok && !e.skipKeys {
		wrong := vm.NewException(vm.TypeError, "keys must be str, int, float, bool or None, not %s", key.Type().Name)
		wrong.Inexact = !vm.IsCore(key)
		e.t.Throw(wrong)
	}
	return text, ok
}

func (e *encoder) quote(s string) {
	e.write(`"`)
	done := 0
	for at, r := range s {
		if r >= ' ' && r != '"' && r != '\\' && (r <= '~' || !e.ascii) {
			continue
		}
		e.write(s[done:at])
		done = at + len(string(r))
		if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			e.write(`\"\\\b\f\n\r\t`[2*i:][:2])
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			e.write(fmt.Sprintf(`\u%04x`, unit))
		}
	}
	e.write(s[done:])
	e.write(`"`)
}
