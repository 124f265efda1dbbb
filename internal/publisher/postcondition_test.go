package publisher

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
)

// wholeFile is a relation whose scans must cover 100 bytes, unless the program raised.
type wholeFile struct{ relations.Relation }

func (wholeFile) Name() string { return "whole" }

func (wholeFile) Verify(_ ir.Scan, w job.ScanWitness, raised bool) error {
	if !raised && w.Ranges[0] != [2]int64{0, 100} {
		return errors.New("bytes were skipped")
	}
	return nil
}

type stagedTexts map[string]string

func (s stagedTexts) Open(a job.Artifact) (io.ReadCloser, error) {
	text, ok := s[a.Path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(strings.NewReader(text)), nil
}

// honestRun is a run that meets every clause.
type honestRun struct {
	job.Execution
	known  []relations.Relation
	record *job.Record
	staged stagedTexts
}

func newHonestRun() *honestRun {
	r := &honestRun{
		known:  []relations.Relation{wholeFile{}},
		record: &job.Record{Bound: 16 * mem.MiB, IR: ir.Program{Outputs: []string{"out.csv"}, Scans: []ir.Scan{{Relation: "whole", Path: "in"}}}},
		staged: stagedTexts{"": "hello\n", "out.csv": "a,b\n"},
	}
	artifact := func(path string) job.Artifact {
		return job.Artifact{Path: path, Size: int64(len(r.staged[path])), Digest: job.DigestOf([]byte(r.staged[path]))}
	}
	r.IRDigest, _ = r.record.IR.Digest()
	r.Usage = job.Usage{Bound: 16 * mem.MiB, Peak: 5 * mem.MiB, Enforcement: job.CgroupV2}
	r.Result = job.Result{Outcome: job.Published, Stdout: artifact(""), Files: []job.Artifact{artifact("out.csv")}, Witness: job.Witness{
		Scans:   []job.ScanWitness{{Ranges: [][2]int64{{0, 100}}, Rows: 10}},
		Filters: []job.FilterWitness{{Read: 10, Kept: 7, Dropped: 3}},
		Groups:  []job.GroupWitness{{Rows: 7, Groups: 3, SizeSum: 7}},
		TopKs:   []job.TopKWitness{{K: 2, Rows: 3, Length: 2, Keys: [][]byte{{1}, {2}}}},
	}}
	return r
}

func (r *honestRun) verify(t *testing.T) job.Report {
	t.Helper()
	report, err := Verify(r.known, r.record, r.Execution, []job.Usage{{Bound: 8 * mem.MiB}}, r.staged)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestHonestRunsPass(t *testing.T) {
	r := newHonestRun()
	if got := r.verify(t); got.Outcome != job.Published || *got.Stdout != r.Result.Stdout || len(got.Files) != 1 ||
		len(got.Attempts) != 2 || got.Relations[0] != "whole" || got.Peak != r.Usage.Peak {
		t.Errorf("published: %+v", got)
	}
	r.Result.Outcome, r.Result.Files, r.Result.Witness.Scans[0].Ranges[0][1] = job.Raised, nil, 40
	r.Usage.Enforcement, r.Usage.Peak = job.ArenaOnly, 0
	if got := r.verify(t); got.Outcome != job.Raised || got.Stdout == nil {
		t.Errorf("raised: %+v", got)
	}
}

func TestADeclinedRunPublishesNothing(t *testing.T) {
	r := newHonestRun()
	r.Result.Outcome = job.Abstained
	if got := r.verify(t); got.Outcome != job.Abstained || got.Stdout != nil || got.Files != nil {
		t.Errorf("%+v", got)
	}
}

func TestAFaultyVMTripsEachClause(t *testing.T) {
	for _, fault := range []struct {
		cause  string
		commit func(r *honestRun, w *job.Witness)
	}{
		{"was checked", func(r *honestRun, _ *job.Witness) { r.record.IR.Source = "other" }},
		{"cannot end as", func(r *honestRun, _ *job.Witness) { r.Result.Outcome = job.Accepted }},
		{"above the bound", func(r *honestRun, _ *job.Witness) { r.Usage.Peak = r.record.Bound + 1 }},
		{"was limited to", func(r *honestRun, _ *job.Witness) { r.Usage.Bound *= 2 }},
		{"limit events", func(r *honestRun, _ *job.Witness) { r.Usage.LimitEvents = 1 }},
		{"no peak", func(r *honestRun, _ *job.Witness) { r.Usage.Peak = 0 }},
		{"is unknown", func(r *honestRun, _ *job.Witness) { r.Usage.Enforcement = "" }},
		{"a shortage", func(r *honestRun, _ *job.Witness) { r.Result.Shortage = &job.Shortage{} }},
		{"claims the path", func(r *honestRun, _ *job.Witness) { r.Result.Stdout = r.Result.Files[0] }},
		{"raised has files", func(r *honestRun, _ *job.Witness) { r.Result.Outcome = job.Raised }},
		{"not a planned output", func(r *honestRun, _ *job.Witness) { r.Result.Files[0].Path = "../out.csv" }},
		{"claimed twice", func(r *honestRun, _ *job.Witness) { r.Result.Files = append(r.Result.Files, r.Result.Files...) }},
		{"never staged", func(r *honestRun, _ *job.Witness) { delete(r.staged, "out.csv") }},
		{"standard output was staged as", func(r *honestRun, _ *job.Witness) { r.staged[""] = "HELLO\n" }},
		{"out.csv was staged as", func(r *honestRun, _ *job.Witness) { r.Result.Files[0].Size++ }},
		{"unplanned", func(_ *honestRun, w *job.Witness) { w.Scans[0].Scan = 1 }},
		{"repeated", func(_ *honestRun, w *job.Witness) { w.Scans = append(w.Scans, w.Scans...) }},
		{"counts -1 rows", func(_ *honestRun, w *job.Witness) { w.Scans[0].Rows = -1 }},
		{"overlaps", func(_ *honestRun, w *job.Witness) { w.Scans[0].Ranges = [][2]int64{{0, 100}, {99, 100}} }},
		{"bytes were skipped", func(_ *honestRun, w *job.Witness) { w.Scans[0].Ranges[0][1] = 99 }},
		{"no relation", func(r *honestRun, _ *job.Witness) { r.known = nil }},
		{"kept 6", func(_ *honestRun, w *job.Witness) { w.Filters[0].Kept-- }},
		{"dropped -1", func(_ *honestRun, w *job.Witness) { w.Filters[0].Kept, w.Filters[0].Dropped = 11, -1 }},
		{"sum to 8", func(_ *honestRun, w *job.Witness) { w.Groups[0].SizeSum++ }},
		{"made 8 groups", func(_ *honestRun, w *job.Witness) { w.Groups[0].Groups = 8 }},
		{"made 0 groups", func(_ *honestRun, w *job.Witness) { w.Groups[0].Groups = 0 }},
		{"has length 3", func(_ *honestRun, w *job.Witness) { w.TopKs[0].Length++ }},
		{"is out of order", func(_ *honestRun, w *job.Witness) { w.TopKs[0].Keys[0][0] = 3 }},
	} {
		r := newHonestRun()
		fault.commit(r, &r.Result.Witness)
		got := r.verify(t)
		if got.Outcome != job.Failed || got.Stdout != nil || got.Files != nil ||
			got.Diagnostics[0].Code != job.CodePostcondition || !strings.Contains(got.Diagnostics[0].Cause, fault.cause) {
			t.Errorf("%s: %+v", fault.cause, got)
		}
	}
}
