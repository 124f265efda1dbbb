package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"skilleffect": main}) }

func TestScripts(t *testing.T) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:       "testdata/script",
		Setup:     func(env *testscript.Env) error { env.Setenv("REPOSITORY", repository); return nil },
		Condition: func(name string) (bool, error) { return name == "root" && os.Getuid() == 0, nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "sparse": sparse, "bounded": bounded},
	})
}

// exits STATUS ARG... runs skilleffect and requires that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec("skilleffect", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the status is %d, want %s", status, args[0])
	}
}

// sparse FILE SIZE makes a file of zeros.
func sparse(ts *testscript.TestScript, _ bool, args []string) {
	size, err := mem.Parse(args[1])
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), nil, 0o600), os.Truncate(ts.MkAbs(args[0]), int64(size))))
}

// bounded REPORT ATTEMPTS requires that many attempts, or at least that many if
// it ends in "+", with rising bounds and no limit event.
func bounded(ts *testscript.TestScript, _ bool, args []string) {
	var report job.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &report))
	count, orMore := strings.CutSuffix(args[1], "+")
	if want, _ := strconv.Atoi(count); len(report.Attempts) < want || !orMore && len(report.Attempts) > want {
		ts.Fatalf("want %s attempts, got %+v", args[1], report.Attempts)
	}
	for i, attempt := range report.Attempts {
		if attempt.LimitEvents > 0 || attempt.Peak > attempt.Bound || i > 0 && attempt.Bound <= report.Attempts[i-1].Bound {
			ts.Fatalf("attempt %d of %+v", i+1, report.Attempts)
		}
	}
}
