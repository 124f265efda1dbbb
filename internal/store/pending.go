package store

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/skilleffect/skilleffect/internal/job"
)

func pendingKey(ref job.Ref) string { return key("staging", ref.Tenant, ref.ID, "pending") }

// MarkPending records that a job was accepted with the proposal of this digest.
// The mark goes with the job's staged outputs, after its verdict.
func MarkPending(ctx context.Context, s Store, ref job.Ref, proposal string) error {
	marked := s.Create(ctx, pendingKey(ref), strings.NewReader(proposal))
	decided, err := Decided(ctx, s, ref)
	switch {
	case decided: // the publisher may have tidied up already
		return s.DeleteAll(ctx, StagingDir(ref))
	case errors.Is(marked, fs.ErrExist):
		return err
	}
	return errors.Join(marked, err)
}

// Pending returns the digest that a job was marked with, or fs.ErrNotExist.
func Pending(ctx context.Context, s Store, ref job.Ref) (proposal string, err error) {
	mark, err := ReadAll(ctx, s, pendingKey(ref), 1<<10)
	return string(mark), err
}
