package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// longPoll is short enough for the idle limits of common proxies.
	longPoll = 25 * time.Second
	// outage is how long Run keeps trying a server that it has reached before.
	outage          = time.Minute
	parallelUploads = 4
)

// An Opener returns the bytes of one of a proposal's files. It may be called concurrently.
type Opener func(Input) (io.ReadCloser, error)

// Run submits a proposal, uploads the files that the server lacks, and waits
// for the verdict, through a restart of the server too. When the server has the
// files and the job is short, that is one request. If ctx ends, the job is cancelled.
func (c *Client) Run(ctx context.Context, proposal Proposal, open Opener) (*Verdict, error) {
	id := NewID()
	verdict, err := c.run(ctx, id, proposal, open)
	if err != nil && ctx.Err() != nil {
		farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_, _ = c.Cancel(farewell, id, 0) // if this fails the job merely runs to its end
		return nil, context.Cause(ctx)
	}
	return verdict, err
}

func (c *Client) run(ctx context.Context, id string, proposal Proposal, open Opener) (verdict *Verdict, err error) {
	var accepted, uploaded bool
	var failingSince time.Time
	for first := true; ; first = false {
		if accepted {
			verdict, err = c.Wait(ctx, id, longPoll)
			if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusNotFound {
				accepted, uploaded = false, false // the server came back without its data
				continue
			}
		} else {
			verdict, err = c.Submit(ctx, id, proposal, longPoll)
			accepted = err == nil
		}
		if refusal := (*Error)(nil); errors.As(err, &refusal) && len(refusal.Missing) > 0 && !uploaded && open != nil {
			err = c.uploadAll(ctx, proposal.Inputs, refusal.Missing, open)
			uploaded = err == nil
		}
		if verdict != nil {
			return verdict, nil
		} else if err == nil {
			failingSince = time.Time{}
			continue
		}
		if failingSince.IsZero() {
			failingSince = time.Now()
		}
		if !passing(err, first) || time.Since(failingSince) > outage {
			return nil, err
		}
		pause := 250 * time.Millisecond
		if refusal, ok := errors.AsType[*Error](err); ok {
			pause = max(pause, min(refusal.RetryAfter, outage))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// passing reports whether trying again may help. A server that cannot be
// reached at the first try is more likely absent than restarting.
func passing(err error, first bool) bool {
	if refusal := (*Error)(nil); errors.As(err, &refusal) {
		return refusal.Reason == ReasonRate || refusal.Reason == ReasonBusy ||
			refusal.Status >= http.StatusBadGateway && refusal.Status <= http.StatusGatewayTimeout
	}
	if network := (*net.OpError)(nil); errors.As(err, &network) {
		return !first || network.Op != "dial"
	}
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*url.Error)) && (errors.Is(err, io.EOF) || !first)
}

func (c *Client) uploadAll(ctx context.Context, inputs []Input, missing []string, open Opener) error {
	wanted := map[string]bool{}
	for _, identity := range missing {
		wanted[identity] = true
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for _, input := range inputs {
		if input.Kind != File || !wanted[input.Identity] {
			continue
		}
		delete(wanted, input.Identity)
		group.Go(func() error {
			content, err := open(input)
			if err != nil {
				return err
			}
			defer content.Close()
			if err := c.Upload(ctx, input, content); err != nil {
				return fmt.Errorf("uploading %s: %w", input.Path, err)
			}
			return nil
		})
	}
	return group.Wait()
}
