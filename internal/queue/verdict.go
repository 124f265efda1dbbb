package queue

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// ErrDecided ends the work on a job that has its verdict, as a cancelled one does.
var ErrDecided = errors.New("the job already has its verdict")

// maxLookups keeps a backlog of thousands from opening as many connections to a slow store.
const maxLookups = 64

// Decline asks the publishers to end a job without a result.
func (q *Queue) Decline(ctx context.Context, origin job.Origin, by job.Stage, decline *job.Decline) error {
	report := job.NewReport(decline.Outcome, by, nil, decline.Diagnostics)
	return q.Stage(ctx, job.Staged{Job: origin, Declined: &report})
}

// Abandon is Decline for a job that was checked, whose report keeps its plan and attempts.
func (q *Queue) Abandon(ctx context.Context, order *job.Order, by job.Stage, decline *job.Decline) error {
	report := job.NewReport(decline.Outcome, by, &order.Record, decline.Diagnostics)
	report.Attempts = order.Misses
	return q.Stage(ctx, job.Staged{Job: order.Job, Declined: &report})
}

// AnnounceStored publishes a job's verdict as the store has it.
func (q *Queue) AnnounceStored(ctx context.Context, ref job.Ref) error {
	verdict, err := store.ReadVerdict(ctx, q.store, ref)
	if err != nil {
		return err
	}
	return q.Announce(ctx, verdict)
}

// Announce publishes a verdict that is committed. One that is too large for a
// message is announced by an empty message.
func (q *Queue) Announce(ctx context.Context, verdict *job.Verdict) error {
	body, err := json.Marshal(verdict)
	if err != nil {
		return err
	}
	if !q.fits(body) {
		body = nil
	}
	ref := verdict.Job.Ref
	if q.Embedded() {
		return q.conn.Publish(verdictSubject(ref), body)
	}
	return q.publish(ctx, &nats.Msg{Subject: verdictSubject(ref), Header: nats.Header{HeaderJob: {ref.ID}}, Data: body})
}

// UntilDecided returns a context that ends with ErrDecided when the job's
// verdict is announced. If the job has its verdict already, that is the error.
func (q *Queue) UntilDecided(ctx context.Context, ref job.Ref) (_ context.Context, stop func(), err error) {
	watched, cancel := context.WithCancelCause(ctx)
	subscription, err := q.conn.Subscribe(verdictSubject(ref), func(*nats.Msg) { cancel(ErrDecided) })
	stop = func() {
		_ = subscription.Unsubscribe()
		cancel(nil)
	}
	var decided bool
	if err == nil {
		q.lookups <- struct{}{}
		decided, err = store.Decided(ctx, q.store, ref)
		<-q.lookups
	}
	if decided {
		err = ErrDecided
	}
	if err != nil {
		stop()
		return nil, nil, err
	}
	return watched, stop, nil
}

// Await returns a job's verdict as soon as there is one. If first is not nil,
// it is called once announcements can no longer be missed.
func (q *Queue) Await(ctx context.Context, ref job.Ref, first func() error) (*job.Verdict, error) {
	if err := ref.Validate(); err != nil {
		return nil, err
	}
	announcements := make(chan *nats.Msg, 4)
	subscription, err := q.conn.ChanSubscribe(verdictSubject(ref), announcements)
	if err != nil {
		return nil, err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for pause := 2 * time.Second; ; pause = min(4*pause, 30*time.Second) {
		reconnections := q.conn.Stats().Reconnects
		verdict, err := store.ReadVerdict(context.WithoutCancel(ctx), q.store, ref)
		if !errors.Is(err, fs.ErrNotExist) {
			return verdict, err
		}
		if first != nil {
			if err, first = first(), nil; err != nil {
				return nil, err
			}
		}
		news, err := q.awaitNews(ctx, announcements, reconnections, pause)
		if err != nil {
			return nil, err
		}
		if json.Unmarshal(news, &verdict) == nil && verdict != nil && verdict.Version == job.Version && verdict.Job.Ref == ref {
			return verdict, nil
		}
	}
}

// awaitNews returns an announcement, or nil when the store is worth another look. One
// can be lost, above all in a reconnection, but thousands of waiters must not poll the store.
func (q *Queue) awaitNews(ctx context.Context, announcements <-chan *nats.Msg, reconnections uint64, pause time.Duration) ([]byte, error) {
	for start := time.Now(); ; {
		select {
		case announcement := <-announcements:
			return announcement.Data, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(2 * time.Second):
			if time.Since(start) >= pause || !q.conn.IsConnected() || q.conn.Stats().Reconnects != reconnections {
				return nil, nil
			}
		}
	}
}

// AwaitPublished returns when no staged job is left, or ctx ends.
func (q *Queue) AwaitPublished(ctx context.Context) {
	for ctx.Err() == nil {
		stream, err := q.jetstream.Stream(ctx, staged.stream())
		if err != nil || stream.CachedInfo().State.Msgs == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
