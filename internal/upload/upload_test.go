package upload

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

func TestAFileIsReadAgainOnlyIfItMayHaveChanged(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	local, err := checker.NewLocal(dir)
	if err != nil {
		t.Fatal(err)
	}
	var content []byte
	write := func(letter string, age time.Duration) ir.Input {
		content = bytes.Repeat([]byte(letter), worthRemembering)
		path := filepath.Join(dir, "data")
		err := errors.Join(os.WriteFile(path, content, 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		input, lookupErr := local.Lookup("data")
		if err = errors.Join(err, lookupErr); err != nil {
			t.Fatal(err)
		}
		return input
	}
	name := func(input ir.Input, wantRead bool) {
		t.Helper()
		files, inputs := &Files{Local: local}, []ir.Input{input}
		err := files.Name(t.Context(), inputs)
		if read := files.Done.Load() > 0; err != nil || inputs[0].Identity != job.DigestOf(content) || read != wantRead {
			t.Fatalf("got %s, %v; read: %v", inputs[0].Identity, err, read)
		}
	}

	old := write("a", time.Hour)
	name(old, true)
	name(old, false)
	fresh := write("b", -time.Hour)
	name(fresh, true)
	name(fresh, true)

	write("c", time.Minute)
	if err := (&Files{Local: local}).Name(t.Context(), []ir.Input{fresh}); err == nil || !strings.Contains(err.Error(), "input-changed") {
		t.Fatalf("got %v", err)
	}
}
