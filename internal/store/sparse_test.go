package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// metered counts the ranges asked of one input, and can cut some of them short.
type metered struct {
	*Directory
	data            []byte
	sum             string
	requests, bytes atomic.Int64
	cuts            atomic.Int64
}

var errCut = errors.New("the connection was cut")

func (m *metered) Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	if key != InputKey("a", m.sum) {
		return m.Directory.Read(ctx, key, offset, length)
	}
	m.requests.Add(1)
	m.bytes.Add(length)
	if m.cuts.Add(-1) >= 0 {
		return io.NopCloser(io.MultiReader(bytes.NewReader(m.data[offset:][:length/2]), iotest.ErrReader(errCut))), nil
	}
	return m.Directory.Read(ctx, key, offset, length)
}

func newMetered(t *testing.T, size int) *metered {
	directory, err := OpenDirectory(t.TempDir())
	want(t, nil, err)
	m := &metered{Directory: directory, data: noise(size)}
	m.sum = job.DigestOf(m.data)
	want(t, nil, PutInput(t.Context(), m, "a", m.sum, bytes.NewReader(m.data)))
	return m
}

// open returns a function that reads a range as the VM does, and checks all that it is told is there.
func (m *metered) open(t *testing.T, cache *Cache) (read func(start, length int64) error, done func()) {
	file, filler, err := cache.OpenSparse(t.Context(), "a", m.sum, int64(len(m.data)))
	want(t, nil, err)
	done = sync.OnceFunc(func() {
		if file.Close(); filler != nil {
			filler.Close()
		}
	})
	t.Cleanup(done)
	return func(start, length int64) (err error) {
		end := min(start+length, int64(len(m.data)))
		from, to := start, end
		if filler != nil {
			if from, to, err = filler.Fill(start, end); err != nil {
				return err
			}
		}
		for _, at := range []int64{from, start, end - 1, to - 1} {
			got := make([]byte, min(4096, to-at))
			if _, err := file.ReadAt(got, at); err != nil || from > start || to < end || !bytes.Equal(got, m.data[at:][:len(got)]) {
				t.Errorf("asked for %d to %d and got %d to %d, which is wrong at %d: %v", start, end, from, to, at, err)
			}
		}
		return nil
	}, done
}

func TestSeeksFetchOnlyTheirBlocksOnce(t *testing.T) {
	m := newMetered(t, 40*blockSize+7)
	cache := NewCache(m, t.TempDir(), 4*blockSize) // far smaller than the input
	for range 2 {
		read, done := m.open(t, cache)
		for _, start := range []int64{0, 40*blockSize - 5, 17 * blockSize} {
			want(t, nil, read(start, 100))
		}
		done()
	}
	if got := m.bytes.Load(); got != 3*blockSize+7 {
		t.Errorf("fetched %d bytes", got)
	}
	read, _ := m.open(t, cache)
	if err := read(blockSize, 8*blockSize); err == nil || !strings.Contains(err.Error(), "--cache-size") {
		t.Errorf("reading more than the cache holds gave %v", err)
	}
	read, _ = m.open(t, cache)
	want(t, nil, read(30*blockSize, 3*blockSize))
}

func TestAScanUsesFewRequestsAndLeavesAWholeCopy(t *testing.T) {
	const blocks = 160
	m, dir := newMetered(t, blocks*blockSize), t.TempDir()
	read, done := m.open(t, NewCache(m, dir, mem.GiB))
	for start := int64(0); start < blocks*blockSize; start += 200_000 {
		want(t, nil, read(start, 200_000))
	}
	done()
	if m.bytes.Load() != blocks*blockSize || m.requests.Load() > blocks/5 {
		t.Errorf("fetched %d bytes in %d requests", m.bytes.Load(), m.requests.Load())
	}
	file, filler, err := NewCache(m, dir, mem.GiB).OpenSparse(t.Context(), "a", m.sum, blocks*blockSize)
	want(t, nil, err)
	defer file.Close()
	if got, _ := io.ReadAll(file); filler != nil || !bytes.Equal(got, m.data) || m.bytes.Load() != blocks*blockSize {
		t.Error("the next process did not find a whole copy")
	}
}

func TestRacingReadersNeverSeeAHole(t *testing.T) {
	m, dir := newMetered(t, 48*blockSize+1), t.TempDir()
	for seed := range uint64(4) {
		cache := NewCache(m, dir, mem.GiB)
		var readers sync.WaitGroup
		for reader := range uint64(4) {
			read, done := m.open(t, cache)
			random := rand.New(rand.NewPCG(seed, reader))
			readers.Go(func() {
				defer done() // which may cancel what another reader waits for
				for range 1 + random.IntN(20) {
					m.cuts.Store(random.Int64N(2))
					if err := read(random.Int64N(int64(len(m.data))), 1+random.Int64N(3*blockSize)); err != nil && !errors.Is(err, errCut) && !errors.Is(err, context.Canceled) {
						t.Error(err)
					}
				}
			})
			if reader == 2 { // as another process's eviction would
				want(t, nil, os.RemoveAll(dir))
			}
		}
		readers.Wait()
	}
}

func TestACutFetchIsRepeatedAFewTimes(t *testing.T) {
	m := newMetered(t, 8*blockSize)
	read, _ := m.open(t, NewCache(m, t.TempDir(), mem.GiB))
	m.cuts.Store(fetchTries - 1)
	want(t, nil, read(0, 10))
	m.cuts.Store(fetchTries)
	want(t, errCut, read(4*blockSize, 10))
}

func TestAReplacedObjectIsNotRead(t *testing.T) {
	m := newMetered(t, 8*blockSize)
	path, _ := m.Path(InputKey("a", m.sum))
	changed := bytes.Clone(m.data)
	changed[5*blockSize+9]++
	want(t, nil, errors.Join(os.Remove(path), os.WriteFile(path, changed, 0o600)))
	read, _ := m.open(t, NewCache(m, t.TempDir(), mem.GiB))
	want(t, nil, read(0, 10))
	want(t, digest.ErrMismatch, read(5*blockSize, 1))

	// Without its block list the input is checked whole.
	path, _ = m.Path(blockListKey("a", m.sum))
	want(t, nil, os.Remove(path))
	_, _, err := NewCache(m, t.TempDir(), mem.GiB).OpenSparse(t.Context(), "a", m.sum, 8*blockSize)
	want(t, digest.ErrMismatch, err)

	want(t, digest.ErrMismatch, PutInput(t.Context(), m, "a", m.sum, bytes.NewReader(changed)))
	_, err = os.Stat(path)
	want(t, fs.ErrNotExist, err)
}

func TestSparseCopiesStayWithinTheLimit(t *testing.T) {
	const limit = 6 * blockSize
	m, dir := newMetered(t, 40*blockSize), t.TempDir()
	cache := NewCache(m, dir, limit)
	for _, tenant := range []string{"b", "c", "d", "e", "f", "g"} {
		want(t, nil, PutInput(t.Context(), m, tenant, m.sum, bytes.NewReader(m.data)))
		file, filler, err := cache.OpenSparse(t.Context(), tenant, m.sum, 40*blockSize)
		want(t, nil, err)
		_, _, err = filler.Fill(10*blockSize, 12*blockSize)
		want(t, nil, err)
		file.Close()
		filler.Close()
		var used int64
		copies, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, path := range copies {
			info, _ := os.Stat(path)
			used += spaceOf(info)
		}
		if used > limit || len(cache.sparse) != len(copies) {
			t.Fatalf("%d bytes in %d files, of which the cache remembers %d", used, len(copies), len(cache.sparse))
		}
	}
}
