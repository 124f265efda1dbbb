package gateway

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/history"
	"github.com/skilleffect/skilleffect/internal/job"
)

const (
	defaultPage = 50
	maxWords    = 32
)

func (g *Gateway) serveCheck(c call) error {
	body, release, err := g.readMessage(c)
	if err != nil {
		return err
	}
	defer release()
	proposal, err := job.DecodeProposal(body)
	if err != nil {
		return c.reply(declined(err))
	}
	return c.reply(g.Check(c.Context(), c.Tenant, proposal))
}

func (g *Gateway) serveSubmit(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	body, release, err := g.readMessage(c)
	if err != nil {
		return err
	}
	defer release()
	origin := job.Origin{Ref: ref}
	verdict, err := g.submit(c.Context(), &origin, body, wait, g.Complete, release)
	return c.answer(origin, verdict, err)
}

func (g *Gateway) serveWait(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	verdict, err := g.Wait(c.Context(), ref, wait)
	return c.answer(job.Origin{Ref: ref}, verdict, err)
}

func (g *Gateway) serveCancel(c call) error {
	ref, wait, err := c.target()
	if err != nil {
		return err
	}
	verdict, err := g.Cancel(c.Context(), ref, wait)
	return c.answer(job.Origin{Ref: ref}, verdict, err)
}

// serveResubmit sends the very bytes again, so the new job has the old one's inputs, whatever the server holds now.
func (g *Gateway) serveResubmit(c call) error {
	old, wait, err := c.target()
	if err != nil {
		return err
	}
	release, err := g.hold(c, job.MaxProposalBytes)
	if err != nil {
		return err
	}
	defer release()
	body, err := g.history().Proposal(c.Context(), old)
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(job.ReasonNotFound, "the history has no proposal of a job %s", old.ID)
	} else if err != nil {
		return err
	}
	if len(body) <= smallBody {
		release()
	}
	origin := job.Origin{Ref: job.Ref{Tenant: c.Tenant, ID: cmp.Or(c.query("as"), job.NewID())}}
	verdict, err := g.submit(c.Context(), &origin, body, wait, nil, release)
	return c.answer(origin, verdict, err)
}

func (g *Gateway) serveDetail(c call) error {
	ref, _, err := c.target()
	if err != nil {
		return err
	}
	release, err := g.hold(c, job.MaxProposalBytes)
	if err != nil {
		return err
	}
	defer release()
	detail, err := g.history().Show(c.Context(), ref)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoJob(ref)
	}
	return c.reply(detail, err)
}

func (g *Gateway) serveList(c call) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	if len(filter.Words) > 0 { // a search reads proposals, one at a time
		release, err := g.hold(c, job.MaxProposalBytes)
		if err != nil {
			return err
		}
		defer release()
	}
	page, err := g.history().List(c.Context(), c.Tenant, filter)
	if errors.Is(err, history.ErrCursor) {
		return invalid(err)
	}
	return c.reply(page, err)
}

func (c call) filter() (history.Filter, error) {
	states := []string{
		string(job.Published), string(job.Raised), string(job.Abstained), string(job.Rejected), string(job.Failed), string(job.Cancelled),
		string(job.Queued), string(job.Waiting), string(job.Leased), string(job.Running), string(job.Publishing), string(job.Decided),
		history.Unfinished,
	}
	limit, err := strconv.Atoi(cmp.Or(c.query("limit"), strconv.Itoa(defaultPage)))
	filter := history.Filter{Words: strings.Fields(c.query("q")), State: c.query("state"), Limit: limit, Before: c.query("before")}
	switch {
	case err != nil || limit < 1 || limit > history.MaxScan:
		return filter, refuse(job.ReasonInvalid, "limit must be from 1 to %d", history.MaxScan)
	case filter.State != "" && !slices.Contains(states, filter.State):
		return filter, refuse(job.ReasonInvalid, "state must be one of %s", strings.Join(states, ", "))
	case len(filter.Words) > maxWords:
		return filter, refuse(job.ReasonInvalid, "a search may have up to %d words", maxWords)
	}
	return filter, nil
}

func (g *Gateway) serveAbstentions(c call) error {
	return c.reply(g.history().Abstentions(c.Context(), c.Tenant))
}
