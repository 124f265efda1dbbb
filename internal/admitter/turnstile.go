package admitter

import (
	"context"
	"sync"
)

// turnstiles let only a few jobs of each tenant at a time into a line. A line
// is first come, first served, so tenants take turns however many jobs each has.
type turnstiles struct {
	// extra is how many may be inside beside the first.
	extra   int
	mu      sync.Mutex
	tenants map[string]*turnstile
}

type turnstile struct {
	inside chan struct{} // blocked senders pass in order of arrival
	users  int
}

// enter waits for the tenant's earlier jobs to leave.
func (t *turnstiles) enter(ctx context.Context, tenant string) (leave func(), err error) {
	gate := t.use(tenant, +1)
	select {
	case gate.inside <- struct{}{}:
		return func() {
			<-gate.inside
			t.use(tenant, -1)
		}, nil
	case <-ctx.Done():
		t.use(tenant, -1)
		return nil, context.Cause(ctx)
	}
}

// use counts a tenant's jobs, so that an idle tenant costs nothing.
func (t *turnstiles) use(tenant string, change int) *turnstile {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tenants == nil {
		t.tenants = map[string]*turnstile{}
	}
	gate := t.tenants[tenant]
	if gate == nil {
		gate = &turnstile{inside: make(chan struct{}, 1+t.extra)}
		t.tenants[tenant] = gate
	}
	if gate.users += change; gate.users == 0 {
		delete(t.tenants, tenant)
	}
	return gate
}
