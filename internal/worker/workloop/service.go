// Package workloop is the worker of a fleet: it takes admitted jobs from the queue,
// runs each only while its lease holds, and stages the result.
package workloop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
	"github.com/skilleffect/skilleffect/internal/worker"
)

// maxLosses is how many attempts a job may lose to a dead worker or VM. The job may be their cause.
const maxLosses = 3

// patience is how long a finished run waits for the store or the queue to take its result.
const patience = 30 * time.Second

// idleWait is more than a job takes to reach a worker that has nothing to do.
const idleWait = 50 * time.Millisecond

// Service runs the admitted jobs of a fleet.
type Service struct {
	Queue  *queue.Queue
	Ledger *ledger.Ledger
	Store  store.Store
	Cache  *store.Cache
	Runner *worker.Runner
	// Checker plans a job's next attempt after a shortage.
	Checker *checker.Checker
	// Check checks a job again that was checked for another platform.
	Check func(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Record, error)

	Slots   int
	Memory  mem.Bytes
	Timeout time.Duration

	host       ledger.Host
	restsUntil atomic.Pointer[time.Time]
}

// Serve runs jobs until ctx ends, and finishes those in hand.
func (s *Service) Serve(ctx context.Context) error {
	s.host = ledger.Host{Worker: workerName(), Slots: s.Slots, Bytes: s.Memory}
	for range s.Slots {
		s.Runner.Prestart()
	}
	ctx, stop := context.WithCancel(ctx)
	withdrawn := make(chan struct{})
	go func() {
		defer close(withdrawn)
		s.tend(ctx)
	}()
	err := s.Queue.ConsumeAdmitted(ctx, s.Slots, s.work)
	stop()
	<-withdrawn
	return errors.Join(err, s.Runner.Close())
}

// work claims an order's lease and sees the attempt through.
func (s *Service) work(ctx context.Context, order *job.Order) error {
	digest, err := order.Record.IR.Digest()
	if err != nil || order.Lease == nil {
		return job.Declinef(job.Failed, job.CodeInternal, "the job reached a worker with no lease or no valid plan")
	}
	wanted, stop, err := s.Queue.UntilDecided(ctx, order.Job.Ref)
	if errors.Is(err, queue.ErrDecided) {
		return s.drop(ctx, order, s.Ledger.Forgo(ctx, *order.Lease))
	} else if err != nil {
		return err
	}
	defer stop()
	if s.resting() {
		return queue.ErrLater
	}

	lifeline, err := wire.NewLifeline()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	claimed := time.Now()
	switch err := s.Ledger.Claim(ctx, *order.Lease, s.host, digest, order.Record.Bound); {
	case errors.Is(err, ledger.ErrTaken), errors.Is(err, ledger.ErrNoRoom):
		return queue.ErrLater
	case errors.Is(err, ledger.ErrLost):
		return s.giveBack(ctx, order)
	case errors.Is(err, ledger.ErrAbandoned):
		return s.retry(ctx, order, "its worker died or was cut off")
	case errors.Is(err, ledger.ErrConflict):
		return job.Declinef(job.Rejected, job.CodeRecordMismatch, "the job is not the one that its lease names")
	case err != nil:
		return err
	}
	go s.watchForVerdict(wanted, order.Job.Ref)
	held, release := s.Ledger.Hold(wanted, *order.Lease, claimed, lifeline.Extend)
	defer release()
	if order.Record.Platform != s.Runner.Platform {
		if leased, err := s.recheck(ctx, order, digest); !leased {
			return err
		}
	}
	return s.execute(ctx, held, order, worker.Task{
		Record: &order.Record, IRDigest: digest, Timeout: order.Timeout.Within(s.Timeout),
		Inputs: storedInputs{s.Cache, order.Job.Tenant}, Lifeline: lifeline,
	})
}

// watchForVerdict stops a long job whose cancellation was announced while this worker was cut off.
func (s *Service) watchForVerdict(wanted context.Context, ref job.Ref) {
	for {
		select {
		case <-wanted.Done():
			return
		case <-time.After(s.Ledger.Term()):
			_ = s.Queue.AnnounceStored(wanted, ref) // it fails while there is no verdict
		}
	}
}

// execute runs an order while its lease is held, and passes it to the stage that comes next.
func (s *Service) execute(ctx, held context.Context, order *job.Order, task worker.Task) error {
	telemetry.CountWait(ctx, order)
	s.Queue.History().Entered(ctx, order, job.Running)
	_, span := telemetry.Start(ctx, "execute", order.Job.Ref)
	// Behind a backlog the next job follows at once, and must not wait for a process to start.
	if time.Since(order.Job.SubmittedAt) > idleWait {
		s.Runner.Prestart()
	} else {
		defer s.Runner.Prestart() // after the result is on its way
	}
	execution, staging := s.Runner.Run(held, task)
	span.DescribeRun(order, &execution)
	span.End(nil)
	defer staging.Close()

	result := execution.Result
	order.WaitingSince = time.Now().UTC()
	if hostFault(execution) {
		staging.Close() // so that the job's own files do not count
		s.restIfDiskIsFull(ctx)
	}
	switch {
	case errors.Is(context.Cause(held), queue.ErrDecided):
		return s.drop(ctx, order, s.Ledger.Release(ctx, *order.Lease))
	case result.Outcome == job.Cancelled:
		return s.retry(ctx, order, "its lease could not be renewed")
	case result.Shortage != nil:
		larger, err := s.Checker.Enlarge(&order.Record, *result.Shortage, order.Cap)
		if err == nil {
			order.Record, order.Misses = *larger, append(order.Misses, execution.Usage)
			return s.giveBack(ctx, order)
		}
		if decline, ok := errors.AsType[*job.Decline](err); ok {
			execution.Result = job.Result{Outcome: decline.Outcome, Diagnostics: decline.Diagnostics}
		}
	case hostFault(execution) && order.Losses+1 < maxLosses:
		return s.retry(ctx, order, result.Diagnostics[0].Cause)
	case hostFault(execution):
		result.Diagnostics[0].Cause = lostTooOften(result.Diagnostics[0].Cause)
	}

	s.Queue.History().Entered(ctx, order, job.Publishing)
	staged := job.Staged{Job: order.Job, Order: order, Execution: &execution}
	if err := persist(held, func() error { return s.stage(ctx, &staged, staging) }); err != nil {
		return s.retry(ctx, order, "its outputs could not be staged: "+err.Error())
	}
	if err := persist(held, func() error { return s.Queue.Stage(ctx, staged) }); err != nil {
		return err
	}
	_ = s.Ledger.Vacate(ctx, *order.Lease) // the publisher may have released it already
	return nil
}

// hostFault reports whether an attempt failed in a way that another might not.
func hostFault(execution job.Execution) bool {
	result := execution.Result
	if result.Outcome != job.Failed || len(result.Diagnostics) == 0 {
		return false
	}
	code := result.Diagnostics[0].Code
	return code == job.CodeInfrastructure || code == job.CodeInternal && execution.DecidedBy == job.StageWorker
}

// persist repeats a step for a while if it fails, which costs less than running the job again.
func persist(held context.Context, step func() error) error {
	for start := time.Now(); ; {
		err := step()
		if err == nil || time.Since(start) > patience {
			return err
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-held.Done():
			return err
		}
	}
}

// drop ends the work on a job that has its verdict, once its lease has ended.
func (s *Service) drop(ctx context.Context, order *job.Order, ending error) error {
	if errors.Is(ending, ledger.ErrTaken) {
		return queue.ErrLater
	}
	// An attempt may have staged its outputs after the publisher tidied up.
	return errors.Join(ending, s.Store.DeleteAll(ctx, store.StagingDir(order.Job.Ref)))
}

// retry counts a lost attempt, and returns the job to admission unless that was its last.
func (s *Service) retry(ctx context.Context, order *job.Order, cause string) error {
	slog.WarnContext(ctx, "an attempt was lost", "job", order.Job.Ref, "cause", cause)
	order.WaitingSince = time.Now().UTC()
	if order.Losses++; order.Losses < maxLosses {
		return s.giveBack(ctx, order)
	}
	return s.abandon(ctx, order, job.Declinef(job.Failed, job.CodeInfrastructure, "%s", lostTooOften(cause)))
}

func lostTooOften(cause string) string {
	return fmt.Sprintf("the job was lost %d times, last because %s", maxLosses, cause)
}

func (s *Service) giveBack(ctx context.Context, order *job.Order) error {
	_ = s.Ledger.Release(ctx, *order.Lease) // else it expires
	return s.Queue.Return(ctx, *order)
}

func (s *Service) abandon(ctx context.Context, order *job.Order, decline *job.Decline) error {
	_ = s.Ledger.Release(ctx, *order.Lease) // else it expires
	return s.Queue.Abandon(ctx, order, job.StageWorker, decline)
}

// recheck plans an order for this worker's platform. It reports whether the
// lease names that plan too, and has otherwise passed the order on.
func (s *Service) recheck(ctx context.Context, order *job.Order, leasedDigest string) (leased bool, err error) {
	program := &order.Record.IR
	record, err := s.Check(ctx, order.Job.Tenant, job.ProposalOf(program, order.Cap))
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		return false, s.abandon(ctx, order, decline)
	} else if err != nil {
		return false, s.retry(ctx, order, err.Error())
	}
	leasedBound := order.Record.Bound
	order.Record = *s.Checker.Reconfigure(record, program.Config, order.Cap)
	if digest, err := order.Record.IR.Digest(); err == nil && digest == leasedDigest && order.Record.Bound == leasedBound {
		return true, nil
	}
	return false, s.giveBack(ctx, order)
}

// stage puts what a run claims to have written where the publisher can check it.
func (s *Service) stage(ctx context.Context, staged *job.Staged, staging *worker.Staging) error {
	result := staged.Execution.Result
	if result.Outcome != job.Published && result.Outcome != job.Raised {
		return nil
	}
	for _, artifact := range append([]job.Artifact{result.Stdout}, result.Files...) {
		body, err := staging.Open(artifact)
		if errors.Is(err, fs.ErrNotExist) || job.ValidateDigest(artifact.Digest) != nil {
			continue // a false claim, which the postcondition will name
		} else if err != nil {
			return err
		}
		if artifact.Inline() {
			staged.Stdout, err = io.ReadAll(io.LimitReader(body, job.MaxInlineStdout+1))
		} else {
			err = s.Store.Create(ctx, store.StagedKey(staged.Job.Ref, staged.Order.Attempt, artifact.Digest), body)
		}
		body.Close()
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// storedInputs are a tenant's uploads.
type storedInputs struct {
	cache  *store.Cache
	tenant string
}

func (s storedInputs) Open(ctx context.Context, input ir.Input) (*os.File, error) {
	return s.cache.Open(ctx, s.tenant, input.Identity)
}

// Verify has nothing to do: an object is named by its digest and never replaced.
func (storedInputs) Verify(ir.Input) error { return nil }
