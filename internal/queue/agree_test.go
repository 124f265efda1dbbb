package queue

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestTheYoungerServiceGivesWayWhenADifferenceShowsLater(t *testing.T) {
	q := embed(t, t.TempDir())
	var name atomic.Value
	name.Store("ours")
	older, err := q.Agree(t.Context(), "redis", func(context.Context) (string, error) { return "ours", nil })
	must(t, err)
	younger, err := q.Agree(t.Context(), "redis", func(context.Context) (string, error) { return name.Load().(string), nil })
	must(t, err)
	background(t, older.Watch)
	name.Store("another")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := younger.Watch(ctx); err == nil || !strings.Contains(err.Error(), "same --redis") {
		t.Fatalf("got %v", err)
	}
}
