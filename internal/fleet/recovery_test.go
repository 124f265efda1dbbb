package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/nats-io/nats.go"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
)

// Each case plays a first worker that mishandles the job and leaves it to a real one.
func TestAnotherWorkerTakesOver(t *testing.T) {
	host := ledger.Host{Worker: "first", Slots: 1, Bytes: mem.GiB}
	die := func(ctx context.Context, l *ledger.Ledger, order *job.Order) error {
		digest, _ := order.Record.IR.Digest()
		return l.Claim(ctx, *order.Lease, host, digest, order.Record.Bound)
	}
	for name, c := range map[string]struct {
		mishandle func(context.Context, *ledger.Ledger, *job.Order) error
		outcome   job.Outcome
		text      string
	}{
		"it dies": {die, job.Published, "done\n"},
		"it is the third to die": {func(ctx context.Context, l *ledger.Ledger, order *job.Order) error {
			order.Losses = 2
			return die(ctx, l, order)
		}, job.Failed, "lost 3 times"},
		"the lease ends unclaimed": {func(ctx context.Context, l *ledger.Ledger, order *job.Order) error {
			order.Losses = 2 // waiting spends no attempt
			return l.Release(ctx, *order.Lease)
		}, job.Published, "done\n"},
		"the platform differs": {func(_ context.Context, _ *ledger.Ledger, order *job.Order) error {
			order.Record.Platform = "another"
			return nil
		}, job.Published, "done\n"},
		"the platform and the bound differ": {func(ctx context.Context, l *ledger.Ledger, order *job.Order) error {
			order.Record.Platform, order.Cap = "another", order.Record.Bound-1
			return nil
		}, job.Published, "done\n"},
		"the program is swapped": {func(_ context.Context, _ *ledger.Ledger, order *job.Order) error {
			order.Record.IR.Source = "print('other')"
			return nil
		}, job.Rejected, "record-mismatch"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, s := t.Context(), testSettings(t)
			s.NATS, s.Redis, s.Store = startNATS(t), "redis://"+miniredis.RunT(t).Addr(), t.TempDir()
			front := start(t, s, All&^Worker)
			objects, err := store.Open(ctx, s.Store)
			must(t, err)
			q, err := queue.Connect(ctx, s.NATS, objects)
			must(t, err)
			defer q.Close()
			lasting, err := ledger.Open(ctx, s.Redis, ledger.Config{Term: time.Hour})
			must(t, err)
			defer lasting.Close()
			brief, err := ledger.Open(ctx, s.Redis, ledger.Config{Term: time.Millisecond})
			must(t, err)
			defer brief.Close()

			must(t, lasting.Offer(ctx, host))
			front.submit("job", "print('done')")
			first, stop := context.WithTimeout(ctx, time.Minute)
			defer stop()
			var mishandled error
			must(t, q.ConsumeAdmitted(first, 1, func(ctx context.Context, order *job.Order) error {
				stop()
				mishandled = errors.Join(c.mishandle(ctx, brief, order), lasting.Offer(ctx, ledger.Host{Worker: host.Worker}), resend(s.NATS, order))
				return nil
			}))
			must(t, mishandled)
			start(t, s, Worker)
			want(t, front.verdict("job"), c.outcome, c.text)
		})
	}
}

// resend stands for a redelivery, which Dispatch would drop as a duplicate.
func resend(url string, order *job.Order) error {
	conn, err := nats.Connect(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	body, _ := json.Marshal(order)
	_, err = conn.RequestMsg(&nats.Msg{
		Subject: "skilleffect.admitted." + order.Job.Tenant, Header: nats.Header{queue.HeaderJob: {order.Job.ID}}, Data: body,
	}, time.Minute)
	return err
}
