package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
)

// ErrDigest means that bytes are not the ones their digest names.
var ErrDigest = errors.New("the bytes do not match their digest")

// Verified returns a reader of r that ends with ErrDigest, in place of io.EOF,
// unless what it gave has the digest.
func Verified(r io.Reader, digest string) io.Reader {
	return &verifier{r, sha256.New(), digest}
}

type verifier struct {
	source io.Reader
	hash   hash.Hash
	want   string
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.source.Read(p)
	v.hash.Write(p[:n])
	if err == io.EOF {
		if got := "sha256:" + hex.EncodeToString(v.hash.Sum(nil)); got != v.want {
			return n, fmt.Errorf("%w: got %s, want %s", ErrDigest, got, v.want)
		}
	}
	return n, err
}

// Ensure stores body at a key that its digest determines. Only matching bytes
// ever get such a key, so finding it taken is success.
func Ensure(ctx context.Context, s Store, key, digest string, body io.Reader) error {
	err := s.Create(ctx, key, Verified(body, digest))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
