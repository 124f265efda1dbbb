package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"
)

// Directory is a store on a file system that has hard links.
type Directory struct{ root string }

// incoming holds objects that are still being written.
const incoming = ".incoming"

// OpenDirectory opens or makes a store at path.
func OpenDirectory(path string) (*Directory, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	temporary := filepath.Join(root, incoming)
	if err := makeDirs(temporary); err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	leftovers, err := os.ReadDir(temporary)
	for _, entry := range leftovers {
		// A recent one may belong to another live process.
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			os.Remove(filepath.Join(temporary, entry.Name()))
		}
	}
	return &Directory{root}, err
}

// Path is the file that holds an object, for readers that can use it in place.
func (d *Directory) Path(key string) (string, error) {
	return filepath.Join(d.root, filepath.FromSlash(key)), checkKey(key)
}

// Create links a complete file into place: unlike a rename, a link fails if the name is taken.
func (d *Directory) Create(_ context.Context, key string, body io.Reader) error {
	path, err := d.Path(key)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Join(d.root, incoming), "")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := io.Copy(file, body); err != nil {
		return err
	}
	if err := errors.Join(file.Chmod(0o440), file.Sync(), makeDirs(filepath.Dir(path))); err != nil {
		return err
	}
	linked := os.Link(file.Name(), path)
	if linked != nil && !errors.Is(linked, fs.ErrExist) {
		return linked
	}
	// A loser syncs too: its caller relies on the winner's object from now on.
	if err := syncDir(filepath.Dir(path)); err != nil {
		return err
	}
	return linked
}

// makeDirs is os.MkdirAll whose new entries survive a power cut.
func makeDirs(dir string) error {
	err := os.Mkdir(dir, 0o770)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeDirs(filepath.Dir(dir)); err == nil {
			err = os.Mkdir(dir, 0o770)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncDir(filepath.Dir(dir))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

// Read implements Store.
func (d *Directory) Read(_ context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	path, err := d.Path(key)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if length == ToEnd {
		length = math.MaxInt64 - offset
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, length), file}, nil
}

// Stat implements Store.
func (d *Directory) Stat(_ context.Context, key string) (Info, error) {
	path, err := d.Path(key)
	if err != nil {
		return Info{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	return Info{info.Size(), info.ModTime()}, nil
}

// DeleteAll implements Store.
func (d *Directory) DeleteAll(_ context.Context, dir string) error {
	path, err := d.Path(dir)
	if err != nil {
		return err
	}
	return os.RemoveAll(path)
}
