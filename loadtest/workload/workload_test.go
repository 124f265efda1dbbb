package workload

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

func small(t *testing.T, seed uint64) []Task {
	tasks, err := Make(t.TempDir(), seed, 0.001, Families()...)
	if err != nil || len(tasks) != 24 {
		t.Fatalf("%d tasks, %v", len(tasks), err)
	}
	return tasks
}

func TestOnlyTheAnswerVerifies(t *testing.T) {
	tasks, same, others := small(t, 1), small(t, 1), small(t, 2)
	differing := 0
	for i, task := range tasks {
		answer, _ := json.Marshal(same[i].answer)
		if err := task.Verify(answer); err != nil {
			t.Errorf("one seed gave two answers: %v", err)
		}
		if task.Verify(nil) == nil {
			t.Errorf("%s accepts no output", task.Name)
		}
		if others[i].Verify(answer) != nil {
			differing++
		}
	}
	if differing < 20 {
		t.Errorf("only %d answers depend on the seed", differing)
	}
}

func TestPythonGivesTheAnswers(t *testing.T) {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		t.Skip("SKILLEFFECT_PYTHON names no interpreter")
	}
	for _, task := range small(t, 1) {
		command := exec.CommandContext(t.Context(), python, task.Program)
		command.Dir, command.Stderr = task.Dir, t.Output()
		stdout, err := command.Output()
		if err == nil {
			err = task.Verify(stdout)
		}
		if err != nil {
			t.Errorf("%s: %v", task.Name, err)
		}
	}
}
