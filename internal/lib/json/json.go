// Package json is the vocabulary of Python's json module, with its exact text and errors.
package json

import (
	"slices"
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
			{
				Name: "loads", Params: "s" + reading, Effect: vm.Pure,
				Call:  func(t *vm.Thread, a vm.Args) vm.Value { return load(t, a.At[0], a) },
				Parse: func(t *vm.Thread) vm.Parser { return DecoderOf(t).parse },
			},
			{Name: "load", Params: "fp" + reading, Call: func(t *vm.Thread, a vm.Args) vm.Value {
				if file, ok := a.At[0].(Document); ok && !slices.ContainsFunc(a.At[1:], func(v vm.Value) bool { return v != nil }) {
					if v := file.LoadJSON(t); v != nil {
						return v
					}
				}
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
		objectHook: optional(a, 1), floatHook: optional(a, 2), intHook: optional(a, 3), pairsHook: optional(a, 4),
		strict: a.Bool(t, 5, true), Decoder: DecoderOf(t),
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
	if !d.hooked() {
		if v := d.Lazy(d.text); v != nil {
			return v
		}
	}
	return d.document()
}

func (d *decoder) hooked() bool {
	return d.objectHook != nil || d.floatHook != nil || d.intHook != nil || d.pairsHook != nil
}

// Document is a file that can give its JSON value without being read whole. LoadJSON returns nil to decline.
type Document interface{ LoadJSON(t *vm.Thread) vm.Value }

// IsLoads reports whether a function is json.loads.
func IsLoads(f *vm.Builtin) bool {
	return f.Module == "json" && f.Name == "loads"
}

func hasSurrogate(data string) bool {
	for found := true; found; {
		if _, data, found = strings.Cut(data, "\xed"); data >= "\xa0" {
			return true
		}
	}
	return false
}
