package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/skilleffect/skilleffect/internal/job"
)

// layout is the version of the keys below. The kind of object comes next, so
// that a bucket's lifecycle rules can give each kind its own retention, and
// then the tenant, so that no tenant can detect another's objects.
const layout = "v1"

const maxManifestBytes = 64 << 20

var separators = strings.NewReplacer(":", "-", ".", "%2E")

// segment keeps any text inside one element of a key.
func segment(text string) string {
	return separators.Replace(url.PathEscape(text))
}

func key(kind string, names ...string) string {
	elements := []string{layout, kind}
	for _, name := range names {
		elements = append(elements, segment(name))
	}
	return strings.Join(elements, "/")
}

// InputKey is where a tenant's upload is.
func InputKey(tenant, digest string) string { return key("inputs", tenant, digest) }

// OutputKey is where a published output is.
func OutputKey(tenant, digest string) string { return key("outputs", tenant, digest) }

// ManifestKey is where a job's verdict is.
func ManifestKey(ref job.Ref) string { return key("manifests", ref.Tenant, ref.ID) + ".json" }

// StagingDir holds all that a job needs only until its verdict.
func StagingDir(ref job.Ref) string { return key("staging", ref.Tenant, ref.ID) }

// StagedKey is where an attempt's output waits for the postcondition.
func StagedKey(ref job.Ref, attempt int, digest string) string {
	return key("staging", ref.Tenant, ref.ID, fmt.Sprint(attempt), digest)
}

// MessageKey is where a job's message is if it is too large for the queue.
func MessageKey(ref job.Ref, digest string) string {
	return key("staging", ref.Tenant, ref.ID, "messages", digest)
}

// Decided reports whether a job has its verdict.
func Decided(ctx context.Context, s Store, ref job.Ref) (bool, error) {
	_, err := s.Stat(ctx, ManifestKey(ref))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Commit makes m its job's verdict, or returns fs.ErrExist if the job has one.
func Commit(ctx context.Context, s Store, m *job.Manifest) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return s.Create(ctx, ManifestKey(m.Job.Ref), bytes.NewReader(append(encoded, '\n')))
}

// ReadVerdict returns a job's verdict, or fs.ErrNotExist if it has none yet.
func ReadVerdict(ctx context.Context, s Store, ref job.Ref) (*job.Verdict, error) {
	encoded, err := ReadAll(ctx, s, ManifestKey(ref), maxManifestBytes)
	if err != nil {
		return nil, err
	}
	var verdict job.Verdict
	if err := json.Unmarshal(encoded, &verdict.Manifest); err != nil {
		return nil, fmt.Errorf("the manifest of %v: %w", ref, err)
	}
	if verdict.Version != job.Version {
		return nil, fmt.Errorf("the manifest of %v has version %d, and this build knows %d", ref, verdict.Version, job.Version)
	}
	if stdout := verdict.Report.Stdout; stdout != nil && stdout.Size > 0 && stdout.Inline() {
		verdict.Stdout, err = ReadAll(ctx, s, OutputKey(ref.Tenant, stdout.Digest), stdout.Size)
		// A verdict outlives its outputs if they have a shorter retention.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return &verdict, nil
}
