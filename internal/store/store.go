// Package store keeps objects that are created once and never changed, in a
// directory or on S3. Of any number of racing creators of a key, in any number
// of processes, one succeeds, and a reader sees the whole object or none.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Store is a set of immutable objects. Keys are slash-separated paths.
// A missing object gives fs.ErrNotExist.
type Store interface {
	// Create stores all of body durably, or nothing. If the key is taken it returns fs.ErrExist.
	Create(ctx context.Context, key string, body io.Reader) error
	// Read returns up to length bytes from offset, or all the rest if length is ToEnd.
	Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error)
	Stat(ctx context.Context, key string) (Info, error)
	// Walk visits the objects whose keys start with dir and a slash, until visit fails.
	Walk(ctx context.Context, dir string, visit func(key string, info Info) error) error
	// Delete removes an object if it is there.
	Delete(ctx context.Context, key string) error
	// DeleteAll removes the objects whose keys start with dir and a slash.
	DeleteAll(ctx context.Context, dir string) error
}

// ToEnd is the length that reads the rest of an object.
const ToEnd = -1

// Info describes an object.
type Info struct {
	Size    int64
	Created time.Time
}

// Open opens the store at an s3:// URL or in a directory, and checks that it
// refuses to replace an object.
func Open(ctx context.Context, address string) (s Store, err error) {
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case !isURL:
		s, err = OpenDirectory(address)
	case scheme == "s3":
		s, err = OpenS3(ctx, address)
	default:
		err = fmt.Errorf("a store is a directory or an s3:// URL, not %s://", scheme)
	}
	if err != nil {
		return nil, err
	}
	if err := probe(ctx, s); err != nil {
		return nil, fmt.Errorf("checking the store: %w", err)
	}
	return s, nil
}

func probe(ctx context.Context, s Store) error {
	dir := layout + "/probes/" + job.NewID()
	if err := s.Create(ctx, dir+"/object", strings.NewReader("first")); err != nil {
		return err
	}
	err := s.Create(ctx, dir+"/object", strings.NewReader("second"))
	if err == nil {
		err = errors.New("it replaced an object despite If-None-Match, so a job could get two verdicts")
	} else if errors.Is(err, fs.ErrExist) {
		err = nil
	}
	return errors.Join(err, s.DeleteAll(ctx, dir))
}

func checkKey(key string) error {
	if key == "." || !fs.ValidPath(key) {
		return fmt.Errorf("store: key %q: %w", key, fs.ErrInvalid)
	}
	return nil
}

// ReadAll returns a whole object of at most limit bytes.
func ReadAll(ctx context.Context, s Store, key string, limit int64) ([]byte, error) {
	body, err := s.Read(ctx, key, 0, limit+1)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err == nil && int64(len(data)) > limit {
		return nil, fmt.Errorf("store: %s is larger than %d bytes", key, limit)
	}
	return data, err
}

// Ensure stores body at a key that its digest, sum, determines. Only matching
// bytes ever get such a key, so finding it taken is success.
func Ensure(ctx context.Context, s Store, key, sum string, body io.Reader) error {
	err := s.Create(ctx, key, digest.Verified(body, sum))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
