package store

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
)

const (
	day   = 24 * time.Hour
	month = 30 * day
)

var forAWeek = Retention{Inputs: 7 * day, Results: 7 * day}

// An aged store takes objects of any age.
type aged struct {
	*Directory
	t *testing.T
}

func newAged(t *testing.T) aged {
	d, err := OpenDirectory(t.TempDir())
	want(t, nil, err)
	return aged{d, t}
}

func (a aged) put(key string, age time.Duration) string {
	want(a.t, nil, a.Create(a.t.Context(), key, strings.NewReader("")))
	path, _ := a.Path(key)
	want(a.t, nil, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	return key
}

func (a aged) used(key string, ago time.Duration) string {
	return a.put(markKey(key, time.Now().Add(-ago)), ago)
}

func keysUnder(t *testing.T, s Store, dir string) (keys []string) {
	want(t, nil, s.Walk(t.Context(), dir, func(key string, _ Info) error {
		keys = append(keys, key)
		return nil
	}))
	return slices.Sorted(slices.Values(keys))
}

func (a aged) holds(keys ...string) {
	a.t.Helper()
	if got := keysUnder(a.t, a, layout); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
		a.t.Fatalf("the store holds %q, want %q", got, keys)
	}
}

func (a aged) expire(keep Retention, unfinished map[job.Ref]time.Time) {
	want(a.t, nil, (&Sweep{Store: a}).Expired(a.t.Context(), keep, unfinished))
}

func named(id string) job.Ref { return job.Ref{Tenant: "t", ID: id} }

func TestWalkAndDelete(t *testing.T) {
	onEachStore(t, func(t *testing.T, s Store) {
		for _, key := range []string{"test/a/1", "test/a/b/2", "test/ab"} {
			want(t, nil, s.Create(t.Context(), key, strings.NewReader("x")))
		}
		for range 2 {
			want(t, nil, s.Delete(t.Context(), "test/a/1"))
		}
		if got := append(keysUnder(t, s, "test/a"), keysUnder(t, s, "test/none")...); !slices.Equal(got, []string{"test/a/b/2"}) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestRetentionCountsFromTheLastUse(t *testing.T) {
	s := newAged(t)
	shared, reused := OutputKey("t", "shared"), InputKey("t", "reused")
	kept := []string{
		s.put(ManifestKey(named("recent")), 6*day), s.put(shared, month), s.used(shared, 6*day),
		s.put(reused, month), s.put(blockListKey("t", "reused"), month), s.used(reused, 6*day),
		s.put(InputKey("t", "new"), 6*day),
	}
	idle := InputKey("t", "idle")
	all := slices.Concat(kept, []string{
		s.put(ManifestKey(named("old")), 8*day), s.put(OutputKey("t", "old"), 8*day),
		s.put(idle, month), s.put(blockListKey("t", "idle"), month), s.used(idle, 8*day),
	})
	s.used(reused, 20*day) // a newer mark stands for it
	s.expire(Retention{}, nil)
	s.holds(all...)
	s.expire(forAWeek, map[job.Ref]time.Time{named("waiting"): time.Now().Add(-2 * day)})
	s.holds(all...)
	s.expire(forAWeek, nil)
	s.holds(kept...)
}

func TestStagedFilesStayWhileTheirJobNeedsThem(t *testing.T) {
	s := newAged(t)
	kept := []string{s.put(ManifestKey(named("decided")), 0), s.put(pendingKey(named("waiting")), month), s.put(MessageKey(named("arriving"), "m"), 0)}
	abandoned := s.put(MessageKey(named("refused"), "m"), 2*day)
	s.put(StagedKey(named("decided"), 2, "late"), 0)
	want(t, nil, (&Sweep{Store: s}).Decided(t.Context()))
	s.holds(append(kept, abandoned)...)

	s.put(key("probes", "p", "object"), 2*day)
	s.expire(forAWeek, map[job.Ref]time.Time{named("waiting"): time.Now().Add(-month)})
	s.holds(kept...)
}

// An interrupted store runs something else before one of its calls.
type interrupted struct {
	Store
	calls, at *int
	other     func()
}

func (s interrupted) step() {
	if *s.calls++; *s.calls == *s.at {
		s.other()
	}
}

func (s interrupted) Stat(ctx context.Context, key string) (Info, error) {
	s.step()
	defer s.step()
	return s.Store.Stat(ctx, key)
}

func (s interrupted) Walk(ctx context.Context, dir string, visit func(string, Info) error) error {
	defer s.step()
	return s.Store.Walk(ctx, dir, func(key string, info Info) error {
		s.step()
		return visit(key, info)
	})
}

func TestWhatAUseFindsSurvivesASweepAtAnyMoment(t *testing.T) {
	key := InputKey("t", "old")
	for _, useIsInterrupted := range []bool{true, false} {
		found, missed := 0, 0
		for at := 1; ; at++ {
			s, calls := newAged(t), 0
			s.put(key, month)
			var useErr error
			use := func(s Store) { _, useErr = Use(t.Context(), s, key) }
			sweep := func(s Store) { want(t, nil, (&Sweep{Store: s}).Expired(t.Context(), forAWeek, nil)) }
			outer, inner := sweep, use
			if useIsInterrupted {
				outer, inner = use, sweep
			}
			if outer(interrupted{s, &calls, &at, func() { inner(s) }}); calls < at {
				break
			}
			if useErr != nil {
				missed++
				continue
			}
			found++
			if _, err := s.Stat(t.Context(), key); err != nil {
				t.Fatalf("with the other at step %d, a use found what was then removed: %v", at, err)
			}
		}
		if found == 0 || missed == 0 {
			t.Fatalf("the use won %d times and lost %d: want both", found, missed)
		}
	}
}

func TestTheNoticeOfADeadSweepLapses(t *testing.T) {
	s := newAged(t)
	key := s.put(InputKey("t", "old"), month)
	s.put(noticeKey(key), 2*noticeLife)
	_, err := Use(t.Context(), s, key)
	want(t, nil, err)
	s.expire(forAWeek, nil)
	_, err = s.Stat(t.Context(), noticeKey(key))
	want(t, fs.ErrNotExist, err)
}
