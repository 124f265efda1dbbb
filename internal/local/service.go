package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/worker"
)

// Limits of a Service.
const (
	maxAtOnce = 4
	// The outputs of the latest cells stay readable, within these limits but for the very latest.
	maxKept      = 64
	maxKeptBytes = 4 * mem.GiB
	// smallStdout is always shown whole, so it is not kept.
	smallStdout = 4 << 10
)

// Service takes many jobs through the stages in one working directory. The
// bounds of those that run at a time sum to no more than its cap.
type Service struct {
	// base is copied for each job.
	base          session
	runner        *worker.Runner
	slots, memory *semaphore.Weighted

	mu   sync.Mutex
	kept []keptOutputs
}

type keptOutputs struct {
	staging   *worker.Staging
	artifacts []job.Artifact
}

// Open returns a service whose programs start in dir. Of the settings it uses Cap, Inputs and Timeout.
func Open(dir string, settings Settings) (*Service, error) {
	if settings.Timeout <= 0 {
		return nil, errors.New("--timeout must be above zero, as in 30s")
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	files, err := checker.NewLocal(dir, settings.Inputs...)
	if err != nil {
		return nil, err
	}
	host, err := sandbox.Open(sandbox.Prefer)
	if err != nil {
		return nil, err
	}
	s := &Service{
		base:   session{Settings: Settings{Cap: capOrDefault(settings.Cap), Timeout: settings.Timeout}, files: files, delivery: cli.Delivery{Dir: dir}},
		runner: &worker.Runner{Host: host, Platform: checker.Platform()},
		slots:  semaphore.NewWeighted(maxAtOnce),
	}
	s.memory = semaphore.NewWeighted(int64(s.base.Cap))
	s.runner.KeepReady()
	return s, nil
}

// Close waits for the jobs under way, and leaves no process or cgroup behind.
func (s *Service) Close() error {
	_ = s.slots.Acquire(context.Background(), maxAtOnce) // it has no deadline to miss
	for _, outputs := range s.kept {
		outputs.staging.Close()
	}
	return errors.Join(s.runner.Close(), s.runner.Host.Close())
}

// Check gives a proposal's verdict and plan.
func (s *Service) Check(ctx context.Context, proposal *job.Proposal) (*job.Checked, error) {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.slots.Release(1)
	one := s.base
	record, err := one.check(ctx, proposal)
	if err != nil {
		return &job.Checked{Report: cli.DeclinedReport(job.StageChecker, err)}, nil
	}
	return new(record.Accept(one.Cap)), nil
}

// Run runs a proposal and places its files. Standard output comes back if it is no larger than job.MaxInlineStdout.
func (s *Service) Run(ctx context.Context, proposal *job.Proposal) (*job.Verdict, error) {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.slots.Release(1)
	one, verdict := s.base, &job.Verdict{}
	record, err := one.check(ctx, proposal)
	if err != nil {
		verdict.Report = cli.DeclinedReport(job.StageChecker, err)
		return verdict, nil
	}
	report, staging := one.execute(ctx, s.runWithinCap, record)
	s.runner.KeepReady()
	if verdict.Report = one.delivery.Place(ctx, report, staging); verdict.Report.Stdout == nil {
		if staging != nil {
			staging.Close()
		}
		return verdict, nil
	}
	if report.Stdout.Inline() {
		verdict.Stdout, err = readStaged(staging, *report.Stdout, 0, report.Stdout.Size)
	}
	if proposal.Notebook && (report.Stdout.Size > smallStdout || len(report.Files) > 0) {
		s.keep(keptOutputs{staging, append([]job.Artifact{*report.Stdout}, report.Files...)})
	} else {
		staging.Close()
	}
	return verdict, err
}

func (s *Service) runWithinCap(ctx context.Context, task worker.Task) (job.Execution, *worker.Staging) {
	if err := s.memory.Acquire(ctx, int64(task.Record.Bound)); err != nil {
		decline := job.AsDecline(err)
		return job.Execution{DecidedBy: job.StageAdmitter, Result: job.Result{Outcome: decline.Outcome, Diagnostics: decline.Diagnostics}}, &worker.Staging{}
	}
	defer s.memory.Release(int64(task.Record.Bound))
	return s.runner.Run(ctx, task)
}

func (s *Service) keep(outputs keptOutputs) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = append(s.kept, outputs)
	var size mem.Bytes
	var files int
	for i, kept := range slices.Backward(s.kept) {
		for _, artifact := range kept.artifacts {
			size, files = size+mem.Bytes(artifact.Size), files+1
		}
		if later := len(s.kept) - 1 - i; later > 0 && (later >= maxKept || size > maxKeptBytes || files > 16*maxKept) {
			kept.staging.Close()
			s.kept = slices.Delete(s.kept, i, i+1)
		}
	}
}

// ReadOutput returns up to length bytes of a recent output from offset, and the size of all of it.
func (s *Service) ReadOutput(_ context.Context, digest string, offset, length int64) (data []byte, size int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.kept {
		for _, artifact := range kept.artifacts {
			if artifact.Digest == digest {
				data, err = readStaged(kept.staging, artifact, offset, length)
				return data, artifact.Size, err
			}
		}
	}
	return nil, 0, fs.ErrNotExist
}

func readStaged(staging *worker.Staging, artifact job.Artifact, offset, length int64) ([]byte, error) {
	data := make([]byte, max(min(length, artifact.Size-offset), 0))
	if len(data) == 0 {
		return data, nil
	}
	staged, err := staging.Open(artifact)
	if err != nil {
		return nil, err
	}
	defer staged.Close()
	_, err = io.ReadFull(io.NewSectionReader(staged.(io.ReaderAt), offset, length), data)
	return data, err
}

// Continue makes next follow the cell that has a verdict. Its files are in the working directory already.
func (*Service) Continue(_ context.Context, next *job.Proposal, verdict *job.Verdict) error {
	next.Trail = verdict.Report.Trail
	return nil
}
