package sequences

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/relationstest"
	"github.com/skilleffect/skilleffect/internal/relations/text"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// program parses "in" as records. It can ask for the live heap with live().
func program(format string, compressed bool, body string) relationstest.Job {
	live := vm.Vocabulary{Modules: []vm.Module{{Name: "builtins", Members: []vm.Member{{Name: "live", Call: func(*vm.Thread, vm.Args) vm.Value {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return vm.Int(stats.HeapAlloc)
	}}}}}}
	call, source := relations.Call{Name: seqIO + ".parse", Path: "in"}, "'in'"
	if compressed {
		call.Opened, source = &relations.Call{Name: "gzip.open"}, "gzip.open('in', 'rt')"
	}
	return relationstest.Job{
		Relation: Relation{}, Library: vm.NewLibrary(builtins.Vocabulary(), text.Relation{}.Vocabulary(), Relation{}.Vocabulary(), live), Call: call,
		Source: fmt.Sprintf("import gzip\nfrom Bio import SeqIO\nrecords = SeqIO.parse(%s, %q)\n%s", source, format, body),
	}
}

func stored(t *testing.T, data string, compressed bool) []byte {
	if !compressed {
		return []byte(data)
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(data)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.Bytes()
}

func TestALongRecordIsNeverHeld(t *testing.T) {
	const body = `before = live()
for r in list(records):
    s = r.seq.upper().reverse_complement()[2:]
    protein = s.translate()
    print(r.id, len(r), r.seq.count("g"), s.count("CG"), s[-5:], len(protein), live() - before < 1 << 20)`
	lines := strings.Repeat(strings.Repeat("AACgT", 12)+"\n", 60_000)
	for _, compressed := range []bool{false, true} {
		o := program("fasta", compressed, body).Run(t, stored(t, ">even\n"+lines+">short\nAC\n>uneven\nGG\n"+lines, compressed))
		if want := "even 3600000 720000 719999 ACGTT 1199999 True\nshort 2 0 0  0 True\nuneven 3600002 720000 719999 GTTCC 1200000 True\n"; o.Output != want {
			t.Errorf("compressed=%v: got %q, want %q: %v", compressed, o.Output, want, o.Diagnostics)
		}
	}
}

func TestALargeDictIsNeverHeld(t *testing.T) {
	j := program("fasta", false, `before = live()
d = SeqIO.to_dict(records)
longest = sorted(d.items(), key=lambda item: -len(item[1]))[0][0]
print(len(d), d["r31234"].seq, "r" in d, sum(len(d[key]) for key in d), longest, live() - before < 2 << 20)`)
	j.ListWeight = 64 << 10
	var data []byte
	for i := range 40_000 {
		data = fmt.Appendf(data, ">r%d\n%s\n", i, "ACGT"[:1+i%4])
	}
	if o, want := j.Run(t, data), "40000 ACG False 100000 r3 True\n"; o.Output != want {
		t.Errorf("got %q, want %q: %v", o.Output, want, o.Diagnostics)
	}
}

func TestAFaultThatCPythonWouldMeetIsNotMissed(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		j := program("fasta", compressed, "print(next(records).id)")
		for name, data := range map[string]string{
			"in the next chunk":      ">a\n" + strings.Repeat("A", 32750) + "\n>b\n" + strings.Repeat("C", 3000) + "\xff",
			"late in the next title": ">a\nA\n>" + strings.Repeat("b", 200_000) + "\xff\nC\n",
		} {
			if o := j.Run(t, stored(t, data, compressed)); o.Outcome != job.Abstained {
				t.Errorf("compressed=%v: a bad byte %s gave %s", compressed, name, o.Outcome)
			}
		}
	}
	whole := stored(t, strings.Repeat(">a\nACGT\n", 50_000), true)
	if o := program("fasta", true, "print(len(list(records)))").Run(t, whole[:len(whole)-9]); o.Outcome != job.Abstained {
		t.Errorf("a truncated gzip file gave %s", o.Outcome)
	}
}

func TestEachClauseOfThePostconditionCanFail(t *testing.T) {
	j := program("fasta", false, "list(records)")
	o := j.Run(t, []byte(">a\nACGT\n>b\nAC\n"))
	for want, spoil := range map[string]func(*ir.Scan, *job.ScanWitness){
		"absent":          func(s *ir.Scan, _ *job.ScanWitness) { s.Facts = []byte(`{"absent":true}`) },
		"not one run":     func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges = [][2]int64{{1, 14}} },
		"13 bytes were":   func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges = [][2]int64{{0, 13}} },
		"15 bytes were":   func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges = [][2]int64{{0, 15}} },
		"met the end":     func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[finishedCount]++ },
		"whole passes":    func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[finishedBytes]-- },
		"gave records of": func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[recordBytes]++ },
		"letters came":    func(_ *ir.Scan, w *job.ScanWitness) { w.Rows = 9 },
	} {
		if got := j.Refusal(o, spoil); !strings.Contains(got, want) {
			t.Errorf("want a refusal with %q, got %q", want, got)
		}
	}
}

// FuzzParse requires that a file reads the same whether it is compressed or not, unless one way abstains.
func FuzzParse(f *testing.F) {
	f.Add(">a b\nACGT\n;x\n>\n", uint8(0))
	f.Add("x\n>a b\nAC\tGT\n;x\n>\n", uint8(1))
	f.Add("@a\nAC\n+\nII\n@b\nA\n+b\n@\n", uint8(2))
	f.Fuzz(func(t *testing.T, data string, which uint8) {
		const body = "for r in records: print(repr(r), r[::-2].letter_annotations, r.seq.count('G'))"
		format := []string{"fasta", "fasta-pearson", "fastq"}[which%3]
		direct, inflated := program(format, false, body).Run(t, []byte(data)), program(format, true, body).Run(t, stored(t, data, true))
		if direct.Outcome != job.Abstained && inflated.Outcome != job.Abstained && (direct.Outcome != inflated.Outcome || direct.Output != inflated.Output) {
			t.Fatalf("%s %q, but compressed %s %q", direct.Outcome, direct.Output, inflated.Outcome, inflated.Output)
		}
	})
}
