package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// quick is how long a job has to end before it is worth a write to mark it as pending.
const quick = 250 * time.Millisecond

// Run submits a proposal under a new id and returns its verdict. If ctx ends first, the job is cancelled.
func (g *Gateway) Run(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Verdict, error) {
	body, err := json.Marshal(proposal)
	if err != nil {
		return nil, err
	}
	ref := job.Ref{Tenant: tenant, ID: job.NewID()}
	verdict, err := g.Submit(ctx, ref, body, maxWait)
	for verdict == nil && err == nil && ctx.Err() == nil {
		if g.stopping.Err() != nil {
			return nil, refuse(job.ReasonUnavailable, "the server is stopping; the job %s goes on", ref.ID)
		}
		verdict, err = g.Wait(ctx, ref, maxWait)
	}
	if verdict == nil && ctx.Err() != nil {
		_, _ = g.Cancel(context.WithoutCancel(ctx), ref, 0) // if this fails the job merely runs to its end
		return nil, context.Cause(ctx)
	}
	return verdict, err
}

// Submit sends the JSON of a proposal, and returns its verdict, or nil if that does not come within wait.
func (g *Gateway) Submit(ctx context.Context, ref job.Ref, body []byte, wait time.Duration) (*job.Verdict, error) {
	return g.submit(ctx, &job.Origin{Ref: ref}, body, wait, g.Complete, func() {})
}

// submit fills in the origin of the job that it names, and calls sent once it no longer holds body.
func (g *Gateway) submit(ctx context.Context, origin *job.Origin, body []byte, wait time.Duration, complete completer, sent func()) (_ *job.Verdict, err error) {
	ref := origin.Ref
	// A malformed proposal goes on as it is: rejecting it is the admitter's job, at every door.
	var inputs []ir.Input
	if proposal, malformed := job.DecodeProposal(body); malformed == nil {
		if complete != nil {
			if err := complete(ctx, ref.Tenant, proposal); err != nil {
				return nil, err
			}
			if body, err = json.Marshal(proposal); err != nil {
				return nil, err
			}
		}
		inputs = proposal.Inputs
	}
	origin.ProposalDigest, origin.SubmittedAt = job.DigestOf(body), time.Now().UTC()
	letGo := func() {
		body, inputs = nil, nil
		sent()
	}
	endSpan := func(error) {}
	defer func() { endSpan(err) }()
	send := func() error {
		if err := g.requireInputs(ctx, ref.Tenant, inputs); err != nil {
			return err
		}
		// Only now is there a job, so a request that is told to upload leaves no second trace.
		ctx, span := telemetry.Start(ctx, "submit", ref)
		endSpan = span.End
		err := g.Queue.Propose(ctx, ref, body)
		if errors.Is(err, queue.ErrFull) {
			pause := g.Queue.RetryAfter(ctx, ref.Tenant)
			full := refuse(job.ReasonQueueFull, "too many jobs are waiting; try again in %v", pause)
			full.retryAfter = pause
			return full
		}
		if g.marksAfter(wait) > quick { // the admitter is in this process, and will add it to the history
			letGo()
		}
		return err
	}
	return g.start(ctx, ref, origin.ProposalDigest, wait, send, func() {
		if g.marksAfter(wait) <= quick {
			g.history().Accepted(context.WithoutCancel(ctx), *origin, body) // there may be no admitter to do it
			letGo()
		}
	})
}

type completer = func(ctx context.Context, tenant string, proposal *job.Proposal) error

// requireInputs refuses without spending the job id, so the caller can upload and send the same again.
func (g *Gateway) requireInputs(ctx context.Context, tenant string, inputs []ir.Input) error {
	if len(inputs) > job.MaxInputs { // they are rejected, uploaded or not
		return nil
	}
	var digests []string
	for _, input := range inputs {
		if input.Kind == ir.File && job.ValidateDigest(input.Identity) == nil {
			digests = append(digests, input.Identity)
		}
	}
	missing, err := g.Missing(ctx, tenant, digests)
	if err != nil || len(missing) == 0 {
		return err
	}
	r := refuse(job.ReasonMissing, "%d of the inputs are not on the server; upload them and submit again", len(missing))
	r.Problem.Missing = missing
	return r
}

// Cancel races the job's own verdict, and acts as Wait. It takes an unknown id too, whose proposal may be on its way.
func (g *Gateway) Cancel(ctx context.Context, ref job.Ref, wait time.Duration) (*job.Verdict, error) {
	return g.start(ctx, ref, "", wait, func() error {
		return g.Queue.Decline(ctx, job.Origin{Ref: ref}, job.StagePublisher,
			job.Declinef(job.Cancelled, job.CodeCancelled, "the submitter cancelled the job"))
	}, func() {})
}

// Wait returns a job's verdict, or nil if there is none within wait.
func (g *Gateway) Wait(ctx context.Context, ref job.Ref, wait time.Duration) (*job.Verdict, error) {
	return g.await(ctx, ref, wait, func() error {
		if _, err := g.pending(ctx, ref); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if g.history().Awaits(ctx, ref) { // a job that came by plain NATS has no mark
			return nil
		}
		// The verdict may just have taken the mark's place.
		if decided, err := store.Decided(ctx, g.Store, ref); decided || err != nil {
			return err
		}
		return errNoJob(ref)
	})
}

// pending returns the digest of the proposal that was accepted under an id, or fs.ErrNotExist.
func (g *Gateway) pending(ctx context.Context, ref job.Ref) (string, error) {
	if proposal, sent := g.unmarked.Load(ref); sent {
		return proposal.(string), nil
	}
	return store.Pending(ctx, g.Store, ref)
}

// marksAfter is how much of its wait a request spends before it marks its job as
// pending. Other gateways need the mark soon. An only one needs it once it has answered.
func (g *Gateway) marksAfter(wait time.Duration) time.Duration {
	if g.Queue.Embedded() {
		return wait
	}
	return min(wait, quick)
}

func errNoJob(ref job.Ref) error { return refuse(job.ReasonNotFound, "there is no job %s", ref.ID) }

// start sends what leads to a job's verdict, unless it has one, and calls slow if that is not quick.
// Proposal is the digest of what is sent, and empty for a cancellation.
func (g *Gateway) start(ctx context.Context, ref job.Ref, proposal string, wait time.Duration, send func() error, slow func()) (*job.Verdict, error) {
	same := func(earlier string) error {
		if proposal != "" && earlier != "" && earlier != proposal {
			return refuse(job.ReasonIDTaken, "the job id %s was used for another proposal; choose a new one", ref.ID)
		}
		return nil
	}
	taken, err := g.take(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer taken()
	var remembered bool
	defer func() {
		if remembered {
			g.unmarked.Delete(ref)
		}
	}()
	verdict, err := g.await(ctx, ref, g.marksAfter(wait), func() error {
		defer taken()
		earlier, err := g.pending(ctx, ref)
		known := err == nil
		if known {
			taken()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := same(earlier); err != nil {
			return err
		}
		err = send()
		if remembered = err == nil && !known; remembered {
			g.unmarked.Store(ref, proposal)
		}
		return err
	})
	if verdict == nil && err == nil {
		verdict, err = g.await(ctx, ref, wait-g.marksAfter(wait), func() error {
			slow()
			return store.MarkPending(context.WithoutCancel(ctx), g.Store, ref, proposal)
		})
	}
	if verdict != nil {
		if err := same(verdict.Job.ProposalDigest); err != nil {
			return nil, err
		}
	}
	return verdict, err
}

// take lets one request at a time use an id, until it calls taken. The next then finds that one's job.
func (g *Gateway) take(ctx context.Context, ref job.Ref) (taken func(), err error) {
	for mine := make(chan struct{}); ; {
		other, waiting := g.starting.LoadOrStore(ref, mine)
		if !waiting {
			return sync.OnceFunc(func() { g.starting.Delete(ref); close(mine) }), nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// await returns the job's verdict, or nil if it does not come in time. It calls first if there is none yet.
func (g *Gateway) await(ctx context.Context, ref job.Ref, wait time.Duration, first func() error) (*job.Verdict, error) {
	if err := ref.Validate(); err != nil {
		return nil, invalid(err)
	}
	g.ready()
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(g.stopping, cancel)()
	var firstErr error
	verdict, err := g.Queue.Await(ctx, ref, func() error {
		firstErr = first()
		return firstErr
	})
	if firstErr == nil && ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return nil, nil
	}
	return verdict, err
}

// Check gives the verdict of admission on a proposal, and makes no job.
func (g *Gateway) Check(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Checked, error) {
	if g.Complete != nil {
		if err := g.Complete(ctx, tenant, proposal); err != nil {
			return declined(err)
		}
	}
	if err := g.requireInputs(ctx, tenant, proposal.Inputs); err != nil {
		return nil, err
	}
	g.ready()
	if err := g.limits.checks.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer g.limits.checks.Release(1)
	record, err := g.Plan(ctx, tenant, proposal)
	if err != nil {
		return declined(err)
	}
	return new(record.Accept(proposal.Cap)), nil
}

// declined reports err if it is a verdict, and else returns it.
func declined(err error) (*job.Checked, error) {
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		return &job.Checked{Report: job.NewReport(decline.Outcome, job.StageChecker, nil, decline.Diagnostics)}, nil
	}
	return nil, err
}
