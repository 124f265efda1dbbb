package queue

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
)

// admitAll dispatches each proposal once q has a consumer to hand it to.
func admitAll(t *testing.T, q *Queue, work Handler[job.Order]) {
	background(t, func(ctx context.Context) error { return q.ConsumeAdmitted(ctx, 1, work) })
	until(t, func() bool {
		lp := q.relay.taker(admitted)
		if lp != nil {
			lp.handlers.Done()
		}
		return lp != nil
	})
	background(t, func(ctx context.Context) error {
		return q.ConsumeProposals(ctx, func(ctx context.Context, s *Submission) error {
			return q.Dispatch(ctx, &job.Order{Version: job.Version, Job: s.Job, Lease: &job.Lease{}})
		})
	})
	must(t, q.Propose(t.Context(), job.Ref{Tenant: "a", ID: "one"}, []byte("{}")))
}

func until(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}

func stored(t *testing.T, q *Queue, l lane) (now, ever uint64) {
	stream, err := q.jetstream.Stream(t.Context(), l.stream())
	must(t, err)
	return stream.CachedInfo().State.Msgs, stream.CachedInfo().State.LastSeq
}

func TestAProposalStaysStoredUntilWhatWasHandedOverIsDone(t *testing.T) {
	q := embed(t, t.TempDir())
	running, finish := make(chan struct{}), make(chan struct{})
	admitAll(t, q, func(context.Context, *job.Order) error {
		close(running)
		<-finish
		return nil
	})
	receive(t, running)
	until(t, func() bool {
		depths, err := q.Depths(t.Context())
		must(t, err)
		return depths[0].Jobs == 0 && depths[2].Jobs == 1 && maps.Equal(depths[2].Tenants, map[string]int{"a": 1})
	})
	kept, _ := stored(t, q, proposals)
	_, again := stored(t, q, admitted)
	close(finish)
	if kept != 1 || again != 0 {
		t.Fatalf("the running job has %d stored proposals and %d stored orders", kept, again)
	}
	until(t, func() bool { kept, _ = stored(t, q, proposals); return kept == 0 })
}

func TestAHandedOverMessageIsStoredIfItsHandlerFails(t *testing.T) {
	q := embed(t, t.TempDir())
	var tries atomic.Int64
	attempts := make(chan int, 1)
	admitAll(t, q, func(_ context.Context, order *job.Order) error {
		if order.Attempt++; tries.Add(1) == 1 {
			return errors.New("the store is away")
		}
		attempts <- order.Attempt
		return nil
	})
	if attempt := receive(t, attempts); attempt != 1 {
		t.Fatal("the second delivery had the first handler's changes")
	}
	if _, ever := stored(t, q, admitted); ever != 1 {
		t.Fatalf("%d orders were stored", ever)
	}
}
