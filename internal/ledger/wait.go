package ledger

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
)

// changes passes the scripts' wake-ups to this process's waiters.
type changes struct {
	listen sync.Once
	mu     sync.Mutex
	next   chan struct{}
}

// nextChange returns a channel that closes when room may have appeared.
func (l *Ledger) nextChange(ctx context.Context) <-chan struct{} {
	c := &l.changes
	c.listen.Do(func() {
		c.next = make(chan struct{})
		l.server.listen(context.WithoutCancel(ctx), l.keys[0], func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			close(c.next)
			c.next = make(chan struct{})
		})
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.next
}

// Acquire waits in line until the demand is granted or ctx ends, through an outage of the ledger too.
func (l *Ledger) Acquire(ctx context.Context, d Demand) (job.Lease, error) {
	// Expiry wakes nobody, and the place in line must be renewed.
	tick := time.NewTicker(l.config.Term / 10)
	defer tick.Stop()
	for ctx.Err() == nil {
		changed := l.nextChange(ctx)
		// A grant whose reply was cut off would idle its bytes for a term.
		lease, err := l.TryAcquire(context.WithoutCancel(ctx), d)
		if errors.Is(err, errUnavailable) {
			slog.WarnContext(ctx, "cannot ask for a lease", "job", d.Job, "error", err)
		} else if !errors.Is(err, ErrWait) {
			return lease, err
		}
		select {
		case <-changed:
		case <-tick.C:
		case <-ctx.Done():
		}
	}
	_ = l.do(context.WithoutCancel(ctx), "withdraw", request{Lease: job.Lease{ID: d.ID}}) // else the place expires
	return job.Lease{}, context.Cause(ctx)
}

// Hold renews a lease that was claimed at the given time, until stop is called.
// The context it returns ends with ErrLost before the lease can lapse, whether
// the ledger says so or cannot be reached. At the start and at each renewal,
// extended hears of a time between that end and the lapse.
func (l *Ledger) Hold(ctx context.Context, lease job.Lease, claimed time.Time, extended func(until time.Time)) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	step := l.config.Term / 5
	safe := l.config.Term - step
	lapse := time.AfterFunc(time.Until(claimed.Add(safe)), func() { cancel(ErrLost) })
	extended(claimed.Add(safe + step/2))
	go func() {
		defer lapse.Stop()
		tick := time.NewTicker(step)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
			sent := time.Now()
			if err := l.Renew(ctx, lease); err == nil {
				lapse.Reset(time.Until(sent.Add(safe)))
				extended(sent.Add(safe + step/2))
			} else if errors.Is(err, ErrLost) {
				cancel(ErrLost)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
