package fileio

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return data
}

func diskDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp(DefaultDir(), "fileio")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	if InMemory(dir) {
		t.Skip("no directory on a disk")
	}
	return dir
}

func TestFSReadsLikeTheFileSystem(t *testing.T) {
	dir, data := t.TempDir(), noise(5000)
	if err := os.WriteFile(filepath.Join(dir, "a"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	files := FS(os.DirFS(dir))
	if err := fstest.TestFS(files, "a"); err != nil {
		t.Fatal(err)
	}
	file, err := files.Open("a")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := iotest.TestReader(file.(*File), data); err != nil {
		t.Error(err)
	}
	if _, err := files.Open("b"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
}

func TestScratchReadsWholePages(t *testing.T) {
	data := noise(2<<20 + 100)
	s := OpenScratch(diskDir(t), mem.GiB)
	defer s.Close()
	memory := arena.New(mem.MiB)
	defer memory.Close()
	pages, err := memory.Alloc(300 << 10)
	if _, appendErr := s.Append(data); errors.Join(err, appendErr) != nil {
		t.Fatal(err, appendErr)
	}
	// Some reads are on the disk, some in the write buffers, some in both, and the last reach past the end.
	for at := 0; at < len(data); at += 25 * block {
		want := data[at:min(at+len(pages), len(data))]
		n, err := s.ReadAt(pages, int64(at))
		if !bytes.Equal(pages[:n], want) || (n < len(pages)) != errors.Is(err, io.EOF) {
			t.Errorf("at %d: %d bytes differ from %d (error %v)", at, n, len(want), err)
		}
	}
}

func TestScratchReturnsWhatWasAppended(t *testing.T) {
	data, dir := noise(6<<20), diskDir(t)
	s := OpenScratch(dir, mem.Bytes(len(data)))
	defer s.Close()
	for round := range uint64(2) {
		random := rand.New(rand.NewPCG(round, 7))
		var readers sync.WaitGroup
		for size := 0; size < len(data); {
			n := min(len(data)-size, random.IntN(1<<random.IntN(21)))
			if at, err := s.Append(data[size : size+n]); err != nil || at != int64(size) {
				t.Fatalf("Append at %d = %d, %v", size, at, err)
			}
			size += n
			for range 6 {
				start := random.IntN(size + 1)
				want := data[start:min(size, start+random.IntN(1<<random.IntN(20)))]
				readers.Go(func() {
					got := make([]byte, len(want))
					if _, err := s.ReadAt(got, int64(start)); err != nil || !bytes.Equal(got, want) {
						t.Errorf("%d bytes at %d differ (error %v)", len(want), start, err)
					}
					s.ReadAhead(int64(start))
				})
			}
		}
		readers.Wait()
		if _, err := s.Append([]byte{0}); !errors.Is(err, ErrQuota) {
			t.Errorf("past the quota: %v", err)
		}
		if n, err := s.ReadAt(make([]byte, 2), s.Size()-1); n != 1 || !errors.Is(err, io.EOF) {
			t.Errorf("past the end: %d, %v", n, err)
		}
		if names, _ := os.ReadDir(dir); len(names) > 0 {
			t.Errorf("the scratch file has a name: %v", names)
		}
		if err := s.Reset(); err != nil {
			t.Fatal(err)
		}
		data = data[1:] // stale slots would now hold the wrong bytes
		s.quota--
	}
}

func BenchmarkScratch(b *testing.B) {
	const size = 64 << 20
	s, chunk := OpenScratch(diskDir(b), mem.Unbounded), noise(32<<10)
	defer s.Close()
	b.Run("append", func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			_ = s.Reset()
			for range size / len(chunk) {
				if _, err := s.Append(chunk); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("read", func(b *testing.B) {
		b.SetBytes(s.Size())
		for b.Loop() {
			for at := int64(0); at < s.Size(); at += int64(len(chunk)) {
				if _, err := s.ReadAt(chunk, at); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}
