// Package digest names streams of bytes by their SHA-256, and checks them against such names.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
)

// ErrMismatch means that bytes are not the ones their digest names.
var ErrMismatch = errors.New("the bytes do not match their digest")

func text(h hash.Hash) string { return "sha256:" + hex.EncodeToString(h.Sum(nil)) }

// Read consumes r and returns its digest and size.
func Read(r io.Reader) (digest string, size int64, err error) {
	h := sha256.New()
	size, err = io.Copy(h, r)
	return text(h), size, err
}

// Verified returns a reader of r that ends with ErrMismatch, in place of
// io.EOF, unless what it gave has the digest.
func Verified(r io.Reader, digest string) io.Reader { return &verifier{r, sha256.New(), digest} }

type verifier struct {
	source io.Reader
	hash   hash.Hash
	want   string
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.source.Read(p)
	v.hash.Write(p[:n])
	if err == io.EOF && text(v.hash) != v.want {
		return n, fmt.Errorf("%w: got %s, want %s", ErrMismatch, text(v.hash), v.want)
	}
	return n, err
}
