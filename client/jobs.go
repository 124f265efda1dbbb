package client

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/job"
)

// fetch sends a request whose answer is JSON. The answer is nil if it is "not yet".
func fetch[T any](ctx context.Context, c *Client, method, path string, question any) (*T, error) {
	var answer *T
	if err := c.exchange(ctx, method, path, question, &answer); err != nil {
		return nil, err
	}
	return answer, nil
}

func (c *Client) verdict(ctx context.Context, method, id, action string, query url.Values, question any) (*Verdict, error) {
	if err := job.ValidateName("job id", id); err != nil {
		return nil, err
	}
	verdict, err := fetch[Verdict](ctx, c, method, "jobs/"+id+action+"?"+query.Encode(), question)
	if verdict != nil && verdict.Version != job.Version {
		return nil, fmt.Errorf("the server's verdict has version %d, and this client knows %d", verdict.Version, job.Version)
	}
	return verdict, err
}

func waiting(wait time.Duration) url.Values { return url.Values{"wait": {wait.String()}} }

// prepare gives a proposal its version, and refuses text in whose place JSON would carry other text.
func prepare(proposal *Proposal) error {
	proposal.Version = cmp.Or(proposal.Version, job.Version)
	texts := slices.Concat([]string{proposal.Name, proposal.Source}, proposal.Args, proposal.Cells)
	for _, input := range proposal.Inputs {
		texts = append(texts, input.Path)
	}
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%w: %.60q", ErrNotText, text)
		}
	}
	return nil
}

// Submit starts a job and waits up to wait for its verdict, which is nil if it
// has not come. Sending the same proposal under the same id again is harmless.
// If others may choose the same id, call it again in place of Wait, which cannot tell whose verdict it finds.
func (c *Client) Submit(ctx context.Context, id string, proposal Proposal, wait time.Duration) (*Verdict, error) {
	if err := prepare(&proposal); err != nil {
		return nil, err
	}
	return c.verdict(ctx, http.MethodPut, id, "", waiting(wait), proposal)
}

// Wait returns a job's verdict, or nil if there is none within wait. A job that
// the server does not know gives an *Error with status 404.
func (c *Client) Wait(ctx context.Context, id string, wait time.Duration) (*Verdict, error) {
	return c.verdict(ctx, http.MethodGet, id, "", waiting(wait), nil)
}

// Cancel ends a job that has no verdict yet, and then acts as Wait.
func (c *Client) Cancel(ctx context.Context, id string, wait time.Duration) (*Verdict, error) {
	return c.verdict(ctx, http.MethodPost, id, "/cancel", waiting(wait), nil)
}

// Resubmit is Submit of an earlier job's proposal, with the same inputs, under a new id.
func (c *Client) Resubmit(ctx context.Context, earlier, id string, wait time.Duration) (*Verdict, error) {
	query := waiting(wait)
	query.Set("as", id)
	return c.verdict(ctx, http.MethodPost, earlier, "/resubmit", query, nil)
}

// Show returns a job's proposal, plan, timeline and verdict, as far as it has them.
func (c *Client) Show(ctx context.Context, id string) (*Detail, error) {
	if err := job.ValidateName("job id", id); err != nil {
		return nil, err
	}
	return fetch[Detail](ctx, c, http.MethodGet, "jobs/"+id+"/detail", nil)
}

// Query chooses jobs to list. Its zero value is the latest 50.
type Query struct {
	// Search has words that must all occur in a job's id, name, source, input paths, relations or first diagnostic.
	Search string
	// State is an Outcome, a State or "unfinished".
	State string
	Limit int
	// Before is the Next of the previous page.
	Before string
}

// List returns one page of jobs, newest first. There are more until Next is empty.
func (c *Client) List(ctx context.Context, q Query) (*Page, error) {
	query := url.Values{}
	for name, value := range map[string]string{"q": q.Search, "state": q.State, "before": q.Before} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if q.Limit != 0 {
		query.Set("limit", strconv.Itoa(q.Limit))
	}
	return fetch[Page](ctx, c, http.MethodGet, "jobs?"+query.Encode(), nil)
}

// Abstentions ranks the reasons why the latest jobs abstained.
func (c *Client) Abstentions(ctx context.Context) (*Abstentions, error) {
	return fetch[Abstentions](ctx, c, http.MethodGet, "abstentions", nil)
}

// Status returns the leases and queues, and for an operator the budget and the workers.
func (c *Client) Status(ctx context.Context) (*Status, error) {
	return fetch[Status](ctx, c, http.MethodGet, "status", nil)
}
