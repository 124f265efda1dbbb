// Package sandboxtest gives tests a sandbox. They run without a cgroup where none
// can be made, unless SKILLEFFECT_TEST_CGROUP demands one: "cgroup-v1",
// "cgroup-v2", or any other text for either.
package sandboxtest

import (
	"os"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/sandbox"
)

// Host returns the best sandbox that this machine gives.
func Host(t testing.TB) *sandbox.Host {
	t.Helper()
	want, mode := os.Getenv("SKILLEFFECT_TEST_CGROUP"), sandbox.Prefer
	if want != "" {
		mode = sandbox.Require
	}
	host, err := sandbox.Open(mode)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	if strings.HasPrefix(want, "cgroup-") && string(host.Enforcement()) != want {
		t.Fatalf("the enforcement is %s, want %s", host.Enforcement(), want)
	}
	return host
}

// Cgroups is Host for a test that means nothing without a cgroup.
func Cgroups(t testing.TB) *sandbox.Host {
	t.Helper()
	host := Host(t)
	if host.Enforcement() == job.ArenaOnly {
		t.Skip("no cgroup can be made here")
	}
	return host
}
