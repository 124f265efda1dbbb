// Package local takes one job through the three stages on this machine, with no
// queue, ledger or store: it checks the program, runs it under its bound, and
// delivers the result if the postcondition holds.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/publisher"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/worker"
)

// ownReserve is what this process may still grow by, in a cgroup that it shares with the job.
const ownReserve = 4 * mem.MiB

// Settings are the flags of run and check.
type Settings struct {
	// Cap defaults to job.DefaultCap, or to what an enclosing cgroup leaves.
	Cap mem.Bytes
	// Inputs are directories that may be read, beside the working directory.
	Inputs []string
	// Timeout covers all attempts together.
	Timeout    time.Duration
	ReportPath string
	// JSON makes Check print JSON.
	JSON           bool
	Stdout, Stderr io.Writer
}

// session is one job on its way.
type session struct {
	Settings
	delivery cli.Delivery
	checker  *checker.Checker
	files    *checker.Local
}

func newSession(settings Settings, program string) (*session, error) {
	files, err := checker.NewLocal(".", settings.Inputs...)
	if err != nil {
		return nil, err
	}
	settings.Cap = capOrDefault(settings.Cap)
	return &session{
		Settings: settings, files: files,
		delivery: cli.Delivery{Program: program, Dir: ".", Stdout: settings.Stdout, Stderr: settings.Stderr, ReportPath: settings.ReportPath},
	}, nil
}

func capOrDefault(limit mem.Bytes) mem.Bytes {
	if limit == 0 {
		return max(sandbox.Headroom(job.DefaultCap+ownReserve)-ownReserve, 1)
	}
	return limit
}

func (s *session) check(ctx context.Context, proposal *job.Proposal) (*job.Record, error) {
	s.checker, proposal.Cap = checker.New(registry.Relations(), registry.Library()), s.Cap
	return s.checker.Check(ctx, proposal, s.files)
}

// Run runs "PROGRAM.py ARG..." in the working directory. An error that is not a cli.Exit is wrong usage.
func Run(ctx context.Context, settings Settings, words []string) error {
	if settings.Timeout <= 0 {
		return errors.New("--timeout must be above zero, as in 30s")
	}
	s, err := newSession(settings, words[0])
	if err != nil {
		return err
	}
	if err := s.delivery.CheckReportPath(); err != nil {
		return err
	}
	proposal, err := cli.ReadProgram(words)
	if _, declined := errors.AsType[*job.Decline](err); declined {
		return s.delivery.Decline(ctx, job.StageChecker, err)
	} else if err != nil {
		return err
	}
	report, staging, err := s.decide(ctx, proposal)
	if staging != nil {
		defer staging.Close()
	}
	if err != nil {
		return err
	}
	return s.delivery.Deliver(ctx, report, staging)
}

// decide leaves no process or cgroup behind, so that nothing depends on how delivery ends.
func (s *session) decide(ctx context.Context, proposal *job.Proposal) (job.Report, *worker.Staging, error) {
	// The VM process starts while the program is being checked.
	prepared := sync.OnceValues(func() (*worker.Runner, error) {
		host, err := sandbox.Open(sandbox.Prefer)
		if err != nil {
			return nil, err
		}
		runner := &worker.Runner{Host: host, Platform: checker.Platform()}
		runner.Prestart()
		return runner, nil
	})
	go func() { _, _ = prepared() }()
	record, declined := s.check(ctx, proposal)
	runner, err := prepared()
	if err != nil {
		return cli.DeclinedReport(job.StageWorker, err), nil, nil
	}
	defer func() {
		if err := errors.Join(runner.Close(), runner.Host.Close()); err != nil {
			fmt.Fprintf(s.Stderr, "skilleffect: cannot clean up: %v\n", err)
		}
	}()
	if declined != nil {
		return cli.DeclinedReport(job.StageChecker, declined), nil, nil
	}
	if err := s.delivery.CheckReportPath(filesOf(&record.IR)...); err != nil {
		return job.Report{}, nil, err
	}
	report, staging := s.execute(ctx, runner.Run, record)
	return report, staging, nil
}

func filesOf(program *ir.Program) []string {
	files := append([]string{}, program.Outputs...)
	for _, input := range program.Inputs {
		if input.Kind == ir.File {
			files = append(files, input.Path)
		}
	}
	return files
}

type runFunc func(context.Context, worker.Task) (job.Execution, *worker.Staging)

// execute runs a record, again with a larger bound after each shortage, and applies the postcondition.
func (s *session) execute(ctx context.Context, run runFunc, record *job.Record) (job.Report, *worker.Staging) {
	task, deadline := worker.Task{Inputs: inputs{s.files}}, time.Now().Add(s.Timeout)
	if status := cli.NewStatus(s.Stderr); status != nil {
		task.Progress = status.Progress
		defer status.Clear()
	}
	var misses []job.Usage
	for {
		digest, err := record.IR.Digest()
		if err != nil {
			return cli.DeclinedReport(job.StageWorker, err), nil
		}
		task.Record, task.IRDigest, task.Timeout = record, digest, max(time.Until(deadline).Round(time.Millisecond), time.Millisecond)
		execution, staging := run(ctx, task)
		if shortage := execution.Result.Shortage; shortage != nil && execution.Result.Outcome == job.Failed {
			larger, err := s.checker.Enlarge(record, *shortage, s.Cap)
			if err == nil {
				staging.Close()
				record, misses = larger, append(misses, execution.Usage)
				continue
			}
			execution.Result.Diagnostics = job.AsDecline(err).Diagnostics
		}
		report, err := publisher.Verify(registry.Relations(), record, execution, misses, staging)
		if err != nil {
			report = cli.DeclinedReport(job.StagePublisher, err)
		}
		return report, staging
	}
}
