// Package publishloop is the publisher of a fleet: it takes staged results from the
// queue and gives each job exactly one manifest. It also sweeps the store.
package publishloop

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/publisher"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// slots is how many verdicts one process commits at a time. The work is mostly waiting for the store.
const slots = 16

// Service gives each job of a fleet its one manifest.
type Service struct {
	Queue     *queue.Queue
	Ledger    *ledger.Ledger
	Store     store.Store
	Relations []relations.Relation
	Retention store.Retention
}

// Serve publishes and sweeps the store until ctx ends, and finishes the verdicts in hand.
func (s *Service) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var sweeps sync.WaitGroup
	defer sweeps.Wait()
	defer stop()
	sweeps.Go(func() { s.repeat(ctx, stagingInterval, s.sweepStaging) })
	sweeps.Go(func() { s.repeat(ctx, retentionInterval, s.sweepExpired) })
	return s.Queue.ConsumeStaged(ctx, slots, s.publish)
}

// publish is safe to repeat and to race: whoever commits the manifest first has
// decided, and everyone then announces that manifest and tidies up.
func (s *Service) publish(ctx context.Context, staged *job.Staged) error {
	ref := staged.Job.Ref
	decided, err := store.Decided(ctx, s.Store, ref)
	var verdict *job.Verdict
	if err == nil && !decided {
		verdict, err = s.decide(ctx, staged)
	}
	if verdict != nil {
		err = s.Queue.Announce(ctx, verdict)
	} else if err == nil {
		err = s.Queue.AnnounceStored(ctx, ref)
	}
	if err != nil {
		return err
	}
	if staged.Order != nil && staged.Order.Lease != nil {
		_ = s.Ledger.Release(ctx, *staged.Order.Lease) // else it expires
	}
	return s.Store.DeleteAll(ctx, store.StagingDir(ref))
}

// decide returns the verdict that it committed, or nil if another was first.
func (s *Service) decide(ctx context.Context, staged *job.Staged) (*job.Verdict, error) {
	manifest := &job.Manifest{Version: job.Version, Job: staged.Job, TraceID: telemetry.TraceID(ctx)}
	outputs := stagedOutputs{ctx, s.Store, staged}
	switch order := staged.Order; {
	case order != nil && staged.Execution != nil:
		_, span := telemetry.Start(ctx, "verify", staged.Job.Ref)
		report, err := publisher.Verify(s.Relations, &order.Record, *staged.Execution, order.Misses, outputs)
		span.Describe(&report)
		span.End(err)
		if err != nil {
			return nil, err
		}
		if report.Stdout != nil && order.Lease != nil {
			// The VM has ended, so a lease that lapsed since takes nothing from its result.
			_ = s.Ledger.Verify(ctx, *order.Lease)
		}
		manifest.Report, manifest.IRDigest = report, staged.Execution.IRDigest
	case staged.Declined != nil && staged.Declined.Outcome.ExitCode() > job.ExitUsage:
		manifest.Report = *staged.Declined
		manifest.Report.Stdout, manifest.Report.Files = nil, nil
	default:
		return nil, job.Declinef(job.Failed, job.CodeInternal, "a stage sent neither an execution nor a decline")
	}

	ctx, span := telemetry.Start(ctx, "commit", staged.Job.Ref)
	span.Describe(&manifest.Report)
	first, err := s.commit(ctx, manifest, outputs)
	span.End(err)
	if !first {
		return nil, err
	}
	verdict := &job.Verdict{Manifest: *manifest}
	if stdout := manifest.Report.Stdout; stdout != nil && stdout.Inline() {
		verdict.Stdout = staged.Stdout
	}
	return verdict, nil
}

// commit stores the outputs and then the manifest that names them.
func (s *Service) commit(ctx context.Context, manifest *job.Manifest, outputs publisher.Staged) (first bool, _ error) {
	report := &manifest.Report
	if report.Stdout != nil {
		for _, artifact := range append([]job.Artifact{*report.Stdout}, report.Files...) {
			if err := s.keep(ctx, manifest.Job.Tenant, artifact, outputs); err != nil {
				return false, err
			}
		}
	}
	manifest.DecidedAt = time.Now().UTC()
	err := store.Commit(ctx, s.Store, manifest)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err == nil {
		s.Queue.History().Decided(ctx, manifest)
		telemetry.CountVerdict(ctx, report)
		slog.InfoContext(ctx, "decided", "job", manifest.Job.Ref, "outcome", report.Outcome, "bound", report.Bound, "peak", report.Peak)
	}
	return err == nil, err
}

func (s *Service) keep(ctx context.Context, tenant string, artifact job.Artifact, outputs publisher.Staged) error {
	key := store.OutputKey(tenant, artifact.Digest)
	if _, err := store.Use(ctx, s.Store, key); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	body, err := outputs.Open(artifact)
	if err != nil {
		return err
	}
	defer body.Close()
	return store.Ensure(ctx, s.Store, key, artifact.Digest, body)
}

// stagedOutputs finds an attempt's outputs where its worker left them.
type stagedOutputs struct {
	ctx    context.Context
	store  store.Store
	staged *job.Staged
}

func (o stagedOutputs) Open(artifact job.Artifact) (io.ReadCloser, error) {
	if artifact.Inline() {
		return io.NopCloser(bytes.NewReader(o.staged.Stdout)), nil
	}
	if job.ValidateDigest(artifact.Digest) != nil {
		return nil, fs.ErrNotExist
	}
	return o.store.Read(o.ctx, store.StagedKey(o.staged.Job.Ref, o.staged.Order.Attempt, artifact.Digest), 0, store.ToEnd)
}
