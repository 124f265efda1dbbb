package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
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
	return ref, min(wait, maxWait), nil
}

// await replies with the job's verdict if it comes in time, and else with its name.
// A verdict is refused if it is for a proposal other than the given one.
func (g *Gateway) await(ctx context.Context, c call, ref job.Ref, wait time.Duration, proposal string, first func() error) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(c.stopping, cancel)()
	var firstErr error
	verdict, err := g.Queue.Await(ctx, ref, func() error {
		firstErr = first()
		return firstErr
	})
	switch {
	case firstErr != nil:
		return firstErr
	case err != nil && errors.Is(err, ctx.Err()):
		c.setHeader("Location", "/v1/jobs/"+ref.ID)
		c.reply(http.StatusAccepted, ref)
	case err != nil:
		return err
	case proposal != "" && cmp.Or(verdict.Job.ProposalDigest, proposal) != proposal:
		return refuse(http.StatusConflict, "the job id %s was used for another proposal; choose a new one", ref.ID)
	default:
		c.reply(http.StatusOK, verdict)
	}
	return nil
}

func (g *Gateway) wait(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	return g.await(c.Context(), c, ref, wait, "", func() error { return nil })
}

// cancel races the job's own verdict, and replies with whichever was committed.
func (g *Gateway) cancel(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	return g.await(c.Context(), c, ref, wait, "", func() error {
		return g.Queue.Decline(c.Context(), job.Origin{Ref: ref}, job.StagePublisher,
			job.Declinef(job.Cancelled, job.CodeCancelled, "the submitter cancelled the job"))
	})
}

func (g *Gateway) submit(c call) (err error) {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	ctx, span := telemetry.Start(c.Context(), "submit", ref)
	defer func() { span.End(err) }()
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
	return g.await(ctx, c, ref, wait, job.DigestOf(body), func() error {
		if malformed == nil {
			if err := g.requireInputs(ctx, ref.Tenant, proposal.Inputs); err != nil {
				return err
			}
		}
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
