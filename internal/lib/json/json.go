// Package json is the vocabulary of Python's json module, with its exact text and errors.
package json

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// DecodeError is json.JSONDecodeError.
var DecodeError = &vm.Type{Module: "json.decoder", Name: "JSONDecodeError", Base: vm.ValueError}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	const (
		reading = ", *, object_hook=, parse_float=, parse_int=, object_pairs_hook=, strict="
		writing = ", *, skipkeys=, ensure_ascii=, allow_nan=, indent=, separators=, default=, sort_keys="
	)
	decodeError := vm.Member{Name: "JSONDecodeError", Value: DecodeError}
	return vm.Vocabulary{Modules: []vm.Module{
		{Name: "json", Members: []vm.Member{
			decodeError,
			{Name: "loads", Params: "s" + reading, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value { return load(t, a.At[0], a) }},
			{Name: "load", Params: "fp" + reading, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				return load(t, vm.CallMethod(t, a.At[0], "read"), a)
			}},
			{Name: "dumps", Params: "obj" + writing, Returns: vm.StrType, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				var out builtins.Text
				newEncoder(t, a, 1, func(text string) { out.Add(t, text) }).value(a.At[0], 0)
				return vm.Str(out.String())
			}},
			{Name: "dump", Params: "obj, fp" + writing, Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				e := newEncoder(t, a, 2, builtins.Writer(t, a.At[1]))
				e.streaming = true
				e.value(a.At[0], 0)
				return vm.None
			}},
		}},
		{Name: "json.decoder", Members: []vm.Member{decodeError}},
	}, Classes: []vm.Class{builtins.ExceptionClass(DecodeError, "msg", "doc", "pos", "lineno", "colno")}}
}

// optional returns parameter i, or nil if it was left out or is None.
func optional(a vm.Args, i int) vm.Value {
	if a.Has(i) {
		return a.At[i]
	}
	return nil
}

func load(t *vm.Thread, source vm.Value, a vm.Args) vm.Value {
	d := decoder{
		t: t, objectHook: optional(a, 1), floatHook: optional(a, 2), intHook: optional(a, 3), pairsHook: optional(a, 4),
		strict: a.Bool(t, 5, true), shared: vm.Local(t, sharedKey{}, func() *shared { return new(shared) }),
	}
	switch source := vm.Plain(source).(type) {
	case vm.Str:
		if d.text = string(source); strings.HasPrefix(d.text, "\ufeff") {
			d.fail("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0)
		}
	case vm.Bytes:
		// CPython takes these for UTF-16 or UTF-32, and lets surrogates through.
		if head := string(source[:min(len(source), 2)]); strings.Contains(head, "\x00") || head >= "\xfe" || hasSurrogate(string(source)) {
			t.Abstain("JSON bytes that are not UTF-8 are not supported")
		}
		d.text, _ = codec.Must(t, codec.UTF8Sig, "strict").Decode(t, string(source), true)
	default:
		if !vm.IsCore(source) && source.Type() != builtins.TextFileType {
			a.Unsupported(t, 0)
		}
		t.Raise(vm.TypeError, "the JSON object must be str, bytes or bytearray, not %s", source.Type().Name)
	}
	return d.document()
}

func hasSurrogate(data string) bool {
	for found := true; found; {
		if _, data, found = strings.Cut(data, "\xed"); data >= "\xa0" {
			return true
		}
	}
	return false
}
