package queue

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/history"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// Unfinished reads every message, and returns when each job in the queue was submitted.
func (q *Queue) Unfinished(ctx context.Context) (map[job.Ref]time.Time, error) {
	jobs := map[job.Ref]time.Time{}
	return jobs, q.walk(ctx, func(l lane, ref job.Ref, message *jetstream.RawStreamMsg) {
		submitted, err := time.Parse(time.RFC3339Nano, message.Header.Get(headerSubmitted))
		if err != nil || l == proposals { // a client's header could hold up retention for everyone
			submitted = message.Time
		}
		if earlier, seen := jobs[ref]; !seen || submitted.Before(earlier) {
			jobs[ref] = submitted
		}
	})
}

// MarkUnfinished marks each job in the queue as pending, unless it has a mark.
func (q *Queue) MarkUnfinished(ctx context.Context) error {
	var marks errgroup.Group
	marks.SetLimit(maxLookups)
	err := q.walk(ctx, func(_ lane, ref job.Ref, message *jetstream.RawStreamMsg) {
		proposal := message.Header.Get(headerProposal)
		if proposal == "" { // a cancellation
			return
		}
		marks.Go(func() error {
			if _, err := store.Pending(ctx, q.store, ref); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return store.MarkPending(ctx, q.store, ref, proposal)
		})
	})
	return errors.Join(err, marks.Wait())
}

// walk visits a message of every job in the queue, or several.
func (q *Queue) walk(ctx context.Context, visit func(lane, job.Ref, *jetstream.RawStreamMsg)) error {
	// A job is in its next lane before it leaves the last, so this order finds one that moves meanwhile.
	for _, l := range []lane{proposals, returned, admitted, returned, admitted, staged} {
		stream, err := q.jetstream.Stream(ctx, l.stream())
		if err != nil {
			return fmt.Errorf("the stream %s: %w", l.stream(), err)
		}
		for next, last := uint64(1), stream.CachedInfo().State.LastSeq; next <= last; {
			message, err := stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject(l.subject("*")))
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				break
			} else if err != nil {
				return fmt.Errorf("reading %s: %w", l.stream(), err)
			}
			next = message.Sequence + 1
			visit(l, job.Ref{Tenant: strings.TrimPrefix(message.Subject, l.subject("")), ID: message.Header.Get(HeaderJob)}, message)
		}
	}
	return nil
}

// RetryAfter estimates when a full queue has room for a tenant again. A backlog
// takes about as long to clear as its oldest job has waited, and a hundredth of it is room enough.
func (q *Queue) RetryAfter(ctx context.Context, tenant string) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var waited time.Duration
	if stream, err := q.jetstream.Stream(ctx, proposals.stream()); err == nil {
		waited = time.Since(stream.CachedInfo().State.FirstTime)
		if oldest, err := stream.GetMsg(ctx, 1, jetstream.WithGetMsgSubject(proposals.subject(tenant))); err == nil {
			waited = time.Since(oldest.Time)
		}
	}
	return min(max(waited/100, time.Second), time.Minute).Round(time.Second)
}

// KeepResults has the history and the announced verdicts last no longer than the manifests. Zero is for ever.
func (q *Queue) KeepResults(ctx context.Context, retention time.Duration) error {
	announced := maxVerdictAge
	if retention > 0 {
		announced = min(announced, retention)
	}
	setAge := func(age time.Duration) func(*jetstream.StreamConfig) bool {
		return func(config *jetstream.StreamConfig) (changed bool) {
			changed, config.MaxAge = config.MaxAge != age, age
			return changed
		}
	}
	err := q.amend(ctx, history.Stream, setAge(retention))
	if q.Embedded() {
		return err
	}
	return errors.Join(err, q.amend(ctx, verdicts.stream(), setAge(announced)))
}

// amend updates a stream if edit changes its settings.
func (q *Queue) amend(ctx context.Context, name string, edit func(*jetstream.StreamConfig) (changed bool)) error {
	stream, err := q.jetstream.Stream(ctx, name)
	if err == nil {
		if config := stream.CachedInfo().Config; edit(&config) {
			_, err = q.jetstream.UpdateStream(ctx, config)
		}
	}
	if err != nil {
		return fmt.Errorf("the stream %s: %w", name, err)
	}
	return nil
}
