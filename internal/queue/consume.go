package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// maxBodyBytes limits one stored body, and the sum of those in handlers' hands.
const maxBodyBytes = 8 * job.MaxProposalBytes

// ErrLater has a message delivered again soon, to any consumer, with nothing logged.
var ErrLater = errors.New("not now")

// A Handler does one stage's work on a message. An error has the message
// delivered again, except that a *job.Decline becomes the job's verdict. Its
// context outlives the consumer's, so that work in hand can finish.
type Handler[T any] func(context.Context, *T) error

// Submission is a proposal as it arrived.
type Submission struct {
	Job  job.Origin
	Body []byte
}

// ConsumeProposals handles new jobs, any number at once, until ctx ends and the handlers return.
func (q *Queue) ConsumeProposals(ctx context.Context, handle Handler[Submission]) error {
	return q.consume(ctx, proposals, maxWaiting, func(ctx context.Context, origin *job.Origin, body []byte) error {
		origin.ProposalDigest = job.DigestOf(body)
		return handle(ctx, &Submission{*origin, body})
	})
}

// ConsumeReturned is ConsumeProposals for the orders that need another lease.
func (q *Queue) ConsumeReturned(ctx context.Context, handle Handler[job.Order]) error {
	return q.consume(ctx, returned, maxWaiting, decoded(handle, headOfOrder))
}

// ConsumeAdmitted handles leased orders, taking one for each free slot.
func (q *Queue) ConsumeAdmitted(ctx context.Context, slots int, handle Handler[job.Order]) error {
	return q.consume(ctx, admitted, slots, decoded(handle, headOfOrder))
}

// ConsumeStaged handles the jobs that await their verdict, taking one for each free slot.
func (q *Queue) ConsumeStaged(ctx context.Context, slots int, handle Handler[job.Staged]) error {
	return q.consume(ctx, staged, slots, decoded(handle, headOfStaged))
}

// rawHandler completes origin as it learns more of the job.
type rawHandler func(ctx context.Context, origin *job.Origin, body []byte) error

func headOfOrder(o *job.Order) (int, job.Origin)   { return o.Version, o.Job }
func headOfStaged(s *job.Staged) (int, job.Origin) { return s.Version, s.Job }

func decoded[T any](handle Handler[T], head func(*T) (version int, _ job.Origin)) rawHandler {
	return func(ctx context.Context, origin *job.Origin, body []byte) error {
		message := new(T)
		err := json.Unmarshal(body, message)
		version, named := head(message) // they come first, so a later field of another type leaves them
		if version > job.Version {      // during an upgrade, a newer process will take it
			return fmt.Errorf("the message has version %d, and this build knows %d", version, job.Version)
		}
		if named.Ref == origin.Ref {
			*origin = named
		} else if err == nil {
			err = errors.New("its subject and body name different jobs")
		}
		if err != nil {
			return job.Declinef(job.Failed, job.CodeInternal, "a message between the stages is damaged: %v", err)
		}
		return handle(ctx, message)
	}
}

// A loop is one lane's consumer in this process.
type loop struct {
	*Queue
	lane   lane
	handle rawHandler
	held   *semaphore.Weighted // the bytes of stored bodies in its handlers' hands
	// handed has an element for each message from the relay that is being handled. A
	// pull keeps one of the other slots while it waits.
	handed   chan struct{}
	handlers sync.WaitGroup
}

func (q *Queue) consume(ctx context.Context, l lane, slots int, handle rawHandler) error {
	consumer, err := q.consumer(ctx, l)
	for ; err != nil; consumer, err = q.consumer(ctx, l) {
		if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.Code == 400 { // an election would be 503
			return fmt.Errorf("consuming %s: %w", l.stream(), err)
		}
		if !q.mend(ctx, l, err) {
			return nil
		}
	}
	lp := &loop{Queue: q, lane: l, handle: handle, held: semaphore.NewWeighted(maxBodyBytes), handed: make(chan struct{}, slots)}
	defer lp.handlers.Wait()
	if q.Embedded() {
		defer q.relay.join(lp)()
	}
	busy := make(chan struct{}, slots)
	for ctx.Err() == nil {
		select {
		case busy <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		message := q.pull(ctx, l, consumer)
		if message == nil {
			<-busy
			continue
		}
		lp.handlers.Go(func() { lp.settle(context.WithoutCancel(ctx), message, func() { <-busy }) })
	}
	return nil
}

// pull takes one message, since a prefetched one would time out while it waits for a slot.
func (q *Queue) pull(ctx context.Context, l lane, consumer jetstream.Consumer) jetstream.Msg {
	request, cancel := context.WithTimeout(ctx, ackWait) // a request does not survive its server
	defer cancel()
	message, err := consumer.Next(jetstream.FetchContext(request))
	if err == nil || request.Err() != nil || errors.Is(err, nats.ErrTimeout) {
		return message
	}
	if q.mend(ctx, l, err) {
		_, _ = q.consumer(ctx, l) // the next pull will show whether it worked
	}
	return nil
}

// mend pauses after a failure, and makes the streams again in case the server
// came back empty. It reports whether ctx is still live.
func (q *Queue) mend(ctx context.Context, l lane, cause error) bool {
	if ctx.Err() != nil {
		return false
	}
	slog.WarnContext(ctx, "cannot take messages", "stream", l.stream(), "error", cause)
	select {
	case <-time.After(time.Second):
		_ = q.ensureStreams(ctx)
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// settle handles a message, keeping it from other consumers meanwhile, and calls
// handled when its slot is free. A lost acknowledgement only repeats the work, so those errors are ignored.
func (lp *loop) settle(ctx context.Context, message jetstream.Msg, handled func()) {
	delivery, err := message.Metadata()
	if err != nil {
		handled()
		return
	}
	defer keep(message)()
	origin, unnamed := identify(message, delivery)
	cover := new(errgroup.Group)
	ctx = context.WithValue(telemetry.Extract(ctx, message.Headers()), coverKey{}, cover)
	err = lp.process(ctx, &origin, func(ctx context.Context) error {
		if unnamed != nil {
			return unnamed
		}
		return lp.open(ctx, message, &origin)
	})
	handled()
	delay := 50 * time.Millisecond
	switch err = errors.Join(err, lp.awaitHanded(cover, origin.Tenant)); {
	case err == nil:
		_ = message.Ack()
	case errors.Is(err, ErrLater):
		_ = message.NakWithDelay(delay)
	default:
		_ = message.NakWithDelay(delay << min(delivery.NumDelivered, 6))
	}
}

// keep tells the server that a message is in hand, until stop is called.
func keep(message jetstream.Msg) (stop func()) {
	done := make(chan struct{})
	first := time.AfterFunc(ackWait/3, func() {
		for {
			_ = message.InProgress()
			select {
			case <-done:
				return
			case <-time.After(ackWait / 3):
			}
		}
	})
	return func() {
		first.Stop()
		close(done)
	}
}

// process does a stage's work on a job, and makes a decline its verdict.
func (lp *loop) process(ctx context.Context, origin *job.Origin, work func(context.Context) error) error {
	ctx, span := telemetry.Start(ctx, "process "+string(lp.lane), origin.Ref)
	err := surviving(ctx, origin.Ref, work)
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		err = lp.Decline(ctx, *origin, lp.lane.reader(), decline)
	}
	span.End(err)
	if err != nil && !errors.Is(err, ErrLater) {
		slog.WarnContext(ctx, "will try again", "job", origin.Ref, "stream", lp.lane.stream(), "error", err)
	}
	return err
}

// surviving turns a panic into a decline, or the job's next delivery would end the next process too.
func surviving(ctx context.Context, ref job.Ref, work func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "a stage panicked", "job", ref, "panic", cause, "stack", string(debug.Stack()))
			err = job.Declinef(job.Failed, job.CodeInternal, "a stage of the server failed on this job: %v", cause)
		}
	}()
	return work(ctx)
}

func (l lane) reader() job.Stage {
	switch l {
	case admitted:
		return job.StageWorker
	case staged:
		return job.StagePublisher
	default:
		return job.StageAdmitter
	}
}

// identify names a message's job. One that lacks a usable name is given
// another, the same on each delivery, to be rejected under.
func identify(message jetstream.Msg, delivery *jetstream.MsgMetadata) (job.Origin, error) {
	subject := message.Subject()
	origin := job.Origin{SubmittedAt: delivery.Timestamp.UTC()}
	origin.Tenant, origin.ID = subject[strings.LastIndexByte(subject, '.')+1:], message.Headers().Get(HeaderJob)
	err := origin.Validate()
	if err == nil {
		return origin, nil
	}
	origin.ID = fmt.Sprintf("unnamed-%d-%d", delivery.Sequence.Stream, delivery.Timestamp.UnixNano())
	if origin.Validate() != nil {
		origin.Tenant = "unnamed"
	}
	return origin, job.Declinef(job.Rejected, job.CodeMalformed, "%v", err).
		WithHint("publish to " + proposals.subject("TENANT") + " with the job id in the header " + HeaderJob)
}

// open finds a message's body and handles it.
func (lp *loop) open(ctx context.Context, message jetstream.Msg, origin *job.Origin) error {
	digest := message.Headers().Get(headerBody)
	if digest == "" {
		return lp.handle(ctx, origin, message.Data())
	}
	if err := job.ValidateDigest(digest); err != nil {
		return job.Declinef(job.Rejected, job.CodeMalformed, "the header %s: %v", headerBody, err)
	}
	key := store.MessageKey(origin.Ref, digest)
	info, err := lp.store.Stat(ctx, key)
	if errors.Is(err, fs.ErrNotExist) { // it goes when the job has its verdict, which then stands
		return job.Declinef(job.Failed, job.CodeInfrastructure, "the body of the job's message is not in the store")
	} else if err != nil {
		return err
	}
	if info.Size > maxBodyBytes {
		return job.Declinef(job.Rejected, job.CodeLimit, "the job's message has %d bytes, and the limit is %d", info.Size, maxBodyBytes)
	}
	if !lp.held.TryAcquire(info.Size) {
		return errors.New("too many large messages are in hand")
	}
	defer lp.held.Release(info.Size)
	body, err := store.ReadAll(ctx, lp.store, key, info.Size)
	if err != nil {
		return err
	}
	return lp.handle(ctx, origin, body)
}
