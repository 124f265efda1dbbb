// Package admitter is the first stage of a fleet. It checks each proposal as it
// arrives, so a decline never waits, and hands a job to the workers only with a
// lease for its bound. A job that waits stays in the queue, unacknowledged, so
// an admitter holds nothing that its death could lose.
package admitter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// Service admits the jobs of a fleet.
type Service struct {
	Queue   *queue.Queue
	Ledger  *ledger.Ledger
	Store   store.Store
	Checker *checker.Checker
	// Quota limits each tenant's leases. Zero leaves only the budget.
	Quota mem.Bytes
	// QueueTimeout is the longest that a job may wait for an attempt to start.
	QueueTimeout time.Duration

	sightings store.Sightings
	stopping  context.Context
	checks    chan struct{} // one element for each check under way
	// A job that has run before has its own way into the ledger's line, so it
	// does not wait behind its tenant's backlog a second time.
	toCheck, toLease, toLeaseAgain turnstiles
}

// Serve admits jobs until ctx ends, and then gives the waiting ones back to the queue.
func (s *Service) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	s.stopping, s.checks = ctx, make(chan struct{}, runtime.GOMAXPROCS(0))
	s.toCheck.extra = cap(s.checks) - 1
	group.Go(func() error { return s.Queue.ConsumeProposals(ctx, s.admit) })
	group.Go(func() error { return s.Queue.ConsumeReturned(ctx, s.readmit) })
	group.Go(func() error { return s.expireStranded(ctx) })
	return group.Wait()
}

func (s *Service) admit(ctx context.Context, submission *queue.Submission) error {
	return s.unlessDecided(ctx, submission.Job.Ref, func(wanted context.Context) error {
		s.Queue.History().Submitted(ctx, submission.Job, submission.Body)
		order, err := s.check(wanted, submission)
		if decline, ok := errors.AsType[*job.Decline](err); ok && wanted.Err() == nil {
			return s.Queue.Decline(ctx, submission.Job, job.StageChecker, decline)
		} else if err != nil {
			return err
		}
		return s.dispatch(ctx, wanted, order)
	})
}

func (s *Service) readmit(ctx context.Context, order *job.Order) error {
	return s.unlessDecided(ctx, order.Job.Ref, func(wanted context.Context) error { return s.dispatch(ctx, wanted, order) })
}

// unlessDecided calls work with a context that ends if the job gets its verdict or the service stops.
func (s *Service) unlessDecided(ctx context.Context, ref job.Ref, work func(wanted context.Context) error) error {
	wanted, stop, err := s.Queue.UntilDecided(ctx, ref)
	if errors.Is(err, queue.ErrDecided) {
		return s.Queue.AnnounceStored(ctx, ref) // for whoever submitted it again
	} else if err != nil {
		return err
	}
	defer stop()
	defer context.AfterFunc(s.stopping, stop)()
	switch err := work(wanted); {
	case err == nil || errors.Is(context.Cause(wanted), queue.ErrDecided):
		return nil
	case wanted.Err() != nil:
		return queue.ErrLater
	default:
		return err
	}
}

func (s *Service) check(ctx context.Context, submission *queue.Submission) (_ *job.Order, err error) {
	leave, err := s.toCheck.enter(ctx, submission.Job.Tenant)
	if err != nil {
		return nil, err
	}
	defer leave()
	select {
	case s.checks <- struct{}{}:
		defer func() { <-s.checks }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, span := telemetry.Start(ctx, "check", submission.Job.Ref)
	defer func() { span.End(err) }()
	proposal, err := job.DecodeProposal(submission.Body)
	if err != nil {
		return nil, err
	}
	defer func() { // an outage does not extend the deadline
		timeout := proposal.QueueTimeout.Within(s.QueueTimeout)
		if err != nil && !errors.As(err, new(*job.Decline)) && time.Since(submission.Job.SubmittedAt) > timeout {
			slog.WarnContext(ctx, "cannot check a job", "job", submission.Job.Ref, "error", err)
			err = job.Declinef(job.Failed, job.CodeTimeout, "the job waited %v while the server could not use its ledger or store", timeout)
		}
	}()
	record, err := s.Plan(ctx, submission.Job.Tenant, proposal)
	if err != nil {
		return nil, err
	}
	return &job.Order{Version: job.Version, Job: submission.Job, Attempt: 1, Deadlines: proposal.Deadlines, Cap: proposal.Cap, Record: *record}, nil
}

// Plan lowers a proposal's cap to what the pool can lease, and checks it under that cap.
func (s *Service) Plan(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Record, error) {
	ceiling, err := s.Ledger.Ceiling(ctx)
	if err != nil {
		return nil, err
	}
	proposal.Cap = min(cmp.Or(proposal.Cap, job.DefaultCap), cmp.Or(s.Quota, ceiling), ceiling)
	return s.Check(ctx, tenant, proposal)
}

// queueDeadline is when a job must have started, and its verdict if it has not.
func (s *Service) queueDeadline(order *job.Order) (time.Time, *job.Decline) {
	timeout, since := order.QueueTimeout.Within(s.QueueTimeout), cmp.Or(order.WaitingSince, order.Job.SubmittedAt)
	return since.Add(timeout), job.Declinef(job.Failed, job.CodeTimeout, "the job waited %v for %v and a worker", timeout, order.Record.Bound).
		WithHint("submit it again when the pool is less busy, and see that a worker is running")
}

// dispatch waits for a lease while the job is wanted, and sends it to the workers.
func (s *Service) dispatch(ctx, wanted context.Context, order *job.Order) error {
	deadline, errWaited := s.queueDeadline(order)
	wanted, cancel := context.WithDeadlineCause(wanted, deadline, errWaited)
	defer cancel()
	s.Queue.History().Entered(ctx, order, job.Waiting)
	lease, err := s.acquire(wanted, order)
	if errors.Is(err, errWaited) {
		return s.Queue.Abandon(ctx, order, job.StageAdmitter, errWaited)
	} else if err != nil {
		return err
	}
	order.Lease = &lease
	s.Queue.History().Entered(ctx, order, job.Leased)
	return s.Queue.Dispatch(ctx, order) // after a failure the next delivery gets the same lease
}

func (s *Service) acquire(ctx context.Context, order *job.Order) (_ job.Lease, err error) {
	ctx, span := telemetry.Start(ctx, "lease wait", order.Job.Ref)
	defer func() { span.End(err) }()
	digest, err := order.Record.IR.Digest()
	if err != nil {
		return job.Lease{}, err
	}
	turns := &s.toLease
	if order.Attempt > 1 {
		turns = &s.toLeaseAgain
	}
	leave, err := turns.enter(ctx, order.Job.Tenant)
	if err != nil {
		return job.Lease{}, err
	}
	defer leave()
	return s.Ledger.Acquire(ctx, ledger.Demand{
		ID: fmt.Sprint(order.Job.Ref, "/", order.Attempt), Job: order.Job.Ref, Quota: s.Quota,
		Bytes: order.Record.Bound, Digest: digest,
	})
}
