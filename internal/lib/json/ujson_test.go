package json

import (
	stdjson "encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// An array reads the same wherever its text is cut, and has as many records as Go finds.
func FuzzUjsonArray(f *testing.F) {
	for _, seed := range []string{` [{"a": [1, -2.5e3, null]} , {"é]": "\ud83d\ude00\n"}] `, `[{}]x`, `[{},]`, `[{"a": 1}`, `[1]`, "[{}]\x00"} {
		f.Add(seed, uint8(0))
	}
	library := vm.NewLibrary(builtins.Vocabulary(), Vocabulary())
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		if !utf8.ValidString(text) || strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
			return
		}
		read := func(size int) (shown string, count int) {
			rest := text
			result := vm.RunFunc(t.Context(), &vm.Env{Program: &ir.Program{}, Library: library}, func(thread *vm.Thread) {
				records := UjsonArray(thread, func(int) (piece string) {
					n := min(size, len(rest))
					piece, rest = rest[:n], rest[n:]
					return piece
				})
				if records != nil {
					shown, count = vm.Repr(thread, records), records.Len()
				}
			})
			if result.Outcome != job.Published && result.Outcome != job.Abstained {
				t.Fatalf("%q: %v", text, result.Diagnostics)
			}
			return shown, count
		}
		whole, count := read(len(text))
		if cut, _ := read(int(step) + 1); cut != whole {
			t.Errorf("%q gave %q whole and %q in pieces", text, whole, cut)
		}
		var want []stdjson.RawMessage
		if err := stdjson.Unmarshal([]byte(text), &want); count > 0 && (err != nil || len(want) != count) {
			t.Errorf("%q gave %d records, want %d (%v)", text, count, len(want), err)
		}
	})
}
