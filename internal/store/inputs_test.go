package store

import (
	"context"
	"fmt"
	"io/fs"
	"sync/atomic"
	"testing"
	"time"
)

// allBut is a store that has every object but one, and counts the questions.
type allBut struct {
	Store
	missing string
	stats   atomic.Int64
}

func (s *allBut) Stat(_ context.Context, key string) (Info, error) {
	s.stats.Add(1)
	if key == s.missing {
		return Info{}, fs.ErrNotExist
	}
	return Info{Size: 7, Created: time.Now()}, nil
}

func TestOnlyATenantsOwnRecentSightingsSpareRequests(t *testing.T) {
	var digests []string
	for i := range 100 {
		digests = append(digests, fmt.Sprint("sha256:", i))
	}
	s, seen := &allBut{missing: InputKey("a", digests[0])}, new(Sightings)
	ask := func(tenant string, digests []string, found int, stats int64) {
		t.Helper()
		sizes, err := seen.InputSizes(t.Context(), s, tenant, digests)
		if got := s.stats.Swap(0); err != nil || len(sizes) != found || sizes[digests[1]] != 7 || got != stats {
			t.Fatalf("found %d with %d requests, %v; want %d with %d", len(sizes), got, err, found, stats)
		}
	}
	ask("a", digests, 99, 100)
	ask("a", digests, 99, 1)
	ask("a", digests[:3], 2, 3)
	ask("b", digests, 100, 100)
	seen.since = seen.since.Add(-sightingLife)
	ask("b", digests, 100, 100)
}
