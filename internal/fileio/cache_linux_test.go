package fileio

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// cached is how much of a file is in the page cache.
func cached(t *testing.T, file *os.File) int {
	t.Helper()
	info, _ := file.Stat()
	mapped, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	pages := make([]byte, len(mapped)/os.Getpagesize()+1)
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&mapped[0])), uintptr(len(mapped)), uintptr(unsafe.Pointer(&pages[0]))); errno != 0 {
		t.Fatal(errno)
	}
	return bytes.Count(pages, []byte{1}) * os.Getpagesize()
}

func TestCacheIsLeftAsFound(t *testing.T) {
	const window = 300_001 // no read or write is aligned
	data, name := noise(40*window), filepath.Join(diskDir(t), "data")
	file, err := os.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	w := NewWriter(file)
	for at := 0; at < len(data); at += window {
		if _, err := w.Write(data[at : at+window]); err != nil {
			t.Fatal(err)
		}
		if n := cached(t, file); n > WriterFootprint {
			t.Fatalf("writing holds %d bytes of cache", n)
		}
	}
	if err := w.Evict(); err != nil {
		t.Fatal(err)
	}
	readAll := func(evicting bool) int {
		opened, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		f, err := NewFile(opened)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		f.evicting.Store(evicting)
		got := make([]byte, window)
		for at := 0; at < len(data); at += window {
			if _, err := f.ReadAt(got, int64(at)); err != nil || !bytes.Equal(got, data[at:at+window]) {
				t.Fatalf("the window at %d differs (error %v)", at, err)
			}
		}
		return cached(t, file)
	}
	for _, evicting := range []bool{false, true} {
		if n := readAll(evicting); n > piece {
			t.Errorf("evicting=%v: a cold read left %d bytes cached", evicting, n)
		}
	}
	if _, err := os.ReadFile(name); err != nil {
		t.Fatal(err)
	}
	for _, evicting := range []bool{false, true} {
		if n := readAll(evicting); n < len(data)/2 {
			t.Errorf("evicting=%v: a warm read left only %d bytes cached", evicting, n)
		}
	}
}

func TestScratchStaysOutOfTheCache(t *testing.T) {
	s, data := OpenScratch(diskDir(t), mem.GiB), noise(8<<20)
	defer s.Close()
	if _, err := s.Append(data); err != nil {
		t.Fatal(err)
	}
	if _, err := s.ReadAt(data, 0); err != nil {
		t.Fatal(err)
	}
	if n := cached(t, s.file); n > piece {
		t.Errorf("%d bytes are cached", n)
	}
}

func TestMemoryIsNotScratchSpace(t *testing.T) {
	if !InMemory("/dev/shm") {
		t.Skip("/dev/shm is not tmpfs")
	}
	s := OpenScratch("/dev/shm", mem.GiB)
	defer s.Close()
	if _, err := s.Append(noise(2 * piece)); !errors.Is(err, ErrInMemory) {
		t.Errorf("a spill to tmpfs: %v", err)
	}
	t.Setenv("XDG_CACHE_HOME", diskDir(t))
	t.Setenv("TMPDIR", "/dev/shm")
	if dir := DefaultDir(); InMemory(dir) {
		t.Errorf("DefaultDir = %s, which is in memory", dir)
	}
}
