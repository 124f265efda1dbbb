package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const digest = "sha256:program"

var roomy = Host{Worker: "roomy", Slots: 1000, Bytes: mem.TiB}

type pool struct {
	*Ledger
	t *testing.T
}

// onEachServer runs a test on a new pool of every kind of server. Its term
// outlasts the test, so that nothing expires or polls unless the test says so.
func onEachServer(t *testing.T, budget mem.Bytes, test func(*testing.T, pool)) {
	config := Config{Pool: job.NewID(), Budget: budget, Term: 24 * time.Hour}
	for _, server := range []string{"embedded", "redis"} {
		t.Run(server, func(t *testing.T) {
			var l *Ledger
			var err error
			if server == "embedded" {
				l, err = Embed(t.Context(), config)
			} else if address := os.Getenv("SKILLEFFECT_TEST_REDIS"); address != "" {
				l, err = Open(t.Context(), address, config)
			} else {
				t.Skip("set SKILLEFFECT_TEST_REDIS to a redis:// URL")
			}
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() {
				pool{l, t}.loseData()
				l.Close()
			})
			pool{l, t}.endQuiet() // a real server may be younger than the term
			test(t, pool{l, t})
		})
	}
}

// with returns another client of the same pool.
func (p pool) with(term time.Duration, budget mem.Bytes) pool {
	l, err := newLedger(p.server, Config{Pool: p.config.Pool, Budget: budget, Term: term})
	p.want(nil, err)
	return pool{l, p.t}
}

func (p pool) want(want, got error) {
	p.t.Helper()
	if !errors.Is(got, want) {
		p.t.Fatalf("got %v, want %v", got, want)
	}
}

func (p pool) eval(source string) {
	_, err := p.server.eval(context.Background(), newScript(source+" return {}"), p.keys, &request{})
	p.want(nil, err)
}

func (p pool) endQuiet() { p.eval(`redis.call('HSET', KEYS[1], 'quiet_until', '1')`) }

func (p pool) loseData() {
	p.eval(`for _, key in ipairs(KEYS) do
		local flat = redis.call('HGETALL', key)
		for i = 1, #flat, 2 do redis.call('HDEL', key, flat[i]) end
	end`)
}

func (p pool) offer(h Host) { p.want(nil, p.Offer(p.t.Context(), h)) }

func demand(id string, bytes mem.Bytes) Demand {
	return Demand{ID: id, Job: job.Ref{Tenant: "a", ID: id}, Bytes: bytes, Digest: digest}
}

func (p pool) try(want error, d Demand) job.Lease {
	p.t.Helper()
	lease, err := p.TryAcquire(p.t.Context(), d)
	p.want(want, err)
	return lease
}

func (p pool) leased() mem.Bytes {
	bytes, err := p.Leased(p.t.Context())
	p.want(nil, err)
	return bytes
}

func (p pool) until(condition func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("the condition never held")
		}
	}
}

func TestRacersGetExactlyTheBudget(t *testing.T) {
	onEachServer(t, 30*mem.GiB, func(t *testing.T, p pool) {
		p.offer(roomy)
		var granted atomic.Int64
		var racers sync.WaitGroup
		for i := range 64 {
			racers.Go(func() {
				if _, err := p.TryAcquire(t.Context(), demand(fmt.Sprint(i), 3*mem.GiB)); err == nil {
					granted.Add(1)
				} else if !errors.Is(err, ErrWait) {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		if granted.Load() != 10 || p.leased() != 30*mem.GiB {
			t.Fatalf("%d leases of %v in all, want 10 of 30 GiB", granted.Load(), p.leased())
		}
	})
}

// With a term of a day, only wake-ups can bring all the waiters through.
func TestWaitersAllPassWithinTheBudget(t *testing.T) {
	onEachServer(t, 40, func(t *testing.T, p pool) {
		p.offer(roomy)
		var inUse atomic.Int64
		var racers sync.WaitGroup
		for i := range 24 {
			racers.Go(func() {
				bytes := int64(1 + i*7%30)
				lease, err := p.Acquire(t.Context(), demand(fmt.Sprint(i), mem.Bytes(bytes)))
				if err != nil {
					t.Error(err)
					return
				}
				if sum := inUse.Add(bytes); sum > 40 {
					t.Errorf("%d bytes in use, of 40", sum)
				}
				time.Sleep(time.Millisecond)
				inUse.Add(-bytes)
				if err := p.Release(t.Context(), lease); err != nil {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		if left := p.leased(); left != 0 {
			t.Fatalf("%v is still leased", left)
		}
	})
}

func TestLifeOfALease(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		ctx := t.Context()
		p.offer(roomy)
		lease := p.try(nil, demand("job", 60))
		if again := p.try(nil, demand("job", 60)); again != lease || p.leased() != 60 {
			t.Fatalf("asking twice gave %v then %v, and %v leased", lease, again, p.leased())
		}
		p.try(ErrConflict, Demand{ID: "job", Bytes: 60, Digest: "other"})
		p.want(ErrConflict, p.Verify(ctx, lease))
		p.want(ErrConflict, p.Claim(ctx, lease, roomy, "other", 60))
		p.want(ErrConflict, p.Claim(ctx, lease, roomy, digest, 61))
		p.want(ErrNoRoom, p.Claim(ctx, lease, Host{Worker: "small", Slots: 1, Bytes: 59}, digest, 60))

		claim := request{Lease: lease, Worker: "w", HostBytes: 60, Digest: digest, Bytes: 60, Claim: "once"}
		p.want(nil, p.do(ctx, "claim", claim))
		p.want(nil, p.do(ctx, "claim", claim)) // the client resends after a lost reply
		p.want(ErrTaken, p.Claim(ctx, lease, roomy, digest, 60))
		p.want(nil, p.Renew(ctx, lease))
		p.want(nil, p.Verify(ctx, lease))
		if p.leased() != 60 {
			t.Fatalf("a verified lease counts as %v", p.leased())
		}
		p.want(nil, p.Release(ctx, lease))
		p.want(ErrLost, p.Renew(ctx, lease))

		next := p.try(nil, demand("job", 60))
		p.want(nil, p.Release(ctx, lease))
		if next.Fence <= lease.Fence || p.leased() != 60 {
			t.Fatalf("the stale token %v ended its successor %v", lease, next)
		}
	})
}

func TestBytesComeWithASlot(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		ctx, host := t.Context(), Host{Worker: "w", Slots: 1, Bytes: 50}
		p.try(ErrWait, demand("first", 10))
		p.offer(host)
		first := p.try(nil, demand("first", 10))
		p.try(ErrWait, demand("too large for the host", 51))
		p.try(ErrWait, demand("second", 10))
		p.want(nil, p.Claim(ctx, first, host, digest, 10))
		p.try(ErrWait, demand("second", 10))
		p.want(nil, p.Vacate(ctx, first))
		p.want(nil, p.Release(ctx, p.try(nil, demand("second", 10))))
		if ceiling, err := p.Ceiling(ctx); err != nil || ceiling != 50 {
			t.Fatalf("the ceiling is %v, %v; want the host's 50", ceiling, err)
		}
		p.offer(Host{Worker: "w"})
		p.try(ErrWait, demand("third", 10))
	})
}

func TestSmallJobsCannotStarveALargeOne(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		p.offer(roomy)
		running := p.try(nil, demand("running", 30))
		p.try(ErrWait, demand("large", 90))
		p.try(ErrWait, demand("small", 10))
		p.want(nil, p.Release(t.Context(), running))
		p.try(ErrWait, demand("small", 10))
		p.try(nil, demand("large", 90))
		p.try(nil, demand("small", 10))
	})
}

func TestAWaiterThatGivesUpLeavesTheLine(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		p.offer(roomy)
		p.try(nil, demand("running", 30))
		p.try(ErrWait, demand("large", 90))
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := p.Acquire(ctx, demand("large", 90))
		p.want(context.Canceled, err)
		p.try(nil, demand("small", 10))
	})
}

func TestATenantAtItsQuotaHoldsNobodyUp(t *testing.T) {
	onEachServer(t, 100, func(_ *testing.T, p pool) {
		p.offer(roomy)
		p.try(nil, Demand{ID: "a1", Job: job.Ref{Tenant: "a"}, Quota: 40, Bytes: 30})
		p.try(ErrWait, Demand{ID: "a2", Job: job.Ref{Tenant: "a"}, Quota: 40, Bytes: 30})
		p.try(nil, Demand{ID: "b1", Job: job.Ref{Tenant: "b"}, Quota: 40, Bytes: 30})
	})
}

func TestLeasesExpire(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		ctx, brief := t.Context(), p.with(time.Millisecond, 100)
		p.offer(roomy)
		unclaimed := brief.try(nil, demand("unclaimed", 40))
		running := p.try(nil, demand("running", 40))
		p.want(nil, brief.Claim(ctx, running, roomy, digest, 40))
		p.until(func() bool { return p.leased() == 0 })
		p.want(ErrLost, p.Claim(ctx, unclaimed, roomy, digest, 40))
		p.want(ErrAbandoned, p.Claim(ctx, running, roomy, digest, 40))
		p.want(ErrLost, p.Renew(ctx, running))
		p.try(nil, demand("all", 100))
	})
}

func TestHoldEndsWithTheLease(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		p.offer(roomy)
		lease := p.try(nil, demand("job", 40))
		p.want(nil, p.Release(t.Context(), lease))
		// A claim time in the future leaves the ledger's answer as the only way to end.
		held, stop := p.with(50*time.Millisecond, 100).Hold(t.Context(), lease, time.Now().Add(time.Hour), func(time.Time) {})
		defer stop()
		<-held.Done()
		p.want(ErrLost, context.Cause(held))
	})
}

func TestHoldReportsEachRenewal(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		p.offer(roomy)
		lease := p.try(nil, demand("job", 40))
		const term = time.Second
		claimed, deadlines := time.Now(), make(chan time.Time, 100)
		_, stop := p.with(term, 100).Hold(t.Context(), lease, claimed, func(until time.Time) { deadlines <- until })
		defer stop()
		first, second := <-deadlines, <-deadlines
		if !first.Before(claimed.Add(term)) || !second.After(first) || time.Until(second) >= term {
			t.Errorf("deadlines %v and %v after the claim, with a term of %v", first.Sub(claimed), second.Sub(claimed), term)
		}
	})
}

func TestHoldEndsWhenTheLedgerIsUnreachable(t *testing.T) {
	l, err := Embed(t.Context(), Config{Term: 50 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	l.Close()
	held, stop := l.Hold(t.Context(), job.Lease{ID: "job"}, time.Now(), func(time.Time) {})
	defer stop()
	<-held.Done()
	pool{l, t}.want(ErrLost, context.Cause(held))
}

func TestLostDataStartsAQuietEpoch(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		p.offer(roomy)
		before := p.try(nil, demand("job", 100))
		p.loseData()
		p.offer(roomy)
		p.want(ErrLost, p.Renew(t.Context(), before))
		p.try(ErrWait, demand("job", 100))

		p.endQuiet()
		after := p.try(nil, demand("job", 100))
		if after.Fence != before.Fence || after.Epoch == before.Epoch {
			t.Fatalf("want the same fence in a new epoch: %v then %v", before, after)
		}
		p.want(ErrLost, p.Renew(t.Context(), before))
	})
}

func TestADefaultBudgetYieldsToASetOne(t *testing.T) {
	onEachServer(t, 0, func(t *testing.T, p pool) {
		for _, step := range []struct{ set, want mem.Bytes }{{0, DefaultBudget}, {100, 100}, {0, 100}} {
			if got, err := p.with(time.Hour, step.set).Ceiling(t.Context()); err != nil || got != step.want {
				t.Fatalf("with a budget of %v the ceiling is %v, %v; want %v", step.set, got, err, step.want)
			}
		}
	})
}

func TestTheBudgetOutlivesALossOfData(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		worker, newcomer := p.with(time.Hour, 0), p.with(time.Hour, 0)
		worker.offer(roomy)
		p.loseData()
		newcomer.leased()
		worker.offer(roomy)
		if got, err := newcomer.Ceiling(t.Context()); err != nil || got != 100 {
			t.Fatalf("the ceiling is %v, %v; want 100", got, err)
		}
	})
}

func TestAnotherRunOfTheServerGrantsNothingAtFirst(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		greet := func(server string) {
			p.want(nil, p.do(t.Context(), "greet", request{Server: server, Uptime: 2 * p.Term().Milliseconds()}))
		}
		greet("first")
		p.endQuiet()
		p.offer(roomy)
		greet("first")
		kept := p.try(nil, demand("kept", 10))
		greet("second")
		p.try(ErrWait, demand("next", 10))
		p.want(nil, p.Renew(t.Context(), kept))
	})
}

func TestOnlyItsHolderEndsARunningLease(t *testing.T) {
	onEachServer(t, 100, func(t *testing.T, p pool) {
		p.offer(roomy)
		running, reserved := p.try(nil, demand("running", 10)), p.try(nil, demand("reserved", 20))
		p.want(nil, p.Claim(t.Context(), running, roomy, digest, 10))
		p.want(ErrTaken, p.Forgo(t.Context(), running))
		p.want(nil, p.Forgo(t.Context(), reserved))
		if leased := p.leased(); leased != 10 {
			t.Fatalf("%v are leased, want 10", leased)
		}
	})
}
