// Package fleettest runs a whole server inside a test, on loopback.
package fleettest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/fleet"
)

// The tokens of an operator of the tenant ops, and of the tenants red and blue.
const (
	Operator = "token-of-the-operator"
	Red      = "token-of-the-tenant-red"
	Blue     = "token-of-the-tenant-blue"
)

// Forever is a program that runs until it is cancelled.
const Forever = "while True:\n    pass\n"

// Settings are those of a server with two slots and those tokens, that leaves nothing behind.
func Settings(t *testing.T) fleet.Settings {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s := fleet.Defaults()
	s.Data, s.Cache, s.Listen, s.Slots = t.TempDir(), t.TempDir(), "127.0.0.1:0", 2
	s.Tokens = filepath.Join(s.Data, "tokens")
	if err := os.WriteFile(s.Tokens, fmt.Appendf(nil, "ops %s operator\nred %s\nblue %s\n", Operator, Red, Blue), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// Start runs services until the test ends, and returns the URL of their gateway.
func Start(t *testing.T, s fleet.Settings, roles fleet.Roles) string {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan string, 1), make(chan error, 1)
	go func() { ended <- fleet.Run(ctx, s, roles, func(e discovery.Endpoint) { ready <- e.Server }) }()
	select {
	case server := <-ready:
		t.Cleanup(func() {
			cancel()
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
		return server
	case err := <-ended:
		cancel()
		t.Fatalf("the services ended at once: %v", err)
		return ""
	}
}
