package checker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
)

const groupBy = `import pandas as pd
df = pd.read_csv("a.csv")
print(df[df["price"] > 1].groupby("city")["price"].sum())
`

func audited() *Checker { return New(registry.Relations(), registry.Library()) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// workspace makes a working directory, beside one that is outside it.
func workspace(t testing.TB) string {
	dir := filepath.Join(t.TempDir(), "work")
	var errs []error
	for _, name := range []string{"a.csv", "b.csv", "data/x.csv", "data/y.csv", "data/notes.zip", "data/deep/z.csv", "../other/secret.csv"} {
		name = filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte("city,price,Unit Cost\nOslo,2,3\n"), 0o600))
	}
	for link, target := range map[string]string{"alias.csv": "a.csv", "escape": "../other", "broken.csv": "../other/new.csv"} {
		errs = append(errs, os.Symlink(target, filepath.Join(dir, link)))
	}
	if err := errors.Join(append(errs, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))...); err != nil {
		t.Fatal(err)
	}
	return dir
}

// summary is "reads > writes" for a record, and the positions and codes of a decline.
func summary(record *job.Record, err error) string {
	var words []string
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		for _, d := range decline.Diagnostics {
			words = append(words, fmt.Sprintf("%d:%s", d.Line, d.Code))
		}
		return string(decline.Outcome) + " " + strings.Join(words, " ")
	} else if err != nil {
		return err.Error()
	}
	for _, scan := range record.IR.Scans {
		words = append(words, scan.Path)
	}
	slices.Sort(words)
	if record.IR.Outputs != nil {
		words = append(append(words, ">"), record.IR.Outputs...)
	}
	return strings.Join(words, " ")
}

// TestPrograms runs testdata/programs.txt, where "=> summary" ends each program.
// What is accepted must give the same scans from the inputs that Resolve lists.
func TestPrograms(t *testing.T) {
	dir := workspace(t)
	local, source := must(NewLocal(dir)), ""
	for line := range strings.Lines(string(must(os.ReadFile("testdata/programs.txt")))) {
		want, ends := strings.CutPrefix(line, "=>")
		if !ends {
			source += line
			continue
		}
		proposal := &job.Proposal{Name: "job.py", Args: []string{"b.csv", "a.csv"}, Source: "import glob, os, sys, pandas as pd; from pathlib import Path\n" + strings.TrimSpace(source)}
		record, err := audited().Check(t.Context(), proposal, local)
		if got := summary(record, err); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got %s (%v)\nwant%s", source, got, err, want)
		} else if err == nil {
			inputs := must(audited().Resolve(t.Context(), proposal, local))
			again, err := audited().Check(t.Context(), proposal, must(Proposed(inputs, os.DirFS(dir))))
			if err != nil || difference(record, again) != "" {
				t.Errorf("%s\nfrom its own inputs: got %+v, %v; want %+v", source, again, err, record)
			}
		}
		source = ""
	}
}

func TestDiagnosticsOfferAWayOut(t *testing.T) {
	local := must(NewLocal(workspace(t)))
	for source, want := range map[string]string{
		"import pandas as pd\npd.read_cvs('a.csv')": "2:4: unsupported: pandas.read_cvs is not supported; the nearest supported name is read_csv",
		"'a'.strip(sides=2)":                        `1:1: unsupported: str.strip() is not supported with the keyword "sides"; the supported form is str.strip(`,
		"df = pd.read_csv('a.csv')":                 "1:6: unsupported: the name pd is not defined; import or assign it first",
		"import ctypes":                             "1:8: unsupported: the module ctypes is not supported; the supported modules are ",
	} {
		if _, err := audited().Check(t.Context(), &job.Proposal{Source: source}, local); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOtherRootsAreReadOnly(t *testing.T) {
	dir := workspace(t)
	local := must(NewLocal(dir, filepath.Join(dir, "../other")))
	for source, want := range map[string]string{
		"open('../other/secret.csv')":   "../other/secret.csv",
		"open('escape/secret.csv')":     "escape/secret.csv",
		"open('../third.csv')":          "abstained 1:outside-path",
		"open('../other/new.csv', 'w')": "abstained 1:outside-path",
		"open('escape/new.csv', 'w')":   "abstained 1:outside-path",
	} {
		if got := summary(audited().Check(t.Context(), &job.Proposal{Source: source}, local)); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestOnlyWhatIsReadBecomesAFile(t *testing.T) {
	proposal := &job.Proposal{Source: "import os\nfor n in sorted(os.listdir('data')):\n  if n == 'x.csv': open('data/' + n)\nos.path.exists('no')"}
	inputs := must(audited().Resolve(t.Context(), proposal, must(NewLocal(workspace(t)))))
	var got []string
	for _, input := range inputs {
		got = append(got, input.Path+" "+string(input.Kind))
	}
	if want := "data directory, data/deep unlisted, data/notes.zip listed, data/x.csv file, data/y.csv listed, no absent"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	for name, want := range map[string]error{"data/x.csv": nil, "data/w.csv": os.ErrNotExist, "no/w": os.ErrNotExist, "a.csv": ir.ErrUnchecked, "data/deep/z.csv": ir.ErrUnchecked} {
		if _, err := ir.Tree(inputs).Stat(name); !errors.Is(err, want) {
			t.Errorf("the VM's view of %s: got %v, want %v", name, err, want)
		}
	}
}

func TestMalformedInputsAreRejected(t *testing.T) {
	for _, inputs := range [][]ir.Input{
		{{Path: "a/../b", Kind: ir.File}},
		{{Path: "a", Kind: ir.File}, {Path: "a", Kind: ir.Absent}},
		{{Path: "a", Kind: ir.File}, {Path: "a/b", Kind: ir.File}},
		{{Path: "a", Kind: ir.File, Size: -1}},
		{{Path: "a"}},
		{{Path: "/a", Kind: ir.Unlisted, SameAs: "../a"}},
	} {
		if _, err := Proposed(inputs, nil); summary(nil, err) != "rejected 0:malformed-proposal" {
			t.Errorf("%v: got %v", inputs, err)
		}
	}
}

func TestOversizedProposalsAreRejected(t *testing.T) {
	var deep []ir.Input
	for i := range 100 {
		deep = append(deep, ir.Input{Path: fmt.Sprint(i, strings.Repeat("/a", 1000)), Kind: ir.Listed})
	}
	for _, inputs := range [][]ir.Input{deep, {{Path: "a" + strings.Repeat("/a", 1<<20), Kind: ir.Listed}}} {
		if _, err := Proposed(inputs, nil); summary(nil, err) != "rejected 0:limit" {
			t.Errorf("%d inputs: got %v", len(inputs), err)
		}
	}
	check := func(size mem.Bytes) (*job.Record, error) {
		return audited().Check(t.Context(), &job.Proposal{Args: []string{strings.Repeat("a", int(size))}}, must(Proposed(nil, nil)))
	}
	if got := summary(check(maxArgs)); got != "rejected 0:limit" {
		t.Errorf("got %s", got)
	}
	if short, long := must(check(1)).Bound, must(check(mem.MiB)).Bound; long < short+mem.MiB {
		t.Errorf("an argument of 1 MiB takes the bound from %v to %v", short, long)
	}
}

func TestAnOutputHasOneName(t *testing.T) {
	dir := workspace(t)
	if err := os.Symlink("data", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for second, want := range map[string]string{
		"open('link/new')":                       "abstained 2:writes-input",
		"open('../work/data/new')":               "abstained 2:writes-input",
		"open('" + dir + "/data/new')":           "abstained 2:writes-input",
		"os.path.exists('" + dir + "/data/new')": "abstained 2:unbounded-path",
		"os.listdir('link')":                     "abstained 2:unbounded-path",
		"open('link/new', 'w')":                  "abstained 3:unbounded-path",
		"open('link/x.csv'); os.listdir('data')": "link/x.csv > data/new",
	} {
		proposal := &job.Proposal{Source: "import os\nopen('data/new', 'w')\n" + second}
		if got := summary(audited().Check(t.Context(), proposal, must(NewLocal(dir)))); got != want {
			t.Errorf("%s: got %s, want %s", second, got, want)
		}
	}
	// An input's directory is not thereby inside the working directory.
	snapshot := must(Proposed([]ir.Input{{Path: "/data/a", Kind: ir.Listed}}, nil))
	if got := summary(audited().Check(t.Context(), &job.Proposal{Source: "open('/data/b', 'w')"}, snapshot)); got != "abstained 1:outside-path" {
		t.Errorf("got %s", got)
	}
}

func TestTwoClaimsReject(t *testing.T) {
	twice := New(append(registry.Relations(), registry.Relations()...), registry.Library())
	none := New(nil, registry.Library())
	for checker, want := range map[*Checker]string{twice: "rejected 2:ambiguous", none: "abstained 2:unsupported"} {
		if got := summary(checker.Check(t.Context(), &job.Proposal{Source: groupBy}, must(NewLocal(workspace(t))))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// Each of these costs time exponential in its length, if it is followed naively.
func TestCostlyProgramsEnd(t *testing.T) {
	calls := "def f0(x): return x\n"
	for i := range 60 {
		calls += fmt.Sprintf("def f%d(x): return f%d(x) + f%d(x + 1)\n", i+1, i, i)
	}
	local := must(NewLocal(workspace(t)))
	for _, source := range []string{
		calls + "f60(1)\nf10(1)",
		"x = 'ab'\n" + strings.Repeat("x = x + x\n", 100),
		"x = (1,)\n" + strings.Repeat("x = (x, x)\n", 100) + "y = f'{x}'\nx == (x[0], x[1])\nx in {x: 1}",
		"x = [1]\n" + strings.Repeat("x = [x, x]\n", 100) + "for y in x: str(y)",
		"x = 9 ** 9 ** 9\ny = 'a' * 10000000000\nz = sum(range(1000000000000))\nw = 0.5 in range(1000000000000)",
		"import json\nx = json.loads('1')\n" + strings.Repeat("x = (x, [x], x if x else x)\n", 100),
	} {
		if _, err := audited().Check(t.Context(), &job.Proposal{Source: source}, local); err != nil {
			t.Errorf("%.60q: %v", source, err)
		}
	}
	heavy := "for i in range(60):\n for j in range(60):\n" + strings.Repeat("  x = i * 60 + j\n", 2000)
	if got := summary(audited().Check(t.Context(), &job.Proposal{Source: heavy}, local)); got != "" {
		t.Errorf("arithmetic in loops: got %s", got)
	}
}

func TestFoldedConstantsTakeBoundedMemory(t *testing.T) {
	source := "a = 'x' * 60000\n"
	for i := range 3000 {
		source += fmt.Sprintf("b%d = a + '%d'\n", i, i)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(audited().Check(t.Context(), &job.Proposal{Source: source + "open('a.csv')"}, must(Proposed(nil, nil))))
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 3*maxFolded {
		t.Errorf("the check allocated %v", mem.Bytes(used))
	}
}

func TestCancellingIsNotAVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := audited().Check(ctx, &job.Proposal{Source: groupBy}, must(NewLocal(workspace(t)))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzCheck(f *testing.F) {
	for program := range strings.SplitSeq(string(must(os.ReadFile("testdata/programs.txt"))), "\n\n") {
		source, _, _ := strings.Cut(program, "=>")
		f.Add(source)
	}
	local := must(NewLocal(workspace(f)))
	f.Fuzz(func(t *testing.T, source string) {
		record, err := audited().Check(t.Context(), &job.Proposal{Source: "import glob, os, sys, pandas as pd; from pathlib import Path\n" + source}, local)
		if decline, ok := errors.AsType[*job.Decline](err); ok && decline.Outcome != job.Failed {
			return
		}
		if err != nil || slices.ContainsFunc(record.IR.Inputs, func(in ir.Input) bool { return in.Kind == ir.File && strings.HasSuffix(in.Path, "secret.csv") }) {
			t.Errorf("got %+v, %v", record, err)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	checker, local := audited(), must(NewLocal(workspace(b)))
	for b.Loop() {
		must(checker.Check(b.Context(), &job.Proposal{Source: groupBy}, local))
	}
}
