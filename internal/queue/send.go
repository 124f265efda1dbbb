package queue

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// ErrFull means that too many jobs are waiting, and this one was not accepted.
var ErrFull = errors.New("the queue is full")

// headerRoom is the part of the server's payload limit left for headers.
const headerRoom = 4 << 10

// Propose submits the JSON of a job.Proposal. Once it returns nil the job gets a verdict.
func (q *Queue) Propose(ctx context.Context, ref job.Ref, proposal []byte) error {
	digest := job.DigestOf(proposal)
	err := q.send(ctx, proposals, job.Origin{Ref: ref, ProposalDigest: digest}, digest, proposal)
	const storeFailed = 10077 // its description is the only thing that tells a limit from a fault
	var refusal *jetstream.APIError
	if errors.As(err, &refusal) && refusal.ErrorCode == storeFailed && strings.Contains(refusal.Description, "exceeded") {
		return fmt.Errorf("%w: %s", ErrFull, refusal.Description)
	}
	return err
}

// Dispatch hands a leased order to the workers.
func (q *Queue) Dispatch(ctx context.Context, order *job.Order) error {
	return q.sendJSON(ctx, admitted, order.Job, leaseKey(order.Lease), order)
}

// Return sends an order whose lease has ended back to admission, as its next attempt.
func (q *Queue) Return(ctx context.Context, order job.Order) error {
	once := leaseKey(order.Lease)
	order.Attempt, order.Lease = order.Attempt+1, nil
	return q.sendJSON(ctx, returned, order.Job, once, &order)
}

// Stage hands an execution or a decline to the publishers.
func (q *Queue) Stage(ctx context.Context, s job.Staged) error {
	s.Version = job.Version
	return q.sendJSON(ctx, staged, s.Job, "", &s) // a repeat only finds the manifest there
}

// leaseKey differs between two grants to the same attempt, so the second is not dropped as
// a duplicate. The id names the attempt: a ledger that went back to older data repeats fences.
func leaseKey(lease *job.Lease) string {
	return fmt.Sprint(lease.ID, "/", lease.Epoch, "/", lease.Fence)
}

func (q *Queue) sendJSON(ctx context.Context, l lane, origin job.Origin, once string, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	send := func(ctx context.Context) error { return q.send(ctx, l, origin, once, body) }
	if origin.Validate() == nil && q.handOver(ctx, l, origin, body, send) {
		return nil
	}
	return send(ctx)
}

// send publishes body. The server drops a second message of the job with the same once.
func (q *Queue) send(ctx context.Context, l lane, origin job.Origin, once string, body []byte) error {
	ref := origin.Ref
	if err := ref.Validate(); err != nil {
		return err
	}
	message := &nats.Msg{Subject: l.subject(ref.Tenant), Header: nats.Header{HeaderJob: {ref.ID}}, Data: body}
	if !origin.SubmittedAt.IsZero() {
		message.Header.Set(headerSubmitted, origin.SubmittedAt.Format(time.RFC3339Nano))
	}
	if origin.ProposalDigest != "" {
		message.Header.Set(headerProposal, origin.ProposalDigest)
	}
	if once != "" {
		message.Header.Set(jetstream.MsgIDHeader, ref.String()+"/"+once)
	}
	if !q.fits(body) {
		digest := job.DigestOf(body)
		if err := store.Ensure(ctx, q.store, store.MessageKey(ref, digest), digest, bytes.NewReader(body)); err != nil {
			return err
		}
		message.Header.Set(headerBody, digest)
		message.Data = nil
	}
	return q.publish(ctx, message)
}

func (q *Queue) fits(body []byte) bool { return int64(len(body)) <= q.conn.MaxPayload()-headerRoom }

func (q *Queue) publish(ctx context.Context, message *nats.Msg) error {
	telemetry.Inject(ctx, message.Header)
	ctx, cancel := context.WithTimeout(ctx, 2*ackWait)
	defer cancel()
	if _, err := q.jetstream.PublishMsg(ctx, message); err != nil {
		return fmt.Errorf("publishing to %s: %w", message.Subject, err)
	}
	return nil
}
