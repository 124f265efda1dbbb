package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// cached starts the name of every file that a Cache may remove.
const cached = "input-v1-"

// sparseSuffix ends the name of a copy that has holes.
const sparseSuffix = ".sparse"

// Cache gives a store's inputs as local files. Those of a directory store are
// used in place. Others are copied, and the least recently used make way.
type Cache struct {
	store Store
	dir   string
	limit int64

	fetches singleflight.Group
	mu      sync.Mutex
	room    int64 // what may be added before the directory is measured again
	pending int64 // the size of the copies under way
	sparse  map[string]*sparseCopy
}

// NewCache keeps at most limit bytes in dir, which it makes when it needs it.
func NewCache(s Store, dir string, limit mem.Bytes) *Cache {
	return &Cache{store: s, dir: dir, limit: int64(limit), sparse: map[string]*sparseCopy{}}
}

// path is where the whole copy of an object is.
func (c *Cache) path(key string) string {
	return filepath.Join(c.dir, cached+segment(job.DigestOf([]byte(key))))
}

// create starts a copy. The directory may have been cleared away since the last one.
func (c *Cache) create(suffix string) (*os.File, error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(c.dir, cached+"*"+suffix)
}

func (c *Cache) errTooLarge(size int64) error {
	return fmt.Errorf("it has %v and the worker's cache holds %v; raise --cache-size", mem.Bytes(size), mem.Bytes(c.limit))
}

// Open returns a tenant's input. The file stays readable if it is then evicted.
func (c *Cache) Open(ctx context.Context, tenant, sum string) (*os.File, error) {
	key := InputKey(tenant, sum)
	if directory, ok := c.store.(*Directory); ok {
		path, err := directory.Path(key)
		if err != nil {
			return nil, err
		}
		return os.Open(path)
	}
	path := c.path(key)
	for {
		file, err := os.Open(path)
		if !errors.Is(err, fs.ErrNotExist) {
			_ = os.Chtimes(path, time.Time{}, time.Now()) // only the order of eviction depends on it
			return file, err
		}
		// Other jobs may be waiting for the same copy, so it outlives this one.
		fetched := c.fetches.DoChan(key, func() (any, error) { return nil, c.fetch(context.WithoutCancel(ctx), key, sum, path) })
		select {
		case result := <-fetched:
			if result.Err != nil {
				return nil, result.Err
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (c *Cache) fetch(ctx context.Context, key, sum, path string) error {
	info, err := c.store.Stat(ctx, key)
	if err != nil {
		return err
	}
	if info.Size > c.limit {
		return c.errTooLarge(info.Size)
	}
	done, err := c.reserve(info.Size)
	if err != nil {
		return err
	}
	defer done()
	body, err := c.store.Read(ctx, key, 0, ToEnd)
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := c.create(".part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	// A plain copy leaves the pages warm for the job.
	if _, err := io.Copy(file, digest.Verified(body, sum)); err != nil {
		return err
	}
	if err := file.Sync(); err != nil { // a copy is trusted by its name from now on
		return err
	}
	return os.Rename(file.Name(), path)
}

// reserve makes room for a copy. It frees a quarter of the limit more than it
// needs, so that many small copies do not each measure the directory.
func (c *Cache) reserve(size int64) (done func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if size >= c.room {
		used, err := c.evict(c.limit - c.limit/4 - c.pending - size)
		if err != nil {
			return nil, err
		}
		c.room = c.limit - c.pending - used
	}
	c.room, c.pending = c.room-size, c.pending+size
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pending -= size
	}, nil
}

// evict removes the oldest copies until at most keep bytes are left, and returns
// how many are. It spares the sparse copies that jobs are filling.
func (c *Cache) evict(keep int64) (used int64, err error) {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return 0, err
	}
	inUse, left := map[string]bool{}, map[string]bool{}
	for _, sparse := range c.sparse {
		inUse[filepath.Base(sparse.path)] = sparse.users > 0
	}
	entries, err := os.ReadDir(c.dir)
	var copies []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(info.Name(), cached) {
			continue
		}
		if underWay := strings.HasSuffix(info.Name(), ".part") && time.Since(info.ModTime()) < time.Hour; !underWay {
			copies, used = append(copies, info), used+spaceOf(info)
		}
	}
	slices.SortFunc(copies, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range copies {
		if used > keep && !inUse[info.Name()] && os.Remove(filepath.Join(c.dir, info.Name())) == nil {
			used -= spaceOf(info)
		} else {
			left[info.Name()] = true
		}
	}
	maps.DeleteFunc(c.sparse, func(_ string, sparse *sparseCopy) bool { return !left[filepath.Base(sparse.path)] })
	return used, err
}

// spaceOf is the size of a copy, less its holes.
func spaceOf(info fs.FileInfo) int64 {
	if strings.HasSuffix(info.Name(), sparseSuffix) {
		return info.Sys().(*syscall.Stat_t).Blocks * 512
	}
	return info.Size()
}
