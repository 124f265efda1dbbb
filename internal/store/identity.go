package store

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Identity returns a random name that a store gets when it is first asked. Two
// addresses give the same one only if they reach the same store, or a copy of it.
func Identity(ctx context.Context, s Store) (string, error) {
	name, err := ReadAll(ctx, s, key("identity"), 1<<10)
	if !errors.Is(err, fs.ErrNotExist) {
		return string(name), err
	}
	if err := s.Create(ctx, key("identity"), strings.NewReader(job.NewID())); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	name, err = ReadAll(ctx, s, key("identity"), 1<<10)
	return string(name), err
}
