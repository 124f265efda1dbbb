package operate

import (
	"context"
	"encoding/json"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/fleet/fleettest"
)

func TestCommandsOnAServer(t *testing.T) {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	ctx, server := t.Context(), fleettest.Start(t, fleettest.Settings(t), fleet.All)
	var out strings.Builder
	c := Commands{Client: client.New(server, fleettest.Operator), Out: &out}
	printed := func(err error, patterns ...string) string {
		t.Helper()
		defer out.Reset()
		if err != nil || strings.ContainsAny(out.String(), "\x1b\r\u009b") {
			t.Fatalf("got %v after %q", err, out.String())
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)" + pattern).MatchString(out.String()) {
				t.Errorf("no match for %s in:\n%s", pattern, out.String())
			}
		}
		return out.String()
	}
	submit := func(id string, proposal client.Proposal, wait time.Duration) {
		_, err := c.Client.Submit(ctx, id, proposal, wait)
		printed(err)
	}
	submit("loud", client.Proposal{Name: "a\x1b[2J\n.py", Source: "open('f', 'w').write('1')\r\nprint('\\x1b[2J\\x9b')"}, time.Minute)
	submit("declined", client.Proposal{Source: "import socket"}, time.Minute)
	submit("spin", client.Proposal{Source: fleettest.Forever}, 0)
	t.Cleanup(func() { _, _ = c.Client.Cancel(context.Background(), "spin", time.Minute) })

	cursor := strings.Fields(printed(c.List(ctx, client.Query{Limit: 2}), `^spin +(queued|waiting|leased|running) .*\ndeclined +abstained .*socket`, "--before"))
	printed(c.List(ctx, client.Query{Limit: 5000, Before: cursor[len(cursor)-1]}), `PROGRAM\nloud +published .* MiB +a\\x1b\[2J\\n\.py\n\z`)
	printed(c.Show(ctx, "loud"), `2  print\(`, "writes  f", `running +\+`, "peak .* of a bound", `^  \\x1b\[2J\\u009b$`, `f \(1 B\) sha256:`)
	printed(c.Show(ctx, "declined"), `program:1:\d+: unsupported`)
	printed(c.Status(ctx), "budget of 1 GiB", `^WORKER.*\n\S+ +\d +2 `, `ops=1`)
	tenant := Commands{Client: client.New(server, fleettest.Red), Out: &out}
	if text := printed(tenant.Status(ctx), "tenant red"); strings.Contains(text, "ops") || strings.Contains(text, "budget") {
		t.Errorf("a tenant sees:\n%s", text)
	}

	printed(c.Cancel(ctx, "spin"), "^spin cancelled$")
	for id, cause := range map[string]string{"loud": "already ended: published", "mistyped": "no job"} {
		if err := c.Cancel(ctx, id); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("cancelling %s gave %v", id, err)
		}
	}
	id := strings.TrimSpace(printed(c.Resubmit(ctx, "declined")))
	c.JSON = true
	var page client.Page
	if err := json.Unmarshal([]byte(printed(c.List(ctx, client.Query{Limit: 9, Search: "socket"}))), &page); err != nil || len(page.Jobs) != 2 || page.Jobs[0].ID != id {
		t.Errorf("after resubmitting as %s: %+v, %v", id, page, err)
	}
}
