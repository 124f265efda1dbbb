package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// startTime is how long a process may take to be ready, on a busy machine too.
const startTime = 2 * time.Minute

// Process is a program that can be started again after it has ended.
type Process struct {
	Name    string
	Command []string
	// Env is added to an environment that has no setting of SkillEffect, AWS or OpenTelemetry.
	Env []string
	// Ready is text that the process logs when it can be used.
	Ready string
	// Cgroup, if set, holds the process from its start.
	Cgroup *Cgroup

	log     string
	mu      sync.Mutex
	current *life
}

// A life is one run of a process.
type life struct {
	process *os.Process
	ended   chan struct{}
	exit    error
}

// Add makes a process the rig's to end. It does not start it.
func (r *Rig) Add(p *Process) *Process {
	p.log = filepath.Join(r.options.Logs, p.Name+".log")
	r.OnClose(func() error { p.Kill(); return nil })
	return p
}

// Start runs the process and waits until it is ready.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.log, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	from, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	command := p.Cgroup.Command(context.WithoutCancel(ctx), p.Command...)
	command.Env = append(cleanEnvironment(), p.Env...)
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, childAttributes()
	if err := command.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", p.Name, err)
	}
	started := &life{process: command.Process, ended: make(chan struct{})}
	go func() {
		started.exit = command.Wait()
		close(started.ended)
	}()
	p.mu.Lock()
	p.current = started
	p.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		alive := p.Alive()
		logged, _ := io.ReadAll(io.NewSectionReader(log, from, 1<<30))
		if alive && bytes.Contains(logged, []byte(p.Ready)) {
			return nil
		}
		if !alive || !Sleep(ctx, 20*time.Millisecond) {
			p.Kill()
			return fmt.Errorf("%s did not start (%w): %s", p.Name, errors.Join(ctx.Err(), started.exit), logged[max(0, len(logged)-1000):])
		}
	}
}

func cleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return slices.ContainsFunc([]string{"SKILLEFFECT_", "AWS_", "OTEL_", "MINIO_"}, func(prefix string) bool {
			return strings.HasPrefix(setting, prefix)
		})
	})
}

func (p *Process) life() *life {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current
}

// Pid is that of the latest run. The process must have been started.
func (p *Process) Pid() int { return p.life().process.Pid }

// Alive reports whether the process has been started and has not ended.
func (p *Process) Alive() bool {
	current := p.life()
	if current == nil {
		return false
	}
	select {
	case <-current.ended:
		return false
	default:
		return true
	}
}

func (p *Process) signal(signal syscall.Signal) *life {
	current := p.life()
	if current != nil {
		_ = current.process.Signal(signal) // it may have ended
	}
	return current
}

// Kill sends SIGKILL and waits for the end.
func (p *Process) Kill() {
	if current := p.signal(syscall.SIGKILL); current != nil {
		<-current.ended
	}
}

// Stop sends SIGTERM to a started process, and fails unless it exits with status 0 before ctx ends.
func (p *Process) Stop(ctx context.Context) error {
	current := p.signal(syscall.SIGTERM)
	select {
	case <-current.ended:
	case <-ctx.Done():
		p.Kill()
		return fmt.Errorf("%s did not stop after SIGTERM: %w", p.Name, context.Cause(ctx))
	}
	if current.exit != nil {
		return fmt.Errorf("%s after SIGTERM: %w", p.Name, current.exit)
	}
	return nil
}

// Freeze stops the process, and not its children, until Thaw.
func (p *Process) Freeze() { p.signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (p *Process) Thaw() { p.signal(syscall.SIGCONT) }

// Sleep waits, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func lookPath(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is needed on PATH; see docs/testing.md", program)
	}
	return path, nil
}
