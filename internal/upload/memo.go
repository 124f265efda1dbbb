package upload

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	memoFormat = "v1"
	memoAge    = 30 * 24 * time.Hour
)

// memo remembers digests in a directory, by an identity that changes whenever
// a file's bytes do. It is only a cache, so its own failures count as misses.
type memo struct{ dir string }

func (m memo) path(identity string) string {
	return filepath.Join(m.dir, fmt.Sprintf("%s-%x", memoFormat, sha256.Sum256([]byte(identity))))
}

// recall returns the digest that was remembered for an identity.
func (m memo) recall(identity string) (digest string, found bool) {
	if m.dir == "" {
		return "", false
	}
	entry, _ := os.ReadFile(m.path(identity))
	digest, whole := strings.CutSuffix(string(entry), "\n")
	return digest, whole && len(digest) == len("sha256:")+2*sha256.Size
}

// remember keeps a digest, and now and then forgets old ones.
func (m memo) remember(identity, digest string) {
	if m.dir == "" || os.MkdirAll(m.dir, 0o700) != nil {
		return
	}
	_ = os.WriteFile(m.path(identity), []byte(digest+"\n"), 0o600)
	if rand.N(1000) > 0 {
		return
	}
	entries, _ := os.ReadDir(m.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > memoAge {
			os.Remove(filepath.Join(m.dir, entry.Name()))
		}
	}
}
