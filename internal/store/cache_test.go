package store

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
)

// remote hides that a store is a directory, and counts its reads.
type remote struct {
	Store
	reads int
}

func (r *remote) Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	r.reads++
	return r.Store.Read(ctx, key, offset, length)
}

func newRemote(t *testing.T) *remote {
	directory, err := OpenDirectory(t.TempDir())
	want(t, nil, err)
	return &remote{Store: directory}
}

func TestTheCacheStaysWithinItsLimit(t *testing.T) {
	s, dir := newRemote(t), t.TempDir()
	foreign := filepath.Join(dir, "notes.txt")
	want(t, nil, os.WriteFile(foreign, nil, 0o600))
	cache := NewCache(s, dir, 1000)
	for i := range 20 {
		data := noise(100 + 40*i)
		sum := job.DigestOf(data)
		want(t, nil, s.Create(t.Context(), InputKey("a", sum), bytes.NewReader(data)))
		for range 2 {
			file, err := cache.Open(t.Context(), "a", sum)
			want(t, nil, err)
			if got, _ := io.ReadAll(file); !bytes.Equal(got, data) {
				t.Fatalf("input %d has other bytes", i)
			}
			file.Close()
		}
		var used int64
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, _ := entry.Info()
			used += info.Size()
		}
		if used > 1000 || s.reads != i+1 {
			t.Fatalf("after %d inputs: %d bytes cached and %d reads", i+1, used, s.reads)
		}
		_, err := cache.Open(t.Context(), "b", sum)
		want(t, fs.ErrNotExist, err)
	}
	_, err := os.Stat(foreign)
	want(t, nil, err)
}

func TestTheCacheRefusesDamagedAndOversizedInputs(t *testing.T) {
	s := newRemote(t)
	sum := job.DigestOf([]byte("right"))
	want(t, nil, s.Create(t.Context(), InputKey("a", sum), strings.NewReader("wrong")))
	_, err := NewCache(s, t.TempDir(), 1000).Open(t.Context(), "a", sum)
	want(t, digest.ErrMismatch, err)
	if _, err = NewCache(s, t.TempDir(), 4).Open(t.Context(), "a", sum); err == nil || !strings.Contains(err.Error(), "--cache-size") {
		t.Fatalf("got %v", err)
	}
}

func TestTheCacheMayBeRemovedAtAnyTime(t *testing.T) {
	s, dir := newRemote(t), t.TempDir()
	sum := job.DigestOf([]byte("x"))
	want(t, nil, PutInput(t.Context(), s, "a", sum, strings.NewReader("x")))
	cache := NewCache(s, dir, 1000)
	for range 2 {
		file, err := cache.Open(t.Context(), "a", sum)
		want(t, nil, err)
		file.Close()
		want(t, nil, os.RemoveAll(dir))
	}
}
