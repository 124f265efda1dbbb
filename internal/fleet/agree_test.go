package fleet

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func wantRefusal(t *testing.T, s Settings, roles Roles, text string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := Run(ctx, s, roles, func(discovery.Endpoint) {}); err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("want an error with %q, got %v", text, err)
	}
}

func TestAServiceWithAnotherRedisOrStoreIsRefused(t *testing.T) {
	s := testSettings(t)
	s.NATS, s.Redis, s.Store = startNATS(t), "redis://"+miniredis.RunT(t).Addr(), t.TempDir()
	front := start(t, s, All&^Worker)
	otherRedis, otherStore := s, s
	otherRedis.Redis, otherStore.Store = "redis://"+miniredis.RunT(t).Addr(), t.TempDir()
	wantRefusal(t, otherRedis, Admitter, "same --redis")
	wantRefusal(t, otherStore, Admitter, "same --store")

	front.submit("waiting", "print('kept')")
	front.stop()
	wantRefusal(t, otherStore, Publisher, "another store")
}

func TestAGatewayChecksWithTheAdmittersQuota(t *testing.T) {
	s := testSettings(t)
	s.NATS, s.Redis, s.Store = startNATS(t), "redis://"+miniredis.RunT(t).Addr(), t.TempDir()
	door := start(t, s, Gateway)
	for _, quota := range []mem.Bytes{mem.MiB, 0} {
		s.TenantQuota = quota
		admitter := start(t, s, Admitter)
		_, err := door.Check(t.Context(), client.Program{Source: "print(1)"})
		if errors.As(err, new(*client.Decline)) != (quota > 0) {
			t.Errorf("with a quota of %v the check gave %v", quota, err)
		}
		admitter.stop()
	}
}

func TestAnEmptyQueueMayMoveToAnotherStore(t *testing.T) {
	s := testSettings(t)
	start(t, s, All).stop()
	s.Store = t.TempDir()
	want(t, start(t, s, All).run("print(1)"), job.Published, "1\n")
}
