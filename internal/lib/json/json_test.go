package json

import (
	stdjson "encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// What loads accepts is what Go accepts, non-finite numbers aside, and survives dumps.
func FuzzLoads(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -2.5e3, null], "é": "\ud83d\ude00\n"}`, `[1,]`, `"\u12`, `-Infinity`, `12345678901234567890`} {
		f.Add(seed)
	}
	library := vm.NewLibrary(builtins.Vocabulary(), Vocabulary())
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		var first, second vm.Value
		result := vm.RunFunc(t.Context(), &vm.Env{Program: &ir.Program{}, Library: library}, func(thread *vm.Thread) {
			again := func(text vm.Value) vm.Value {
				module := library.Module("json")
				return vm.CallMethod(thread, module, "dumps", vm.CallMethod(thread, module, "loads", text))
			}
			_ = thread.Try(func() {
				first = again(vm.Str(text))
				second = again(first)
			})
		})
		if result.Outcome == job.Abstained {
			return
		}
		valid := stdjson.Valid([]byte(text))
		lenient := strings.Contains(text, "NaN") || strings.Contains(text, "Infinity")
		if result.Outcome != job.Published || first != second || valid != (first != nil) && (valid || !lenient) {
			t.Errorf("%q (valid: %v) gave %v, then %v: %v", text, valid, first, second, result.Diagnostics)
		}
	})
}

func BenchmarkLoadsRecord(b *testing.B) {
	library := vm.NewLibrary(Vocabulary())
	var lines []vm.Value
	for i := range 1000 {
		lines = append(lines, vm.Str(fmt.Sprintf(`{"id":"evt-%08d","ts":"2025-01-01T00:00:%02dZ","actor":"user%d","action":"read","path":"vault/prod/objects/%08d","score":%d.5}`+"\n", i, i%60, i, i, i)))
	}
	b.ReportAllocs()
	vm.RunFunc(b.Context(), &vm.Env{Program: &ir.Program{}, Library: library}, func(t *vm.Thread) {
		loads := vm.Attr(t, library.Module("json"), "loads")
		for i := 0; b.Loop(); i++ {
			vm.Call(t, loads, lines[i%len(lines)])
		}
	})
}
