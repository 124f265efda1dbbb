package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// parallelStats bounds the requests of one call.
	parallelStats = 16
	// sightingLife is how long an input that was found stands as present. A sweep allows a whole grain for that.
	sightingLife = 5 * time.Minute
	maxSightings = 50_000
)

// Sightings spares the jobs of many files, such as the chunks of an array, a
// request for each file. Its zero value is ready, and safe for concurrent use with one store.
type Sightings struct {
	mu    sync.Mutex
	since time.Time
	sizes map[upload]int64
}

type upload struct{ tenant, sum string }

// InputSizes returns the size of each of the digests that a tenant has uploaded. That counts as their use.
func (seen *Sightings) InputSizes(ctx context.Context, s Store, tenant string, digests []string) (map[string]int64, error) {
	digests = slices.Compact(slices.Sorted(slices.Values(digests)))
	sizes := make(map[string]int64, len(digests))
	if _, local := s.(*Directory); local || len(digests) <= parallelStats {
		return sizes, useInputs(ctx, s, tenant, digests, sizes)
	}
	unseen := seen.recall(tenant, digests, sizes)
	err := useInputs(ctx, s, tenant, unseen, sizes)
	if err == nil {
		seen.note(tenant, unseen, sizes)
	}
	return sizes, err
}

// recall fills in the sizes that it knows, and returns the other digests.
func (seen *Sightings) recall(tenant string, digests []string, sizes map[string]int64) []string {
	seen.mu.Lock()
	defer seen.mu.Unlock()
	if time.Since(seen.since) > sightingLife || len(seen.sizes) >= maxSightings {
		seen.since, seen.sizes = time.Now(), map[upload]int64{}
	}
	return slices.DeleteFunc(digests, func(sum string) bool {
		size, known := seen.sizes[upload{tenant, sum}]
		if known {
			sizes[sum] = size
		}
		return known
	})
}

func (seen *Sightings) note(tenant string, digests []string, sizes map[string]int64) {
	seen.mu.Lock()
	defer seen.mu.Unlock()
	for _, sum := range digests {
		if size, present := sizes[sum]; present {
			seen.sizes[upload{tenant, sum}] = size
		}
	}
}

// useInputs adds to sizes each of the digests that is in the store.
func useInputs(ctx context.Context, s Store, tenant string, digests []string, sizes map[string]int64) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelStats)
	for _, sum := range digests {
		group.Go(func() error {
			info, err := Use(ctx, s, InputKey(tenant, sum))
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				sizes[sum] = info.Size
			} else if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}
