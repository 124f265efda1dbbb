package sequences

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

func manyRecords(count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, ">r%d x\n%s\n%s\n", i, strings.Repeat("ACG", i%23), []string{"GGN", "T", "acg", ""}[i%4])
		if i%2500 == 1999 {
			out.WriteString(strings.Repeat("GATTACA\n", 10_000))
		}
	}
	return out.String()
}

// A gzip file is never scanned ahead, so it says what the answer is.
func TestScanningAheadChangesNoAnswer(t *testing.T) {
	data := manyRecords(6000)
	inputs := map[string]string{"plain": data, "with a title that is not ASCII": strings.Replace(data, ">r3000 x", ">r3000 é", 1)}
	for _, body := range []string{
		"print([(r.id, len(r.seq), r.seq.count('G'), r.seq.find('GG')) for r in records])",
		"print([str(s[:9]) for s in [r.seq for r in records]])",
		"for r in records:\n    if r.id == 'r900': break\nrest = list(records)\nprint(r.id, len(r), [(x.id, x.seq.count('C')) for x in rest])",
	} {
		for name, input := range inputs {
			got, want := program("fasta", false, body).Run(t, []byte(input)), program("fasta", true, body).Run(t, stored(t, input, true))
			if got.Outcome != job.Published || got.Output != want.Output {
				t.Errorf("%s, %q: %s, and the outputs are equal: %v", name, body, got.Outcome, got.Output == want.Output)
			}
		}
	}
}

func TestScanningAheadMissesNoFault(t *testing.T) {
	data := strings.Replace(manyRecords(6000), ">r3100 x", ">r3100 \xff", 1)
	for stop, want := range map[string]job.Outcome{"r1500": job.Published, "r3000": job.Abstained} {
		body := fmt.Sprintf("with records:\n    for r in records:\n        if r.id == %q: break", stop)
		if o := program("fasta", false, body).Run(t, []byte(data)); o.Outcome != want {
			t.Errorf("stopping at %s gave %s, want %s", stop, o.Outcome, want)
		}
	}
}

func TestADictOfRecordsFoundAheadChangesNoAnswer(t *testing.T) {
	data := manyRecords(30_000)
	const body = `try:
    d = SeqIO.to_dict(records)
    print(len(d), [(k, str(d[k].seq)) for k in ["r29999", "r9", "s", "r20000"] + [f"r{n}" for n in range(5, 40000, 1777)] if k in d])
except ValueError as error:
    print(error)`
	for _, id := range []string{"r20000", "s", "r19999", "r5"} {
		input := strings.Replace(data, ">r20000 x", ">"+id+" x", 1)
		got, want := program("fasta", false, body).Run(t, []byte(input)), program("fasta", true, body).Run(t, stored(t, input, true))
		if repeats := id == "r19999" || id == "r5"; got.Outcome != job.Published || got.Output != want.Output || strings.Contains(got.Output, "Duplicate") != repeats {
			t.Errorf("with %s: got %s, %.200q, want %.200q", id, got.Outcome, got.Output, want.Output)
		}
	}
}
