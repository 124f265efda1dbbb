package numpy_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

type staging struct{ bytes.Buffer }

func (s *staging) Stdout() io.Writer                   { return &s.Buffer }
func (*staging) Create(string) (io.WriteCloser, error) { return nil, errors.New("no files here") }
func (s *staging) Reset() error                        { s.Buffer.Reset(); return nil }

var library = sync.OnceValue(func() *vm.Library { return vm.NewLibrary(builtins.Vocabulary(), numpy.Vocabulary()) })

// run runs a program in a few MiB, so that larger arrays span batches and spill.
func run(t testing.TB, dir, source string) (job.Result, string) {
	scratch := fileio.OpenScratch(dir, 4096*mem.MiB)
	defer scratch.Close()
	config := ir.Config{Window: 128 * mem.KiB, Threads: 2, Heap: 16 * mem.MiB, State: 2 * mem.MiB, Arena: 4 * mem.MiB}
	var out staging
	result := vm.Run(t.Context(), &vm.Env{
		Program: &ir.Program{Name: "job.py", Source: source, Config: config}, Library: library(), Staging: &out, Scratch: scratch,
	})
	return result, out.String()
}

// oracleCase is a line of testdata/generate.py. If it raises, Want is the message.
type oracleCase struct{ Source, Raises, Want string }

// check returns how a run differs from numpy's, or "".
func (c oracleCase) check(t *testing.T, dir, prelude string) (difference string, abstained bool) {
	indented := "    " + strings.ReplaceAll(c.Source, "\n", "\n    ")
	source, want := prelude+c.Source, c.Want
	if c.Raises != "" {
		source = prelude + "try:\n" + indented + "\nexcept Exception as e:\n    print(type(e).__name__)\n    print(e)\n"
		want = c.Raises + "\n" + c.Want + "\n"
	}
	result, got := run(t, dir, source)
	switch {
	case result.Outcome == job.Abstained:
		return "", true
	case result.Outcome != job.Published:
		text, _ := json.Marshal(result.Diagnostics)
		return string(result.Outcome) + " " + string(text) + "\nwant:\n" + tail(want), false
	case got != want:
		return "got:\n" + tail(got) + "want:\n" + tail(want), false
	}
	return "", false
}

// compare requires numpy's output or an abstention for every case, and few abstentions.
func compare(t *testing.T, cases []byte) {
	var prelude string
	var total, abstentions, wrong int
	dir := t.TempDir()
	for line := range bytes.Lines(cases) {
		var c oracleCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if prelude == "" {
			prelude = c.Source
			continue
		}
		total++
		difference, abstained := c.check(t, dir, prelude)
		if abstained {
			abstentions++
		} else if difference != "" {
			if wrong++; wrong <= 25 {
				t.Errorf("\n%s%s", c.Source, difference)
			}
		}
	}
	t.Logf("%d cases, %d abstained, %d wrong", total, abstentions, wrong)
	if total == 0 || abstentions*6 > total {
		t.Errorf("%d of %d cases abstained", abstentions, total)
	}
}

func TestRecordedPrograms(t *testing.T) {
	cases, err := os.ReadFile("testdata/recorded.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, cases)
}

func TestGeneratedPrograms(t *testing.T) {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		t.Skip("set SKILLEFFECT_PYTHON to a Python with numpy")
	}
	cases, err := exec.CommandContext(t.Context(), python, "testdata/generate.py", "2", "4000").Output()
	if err != nil {
		t.Fatal(err)
	}
	compare(t, cases)
}

func tail(text string) string { return text[max(len(text)-250, 0):] }
