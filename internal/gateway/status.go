package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
)

// The last quarter of an hour, second by second.
const (
	sampleEvery = time.Second
	maxSamples  = 900
)

type samples struct {
	mu     sync.Mutex
	recent []job.Sample
}

func (s *samples) add(pool *ledger.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sample := job.Sample{At: time.Now().UTC().Truncate(time.Millisecond), Budget: pool.Budget, Leased: pool.Leased}
	s.recent = append(s.recent[max(0, len(s.recent)+1-maxSamples):], sample)
}

func (s *samples) all() []job.Sample {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]job.Sample{}, s.recent...)
}

func (g *Gateway) sample(ctx context.Context) {
	for tick := time.Tick(sampleEvery); ; {
		if pool, err := g.Ledger.Status(ctx); err == nil { // an outage shows as a gap
			g.samples.add(pool)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// Status returns what a caller may see of the fleet.
func (g *Gateway) Status(ctx context.Context, caller Caller) (*job.Status, error) {
	pool, err := g.Ledger.Status(ctx)
	if err != nil {
		return nil, err
	}
	depths, err := g.Queue.Depths(ctx)
	if err != nil {
		return nil, err
	}
	status := &job.Status{Tenant: caller.Tenant, Leases: []job.HeldLease{}}
	for _, lease := range pool.Leases {
		held := job.HeldLease{Job: lease.Job, State: lease.State, Bytes: lease.Bytes}
		if caller.Operator {
			held.Worker = lease.Worker
		} else if lease.Job.Tenant != caller.Tenant {
			continue
		}
		status.Leases = append(status.Leases, held)
	}
	for _, depth := range depths {
		backlog := job.Backlog{Queue: depth.Stream, Jobs: depth.Tenants[caller.Tenant]}
		if caller.Operator {
			backlog.Jobs, backlog.Tenants = depth.Jobs, depth.Tenants
		}
		status.Queues = append(status.Queues, backlog)
	}
	if caller.Operator {
		status.Pool = g.describe(pool)
	}
	return status, nil
}

func (g *Gateway) describe(pool *ledger.Status) *job.Pool {
	described := &job.Pool{Budget: pool.Budget, Leased: pool.Leased, Workers: []job.Worker{}, Line: []job.Ref{}, Samples: g.samples.all()}
	for _, w := range pool.Workers {
		described.Workers = append(described.Workers, job.Worker{Name: w.Name, Slots: w.Slots, Busy: w.Busy, Memory: w.Memory, Leased: w.Leased})
	}
	for _, waiter := range pool.Line {
		described.Line = append(described.Line, waiter.Job)
	}
	return described
}

func (g *Gateway) serveStatus(c call) error { return c.reply(g.Status(c.Context(), c.Caller)) }
