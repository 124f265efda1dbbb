package paper

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/loadtest/workload"
)

func TestAreaGivesThePapersFigure(t *testing.T) {
	if got := area([]float64{12, 24, 24, 24, 24, 24}, 24); math.Abs(got-0.95) > 1e-12 {
		t.Errorf("got %v", got)
	}
}

func TestAWrongAnswerIsAnErrorAndACrashIsAFailure(t *testing.T) {
	tasks, err := workload.Make(t.TempDir(), 1, 0, workload.CSV)
	if err != nil {
		t.Fatal(err)
	}
	pretend := func(script string) (run, error) {
		python := filepath.Join(t.TempDir(), "python")
		if err := os.WriteFile(python, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
		return (&lab{Settings: Settings{Python: python}}).execute(t.Context(), direct, tasks[0], nil)
	}
	if _, err := pretend("echo 42"); err == nil || !strings.Contains(err.Error(), "is wrong") {
		t.Errorf("a wrong answer: got %v", err)
	}
	if result, err := pretend("echo MemoryError >&2; exit 1"); err != nil || result.Failure != "exit status 1: MemoryError" {
		t.Errorf("a crash: got %+v, %v", result, err)
	}
}
