package text

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/csv"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/relations/records"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const sumOfRows = `
import csv
total = 0
try:
    for i, row in enumerate(csv.reader(lines)):
        if i == stop:
            print(repr(f.readline()), next(csv.reader(f, delimiter=";"), None))
        total = (total * 31 + len(row) + (len(row[0]) + 7 * len(row[-1]) if row else 0)) % 1000003
except (csv.Error, UnicodeDecodeError) as e:
    print(e)
print(i, total)
`

func TestSplittingAheadChangesNoRow(t *testing.T) {
	library := vm.NewLibrary(builtins.Vocabulary(), csv.Vocabulary(), json.Vocabulary(), Relation{}.Vocabulary())
	oddities := []string{"\n", "\r", "\r\n\r\n", "\xff", "\"", ",\"a\nb\",", "\x00", "\n{\"a\": 1}\n", strings.Repeat("long", 30_000), strings.Repeat(",", 20_000)}
	rapid.Check(t, func(rt *rapid.T) {
		row := "12,é;€," + strings.Repeat("wide ", 50) + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "end")
		data, odd := strings.Repeat(row, 1200), rapid.IntRange(0, 2).Draw(rt, "oddities")
		for range odd {
			at := rapid.IntRange(feedAfter, len(data)).Draw(rt, "place")
			data = data[:at] + rapid.SampledFrom(oddities).Draw(rt, "oddity") + data[at:]
		}
		mode := rapid.SampledFrom([]string{"", `newline=""`, `newline="\n"`}).Draw(rt, "mode")
		start := fmt.Sprintf("f, stop = open('in', %s), %d\nlines = ", mode, rapid.IntRange(0, 2000).Draw(rt, "stop"))
		ahead, alone := reading(false, builtinOpen, start+"f"+sumOfRows), reading(false, builtinOpen, start+"(line for line in f)"+sumOfRows)
		ahead.Library, alone.Library = library, library
		got, want := ahead.Run(t, []byte(data)), alone.Run(t, []byte(data))
		if got.Outcome != want.Outcome || got.Output != want.Output {
			rt.Fatalf("got %s, %.300q, want %s, %.300q", got.Outcome, got.Output, want.Outcome, want.Output)
		}
		if counts := got.Witness.Scans[0].Counts; odd == 0 && !strings.Contains(got.Output, "[") && counts["fed_lines"] < 600 {
			rt.Fatalf("few lines were read ahead: %v", counts)
		}
	})
}

func TestSplitTextIsParsedAsItsLinesAre(t *testing.T) {
	const parse = "try:\n    rows = [json.loads(line) for line in %s]\n    print(len(rows), rows[1500], rows[-1])\nexcept ValueError as e:\n    print(e)"
	half := someRecords(1500, "\n")
	for _, middle := range []string{"", "\n", " \n", "{\"a\": \"\u2028\"}\n", "{\"a\": \"\u0085\"}\r\n", "1\f2\n"} {
		for _, split := range []string{".splitlines()", ".splitlines() if line", `.strip().split("\n") if line.strip()`} {
			data := []byte(half + middle + half)
			got := reading(true, builtinOpen, fmt.Sprintf(parse, "open('in').read()"+split)).Run(t, data)
			want := reading(false, builtinOpen, "text = open('in').read()\n"+fmt.Sprintf(parse, "text"+split)).Run(t, data)
			if got.Outcome != job.Published || got.Output != want.Output {
				t.Errorf("%q, %s: got %s, %q, want %q", middle, split, got.Outcome, got.Output, want.Output)
			} else if middle == "" && !records.Viewed(got.Witness.Scans[0]) {
				t.Errorf("%s gave no view", split)
			}
		}
	}
}
