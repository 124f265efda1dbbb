package admitter

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
)

func TestALeasedJobKeepsItsDeadlineWithNoWorker(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	objects, err := store.OpenDirectory(t.TempDir())
	must(err)
	q, err := queue.Embed(ctx, t.TempDir(), objects)
	must(err)
	defer q.Close()
	l, err := ledger.Embed(ctx, ledger.Config{Term: time.Second})
	must(err)
	defer l.Close()
	for _, origin := range []job.Origin{
		{Ref: job.Ref{Tenant: "a", ID: "recent"}, SubmittedAt: time.Now()},
		{Ref: job.Ref{Tenant: "a", ID: "overdue"}, SubmittedAt: time.Now().Add(-2 * time.Hour)},
	} {
		must(q.Dispatch(ctx, &job.Order{Version: job.Version, Job: origin, Lease: &job.Lease{}}))
	}

	ended := make(chan error)
	go func() { ended <- (&Service{Queue: q, Ledger: l, Store: objects, QueueTimeout: time.Hour}).Serve(ctx) }()
	var first *job.Staged
	err = q.ConsumeStaged(ctx, 1, func(_ context.Context, staged *job.Staged) error {
		first = staged
		cancel()
		return nil
	})
	must(errors.Join(err, <-ended))
	if first == nil || first.Job.ID != "overdue" || first.Declined.Diagnostics[0].Code != job.CodeTimeout {
		t.Fatalf("got %+v", first)
	}
}
