package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/digest"
)

const (
	// blockSize is the unit in which part of an input is fetched and checked.
	blockSize = 256 << 10
	// maxWhole is the largest input that is always fetched in one request.
	maxWhole = 4 * blockSize
)

// A blockList is the SHA-256 of each block of an input, in order. The input's
// own digest can vouch only for all of it at once.
type blockList []byte

func blockListKey(tenant, sum string) string { return InputKey(tenant, sum) + ".blocks-v1" }

func blockCount(size int64) int { return int((size + blockSize - 1) / blockSize) }

func (l blockList) verify(block int, data []byte) error {
	if sum := sha256.Sum256(data); !bytes.Equal(sum[:], l[block*sha256.Size:][:sha256.Size]) {
		return fmt.Errorf("%w, from offset %d", digest.ErrMismatch, int64(block)*blockSize)
	}
	return nil
}

func readBlockList(ctx context.Context, s Store, tenant, sum string, size int64) (blockList, error) {
	length := blockCount(size) * sha256.Size
	list, err := ReadAll(ctx, s, blockListKey(tenant, sum), int64(length))
	if err == nil && len(list) != length {
		err = fmt.Errorf("store: %s has %d bytes, not %d", blockListKey(tenant, sum), len(list), length)
	}
	return list, err
}

// PutInput stores a tenant's upload, whose digest must be sum. A large one gets
// a block list, with which workers can fetch only the parts that a job reads.
func PutInput(ctx context.Context, s Store, tenant, sum string, body io.Reader) error {
	if _, inPlace := s.(*Directory); inPlace {
		return Ensure(ctx, s, InputKey(tenant, sum), sum, body)
	}
	lister := &blockLister{source: digest.Verified(body, sum), block: sha256.New()}
	err := s.Create(ctx, InputKey(tenant, sum), lister)
	if (err == nil || errors.Is(err, fs.ErrExist)) && lister.verified && lister.size > maxWhole {
		err = s.Create(ctx, blockListKey(tenant, sum), bytes.NewReader(lister.finish()))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// blockLister makes the block list of what is read through it.
type blockLister struct {
	source   io.Reader
	block    hash.Hash
	size     int64
	list     blockList
	verified bool
}

func (l *blockLister) Read(p []byte) (int, error) {
	n, err := l.source.Read(p[:min(int64(len(p)), blockSize-l.size%blockSize)])
	l.block.Write(p[:n])
	if l.size += int64(n); n > 0 && l.size%blockSize == 0 {
		l.list = l.block.Sum(l.list)
		l.block.Reset()
	}
	l.verified = err == io.EOF
	return n, err
}

func (l *blockLister) finish() blockList {
	if l.size%blockSize == 0 {
		return l.list
	}
	return l.block.Sum(l.list)
}
