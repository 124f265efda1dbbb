// Package chunkedtest helps to test the formats that are read through package chunked.
package chunkedtest

import (
	"errors"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Head returns the first items of an array, as Go values.
func Head(t testing.TB, a *chunked.Array) (items []any, err error) {
	memory := arena.New(16 * mem.MiB)
	defer memory.Close()
	pool := chunked.NewPool(t.Context(), chunked.Settings{Arena: memory, Threads: 1, Window: 16 * mem.MiB, Cache: mem.MiB})
	defer pool.Close()
	v := pool.View(a, new(chunked.Account))
	if v.Size() == 0 {
		return nil, nil
	}
	values, err := v.Read(memory.Region(), 0, int(min(v.Size(), 1000)))
	for i := range values.Len() {
		s := values.At(i)
		items = append(items, []any{nil, s.Bool, s.Int, s.Float, s.Text}[s.Type])
	}
	return items, err
}

// MustBeClear fails unless err is nil, or is one that a user is shown as the input's fault.
func MustBeClear(t testing.TB, err error) {
	t.Helper()
	_, damaged := errors.AsType[*chunked.Error](err)
	if _, tooLarge := errors.AsType[*arena.Exhausted](err); err != nil && !damaged && !tooLarge {
		t.Fatalf("the error is not a clear one: %v", err)
	}
}
