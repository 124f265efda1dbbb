package queue

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/job"
)

// A relay passes jobs between the stages of an embedded queue without storing
// them again. The stored message that a job's work began with covers it: that
// is acknowledged only when all that it led to is done or stored, so after a
// crash the job starts again from there.
type relay struct {
	mu     sync.Mutex
	takers map[lane][]*loop
	// moved is what to add to the streams' counts to show where the jobs are.
	moved map[place]int
}

type place struct {
	lane   lane
	tenant string
}

// coverKey finds the *errgroup.Group of the work that a stored message covers.
type coverKey struct{}

// join has a consumer take what is handed over, until leave is called.
func (r *relay) join(lp *loop) (leave func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.takers[lp.lane] = append(r.takers[lp.lane], lp)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.takers[lp.lane] = slices.DeleteFunc(r.takers[lp.lane], func(other *loop) bool { return other == lp })
	}
}

// taker returns a lane's consumer, if it has one, which will wait for one more handler.
func (r *relay) taker(l lane) *loop {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.takers[l]) == 0 {
		return nil
	}
	r.takers[l][0].handlers.Add(1)
	return r.takers[l][0]
}

func (r *relay) count(at place, change int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.moved[at] += change; r.moved[at] == 0 {
		delete(r.moved, at)
	}
}

// correct moves the jobs that were handed over to the lanes that they are in.
func (r *relay) correct(depth *Depth) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for at, change := range r.moved {
		if string(at.lane) != depth.Stream {
			continue
		}
		change = max(change, -depth.Tenants[at.tenant])
		depth.Jobs += change
		if depth.Tenants[at.tenant] += change; depth.Tenants[at.tenant] == 0 {
			delete(depth.Tenants, at.tenant)
		}
	}
}

// handOver gives a message to this process's consumer, and reports whether it
// could. If the handler fails, the message goes to store, to be delivered again.
func (q *Queue) handOver(ctx context.Context, l lane, origin job.Origin, body []byte, store func(context.Context) error) bool {
	cover, covered := ctx.Value(coverKey{}).(*errgroup.Group)
	// A returned job has a count of its attempts to keep, and may wait for long.
	if !q.Embedded() || !covered || l != admitted && l != staged {
		return false
	}
	lp := q.relay.taker(l)
	if lp == nil {
		return false
	}
	ctx, at := context.WithoutCancel(ctx), place{l, origin.Tenant}
	q.relay.count(at, +1)
	cover.Go(func() error {
		defer lp.handlers.Done()
		defer q.relay.count(at, -1)
		lp.handed <- struct{}{}
		err := lp.process(ctx, &origin, func(ctx context.Context) error { return lp.handle(ctx, &origin, body) })
		<-lp.handed
		if err != nil {
			return store(ctx)
		}
		return nil
	})
	return true
}

// awaitHanded waits for the work that a message covers, once its own handler has returned.
func (lp *loop) awaitHanded(cover *errgroup.Group, tenant string) error {
	if !lp.Embedded() {
		return nil
	}
	lp.relay.count(place{lp.lane, tenant}, -1)
	defer lp.relay.count(place{lp.lane, tenant}, +1)
	return cover.Wait()
}
