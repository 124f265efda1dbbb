package vmproc

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

func TestAnInputStaysOpenWhileItIsUsedOrRecent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	opens := 0
	recent := &recentFiles{open: func(names ...string) (all []wire.Received, _ error) {
		opens++
		for range names {
			file, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			all = append(all, wire.Received{File: file})
		}
		return all, nil
	}}
	acquire := func(name string) *sharedFile {
		f, err := recent.acquire(name)
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
	readable := func(f *sharedFile) bool { _, err := f.ReadAt(make([]byte, 1), 0); return err == nil }
	recent.release(acquire("held"))
	held := acquire("held")
	if opens != 1 {
		t.Errorf("one input was opened %d times", opens)
	}
	recent.expect([]string{"a", "held", "b"})
	recent.release(acquire("a"))
	if recent.release(acquire("b")); opens != 2 || len(recent.files) != 3 {
		t.Errorf("after a batch, %d round trips have opened %d inputs", opens, len(recent.files))
	}
	for i := range recentCount {
		recent.release(acquire(strconv.Itoa(i)))
	}
	if !readable(held) {
		t.Error("an input was closed while it was in use")
	}
	if recent.release(held); readable(held) {
		t.Error("an input that is neither used nor recent is still open")
	}
}
