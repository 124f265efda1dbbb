package paper

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/rig"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

// runTimeout ends a run that a cap has left thrashing.
const runTimeout = 5 * time.Minute

// An arm is a way to run a program.
type arm string

const (
	bounded arm = "SkillEffect"
	direct  arm = "Python"
)

func (l *lab) arms() []arm {
	if l.Python == "" {
		return []arm{bounded}
	}
	return []arm{bounded, direct}
}

// A run is one command on one task.
type run struct {
	Task    string  `json:"task"`
	Arm     arm     `json:"arm"`
	Seconds float64 `json:"seconds"`
	// Cap and Peak are those of a cgroup around the whole command.
	Cap  mem.Bytes `json:"cap_bytes,omitempty"`
	Peak mem.Bytes `json:"peak_bytes,omitempty"`
	// Failure is empty if the command printed the task's answer.
	Failure string `json:"failure,omitempty"`
}

// execute runs a task in a cgroup, or in none. Its error is a wrong answer, or a command that cannot start.
func (l *lab) execute(ctx context.Context, by arm, task workload.Task, group *rig.Cgroup, flags ...string) (run, error) {
	words := []string{l.Python, task.Program}
	if by == bounded {
		words = append(append([]string{l.Program("skilleffect"), "run"}, flags...), task.Program)
	}
	timed, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	var stderr strings.Builder
	command := group.Command(timed, words...)
	command.Dir, command.Stderr = task.Dir, &stderr
	start := time.Now()
	stdout, err := command.Output()
	result := run{Task: task.Name, Arm: by, Seconds: time.Since(start).Seconds()}
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		result.Failure = strings.TrimSuffix(fmt.Sprintf("%v: %s", err, lastLine(stderr.String())), ": ")
		return result, ctx.Err()
	} else if err == nil {
		err = task.Verify(stdout)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", by, err)
	}
	return result, nil
}

// alone runs a task in a new cgroup, with no limit if limit is zero.
func (l *lab) alone(ctx context.Context, by arm, task workload.Task, limit mem.Bytes) (result run, err error) {
	group, err := l.cappedGroup(limit)
	if err != nil {
		return result, err
	}
	var flags []string
	if limit > 0 {
		flags = []string{"--cap", strconv.FormatInt(int64(limit), 10)}
	}
	result, err = l.execute(ctx, by, task, group, flags...)
	result.Cap, result.Peak = limit, group.Peak()
	return result, errors.Join(err, group.Remove())
}

func (l *lab) cappedGroup(limit mem.Bytes) (*rig.Cgroup, error) {
	group, err := l.Cgroup(rand.Text())
	if err == nil && limit > 0 {
		err = group.Cap(limit)
	}
	return group, err
}

// completed makes an error of a failure, for a run that nothing limited.
func completed(result run, err error) (run, error) {
	if err == nil && result.Failure != "" {
		err = fmt.Errorf("%s did not complete %s: %s", result.Arm, result.Task, result.Failure)
	}
	return result, err
}

// warm brings each arm's code into the page cache at this process's expense, so that no peak counts it.
func (l *lab) warm(ctx context.Context) error {
	tasks, err := l.tasks(0)
	for _, task := range tasks {
		for _, by := range l.arms() {
			if _, err := completed(l.execute(ctx, by, task, nil)); err != nil {
				return err
			}
		}
	}
	return err
}
