package admitter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
)

func (t *turnstiles) waiting(tenant string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if gate := t.tenants[tenant]; gate != nil {
		return gate.users
	}
	return 0
}

func TestAFloodDoesNotHoldUpAnotherTenant(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	l, err := ledger.Embed(ctx, ledger.Config{Term: time.Hour})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	s := &Service{Ledger: l}

	const flood = 60
	var mu sync.Mutex
	var served []string
	var jobs sync.WaitGroup
	for i := range flood + 1 {
		ref := job.Ref{Tenant: "flood", ID: fmt.Sprint(i)}
		if i == flood {
			ref.Tenant = "other"
		}
		before := s.toLease.waiting(ref.Tenant)
		jobs.Go(func() {
			lease, err := s.acquire(ctx, &job.Order{Job: job.Origin{Ref: ref}, Record: job.Record{Bound: 1}})
			mu.Lock()
			served = append(served, ref.Tenant)
			mu.Unlock()
			if err = errors.Join(err, l.Release(ctx, lease)); err != nil {
				t.Error(err)
			}
		})
		for s.toLease.waiting(ref.Tenant) == before && ctx.Err() == nil {
			time.Sleep(50 * time.Microsecond)
		}
	}
	if err := l.Offer(ctx, ledger.Host{Worker: "w", Slots: 1, Bytes: 1}); err != nil {
		t.Error(err)
	}
	jobs.Wait()
	// It is second, unless its first call to the ledger was slow.
	if place := slices.Index(served, "other"); place > flood/2 || len(s.toLease.tenants) > 0 {
		t.Fatalf("the other tenant came in place %d, and %d turnstiles are left", place, len(s.toLease.tenants))
	}
}
