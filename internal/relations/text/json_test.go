package text

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/relationstest"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// reading is a program on the file "in", as JSON records or as plain text, which is never read ahead.
func reading(asJSON bool, call, source string) relationstest.Job {
	j := relationstest.Job{
		Relation: Relation{}, Call: relations.Call{Name: call, Path: "in"}, Source: "import gzip, json\n" + source,
		Library: vm.NewLibrary(builtins.Vocabulary(), json.Vocabulary(), Relation{}.Vocabulary()),
	}
	if asJSON {
		j.Relation, j.Call.HandedTo = JSON{}, []string{"json.loads"}
	}
	return j
}

func someRecords(count int, end string) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, `{"n": %d, "text": "%s", "inner": {"a": [%[1]d]}}%[3]s`, i, strings.Repeat(`é\n€`, i%29), end)
	}
	return out.String()
}

const tally = `
total, kept = 0, []
try:
    for i, line in enumerate(f):
        if i == stop:
            print(repr(f.readline()), len(f.read(5)))
        try:
            r = json.loads(line)
            total = (total * 31 + r["n"] + len(r["text"])) % 1000003
            if i % 500 == 0:
                kept.append(r)
        except (ValueError, TypeError, KeyError) as e:
            print(i, len(line), repr(line[:20]), e)
except UnicodeDecodeError as e:
    print(e)
print(i, total, kept)
`

func TestReadingAheadChangesNoAnswer(t *testing.T) {
	oddities := []string{"\n", "\r", " \r\n", "\xff", "\xe2\x82", "{", "[1]\n", "\x00", strings.Repeat("long", 30_000), strings.Repeat("\n", 2500)}
	files := []string{someRecords(2500, "\n"), someRecords(2500, "\r\n")}
	rapid.Check(t, func(rt *rapid.T) {
		data := rapid.SampledFrom(files).Draw(rt, "file")
		for range rapid.IntRange(0, 2).Draw(rt, "oddities") {
			at := feedAfter + chunk*rapid.IntRange(0, 30).Draw(rt, "chunk") + rapid.IntRange(-3, 200).Draw(rt, "byte")
			data = data[:at] + rapid.SampledFrom(oddities).Draw(rt, "oddity") + data[at:]
		}
		data = data[:len(data)-rapid.IntRange(0, 2).Draw(rt, "cut")]
		mode := rapid.SampledFrom([]string{"", `newline=""`, `newline="\n"`, `"rb"`, `errors="replace"`}).Draw(rt, "mode")
		source := fmt.Sprintf("f, stop = open('in', %s), %d%s", mode, rapid.IntRange(0, 5000).Draw(rt, "stop"), tally)
		got, want := reading(true, builtinOpen, source).Run(t, []byte(data)), reading(false, builtinOpen, source).Run(t, []byte(data))
		if got.Outcome != want.Outcome || got.Output != want.Output {
			rt.Fatalf("got %s, %.300q, want %s, %.300q", got.Outcome, got.Output, want.Outcome, want.Output)
		}
	})
}

func TestMostLinesAreReadAhead(t *testing.T) {
	const count = 9000
	data := someRecords(count/3, "\r\n") + "{\r}\n" + someRecords(2*count/3, "\n")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(data)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	plain := reading(true, builtinOpen, "f, stop = open('in'), -1"+tally).Run(t, []byte(data))
	inflated := reading(true, gzipOpen, "f, stop = gzip.open('in', 'rt'), -1"+tally).Run(t, packed.Bytes())
	for _, o := range []relationstest.Outcome{plain, inflated} {
		if w := o.Witness.Scans[0]; o.Output != plain.Output || w.Rows != count+2 || w.Counts["fed_lines"] < count/2 {
			t.Errorf("%s gave %d lines: %v", o.Scan.Call, w.Rows, w.Counts)
		}
	}
}

func TestJSONPostconditionCatchesFaults(t *testing.T) {
	j := reading(true, builtinOpen, "rows = [json.loads(line) for line in open('in')]\nfor line in open('in'):\n    json.loads(line)")
	o := j.Run(t, []byte(someRecords(2500, "\n")))
	for want, spoil := range map[string]func(*job.ScanWitness){
		"were checked":    func(w *job.ScanWitness) { w.Counts["checked"]-- },
		"blank lines do":  func(w *job.ScanWitness) { w.Counts["blanks"] = w.Counts["checked"] },
		"read ahead as 0": func(w *job.ScanWitness) { w.Counts["fed_lines"] = 0 },
		"read ahead as 3": func(w *job.ScanWitness) { w.Counts["fed_lines"], w.Counts["fed"] = 3, 2 },
		"the program got": func(w *job.ScanWitness) { w.Rows = w.Counts["fed_lines"] - 1 },
		"as lines, of":    func(w *job.ScanWitness) { w.Counts["fed"] *= 2 },
		"passes met":      func(w *job.ScanWitness) { w.Counts[finishedCount]++ },
	} {
		if got := j.Refusal(o, func(_ *ir.Scan, w *job.ScanWitness) { spoil(w) }); !strings.Contains(got, want) {
			t.Errorf("got %q, want an error that says %q", got, want)
		}
	}
}

func TestAMappedRecordOutlivesItsBlock(t *testing.T) {
	const source = `
f, total, kept = open("in"), 0, []
for r in map(json.loads, f):
    total = (total * 31 + r["n"]) % 1000003
    if r["n"] % 97 == 0:
        kept.append(r)
    if r["n"] == 3000:
        print(sum(map(len, f)), r["text"])
print(total, r, kept)
`
	for _, end := range []string{"\n", "\r\n"} {
		data := []byte(someRecords(9000, end))
		got, want := reading(true, builtinOpen, source).Run(t, data), reading(false, builtinOpen, source).Run(t, data)
		if got.Outcome != job.Published || got.Output != want.Output {
			t.Errorf("got %s, %.300q, want %.300q", got.Outcome, got.Output, want.Output)
		}
	}
}
