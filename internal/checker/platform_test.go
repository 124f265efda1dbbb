package checker

import (
	"os"
	"path/filepath"
	"testing"
)

func TestBuildsShareAPlatformOnlyIfTheyNameOneRevision(t *testing.T) {
	own, other := must(os.Executable()), filepath.Join(t.TempDir(), "other")
	if err := os.WriteFile(other, []byte("another build"), 0o600); err != nil {
		t.Fatal(err)
	}
	for version, shared := range map[string]bool{"v1.2.3": true, "v1.2.3+dirty": false, "(devel)": false, "": false} {
		if got := hashPlatform(version, own) == hashPlatform(version, other); got != shared {
			t.Errorf("version %q: shared is %v", version, got)
		}
	}
}
