package conformance

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilleffect/skilleffect/internal/conformance/generated"
	"github.com/skilleffect/skilleffect/internal/job"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the generated programs")
	programs = flag.Int("programs", 300, "how many programs to generate")
	tables   = flag.String("tables", "", "a directory in which to keep the generated tables")
)

// TestGenerated requires one outcome under both plans and, if SKILLEFFECT_PYTHON is set, that of the real libraries.
func TestGenerated(t *testing.T) {
	const programsPerTable = 10
	reference, root := startOracle(t), *tables
	if root == "" {
		root = t.TempDir()
	}
	tally := map[string]int{}
	for n := range *programs {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			table := n / programsPerTable
			dir := filepath.Join(root, fmt.Sprint(*seed, "-", table))
			must(t, os.MkdirAll(dir, 0o750))
			must(t, os.WriteFile(filepath.Join(dir, "t.csv"), []byte(generated.Table(rand.New(rand.NewPCG(uint64(table), *seed)))), 0o600))
			source := generated.Program(rand.New(rand.NewPCG(*seed, uint64(n))))
			verdict := "wrong"
			defer func() {
				if tally[verdict]++; t.Failed() {
					t.Logf("in %s:\n%s", dir, source)
				}
			}()
			verdict = judge(t, reference, dir, source)
		})
	}
	t.Log(tally)
	if ran := tally["answered"] + tally["raised"] + tally["abstained"]; ran >= 100 && tally["answered"] < ran/2 {
		t.Error("most programs must be answered, or little is tested")
	}
}

func judge(t *testing.T, reference oracle, dir, source string) string {
	got := outcomes(t, dir, &job.Proposal{Version: job.Version, Name: "case.py", Source: source})
	if last := got[len(got)-1]; last != got[0] {
		t.Fatalf("the plans disagree:\n%s\n%s", got[0], last)
	}
	if got[0].declined != "" {
		t.Log(got[0].declined)
		return "abstained"
	}
	stdout, exception, raised := strings.Cut(got[0].transcript, "--- raised ")
	if reference != nil {
		wantStdout, wantClass := reference(t, dir, source)
		want, have := strings.Split(section(wantStdout), "\n"), strings.Split(stdout, "\n")
		if !slices.EqualFunc(want, have, sameLine) || got[0].class != wantClass {
			t.Fatalf("raised %q, want %q (-CPython +got):\n%s", exception, wantClass, cmp.Diff(want, have))
		}
	}
	if raised {
		return "raised"
	}
	return "answered"
}

// sameLine lets numbers differ by 1e-9 on a line that starts with "~".
func sameLine(a, b string) bool {
	return a == b || strings.HasPrefix(a, "~") && slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 1e-9*max(1, min(math.Abs(x), math.Abs(y)))
	})
}

func TestOnlyMarkedLinesAreApproximate(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"~ 0.1 nan", "~ 0.1000000000001 nan"}: true,
		{"0.1", "0.1000000000001"}:             false,
		{"~ 0.1", "~ 0.10001"}:                 false,
		{"~ 0.1", "~ nan"}:                     false,
		{"~ 0.1", "~ inf"}:                     false,
	} {
		if sameLine(pair[0], pair[1]) != same {
			t.Errorf("sameLine(%q) = %v", pair, !same)
		}
	}
}

// An oracle returns what a program prints on the real Python, and the class of what it raises.
type oracle func(t *testing.T, dir, source string) (stdout, raised string)

// startOracle returns nil if no reference interpreter is named.
func startOracle(t *testing.T) oracle {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		return nil
	}
	command := exec.CommandContext(t.Context(), python, "-W", "ignore", "testdata/oracle.py")
	command.Env, command.Stderr = referenceEnv, os.Stderr
	in, err := command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // the context has killed it
	requests, replies := json.NewEncoder(in), json.NewDecoder(out)
	return func(t *testing.T, dir, source string) (string, string) {
		var reply struct{ Stdout, Raised string }
		must(t, requests.Encode(struct{ Dir, Source string }{dir, source}))
		must(t, replies.Decode(&reply))
		return reply.Stdout, reply.Raised
	}
}
