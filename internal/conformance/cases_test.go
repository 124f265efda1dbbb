package conformance

import (
	"context"
	"errors"
	"flag"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var recording = flag.Bool("record", false, "record transcripts from the Python that SKILLEFFECT_PYTHON names")

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	defer requireEveryName(t)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".txtar"), func(t *testing.T) {
			parsed, err := txtar.ParseFile(path)
			must(t, err)
			a := archive{parsed, path}
			dir := a.extract(t)
			for _, name := range a.programs() {
				t.Run(name, func(t *testing.T) { a.test(t, name, dir) })
			}
		})
	}
}

// outcome is a run's transcript with the class that it raised and the hint, or else the diagnostics that declined it.
type outcome struct{ transcript, class, hint, declined string }

func (a archive) test(t *testing.T, name, dir string) {
	fragment, abstains := a.text(name + ".abstains")
	if *recording && !abstains {
		a.record(t, name)
	}
	want, recorded := a.text(name + ".out")
	if fragment = strings.TrimSpace(fragment); recorded == abstains || abstains && fragment == "" {
		t.Fatal("a program needs either a transcript or a fragment of its diagnostic")
	}
	source, _ := a.text(name + ".py")
	counting = recorded
	defer func() { counting = false }()
	for i, got := range outcomes(t, dir, &job.Proposal{Version: job.Version, Name: "case.py", Source: source, Args: a.args(name)}) {
		switch plan := []string{"the checker's plan", "the cramped plan"}[i]; {
		case abstains && !strings.Contains(got.declined, fragment):
			t.Fatalf("under %s, want an abstention that says %q, got:\n%s%s", plan, fragment, got.declined, got.transcript)
		case !abstains && got.declined != "":
			t.Fatalf("under %s, it abstains:\n%s", plan, got.declined)
		case !abstains && !agrees(got.transcript, want):
			t.Fatalf("under %s (-CPython +got):\n%s", plan, cmp.Diff(strings.Split(want, "\n"), strings.Split(got.transcript, "\n")))
		}
	}
}

// outcomes checks a proposal, and runs it as planned and again with too little of everything.
func outcomes(t *testing.T, dir string, proposal *job.Proposal) []outcome {
	local, err := checker.NewLocal(dir)
	must(t, err)
	record, err := checker.New(registry.Relations(), registry.Library()).Check(t.Context(), proposal, local)
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		return []outcome{declined(t, decline.Outcome, decline.Diagnostics)}
	}
	must(t, err)
	planned := record.IR
	planned.Config.Heap = 256 * mem.MiB // the tests share the heap that is measured
	cramped := planned
	cramped.Config.Window, cramped.Config.State = mem.KiB, 256*mem.KiB
	cramped.Config.Threads, cramped.Config.Arena = planned.Config.Threads%3+1, 2*planned.Config.Arena
	return []outcome{run(t, local, planned, 0), run(t, local, cramped, 512)}
}

func declined(t *testing.T, how job.Outcome, diagnostics []job.Diagnostic) outcome {
	var text string
	for _, d := range diagnostics {
		text += d.Format("case.py") + "\n"
	}
	if how != job.Abstained && how != job.Rejected || text == "" {
		t.Fatalf("%s: %s", how, text)
	}
	return outcome{declined: text}
}

func run(t *testing.T, local *checker.Local, program ir.Program, listWeight mem.Bytes) outcome {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	scratch, out := fileio.OpenScratch("", mem.GiB), new(staging)
	defer scratch.Close()
	result := vm.Run(ctx, &vm.Env{Program: &program, Library: library(listWeight != 0), Inputs: inputs{program.Inputs, local}, Staging: out, Scratch: scratch, ListWeight: listWeight})
	if config := &program.Config; result.Shortage != nil && result.Shortage.Capacity != job.CapacityHeap && config.Arena < 256*mem.MiB {
		// A job that runs short is admitted again with more.
		config.Window, config.State, config.Arena = 4*config.Window, 4*config.State, 4*config.Arena
		return run(t, local, program, listWeight)
	}
	raised := result.Outcome == job.Raised
	if result.Outcome != job.Published && !raised {
		return declined(t, result.Outcome, result.Diagnostics)
	}
	for _, witness := range result.Witness.Scans {
		for _, relation := range registry.Relations() {
			if scan := program.Scans[witness.Scan]; scan.Relation == relation.Name() {
				must(t, relation.Verify(scan, witness, raised))
			}
		}
	}
	written := map[string]string{}
	for name, file := range out.files {
		written[program.Place(name)] = file.String()
	}
	got := outcome{transcript: transcript(out.stdout.String(), written, raised, result.Traceback)}
	if raised {
		got.class, _, _ = strings.Cut(result.Diagnostics[0].Cause, ":")
		got.hint = result.Diagnostics[0].Hint
	}
	return got
}

// inputs shows a program only what the checker recorded.
type inputs struct {
	ir.Tree
	local *checker.Local
}

func (in inputs) Open(name string) (fs.File, error) {
	input, err := in.Lookup(name)
	if err != nil {
		return nil, err
	}
	if input.Kind != ir.File {
		return input.OpenEmpty()
	}
	return in.local.Open(name)
}

type stagedFile struct{ strings.Builder }

func (*stagedFile) Close() error { return nil }

type staging struct {
	stdout strings.Builder
	files  map[string]*stagedFile
}

func (s *staging) Stdout() io.Writer { return &s.stdout }

func (s *staging) Create(path string) (io.WriteCloser, error) {
	if s.files == nil {
		s.files = map[string]*stagedFile{}
	}
	s.files[path] = new(stagedFile)
	return s.files[path], nil
}

func (s *staging) Reset() error {
	*s = staging{}
	return nil
}
