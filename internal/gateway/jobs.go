package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"time"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

func (c call) readMessage() ([]byte, error) {
	if err := c.limitBody(job.MaxProposalBytes); err != nil {
		return nil, err
	}
	return io.ReadAll(c.Body)
}

// target returns the job that a call names, a new one if none, and how long it will wait.
func (c call) target() (job.Ref, time.Duration, error) {
	ref := job.Ref{Tenant: c.tenant, ID: cmp.Or(c.PathValue("id"), job.NewID())}
	if err := ref.Validate(); err != nil {
		return ref, 0, refuse(http.StatusBadRequest, "%v", err)
	}
	wait, err := time.ParseDuration(cmp.Or(c.URL.Query().Get("wait"), "0s"))
	if err != nil {
		return ref, 0, refuse(http.StatusBadRequest, "wait must be a duration such as 30s")
	}
	return ref, min(max(wait, 0), maxWait), nil
}

// quick is how long a job has to end before it is worth a write to mark it as pending.
const quick = 250 * time.Millisecond

// await returns the job's verdict, or nil if it does not come in time. It calls first if there is none yet.
func (g *Gateway) await(ctx context.Context, c call, ref job.Ref, wait time.Duration, first func() error) (*job.Verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(c.stopping, cancel)()
	var firstErr error
	verdict, err := g.Queue.Await(ctx, ref, func() error {
		firstErr = first()
		return firstErr
	})
	if firstErr == nil && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil, nil
	}
	return verdict, err
}

// answer replies with a verdict, or with the name of a job that has none yet.
func (c call) answer(ref job.Ref, verdict *job.Verdict) {
	if verdict != nil {
		c.reply(http.StatusOK, verdict)
		return
	}
	c.setHeader("Location", "/v1/jobs/"+ref.ID)
	c.reply(http.StatusAccepted, ref)
}

// start sends what leads to a job's verdict, unless it has one, and answers.
// Proposal is the digest of what is sent, and empty for a cancellation.
func (g *Gateway) start(ctx context.Context, c call, ref job.Ref, wait time.Duration, proposal string, send func() error) error {
	same := func(earlier string) error {
		if proposal != "" && earlier != "" && earlier != proposal {
			return refuse(http.StatusConflict, "the job id %s was used for another proposal; choose a new one", ref.ID)
		}
		return nil
	}
	verdict, err := g.await(ctx, c, ref, min(wait, quick), func() error {
		earlier, err := store.Pending(ctx, g.Store, ref)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := same(earlier); err != nil {
			return err
		}
		return send()
	})
	if verdict == nil && err == nil {
		verdict, err = g.await(ctx, c, ref, wait-quick, func() error {
			return store.MarkPending(context.WithoutCancel(ctx), g.Store, ref, proposal)
		})
	}
	if verdict != nil {
		err = same(verdict.Job.ProposalDigest)
	}
	if err == nil {
		c.answer(ref, verdict)
	}
	return err
}

func (g *Gateway) wait(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	verdict, err := g.await(c.Context(), c, ref, wait, func() error {
		if _, err := store.Pending(c.Context(), g.Store, ref); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// The verdict may just have taken the mark's place.
		if decided, err := store.Decided(c.Context(), g.Store, ref); decided || err != nil {
			return err
		}
		return refuse(http.StatusNotFound, "there is no job %s", ref.ID)
	})
	if err == nil {
		c.answer(ref, verdict)
	}
	return err
}

// cancel races the job's own verdict, and replies with whichever was committed.
// It takes an unknown id too, whose proposal may be on its way.
func (g *Gateway) cancel(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	return g.start(c.Context(), c, ref, wait, "", func() error {
		return g.Queue.Decline(c.Context(), job.Origin{Ref: ref}, job.StagePublisher,
			job.Declinef(job.Cancelled, job.CodeCancelled, "the submitter cancelled the job"))
	})
}

func (g *Gateway) submit(c call) (err error) {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	ctx, endSpan := c.Context(), func(error) {}
	defer func() { endSpan(err) }()
	body, err := c.readMessage()
	if err != nil {
		return err
	}
	// A malformed proposal goes on as it is: rejecting it is the admitter's job, at every door.
	proposal, malformed := job.DecodeProposal(body)
	if malformed == nil && g.Complete != nil {
		if err := g.Complete(ctx, ref.Tenant, proposal); err != nil {
			return err
		}
		if body, err = json.Marshal(proposal); err != nil {
			return err
		}
	}
	return g.start(ctx, c, ref, wait, job.DigestOf(body), func() error {
		if malformed == nil && len(proposal.Inputs) <= job.MaxInputs { // more are rejected, uploaded or not
			if err := g.requireInputs(ctx, ref.Tenant, proposal.Inputs); err != nil {
				return err
			}
		}
		// Only now is there a job, so a request that is told to upload leaves no second trace.
		ctx, span := telemetry.Start(ctx, "submit", ref)
		endSpan = span.End
		err := g.Queue.Propose(ctx, ref, body)
		if errors.Is(err, queue.ErrFull) {
			c.setHeader("Retry-After", "5")
			return refuse(http.StatusTooManyRequests, "too many jobs are waiting; try again in a few seconds")
		}
		return err
	})
}

// requireInputs refuses without spending the job id, so the caller can upload and send the same again.
func (g *Gateway) requireInputs(ctx context.Context, tenant string, inputs []ir.Input) error {
	var digests []string
	for _, input := range inputs {
		if input.Kind == ir.File && job.ValidateDigest(input.Identity) == nil {
			digests = append(digests, input.Identity)
		}
	}
	missing, err := g.missing(ctx, tenant, digests)
	if err != nil || len(missing) == 0 {
		return err
	}
	r := refuse(http.StatusFailedDependency, "%d of the inputs are not on the server; upload them and submit again", len(missing))
	r.problem.Missing = missing
	return r
}
