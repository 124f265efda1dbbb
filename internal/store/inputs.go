package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// parallelStats bounds the requests of one call.
const parallelStats = 16

// InputSizes returns the size of each of the digests that a tenant has uploaded. That counts as their use.
func InputSizes(ctx context.Context, s Store, tenant string, digests []string) (map[string]int64, error) {
	var mu sync.Mutex
	sizes := map[string]int64{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelStats)
	for _, sum := range slices.Compact(slices.Sorted(slices.Values(digests))) {
		group.Go(func() error {
			info, err := Use(ctx, s, InputKey(tenant, sum))
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			sizes[sum] = info.Size
			return err
		})
	}
	return sizes, group.Wait()
}
